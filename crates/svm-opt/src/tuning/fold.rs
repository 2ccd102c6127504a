use bearingdx_core::{Classifier, Control, Encoder, Result, TrainingSet};

use rayon::prelude::*;

use crate::exp::decay;
use crate::kernel::{Basis, Kernel, SvmScratch};
use crate::solver::{Dense, Dual, Lazy, Workspace};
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
}

#[derive(Debug, Default)]
pub(super) struct FoldScratch {
    pair: Lazy,
    /// The kernel from each training sample to the test samples.
    to_tests: Lazy,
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
    ) -> Result<Self> {
        let mut places = vec![0; order.len()];
        order.iter().enumerate().for_each(|(place, &class)| places[class] = place);
        let place = |&i: &usize| places[data.labels()[i]];
        train.sort_by_key(place);
        let inputs: Vec<&[f64]> = train.iter().chain(&test).map(|&i| data.inputs()[i]).collect();
        let samples = MinMax::of(&inputs[..train.len()])?.encode_batch(&inputs)?;

        let starts = (0..=order.len()).map(|at| train.partition_point(|i| place(i) < at)).collect();
        Ok(Self { samples, starts, truth: test.iter().map(place).collect() })
    }

    /// The squared distance from each training sample to every sample.
    pub(super) fn distances(&self) -> Result<Vec<f32>> {
        let (width, trained) = (self.samples.len(), self.samples.len() - self.truth.len());
        let basis =
            Basis::new(Kernel::Rbf, &self.samples.iter().map(Vec::as_slice).collect::<Vec<_>>())?;
        let mut distances = vec![0.0; trained * width];
        let blocks =
            self.samples[..trained].par_chunks(24).zip(distances.par_chunks_mut(24 * width));
        blocks
            .try_for_each_init(SvmScratch::default, |scratch, (block, out)| {
                for (row, out) in basis.arguments(block, scratch)?.iter().zip(out.chunks_mut(width))
                {
                    out.iter_mut().zip(row).for_each(|(out, &distance)| *out = distance as f32);
                }
                Ok(())
            })
            .map(|()| distances)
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

    /// The test samples that are right at one `gamma`, for each of the rising `costs`. Kernel rows
    /// come from the fold's `distances` as they are needed, and each cost starts from the one before.
    pub(super) fn right_along(
        &self,
        params: &SvcParams,
        order: &[usize],
        (distances, gamma, costs): (&[f32], f64, &[f64]),
        FoldScratch { pair, to_tests, dual, workspace, support, decisions }: &mut FoldScratch,
        control: &Control,
    ) -> Result<Vec<usize>> {
        let (classes, width, tests) = (order.len(), self.samples.len(), self.truth.len());
        let range = |place: usize| self.starts[place]..self.starts[place + 1];
        let mut sizes = vec![0; classes];
        order.iter().enumerate().for_each(|(place, &class)| sizes[class] = range(place).len());
        let factors = params.weights.factors(&sizes)?;
        to_tests.reset(width - tests, tests);
        let fill_tests = |row: usize, out: &mut [f32]| {
            out.copy_from_slice(&distances[(row + 1) * width - tests..][..tests]);
            decay(-gamma as f32, out);
        };

        let mut votes = vec![0_u16; costs.len() * tests * classes];
        for (a, b) in pairs(classes).filter(|&(a, b)| !range(a).is_empty() && !range(b).is_empty())
        {
            let (first, second) = (range(a), range(b));
            let row = |i: usize| {
                if i < first.len() { first.start + i } else { second.start + i - first.len() }
            };
            let fill = |i: usize, out: &mut [f32]| {
                let distances = &distances[row(i) * width..][..width];
                out[..first.len()].copy_from_slice(&distances[first.clone()]);
                out[first.len()..][..second.len()].copy_from_slice(&distances[second.clone()]);
                decay(-gamma as f32, out);
            };
            pair.reset_radial(first.len() + second.len());
            dual.reset(
                [first.len(), second.len()],
                [a, b].map(|place| costs[0] * factors[order[place]]),
            );
            for (step, votes) in votes.chunks_mut(tests * classes).enumerate() {
                if step == 0 || dual.raise_costs(costs[step] / costs[step - 1]) {
                    params.solver.resume(
                        dual,
                        &mut Dense { matrix: pair, fill: &fill },
                        workspace,
                        control,
                    )?;
                    support.clear();
                    support.extend(dual.support().map(|(i, weight)| (row(i), -weight)));
                    decisions.clear();
                    decisions.resize(tests, dual.bias());
                    to_tests.rows(&fill_tests).subtract(tests, support, decisions);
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
