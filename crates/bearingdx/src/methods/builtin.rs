use std::borrow::Borrow;
use std::slice;

use bearingdx_core::{Classifier, Control, TrainingSet};
use serde::{Deserialize, Serialize};

use super::{Auto, AutoModel, DplCr, DplCrModel, Method, SiksvdSvm, SiksvdSvmModel, overrides};
use crate::{Error, Result, Window, Windowing};

/// Which settings a method starts from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Preset {
    /// Settings that follow the sample rate and hold up across loads.
    #[default]
    Default,
    /// The settings of the method's paper.
    Paper,
}

/// Makes the enums that stand for any built-in method, from one line a method.
macro_rules! builtin {
    ($($name:literal => $field:ident: $method:ident, $model:ident;)+) => {
        /// Any built-in method, for choosing one by name at run time.
        #[derive(Debug, Clone, PartialEq)]
        #[non_exhaustive]
        pub enum Builtin {
            $(#[doc = concat!("`", $name, "`")] $method($method),)+
        }

        /// The classifier of any built-in method.
        #[derive(Debug, Clone, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum Trained {
            $(#[doc = concat!("`", $name, "`")] #[serde(rename = $name)] $method(Box<$model>),)+
        }

        /// Working memory of [`Trained`].
        #[derive(Default)]
        pub struct TrainedScratch {
            $($field: <$model as Classifier<Window>>::Scratch,)+
        }

        impl Builtin {
            /// The methods' names.
            pub const NAMES: &[&str] = &[$($name),+];

            /// The method of this name.
            pub fn named(name: &str, preset: Preset) -> Result<Self> {
                match name {
                    $($name => $method::preset(preset).map(Self::$method),)+
                    _ => Err(Error::Parameters(format!("no method {name:?}; choose from {:?}", Self::NAMES))),
                }
            }

            /// The same method with the parameters that `toml` sets. An unknown key is an error.
            pub fn with_parameters(&self, toml: &str) -> Result<Self> {
                match self {
                    $(Self::$method(method) => overrides::apply(method, toml).map(Self::$method),)+
                }
            }
        }

        impl Method for Builtin {
            type Classifier = Trained;

            fn name(&self) -> &str {
                match self {
                    $(Self::$method(_) => $name,)+
                }
            }

            fn windowing(&self) -> Windowing {
                match self {
                    $(Self::$method(method) => method.windows,)+
                }
            }

            fn fit(&self, data: &TrainingSet<'_, Window>, seed: u64, control: &Control) -> bearingdx_core::Result<Trained> {
                Ok(match self {
                    $(Self::$method(method) => Trained::$method(Box::new(method.fit(data, seed, control)?)),)+
                })
            }

            fn parameters(&self) -> String {
                match self {
                    $(Self::$method(method) => toml::to_string(method).unwrap_or_default(),)+
                }
            }

            fn uses_shaft(&self) -> bool {
                matches!(self, Self::Auto(_))
            }

            fn judges_familiarity(&self) -> bool {
                matches!(self, Self::Auto(_))
            }
        }

        impl Classifier<Window> for Trained {
            type Scratch = TrainedScratch;

            fn classes(&self) -> usize {
                match self {
                    $(Self::$method(model) => model.classes(),)+
                }
            }

            fn score_into(&self, window: &Window, scratch: &mut TrainedScratch, scores: &mut Vec<f64>) -> bearingdx_core::Result<()> {
                self.score_block(&[window], scratch, slice::from_mut(scores))
            }

            fn score_block<B: Borrow<Window>>(&self, windows: &[B], scratch: &mut TrainedScratch, scores: &mut [Vec<f64>]) -> bearingdx_core::Result<()> {
                match self {
                    $(Self::$method(model) => model.score_block(windows, &mut scratch.$field, scores),)+
                }
            }
        }
    };
}

builtin! {
    "auto" => auto: Auto, AutoModel;
    "siksvd-svm" => siksvd_svm: SiksvdSvm, SiksvdSvmModel;
    "dpl-cr" => dpl_cr: DplCr, DplCrModel;
}

impl Default for Builtin {
    /// `auto`.
    fn default() -> Self {
        Self::Auto(Auto::default())
    }
}
