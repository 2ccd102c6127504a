use crate::error::{Result, positive};

/// Slices of `len` samples that start `hop` apart. A remainder shorter than `len` is left out.
///
/// ```
/// let samples = [0.0, 1.0, 2.0, 3.0, 4.0];
/// let windows: Vec<_> = signals::windows(&samples, 3, 2)?.collect();
/// assert_eq!(windows, [[0.0, 1.0, 2.0], [2.0, 3.0, 4.0]]);
/// # Ok::<(), signals::Error>(())
/// ```
pub fn windows(
    samples: &[f64],
    len: usize,
    hop: usize,
) -> Result<impl ExactSizeIterator<Item = &[f64]>> {
    positive("window length", len as f64)?;
    positive("hop", hop as f64)?;
    Ok(samples.windows(len).step_by(hop))
}

/// The starts of `count` windows of `len`, spread evenly from the first sample of `total` to the
/// last. They overlap when they must, and repeat only when there are fewer starts than `count`.
/// Empty if no window fits, or if `count` starts do not fit in memory.
///
/// ```
/// assert_eq!(signals::spread_starts(100, 40, 4), [0, 20, 40, 60]);
/// ```
pub fn spread_starts(total: usize, len: usize, count: usize) -> Vec<usize> {
    let mut starts = Vec::new();
    if let Some(last) = total.checked_sub(len)
        && starts.try_reserve_exact(count).is_ok()
    {
        let gaps = count.saturating_sub(1).max(1) as u128;
        starts.extend((0..count).map(|i| (i as u128 * last as u128 / gaps) as usize));
    }
    starts
}
