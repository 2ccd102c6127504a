//! Readers for vibration recordings, manifests and public bearing data sets.
