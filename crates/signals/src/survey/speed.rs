use super::Survey;
use super::comb::fit_fundamental;
use super::track::Track;

/// Harmonics of the shaft that are sought in the signal's own spectrum.
const DIRECT_HARMONICS: usize = 10;
/// And in its envelope's, where higher ones lie among a fault's sidebands.
const ENVELOPE_HARMONICS: usize = 3;
/// The significance of a usable peak: noise gives it once in some 10,000 bins.
const PEAK: f64 = 7.0;
/// Two unrelated peaks fit some speed in the range too often; three seldom do.
const MIN_PEAKS: usize = 3;
/// How far a peak may lie from a harmonic: so many bins, and this fraction of its frequency.
const MATCH_BINS: f64 = 0.4;
const MATCH_FRACTION: f64 = 0.001;

/// The frequencies of the world's power grids, in Hz.
pub const MAINS: [f64; 2] = [50.0, 60.0];

/// A peak that may be harmonic `k` of the shaft.
#[derive(Clone, Copy)]
struct Peak {
    k: usize,
    position: f64,
    ratio: f64,
}

impl Peak {
    fn lies_at(&self, position: f64) -> bool {
        (self.position - position).abs() <= MATCH_BINS + MATCH_FRACTION * position
    }
}

impl Survey {
    /// The shaft's speed in turns a minute, from its own harmonics in the signal and its envelope,
    /// if it lies within the fraction `tolerance` of `rpm`.
    ///
    /// The speed that explains the most prominent peaks wins, with low harmonics counting most. It
    /// needs three peaks, and gets no credit for harmonics that share a factor: lines at 3, 6 and 9
    /// times a speed may as well be an outer race. Peaks at multiples of the mains frequency are
    /// used only if the others give no answer.
    ///
    /// ```
    /// use signals::{Survey, simulate::Machine};
    ///
    /// let machine = Machine { rpm: 1_745.0, ..Machine::default() };
    /// let survey = Survey::new(&machine.record(&[], 3.0, 1)?, 1_800.0, &machine.orders)?;
    /// assert!(survey.shaft_rpm(1_800.0, 0.05).is_some_and(|rpm| (rpm - 1_745.0).abs() < 3.0));
    /// # Ok::<(), signals::Error>(())
    /// ```
    pub fn shaft_rpm(&self, rpm: f64, tolerance: f64) -> Option<f64> {
        let nominal = rpm / 60.0 / self.bin_width;
        let range = (nominal * (1.0 - tolerance), nominal * (1.0 + tolerance));
        let mut peaks = Vec::new();
        collect(&self.tracks.direct, DIRECT_HARMONICS, range, &mut peaks);
        // The band that shows the shaft's modulation best, since a knock may ring only one.
        let envelopes = self.tracks.bands.iter().map(|band| {
            let mut found = Vec::new();
            collect(&band.whitened, ENVELOPE_HARMONICS, range, &mut found);
            (best_fit(&found, 1).map_or(0.0, |(_, support)| support), found)
        });
        peaks.extend(envelopes.max_by(|a, b| a.0.total_cmp(&b.0))?.1);

        let on_mains = |peak: &Peak| {
            let spacings = MAINS.map(|hertz| hertz / self.bin_width);
            spacings.iter().any(|step| peak.lies_at((peak.position / step).round() * step))
        };
        let off_mains: Vec<Peak> = peaks.iter().copied().filter(|peak| !on_mains(peak)).collect();
        let (position, _) =
            best_fit(&off_mains, MIN_PEAKS).or_else(|| best_fit(&peaks, MIN_PEAKS))?;
        Some(position * self.bin_width * 60.0)
    }
}

/// Appends the few tallest peaks near each harmonic of the fundamentals in `range`.
fn collect(track: &Track, harmonics: usize, (low, high): (f64, f64), peaks: &mut Vec<Peak>) {
    const TALLEST: usize = 8;
    for k in 1..=harmonics {
        let (low, high, first) = (k as f64 * low, k as f64 * high, peaks.len());
        let end = (high as usize).saturating_add(2).min(track.ratio.len().saturating_sub(1));
        for bin in (low as usize).max(2)..end {
            let ratio = track.ratio[bin];
            let peak = ratio > track.ratio[bin - 1] && ratio >= track.ratio[bin + 1];
            if peak && track.surprise(ratio.into()) >= PEAK {
                let (position, ratio) = track.summit(bin as f64, 0);
                peaks.extend((low..=high).contains(&position).then_some(Peak {
                    k,
                    position,
                    ratio,
                }));
            }
        }
        peaks[first..].sort_by(|a, b| b.ratio.total_cmp(&a.ratio));
        peaks.truncate(first + TALLEST);
    }
}

/// The best supported of the fundamentals that explain `least` peaks, and its support.
fn best_fit(peaks: &[Peak], least: usize) -> Option<(f64, f64)> {
    let matching =
        |fundamental: f64| peaks.iter().filter(move |p| p.lies_at(p.k as f64 * fundamental));
    let support = |fundamental: f64| {
        let without = |factor: usize| {
            let coprime = matching(fundamental).filter(|peak| !peak.k.is_multiple_of(factor));
            coprime.map(|peak| peak.ratio.ln() / peak.k as f64).sum::<f64>()
        };
        // High harmonics lie so close together that they fit too easily on their own.
        let low = matching(fundamental).any(|peak| peak.k <= ENVELOPE_HARMONICS);
        let borne_out = low && matching(fundamental).count() >= least;
        if borne_out { [2, 3, 5, 7].map(without).into_iter().fold(f64::MAX, f64::min) } else { 0.0 }
    };
    let proposals = peaks.iter().map(|peak| peak.position / peak.k as f64);
    let (best, support) =
        proposals.map(|at| (at, support(at))).max_by(|a, b| a.1.total_cmp(&b.1))?;
    let fitted = fit_fundamental(matching(best).map(|p| (p.k as f64, (p.position, p.ratio))))?;
    (support > 0.0).then_some((fitted, support))
}
