//! C-support vector classification, one class against one.

mod fit;
mod model;

pub use fit::{ClassWeights, SvcParams};
pub use model::Svc;
pub(crate) use model::{Parts, pairs};
