//! The traits at work: each paper's features into the other's classifier, and an encoder of our own.

mod common;

use bearingdx::core::{Fixed, Result};
use bearingdx::dpl_cr::{Components, DplParams, Haar, PcaParams};
use bearingdx::prelude::*;
use bearingdx::sparse_coding::SparseFeaturesParams;
use bearingdx::svm_opt::{MinMaxParams, SvcParams};

/// The autocorrelation at the first few lags, which tells a resonance's frequency.
#[derive(Clone)]
struct Autocorrelation(usize);

impl Encoder for Autocorrelation {
    type Item = f64;
    type Scratch = ();

    fn encode_into(&self, input: &[f64], _: &mut (), code: &mut Vec<f64>) -> Result<()> {
        let at =
            |lag: usize| input.iter().zip(input.iter().skip(lag)).map(|(a, b)| a * b).sum::<f64>();
        code.clear();
        code.extend((0..self.0).map(at));
        Ok(())
    }
}

fn main() -> bearingdx::Result<()> {
    let (windows, labels) = common::impulse_windows(1024, 0)?;
    let data = TrainingSet::new(&windows, &labels)?;
    let svm = MinMaxParams.then(SvcParams { c: 10.0, gamma: Some(1.0), ..Default::default() });
    let pairs = DplParams { atoms: 4, ..Default::default() };
    let pca = PcaParams { components: Components::Count(40), centre: true };

    common::test(
        "sparse features into DPL",
        &SparseFeaturesParams::default().then(pairs.clone()).fit(&data)?,
        1024,
    )?;
    common::test(
        "Haar and PCA into the SVM",
        &Haar::default().then(pca).then(svm.clone()).fit(&data)?,
        1024,
    )?;
    common::test(
        "our encoder into the SVM",
        &Fixed(Autocorrelation(16)).then(svm).fit(&data)?,
        1024,
    )?;
    common::test("our encoder into DPL", &Fixed(Autocorrelation(16)).then(pairs).fit(&data)?, 1024)
}
