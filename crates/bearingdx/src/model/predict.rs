use bearingdx_core::{Classifier, top_class};
use rayon::prelude::*;
use serde::Serialize;
use signals::{Signal, remove_mean};

use super::cutter::Cutter;
use super::{Model, WindowOutcome};
use crate::error::require;
use crate::{Result, Shaft, Window};

/// Samples in the windows that are classified together, which bounds a prediction's memory.
const BATCH_SAMPLES: usize = 1 << 19;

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
        let (mut batch, mut starts, mut windows) = (Vec::<Window>::new(), Vec::new(), Vec::new());
        let mut flush = |batch: &mut [Window], starts: &mut Vec<u64>| -> Result<()> {
            let batch = &mut batch[..starts.len()];
            batch.par_iter_mut().for_each(|window| remove_mean(&mut window.samples));
            let outcomes = self.judge_batch(batch)?.into_iter().zip(starts.drain(..));
            windows.extend(outcomes.map(|(outcome, start)| WindowOutcome { start, ..outcome }));
            Ok(())
        };
        let mut take = |start, samples: &[f64]| {
            match batch.get_mut(starts.len()) {
                Some(spare) => spare.samples.copy_from_slice(samples),
                None => batch.push(Window { samples: samples.to_vec(), rate, shaft }),
            }
            starts.push(start);
            if starts.len() < (BATCH_SAMPLES / len).max(4 * rayon::current_num_threads()) {
                Ok(())
            } else {
                flush(&mut batch, &mut starts)
            }
        };
        cutter.push(signal.samples(), &mut take)?;
        cutter.finish(&mut take)?;
        flush(&mut batch, &mut starts)?;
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
