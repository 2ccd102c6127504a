use bearingdx_core::{Control, Result, check, random_stream};
use rand::RngExt;

use super::ledger::scatter;
use super::{Ledger, SearchReport};

/// A real-coded genetic algorithm, with the settings of Yuan et al. 2021 as its defaults.
///
/// Parents are drawn by roulette, in proportion to how far their fitness lies above the
/// generation's worst. A crossover blends one gene of two members. A mutation moves one gene
/// towards a bound, less far as the generations pass. The best point so far always survives.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
pub struct Genetic {
    /// The size of the population.
    pub members: usize,
    /// The most generations.
    pub generations: usize,
    /// The chance that a pair crosses over.
    pub crossover: f64,
    /// The chance that a member mutates.
    pub mutation: f64,
    /// Stops after this many generations without a better value.
    pub patience: Option<usize>,
    /// Sets every random draw.
    pub seed: u64,
}

impl Default for Genetic {
    fn default() -> Self {
        Self {
            members: 20,
            generations: 100,
            crossover: 0.4,
            mutation: 0.2,
            patience: None,
            seed: 0,
        }
    }
}

impl Genetic {
    pub(super) fn run(
        &self,
        ledger: Ledger<'_>,
        bounds: &[[f64; 2]],
        control: &Control,
    ) -> Result<SearchReport> {
        check::within("crossover", self.crossover, 0.0..=1.0)?;
        check::within("mutation", self.mutation, 0.0..=1.0)?;
        let mut rng = random_stream(self.seed, 0);
        let first = scatter(self.members, bounds, &mut rng)?;
        ledger.evolve(
            first,
            self.generations,
            self.patience,
            control,
            |members, fitness, best, progress| {
                let worst = fitness.iter().copied().fold(f64::INFINITY, f64::min);
                let mut total = 0.0;
                let slot = |value: &f64| {
                    total += value - worst + f64::MIN_POSITIVE;
                    total
                };
                let wheel: Vec<f64> = fitness.iter().map(slot).collect();
                let spin = |_| {
                    let ball = rng.random::<f64>() * total;
                    members[wheel.partition_point(|&edge| edge < ball)].clone()
                };
                *members = (0..self.members).map(spin).collect();

                for [a, b] in members.as_chunks_mut::<2>().0 {
                    if rng.random_bool(self.crossover) {
                        let gene = rng.random_range(0..bounds.len());
                        let blend = rng.random::<f64>() * (b[gene] - a[gene]);
                        let [low, high] = bounds[gene];
                        (a[gene], b[gene]) = (
                            (a[gene] + blend).clamp(low, high),
                            (b[gene] - blend).clamp(low, high),
                        );
                    }
                }
                for member in members.iter_mut() {
                    if rng.random_bool(self.mutation) {
                        let gene = rng.random_range(0..bounds.len());
                        let [low, high] = bounds[gene];
                        let towards = if rng.random() { low } else { high };
                        let reach = 1.0 - rng.random::<f64>().powf((1.0 - progress).powi(2));
                        member[gene] =
                            (member[gene] + reach * (towards - member[gene])).clamp(low, high);
                    }
                }
                members[0] = best.to_vec();
            },
        )
    }
}
