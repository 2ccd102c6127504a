use std::f64::consts::TAU;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use svm_opt::search::*;
use svm_opt::{prelude::*, *};

use crate::blobs;

fn sphere(x: &[f64]) -> f64 {
    -x.iter().map(|x| (x - 1.0).powi(2)).sum::<f64>()
}

fn rastrigin(x: &[f64]) -> f64 {
    sphere(x) - x.iter().map(|x| 10.0 - 10.0 * (TAU * x).cos()).sum::<f64>()
}

fn ackley(x: &[f64]) -> f64 {
    let ripple = x.iter().map(|x| (TAU * x).cos()).sum::<f64>() / 2.0;
    20.0 * (-0.2 * (-sphere(x) / 2.0).sqrt()).exp() + ripple.exp()
}

const BOX: [[f64; 2]; 2] = [[-5.0, 5.0]; 2];

#[test]
fn every_search_finds_the_optimum_of_standard_functions() {
    for function in [sphere, rastrigin, ackley] {
        for seed in 0..5 {
            for search in [
                Search::Grid(Grid { step: 0.25 }),
                Search::Genetic(Genetic {
                    members: 60,
                    generations: 200,
                    seed,
                    ..Default::default()
                }),
                Search::Swarm(Swarm {
                    members: 60,
                    inertia: 0.7,
                    speed_limit: 0.3,
                    seed,
                    ..Default::default()
                }),
            ] {
                let found = search.maximise(&function, &BOX, &Control::default()).unwrap();
                assert!(sphere(&found.best) > -1e-4, "{search:?} ended at {:?}", found.best);
                assert_eq!(found.value, function(&found.best));
            }
        }
    }
}

#[test]
fn searches_count_their_evaluations_and_stop_when_stuck() {
    let calls = AtomicUsize::new(0);
    let counted = |x: &[f64]| {
        calls.fetch_add(1, Ordering::Relaxed);
        sphere(x).round()
    };
    let search = Search::Genetic(Genetic { patience: Some(10), ..Default::default() });
    let found = search.maximise(&counted, &BOX, &Control::default()).unwrap();
    let Trace::Generations(trace) = found.trace else { panic!("no generations") };
    assert_eq!((found.stop, found.evaluations), (StopReason::Stagnated, calls.into_inner()));
    assert!(found.evaluations < 20 * trace.len() && trace.len() < 100);
    assert!(trace.is_sorted_by_key(|g| g.best) && trace.iter().all(|g| g.mean <= g.best));
}

#[test]
fn searches_report_progress_and_refuse_nonsense() {
    for name in ["grid", "ga", "pso"] {
        let (search, seen) = (name.parse::<Search>().unwrap(), Arc::new(AtomicUsize::new(0)));
        let counter = seen.clone();
        let control = Control::observed(move |progress| {
            _ = counter.fetch_max(100 * progress.done / progress.total, Ordering::Relaxed)
        });
        search.maximise(&sphere, &BOX, &control).unwrap();
        assert_eq!(seen.load(Ordering::Relaxed), 100);
        assert!(search.maximise(&|_: &[f64]| f64::NAN, &BOX, &control).is_err());
        assert!(search.maximise(&sphere, &[[1.0, 0.0]], &control).is_err());
        control.cancel();
        assert!(matches!(search.maximise(&sphere, &BOX, &control), Err(Error::Cancelled)));
    }
    assert!(
        Search::Grid(Grid { step: 1e-9 }).maximise(&sphere, &BOX, &Control::default()).is_err()
    );
}

#[test]
fn warm_starts_give_the_accuracies_of_cold_fits() {
    let (samples, mut labels) = blobs(150, 4, 0.5, 7);
    labels[..20].fill(2);
    let data = TrainingSet::new(&samples, &labels).unwrap();
    // With no cache, nothing is shared between points.
    let surface = |cache_mb, tolerance| {
        let svc = SvcParams {
            solver: Solver { cache_mb, tolerance, ..Default::default() },
            ..Default::default()
        };
        let model = TunedSvcParams {
            svc,
            search: Search::Grid(Grid { step: 2.0 }),
            log2_gamma: [-10.0, 6.0],
            ..Default::default()
        };
        let Trace::Surface { values, .. } =
            model.fit(&data).unwrap().search().unwrap().trace.clone()
        else {
            panic!()
        };
        values
    };
    let (warm, cold) = (surface(200, 1e-7), surface(0, 1e-7));
    approx::assert_abs_diff_eq!(warm[..], cold, epsilon = 1.01 / 150.0);
    let mean_gap = surface(200, 1e-3).iter().zip(&cold).map(|(a, b)| (a - b).abs()).sum::<f64>()
        / cold.len() as f64;
    assert!(mean_gap < 0.003, "{mean_gap}");
}

#[test]
fn ties_go_to_the_smoother_model() {
    let (samples, labels) = blobs(60, 2, 5.0, 8);
    let params =
        TunedSvcParams { log2_c: [0.0, 4.0], log2_gamma: [-2.0, 2.0], ..Default::default() };
    let model = params.fit(&TrainingSet::new(&samples, &labels).unwrap()).unwrap();
    assert_eq!((model.search().unwrap().value, model.c(), model.gamma()), (1.0, 1.0, 0.25));
}

#[test]
fn groups_keep_copies_from_flattering_the_search() {
    let (mut samples, mut labels) = blobs(80, 2, 0.0, 9);
    samples.extend(samples.clone());
    labels.extend(labels.clone());
    let accuracy = |data| TunedSvcParams::default().fit(&data).unwrap().search().unwrap().value;
    let data = || TrainingSet::new(&samples, &labels).unwrap();
    assert!(accuracy(data()) > 0.85);
    assert!(
        accuracy(data().with_groups(&(0..160).map(|i| i % 80).collect::<Vec<_>>()).unwrap()) < 0.7
    );
}
