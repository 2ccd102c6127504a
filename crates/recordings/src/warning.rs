use std::fmt;

use crate::error::Place;

/// Something about a channel that its user should know.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Warning {
    /// Samples pile up at the channel's highest or lowest value.
    Clipped {
        /// How many.
        samples: usize,
        /// The first of them.
        place: Place,
    },
    /// The samples all have one value, or a long signal has no more than four.
    Silent,
    /// The signal stands still for a stretch, as when a logger fills a dropout.
    Dropout {
        /// The length of the longest such stretch.
        samples: usize,
        /// Where it starts.
        place: Place,
    },
    /// The values only ever rise, as time or an index does.
    Rising,
    /// Samples are not evenly spaced in time. Without a given rate, `load` refuses the channel.
    Gap {
        /// The first sample after the gap.
        place: Place,
        /// How time moves there.
        detail: String,
    },
    /// A sample is missing, NaN or infinite. `load` refuses the channel.
    BadSample {
        /// The first such sample.
        place: Place,
        /// What stands there.
        detail: String,
    },
    /// Anything else: a unit that was assumed, or a part of the file that was passed over.
    Note(String),
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Clipped { samples, place } => {
                write!(f, "clipped: {samples} samples sit at its limits, the first at {place}")
            }
            Self::Silent => f.write_str("silent: the samples hardly vary, or not at all"),
            Self::Dropout { samples, place } => {
                write!(f, "dropout: {samples} equal samples in a row from {place}")
            }
            Self::Rising => f.write_str("the values only rise, as time or an index does"),
            Self::Gap { place, detail } | Self::BadSample { place, detail } => {
                write!(f, "{place}: {detail}")
            }
            Self::Note(note) => f.write_str(note),
        }
    }
}
