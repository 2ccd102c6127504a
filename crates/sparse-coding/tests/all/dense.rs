use bearingdx_core::contract;
use proptest::prelude::*;
use sparse_coding::{prelude::*, *};

use crate::{atoms, noise, norm, seeded};

fn residual(atoms: &DMatrix<f64>, signal: &[f64], code: &[Event]) -> DMatrix<f64> {
    let start = DMatrix::from_column_slice(signal.len(), 1, signal);
    code.iter().fold(start, |left, event| left - atoms.columns(event.atom, 1) * event.weight)
}

fn omp(atoms: &DMatrix<f64>, stop: Stop) -> Omp {
    Omp::new(DenseDictionary::new(atoms.clone()).unwrap(), stop).unwrap()
}

#[test]
fn dense_types_keep_the_contract() {
    let dictionary = DenseDictionary::new(atoms(20, 35, 1)).unwrap();
    let signals = atoms(20, 130, 2);
    contract::dictionary(&dictionary, 20);
    contract::sample_encoder(
        &Mp::new(dictionary.clone(), Stop::sparsity(5)).unwrap(),
        &columns(&signals),
    );
    contract::sample_encoder(
        &Omp::new(dictionary, Stop::residual(0.2)).unwrap(),
        &columns(&signals),
    );
    let params = KsvdParams { atoms: 8, sparsity: 2, rounds: 3, ..Default::default() };
    contract::fit(&params, &TrainingSet::unlabelled(&columns(&signals)).unwrap(), |omp, x| {
        omp.encode(x)
    });
}

#[test]
fn duplicate_and_zero_atoms_and_excess_sparsity_are_harmless() {
    let mut matrix = atoms(10, 5, 3);
    matrix.set_column(3, &(matrix.column(0) * -2.0));
    matrix.column_mut(4).fill(0.0);
    let signal = noise(10, 4);
    let code = omp(&matrix, Stop::sparsity(50)).encode(&signal).unwrap();
    assert_eq!(code.len(), 3);
    assert!(matrix.tr_mul(&residual(&matrix, &signal, &code)).amax() < 1e-10);
}

#[test]
fn a_dictionary_too_large_for_its_gram_matrix_gives_orthogonal_residuals() {
    let (matrix, signal) = (atoms(12, 4200, 5), noise(12, 6));
    let code = omp(&matrix, Stop::sparsity(4)).encode(&signal).unwrap();
    let left = residual(&matrix, &signal, &code);
    assert_eq!(code.len(), 4);
    assert!(
        code.iter().all(|event| matrix.column(event.atom).normalize().dot(&left).abs() < 1e-12)
    );
}

#[test]
fn bad_stops_are_refused() {
    for stop in [Stop::sparsity(0), Stop::residual(f64::NAN), Stop::residual(-1.0)] {
        assert!(Omp::new(DenseDictionary::new(atoms(3, 3, 0)).unwrap(), stop).is_err());
    }
    assert!(DenseDictionary::new(DMatrix::zeros(0, 3)).is_err());
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn omp_leaves_an_orthogonal_residual_whatever_the_atom_order(len in 8..40_usize, count in 1..60_usize, seed: u64) {
        let (matrix, signal) = (atoms(len, count, seed), noise(len, !seed));
        let reversed = DMatrix::from_fn(len, count, |i, j| matrix[(i, count - 1 - j)]);
        for selection in [Selection::Correlation, Selection::Residual] {
            let encode = |atoms| omp(atoms, Stop::sparsity(6)).with_selection(selection).encode(&signal).unwrap();
            let code = encode(&matrix);
            let left = residual(&matrix, &signal, &code);
            prop_assert_eq!(code.len(), count.min(6));
            for (event, mirrored) in code.iter().zip(encode(&reversed)) {
                prop_assert!(matrix.column(event.atom).normalize().dot(&left).abs() < 1e-10);
                prop_assert_eq!(event.atom, count - 1 - mirrored.atom);
            }
        }
    }

    #[test]
    fn pursuits_stop_at_the_first_step_that_meets_the_residual(seed: u64, share in 0.05..0.9) {
        let (matrix, signal) = (atoms(16, 64, seed), noise(16, !seed));
        let dictionary = DenseDictionary::new(matrix.clone()).unwrap();
        let left = |code: &[Event]| residual(&matrix, &signal, code).norm() / norm(&signal);
        let code = Mp::new(dictionary, Stop::residual(share)).unwrap().encode(&signal).unwrap();
        prop_assert!(left(&code) <= share && left(&code[..code.len() - 1]) > share);
        prop_assert!(left(&omp(&matrix, Stop::residual(share)).encode(&signal).unwrap()) <= share);
    }
}

/// The reference comes from `benches/peers/make_references.py`.
#[test]
fn omp_agrees_with_scikit_learn() {
    let reference: std::collections::HashMap<String, Vec<Vec<f64>>> =
        serde_json::from_str(include_str!("reference.json")).unwrap();
    let omp = omp(&DMatrix::from_vec(12, 30, reference["atoms"].concat()), Stop::sparsity(5));
    for (code, expected) in
        omp.encode_batch(&reference["signals"]).unwrap().iter().zip(&reference["codes"])
    {
        assert_eq!(code.len(), 5);
        assert!(code.iter().all(|event| (event.weight - expected[event.atom]).abs() < 1e-9));
    }
}
