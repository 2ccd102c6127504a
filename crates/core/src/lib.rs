//! Dictionary, Encoder and Classifier traits, with metrics, folds and dense kernels.
