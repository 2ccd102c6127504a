use std::f64::consts::TAU;

use num_complex::Complex64;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

use super::resonance::{Impact, Resonance};
use super::{below_nyquist, level, silence};
use crate::bearing::{Element, FaultOrders};
use crate::error::{Result, decibels, positive, require};
use crate::noise::{add_gaussian, below};
use crate::signal::Signal;
use crate::stats::rms;

/// The healthy state and each single fault, by name, as [`Machine::record`] takes them.
pub const STATES: [(&str, &[Element]); 5] = [
    ("healthy", &[]),
    ("outer", &[Element::Outer]),
    ("inner", &[Element::Inner]),
    ("ball", &[Element::Ball]),
    ("cage", &[Element::Cage]),
];

/// Seconds in one cycle of the speed's drift.
const DRIFT_PERIOD: f64 = 20.0;
/// The spread of the impacts' sizes.
const SIZE_SPREAD: f64 = 0.1;
/// A ball's defect is heard less on the inner race, which is further from the sensor.
const INNER_RACE_PATH: f64 = 0.7;
/// How deeply eccentricity modulates the gear mesh, and the field the slot tone.
const TONE_MODULATION: f64 = 0.3;
/// The rotor bars of the motor, which set its slot tone.
const ROTOR_BARS: u32 = 38;

/// A motor and gear on a shaft with one rolling bearing, as an accelerometer hears them.
///
/// A defect strikes at its fault frequency, with the intervals jittered by slip and the sizes
/// modulated by the load zone, and each impact rings every resonance: the model in Randall and
/// Antoni, "Rolling element bearing diagnostics: a tutorial" (2011). The impacts are scaled to an
/// RMS of 1, and the other levels are relative to that. A healthy machine has the same tones and
/// noise without the impacts. Tones above half the rate are left out. The cost is linear in the
/// length.
///
/// ```
/// use signals::Element;
/// use signals::simulate::Machine;
///
/// let machine = Machine { rpm: 1_500.0, snr_db: -5.0, ..Machine::default() };
/// let healthy = machine.record(&[], 1.0, 7)?;
/// let faulty = machine.record(&[Element::Inner], 1.0, 7)?;
/// assert!(signals::rms(faulty.samples()) > signals::rms(healthy.samples()));
/// # Ok::<(), signals::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct Machine {
    /// Samples a second.
    pub rate: f64,
    /// The shaft's mean speed, in turns a minute.
    pub rpm: f64,
    /// The bearing.
    pub orders: FaultOrders,
    /// The modes that impacts ring. At least one.
    pub resonances: Vec<Resonance>,
    /// The standard deviation of the time between impacts, as a fraction of it. Up to 0.2.
    pub slip: f64,
    /// From 0 to 1: how much weaker an impact is opposite the load zone than in it.
    pub load_modulation: f64,
    /// How far the speed swings from its mean over 20 seconds, as a fraction. Up to 0.2.
    pub speed_drift: f64,
    /// The amplitude of the tone at the shaft's frequency. Harmonic `k` of four has `1 / k` of it.
    pub shaft_tone: f64,
    /// The teeth on the gear.
    pub gear_teeth: u32,
    /// The amplitude of the gear mesh. It has a second harmonic, and shaft sidebands.
    pub gear_tone: f64,
    /// The supply's frequency, in Hz.
    pub mains_frequency: f64,
    /// The amplitude of the hum at once and twice the supply's frequency, and of the motor's slot
    /// tone, which has sidebands at twice the supply's frequency.
    pub mains_tone: f64,
    /// The RMS of knocks once a turn, as from a loose part. They are no fault of the bearing.
    pub knock: f64,
    /// The power of the impacts over that of the white noise, in dB.
    pub snr_db: f64,
}

impl Default for Machine {
    /// A 6205 at 1,772 rpm, sampled at 12 kHz, at 0 dB.
    fn default() -> Self {
        Self {
            rate: 12_000.0,
            rpm: 1_772.0,
            orders: FaultOrders { bpfo: 3.5848, bpfi: 5.4152, bsf: 2.3567, ftf: 0.3983 },
            resonances: vec![
                Resonance { frequency: 3_200.0, decay: 700.0, gain: 1.0 },
                Resonance { frequency: 1_900.0, decay: 500.0, gain: 0.4 },
            ],
            slip: 0.01,
            load_modulation: 0.8,
            speed_drift: 0.001,
            shaft_tone: 0.5,
            gear_teeth: 23,
            gear_tone: 0.5,
            mains_frequency: 50.0,
            mains_tone: 0.2,
            knock: 0.0,
            snr_db: 0.0,
        }
    }
}

/// The shaft's motion in one recording.
struct Shaft {
    hertz: f64,
    drift: f64,
    phase: f64,
}

impl Shaft {
    fn speed(&self, time: f64) -> f64 {
        self.hertz * (1.0 + self.drift * (self.phase + TAU * time / DRIFT_PERIOD).cos())
    }

    fn turns(&self, time: f64) -> f64 {
        let swing = (self.phase + TAU * time / DRIFT_PERIOD).sin();
        self.hertz * (time + self.drift * DRIFT_PERIOD / TAU * swing)
    }
}

/// One source of impacts. Rates are per turn of the shaft.
struct Source {
    order: f64,
    modulation: Option<f64>,
    slip: f64,
    /// The size of every second impact.
    alternate: f64,
}

impl Machine {
    /// Simulates `seconds` with a defect on each of `faults`; with none, a healthy machine.
    pub fn record(&self, faults: &[Element], seconds: f64, seed: u64) -> Result<Signal> {
        self.check()?;
        let mut samples = silence(seconds, self.rate)?;
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let phase = TAU * rng.random::<f64>();
        let shaft = Shaft { hertz: self.rpm / 60.0, drift: self.speed_drift, phase };

        let each = (faults.len() as f64).sqrt().recip();
        let defects = faults.iter().map(|&element| {
            let (order, modulation) =
                (self.orders.impacts(element), self.orders.modulation(element));
            let alternate = if element == Element::Ball { INNER_RACE_PATH } else { 1.0 };
            (Source { order, modulation, slip: self.slip, alternate }, each)
        });
        let knock =
            (Source { order: 1.0, modulation: None, slip: 0.0, alternate: 1.0 }, self.knock);
        for (source, wanted) in defects.chain([knock]).filter(|(_, wanted)| *wanted > 0.0) {
            below_nyquist("impact frequency", source.order * shaft.hertz, self.rate)?;
            let impacts = self.impacts(&source, &shaft, seconds, &mut rng);
            let mut ringing = silence(seconds, self.rate)?;
            for resonance in &self.resonances {
                resonance.ring(&impacts, self.rate, &mut ringing);
            }
            let found = rms(&ringing).max(1e-100);
            for (sample, ring) in samples.iter_mut().zip(ringing) {
                *sample += wanted * (ring / found);
            }
        }
        self.add_tones(&shaft, &mut samples, &mut rng);
        add_gaussian(&mut samples, below(self.snr_db), &mut rng);
        Signal::new(samples, self.rate)
    }

    fn check(&self) -> Result<()> {
        let rate = positive("rate", self.rate)?;
        below_nyquist("shaft frequency", self.rpm / 60.0, rate)?;
        self.orders.checked()?;
        positive("the number of resonances", self.resonances.len() as f64)?;
        self.resonances.iter().try_for_each(|resonance| resonance.check(rate))?;
        for (name, value) in [("slip", self.slip), ("speed drift", self.speed_drift)] {
            require((0.0..=0.2).contains(&value), name, value, "from 0 to 0.2")?;
        }
        let depth = self.load_modulation;
        require((0.0..=1.0).contains(&depth), "load modulation", depth, "from 0 to 1")?;
        level("mains frequency", self.mains_frequency)?;
        level("shaft tone", self.shaft_tone)?;
        level("gear tone", self.gear_tone)?;
        level("mains tone", self.mains_tone)?;
        level("knock", self.knock)?;
        decibels("signal-to-noise ratio", self.snr_db).map(drop)
    }

    fn impacts(
        &self,
        source: &Source,
        shaft: &Shaft,
        end: f64,
        rng: &mut ChaCha8Rng,
    ) -> Vec<Impact> {
        let interval = |time: f64| (source.order * shaft.speed(time)).recip();
        let load_zone = rng.random::<f64>();
        let mut time = -interval(0.0) * rng.random::<f64>();
        let mut impacts = Vec::new();
        while time < end {
            let load = source.modulation.map_or(1.0, |order| {
                let angle = TAU * (load_zone + order * shaft.turns(time));
                1.0 - self.load_modulation * (1.0 - angle.cos()) / 2.0
            });
            let path = if impacts.len().is_multiple_of(2) { 1.0 } else { source.alternate };
            let mut jitter = |spread: f64| 1.0 + spread * rng.sample::<f64, _>(StandardNormal);
            impacts.push(Impact { time, size: load * path * jitter(SIZE_SPREAD) });
            time += interval(time + interval(time) / 2.0) * jitter(source.slip).max(0.1);
        }
        impacts
    }

    fn add_tones(&self, shaft: &Shaft, samples: &mut [f64], rng: &mut ChaCha8Rng) {
        let mut phasor = |amplitude: f64, hertz: f64| {
            let heard = if hertz < self.rate / 2.0 { amplitude } else { 0.0 };
            Complex64::from_polar(heard, TAU * rng.random::<f64>())
        };
        let (top, mains) = (shaft.hertz * (1.0 + shaft.drift), self.mains_frequency);
        let teeth = f64::from(self.gear_teeth);
        let harmonics = [1.0, 2.0, 3.0, 4.0].map(|k| phasor(self.shaft_tone / k, k * top));
        let mesh = [1.0, 2.0].map(|k| phasor(self.gear_tone / k, (k * teeth + 1.0) * top));
        let hum = [1.0, 2.0].map(|k| phasor(self.mains_tone, k * mains));
        let slot = phasor(self.mains_tone, f64::from(ROTOR_BARS) * top + 2.0 * mains);
        // The sum of `phasors[k] z^(k + 1)`.
        let series = |phasors: &[Complex64], z: Complex64| {
            phasors.iter().rev().fold(Complex64::ZERO, |sum, phasor| (sum + phasor) * z).im
        };
        let supply_step = Complex64::cis(TAU * (mains / self.rate).fract());
        let mut supply = Complex64::ONE;
        for (index, sample) in samples.iter_mut().enumerate() {
            let turn = Complex64::cis(TAU * shaft.turns(index as f64 / self.rate).fract());
            *sample += series(&harmonics, turn)
                + series(&mesh, turn.powu(self.gear_teeth)) * (1.0 + TONE_MODULATION * turn.re)
                + series(&hum, supply)
                + (slot * turn.powu(ROTOR_BARS)).im * (1.0 + TONE_MODULATION * supply.powu(2).re);
            supply *= supply_step;
        }
    }
}
