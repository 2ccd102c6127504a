//! Trained models: making, applying, streaming and saving them.

mod familiar;
mod file;
mod predict;
mod stream;

use bearingdx_core::{Control, TrainingSet, simd};
use serde::{Deserialize, Serialize};

use familiar::Familiar;
pub use predict::{Outcome, WindowOutcome};
pub use stream::Stream;

use crate::cutting::{self, Cut, Side, Span};
use crate::error::require;
use crate::methods::{Method, Trained};
use crate::{Dataset, Length, Result, Windowing};

/// All that prediction needs. It is immutable, so threads can share it.
///
/// Besides its classifier, a model remembers the spectra that it was trained on, and calls a
/// recording unlike all of them unfamiliar. Trained on one class it has no classifier, and watches
/// for any change from that class.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Model<C = Trained> {
    about: About,
    familiar: Familiar,
    classifier: Option<C>,
}

/// How a model was made, and what it takes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct About {
    /// The method's name.
    pub method: String,
    /// The method's parameters, as TOML.
    pub parameters: String,
    /// The seed.
    pub seed: u64,
    /// The classes' names, in the order of the scores.
    pub classes: Vec<String>,
    /// The rate that recordings are resampled to, in Hz.
    pub rate: f64,
    /// Samples in a window, at that rate.
    pub window: usize,
    /// Whether the model draws on the speed and bearing. It does if its method can, and every
    /// training recording had them.
    pub uses_shaft: bool,
}

impl<C: Send> Model<C> {
    /// Trains on windows spread over all of a data set, with seed 0.
    pub fn train(dataset: &Dataset, method: &impl Method<Classifier = C>) -> Result<Self> {
        Self::train_with(dataset, method, 0, &Control::default())
    }

    /// Trains with a seed, reporting progress to `control`. The same data and seed give the same
    /// model at any thread count.
    pub fn train_with(
        dataset: &Dataset,
        method: &impl Method<Classifier = C>,
        seed: u64,
        control: &Control,
    ) -> Result<Self> {
        let spans: Vec<_> =
            (0..dataset.recordings().len()).map(|index| Span::whole(dataset, index)).collect();
        // With one class no classifier is learned, and long windows show small changes best.
        let windowing = match method.windowing() {
            Windowing { length: Length::Seconds(seconds), train, test }
                if dataset.classes().len() == 1 =>
            {
                Windowing { length: Length::Seconds(seconds.max(1.0)), train, test }
            }
            windowing => windowing,
        };
        let len = windowing.fit(dataset, spans.iter())?;
        Self::train_on(
            dataset,
            &cutting::cut(dataset, &spans, len, windowing.train, Side::Train),
            len,
            method,
            seed,
            control,
        )
    }

    pub(crate) fn train_on(
        dataset: &Dataset,
        cuts: &[Cut],
        len: usize,
        method: &impl Method<Classifier = C>,
        seed: u64,
        control: &Control,
    ) -> Result<Self> {
        let windows = cutting::windows(dataset, cuts, len);
        // Silence says nothing of a class, and would make a dead sensor look like one.
        let (cuts, windows): (Vec<&Cut>, Vec<_>) = cuts
            .iter()
            .zip(windows)
            .filter(|(_, w)| simd::dot(&w.samples, &w.samples) > 0.0)
            .unzip();
        let (labels, groups): (Vec<_>, Vec<_>) =
            cuts.iter().map(|cut| (dataset.class_of(cut.recording), cut.group)).unzip();
        for (class, name) in dataset.classes().iter().enumerate() {
            require(labels.contains(&class), || {
                format!("the training signal of class {name:?} is silent or constant")
            })?;
        }
        let data = TrainingSet::new(&windows, &labels)?.with_groups(&groups)?;
        let about = About {
            method: method.name().into(),
            parameters: method.parameters(),
            seed,
            classes: dataset.classes().to_vec(),
            rate: dataset.rate(),
            window: len,
            uses_shaft: method.uses_shaft()
                && data.classes() > 1
                && windows.iter().all(|window| window.shaft.is_some()),
        };
        let (classifier, familiar) = rayon::join(
            || (data.classes() > 1).then(|| method.fit(&data, seed, control)).transpose(),
            || Familiar::fit(&data, method.telling_scores()),
        );
        Ok(Self { about, familiar: familiar?, classifier: classifier? })
    }
}

impl<C> Model<C> {
    /// How the model was made, and what it takes.
    pub fn about(&self) -> &About {
        &self.about
    }

    /// The classifier. `None` for a model of one class.
    pub fn classifier(&self) -> Option<&C> {
        self.classifier.as_ref()
    }
}
