//! Whether a window is like anything in the training data, judged by its spectrum alone so that it
//! serves every method.

use bearingdx_core::{Encoder, TrainingSet, simd};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::groups::group_means;
use crate::{Bands, BandsParams, OnSamples, Result, Scale, Window};

const BANDS: usize = 32;
/// Further than this below the top band, in dB, a band holds the recorder's noise or leakage.
const RANGE: f64 = 25.0;
/// What a change of load may do to a spectrum's shape, as an RMS over the bands in dB: nearly a
/// doubling or halving of every band's amplitude.
const LOAD_CHANGE: f64 = 5.0;
/// A level this far outside the training levels, a factor of ten, is another state of the machine
/// or another unit.
const LEVEL_CHANGE: f64 = 20.0;
/// The least change that a model of one class reports, in dB: about what an accelerometer's
/// sensitivity drifts with temperature and mounting.
const LEAST_CHANGE: f64 = 1.5;
/// The most that it lets pass, however much its training signal varies: a doubling.
const MOST_CHANGE: f64 = 6.0;
/// How much further than training windows lie from each other a new one may lie.
const MARGIN: f64 = 1.5;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Familiar {
    bands: Bands,
    /// The mean spectrum of each group of training windows.
    spectra: Vec<Vec<f64>>,
    /// The distance up to which a window is familiar, in dB.
    limit: f64,
    /// The lowest and highest training level in dB. `None` with one class, where the level is part
    /// of the distance, as any change of it matters.
    levels: Option<[f64; 2]>,
    /// See [`Method::judges_familiarity`](crate::methods::Method::judges_familiarity).
    by_scores: bool,
}

pub(super) type FamiliarScratch = (<Bands as Encoder>::Scratch, Vec<f64>);

/// Leaves the shape of a spectrum, and returns its level.
fn shape(spectrum: &mut [f64]) -> f64 {
    let floor = spectrum.iter().fold(f64::MIN, |top, &band| top.max(band)) - RANGE;
    let level = spectrum.iter().map(|band| band.max(floor)).sum::<f64>() / spectrum.len() as f64;
    spectrum.iter_mut().for_each(|band| *band = band.max(floor) - level);
    level
}

impl Familiar {
    pub(super) fn fit(data: &TrainingSet<'_, Window>, by_scores: bool) -> Result<Self> {
        let len = data.inputs()[0].samples.len();
        // Eight bins or more keep a band's own scatter near 2 dB or less.
        let bands = Bands::new(
            len,
            BandsParams {
                bands: BANDS.min(len.div_ceil(18)),
                scale: Scale::Decibel,
                taper: signals::Taper::Hann,
            },
        )?;
        let mut windows = OnSamples(bands.clone()).encode_batch(data.inputs())?;
        let levels = (data.classes() > 1).then(|| {
            let levels = windows.iter_mut().map(|window| shape(window));
            levels
                .fold([f64::MAX, f64::MIN], |[low, high], level| [low.min(level), high.max(level)])
        });
        let groups = group_means(&data.with_inputs(&windows)?);
        let mut familiar = Self {
            spectra: groups.iter().map(|group| group.mean.clone()).collect(),
            bands,
            limit: 0.0,
            levels,
            by_scores,
        };

        // With one class, each group is measured against the others, as a new recording will be.
        // With several, another group may be another bearing, so its own counts too.
        let apart = levels.is_none() && groups.len() > 1;
        let members: Vec<_> = groups
            .iter()
            .enumerate()
            .flat_map(|(own, group)| group.members.iter().map(move |w| (own, *w)))
            .collect();
        let mut spread: Vec<f64> = members
            .par_iter()
            .map(|&(own, window)| familiar.distance(window, apart.then_some(own)))
            .collect();
        spread.sort_by(f64::total_cmp);
        familiar.limit = match levels {
            Some(_) => (MARGIN * spread[spread.len() * 95 / 100]).max(LOAD_CHANGE),
            // The median, since a group that stands alone, such as a rare load, lies far from all.
            None => (2.0 * spread[(spread.len() - 1) / 2]).clamp(LEAST_CHANGE, MOST_CHANGE),
        };
        Ok(familiar)
    }

    /// The distance to the nearest training spectrum, in dB.
    fn distance(&self, window: &[f64], skip: Option<usize>) -> f64 {
        let spectra = self
            .spectra
            .iter()
            .enumerate()
            .filter(|(index, _)| Some(*index) != skip)
            .map(|(_, spectrum)| spectrum);
        let least = |sum: &dyn Fn(&Vec<f64>) -> f64| {
            spectra.map(sum).fold(f64::MAX, f64::min) / window.len() as f64
        };
        if self.levels.is_some() {
            return least(&|spectrum| simd::squared_distance(window, spectrum)).sqrt();
        }
        // An early fault lifts a few bands round one resonance, which the fourth power brings out.
        least(&|spectrum| window.iter().zip(spectrum).map(|(a, b)| (a - b).powi(4)).sum())
            .sqrt()
            .sqrt()
    }

    /// How unlike the training data a window's spectrum is. Up to 1 is familiar.
    pub(super) fn anomaly(
        &self,
        window: &Window,
        (scratch, bands): &mut FamiliarScratch,
    ) -> Result<f64> {
        self.bands.encode_into(&window.samples, scratch, bands)?;
        Ok(self.anomaly_of(bands))
    }

    /// Whether a window with this anomaly and these scores from a classifier is familiar.
    pub(super) fn accepts(&self, anomaly: f64, scores: &[f64]) -> bool {
        let chance = if self.by_scores { scores.iter().sum() } else { 0.5 };
        chance > 2.0 / 3.0 || (chance >= 1.0 / 3.0 && anomaly <= 1.0)
    }

    fn anomaly_of(&self, bands: &mut [f64]) -> f64 {
        let Some([low, high]) = self.levels else { return self.distance(bands, None) / self.limit };
        let level = shape(bands);
        // No class fits if a flat spectrum, white noise, fits clearly better.
        let from_flat = (simd::dot(bands, bands) / bands.len() as f64).sqrt();
        let limit = self.limit.min(MARGIN * from_flat).max(1e-3);
        (self.distance(bands, None) / limit).max((low - level).max(level - high) / LEVEL_CHANGE)
    }

    /// Whether stored values are sound, for windows of this length.
    pub(super) fn fits(&self, window: usize) -> bool {
        let sound = |spectrum: &Vec<f64>| {
            spectrum.len() == self.bands.count() && spectrum.iter().all(|band| band.abs() < 1e4)
        };
        self.bands.window_len() == window
            && self.limit >= LEAST_CHANGE
            && !self.spectra.is_empty()
            && self.spectra.iter().all(sound)
    }
}
