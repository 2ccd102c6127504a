use std::collections::BTreeMap;

use bearingdx_core::{ConfusionMatrix, macro_auroc, top_class};
use serde::Serialize;

use crate::Result;

/// How well the test windows were classified. Shares run from 0 to 1, and each figure but the
/// confusion matrix and the recalls is a mean over folds.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Scores {
    /// The share of windows whose top class is right, familiar or not.
    pub accuracy: f64,
    /// The standard deviation of that share over folds and repeats.
    pub accuracy_sd: f64,
    /// The share of recordings whose most chosen class is right.
    pub recording_accuracy: f64,
    /// The mean F1 score of the classes.
    pub macro_f1: f64,
    /// The mean area under each class's ROC curve. `None` for predictions without scores.
    pub macro_auroc: Option<f64>,
    /// The share of windows that were unfamiliar.
    pub unfamiliar: f64,
    /// The share of recordings that were unfamiliar.
    pub unfamiliar_recordings: f64,
    /// The number of folds, counting each repeat.
    pub folds: usize,
    /// The classes, in the order of `recall` and `confusion`.
    pub classes: Vec<String>,
    /// The share of each class's windows that were found, over all folds.
    pub recall: Vec<Option<f64>>,
    /// True class against predicted class, over all folds.
    pub confusion: ConfusionMatrix,
    /// Each fold's figures.
    pub per_fold: Vec<FoldScores>,
}

/// The figures of [`Scores`] in one fold.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FoldScores {
    /// What was held out.
    pub name: String,
    /// Test windows.
    pub windows: usize,
    /// The share of windows that are right.
    pub accuracy: f64,
    /// The share of recordings that are right.
    pub recording_accuracy: f64,
    /// The mean F1 score of the classes.
    pub macro_f1: f64,
    /// The mean area under each class's ROC curve.
    pub macro_auroc: Option<f64>,
    /// The share of windows that were unfamiliar.
    pub unfamiliar: f64,
    /// The share of recordings that were unfamiliar.
    pub unfamiliar_recordings: f64,
}

/// One test window's truth and prediction.
pub(super) struct Answer {
    pub(super) recording: usize,
    pub(super) truth: usize,
    pub(super) class: usize,
    pub(super) familiar: bool,
    /// Empty if unknown.
    pub(super) scores: Vec<f64>,
}

fn confusion<'a>(
    classes: usize,
    answers: impl Iterator<Item = &'a Answer>,
) -> Result<ConfusionMatrix> {
    let (truth, predicted): (Vec<_>, Vec<_>) =
        answers.map(|answer| (answer.truth, answer.class)).unzip();
    Ok(ConfusionMatrix::new(classes, &truth, &predicted)?)
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}

impl FoldScores {
    fn new(classes: usize, name: &str, answers: &[Answer]) -> Result<Self> {
        let matrix = confusion(classes, answers.iter())?;
        let mut recordings = BTreeMap::<_, Vec<&Answer>>::new();
        answers
            .iter()
            .for_each(|answer| recordings.entry(answer.recording).or_default().push(answer));
        let is_right = |windows: &Vec<&Answer>| {
            let mut votes = vec![0.0; classes];
            windows.iter().for_each(|window| votes[window.class] += 1.0);
            top_class(&votes) == windows[0].truth
        };
        let is_unfamiliar = |windows: &Vec<&Answer>| {
            2 * windows.iter().filter(|w| w.familiar).count() < windows.len()
        };
        let (truth, scores): (Vec<_>, Vec<_>) =
            answers.iter().map(|answer| (answer.truth, &answer.scores)).unzip();
        Ok(Self {
            name: name.into(),
            windows: answers.len(),
            accuracy: matrix.accuracy(),
            recording_accuracy: mean(recordings.values().map(is_right).map(f64::from)),
            macro_f1: matrix.macro_f1(),
            macro_auroc: if scores[0].is_empty() { None } else { macro_auroc(&truth, &scores)? },
            unfamiliar: mean(answers.iter().map(|answer| f64::from(!answer.familiar))),
            unfamiliar_recordings: mean(recordings.values().map(is_unfamiliar).map(f64::from)),
        })
    }
}

impl Scores {
    pub(super) fn new(classes: &[String], folds: &[(String, Vec<Answer>)]) -> Result<Self> {
        let confusion = confusion(classes.len(), folds.iter().flat_map(|(_, answers)| answers))?;
        let per_fold =
            folds.iter().map(|(name, answers)| FoldScores::new(classes.len(), name, answers));
        let per_fold: Vec<_> = per_fold.collect::<Result<_>>()?;
        let over_folds = |figure: fn(&FoldScores) -> f64| mean(per_fold.iter().map(figure));
        let accuracy = over_folds(|fold| fold.accuracy);
        let squares: f64 = per_fold.iter().map(|fold| (fold.accuracy - accuracy).powi(2)).sum();
        let areas: Option<Vec<f64>> = per_fold.iter().map(|fold| fold.macro_auroc).collect();
        Ok(Self {
            accuracy,
            accuracy_sd: (squares / (folds.len() - 1).max(1) as f64).sqrt(),
            recording_accuracy: over_folds(|fold| fold.recording_accuracy),
            macro_f1: over_folds(|fold| fold.macro_f1),
            macro_auroc: areas.map(|areas| mean(areas.into_iter())),
            unfamiliar: over_folds(|fold| fold.unfamiliar),
            unfamiliar_recordings: over_folds(|fold| fold.unfamiliar_recordings),
            folds: folds.len(),
            classes: classes.to_vec(),
            recall: (0..classes.len()).map(|class| confusion.recall(class)).collect(),
            confusion,
            per_fold,
        })
    }
}
