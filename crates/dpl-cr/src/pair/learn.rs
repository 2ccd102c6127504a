use bearingdx_core::linalg::Factor::{Plain, Transposed};
use bearingdx_core::linalg::{Cholesky, gram, product};
use bearingdx_core::{DMatrix, Projection, Result, Stage, StopReason, random_stream};
use sparse_coding::DenseDictionary;

use super::synthesis::Synthesis;
use super::{DictionaryPair, DplParams, FitReport};

/// One class's problem. The codes are linear in the samples, `A = W'X`, so `X` is only ever needed
/// as its scatter `S = X X'`.
struct Problem<'a> {
    tau: f64,
    scatter: &'a DMatrix<f64>,
    /// `tau (tau S + lambda Y Y' + gamma I)^-1`
    whitener: DMatrix<f64>,
    synthesis: Synthesis,
    /// `P'`
    analysis: DMatrix<f64>,
}

impl<'a> Problem<'a> {
    fn new(
        params: &DplParams,
        atoms: DMatrix<f64>,
        scatter: &'a DMatrix<f64>,
        total: &DMatrix<f64>,
    ) -> Result<Self> {
        let mixed = scatter * params.tau + (total - scatter) * params.lambda;
        let whitener = Cholesky::new(mixed, params.gamma)?.inverse() * params.tau;
        // With P = 0, the first codes are the ridge codes on the starting atoms.
        let analysis = DMatrix::zeros(atoms.nrows(), atoms.ncols());
        Ok(Self { tau: params.tau, scatter, whitener, synthesis: Synthesis::new(atoms), analysis })
    }

    /// The `W` of the best codes for the current pair.
    fn coder(&self) -> Result<DMatrix<f64>> {
        let atoms = &self.synthesis.atoms;
        let inverse = Cholesky::new(gram(Plain(atoms)), self.tau)?.inverse();
        product(Plain(&(atoms + &self.analysis * self.tau)), Plain(&inverse))
    }

    /// Updates `P` and `D` for the codes of `coder`, and returns the objective.
    fn update(&mut self, coder: &DMatrix<f64>) -> Result<f64> {
        let cross = product(Plain(self.scatter), Plain(coder))?; // X A'
        let codes = product(Transposed(coder), Plain(&cross))?; // A A'
        self.analysis = product(Plain(&self.whitener), Plain(&cross))?;
        let misfit = self.scatter.trace() + self.synthesis.update(&cross, &codes)?;
        // At its optimum, the three terms that hold P come to this.
        Ok(misfit + self.tau * (codes.trace() - self.analysis.dot(&cross)))
    }
}

pub(super) fn learn_class(
    params: &DplParams,
    class: usize,
    samples: &DMatrix<f64>,
    scatter: &DMatrix<f64>,
    total: &DMatrix<f64>,
    stage: &Stage<'_>,
) -> Result<DictionaryPair> {
    let count = params.atoms.min(samples.ncols()).min(samples.nrows());
    let chosen = rand::seq::index::sample(
        &mut random_stream(params.seed, class as u64),
        samples.ncols(),
        count,
    );
    let mut problem =
        Problem::new(params, samples.select_columns(&chosen.into_vec()), scatter, total)?;
    let mut report = FitReport { objective: Vec::new(), stop: StopReason::Limit };
    while report.objective.len() < params.rounds && report.stop == StopReason::Limit {
        let objective = problem.update(&problem.coder()?)?;
        if report.objective.last().is_some_and(|last| last - objective <= params.tolerance * last) {
            report.stop = StopReason::Converged;
        }
        report.objective.push(objective);
        stage.step()?;
    }
    let analysis = Projection::on_columns(&problem.analysis)?;
    Ok(DictionaryPair {
        synthesis: DenseDictionary::new(problem.synthesis.atoms)?,
        analysis,
        report,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn samples(count: usize, offset: f64, step: usize) -> DMatrix<f64> {
        let mut samples = DMatrix::from_fn(30, count, |i, j| {
            offset + ((i * i * step + j * j * 5 + i * j) as f64).sin()
        });
        samples.column_iter_mut().for_each(|mut sample| _ = sample.normalize_mut());
        samples
    }

    #[test]
    fn each_update_meets_its_optimality_condition() {
        let params = DplParams::default();
        let (tau, lambda, gamma) = (params.tau, params.lambda, params.gamma);
        // An offset makes the samples nearly parallel, as magnitude spectra are.
        for (count, offset) in [(50, 0.0), (50, 3.0), (12, 0.0)] {
            let (x, y) = (samples(count, offset, 3), samples(80, offset, 7));
            let (own, others) = (&x * x.transpose(), &y * y.transpose());
            let mut problem =
                Problem::new(&params, x.columns(0, 12).into(), &own, &(&own + &others)).unwrap();
            for _ in 0..8 {
                let coder = problem.coder().unwrap();
                let (a, d, p) =
                    (coder.tr_mul(&x), &problem.synthesis.atoms, problem.analysis.transpose());
                assert!((d.tr_mul(&(d * &a - &x)) + (&a - p * &x) * tau).amax() < 1e-11);

                let objective = problem.update(&coder).unwrap();
                let (d, p) = (&problem.synthesis.atoms, problem.analysis.transpose());
                assert!(
                    ((&p * &x - &a) * x.transpose() * tau + &p * &others * lambda + &p * gamma)
                        .amax()
                        < 1e-10
                );
                // Each atom's gradient points straight inwards, and vanishes unless the atom is at its bound.
                for (atom, gradient) in
                    d.column_iter().zip(((d * &a - &x) * a.transpose()).column_iter())
                {
                    let multiplier = -gradient.dot(&atom);
                    assert!(atom.norm() <= 1.0 + 1e-12 && multiplier > -1e-6);
                    assert!((gradient + atom * multiplier).amax() < 1e-6);
                    assert!((multiplier * (1.0 - atom.norm())).abs() < 1e-6);
                }
                let plain = (&x - d * &a).norm_squared()
                    + tau * (&p * &x - &a).norm_squared()
                    + lambda * (&p * &y).norm_squared()
                    + gamma * p.norm_squared();
                approx::assert_relative_eq!(objective, plain, max_relative = 1e-9);
            }
        }
    }
}
