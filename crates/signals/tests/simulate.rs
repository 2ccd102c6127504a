//! The simulators put lines and sidebands where the physics says.

use signals::simulate::{DPL_STATES, Machine, STATES};
use signals::{Element, MagnitudeSpectrum, Signal, Taper, rms};

/// A function from a frequency to the height of the line there, over the median around it.
fn lines(signal: &Signal, shape: fn(f64) -> f64) -> impl Fn(f64) -> f64 + use<> {
    let shaped: Vec<f64> = signal.samples().iter().map(|&x| shape(x)).collect();
    let plan = MagnitudeSpectrum::new(shaped.len(), Taper::Hann).unwrap();
    let (spectrum, seconds) = (plan.compute(&shaped).unwrap(), signal.duration());
    move |hertz| {
        let bin = (hertz * seconds).round() as usize;
        let mut around = spectrum[bin.saturating_sub(30)..][..60].to_vec();
        around.sort_by(f64::total_cmp);
        spectrum[bin - 1..=bin + 1].iter().copied().fold(0.0, f64::max) / around[30]
    }
}

fn quiet() -> Machine {
    let (shaft_tone, gear_tone, mains_tone) = (0.0, 0.0, 0.0);
    Machine {
        shaft_tone,
        gear_tone,
        mains_tone,
        slip: 0.003,
        speed_drift: 0.0,
        ..Machine::default()
    }
}

#[test]
fn each_fault_has_its_own_harmonics_and_sidebands() {
    let machine = quiet();
    let shaft = machine.rpm / 60.0;
    for (name, faults) in STATES {
        let line = lines(&machine.record(faults, 4.0, 1).unwrap(), |x| x * x);
        for element in Element::ALL {
            let hertz = machine.orders.impacts(element) * shaft;
            if !faults.contains(&element) {
                // The outer race's order is a multiple of the cage's, as are a ball's sidebands.
                let shared = name == "cage" || (name, element) == ("ball", Element::Cage);
                assert!(shared || line(hertz) < 5.0, "{element} in {name}");
                continue;
            }
            assert!(line(hertz) > 8.0 && line(2.0 * hertz) > 8.0, "{name}");
            let spacing = machine.orders.modulation(element).map(|order| order * shaft);
            for side in [-1.0, 1.0].into_iter().filter(|_| element != Element::Cage) {
                let height = line(hertz + side * spacing.unwrap_or(shaft));
                assert_eq!(height > 5.0, spacing.is_some(), "{name}: sideband of {height}");
            }
        }
    }
}

#[test]
fn a_healthy_machine_has_shaft_gear_and_mains_tones() {
    let machine = Machine { speed_drift: 0.0, snr_db: 10.0, ..Machine::default() };
    let line = lines(&machine.record(&[], 4.0, 2).unwrap(), |x| x);
    for order in [1.0, 2.0, 4.0, 22.0, 23.0, 24.0, 46.0] {
        assert!(line(order * machine.rpm / 60.0) > 8.0, "order {order}");
    }
    assert!(line(50.0) > 8.0 && line(100.0) > 8.0 && line(75.0) < 5.0);
}

#[test]
fn slip_and_drift_smear_the_higher_harmonics() {
    let fifth = |machine: Machine| {
        let line = lines(&machine.record(&[Element::Outer], 4.0, 3).unwrap(), |x| x * x);
        line(5.0 * machine.orders.bpfo * machine.rpm / 60.0)
    };
    let steady = fifth(Machine { slip: 0.0, ..quiet() });
    assert!(fifth(Machine { slip: 0.03, ..quiet() }) < steady / 3.0);
    assert!(fifth(Machine { speed_drift: 0.03, ..quiet() }) < steady / 3.0);
}

#[test]
fn the_noise_is_at_the_stated_ratio() {
    let machine = Machine { snr_db: -6.0, ..quiet() };
    let power = |faults| rms(machine.record(faults, 8.0, 4).unwrap().samples()).powi(2);
    let (noise, both) = (power(&[]), power(&[Element::Ball]));
    assert!((10.0 * ((both - noise) / noise).log10() + 6.0).abs() < 0.5);
}

#[test]
fn the_papers_states_repeat_and_ring_as_stated() {
    for (name, state) in DPL_STATES {
        let signal = state.record(4.0, 5).unwrap();
        let (plain, squared) = (lines(&signal, |x| x), lines(&signal, |x| x * x));
        assert!(plain(30.0) > 8.0, "{name}");
        match state.repetition {
            Some(hertz) => {
                let nearest = (state.resonance.frequency / hertz).round() * hertz;
                assert!(squared(hertz) > 20.0 && plain(nearest) > 20.0, "{name}");
            }
            None => assert!((rms(signal.samples()) - 0.015_f64.sqrt()).abs() < 0.003),
        }
    }
}

#[test]
fn a_seed_gives_one_signal() {
    let record = |seed| Machine::default().record(&[Element::Inner], 0.1, seed).unwrap();
    assert_eq!(record(1), record(1));
    assert_ne!(record(1), record(2));
}
