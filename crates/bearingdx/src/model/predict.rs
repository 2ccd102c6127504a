use bearingdx_core::{Classifier, block_len, top_class};
use rayon::prelude::*;
use serde::Serialize;
use signals::Signal;

use super::cutter::{Cutter, Run};
use super::{Model, WindowOutcome};
use crate::error::require;
use crate::{Result, Shaft, Window};

/// Samples in the windows that are classified together, which bounds a prediction's memory.
const BATCH_SAMPLES: usize = 1 << 18;

/// What a model says of a recording.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// The class that most familiar windows chose. `None` when most windows are unfamiliar, which
    /// for a model of one class is the alarm.
    pub label: Option<String>,
    /// The share of all windows that agree with `label`.
    pub agreement: f64,
    /// The windows' median [`anomaly`](WindowOutcome::anomaly).
    pub anomaly: f64,
    /// See [`About::lacks_speed`](crate::About::lacks_speed).
    pub lacks_speed: bool,
    /// Each window's result.
    pub windows: Vec<WindowOutcome>,
}

impl<C: Classifier<Window>> Model<C> {
    /// Classifies a recording in back-to-back windows, after resampling it to the model's rate.
    /// Beyond the results, memory does not grow with the recording.
    pub fn predict(&self, signal: &Signal, shaft: Option<Shaft>) -> Result<Outcome> {
        self.predict_every(self.about.window, signal, shaft)
    }

    /// As [`predict`](Self::predict), with a window every `hop` samples of the model's rate.
    pub fn predict_every(
        &self,
        hop: usize,
        signal: &Signal,
        shaft: Option<Shaft>,
    ) -> Result<Outcome> {
        let (len, rate) = (self.about.window, self.about.rate);
        let mut cutter = Cutter::new(&self.about, signal.rate(), hop)?;
        let batch = BATCH_SAMPLES.max(4 * rayon::current_num_threads() * len);
        let mut pieces = signal
            .samples()
            .chunks((batch as f64 * cutter.ratio()) as usize)
            .map(Some)
            .chain([None]);
        let (mut run, mut next, mut windows) = (Run::default(), Run::default(), Vec::new());
        let block = block_len(batch / hop.max(len));
        loop {
            let (piece, done) = (pieces.next(), windows.len());
            windows.resize(done + run.windows.len(), WindowOutcome::default());
            let block = block.min(block_len(run.windows.len()));
            let blocks = run.windows.par_chunks(block).zip(windows[done..].par_chunks_mut(block));
            let judge = |(places, outcomes)| {
                self.scratch
                    .with(|scratch| self.judge_run((&run, places), shaft, scratch, outcomes))
            };
            // One thread resamples the next piece while the rest judge this one.
            rayon::join(
                || piece.map(|piece| cutter.push(piece, &mut next)),
                || blocks.try_for_each(judge),
            )
            .1?;
            if piece.is_none() {
                break;
            }
            std::mem::swap(&mut run, &mut next);
        }
        require(!windows.is_empty(), || {
            format!(
                "the recording lasts {:.4} s, less than the model's window of {:.4} s",
                signal.duration(),
                len as f64 / rate
            )
        })?;
        Ok(self.summarise(windows, shaft))
    }

    fn summarise(&self, windows: Vec<WindowOutcome>, shaft: Option<Shaft>) -> Outcome {
        let mut votes = vec![0.0; self.about.classes.len()];
        windows
            .iter()
            .filter(|window| window.familiar)
            .for_each(|window| votes[window.class] += 1.0);
        let (total, familiar, class) =
            (windows.len() as f64, votes.iter().sum::<f64>(), top_class(&votes));
        let label = (2.0 * familiar >= total).then(|| self.about.classes[class].clone());
        let agreement = if label.is_some() { votes[class] } else { total - familiar } / total;
        let mut anomalies: Vec<f64> = windows.iter().map(|window| window.anomaly).collect();
        let anomaly = *anomalies.select_nth_unstable_by((windows.len() - 1) / 2, f64::total_cmp).1;
        Outcome { label, agreement, anomaly, lacks_speed: self.about.lacks_speed(shaft), windows }
    }
}
