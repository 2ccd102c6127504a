use bearingdx_core::random_stream;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::Split;
use crate::cutting::{self, Cut, Side};
use crate::error::require;
use crate::{Dataset, Result, Window, Windowing};

/// Random streams below this belong to the methods.
const FIRST_STREAM: u64 = 1 << 62;

/// Every window of an evaluation, and its side in each fold.
#[derive(Debug, Clone, PartialEq)]
pub struct Plan<'a> {
    pub(super) dataset: &'a Dataset,
    window: usize,
    folds: Vec<Fold>,
    seed: u64,
}

/// One round of training and testing.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fold {
    /// What is held out, in words.
    pub name: String,
    /// The training windows.
    pub train: Vec<Cut>,
    /// The test windows.
    pub test: Vec<Cut>,
}

impl<'a> Plan<'a> {
    /// Splits the recordings and places the windows. The seed sets the `random` split and any
    /// added noise. A split that cannot put every class on both sides is refused.
    pub fn new(
        dataset: &'a Dataset,
        split: Split,
        windowing: Windowing,
        seed: u64,
    ) -> Result<Self> {
        let sides = split.sides(dataset)?;
        let window = windowing
            .fit(dataset, sides.iter().flat_map(|sides| sides.train.iter().chain(&sides.test)))?;
        let cut = |spans: &[_], count, side| cutting::cut(dataset, spans, window, count, side);
        let mut folds = Vec::new();
        for sides in sides {
            let (train, test) = match split {
                Split::Random => deal(
                    dataset,
                    cut(&sides.train, windowing.train + windowing.test, Side::Train),
                    windowing,
                    seed,
                )?,
                _ => (
                    cut(&sides.train, windowing.train, Side::Train),
                    cut(&sides.test, windowing.test, Side::Test),
                ),
            };
            folds.push(Fold { name: sides.name, train, test });
        }
        Ok(Self { dataset, window, folds, seed })
    }

    /// Samples in a window.
    pub fn window(&self) -> usize {
        self.window
    }

    /// The folds.
    pub fn folds(&self) -> &[Fold] {
        &self.folds
    }

    /// The windows at some of this plan's cuts, with white noise at `snr_db` if that is given. A
    /// window's noise depends on its place and the seed alone.
    pub(super) fn windows(&self, cuts: &[Cut], snr_db: Option<f64>) -> Result<Vec<Window>> {
        let window = |cut: &Cut| {
            let mut window = cut.window(self.dataset, self.window);
            if let Some(snr_db) = snr_db {
                let place = FIRST_STREAM + 1 + ((cut.recording as u64) << 36) + cut.start as u64;
                signals::add_noise(
                    &mut window.samples,
                    snr_db,
                    &mut random_stream(self.seed, place),
                )?;
            }
            Ok(window)
        };
        cuts.par_iter().map(window).collect()
    }
}

/// Deals each class's windows to the two sides at random.
fn deal(
    dataset: &Dataset,
    mut cuts: Vec<Cut>,
    windowing: Windowing,
    seed: u64,
) -> Result<(Vec<Cut>, Vec<Cut>)> {
    let (mut rng, mut train, mut test) =
        (random_stream(seed, FIRST_STREAM), Vec::new(), Vec::new());
    for class in
        cuts.chunk_by_mut(|a, b| dataset.class_of(a.recording) == dataset.class_of(b.recording))
    {
        require(class.len() > 1, || {
            format!(
                "{} has room for one window, and both sides need one",
                dataset.recordings()[class[0].recording].file
            )
        })?;
        class.shuffle(&mut rng);
        let (first, second) = class
            .split_at((class.len() * windowing.train / (windowing.train + windowing.test)).max(1));
        train.extend(first);
        test.extend(second);
    }
    Ok((train, test))
}
