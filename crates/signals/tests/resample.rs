//! Resampling against exact tones, and streaming against the batch call.

use std::f64::consts::TAU;

use signals::{Resampler, Signal, rms};

const RATES: [(f64, f64); 10] = [
    (48_000.0, 12_000.0),
    (51_200.0, 12_000.0),
    (44_100.0, 25_600.0),
    (12_000.0, 48_000.0),
    (48_828.0, 12_000.0),
    (12_000.0, 48_828.125),
    (25_641.025_6, 12_000.0),
    (12_000.5, 12_000.0),
    (97_656.0, 1_001.0),
    (1_001.0, 97_656.0),
];

fn tone(hertz: f64, rate: f64, seconds: f64) -> Signal {
    let sample = |i| (0.3 + TAU * hertz * f64::from(i) / rate).sin();
    Signal::new((0..(rate * seconds) as u32).map(sample).collect(), rate).unwrap()
}

/// The part that the filter reaches without touching either end.
fn middle(samples: &[f64]) -> &[f64] {
    &samples[samples.len() * 2 / 5..samples.len() * 3 / 5]
}

#[test]
fn tones_in_the_passband_keep_their_amplitude_and_phase() {
    for (from, to) in RATES {
        for share in [0.05, 0.85] {
            let hertz = share * from.min(to) / 2.0;
            let found = tone(hertz, from, 1.0).resample(to).unwrap();
            let exact = tone(hertz, to, 1.1);
            let errors: Vec<_> =
                found.samples().iter().zip(exact.samples()).map(|(a, b)| a - b).collect();
            let error = rms(middle(&errors));
            assert!(error < 7e-4, "{from} to {to} at {hertz}: {error}");
        }
    }
}

#[test]
fn tones_that_would_alias_are_removed() {
    for (from, to) in RATES.into_iter().filter(|(from, to)| *from > 1.5 * to) {
        for share in [1.01, 1.1, 1.45] {
            let found = tone(share * to / 2.0, from, 1.0).resample(to).unwrap();
            let left = rms(middle(found.samples()));
            assert!(left < 7e-5, "{from} to {to} at {share}: {left}");
        }
    }
}

#[test]
fn an_offset_leaves_no_step_at_either_end() {
    for (from, to) in RATES {
        let samples = tone(50.0, from, 0.2).samples().iter().map(|x| x + 1e9).collect();
        let found = Signal::new(samples, from).unwrap().resample(to).unwrap();
        assert!(found.samples().iter().all(|x| (x - 1e9).abs() < 1.1), "{from} to {to}");
    }
}

#[test]
fn any_chunking_gives_the_bits_of_the_batch_call() {
    for (from, to) in RATES.into_iter().chain([(12_000.0, 12_000.0)]) {
        let signal = tone(123.0, from, 0.4);
        let batch = signal.resample(to).unwrap();
        let mut resampler = Resampler::new(from, to).unwrap();
        assert_eq!(batch.samples().len(), resampler.output_len(signal.samples().len()));
        resampler.push(&[5.0; 3_000], &mut Vec::new());
        resampler.reset();
        for size in [1, 7, 1_024, 5_001] {
            let mut out = Vec::new();
            for chunk in signal.samples().chunks(size) {
                resampler.push(chunk, &mut out);
                resampler.push(&[], &mut out);
            }
            resampler.finish(&mut out);
            assert!(out == batch.samples(), "{from} to {to} in chunks of {size}");
        }
    }
}

#[test]
fn short_signals_and_extreme_ratios_have_the_right_length() {
    for (len, to) in [(0, 3.0), (1, 3.0), (1, 0.1), (3, 9_999.5), (30_000, 1.000_1e-4)] {
        let found = Signal::new(vec![2.0; len], 1.0).unwrap().resample(to).unwrap();
        assert_eq!(found.samples(), vec![2.0; (len as f64 * to).round() as usize]);
    }
    assert!(Resampler::new(1.0, 1e5).is_err());
}
