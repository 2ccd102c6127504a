//! Folds and metrics.

use approx::assert_abs_diff_eq;
use bearingdx_core::{ConfusionMatrix, Folds, TrainingSet, macro_auroc};
use proptest::prelude::*;

#[test]
fn metrics_match_a_worked_example() {
    let matrix = ConfusionMatrix::new(4, &[0, 0, 0, 1, 1, 2], &[0, 0, 1, 1, 3, 2]).unwrap();
    assert_abs_diff_eq!(matrix.accuracy(), 4.0 / 6.0);
    assert_abs_diff_eq!(matrix.macro_f1(), (0.8 + 0.5 + 1.0) / 3.0);
    assert_eq!((matrix.recall(1), matrix.recall(3)), (Some(0.5), None));
    assert_eq!((matrix.precision(1), matrix.precision(3)), (Some(0.5), Some(0.0)));
    assert!(ConfusionMatrix::new(2, &[0], &[2]).is_err());

    // Class 0 wins 2 of its 4 pairs and ties 1; class 1 wins all 4.
    let scores = [[0.9, 0.0], [0.2, 0.1], [0.2, 0.5], [0.5, 0.9]];
    assert_eq!(macro_auroc(&[0, 0, 1, 1], &scores).unwrap(), Some((2.5 / 4.0 + 1.0) / 2.0));
    assert_eq!(macro_auroc(&[0, 0], &scores[..2]).unwrap(), None);
}

#[test]
fn impossible_folds_and_labels_are_refused() {
    assert!(Folds::stratified(&[0, 1], 3, 0).is_err());
    assert!(Folds::stratified(&[0, 1], 1, 0).is_err());
    assert!(Folds::grouped(&[0, 1, 1], &[5, 5, 5], 2, 0).is_err());
    let inputs = [vec![1.0], vec![2.0]];
    for labels in [&[0, 2][..], &[0], &[0, usize::MAX]] {
        assert!(TrainingSet::<[f64]>::new(&inputs, labels).is_err());
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn each_class_is_spread_evenly(labels in prop::collection::vec(0..4_usize, 5..80), seed: u64) {
        let folds = Folds::stratified(&labels, 5, seed).unwrap();
        for class in 0..4 {
            let count = |fold| folds.split(fold).1.iter().filter(|&&i| labels[i] == class).count();
            let counts: Vec<_> = (0..5).map(count).collect();
            prop_assert!(counts.iter().max().unwrap() - counts.iter().min().unwrap() <= 1);
        }
    }

    #[test]
    fn groups_stay_whole(groups in prop::collection::vec(0..12_usize, 60..90), seed: u64) {
        let labels: Vec<_> = groups.iter().map(|group| group % 3).collect();
        let folds = Folds::grouped(&labels, &groups, 3, seed).unwrap();
        for fold in 0..3 {
            let (train, test) = folds.split(fold);
            prop_assert!(!test.is_empty());
            prop_assert!(test.iter().all(|&i| train.iter().all(|&j| groups[i] != groups[j])));
        }
    }
}
