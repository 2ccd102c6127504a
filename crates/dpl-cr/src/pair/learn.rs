use bearingdx_core::linalg::Factor::{Plain, Transposed};
use bearingdx_core::linalg::{Cholesky, orthonormal_basis, product};
use bearingdx_core::{DMatrix, Projection, Result, Stage, StopReason, random_stream};
use sparse_coding::DenseDictionary;

use super::synthesis::Synthesis;
use super::{DictionaryPair, DplParams, FitReport};

/// One class's problem. The codes are linear in the samples, `A = W'X`, so `X` is only ever needed
/// as its scatter `S = X X'`.
///
/// `D` stays in the span of the samples, and only the part of `P` in that span acts on them. So
/// with fewer samples than features, the rounds work in an orthonormal basis of the span.
struct Problem {
    tau: f64,
    /// The basis, unless it is the features themselves.
    basis: Option<DMatrix<f64>>,
    scatter: DMatrix<f64>,
    /// `tau (tau S + lambda Y Y' + gamma I)^-1`, from the basis to the features and to itself.
    whitener: [DMatrix<f64>; 2],
    synthesis: Synthesis,
    /// `X A'`
    cross: DMatrix<f64>,
    /// `P'`
    analysis: DMatrix<f64>,
}

impl Problem {
    fn new(
        params: &DplParams,
        samples: &DMatrix<f64>,
        chosen: &[usize],
        scatter: &DMatrix<f64>,
        total: &DMatrix<f64>,
    ) -> Result<Self> {
        let basis = (samples.ncols() < samples.nrows()).then(|| orthonormal_basis(samples));
        let reduce = |matrix: DMatrix<f64>| match &basis {
            Some(basis) => product(Transposed(basis), Plain(&matrix)),
            None => Ok(matrix),
        };
        let factor = Cholesky::new(
            scatter * (params.tau - params.lambda) + total * params.lambda,
            params.gamma,
        )?;
        let outward =
            basis.clone().map_or_else(|| Ok(factor.inverse()), |basis| factor.solve(basis))?
                * params.tau;
        let atoms = reduce(samples.select_columns(chosen))?;
        // With P = 0, the first codes are the ridge codes on the starting atoms.
        let zeros = DMatrix::zeros(atoms.nrows(), atoms.ncols());
        Ok(Self {
            tau: params.tau,
            scatter: reduce(reduce(scatter.clone())?.transpose())?,
            whitener: [outward.clone(), reduce(outward)?],
            synthesis: Synthesis::new(atoms),
            cross: zeros.clone(),
            analysis: zeros,
            basis,
        })
    }

    /// A matrix whose columns are in the basis, with them in the features.
    fn expand(&self, matrix: &DMatrix<f64>) -> Result<DMatrix<f64>> {
        self.basis
            .as_ref()
            .map_or_else(|| Ok(matrix.clone()), |basis| product(Plain(basis), Plain(matrix)))
    }

    /// `D` and `P'` in the features.
    fn pair(&self) -> Result<(DMatrix<f64>, DMatrix<f64>)> {
        Ok((
            self.expand(&self.synthesis.atoms)?,
            product(Plain(&self.whitener[0]), Plain(&self.cross))?,
        ))
    }

    /// The `W` of the best codes for the current pair.
    fn coder(&self) -> Result<DMatrix<f64>> {
        let atoms = &self.synthesis.atoms;
        let inverse = Cholesky::new(self.synthesis.gram.clone(), self.tau)?.inverse();
        product(Plain(&(atoms + &self.analysis * self.tau)), Plain(&inverse))
    }

    /// Updates `P` and `D` for the codes of `coder`, and returns the objective.
    fn update(&mut self, coder: &DMatrix<f64>) -> Result<f64> {
        self.cross = product(Plain(&self.scatter), Plain(coder))?;
        let codes = product(Transposed(coder), Plain(&self.cross))?; // A A'
        self.analysis = product(Plain(&self.whitener[1]), Plain(&self.cross))?;
        let misfit = self.scatter.trace() + self.synthesis.update(&self.cross, &codes)?;
        // At its optimum, the three terms that hold P come to this.
        Ok(misfit + self.tau * (codes.trace() - self.analysis.dot(&self.cross)))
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
    let mut problem = Problem::new(params, samples, &chosen.into_vec(), scatter, total)?;
    let mut report = FitReport { objective: Vec::new(), stop: StopReason::Limit };
    while report.objective.len() < params.rounds && report.stop == StopReason::Limit {
        let objective = problem.update(&problem.coder()?)?;
        if report.objective.last().is_some_and(|last| last - objective <= params.tolerance * last) {
            report.stop = StopReason::Converged;
        }
        report.objective.push(objective);
        stage.step()?;
    }
    let (atoms, analysis) = problem.pair()?;
    Ok(DictionaryPair {
        synthesis: DenseDictionary::new(atoms)?,
        analysis: Projection::on_columns(&analysis)?,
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
        for (count, offset) in [(50, 0.0), (50, 3.0), (20, 3.0), (12, 0.0)] {
            let (x, y) = (samples(count, offset, 3), samples(80, offset, 7));
            let (own, others) = (&x * x.transpose(), &y * y.transpose());
            let mut problem =
                Problem::new(&params, &x, &Vec::from_iter(0..12), &own, &(&own + &others)).unwrap();
            for _ in 0..8 {
                let coder = problem.coder().unwrap();
                let (a, (d, p)) =
                    (problem.expand(&coder).unwrap().tr_mul(&x), problem.pair().unwrap());
                let (d, p) = (&d, p.transpose());
                assert!((d.tr_mul(&(d * &a - &x)) + (&a - p * &x) * tau).amax() < 1e-11);

                let objective = problem.update(&coder).unwrap();
                let (d, p) = problem.pair().unwrap();
                let (d, p) = (&d, p.transpose());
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
