//! Dictionaries whose atoms are as long as the signal.

mod dictionary;
mod kernels;
mod ksvd;
mod pursuit;

pub use dictionary::DenseDictionary;
pub use ksvd::{Ksvd, KsvdParams};
pub use pursuit::{DenseScratch, Mp, Omp, Selection};
