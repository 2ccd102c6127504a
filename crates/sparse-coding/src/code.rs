use bearingdx_core::{Result, check};

/// One occurrence of an atom. A sparse code is a list of these, in the order they were chosen.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Event {
    /// Which atom.
    pub atom: usize,
    /// The sample at which the atom starts; 0 for a dense dictionary.
    pub shift: usize,
    /// The factor on the atom as the dictionary holds it, whatever its length.
    pub weight: f64,
}

/// When a pursuit ends: at whichever limit comes first, or once no atom explains any more.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Stop {
    /// The most events in a code.
    pub sparsity: usize,
    /// The residual's length, as a share of the signal's, that is good enough.
    pub residual: f64,
}

/// A correlation this small beside the signal's length is rounding error.
pub(crate) const NEGLIGIBLE: f64 = 1e-12;

/// A unit atom with less energy than this outside the span of the chosen ones lies in it.
pub(crate) const IN_SPAN: f64 = 1e-10;

impl Stop {
    /// Stops after `sparsity` events.
    pub fn sparsity(sparsity: usize) -> Self {
        Self { sparsity, residual: 0.0 }
    }

    /// Stops once the residual is at most this share of the signal's length.
    pub fn residual(residual: f64) -> Self {
        Self { sparsity: usize::MAX, residual }
    }

    pub(crate) fn checked(self) -> Result<Self> {
        check::count("sparsity", self.sparsity, 1..=usize::MAX)?;
        check::within("residual", self.residual, 0.0..=1.0)?;
        Ok(self)
    }

    /// The step limit. Matching pursuit may revisit atoms without end, so even a stop on the
    /// residual is bounded by the signal's length.
    pub(crate) fn steps(self, signal_len: usize) -> usize {
        self.sparsity.min(signal_len.saturating_mul(64))
    }

    /// The residual energy at which to stop.
    pub(crate) fn energy(self, signal_energy: f64) -> f64 {
        self.residual * self.residual * signal_energy
    }
}
