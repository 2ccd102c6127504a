//! Plans allocate nothing once warm, and are stored as their settings.

use signals::simulate::Machine;
use signals::{Element, MagnitudeSpectrum, OrderEvidence, Resampler, Taper};

/// The allocations in a second run of `work`.
fn allocations_once_warm(mut work: impl FnMut()) -> u64 {
    work();
    allocation_counter::measure(work).count_total
}

#[test]
fn warm_calls_allocate_nothing() {
    let machine = Machine::default();
    let signal = machine.record(&[Element::Ball], 0.5, 1).unwrap();
    let window = signal.samples();

    let spectrum = MagnitudeSpectrum::new(window.len(), Taper::Hann).unwrap();
    let (mut scratch, mut out) = (Default::default(), vec![0.0; spectrum.bins()]);
    assert_eq!(
        allocations_once_warm(|| spectrum.compute_into(window, &mut scratch, &mut out).unwrap()),
        0
    );

    let evidence = OrderEvidence::new(window.len(), machine.rate).unwrap();
    let (mut scratch, mut out) = (Default::default(), [0.0; OrderEvidence::FEATURES]);
    let both_speeds = || {
        for rpm in [600.0, 1_772.0] {
            evidence.compute_into(window, rpm, &machine.orders, &mut scratch, &mut out).unwrap();
            // What another speed left in the scratch must not show.
            assert!(rpm < 1_000.0 || out[Element::Ball as usize] > 1.0);
        }
    };
    assert_eq!(allocations_once_warm(both_speeds), 0);
    assert_eq!(out, evidence.compute(window, 1_772.0, &machine.orders).unwrap());

    for from in [48_000.0, 48_828.0] {
        let (mut resampler, mut out) = (Resampler::new(from, 12_000.0).unwrap(), Vec::new());
        let stream = || {
            out.clear();
            window.chunks(500).for_each(|chunk| resampler.push(chunk, &mut out));
            resampler.finish(&mut out);
        };
        assert_eq!(allocations_once_warm(stream), 0);
    }
}

#[cfg(feature = "serde")]
#[test]
fn plans_are_stored_as_settings_and_checked_on_loading() {
    use serde_json::{from_str, to_string};

    let spectrum = MagnitudeSpectrum::new(64, Taper::Hann).unwrap();
    assert_eq!(to_string(&spectrum).unwrap(), r#"{"len":64,"taper":"hann"}"#);
    assert_eq!(from_str::<MagnitudeSpectrum>(r#"{"len":64,"taper":"hann"}"#).unwrap(), spectrum);
    assert!(from_str::<MagnitudeSpectrum>(r#"{"len":99999999999,"taper":"hann"}"#).is_err());

    let evidence = OrderEvidence::new(6_000, 12_000.0).unwrap();
    assert_eq!(from_str::<OrderEvidence>(&to_string(&evidence).unwrap()).unwrap(), evidence);
    assert!(from_str::<OrderEvidence>(r#"{"len":6000,"rate":0.0}"#).is_err());
}
