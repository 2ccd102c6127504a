//! The second paper's method, stage by stage: Haar, PCA, and the fused rule on dictionary pairs.

mod common;

use bearingdx::dpl_cr::{Components, FusedParams, Haar, PcaParams};
use bearingdx::prelude::*;

fn main() -> bearingdx::Result<()> {
    let (windows, labels) = common::impulse_windows(2000, 0)?;
    let pca = PcaParams { components: Components::Count(300), centre: false };
    let params = Haar::default().then(pca).then(FusedParams::default());
    let model = params.fit(&TrainingSet::new(&windows, &labels)?)?;

    let features = model.first.encode(&windows[250])?;
    println!(
        "residuals of a window of class {}: {:.2?}",
        labels[250],
        model.second.residuals(&features)?
    );
    // Signed coefficients depend on where a window starts, and a new recording starts elsewhere.
    common::test("Haar, PCA and dictionary pairs, on a new recording", &model, 2000)
}
