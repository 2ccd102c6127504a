//! Choosing C and gamma by cross-validation.

mod fold;
mod objective;
mod tuned;

pub use objective::CrossValidation;
pub use tuned::{TunedSvc, TunedSvcParams};
