//! Trained models: making, applying, streaming and saving them.

mod cutter;
mod familiar;
mod file;
mod judge;
mod predict;
mod stream;

use bearingdx_core::{Classifier, Control, Spares, TrainingSet, simd};
use serde::{Deserialize, Serialize};

use familiar::Familiar;
use judge::Scratch;
pub use judge::WindowOutcome;
pub use predict::Outcome;
pub use stream::Stream;

use crate::cutting::{self, Cut, Side, Span};
use crate::error::require;
use crate::methods::{Method, Trained};
use crate::{Dataset, Length, Result, Shaft, Window};

/// All that prediction needs. It is immutable, so threads can share it.
///
/// Besides its classifier, a model remembers the spectra that it was trained on, and calls a
/// recording unlike all of them unfamiliar. Trained on one class it has no classifier, and watches
/// for any change from that class.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(bound(deserialize = "C: Deserialize<'de>"))]
pub struct Model<C: Classifier<Window> = Trained> {
    about: About,
    familiar: Familiar,
    classifier: Option<C>,
    /// Kept from one prediction to the next, which more than halves the time on a short recording.
    #[serde(skip)]
    scratch: Spares<Scratch<C>>,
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
    /// training recording had them, with a speed whose impacts a window can show.
    pub uses_shaft: bool,
}

impl About {
    /// Whether the model was trained with speeds but must judge this shaft by its other features
    /// alone: it is unknown, or so slow or so fast that a window cannot show its impacts.
    pub fn lacks_speed(&self, shaft: Option<Shaft>) -> bool {
        self.uses_shaft && !shaft.is_some_and(|shaft| shaft.shows_in(self.window, self.rate))
    }
}

impl<C: Classifier<Window>> Model<C> {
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
        let mut windowing = method.windowing();
        if let (Length::Seconds(seconds), 1) = (&mut windowing.length, dataset.classes().len()) {
            *seconds = seconds.max(1.0);
        }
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
                && windows.iter().all(|window| window.usable_shaft().is_some()),
        };
        let (classifier, familiar) = rayon::join(
            || (data.classes() > 1).then(|| method.fit(&data, seed, control)).transpose(),
            || Familiar::fit(&data, method.judges_familiarity() && data.classes() > 1),
        );
        Ok(Self { about, familiar: familiar?, classifier: classifier?, scratch: Spares::default() })
    }

    /// How the model was made, and what it takes.
    pub fn about(&self) -> &About {
        &self.about
    }

    /// The classifier. `None` for a model of one class.
    pub fn classifier(&self) -> Option<&C> {
        self.classifier.as_ref()
    }
}
