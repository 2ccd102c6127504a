//! Diagnosis of the public recordings. Run with `--nocapture` to see the counts.

mod common;

use bearingdx::diagnosis::{Verdict, diagnose};
use bearingdx_recordings::{Entry, Manifest};
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use signals::{Element, OrderEvidence, Signal, add_noise, windows};

#[derive(Debug, Default)]
struct Tally {
    right: usize,
    inconclusive: usize,
    /// A fault called healthy.
    missed: usize,
    /// An element that is sound called faulty.
    wrong: usize,
}

/// The healthy or the faulty rows of a manifest.
fn rows(manifest: &str, healthy: bool) -> Option<Vec<Entry>> {
    let mut entries = Manifest::open(common::data(manifest)?).unwrap().entries;
    entries.retain(|entry| (entry.label.as_deref() == Some("healthy")) == healthy);
    Some(entries)
}

fn on_channel(entry: &Entry, channel: String) -> Entry {
    let mut entry = entry.clone();
    entry.selection.channel = Some(channel);
    entry
}

/// Diagnoses each row with its speed stated `error` times the manifest's, and noise if asked for.
fn tally(title: &str, entries: &[Entry], error: f64, snr_db: Option<f64>) -> Tally {
    let mut tally = Tally::default();
    for entry in entries {
        let signal = entry.load().unwrap().signal;
        let (rate, mut samples) = (signal.rate(), signal.into_samples());
        if let Some(snr_db) = snr_db {
            add_noise(&mut samples, snr_db, &mut ChaCha8Rng::seed_from_u64(1)).unwrap();
        }
        let signal = Signal::new(samples, rate).unwrap();
        match diagnose(&signal, entry.rpm.unwrap() * error, &entry.orders.unwrap()).unwrap().verdict
        {
            verdict if entry.label.as_deref() == Some(verdict.name()) => tally.right += 1,
            Verdict::Inconclusive => tally.inconclusive += 1,
            Verdict::Healthy => tally.missed += 1,
            _ => tally.wrong += 1,
        }
    }
    println!("{title}, speed x{error}, noise {snr_db:?}: {tally:?}");
    tally
}

#[test]
fn faults_are_named_with_the_speed_misstated() {
    let targets =
        [("cwru-diagnosable.csv", 42), ("hit-sm.csv", 18), ("mfpt.csv", 4), ("ims.csv", 17)];
    for (manifest, least) in targets {
        let Some(entries) = rows(manifest, false) else { return };
        for error in [1.0, 0.95, 0.96, 1.04, 1.05] {
            let found = tally(manifest, &entries, error, None);
            assert!(found.right >= least && found.wrong == 0);
        }
    }
}

#[test]
fn healthy_bearings_are_not_called_faulty() {
    let Some(mut ims) = rows("ims.csv", true) else { return };
    let record = |entry: &Entry| entry.condition.as_ref()?.strip_prefix("record")?.parse().ok();
    ims.retain(|entry| record(entry).is_some_and(|number: u32| number < 500));
    let channels = |entry| (1..=4).map(move |channel| on_channel(entry, format!("{channel}")));
    let mut entries: Vec<_> = ims.iter().flat_map(channels).collect();
    entries.extend(
        ["hit-sm.csv", "cwru-4class.csv"].iter().flat_map(|name| rows(name, true).unwrap()),
    );
    for (error, snr_db) in [(1.0, None), (0.96, None), (1.04, None), (1.0, Some(0.0))] {
        let found = tally("healthy", &entries, error, snr_db);
        assert!(found.wrong == 0 && found.right * 10 >= entries.len() * 8);
    }
}

#[test]
fn hard_records_are_seldom_given_a_wrong_element() {
    let Some(entries) = rows("cwru-hard.csv", false) else { return };
    assert!(tally("cwru-hard.csv", &entries, 1.0, None).wrong <= 1);
}

#[test]
fn distance_and_noise_cost_detections_but_give_no_wrong_element() {
    let Some(entries) = rows("cwru-diagnosable.csv", false) else { return };
    for (snr_db, least) in [(0.0, 38), (-4.0, 35), (-8.0, 33), (-12.0, 20)] {
        let found = tally("cwru-diagnosable.csv", &entries, 1.0, Some(snr_db));
        assert!(found.right >= least && found.wrong == 0);
    }
    // The sensors at the fan end and on the base. Records 3001 to 3008 have neither.
    for (sensor, least) in [("FE", 34), ("BA", 31)] {
        let moved = entries.iter().filter(|entry| !entry.file.contains("/300")).map(|entry| {
            on_channel(entry, entry.selection.channel.as_ref().unwrap().replace("DE", sensor))
        });
        let found = tally(sensor, &moved.collect::<Vec<_>>(), 1.0, None);
        assert!(found.right >= least && found.wrong == 0);
    }
}

#[test]
fn one_second_of_order_evidence_names_the_element() {
    let plan = OrderEvidence::new(12_000, 12_000.0).unwrap();
    // For each window, whether the largest of outer, inner and ball is right, and how large.
    let evidence = |entries: Vec<Entry>| {
        let mut found = Vec::new();
        for entry in entries {
            let signal = entry.load().unwrap().signal.resample(plan.rate()).unwrap();
            for window in windows(signal.samples(), 12_000, 6_000).unwrap() {
                let features = plan.compute(window, entry.rpm.unwrap(), &entry.orders.unwrap());
                let scores = Element::ALL.into_iter().zip(features.unwrap()).take(3);
                let best = scores.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
                found.push((entry.label.as_deref() == Some(best.0.name()), best.1));
            }
        }
        found
    };
    for (manifest, least) in
        [("hit-sm.csv", 0.95), ("mfpt.csv", 0.95), ("cwru-specimens.csv", 0.65)]
    {
        let Some(found) = rows(manifest, false).map(evidence) else { return };
        let right = found.iter().filter(|(right, _)| *right).count();
        println!("{manifest}: {right} of {} windows", found.len());
        assert!(right as f64 >= least * found.len() as f64);
    }
    for manifest in ["hit-sm.csv", "cwru-4class.csv"] {
        let found = evidence(rows(manifest, true).unwrap());
        let most = found.iter().map(|(_, evidence)| *evidence).fold(0.0, f64::max);
        println!("{manifest}: evidence of at most {most:.2} in healthy windows");
        assert!(most < 1.0);
    }
}
