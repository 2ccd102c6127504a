/// Why a signal could not be made or analysed.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A parameter is outside its range.
    #[error("{name} is {value}, but must be {expected}")]
    Parameter {
        /// The parameter's name.
        name: &'static str,
        /// What was given.
        value: f64,
        /// The allowed range, in words.
        expected: &'static str,
    },
    /// A sample is NaN or infinite.
    #[error("sample {} is {value}", index + 1)]
    NotFinite {
        /// Its position, from 0.
        index: usize,
        /// Its value.
        value: f64,
    },
    /// The catalogue has no bearing of this name.
    #[error("no bearing {name:?} in the catalogue ({known}); give its geometry or fault orders")]
    UnknownBearing {
        /// What was asked for.
        name: String,
        /// The names that the catalogue has.
        known: String,
    },
}

/// The result of this crate's fallible calls.
pub type Result<T> = std::result::Result<T, Error>;

pub(crate) fn positive(name: &'static str, value: f64) -> Result<f64> {
    if value > 0.0 && value.is_finite() {
        Ok(value)
    } else {
        Err(Error::Parameter { name, value, expected: "positive and finite" })
    }
}
