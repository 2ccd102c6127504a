use bearingdx_core::{Error, Result, simd};
use serde::{Deserialize, Serialize};
use signals::{OrderEvidence, OrderScratch};

use crate::{Shaft, Window};

/// The evidence at which a fault is as likely as none: a little under the 1 that is significant,
/// as a window is short.
const EVEN: f64 = 0.7;
/// The log odds that one unit of evidence brings.
const STEEPNESS: f64 = 4.0;
/// A class shows a fault that has more than this share of it. Chance gives each element up to a tenth.
const USUAL: f64 = 0.25;
/// The share of an element whose evidence alone is significant.
const SIGNIFICANT: f64 = 0.75;

/// Finds which element of the bearing a window's impacts come from.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct Impacts(OrderEvidence);

/// Shares that sum to 1: outer, inner, ball, cage, and no impacts. A class is known by the pattern
/// that its windows show and not by its name, so any labels serve.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct Pattern(pub(super) [f64; 5]);

impl Impacts {
    pub(super) fn new(like: &Window) -> Result<Self> {
        OrderEvidence::new(like.samples.len(), like.rate).map(Self).map_err(Error::other)
    }

    pub(super) fn pattern(
        &self,
        samples: &[f64],
        shaft: Shaft,
        scratch: &mut OrderScratch,
    ) -> Result<Pattern> {
        let mut evidence = [0.0; OrderEvidence::FEATURES];
        self.0
            .compute_into(samples, shaft.rpm, &shaft.orders, scratch, &mut evidence)
            .map_err(Error::other)?;
        let odds = [evidence[0], evidence[1], evidence[2], evidence[3], EVEN]
            .map(|e| (STEEPNESS * e).exp());
        Ok(Pattern(odds.map(|own| own / odds.iter().sum::<f64>())))
    }
}

impl Pattern {
    pub(super) fn mean(patterns: &[&Self]) -> Self {
        Self(std::array::from_fn(|i| {
            patterns.iter().map(|pattern| pattern.0[i]).sum::<f64>() / patterns.len() as f64
        }))
    }

    /// The chance that both name the same element, or both none.
    pub(super) fn overlap(&self, other: &Self) -> f64 {
        simd::dot(&self.0, &other.0)
    }

    pub(super) fn peak(patterns: &[&Self]) -> Self {
        Self(std::array::from_fn(|i| {
            patterns.iter().map(|pattern| pattern.0[i]).fold(0.0, f64::max)
        }))
    }

    /// Whether this window shows a fault at nine times the odds of any window of a class, given
    /// the class's `peak`. A class that has shown it significantly may show it at any strength.
    pub(super) fn has_other_fault(&self, peak: &Self) -> bool {
        let odds = |share: f64| share / (1.0 - share);
        self.0[..4]
            .iter()
            .zip(peak.0)
            .any(|(&seen, peak)| peak < SIGNIFICANT && odds(seen) > 9.0 * odds(peak.max(USUAL)))
    }

    /// Whether this window most likely shows a fault, and one that the class shows.
    pub(super) fn shares_fault(&self, class: &Self) -> bool {
        self.0[..4].iter().zip(class.0).any(|(&seen, usual)| seen > 0.5 && usual > USUAL)
    }
}
