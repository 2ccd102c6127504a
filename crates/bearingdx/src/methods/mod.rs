//! The built-in methods, and the trait that lets any other stand beside them.

mod auto;
mod builtin;
mod dpl_cr;
mod overrides;
mod siksvd_svm;

use bearingdx_core::{Classifier, Control, Fit, TrainingSet};

pub use self::dpl_cr::{DplCr, DplCrModel, Front, FrontModel};
pub use auto::{Auto, AutoModel, AutoScratch};
pub use builtin::{Builtin, Preset, Trained, TrainedScratch};
pub use siksvd_svm::{SiksvdSvm, SiksvdSvmModel};

use crate::{Window, Windowing};

/// A way to cut windows and to learn a classifier from them. Whatever implements it can be
/// trained, evaluated and streamed, and saved if its classifier is serialisable.
pub trait Method: Sync {
    /// What is learned.
    type Classifier: Classifier<Window>;

    /// Its name in results and model files.
    fn name(&self) -> &str;

    /// How its windows are cut.
    fn windowing(&self) -> Windowing;

    /// Learns from training windows, which all have one length and rate.
    fn fit(
        &self,
        data: &TrainingSet<'_, Window>,
        seed: u64,
        control: &Control,
    ) -> bearingdx_core::Result<Self::Classifier>;

    /// Its parameters as TOML, for the record.
    fn parameters(&self) -> String {
        String::new()
    }

    /// Whether it draws on a window's speed and bearing.
    fn uses_shaft(&self) -> bool {
        false
    }

    /// Whether the classifier's scores sum to the chance that a window is of any trained class.
    /// The model then calls a window familiar above 2/3 and unfamiliar below 1/3, whatever its
    /// spectrum.
    fn judges_familiarity(&self) -> bool {
        false
    }
}

/// Any composition of the traits as a [`Method`].
///
/// ```
/// use bearingdx::dpl_cr::{Haar, PcaParams};
/// use bearingdx::svm_opt::TunedSvcParams;
/// use bearingdx::{OnSamples, Windowing, methods::Custom, prelude::*};
///
/// let stages = Haar::default().then(PcaParams::default()).then(TunedSvcParams::default());
/// let method = Custom { name: "haar-svm", windowing: Windowing::samples(512), params: OnSamples(stages) };
/// assert_eq!(method.name(), "haar-svm");
/// ```
#[derive(Debug, Clone)]
pub struct Custom<F> {
    /// Its name in results and model files.
    pub name: &'static str,
    /// How its windows are cut.
    pub windowing: Windowing,
    /// What fits to a classifier of windows. It keeps its own seeds.
    pub params: F,
}

impl<F: Fit<Window, Model: Classifier<Window>>> Method for Custom<F> {
    type Classifier = F::Model;

    fn name(&self) -> &str {
        self.name
    }

    fn windowing(&self) -> Windowing {
        self.windowing
    }

    fn fit(
        &self,
        data: &TrainingSet<'_, Window>,
        _: u64,
        control: &Control,
    ) -> bearingdx_core::Result<F::Model> {
        self.params.fit_with(data, control)
    }
}
