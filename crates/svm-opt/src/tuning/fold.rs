use bearingdx_core::{Classifier, Control, Encoder, Result, TrainingSet};

use crate::exp::decay;
use crate::kernel::{Basis, Kernel, SvmScratch};
use crate::solver::{Dense, Dual, Workspace, padded, subtract_rows};
use crate::svc::pairs;
use crate::{MinMax, SvcParams};

/// One fold, scaled by its own training side.
#[derive(Debug)]
pub(super) struct Fold {
    /// The training samples, class after class in voting order, then the test samples.
    samples: Vec<Vec<f64>>,
    /// Where each class's training samples start, and where the test samples do.
    starts: Vec<usize>,
    /// Each test sample's class, as its place in the voting order.
    truth: Vec<usize>,
    /// The squared distance from each training sample to every sample, if that is stored.
    distances: Vec<f32>,
}

#[derive(Debug, Default)]
pub(super) struct FoldScratch {
    kernel: Vec<f32>,
    pair: Dense,
    dual: Dual,
    workspace: Workspace,
    support: Vec<(usize, f64)>,
    decisions: Vec<f64>,
}

impl Fold {
    pub(super) fn new(
        data: &TrainingSet<'_>,
        (mut train, test): (Vec<usize>, Vec<usize>),
        order: &[usize],
        store_distances: bool,
    ) -> Result<Self> {
        let mut places = vec![0; order.len()];
        order.iter().enumerate().for_each(|(place, &class)| places[class] = place);
        let place = |&i: &usize| places[data.labels()[i]];
        train.sort_by_key(place);
        let inputs: Vec<&[f64]> = train.iter().chain(&test).map(|&i| data.inputs()[i]).collect();
        let samples = MinMax::of(&inputs[..train.len()])?.encode_batch(&inputs)?;

        let mut distances = Vec::new();
        if store_distances {
            distances.reserve_exact(train.len() * samples.len());
            let basis =
                Basis::new(Kernel::Rbf, &samples.iter().map(Vec::as_slice).collect::<Vec<_>>())?;
            let mut scratch = SvmScratch::default();
            for block in samples[..train.len()].chunks(24) {
                for row in basis.arguments(block, &mut scratch)? {
                    distances.extend(row.iter().map(|&distance| distance as f32));
                }
            }
        }
        let starts = (0..=order.len()).map(|at| train.partition_point(|i| place(i) < at)).collect();
        Ok(Self { samples, starts, truth: test.iter().map(place).collect(), distances })
    }

    pub(super) fn stores_distances(&self) -> bool {
        !self.distances.is_empty()
    }

    /// The test samples that a fit from nothing gets right.
    pub(super) fn right_cold(
        &self,
        params: &SvcParams,
        order: &[usize],
        control: &Control,
    ) -> Result<usize> {
        let mut classes = vec![Vec::new(); order.len()];
        for (&class, range) in order.iter().zip(self.starts.windows(2)) {
            classes[class] = self.samples[range[0]..range[1]].iter().map(Vec::as_slice).collect();
        }
        let predictions = params
            .train(&classes, order, control)?
            .predict_batch(&self.samples[self.starts[order.len()]..])?;
        Ok(predictions
            .iter()
            .zip(&self.truth)
            .filter(|(prediction, truth)| prediction.class == order[**truth])
            .count())
    }

    /// The test samples that are right at one `gamma`, for each of the rising `costs`. The kernel
    /// is computed once for all pairs of classes, and each cost starts from the one before.
    pub(super) fn right_along(
        &self,
        params: &SvcParams,
        order: &[usize],
        (gamma, costs): (f64, &[f64]),
        FoldScratch { kernel, pair, dual, workspace, support, decisions }: &mut FoldScratch,
        control: &Control,
    ) -> Result<Vec<usize>> {
        let (classes, width, tests) = (order.len(), self.samples.len(), self.truth.len());
        let range = |place: usize| self.starts[place]..self.starts[place + 1];
        let mut sizes = vec![0; classes];
        order.iter().enumerate().for_each(|(place, &class)| sizes[class] = range(place).len());
        let factors = params.weights.factors(&sizes)?;
        kernel.clone_from(&self.distances);
        decay(-gamma as f32, kernel);

        let mut votes = vec![0_u16; costs.len() * tests * classes];
        for (a, b) in pairs(classes).filter(|&(a, b)| !range(a).is_empty() && !range(b).is_empty())
        {
            let (first, second) = (range(a), range(b));
            pair.count = first.len() + second.len();
            pair.values.clear();
            for row in first.clone().chain(second.clone()).map(|i| &kernel[i * width..][..width]) {
                pair.values.extend_from_slice(&row[first.clone()]);
                pair.values.extend_from_slice(&row[second.clone()]);
                pair.values.resize(padded(pair.values.len()), 0.0);
            }
            dual.reset(
                [first.len(), second.len()],
                [a, b].map(|place| costs[0] * factors[order[place]]),
            );
            for (step, votes) in votes.chunks_mut(tests * classes).enumerate() {
                if step == 0 || dual.raise_costs(costs[step] / costs[step - 1]) {
                    params.solver.resume(dual, pair, workspace, control)?;
                    let row = |i: usize| {
                        if i < first.len() {
                            first.start + i
                        } else {
                            second.start + i - first.len()
                        }
                    };
                    support.clear();
                    support.extend(dual.support().map(|(i, weight)| (row(i), -weight)));
                    decisions.clear();
                    decisions.resize(tests, dual.bias());
                    subtract_rows(&kernel[width - tests..], width, support, decisions);
                }
                for (votes, &decision) in votes.chunks_mut(classes).zip(decisions.iter()) {
                    votes[if decision > 0.0 { a } else { b }] += 1;
                }
            }
        }
        // The first of the classes with most votes wins, among those that were trained.
        let winner = |votes: &[u16]| {
            (0..classes).rev().max_by_key(|&place| (votes[place], !range(place).is_empty()))
        };
        let right = |votes: &[u16]| {
            votes
                .chunks(classes)
                .zip(&self.truth)
                .filter(|(votes, truth)| winner(votes) == Some(**truth))
                .count()
        };
        Ok(votes.chunks(tests * classes).map(right).collect())
    }
}
