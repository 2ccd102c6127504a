//! The first paper's method, stage by stage: atoms for each class, sparse features, a tuned SVM.

mod common;

use bearingdx::prelude::*;
use bearingdx::sparse_coding::SparseFeaturesParams;
use bearingdx::svm_opt::TunedSvcParams;

fn main() -> bearingdx::Result<()> {
    let (windows, labels) = common::impulse_windows(2048, 0)?;
    let params = SparseFeaturesParams::default().then(TunedSvcParams::default());
    let model = params.fit(&TrainingSet::new(&windows, &labels)?)?;

    println!("the grid chose C = {} and gamma = {}", model.second.c(), model.second.gamma());
    common::test("sparse features into the SVM", &model, 2048)
}
