use std::borrow::Borrow;

use bearingdx_core::{Classifier, Control, Encoder, Fit, TrainingSet};
use serde::{Deserialize, Serialize};
use signals::FaultOrders;

type Result<T> = bearingdx_core::Result<T>;

/// With fewer turns in a window, one spectral line covers the orders of both races.
const FEWEST_TURNS: f64 = 2.0;
/// With fewer samples from impact to impact, their second harmonic is out of the envelope's reach.
const IMPACT_SAMPLES: f64 = 8.0;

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

    /// Whether `len` samples at `rate` span enough turns, and take in the fastest impacts. If not,
    /// finding no impacts says nothing of the bearing.
    pub(crate) fn shows_in(&self, len: usize, rate: f64) -> bool {
        let turn = 60.0 * rate / self.rpm;
        len as f64 >= FEWEST_TURNS * turn && turn >= IMPACT_SAMPLES * self.orders.fastest()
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
        signals::remove_mean(&mut self.samples);
    }

    /// The shaft, if the window can show the rate of its impacts.
    pub(crate) fn usable_shaft(&self) -> Option<Shaft> {
        self.shaft.filter(|shaft| shaft.shows_in(self.samples.len(), self.rate))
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
