use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use crate::{Error, Result};

/// Watches and cancels long work. Clones share one cancellation flag.
#[derive(Clone, Default)]
pub struct Control {
    observer: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
    cancelled: Arc<AtomicBool>,
}

/// How far one stage of the work has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Progress {
    /// What is being done, in words.
    pub stage: &'static str,
    /// Steps finished.
    pub done: usize,
    /// The most steps there can be. A stage may converge sooner.
    pub total: usize,
}

/// Counts the steps of one stage, from any thread.
#[derive(Debug)]
pub struct Stage<'a> {
    control: &'a Control,
    name: &'static str,
    done: AtomicUsize,
    total: usize,
}

/// Why an iterative fit ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "kebab-case"))]
pub enum StopReason {
    /// The tolerance was met.
    Converged,
    /// Further steps brought nothing better.
    Stagnated,
    /// Every allowed round, iteration or candidate was used.
    Limit,
}

impl Control {
    /// Calls `observer` after each step, from whichever thread took it.
    pub fn observed(observer: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self { observer: Some(Arc::new(observer)), ..Self::default() }
    }

    /// A control that is cancelled with this one but reports nothing, for inner loops.
    pub fn quiet(&self) -> Self {
        Self { observer: None, cancelled: self.cancelled.clone() }
    }

    /// Makes the work return [`Error::Cancelled`] at its next step.
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    /// Fails if the work was cancelled.
    pub fn check(&self) -> Result<()> {
        if self.cancelled.load(Ordering::Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// Begins a stage of at most `total` steps.
    pub fn stage(&self, name: &'static str, total: usize) -> Stage<'_> {
        Stage { control: self, name, done: AtomicUsize::new(0), total }
    }
}

impl Stage<'_> {
    /// Reports one finished step, and fails if the work was cancelled.
    pub fn step(&self) -> Result<()> {
        if let Some(observer) = &self.control.observer {
            let done = self.done.fetch_add(1, Ordering::Relaxed) + 1;
            observer(Progress { stage: self.name, done, total: self.total });
        }
        self.control.check()
    }
}

impl fmt::Debug for Control {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Control").field("cancelled", &self.cancelled).finish_non_exhaustive()
    }
}
