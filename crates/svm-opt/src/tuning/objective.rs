use std::sync::{Mutex, PoisonError};

use bearingdx_core::{Control, Folds, Result, TrainingSet, check};
use rayon::prelude::*;

use super::fold::{Fold, FoldScratch};
use crate::search::Objective;
use crate::{Kernel, SvcParams};

/// Cross-validated accuracy as a function of `[log2 C, log2 gamma]`.
///
/// Features are scaled to 0 to 1 inside each fold. With an RBF kernel, while the folds' distances
/// fit in the solver's cache, they are computed once; points with one `gamma` then share their
/// kernel, and each C starts from the one below. Otherwise every point is fitted afresh.
///
/// Of two points with one accuracy it prefers the smoother model: the smaller `C gamma`, which
/// bounds the decision function's slope, and then the smaller `gamma`.
#[derive(Debug)]
pub struct CrossValidation {
    params: SvcParams,
    order: Vec<usize>,
    folds: Vec<Fold>,
    samples: usize,
    /// Buffers that tasks borrow, so that a generation does not allocate them again.
    spare: Mutex<Vec<FoldScratch>>,
}

impl CrossValidation {
    /// Prepares `count` stratified folds that keep the data's groups whole. The `c` and `gamma`
    /// of `params` are not used.
    pub fn new(
        params: &SvcParams,
        data: &TrainingSet<'_>,
        count: usize,
        seed: u64,
    ) -> Result<Self> {
        let (order, samples) = (params.order(data)?, data.inputs().len());
        let folds = Folds::grouped(data.labels(), data.groups(), count, seed)?;
        let megabytes = 4e-6 * (samples as f64).powi(2) * (count + 2) as f64;
        let store = params.kernel == Kernel::Rbf && megabytes <= params.solver.cache_mb as f64;
        let fold = |fold| Fold::new(data, folds.split(fold), &order, store);
        let folds = (0..count).into_par_iter().map(fold).collect::<Result<_>>()?;
        Ok(Self { params: params.clone(), order, folds, samples, spare: Mutex::default() })
    }

    fn right(
        &self,
        fold: &Fold,
        gamma: f64,
        costs: &[f64],
        control: &Control,
    ) -> Result<Vec<usize>> {
        if !fold.stores_distances() {
            let params = |c| SvcParams { c, gamma: Some(gamma), ..self.params.clone() };
            return costs
                .iter()
                .map(|&c| fold.right_cold(&params(c), &self.order, control))
                .collect();
        }
        let spare = || self.spare.lock().unwrap_or_else(PoisonError::into_inner);
        let mut scratch = spare().pop().unwrap_or_default();
        let right =
            fold.right_along(&self.params, &self.order, (gamma, costs), &mut scratch, control);
        spare().push(scratch);
        right
    }
}

impl Objective for CrossValidation {
    fn evaluate(&self, points: &[Vec<f64>], control: &Control) -> Result<Vec<f64>> {
        for point in points {
            check::size("a point", point.len(), 2)?;
            check::within("log2 C", point[0], -60.0..=60.0)?;
            check::within("log2 gamma", point[1], -60.0..=60.0)?;
        }
        let mut sorted: Vec<usize> = (0..points.len()).collect();
        sorted.sort_by(|&a, &b| {
            points[a][1].total_cmp(&points[b][1]).then(points[a][0].total_cmp(&points[b][0]))
        });
        let lines = sorted.chunk_by(|&a, &b| points[a][1] == points[b][1]);
        let tasks: Vec<_> =
            lines.flat_map(|line| self.folds.iter().map(move |fold| (line, fold))).collect();

        let (stage, quiet) = (control.stage("searching", tasks.len()), control.quiet());
        let run = |&(line, fold): &(&[usize], &Fold)| {
            let costs: Vec<f64> = line.iter().map(|&point| points[point][0].exp2()).collect();
            let right = self.right(fold, points[line[0]][1].exp2(), &costs, &quiet)?;
            stage.step().map(|()| right)
        };
        // A fit that is too large for stored distances uses the threads, and the cache, itself.
        let results: Vec<_> = match self.folds[0].stores_distances() || self.samples <= 2048 {
            true => tasks.par_iter().with_max_len(1).map(run).collect::<Result<_>>()?,
            false => tasks.iter().map(run).collect::<Result<_>>()?,
        };
        let mut totals = vec![0; points.len()];
        for ((line, _), right) in tasks.iter().zip(results) {
            line.iter().zip(right).for_each(|(&point, right)| totals[point] += right);
        }
        Ok(totals.into_iter().map(|right| right as f64 / self.samples as f64).collect())
    }

    fn prefers(&self, a: &[f64], b: &[f64]) -> bool {
        let roughness = |point: &[f64]| (point.iter().sum::<f64>(), point.last().copied());
        roughness(a) < roughness(b)
    }
}
