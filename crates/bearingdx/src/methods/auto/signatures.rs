//! Nearest-signature classification, with each feature measured in what may change it.

use bearingdx_core::{Result, TrainingSet, check, simd};
use serde::{Deserialize, Serialize};

use crate::groups::group_means;

/// What a change of load or speed does to a band's floor, to its power (lines move in and out of
/// it), and to the overall level, as standard deviations in dB.
const FLOOR_DRIFT: f64 = 2.0;
const POWER_DRIFT: f64 = 4.0;
const LEVEL_DRIFT: f64 = 3.0;
/// The least scatter assumed of any feature, in dB, for when there are few windows to measure it on.
const LEAST_SCATTER: f64 = 0.3;
/// A window fits a signature that is within two standard deviations, as a mean square,
const FITTING_DISTANCE: f64 = 4.0;
/// and whose level is within a factor of ten.
const FITTING_LEVEL: f64 = 20.0;

/// The mean signature of each group of training windows, at one level of noise.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Signatures {
    /// One over each feature's standard deviation.
    weights: Vec<f64>,
    /// Each group's class and weighted signature.
    groups: Vec<(usize, Vec<f64>)>,
    /// The RMS of the floors' departure from flat, in dB.
    relief: f64,
}

/// How the nearest signature matches.
#[derive(Clone, Copy)]
pub(super) struct Match {
    /// The mean square of the weighted differences.
    pub(super) distance: f64,
    pub(super) fits: bool,
}

/// Turns the floors and powers in dB into their shapes, followed by the level.
pub(super) fn split_off_level(features: &mut Vec<f64>) {
    let floors = &features[..features.len() / 2];
    let level = floors.iter().sum::<f64>() / floors.len() as f64;
    features.iter_mut().for_each(|feature| *feature -= level);
    features.push(level);
}

impl Signatures {
    /// `clean` are the signatures without noise, unless these are.
    pub(super) fn fit(data: &TrainingSet<'_>, clean: Option<&Self>) -> Result<Self> {
        let len = check::samples(data.inputs())?;
        let (bands, groups) = (len / 2, group_means(data));
        let squares = groups.iter().map(|group| simd::dot(&group.mean[..bands], &group.mean));
        let relief = (squares.sum::<f64>() / (bands * groups.len()) as f64).sqrt();
        // Noise fills in a spectrum, and hides a change of load as much as it hides the shape.
        let visible = clean.map_or(1.0, |clean| (relief / clean.relief).min(1.0));

        let weight = |i: usize| {
            let deviations = groups
                .iter()
                .flat_map(|group| group.members.iter().map(|member| member[i] - group.mean[i]));
            let scatter = deviations.map(|deviation| deviation * deviation).sum::<f64>()
                / data.inputs().len() as f64;
            let drift = if i == len - 1 {
                LEVEL_DRIFT
            } else {
                visible * if i < bands { FLOOR_DRIFT } else { POWER_DRIFT }
            };
            (scatter + LEAST_SCATTER * LEAST_SCATTER + drift * drift).sqrt().recip()
        };
        let weights: Vec<f64> = (0..len).map(weight).collect();
        let weigh = |mean: &[f64]| {
            mean.iter().zip(&weights).map(|(value, weight)| value * weight).collect()
        };
        Ok(Self {
            groups: groups.iter().map(|group| (group.class, weigh(&group.mean))).collect(),
            weights,
            relief,
        })
    }

    /// Writes the distance to each class's nearest signature.
    pub(super) fn measure(
        &self,
        signature: &[f64],
        scaled: &mut Vec<f64>,
        classes: usize,
        distances: &mut Vec<f64>,
    ) -> Result<Match> {
        check::size("the signature", signature.len(), self.weights.len())?;
        scaled.clear();
        scaled.extend(signature.iter().zip(&self.weights).map(|(value, weight)| value * weight));
        distances.clear();
        distances.resize(classes, f64::MAX);
        let (last, mut nearest, mut level_gap) = (scaled.len() - 1, f64::MAX, 0.0);
        for (class, group) in &self.groups {
            check::that(
                *class < classes && group.len() == scaled.len(),
                "a stored signature is damaged",
            )?;
            let distance = simd::squared_distance(scaled, group) / scaled.len() as f64 + 1e-12;
            distances[*class] = distances[*class].min(distance);
            if distance < nearest {
                (nearest, level_gap) =
                    (distance, (scaled[last] - group[last]).abs() / self.weights[last]);
            }
        }
        // White noise has flat floors, and flat powers some way above them.
        let above = signature[last / 2..last].iter().sum::<f64>() / (last / 2) as f64;
        let flat = |i: usize| if i < last / 2 { 0.0 } else { above * self.weights[i] };
        let from_white =
            (0..last).map(|i| (scaled[i] - flat(i)).powi(2)).sum::<f64>() / scaled.len() as f64;
        Ok(Match {
            distance: nearest,
            fits: nearest < FITTING_DISTANCE.min(from_white / 2.0) && level_gap < FITTING_LEVEL,
        })
    }

    pub(super) fn floors(&self, classes: usize) -> Vec<Vec<f64>> {
        let floor = |class: usize| {
            let own: Vec<_> = self
                .groups
                .iter()
                .filter(|group| group.0 == class && group.1.len() == self.weights.len())
                .collect();
            let mean = |i: usize| {
                own.iter().map(|group| group.1[i]).sum::<f64>()
                    / (own.len() as f64 * self.weights[i])
            };
            (0..self.weights.len() / 2)
                .map(|band| mean(band) + mean(self.weights.len() - 1))
                .collect()
        };
        (0..classes).map(floor).collect()
    }
}
