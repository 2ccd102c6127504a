use bearingdx::evaluation::{Evaluation, Plan, Protocol, Split, evaluate};
use bearingdx::methods::{Builtin, Method, Preset};
use bearingdx::{Control, Cut, Dataset, Recording, Windowing, simulated};

use crate::{MACHINE, changed, noise, small_methods, with_signals};

/// Two classes of three bearings at two loads, all of them plain noise.
fn meaningless() -> Vec<Recording> {
    let recording = |index: usize| Recording {
        file: format!("{index}.wav"),
        specimen: Some(format!("bearing {}", index / 2)),
        condition: Some(format!("load {}", index % 2)),
        ..Recording::new(noise(48_000 + 1001 * index, index as u64), ["a", "b"][index / 6])
    };
    (0..12).map(recording).collect()
}

fn run(dataset: &Dataset, method: &Builtin, split: Option<Split>) -> bearingdx::Result<Evaluation> {
    Ok(evaluate(dataset, method, &Protocol { split, ..Default::default() }, &Control::default())?.0)
}

#[test]
fn no_sample_and_no_held_out_bearing_is_on_both_sides() {
    let dataset = Dataset::new(meaningless()).unwrap();
    let overlap = |a: &Cut, b: &Cut| a.recording == b.recording && a.start.abs_diff(b.start) < 2048;
    for (split, folds) in
        [(Split::Time, 1), (Split::Condition, 2), (Split::SingleCondition, 2), (Split::Specimen, 3)]
    {
        let plan = Plan::new(&dataset, split, Windowing::samples(2048), 0).unwrap();
        assert_eq!(plan.folds().len(), folds);
        for fold in plan.folds() {
            assert_eq!((fold.train.len(), fold.test.len()), (300, 300));
            for (train, test) in
                fold.train.iter().flat_map(|train| fold.test.iter().map(move |test| (train, test)))
            {
                let [a, b] = [train, test].map(|cut| &dataset.recordings()[cut.recording]);
                assert!(!overlap(train, test));
                assert!(split != Split::Specimen || a.specimen != b.specimen);
                assert!(
                    !matches!(split, Split::Condition | Split::SingleCondition)
                        || a.condition != b.condition
                );
            }
            // Nor can tuning folds, which keep groups whole, share a sample.
            assert!(
                fold.train
                    .iter()
                    .all(|a| fold.train.iter().all(|b| a.group == b.group || !overlap(a, b)))
            );
        }
    }
}

#[test]
fn meaningless_labels_score_at_chance() {
    let dataset = Dataset::new(meaningless()).unwrap();
    for (method, split) in
        small_methods().iter().flat_map(|method| [(method, Split::Time), (method, Split::Specimen)])
    {
        let method = method
            .with_parameters("windows = { length = { samples = 512 }, train = 60, test = 250 }")
            .unwrap();
        let accuracy = run(&dataset, &method, Some(split)).unwrap().scores.accuracy;
        assert!((0.42..0.58).contains(&accuracy), "{} by {split}: {accuracy}", method.name());
    }
}

#[test]
fn nothing_fitted_sees_the_test_side() {
    let spoilt = with_signals(&MACHINE, |one| {
        let (first, second) = one.signal.samples().split_at(36_000);
        bearingdx::Signal::new(
            [first, changed(&noise(second.len(), 9), 50.0, 0.0).samples()].concat(),
            12_000.0,
        )
        .unwrap()
    });
    for method in small_methods() {
        let protocol =
            Protocol { split: Some(Split::Time), snr_db: vec![0.0], ..Default::default() };
        let bytes = |dataset| {
            evaluate(dataset, &method, &protocol, &Control::default())
                .unwrap()
                .1
                .to_bytes()
                .unwrap()
        };
        assert!(bytes(&MACHINE) == bytes(&spoilt));
    }
}

#[test]
fn the_strictest_split_is_chosen_and_impossible_ones_are_refused() {
    let with = |change: &dyn Fn(&mut Vec<Recording>)| {
        let mut recordings = meaningless();
        change(&mut recordings);
        Dataset::new(recordings).unwrap()
    };
    let one_bearing =
        with(&|all| all[6..].iter_mut().for_each(|one| one.specimen = Some("b".into())));
    assert_eq!(Split::choose(None, &with(&|_| {})).0, Split::Specimen);
    let (split, notes) = Split::choose(None, &one_bearing);
    assert!(
        split == Split::Condition && notes[0].contains("class \"b\" has only one bearing"),
        "{notes:?}"
    );
    let (split, notes) = Split::choose(None, &MACHINE);
    assert!(split == Split::Time && notes[1].contains("cannot show"));

    let message = |dataset: &Dataset, split| {
        Plan::new(dataset, split, Windowing::samples(512), 0).unwrap_err().to_string()
    };
    assert!(
        message(&with(&|all| all[0].condition = Some("cold".into())), Split::Condition)
            .contains("no \"b\" recording to test on")
    );
    assert!(
        message(&with(&|all| all[3].condition = None), Split::Condition)
            .contains("3.wav has no condition")
    );
    assert!(
        message(&with(&|all| all[2].signal = all[0].signal.clone()), Split::Specimen)
            .contains("the same samples")
    );
    assert!(message(&with(&|all| all.truncate(6)), Split::Time).contains("one class"));
    assert!(
        message(&MACHINE.clone().with_test(MACHINE.clone()).unwrap(), Split::Test)
            .contains("the same samples")
    );
}

#[test]
fn mixed_rates_go_to_the_lowest_and_give_no_class_away() {
    let mut recordings = meaningless();
    for (seed, one) in (50..).zip(&mut recordings[..6]) {
        // Twice the amplitude at four times the rate is the same noise in the band that is kept.
        one.signal = bearingdx::Signal::new(
            changed(&noise(200_000, seed), 2.0, 0.0).into_samples(),
            48_000.0,
        )
        .unwrap();
    }
    let dataset = Dataset::new(recordings).unwrap();
    assert!(dataset.rate() == 12_000.0 && dataset.notes()[0].contains("resampled 6 of 12"));
    for method in [&small_methods()[0], &small_methods()[2]] {
        let method = method
            .with_parameters("windows = { length = { samples = 1024 }, train = 100, test = 200 }")
            .unwrap();
        let accuracy = run(&dataset, &method, None).unwrap().scores.accuracy;
        assert!(accuracy < 0.6, "{}: {accuracy}", method.name());
    }
}

#[test]
fn dpl_cr_separates_the_six_simulated_states() {
    let accuracy = |preset, seconds, split| {
        let dataset = simulated::impulse_states(seconds, 0).unwrap();
        run(&dataset, &Builtin::named("dpl-cr", preset).unwrap(), Some(split))
            .unwrap()
            .scores
            .accuracy
    };
    assert_eq!(accuracy(Preset::Paper, simulated::BACK_TO_BACK, Split::Random), 1.0);

    // Windows at random starts, each as a recording of its own.
    let scattered = |seed: u64| {
        let mut rng = bearingdx::core::random_stream(seed, 0);
        let mut windows = Vec::new();
        for source in simulated::impulse_states(20.0, seed).unwrap().recordings() {
            for start in rand::seq::index::sample(&mut rng, 230_000, 100) {
                let signal = bearingdx::Signal::new(
                    source.signal.samples()[start..][..2048].to_vec(),
                    12_000.0,
                )
                .unwrap();
                windows.push(Recording::new(signal, &source.label));
            }
        }
        Dataset::new(windows).unwrap()
    };
    let dataset = scattered(1).with_test(scattered(2)).unwrap();
    let [default, paper] = [Preset::Default, Preset::Paper].map(|preset| {
        run(&dataset, &Builtin::named("dpl-cr", preset).unwrap(), None).unwrap().scores.accuracy
    });
    println!("at random starts: default {default}, paper {paper}");
    assert_eq!(default, 1.0);
}
