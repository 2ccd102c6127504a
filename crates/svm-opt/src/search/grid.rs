use bearingdx_core::{Control, Result, StopReason, check};

use super::{Ledger, SearchReport, Trace};

/// Evaluates every point of a grid, which may have a million coordinates in all.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
pub struct Grid {
    /// The spacing on every axis, from its lower bound.
    pub step: f64,
}

impl Default for Grid {
    fn default() -> Self {
        Self { step: 1.0 }
    }
}

impl Grid {
    pub(super) fn run(
        &self,
        mut ledger: Ledger<'_>,
        bounds: &[[f64; 2]],
        control: &Control,
    ) -> Result<SearchReport> {
        check::positive("step", self.step)?;
        // The slack keeps an upper bound that rounding puts just past the last step.
        let count = |&[low, high]: &[f64; 2]| ((high - low) / self.step + 1e-9).floor() + 1.0;
        let coordinates = bounds.iter().map(count).product::<f64>() * bounds.len() as f64;
        check::within("grid points x coordinates", coordinates, 1.0..=1e6)?;
        let axis = |range: &[f64; 2]| -> Vec<f64> {
            (0..count(range) as usize)
                .map(|i| (range[0] + i as f64 * self.step).min(range[1]))
                .collect()
        };
        let axes: Vec<_> = bounds.iter().map(axis).collect();
        let points = axes.iter().fold(vec![Vec::new()], |points, axis| {
            points
                .iter()
                .flat_map(|point| axis.iter().map(|&x| [&point[..], &[x]].concat()))
                .collect()
        });
        let values = ledger.evaluate(&points, control)?;
        Ok(ledger.report(StopReason::Limit, Trace::Surface { axes, values }))
    }
}
