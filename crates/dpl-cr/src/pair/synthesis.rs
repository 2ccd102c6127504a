//! The update of `D`: least squares with every atom inside the unit ball, by Newton's method on
//! the Lagrange dual (Lee, Battle, Raina and Ng 2006), which has one variable an atom.

use bearingdx_core::linalg::Factor::Plain;
use bearingdx_core::linalg::{Cholesky, gram, product};
use bearingdx_core::{DMatrix, Result};

/// How far an atom's squared length may miss its optimality condition.
const TOLERANCE: f64 = 1e-8;

pub(super) struct Synthesis {
    pub(super) atoms: DMatrix<f64>,
    /// `D' D`
    pub(super) gram: DMatrix<f64>,
    /// Kept from round to round, as a warm start.
    multipliers: Vec<f64>,
}

/// The atoms that minimise the Lagrangian at some multipliers.
struct Point {
    multipliers: Vec<f64>,
    inverse: DMatrix<f64>,
    atoms: DMatrix<f64>,
    /// The dual function, to be maximised.
    value: f64,
}

impl Point {
    fn new(
        cross: &DMatrix<f64>,
        codes: &DMatrix<f64>,
        ridge: f64,
        multipliers: Vec<f64>,
    ) -> Result<Self> {
        let mut system = codes.clone();
        multipliers.iter().enumerate().for_each(|(i, multiplier)| system[(i, i)] += multiplier);
        let inverse = Cholesky::new(system, ridge)?.inverse();
        let atoms = product(Plain(cross), Plain(&inverse))?;
        let value = -atoms.dot(cross) - multipliers.iter().sum::<f64>();
        Ok(Self { multipliers, inverse, atoms, value })
    }

    /// The Newton step on the multipliers that are positive or want to be. `None` at the optimum.
    fn step(&self) -> Result<Option<Vec<f64>>> {
        let squares: Vec<f64> = self.atoms.column_iter().map(|atom| atom.norm_squared()).collect();
        let open: Vec<usize> =
            (0..squares.len()).filter(|&i| self.multipliers[i] > 0.0 || squares[i] > 1.0).collect();
        if open.iter().all(|&i| (squares[i] - 1.0).abs() < TOLERANCE) {
            return Ok(None);
        }
        let curvature = gram(Plain(&self.atoms))
            .component_mul(&self.inverse)
            .select_rows(&open)
            .select_columns(&open);
        // One over an atom's length is nearly linear in its multiplier, so aim at that.
        let miss = DMatrix::from_iterator(
            open.len(),
            1,
            open.iter().map(|&i| squares[i] * (squares[i].sqrt() - 1.0)),
        );
        let ridge = 1e-14 * curvature.trace() + f64::MIN_POSITIVE;
        let mut step = vec![0.0; squares.len()];
        open.iter()
            .zip(&Cholesky::new(curvature, ridge)?.solve(miss)?)
            .for_each(|(&i, &change)| step[i] = change);
        Ok(Some(step))
    }
}

impl Synthesis {
    pub(super) fn new(atoms: DMatrix<f64>) -> Self {
        Self { multipliers: vec![0.0; atoms.ncols()], gram: gram(Plain(&atoms)), atoms }
    }

    /// Minimises `|X - D A|^2` given `cross = X A'` and `codes = A A'`, and returns that minimum
    /// less `|X|^2`.
    pub(super) fn update(&mut self, cross: &DMatrix<f64>, codes: &DMatrix<f64>) -> Result<f64> {
        // A faint pull towards the old atoms settles those that the codes leave undetermined.
        let ridge = 1e-10 * codes.trace() / codes.nrows() as f64 + 1e-100;
        let pulled = cross + &self.atoms * ridge;
        let mut point = Point::new(&pulled, codes, ridge, self.multipliers.clone())?;
        'newton: for _ in 0..50 {
            let Some(step) = point.step()? else { break };
            for halvings in 0..20 {
                let moved = point
                    .multipliers
                    .iter()
                    .zip(&step)
                    .map(|(m, s)| (m + s * 0.5_f64.powi(halvings)).max(0.0));
                let next = Point::new(&pulled, codes, ridge, moved.collect())?;
                if next.value >= point.value - 1e-12 * point.value.abs() {
                    point = next;
                    continue 'newton;
                }
            }
            break;
        }
        point.atoms.column_iter_mut().for_each(|mut atom| atom /= atom.norm().max(1.0));

        let next = Self { multipliers: point.multipliers, ..Self::new(point.atoms) };
        let [old, new] =
            [&*self, &next].map(|one| one.gram.dot(codes) - 2.0 * one.atoms.dot(cross));
        if new <= old {
            *self = next;
        }
        Ok(new.min(old))
    }
}
