//! A back-propagation network, as a baseline. No light, kept crate has one.

use bearingdx_core::from_columns;
use bearingdx_core::linalg::Factor::{Plain, Transposed};
use bearingdx_core::linalg::product;
use bearingdx_core::{Classifier, Control, DMatrix, Fit, Result, TrainingSet, random_stream};
use rand::RngExt;

const HIDDEN: usize = 64;
const EPOCHS: i32 = 150;
const STEP: f64 = 0.01;

/// One hidden layer of rectifiers and a softmax, trained by full-batch Adam on cross-entropy.
pub(super) struct Network;

pub(super) struct Weights {
    /// Brings the inputs to unit RMS.
    scale: f64,
    /// Each layer's weights, with its biases in the last column.
    layers: [DMatrix<f64>; 2],
}

impl Weights {
    /// What each layer is given, with a row of ones, and the class probabilities.
    fn forward(&self, samples: &DMatrix<f64>) -> Result<([DMatrix<f64>; 2], DMatrix<f64>)> {
        let input = (samples * self.scale).insert_row(samples.nrows(), 1.0);
        let hidden = product(Plain(&self.layers[0]), Plain(&input))?
            .map(|sum| sum.max(0.0))
            .insert_row(HIDDEN, 1.0);
        let mut output = product(Plain(&self.layers[1]), Plain(&hidden))?;
        for mut column in output.column_iter_mut() {
            let top = column.max();
            column.apply(|sum| *sum = (*sum - top).exp());
            column /= column.sum();
        }
        Ok(([input, hidden], output))
    }
}

impl Fit for Network {
    type Model = Weights;

    fn fit_with(&self, data: &TrainingSet<'_>, control: &Control) -> Result<Weights> {
        let (samples, mut rng) = (from_columns(data.inputs())?, random_stream(0, 0));
        let layers =
            [(HIDDEN, samples.nrows() + 1), (data.classes(), HIDDEN + 1)].map(|(rows, columns)| {
                DMatrix::from_fn(rows, columns, |_, _| {
                    rng.random_range(-1.0..1.0) / (columns as f64).sqrt()
                })
            });
        let mut moments = layers.each_ref().map(|layer| (layer * 0.0, layer * 0.0));
        let mut weights = Weights { scale: (samples.len() as f64).sqrt() / samples.norm(), layers };
        for epoch in 1..=EPOCHS {
            control.check()?;
            let ([input, hidden], mut error) = weights.forward(&samples)?;
            data.labels()
                .iter()
                .enumerate()
                .for_each(|(sample, &label)| error[(label, sample)] -= 1.0);
            let back = product(Transposed(&weights.layers[1]), Plain(&error))?;
            let back = back
                .zip_map(&hidden, |error, active| if active > 0.0 { error } else { 0.0 })
                .remove_row(HIDDEN);
            let gradients = [
                product(Plain(&back), Transposed(&input))?,
                product(Plain(&error), Transposed(&hidden))?,
            ];
            let step = STEP * (1.0 - 0.999_f64.powi(epoch)).sqrt() / (1.0 - 0.9_f64.powi(epoch));
            for ((layer, (mean, square)), gradient) in
                weights.layers.iter_mut().zip(&mut moments).zip(gradients)
            {
                mean.zip_apply(&gradient, |mean, g| *mean += 0.1 * (g - *mean));
                square.zip_apply(&gradient, |square, g| *square += 0.001 * (g * g - *square));
                *layer -= mean.zip_map(square, |mean, square| step * mean / (square.sqrt() + 1e-8));
            }
        }
        Ok(weights)
    }
}

impl Classifier for Weights {
    type Scratch = ();

    fn classes(&self) -> usize {
        self.layers[1].nrows()
    }

    fn score_into(&self, input: &[f64], _: &mut (), scores: &mut Vec<f64>) -> Result<()> {
        self.forward(&from_columns(&[input])?)?.1.as_slice().clone_into(scores);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::super::baselines::{Neighbours, Tree};
    use super::*;

    #[test]
    fn every_baseline_learns_exclusive_or() {
        fn check(params: impl Fit<Model: Classifier>) {
            let point = |i: usize| {
                vec![
                    (i % 2) as f64 + 0.1 * (i as f64).sin(),
                    (i / 2 % 2) as f64 + 0.1 * (i as f64).cos(),
                ]
            };
            let (samples, labels): (Vec<_>, Vec<_>) =
                (0..80).map(|i| (point(i), (i ^ (i / 2)) % 2)).unzip();
            let model = params.fit(&TrainingSet::new(&samples, &labels).unwrap()).unwrap();
            let right = (80..120)
                .filter(|&i| model.predict(&point(i)).unwrap().class == (i ^ (i / 2)) % 2)
                .count();
            assert!(right >= 38, "{right} of 40");
        }
        check(Network);
        check(Neighbours);
        check(Tree);
    }
}
