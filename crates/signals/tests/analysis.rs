//! Spectra, indicators and geometry against definitions and known values.

use std::f64::consts::TAU;

use approx::assert_relative_eq;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use signals::simulate::{Machine, Resonance};
use signals::{
    Band, CATALOGUE, Element, FaultOrders, Geometry, Indicators, Kurtogram, MagnitudeSpectrum,
    Signal, Taper, prewhiten, rms, spread_starts, squared_envelope_spectrum, welch,
};

fn noise(len: usize) -> Vec<f64> {
    ChaCha8Rng::seed_from_u64(1).sample_iter(StandardNormal).take(len).collect()
}

fn signal(len: u32, rate: f64, at: impl Fn(f64) -> f64) -> Signal {
    Signal::new((0..len).map(|i| at(f64::from(i) / rate)).collect(), rate).unwrap()
}

#[test]
fn the_magnitude_spectrum_is_the_plain_transform_at_every_length() {
    for len in (2..40).chain([127, 250, 2_000, 2_039]) {
        let samples = noise(len);
        let mean = samples.iter().sum::<f64>() / len as f64;
        let peak = samples.iter().fold(0.0, |peak, x| (x - mean).abs().max(peak));
        let found = MagnitudeSpectrum::new(len, Taper::Rectangular).unwrap().compute(&samples);
        for (k, found) in found.unwrap().into_iter().enumerate() {
            let part = |wave: fn(f64) -> f64| -> f64 {
                let turn = TAU * k as f64 / len as f64;
                samples.iter().enumerate().map(|(i, x)| (x - mean) * wave(turn * i as f64)).sum()
            };
            let sides = if 2 * k == len { 1.0 } else { 2.0 };
            let exact = sides * part(f64::cos).hypot(part(f64::sin)) / len as f64;
            assert!((found - exact).abs() < 1e-6 * peak, "bin {k} of {len}");
        }
    }
}

#[test]
fn a_line_100_db_down_keeps_its_level_beside_a_loud_one_and_an_offset() {
    let wave = |t: f64| 1e6 + (TAU * 500.0 * t).sin() + 1e-5 * (TAU * 3_333.0 * t).sin();
    let plan = MagnitudeSpectrum::new(12_000, Taper::Hann).unwrap();
    let spectrum = plan.compute(signal(12_000, 12_000.0, wave).samples()).unwrap();
    assert_relative_eq!(spectrum[500], 1.0, max_relative = 1e-6);
    assert_relative_eq!(spectrum[3_333], 1e-5, max_relative = 1e-2);
}

#[test]
fn welch_agrees_with_scipy() {
    // scipy.signal.welch([i * i % 11 for i in range(21)], fs=10, nperseg=len)
    let samples = (0..21).map(|i| f64::from(i * i % 11)).collect();
    let signal = Signal::new(samples, 10.0).unwrap();
    let cases: [(usize, &[f64]); 2] = [
        (6, &[0.5740740741, 2.6518518519, 1.1527777778, 0.1944444444]),
        (7, &[0.9985161146, 2.7925327610, 1.6362347398, 0.4569178356]),
    ];
    for (len, expected) in cases {
        assert_relative_eq!(welch(&signal, len).unwrap().values[..], expected, max_relative = 1e-6);
    }
}

#[test]
fn the_envelope_spectrum_reads_a_known_depth() {
    // The squared envelope is 1.125 + cos(w t) + 0.125 cos(2 w t).
    let wave = |t: f64| (1.0 + 0.5 * (TAU * 50.0 * t).cos()) * (TAU * 2_000.0 * t).sin();
    let band = Band { low: 1_500.0, high: 2_500.0 };
    let found = squared_envelope_spectrum(&signal(8_192, 8_192.0, wave), band).unwrap();
    assert_relative_eq!(found.values[50], 1.0 / 1.125, epsilon = 1e-4);
    assert_relative_eq!(found.values[100], 0.125 / 1.125, epsilon = 1e-4);
    assert!(found.values[75] < 1e-4);
}

#[test]
fn the_kurtogram_is_zero_on_noise_and_minus_one_on_a_tone() {
    for len in [50_001, 200_000] {
        let flat = Kurtogram::new(&Signal::new(noise(len), 1.0).unwrap(), 12).unwrap();
        assert_eq!(flat.rows.iter().map(Vec::len).collect::<Vec<_>>(), [1, 2, 3, 4, 6, 8, 12]);
        assert!(flat.cells().all(|(_, kurtosis)| kurtosis.abs() < 0.3), "{flat:?}");
    }
    let tone = Kurtogram::new(&signal(9_999, 1.0, |t| t.sin()), 1).unwrap();
    assert_relative_eq!(tone.best().1, -1.0, epsilon = 1e-3);
}

#[test]
fn the_kurtogram_finds_the_band_that_rings() {
    for frequency in [1_300.0, 4_700.0] {
        let resonances = vec![Resonance { frequency, decay: 900.0, gain: 1.0 }];
        let machine = Machine { resonances, rpm: 600.0, snr_db: -8.0, ..Machine::default() };
        let recording = machine.record(&[Element::Outer], 2.0, 1).unwrap();
        let (band, _) = Kurtogram::new(&recording, 32).unwrap().best();
        assert!(band.low <= frequency && frequency <= band.high && band.high - band.low <= 2_000.0);
    }
}

#[test]
fn prewhitening_leaves_a_flat_spectrum() {
    for len in [1_000, 1_001] {
        let walk = noise(len).into_iter().scan(0.0, |sum, step| {
            *sum += step;
            Some(*sum)
        });
        let white = prewhiten(&Signal::new(walk.collect(), 1.0).unwrap()).unwrap();
        assert_relative_eq!(rms(white.samples()), 1.0, epsilon = 1e-3);
        let plan = MagnitudeSpectrum::new(len, Taper::Rectangular).unwrap();
        let spectrum = plan.compute(white.samples()).unwrap();
        assert!(spectrum[1..500].iter().all(|value| (value / spectrum[1] - 1.0).abs() < 2e-6));
    }
}

#[test]
fn indicators_match_a_worked_case_at_any_scale() {
    for scale in [1e-200, 1.0, 1e200] {
        // About the mean these are -1, -1, -1 and 3.
        let found = Indicators::of(&[4.0, 4.0, 4.0, 8.0].map(|x| x * scale)).unwrap();
        let root = 3.0_f64.sqrt();
        let sizes = [found.mean, found.rms, found.peak, found.peak_to_peak].map(|x| x / scale);
        assert_relative_eq!(sizes[..], [5.0, root, 3.0, 4.0], epsilon = 1e-12);
        let ratios = [found.skewness, found.kurtosis, found.shape_factor, found.impulse_factor];
        assert_relative_eq!(ratios[..], [2.0 / root, 7.0 / 3.0, root / 1.5, 2.0], epsilon = 1e-12);
        assert_relative_eq!(found.clearance_factor, 48.0 / (3.0 + root).powi(2), epsilon = 1e-12);
        assert_relative_eq!(rms(&[3.0 * scale, -3.0 * scale]) / scale, 3.0, epsilon = 1e-12);
    }
}

#[test]
fn the_catalogue_gives_the_published_orders() {
    let published = [
        ("6205", 3.5848, 5.4152),
        ("6203", 3.0530, 4.9469),
        ("UER204", 3.083, 4.917),
        ("ZA-2115", 7.092, 8.908),
    ];
    for (name, bpfo, bpfi) in published {
        let orders = FaultOrders::named(name).unwrap();
        assert!((orders.bpfo - bpfo).abs() < 3e-4 && (orders.bpfi - bpfi).abs() < 3e-4, "{name}");
    }
    let orders = FaultOrders::named("6205").unwrap();
    assert!((orders.impacts(Element::Ball) - 4.7135).abs() < 2e-4);
    assert!(
        CATALOGUE.iter().all(|(name, geometry)| Geometry::named(name).as_ref() == Ok(geometry))
    );
}

#[test]
fn names_are_read_as_people_type_them() {
    let typed = [
        (
            "6205",
            &["6205-2RS", " skf6205 ", "6205ZZ", "62052RS1", "6205-2Z/C3", "NSK 6205 DDU"][..],
        ),
        ("UER204", &["LDK UER204", "uer-204", "UER 204"]),
        ("ZA-2115", &["Rexnord ZA2115"]),
    ];
    for (known, names) in typed {
        for name in names {
            assert_eq!(Geometry::named(name), Geometry::named(known), "{name}");
        }
    }
    for name in ["", "620", "16205", "62050", "6206", "軸受", "ER204"] {
        assert!(Geometry::named(name).unwrap_err().to_string().contains("6205"), "{name}");
    }
}

#[test]
fn starts_cover_the_recording() {
    assert_eq!(spread_starts(12, 10, 5), [0, 0, 1, 1, 2]);
    assert_eq!(spread_starts(12, 10, 1), [0]);
    assert_eq!(spread_starts(usize::MAX, 1, 3), [0, usize::MAX / 2, usize::MAX - 1]);
    assert!(spread_starts(9, 10, 3).is_empty() && spread_starts(12, 10, usize::MAX).is_empty());
}
