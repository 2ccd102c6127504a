//! Haar, PCA, dictionary pair learning and collaborative classifiers.
