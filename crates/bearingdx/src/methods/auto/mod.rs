//! The default method.

mod impacts;
mod signatures;

use bearingdx_core::{
    Classifier, Compose, Control, Encoder, Error, Fit, Join, Result, TrainingSet,
};
use bearingdx_core::{check, random_stream, top_class};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use signals::{OrderScratch, Taper};

use super::Preset;
use crate::{Bands, BandsParams, Length, OnSamples, Scale, Window, Windowing};
use impacts::{Impacts, Pattern};
use signatures::Signatures;

/// The power to which a signature's distance is raised to weigh it against the impacts: a class at
/// twice the nearest one's distance is eight times less likely.
const SHARPNESS: f64 = 3.0;
/// The share that no class's pattern of impacts is denied, since a fault may pause or hide.
const SURPRISE: f64 = 0.05;

/// Spectral signatures for the bearings that were trained on, and the rate of the impacts for
/// those that were not.
///
/// A signature is a window's broadband floor and its power in equal bands. It tells apart faults
/// that differ only in size, but belongs to one bearing on one rig. Which element is struck, from
/// the envelope spectrum in shaft orders, carries over to other bearings and rigs. The nearer a
/// window lies to a trained signature, the more the signatures count. Both are also learned from
/// copies of the training windows with noise added. `docs/methods.md` has the maths.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Auto {
    /// Bands in a signature.
    pub bands: usize,
    /// The signal-to-noise ratios of the noisy copies, in dB.
    pub noise_db: Vec<f64>,
    /// How windows are cut.
    pub windows: Windowing,
}

/// What [`Auto`] learns. A class's score is its probability. The scores sum to 1 when the evidence
/// fits the top class, to 0.5 when none does, and to 0.1 when the window shows a fault that the top
/// class does not have.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct AutoModel {
    features: OnSamples<Join<Bands, Bands>>,
    /// `None` unless every training window came with its speed and bearing.
    impacts: Option<Impacts>,
    /// Each class's largest share of each element, in a clean window.
    peaks: Vec<Pattern>,
    /// The clean windows first, then each ratio of noise.
    levels: Vec<Level>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Level {
    signatures: Signatures,
    /// Each class's mean pattern.
    patterns: Vec<Pattern>,
}

/// Working memory of [`AutoModel`].
#[derive(Default)]
pub struct AutoScratch {
    bands: <Join<Bands, Bands> as Encoder>::Scratch,
    orders: OrderScratch,
    signature: Vec<f64>,
    scaled: Vec<f64>,
    distances: Vec<f64>,
}

impl Default for Auto {
    /// A second holds five turns, which part the fault orders, from 300 rpm up. The ratios lie
    /// closer where noise matters more.
    fn default() -> Self {
        Self {
            bands: 64,
            noise_db: vec![16.0, 10.0, 5.0, 1.0, -3.0, -7.0],
            windows: Windowing { length: Length::Seconds(1.0), turns: 5.0, train: 60, test: 100 },
        }
    }
}

impl Auto {
    pub(super) fn preset(preset: Preset) -> crate::Result<Self> {
        match preset {
            Preset::Default => Ok(Self::default()),
            Preset::Paper => Err(crate::Error::Parameters(
                "auto has no paper preset; siksvd-svm and dpl-cr have".into(),
            )),
        }
    }

    pub(super) fn fit(
        &self,
        data: &TrainingSet<'_, Window>,
        seed: u64,
        control: &Control,
    ) -> Result<AutoModel> {
        check::count("the number of noise ratios", self.noise_db.len(), 0..=32)?;
        let first = data.inputs()[0];
        // A band needs several bins for a floor. The power takes no taper, which would waste half
        // of the window where noise is the limit.
        let bands = self.bands.min(first.samples.len().div_ceil(16));
        let floor = BandsParams { bands, scale: Scale::Floor, taper: Taper::Hann };
        let power = BandsParams { bands, scale: Scale::Decibel, taper: Taper::Rectangular };
        let speeds_known = data.inputs().iter().all(|window| window.usable_shaft().is_some());
        let mut model = AutoModel {
            features: OnSamples(floor.beside(power)).fit_with(data, control)?,
            impacts: speeds_known.then(|| Impacts::new(first)).transpose()?,
            peaks: Vec::new(),
            levels: Vec::new(),
        };

        let stage =
            control.stage("learning signatures", (self.noise_db.len() + 1) * data.inputs().len());
        for (level, snr_db) in [None].into_iter().chain(self.noise_db.iter().map(Some)).enumerate()
        {
            let describe = |(scratch, copy): &mut (AutoScratch, Window),
                            (index, window): (usize, &&Window)| {
                copy.samples.clone_from(&window.samples);
                copy.shaft = window.shaft;
                if let Some(&snr_db) = snr_db {
                    let mut rng = random_stream(seed, ((level as u64) << 32) + index as u64);
                    signals::add_noise(&mut copy.samples, snr_db, &mut rng)
                        .map_err(Error::other)?;
                }
                let pattern = model.describe(copy, scratch)?;
                stage.step().map(|()| (scratch.signature.clone(), pattern.unwrap_or_default()))
            };
            let windows = data.inputs().par_iter().enumerate();
            let described = windows.map_init(|| (AutoScratch::default(), first.clone()), describe);
            let (signatures, patterns): (Vec<_>, Vec<_>) = described.collect::<Result<_>>()?;
            let clean = model.levels.first().map(|clean| &clean.signatures);
            let signatures = Signatures::fit(&data.with_inputs(&signatures)?, clean)?;
            let patterns = data.with_inputs::<Pattern, _>(&patterns)?.by_class();
            if snr_db.is_none() {
                model.peaks = patterns.iter().map(|own| Pattern::peak(own)).collect();
            }
            model.levels.push(Level {
                signatures,
                patterns: patterns.iter().map(|own| Pattern::mean(own)).collect(),
            });
        }
        Ok(model)
    }
}

impl AutoModel {
    /// Each class's mean broadband floor, as Hz and dB, if the model's rate is `rate`.
    pub fn floors(&self, rate: f64) -> Vec<Vec<(f64, f64)>> {
        let floors =
            self.levels.iter().take(1).flat_map(|clean| clean.signatures.floors(self.classes()));
        floors.map(|floor| self.features.0.first.centres(rate).zip(floor).collect()).collect()
    }

    /// For each class, the share of its windows with impacts of the outer race, the inner race, a
    /// ball, the cage, and none. `None` if the model was trained without speeds.
    pub fn patterns(&self) -> Option<Vec<[f64; 5]>> {
        let clean = self.impacts.as_ref().and(self.levels.first())?;
        Some(clean.patterns.iter().map(|pattern| pattern.0).collect())
    }

    /// Leaves the window's signature in `scratch`, and returns its impacts if they can be known.
    fn describe(&self, window: &Window, scratch: &mut AutoScratch) -> Result<Option<Pattern>> {
        self.features.encode_into(window, &mut scratch.bands, &mut scratch.signature)?;
        signatures::split_off_level(&mut scratch.signature);
        let known = self.impacts.as_ref().zip(window.usable_shaft());
        known
            .map(|(impacts, shaft)| impacts.pattern(&window.samples, shaft, &mut scratch.orders))
            .transpose()
    }
}

impl Classifier<Window> for AutoModel {
    type Scratch = AutoScratch;

    fn classes(&self) -> usize {
        self.levels.first().map_or(0, |clean| clean.patterns.len())
    }

    fn score_into(
        &self,
        window: &Window,
        scratch: &mut AutoScratch,
        scores: &mut Vec<f64>,
    ) -> Result<()> {
        check::size("the list of peaks", self.peaks.len(), self.classes())?;
        let pattern = self.describe(window, scratch)?;
        let AutoScratch { signature, scaled, distances, .. } = scratch;
        // The level of noise whose signatures lie nearest speaks for the window.
        let mut best: Option<(&Level, signatures::Match)> = None;
        for level in &self.levels {
            check::size("the list of patterns", level.patterns.len(), self.classes())?;

            let found = level.signatures.measure(signature, scaled, self.classes(), distances)?;
            if best.is_none_or(|(_, best)| found.distance < best.distance) {
                best = Some((level, found));
                scores.clone_from(distances);
            }
        }
        let (level, nearest) =
            best.ok_or_else(|| Error::Data("the model has no signatures".into()))?;

        // Past the distance that a change of load explains, the bearing is a new one, and the
        // signatures say ever less of it.
        let sharpness = SHARPNESS / nearest.distance.max(1.0);
        for (score, own) in scores.iter_mut().zip(&level.patterns) {
            *score = (nearest.distance / *score).powf(sharpness)
                * pattern.map_or(1.0, |seen| seen.overlap(own) + SURPRISE);
        }
        let total: f64 = scores.iter().sum();
        let top = top_class(scores);
        let known = match pattern {
            Some(seen) if seen.has_other_fault(&self.peaks[top]) => 0.1,
            Some(seen) if seen.shares_fault(&level.patterns[top]) => 1.0,
            _ if nearest.fits => 1.0,
            _ => 0.5,
        };
        scores.iter_mut().for_each(|score| *score *= known / total);
        check::energy("the list of scores", scores).map(drop)
    }
}
