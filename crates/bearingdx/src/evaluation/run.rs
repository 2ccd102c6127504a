use std::time::Instant;

use bearingdx_core::{Control, check};
use serde::Serialize;

use super::scores::Answer;
use super::{Plan, Scores, Split};
use crate::methods::Method;
use crate::{Cut, Dataset, Error, Model, Result};

/// How a method is tested.
#[derive(Debug, Clone, PartialEq)]
pub struct Protocol {
    /// What is held out. `None` takes the strictest split that the recordings allow.
    pub split: Option<Split>,
    /// How many times every fold is run, each time with the next seed.
    pub repeats: usize,
    /// Signal-to-noise ratios at which white noise is added to the test windows, in dB. The first
    /// gives the main scores. With none, the windows stay clean.
    pub snr_db: Vec<f64>,
    /// The first repeat's seed.
    pub seed: u64,
}

impl Default for Protocol {
    fn default() -> Self {
        Self { split: None, repeats: 1, snr_db: Vec::new(), seed: 0 }
    }
}

/// An evaluation's results, with what it takes to repeat it.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Evaluation {
    /// The scores, on clean windows or at the first signal-to-noise ratio.
    #[serde(flatten)]
    pub scores: Scores,
    /// The mean time to train in a fold.
    pub fit_seconds: f64,
    /// The mean time from a window to its label, in a batch.
    pub predict_us_per_window: f64,
    /// The scores at each signal-to-noise ratio.
    pub noise: Vec<NoiseScores>,
    /// What was resampled, why this split, and what it cannot show.
    pub notes: Vec<String>,
    /// The method's name.
    pub method: String,
    /// The method's parameters, as TOML.
    pub parameters: String,
    /// The split.
    pub split: Split,
    /// The repeats.
    pub repeats: usize,
    /// The first repeat's seed.
    pub seed: u64,
    /// The rate of the windows, in Hz.
    pub rate: f64,
    /// Samples in a window.
    pub window: usize,
    /// The threads that the times were taken on.
    pub threads: usize,
    /// This library's version.
    pub version: &'static str,
    /// The recordings.
    pub data: Vec<Source>,
}

/// The scores with noise added to the test windows.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct NoiseScores {
    /// The signal-to-noise ratio.
    pub snr_db: f64,
    /// The scores.
    #[serde(flatten)]
    pub scores: Scores,
}

/// A recording that an evaluation used.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Source {
    /// Its name.
    pub file: String,
    /// Its channel.
    pub channel: String,
    /// See [`Dataset::checksums`].
    pub sha256: String,
}

/// Trains and tests a method in every fold. It also returns the last fold's model.
pub fn evaluate<M: Method>(
    dataset: &Dataset,
    method: &M,
    protocol: &Protocol,
    control: &Control,
) -> Result<(Evaluation, Model<M::Classifier>)> {
    check::count("repeats", protocol.repeats, 1..=10_000)?;
    protocol
        .snr_db
        .iter()
        .try_for_each(|&snr_db| check::within("the SNR in dB", snr_db, -200.0..=200.0))?;
    let (split, caveats) = Split::choose(protocol.split, dataset);
    let notes = [dataset.notes_for(method), caveats].concat();

    let levels: Vec<_> = if protocol.snr_db.is_empty() {
        vec![None]
    } else {
        protocol.snr_db.iter().copied().map(Some).collect()
    };
    let mut answers: Vec<Vec<(String, Vec<Answer>)>> = levels.iter().map(|_| Vec::new()).collect();
    let (mut fitting, mut predicting, mut predicted, mut last) = (0.0, 0.0, 0, None);
    for repeat in 0..protocol.repeats {
        let seed = protocol.seed.wrapping_add(repeat as u64);
        let plan = Plan::new(dataset, split, method.windowing(), seed)?;
        for fold in plan.folds() {
            let start = Instant::now();
            let model =
                Model::train_on(dataset, &fold.train, plan.window(), method, seed, control)?;
            fitting += start.elapsed().as_secs_f64();
            for (&snr_db, answers) in levels.iter().zip(&mut answers) {
                let mut outcomes = Vec::new();
                // Batches bound the memory, however many recordings are tested.
                for cuts in fold.test.chunks(((1 << 21) / plan.window()).max(16)) {
                    control.check()?;
                    let windows = plan.windows(cuts, snr_db)?;
                    let start = Instant::now();
                    outcomes.extend(model.judge_batch(&windows)?);
                    predicting += start.elapsed().as_secs_f64();
                }
                predicted += outcomes.len();
                let answer =
                    |(&Cut { recording, .. }, outcome): (&Cut, crate::WindowOutcome)| Answer {
                        recording,
                        truth: dataset.class_of(recording),
                        class: outcome.class,
                        familiar: outcome.familiar,
                        scores: outcome.scores,
                    };
                answers.push((
                    fold.name.clone(),
                    fold.test.iter().zip(outcomes).map(answer).collect(),
                ));
            }
            last = Some(model);
        }
    }

    let model = last.ok_or_else(|| Error::Data("there are no folds".into()))?;
    let scores: Vec<_> =
        answers.iter().map(|folds| Scores::new(dataset.classes(), folds)).collect::<Result<_>>()?;
    let sources = dataset.recordings().iter().zip(dataset.checksums());
    let evaluation = Evaluation {
        scores: scores[0].clone(),
        fit_seconds: fitting / scores[0].folds as f64,
        predict_us_per_window: 1e6 * predicting / predicted as f64,
        noise: protocol
            .snr_db
            .iter()
            .zip(scores)
            .map(|(&snr_db, scores)| NoiseScores { snr_db, scores })
            .collect(),
        notes,
        method: method.name().into(),
        parameters: method.parameters(),
        split,
        repeats: protocol.repeats,
        seed: protocol.seed,
        rate: dataset.rate(),
        window: model.about().window,
        threads: rayon::current_num_threads(),
        version: env!("CARGO_PKG_VERSION"),
        data: sources
            .map(|(r, sum)| Source {
                file: r.file.clone(),
                channel: r.channel.clone(),
                sha256: sum.clone(),
            })
            .collect(),
    };
    Ok((evaluation, model))
}
