use bearingdx_core::contract;
use proptest::prelude::*;
use svm_opt::{prelude::*, *};

use crate::blobs;

/// Checks the KKT conditions on the model as it is written to a file, which lists the multipliers.
fn assert_optimal(params: &SvcParams, samples: &[Vec<f64>], labels: &[usize]) {
    let svc = params.fit(&TrainingSet::new(samples, labels).unwrap()).unwrap();
    let (mut file, positive) = (Vec::new(), svc.pairs()[0].0);
    libsvm::Model::Svc { svc: svc.clone(), labels: vec![0, 1] }.write(&mut file).unwrap();
    let lines = str::from_utf8(&file).unwrap().lines().skip_while(|line| *line != "SV").skip(1);
    let weights: Vec<f64> =
        lines.map(|line| line.split(' ').next().unwrap().parse().unwrap()).collect();
    assert!(weights.iter().sum::<f64>().abs() < 1e-9 * params.c * samples.len() as f64);

    // The solver's tolerance, and what storing the kernel in f32 adds.
    let slack = 1e-3 + 2e-7 * weights.iter().map(|w| w * w).sum::<f64>().sqrt() * 8.0;
    let vectors = columns(svc.support_vectors());
    for (sample, &label) in samples.iter().zip(labels) {
        let sign = if label == positive { 1.0 } else { -1.0 };
        let alpha =
            vectors.iter().position(|vector| vector == sample).map_or(0.0, |i| sign * weights[i]);
        let margin = sign * svc.decision_values(sample).unwrap()[0];
        assert!((0.0..=params.c).contains(&alpha));
        assert!(alpha == params.c || margin > 1.0 - slack, "alpha {alpha}, margin {margin}");
        assert!(alpha == 0.0 || margin < 1.0 + slack, "alpha {alpha}, margin {margin}");
    }
}

#[test]
fn a_problem_too_large_for_one_block_is_optimal_with_any_cache_and_thread_count() {
    let (samples, labels) = blobs(3000, 2, 0.3, 1);
    let params = SvcParams { c: 8.0, gamma: Some(4.0), ..Default::default() };
    assert_optimal(&params, &samples, &labels);
    let data = TrainingSet::new(&samples, &labels).unwrap();
    let report = |threads, cache_mb| {
        let params =
            SvcParams { solver: Solver { cache_mb, ..Default::default() }, ..params.clone() };
        contract::on_threads(threads, || params.fit(&data).unwrap().reports()[0])
    };
    assert_eq!(report(1, 200), report(3, 0));
    assert_eq!(report(1, 200), report(2, 3));
}

#[test]
fn an_extreme_cost_returns_and_reports_the_cap() {
    let (samples, labels) = blobs(200, 2, 0.0, 2);
    let data = TrainingSet::new(&samples, &labels).unwrap();
    for c in [1e12, 1e90] {
        let solver = Solver { iterations: 5000, ..Default::default() };
        let svc = SvcParams { c, kernel: Kernel::Linear, solver, ..Default::default() }
            .fit(&data)
            .unwrap();
        assert_ne!(svc.reports()[0].stop, StopReason::Converged);
        assert!(svc.reports()[0].iterations <= 5000);
    }
}

#[test]
fn a_large_offset_changes_nothing_for_a_radial_kernel() {
    let (samples, labels) = blobs(100, 3, 0.6, 3);
    let decisions = |offset: f64| {
        let moved: Vec<Vec<f64>> =
            samples.iter().map(|s| s.iter().map(|v| v + offset).collect()).collect();
        let svc = SvcParams::default().fit(&TrainingSet::new(&moved, &labels).unwrap()).unwrap();
        svc.encode_batch(&moved).unwrap().concat()
    };
    approx::assert_abs_diff_eq!(decisions(0.0)[..], decisions(1e8), epsilon = 5e-3);
}

#[test]
fn one_class_leaves_out_about_nu() {
    let (samples, _) = blobs(1500, 1, 0.0, 4);
    let params = OneClassParams { nu: 0.1, gamma: Some(2.0), ..Default::default() };
    let svm = params.fit(&TrainingSet::unlabelled(&samples).unwrap()).unwrap();
    let outside: usize =
        svm.predict_batch(&samples).unwrap().iter().map(|prediction| prediction.class).sum();
    assert!((140..=160).contains(&outside), "{outside}");
}

#[test]
fn every_machine_keeps_the_contract() {
    fn check<F: Fit<Model: Classifier>>(params: F) {
        let (samples, labels) = blobs(90, 3, 0.7, 5);
        let data = TrainingSet::new(&samples, &labels).unwrap();
        contract::sample_classifier(&params.fit(&data).unwrap(), data.inputs());
        contract::fit(&params, &data, |model, sample| model.predict(sample));
    }
    for kernel in [Kernel::Rbf, Kernel::Linear, Kernel::Polynomial { degree: 3, offset: 1.0 }] {
        check(SvcParams { kernel, weights: ClassWeights::Balanced, ..Default::default() });
    }
    check(MinMaxParams.then(CalibratedSvcParams::default()));
    check(OneClassParams::default());
    check(TunedSvcParams { log2_c: [0.0, 2.0], log2_gamma: [0.0, 2.0], ..Default::default() });
}

#[test]
fn bad_parameters_are_refused() {
    let (samples, labels) = blobs(10, 2, 1.0, 6);
    let (data, good) = (TrainingSet::new(&samples, &labels).unwrap(), SvcParams::default);
    for bad in [
        SvcParams { c: 0.0, ..good() },
        SvcParams { c: f64::NAN, ..good() },
        SvcParams { gamma: Some(-1.0), ..good() },
        SvcParams { kernel: Kernel::Polynomial { degree: 0, offset: 0.0 }, ..good() },
        SvcParams { weights: ClassWeights::Given(vec![1.0]), ..good() },
        SvcParams { solver: Solver { tolerance: 0.0, ..Default::default() }, ..good() },
    ] {
        assert!(bad.fit(&data).is_err(), "{bad:?}");
    }
    assert!(OneClassParams { nu: 0.0, ..Default::default() }.fit(&data).is_err());
    assert!(TunedSvcParams { folds: 11, ..Default::default() }.fit(&data).is_err());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn solutions_meet_the_kkt_conditions(
        count in 2..300_usize, spread in 0.0..1.5, log_c in -10.0..10.0_f64, log_gamma in -10.0..10.0_f64,
        linear in prop::bool::weighted(0.2), seed: u64,
    ) {
        let (samples, labels) = blobs(count, 2, spread, seed);
        let kernel = if linear { Kernel::Linear } else { Kernel::Rbf };
        let params = SvcParams { c: log_c.exp2(), gamma: Some(log_gamma.exp2()), kernel, ..Default::default() };
        assert_optimal(&params, &samples, &labels);
    }
}
