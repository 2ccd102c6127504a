//! From windows to their classes, for batches and streams alike.

use std::ops::Range;

use bearingdx_core::{Classifier, block_len, buffers, check, top_class};
use rayon::prelude::*;
use serde::Serialize;

use super::Model;
use super::cutter::Run;
use super::familiar::FamiliarScratch;
use crate::{Result, Shaft, Window};

/// What a model says of one window.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct WindowOutcome {
    /// The window's first sample, counted from 0 at the input's rate.
    pub start: u64,
    /// The class with the top score, whether or not the window is familiar.
    pub class: usize,
    /// Whether any class's evidence fits the window.
    pub familiar: bool,
    /// How far the spectrum lies from the training spectra. Above 1 is further than training
    /// explains.
    pub anomaly: f64,
    /// One score a class.
    pub scores: Vec<f64>,
}

pub(super) struct Scratch<C: Classifier<Window>> {
    windows: Vec<Window>,
    classifier: C::Scratch,
    scores: Vec<Vec<f64>>,
    familiar: FamiliarScratch,
}

impl<C: Classifier<Window>> Default for Scratch<C> {
    fn default() -> Self {
        Self {
            windows: Vec::new(),
            classifier: Default::default(),
            scores: Vec::new(),
            familiar: Default::default(),
        }
    }
}

impl<C: Classifier<Window>> Model<C> {
    /// Judges windows that are already cut, on rayon's threads. Their `start` is left at 0.
    pub fn judge_batch(&self, windows: &[Window]) -> Result<Vec<WindowOutcome>> {
        let (mut outcomes, block) =
            (vec![WindowOutcome::default(); windows.len()], block_len(windows.len()));
        windows.par_chunks(block).zip(outcomes.par_chunks_mut(block)).try_for_each(
            |(windows, outcomes)| {
                self.scratch.with(|scratch| self.judge(windows, scratch, outcomes))
            },
        )?;
        Ok(outcomes)
    }

    /// Judges a few of a run's windows on this thread.
    pub(super) fn judge_run(
        &self,
        (run, places): (&Run, &[(u64, Range<usize>)]),
        shaft: Option<Shaft>,
        scratch: &mut Scratch<C>,
        outcomes: &mut [WindowOutcome],
    ) -> Result<()> {
        let mut windows = std::mem::take(&mut scratch.windows);
        windows.resize_with(windows.len().max(places.len()), || {
            Window::new(&[], self.about.rate, None)
        });
        for (((start, place), window), outcome) in
            places.iter().zip(&mut windows).zip(&mut *outcomes)
        {
            window.fill(run.samples(place));
            (window.shaft, outcome.start) = (shaft, *start);
        }
        let judged = self.judge(&windows[..places.len()], scratch, outcomes);
        scratch.windows = windows;
        judged
    }

    fn judge(
        &self,
        windows: &[Window],
        scratch: &mut Scratch<C>,
        outcomes: &mut [WindowOutcome],
    ) -> Result<()> {
        let scores = buffers(&mut scratch.scores, windows.len());
        if let Some(classifier) = &self.classifier {
            classifier.score_block(windows, &mut scratch.classifier, scores)?;
        }
        for ((window, scores), outcome) in windows.iter().zip(scores).zip(outcomes) {
            outcome.anomaly = self.familiar.anomaly(window, &mut scratch.familiar)?;
            let alone = [-outcome.anomaly];
            let scores = if self.classifier.is_some() { &scores[..] } else { &alone };
            scores.clone_into(&mut outcome.scores);
            check::size("the list of scores", outcome.scores.len(), self.about.classes.len())?;
            outcome.class = top_class(&outcome.scores);
            outcome.familiar = self.familiar.accepts(outcome.anomaly, &outcome.scores);
        }
        Ok(())
    }
}
