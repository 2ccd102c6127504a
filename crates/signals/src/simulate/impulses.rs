use std::f64::consts::TAU;

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::resonance::{Impact, Resonance};
use super::{below_nyquist, level, silence};
use crate::error::{Result, positive};
use crate::noise::add_gaussian;
use crate::signal::Signal;

/// Strictly periodic impulses `exp(-decay t) sin(2 pi carrier t)`, with a tone and white noise.
///
/// This is the test signal of Ma, Lu, Zhang, Bao and Peng, Shock and Vibration 2019,
/// doi:10.1155/2019/3871089. The cost is linear in the length.
///
/// ```
/// use signals::simulate::DPL_STATES;
///
/// for (seed, (name, state)) in (0..).zip(DPL_STATES) {
///     assert_eq!(state.record(0.5, seed)?.samples().len(), 6_000, "{name}");
/// }
/// # Ok::<(), signals::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct Impulses {
    /// Samples a second.
    pub rate: f64,
    /// Impulses a second; `None` for a healthy bearing.
    pub repetition: Option<f64>,
    /// The shape of an impulse.
    pub resonance: Resonance,
    /// The frequency of the machine's own vibration, in Hz.
    pub tone_frequency: f64,
    /// The amplitude of that vibration.
    pub tone: f64,
    /// The standard deviation of the noise.
    pub noise: f64,
}

/// The paper's healthy state and five faults, by name. Its text keeps the rate and the decay but
/// has lost the frequencies and levels, so those are this crate's choice.
pub const DPL_STATES: [(&str, Impulses); 6] = [
    ("healthy", Impulses::state(800.0, None)),
    ("fault1", Impulses::state(800.0, Some(60.0))),
    ("fault2", Impulses::state(1200.0, Some(85.0))),
    ("fault3", Impulses::state(1600.0, Some(107.0))),
    ("fault4", Impulses::state(2000.0, Some(135.0))),
    ("fault5", Impulses::state(2400.0, Some(162.0))),
];

impl Default for Impulses {
    /// The first fault of [`DPL_STATES`].
    fn default() -> Self {
        DPL_STATES[1].1
    }
}

impl Impulses {
    const fn state(carrier: f64, repetition: Option<f64>) -> Self {
        let resonance = Resonance { frequency: carrier, decay: 500.0, gain: 1.0 };
        Self { rate: 12_000.0, repetition, resonance, tone_frequency: 30.0, tone: 0.1, noise: 0.1 }
    }

    /// Simulates `seconds` of signal. The seed sets the noise and the starting phases.
    pub fn record(&self, seconds: f64, seed: u64) -> Result<Signal> {
        let rate = positive("rate", self.rate)?;
        self.resonance.check(rate)?;
        let turn = TAU * below_nyquist("tone frequency", self.tone_frequency, rate)? / rate;
        let (tone, noise) = (level("tone", self.tone)?, level("noise", self.noise)?);
        let mut samples = silence(seconds, rate)?;
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        if let Some(repetition) = self.repetition {
            let period = below_nyquist("repetition", repetition, rate)?.recip();
            let start = -period * rng.random::<f64>();
            let times = (0_u64..).map(|count| start + count as f64 * period);
            let impacts: Vec<_> = times
                .take_while(|&time| time < seconds)
                .map(|time| Impact { time, size: 1.0 })
                .collect();
            self.resonance.ring(&impacts, rate, &mut samples);
        }
        let phase = TAU * rng.random::<f64>();
        for (index, sample) in samples.iter_mut().enumerate() {
            *sample += tone * (phase + turn * index as f64).sin();
        }
        add_gaussian(&mut samples, noise, &mut rng);
        Signal::new(samples, rate)
    }
}
