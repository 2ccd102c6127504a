//! Memory that is used again, for encoders and searches that must not allocate.

use std::borrow::Borrow;
use std::fmt;
use std::sync::{Mutex, PoisonError};

use crate::{Result, check};

/// The first `count` buffers of a pool that only ever grows, so that their memory is reused.
pub fn buffers<T>(pool: &mut Vec<Vec<T>>, count: usize) -> &mut [Vec<T>] {
    pool.resize_with(pool.len().max(count), Vec::new);
    &mut pool[..count]
}

/// Each input less `centre`, in the buffers of `pool`.
pub fn centred<'a>(
    inputs: &[impl Borrow<[f64]>],
    centre: &[f64],
    pool: &'a mut Vec<Vec<f64>>,
) -> Result<&'a [Vec<f64>]> {
    let outputs = buffers(pool, inputs.len());
    for (output, input) in outputs.iter_mut().zip(inputs) {
        check::size("the input", input.borrow().len(), centre.len())?;
        output.clear();
        output.extend(input.borrow().iter().zip(centre).map(|(value, centre)| value - centre));
    }
    Ok(outputs)
}

/// Scratch space that parallel tasks borrow, so that a later round finds its memory in place.
pub struct Spares<T>(Mutex<Vec<T>>);

impl<T> Default for Spares<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

/// A clone starts with no spares.
impl<T> Clone for Spares<T> {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl<T> fmt::Debug for Spares<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Spares")
    }
}

impl<T: Default> Spares<T> {
    /// Runs `work` on a spare that no other task has, or on a new one.
    pub fn with<R>(&self, work: impl FnOnce(&mut T) -> R) -> R {
        let spares = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut spare = spares().pop().unwrap_or_default();
        let result = work(&mut spare);
        spares().push(spare);
        result
    }
}
