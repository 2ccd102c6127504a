use std::borrow::Borrow;
use std::slice;

use bearingdx_core::linalg::{self, Factor};
use bearingdx_core::{DMatrix, Encoder, Projection, Result, buffers, simd};
use fearless_simd::{Level, Simd, dispatch};

use super::DenseDictionary;
use super::kernels::{GROUP, Group, Step, strongest};
use crate::code::{Event, NEGLIGIBLE, Stop};

/// Past this many atoms the Gram matrix (128 MB) is not stored, and its columns are computed.
const MOST_GRAM_ATOMS: usize = 4096;

/// Matching pursuit (Mallat and Zhang 1993) on a dense dictionary.
///
/// It lowers `|x - D a|` one event at a time, taking the atom that correlates best with the
/// residual; an atom may occur more than once. For `K` atoms of length `n`, a signal costs
/// `O(K n)` once and `O(K)` a step.
///
/// ```
/// use sparse_coding::{DMatrix, DenseDictionary, Mp, Stop, prelude::*};
/// let mp = Mp::new(DenseDictionary::new(DMatrix::identity(3, 3))?, Stop::sparsity(1))?;
/// assert_eq!(mp.encode(&[1.0, -4.0, 2.0])?[0].weight, -4.0);
/// # Ok::<(), sparse_coding::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Mp(Plan);

/// Orthogonal matching pursuit on a dense dictionary, by Gram matrix and progressive Cholesky
/// (Batch OMP; Rubinstein, Zibulevsky and Elad 2008).
///
/// It lowers `|x - D a|` by adding one atom at a time and refitting all weights, so the residual
/// is orthogonal to the chosen atoms. For `K` atoms of length `n` and `T` events, a signal costs
/// `O(K n + K T^2)`.
///
/// ```
/// use sparse_coding::{DMatrix, DenseDictionary, Omp, Stop, prelude::*};
/// let atoms = DMatrix::from_column_slice(2, 2, &[2.0, 0.0, 1.0, 1.0]);
/// let omp = Omp::new(DenseDictionary::new(atoms)?, Stop::residual(1e-6))?;
/// let code = omp.encode(&[5.0, 1.0])?;
/// assert!((code[0].weight - 2.0).abs() + (code[1].weight - 1.0).abs() < 1e-12);
/// # Ok::<(), sparse_coding::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Omp {
    plan: Plan,
    selection: Selection,
}

/// How [`Omp`] chooses its next atom.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "kebab-case"))]
pub enum Selection {
    /// The atom that correlates best with the residual, as in scikit-learn.
    #[default]
    Correlation,
    /// The atom that leaves the least residual after the refit, as in SPAMS.
    Residual,
}

/// Working memory of [`Mp`] and [`Omp`].
#[derive(Debug, Default)]
pub struct DenseScratch {
    correlations: Vec<Vec<f64>>,
    work: Work,
}

#[derive(Debug, Default)]
struct Work {
    /// Each atom's energy outside the span of the chosen atoms.
    outside: Vec<Group>,
    /// A row for each step: every atom's product with that step's orthonormal direction.
    rows: Vec<Group>,
    factors: Vec<f64>,
    column: Vec<f64>,
}

/// What both pursuits compute once. They work on unit atoms and rescale the weights at the end.
#[derive(Debug, Clone)]
struct Plan {
    dictionary: DenseDictionary,
    stop: Stop,
    norms: Vec<f64>,
    units: DMatrix<f64>,
    correlate: Projection,
    gram: Option<DMatrix<f64>>,
}

impl Plan {
    fn new(dictionary: DenseDictionary, stop: Stop) -> Result<Self> {
        let stop = stop.checked()?;
        let (len, count) = dictionary.atoms().shape();
        // Zero atoms fill the last vector, and are never chosen.
        let mut units =
            dictionary.atoms().clone().resize_horizontally(count.next_multiple_of(GROUP), 0.0);
        let norms = units.as_mut_slice().chunks_mut(len).map(simd::normalise).collect();
        let gram = (count <= MOST_GRAM_ATOMS).then(|| linalg::gram(Factor::Plain(&units)));
        Ok(Self {
            dictionary,
            stop,
            norms,
            correlate: Projection::on_columns(&units)?,
            units,
            gram,
        })
    }

    fn gram_column<'a>(&'a self, atom: usize, buffer: &'a mut Vec<f64>) -> Result<&'a [f64]> {
        let (len, count) = self.units.shape();
        if let Some(gram) = &self.gram {
            return Ok(&gram.as_slice()[atom * count..][..count]);
        }
        self.correlate.encode_into(&self.units.as_slice()[atom * len..][..len], &mut (), buffer)?;
        Ok(buffer)
    }

    /// Correlates a block of inputs at once, then runs `pursue` on each with its energy.
    fn encode<B: Borrow<[f64]>>(
        &self,
        inputs: &[B],
        DenseScratch { correlations, work }: &mut DenseScratch,
        codes: &mut [Vec<Event>],
        pursue: impl Fn(&mut [f64], f64, &mut Work, &mut Vec<Event>) -> Result<()>,
    ) -> Result<()> {
        self.correlate.encode_block(inputs, &mut (), buffers(correlations, inputs.len()))?;
        for ((input, correlations), code) in inputs.iter().zip(correlations).zip(codes) {
            code.clear();

            pursue(correlations, simd::dot(input.borrow(), input.borrow()), work, code)?;
            code.iter_mut().for_each(|event| event.weight /= self.norms[event.atom]);
        }
        Ok(())
    }
}

impl Mp {
    /// Plans the pursuit.
    pub fn new(dictionary: DenseDictionary, stop: Stop) -> Result<Self> {
        Plan::new(dictionary, stop).map(Self)
    }

    /// The dictionary.
    pub fn dictionary(&self) -> &DenseDictionary {
        &self.0.dictionary
    }

    #[inline(always)]
    fn pursue<S: Simd>(
        &self,
        simd: S,
        correlations: &mut [f64],
        energy: f64,
        work: &mut Work,
        code: &mut Vec<Event>,
    ) -> Result<()> {
        let plan = &self.0;
        let mut left = energy;
        while code.len() < plan.stop.steps(plan.units.nrows()) && left > plan.stop.energy(energy) {
            let (atom, gain) = strongest(simd, correlations);
            if gain <= NEGLIGIBLE * NEGLIGIBLE * energy {
                break;
            }
            let weight = correlations[atom];
            simd::axpy(-weight, plan.gram_column(atom, &mut work.column)?, correlations);
            code.push(Event { atom, shift: 0, weight });
            left -= gain;
        }
        Ok(())
    }
}

impl Omp {
    /// Plans the pursuit.
    pub fn new(dictionary: DenseDictionary, stop: Stop) -> Result<Self> {
        Ok(Self { plan: Plan::new(dictionary, stop)?, selection: Selection::default() })
    }

    /// Sets how the next atom is chosen.
    pub fn with_selection(self, selection: Selection) -> Self {
        Self { selection, ..self }
    }

    /// The dictionary.
    pub fn dictionary(&self) -> &DenseDictionary {
        &self.plan.dictionary
    }

    /// When the pursuit ends.
    pub fn stop(&self) -> Stop {
        self.plan.stop
    }

    /// The columns of `rows` at the chosen atoms are the Cholesky factor of their Gram matrix.
    /// Keeping the whole rows makes a step one pass over them, with no solve until the end.
    #[inline(always)]
    fn pursue<S: Simd>(
        &self,
        simd: S,
        correlations: &mut [f64],
        energy: f64,
        Work { outside, rows, factors, column }: &mut Work,
        code: &mut Vec<Event>,
    ) -> Result<()> {
        let plan = &self.plan;
        let (len, count) = plan.units.shape();
        let steps = plan.stop.sparsity.min(len).min(count);
        let groups = count / GROUP;
        outside.clear();
        outside.resize(groups, Group([1.0; GROUP]));
        let entry = |rows: &[Group], step: usize, atom: usize| {
            rows[step * groups + atom / GROUP].0[atom % GROUP]
        };
        let (mut left, (mut atom, mut gain)) = (energy, strongest(simd, correlations));
        while code.len() < steps
            && left > plan.stop.energy(energy)
            && gain > NEGLIGIBLE * NEGLIGIBLE * energy
        {
            let pivot = entry(outside, 0, atom).sqrt();
            let along = correlations[atom] / pivot;
            factors.clear();
            factors.extend((0..code.len()).map(|step| entry(rows, step, atom)));
            code.push(Event { atom, shift: 0, weight: along });
            left -= along * along;
            rows.resize(rows.len().max(code.len() * groups), Group([0.0; GROUP]));
            let by_residual = self.selection == Selection::Residual;
            let step = Step {
                column: plan.gram_column(atom, column)?,
                factors,
                pivot,
                along,
                by_residual,
            };
            (atom, gain) = step.take(simd, rows, correlations, outside);
        }
        for step in (0..code.len()).rev() {
            let later: f64 = code[step + 1..]
                .iter()
                .map(|event| entry(rows, step, event.atom) * event.weight)
                .sum();
            code[step].weight = (code[step].weight - later) / entry(rows, step, code[step].atom);
        }
        Ok(())
    }
}

impl Encoder for Mp {
    type Item = Event;
    type Scratch = DenseScratch;

    fn encode_into(
        &self,
        input: &[f64],
        scratch: &mut DenseScratch,
        code: &mut Vec<Event>,
    ) -> Result<()> {
        self.0.encode(&[input], scratch, slice::from_mut(code), |correlations, energy, work, code| {
            dispatch!(Level::new(), simd => self.pursue(simd, correlations, energy, work, code))
        })
    }
}

impl Encoder for Omp {
    type Item = Event;
    type Scratch = DenseScratch;

    fn encode_into(
        &self,
        input: &[f64],
        scratch: &mut DenseScratch,
        code: &mut Vec<Event>,
    ) -> Result<()> {
        self.encode_block(&[input], scratch, slice::from_mut(code))
    }

    fn encode_block<B: Borrow<[f64]>>(
        &self,
        inputs: &[B],
        scratch: &mut DenseScratch,
        codes: &mut [Vec<Event>],
    ) -> Result<()> {
        self.plan.encode(inputs, scratch, codes, |correlations, energy, work, code| {
            self.pursue_dispatched(correlations, energy, work, code)
        })
    }
}

impl Omp {
    /// Not generic, so that it is compiled once and with this crate's optimisation.
    fn pursue_dispatched(
        &self,
        correlations: &mut [f64],
        energy: f64,
        work: &mut Work,
        code: &mut Vec<Event>,
    ) -> Result<()> {
        dispatch!(Level::new(), simd => self.pursue(simd, correlations, energy, work, code))
    }
}

#[cfg(feature = "serde")]
bearingdx_core::stored_as!(
    Mp,
    (DenseDictionary, Stop),
    |mp| (mp.0.dictionary.clone(), mp.0.stop),
    |(dictionary, stop)| Mp::new(dictionary, stop)
);

#[cfg(feature = "serde")]
bearingdx_core::stored_as!(
    Omp,
    (DenseDictionary, Stop, Selection),
    |omp| (omp.plan.dictionary.clone(), omp.plan.stop, omp.selection),
    |(dictionary, stop, selection)| Ok(Omp::new(dictionary, stop)?.with_selection(selection))
);
