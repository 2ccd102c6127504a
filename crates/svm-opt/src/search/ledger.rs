use std::collections::{HashMap, HashSet};

use bearingdx_core::{Control, Result, StopReason, check};
use rand::RngExt;

use super::{Generation, Objective, SearchReport, Trace};

/// Evaluates candidates for every search, remembering their values and the best.
pub(super) struct Ledger<'a> {
    objective: &'a dyn Objective,
    values: HashMap<Vec<u64>, f64>,
    pub(super) best: Vec<f64>,
    best_value: f64,
}

impl<'a> Ledger<'a> {
    pub(super) fn new(objective: &'a dyn Objective) -> Self {
        Self { objective, values: HashMap::new(), best: Vec::new(), best_value: f64::NEG_INFINITY }
    }

    pub(super) fn evaluate(&mut self, points: &[Vec<f64>], control: &Control) -> Result<Vec<f64>> {
        let key = |point: &Vec<f64>| point.iter().map(|x| x.to_bits()).collect::<Vec<_>>();
        let mut queued = HashSet::new();
        let is_new =
            |point: &&Vec<f64>| !self.values.contains_key(&key(point)) && queued.insert(key(point));
        let new: Vec<_> = points.iter().filter(is_new).cloned().collect();
        let values = self.objective.evaluate(&new, control)?;
        check::size("the objective's list of values", values.len(), new.len())?;
        check::energy("the objective's list of values", &values)?;
        for (point, value) in new.into_iter().zip(values) {
            self.values.insert(key(&point), value);
            if value > self.best_value
                || (value == self.best_value && self.objective.prefers(&point, &self.best))
            {
                (self.best, self.best_value) = (point, value);
            }
        }
        Ok(points.iter().map(|point| self.values[&key(point)]).collect())
    }

    /// Evaluates a population and lets `breed` change it, generation after generation.
    pub(super) fn evolve(
        mut self,
        mut members: Vec<Vec<f64>>,
        generations: usize,
        patience: Option<usize>,
        control: &Control,
        mut breed: impl FnMut(&mut Vec<Vec<f64>>, &[f64], &[f64], f64),
    ) -> Result<SearchReport> {
        check::count("generations", generations, 1..=1_000_000)?;
        check::count("patience", patience.unwrap_or(1), 1..=usize::MAX)?;
        let (stage, mut trace) =
            (control.stage("searching", generations), Vec::<Generation>::new());
        for generation in 0..generations {
            let values = self.evaluate(&members, &control.quiet())?;
            trace.push(Generation {
                best: self.best_value,
                mean: values.iter().sum::<f64>() / values.len() as f64,
            });
            stage.step()?;
            let earlier = patience.and_then(|patience| generation.checked_sub(patience));
            if earlier.is_some_and(|earlier| trace[earlier].best == self.best_value) {
                return Ok(self.report(StopReason::Stagnated, Trace::Generations(trace)));
            }
            breed(&mut members, &values, &self.best, (generation + 1) as f64 / generations as f64);
        }
        Ok(self.report(StopReason::Limit, Trace::Generations(trace)))
    }

    pub(super) fn report(self, stop: StopReason, trace: Trace) -> SearchReport {
        SearchReport {
            best: self.best,
            value: self.best_value,
            evaluations: self.values.len(),
            stop,
            trace,
        }
    }
}

/// Points drawn evenly from the box.
pub(super) fn scatter(
    count: usize,
    bounds: &[[f64; 2]],
    rng: &mut impl RngExt,
) -> Result<Vec<Vec<f64>>> {
    check::count("members", count, 2..=10_000)?;
    Ok((0..count)
        .map(|_| bounds.iter().map(|&[low, high]| rng.random_range(low..=high)).collect())
        .collect())
}
