//! Simulated windows for the examples that work on plain slices.

use bearingdx::core::ConfusionMatrix;
use bearingdx::prelude::*;
use bearingdx::signals::spread_starts;
use bearingdx::{Result, simulated};

/// 100 windows from each of six simulated states, with their classes.
pub(crate) fn impulse_windows(len: usize, seed: u64) -> Result<(Vec<Vec<f64>>, Vec<usize>)> {
    let (mut windows, mut labels) = (Vec::new(), Vec::new());
    for (class, recording) in simulated::impulse_states(10.0, seed)?.recordings().iter().enumerate()
    {
        let samples = recording.signal.samples();
        windows.extend(
            spread_starts(samples.len(), len, 100)
                .iter()
                .map(|&start| samples[start..][..len].to_vec()),
        );
        labels.resize(windows.len(), class);
    }
    Ok((windows, labels))
}

/// Prints a model's accuracy on windows of other recordings.
pub(crate) fn test(name: &str, model: &impl Classifier, len: usize) -> Result<()> {
    let (windows, truth) = impulse_windows(len, 1)?;
    let classes: Vec<_> = model.predict_batch(&windows)?.iter().map(|p| p.class).collect();
    println!(
        "{name}: {:.1}%",
        100.0 * ConfusionMatrix::new(model.classes(), &truth, &classes)?.accuracy()
    );
    Ok(())
}
