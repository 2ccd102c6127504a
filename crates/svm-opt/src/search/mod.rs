//! Grid, genetic and particle swarm search for the maximum of any objective over a box.
//!
//! Each draws its candidates in sequence and evaluates them in bulk, so one seed gives one result
//! at any thread count. A candidate that comes up again is looked up.
//!
//! ```
//! use svm_opt::{Control, search::{Search, Swarm}};
//! let hill = |x: &[f64]| -(x[0] - 1.0).powi(2) - (x[1] + 2.0).powi(2);
//! let search = Search::Swarm(Swarm::default());
//! let found = search.maximise(&hill, &[[-5.0, 5.0], [-5.0, 5.0]], &Control::default())?;
//! assert!((found.best[0] - 1.0).abs() < 0.1 && (found.best[1] + 2.0).abs() < 0.1);
//! # Ok::<(), svm_opt::Error>(())
//! ```

mod genetic;
mod grid;
mod ledger;
mod swarm;

use bearingdx_core::{Control, Result, StopReason, check};
use rayon::prelude::*;

pub use genetic::Genetic;
pub use grid::Grid;
use ledger::Ledger;
pub use swarm::Swarm;

/// A function to maximise. Any `Fn(&[f64]) -> f64` is one.
pub trait Objective: Sync {
    /// The value at each point. Taking them together lets an objective share work between them.
    fn evaluate(&self, points: &[Vec<f64>], control: &Control) -> Result<Vec<f64>>;

    /// Whether `a` is to be chosen over `b` when their values are equal. By default the earlier
    /// one stays.
    fn prefers(&self, _a: &[f64], _b: &[f64]) -> bool {
        false
    }
}

impl<F: Fn(&[f64]) -> f64 + Sync> Objective for F {
    fn evaluate(&self, points: &[Vec<f64>], control: &Control) -> Result<Vec<f64>> {
        let stage = control.stage("searching", points.len());
        points.par_iter().map(|point| stage.step().map(|()| self(point))).collect()
    }
}

/// A way to search, with its settings.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(tag = "kind"))]
pub enum Search {
    /// Every point of a grid.
    #[cfg_attr(feature = "serde", serde(rename = "grid"))]
    Grid(Grid),
    /// A genetic algorithm.
    #[cfg_attr(feature = "serde", serde(rename = "ga"))]
    Genetic(Genetic),
    /// Particle swarm optimisation.
    #[cfg_attr(feature = "serde", serde(rename = "pso"))]
    Swarm(Swarm),
}

/// What a search found.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct SearchReport {
    /// The best point.
    pub best: Vec<f64>,
    /// The objective there.
    pub value: f64,
    /// How many different points were evaluated.
    pub evaluations: usize,
    /// [`StopReason::Stagnated`] if the search ran out of patience.
    pub stop: StopReason,
    /// What was seen on the way.
    pub trace: Trace,
}

/// What a search saw on its way.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "kebab-case"))]
pub enum Trace {
    /// The objective over a grid.
    Surface {
        /// The grid's coordinates on each axis.
        axes: Vec<Vec<f64>>,
        /// The value at each point, the last axis changing fastest.
        values: Vec<f64>,
    },
    /// The fitness of each generation.
    Generations(Vec<Generation>),
}

/// The fitness of one generation.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Generation {
    /// The best so far.
    pub best: f64,
    /// The mean over its members.
    pub mean: f64,
}

impl Default for Search {
    fn default() -> Self {
        Self::Grid(Grid::default())
    }
}

impl Search {
    /// Searches the box that has one `[low, high]` for each coordinate.
    pub fn maximise(
        &self,
        objective: &impl Objective,
        bounds: &[[f64; 2]],
        control: &Control,
    ) -> Result<SearchReport> {
        check::count("the number of coordinates", bounds.len(), 1..=4096)?;
        for &[low, high] in bounds {
            check::within("a lower bound", low, -1e100..=1e100)?;
            check::within("an upper bound", high, low..=1e100)?;
        }
        let ledger = Ledger::new(objective);
        match self {
            Self::Grid(grid) => grid.run(ledger, bounds, control),
            Self::Genetic(genetic) => genetic.run(ledger, bounds, control),
            Self::Swarm(swarm) => swarm.run(ledger, bounds, control),
        }
    }

    /// The same search with `offset` added to its seed, as for a repeat. A grid has none.
    pub fn reseeded(self, offset: u64) -> Self {
        match self {
            Self::Grid(_) => self,
            Self::Genetic(genetic) => {
                Self::Genetic(Genetic { seed: genetic.seed.wrapping_add(offset), ..genetic })
            }
            Self::Swarm(swarm) => {
                Self::Swarm(Swarm { seed: swarm.seed.wrapping_add(offset), ..swarm })
            }
        }
    }
}

/// Reads `grid`, `ga` or `pso`, each with the settings of Yuan et al. 2021.
impl std::str::FromStr for Search {
    type Err = bearingdx_core::Error;

    fn from_str(name: &str) -> Result<Self> {
        match name {
            "grid" => Ok(Self::Grid(Grid::default())),
            "ga" => Ok(Self::Genetic(Genetic::default())),
            "pso" => Ok(Self::Swarm(Swarm::default())),
            _ => Err(Self::Err::Data(format!("{name:?} is not a search: choose grid, ga or pso"))),
        }
    }
}
