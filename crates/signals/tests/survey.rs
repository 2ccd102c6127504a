//! The comb search, the shaft's speed and the per-window evidence, on simulated machines.

use signals::simulate::{Machine, STATES};
use signals::{Comb, Element, FaultOrders, OrderEvidence, Signal, Survey};

#[test]
fn strength_is_the_share_of_the_power_in_sharp_impacts() {
    let mut machine = Machine { rpm: 300.0, slip: 0.0, speed_drift: 0.0, ..Machine::default() };
    (machine.shaft_tone, machine.gear_tone, machine.mains_tone) = (0.0, 0.0, 0.0);
    let hertz = machine.orders.bpfo * 5.0;
    let strength = |snr_db| {
        let signal =
            Machine { snr_db, ..machine.clone() }.record(&[Element::Outer], 8.0, 1).unwrap();
        Survey::new(&signal, 300.0, &machine.orders)
            .unwrap()
            .comb(hertz - 1.0, hertz + 1.0)
            .strength
    };
    assert!((strength(40.0) - 1.0).abs() < 0.1, "{}", strength(40.0));
    // A tenth of the whole, and about half of the band that rings.
    assert!((0.25..0.6).contains(&strength(-10.0)), "{}", strength(-10.0));
}

#[test]
fn noise_gives_no_significant_comb() {
    let machine =
        Machine { shaft_tone: 0.0, gear_tone: 0.0, mains_tone: 0.0, ..Machine::default() };
    for seed in 0..60 {
        let signal = machine.record(&[], [0.5, 2.0, 9.0][seed as usize % 3], seed).unwrap();
        let comb = Survey::new(&signal, machine.rpm, &machine.orders).unwrap().comb(100.0, 170.0);
        assert!(comb.significance < Comb::SIGNIFICANT, "seed {seed}: {comb:?}");
    }
}

#[test]
fn an_erased_comb_is_not_found_again() {
    let machine = Machine { slip: 0.002, ..Machine::default() };
    let signal = machine.record(&[Element::Outer], 2.0, 1).unwrap();
    let mut survey = Survey::new(&signal, machine.rpm, &machine.orders).unwrap();
    let comb = survey.comb(100.0, 110.0);
    assert!(comb.harmonics.iter().all(|line| line.found()));
    comb.harmonics.iter().for_each(|line| survey.erase(line.frequency));
    assert!(survey.comb(100.0, 110.0).strength < comb.strength / 10.0);
}

#[test]
fn the_speed_is_the_shafts_and_not_the_mains_or_a_races() {
    let orders = FaultOrders::named("6203").unwrap();
    for (rpm, stated) in [(2_930.0, 3_000.0), (1_460.0, 1_500.0), (310.0, 300.0)] {
        let machine = Machine { rpm, orders, mains_tone: 2.0, ..Machine::default() };
        for (name, faults) in STATES {
            let signal = machine.record(faults, 6_000.0 / rpm, 1).unwrap();
            let found = Survey::new(&signal, stated, &orders).unwrap().shaft_rpm(stated, 0.05);
            assert!(
                found.is_some_and(|found| (found / rpm - 1.0).abs() < 0.002),
                "{name} {found:?}"
            );
        }
        let mute = Machine { shaft_tone: 0.0, gear_tone: 0.0, mains_tone: 0.0, ..machine };
        let signal = mute.record(&[Element::Outer], 6_000.0 / rpm, 1).unwrap();
        assert_eq!(Survey::new(&signal, stated, &orders).unwrap().shaft_rpm(stated, 0.05), None);
    }
}

#[test]
fn evidence_names_the_element_with_the_speed_misstated() {
    let machine = Machine::default();
    for len in [6_000, 11_987] {
        let plan = OrderEvidence::new(len, machine.rate).unwrap();
        for (seed, error) in [(0, 0.96), (1, 1.0), (2, 1.04)] {
            for (name, faults) in STATES {
                let signal = machine.record(faults, 1.0, seed).unwrap();
                let found =
                    plan.compute(&signal.samples()[..len], machine.rpm * error, &machine.orders);
                let evidence = &found.unwrap()[..4];
                let best = (0..4).max_by(|&a, &b| evidence[a].total_cmp(&evidence[b])).unwrap();
                let named = (evidence[best] >= 1.0).then_some(Element::ALL[best]);
                assert_eq!(named, faults.first().copied(), "{name} {len} {error}: {evidence:?}");
            }
        }
    }
}

#[test]
fn sidebands_part_an_inner_race_from_a_ball_at_nearly_its_frequency() {
    let orders = FaultOrders::new(3.245, 4.755, 2.45, 0.4056).unwrap();
    let machine = Machine { orders, ..Machine::default() };
    let plan = OrderEvidence::new(12_000, machine.rate).unwrap();
    for (fault, other) in [(Element::Inner, Element::Ball), (Element::Ball, Element::Inner)] {
        let signal = machine.record(&[fault], 1.0, 1).unwrap();
        let found = plan.compute(signal.samples(), machine.rpm, &orders).unwrap();
        assert!(found[fault as usize] > 1.5 * found[other as usize], "{fault}: {found:?}");
    }
}

#[test]
fn evidence_is_blind_to_scale_and_offset() {
    let machine = Machine::default();
    let signal: Signal = machine.record(&[Element::Inner], 0.5, 1).unwrap();
    let plan = OrderEvidence::new(6_000, machine.rate).unwrap();
    let features = |scale: f64, offset: f64| {
        let window: Vec<_> = signal.samples().iter().map(|x| x * scale + offset).collect();
        plan.compute(&window, machine.rpm, &machine.orders).unwrap()
    };
    for (scale, offset) in [(1e-30, 0.0), (1e30, 0.0), (-1.0, 1e9)] {
        approx::assert_abs_diff_eq!(
            features(scale, offset)[..],
            features(1.0, 0.0)[..],
            epsilon = 1e-3
        );
    }
    assert_eq!(features(0.0, 9.81), [0.0; OrderEvidence::FEATURES]);
}
