use bearingdx_core::{Control, Result, check, random_stream};
use rand::RngExt;

use super::ledger::scatter;
use super::{Ledger, SearchReport};

/// Particle swarm optimisation (Kennedy and Eberhart 1995), with the settings of Yuan et al. 2021
/// as its defaults.
///
/// Each generation, `v = inertia v + own r1 (own best - x) + social r2 (best - x)` and
/// `x += pace v`, with `r1` and `r2` drawn from 0 to 1.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
pub struct Swarm {
    /// The number of particles.
    pub members: usize,
    /// The most generations.
    pub generations: usize,
    /// The paper's `wv`. Below 1 the swarm settles; at 1 it keeps roaming.
    pub inertia: f64,
    /// The paper's `wp`.
    pub pace: f64,
    /// The paper's `c1`: the pull of a particle's own best point.
    pub own: f64,
    /// The paper's `c2`: the pull of the swarm's best point.
    pub social: f64,
    /// The top speed on each axis, as a share of the box. Without it, an inertia of 1 diverges.
    pub speed_limit: f64,
    /// Stops after this many generations without a better value.
    pub patience: Option<usize>,
    /// Sets every random draw.
    pub seed: u64,
}

impl Default for Swarm {
    fn default() -> Self {
        Self {
            members: 20,
            generations: 100,
            inertia: 1.0,
            pace: 1.0,
            own: 1.5,
            social: 1.7,
            speed_limit: 0.1,
            patience: None,
            seed: 0,
        }
    }
}

impl Swarm {
    pub(super) fn run(
        &self,
        ledger: Ledger<'_>,
        bounds: &[[f64; 2]],
        control: &Control,
    ) -> Result<SearchReport> {
        for (name, value) in [("inertia", self.inertia), ("own", self.own), ("social", self.social)]
        {
            check::within(name, value, 0.0..=100.0)?;
        }
        check::positive("pace", self.pace)?;
        check::within("speed_limit", self.speed_limit, 1e-9..=1.0)?;
        let mut rng = random_stream(self.seed, 0);
        let first = scatter(self.members, bounds, &mut rng)?;
        let limits: Vec<[f64; 2]> = bounds
            .iter()
            .map(|[low, high]| [-1.0, 1.0].map(|sign| sign * self.speed_limit * (high - low)))
            .collect();
        let mut velocities = scatter(self.members, &limits, &mut rng)?;
        let mut records = vec![(f64::NEG_INFINITY, Vec::new()); self.members];
        ledger.evolve(
            first,
            self.generations,
            self.patience,
            control,
            |particles, fitness, best, _| {
                for (((x, v), record), &value) in
                    particles.iter_mut().zip(&mut velocities).zip(&mut records).zip(fitness)
                {
                    if value > record.0 {
                        *record = (value, x.clone());
                    }
                    for (axis, (&[low, high], &[slowest, fastest])) in
                        bounds.iter().zip(&limits).enumerate()
                    {
                        let pull = self.own * rng.random::<f64>() * (record.1[axis] - x[axis])
                            + self.social * rng.random::<f64>() * (best[axis] - x[axis]);
                        v[axis] = (self.inertia * v[axis] + pull).clamp(slowest, fastest);
                        x[axis] = (x[axis] + self.pace * v[axis]).clamp(low, high);
                    }
                }
            },
        )
    }
}
