use std::borrow::Borrow;

use bearingdx_core::{Classifier, Control, Encoder, Fit, TrainingSet};
use serde::{Deserialize, Serialize};
use signals::FaultOrders;

type Result<T> = bearingdx_core::Result<T>;

/// A shaft's nominal speed, and the bearing on it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Shaft {
    /// Turns a minute.
    pub rpm: f64,
    /// The bearing's fault orders.
    pub orders: FaultOrders,
}

impl Shaft {
    /// The shaft, if both its speed and its bearing are known.
    pub fn of(rpm: Option<f64>, orders: Option<FaultOrders>) -> Option<Self> {
        Some(Self { rpm: rpm?, orders: orders? })
    }
}

/// What a method classifies: a stretch of signal, and the little that is known of it in service.
/// It holds no file name and no label, so neither can reach a prediction.
#[derive(Debug, Clone, PartialEq)]
pub struct Window {
    /// The samples, less their mean.
    pub samples: Vec<f64>,
    /// Samples a second.
    pub rate: f64,
    /// The speed and the bearing, if both are known.
    pub shaft: Option<Shaft>,
}

impl Window {
    /// Copies `samples` and takes out their mean, such as the gravity on a MEMS sensor.
    pub fn new(samples: &[f64], rate: f64, shaft: Option<Shaft>) -> Self {
        let mut window = Self { samples: Vec::new(), rate, shaft };
        window.fill(samples);
        window
    }

    pub(crate) fn fill(&mut self, samples: &[f64]) {
        samples.clone_into(&mut self.samples);
        self.centre();
    }

    pub(crate) fn centre(&mut self) {
        let samples = &mut self.samples;
        // Measured from the first sample, a constant window comes out as exact zeros.
        let first = samples.first().copied().unwrap_or(0.0);
        let (eights, rest) = samples.as_chunks::<8>();
        let sums = eights
            .iter()
            .fold([0.0; 8], |sums, eight| std::array::from_fn(|i| sums[i] + (eight[i] - first)));
        let mean = (sums.iter().sum::<f64>() + rest.iter().map(|value| value - first).sum::<f64>())
            / samples.len() as f64;
        samples.iter_mut().for_each(|value| *value = *value - first - mean);
    }
}

/// Gives a [`Window`]'s samples to a stage that takes plain slices, whether that is parameters, an
/// encoder or a classifier.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct OnSamples<T>(pub T);

struct Samples<'a>(&'a Window);

impl Borrow<[f64]> for Samples<'_> {
    fn borrow(&self) -> &[f64] {
        &self.0.samples
    }
}

fn samples_of<B: Borrow<Window>>(windows: &[B]) -> Vec<Samples<'_>> {
    windows.iter().map(|window| Samples(window.borrow())).collect()
}

impl<F: Fit> Fit<Window> for OnSamples<F> {
    type Model = OnSamples<F::Model>;

    fn fit_with(&self, data: &TrainingSet<'_, Window>, control: &Control) -> Result<Self::Model> {
        self.0.fit_with(&data.with_inputs(&samples_of(data.inputs()))?, control).map(OnSamples)
    }
}

impl<E: Encoder> Encoder<Window> for OnSamples<E> {
    type Item = E::Item;
    type Scratch = E::Scratch;

    fn encode_into(
        &self,
        window: &Window,
        scratch: &mut E::Scratch,
        code: &mut Vec<E::Item>,
    ) -> Result<()> {
        self.0.encode_into(&window.samples, scratch, code)
    }

    fn encode_block<B: Borrow<Window>>(
        &self,
        windows: &[B],
        scratch: &mut E::Scratch,
        codes: &mut [Vec<E::Item>],
    ) -> Result<()> {
        match (windows, codes) {
            // A stream's one window needs no list, and so no allocation.
            ([window], [code]) => self.encode_into(window.borrow(), scratch, code),
            (_, codes) => self.0.encode_block(&samples_of(windows), scratch, codes),
        }
    }
}

impl<C: Classifier> Classifier<Window> for OnSamples<C> {
    type Scratch = C::Scratch;

    fn classes(&self) -> usize {
        self.0.classes()
    }

    fn score_into(
        &self,
        window: &Window,
        scratch: &mut C::Scratch,
        scores: &mut Vec<f64>,
    ) -> Result<()> {
        self.0.score_into(&window.samples, scratch, scores)
    }

    fn score_block<B: Borrow<Window>>(
        &self,
        windows: &[B],
        scratch: &mut C::Scratch,
        scores: &mut [Vec<f64>],
    ) -> Result<()> {
        match (windows, scores) {
            ([window], [scores]) => self.score_into(window.borrow(), scratch, scores),
            (_, scores) => self.0.score_block(&samples_of(windows), scratch, scores),
        }
    }
}
