//! Matching pursuit, OMP, K-SVD and shift-invariant K-SVD.
