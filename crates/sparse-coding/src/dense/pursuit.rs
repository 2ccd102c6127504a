use std::borrow::Borrow;
use std::slice;

use bearingdx_core::linalg::{self, Factor};
use bearingdx_core::{DMatrix, Encoder, Projection, Result, buffers, simd};
use fearless_simd::{Level, Simd, dispatch};

use super::DenseDictionary;
use crate::code::{Event, NEGLIGIBLE, Stop};
use crate::kernels::{strongest, subtract_rows};

/// Past this many atoms the Gram matrix (128 MB) is not stored, and its columns are computed.
const MOST_GRAM_ATOMS: usize = 4096;
/// A unit atom with less energy than this outside the span of the chosen ones lies in it.
const IN_SPAN: f64 = 1e-10;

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
    /// What multiplies each atom's squared correlation to rank it; 0 rules the atom out.
    ranks: Vec<f64>,
    /// Each atom's energy outside the span of the chosen atoms.
    outside: Vec<f64>,
    /// A row for each step: every atom's product with that step's orthonormal direction.
    rows: Vec<f64>,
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
            dictionary.atoms().clone().resize_horizontally(count.next_multiple_of(8), 0.0);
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
            work.ranks.clear();
            work.ranks.resize(self.norms.len(), 1.0);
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
            let (atom, gain) =
                strongest(simd, correlations.as_chunks().0, work.ranks.as_chunks().0);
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
        Work { ranks, outside, rows, factors, column }: &mut Work,
        code: &mut Vec<Event>,
    ) -> Result<()> {
        let plan = &self.plan;
        let (len, count) = plan.units.shape();
        let steps = plan.stop.sparsity.min(len).min(count);
        outside.clear();
        outside.resize(count, 1.0);
        rows.clear();
        let mut left = energy;
        while code.len() < steps && left > plan.stop.energy(energy) {
            let (atom, gain) = strongest(simd, correlations.as_chunks().0, ranks.as_chunks().0);
            if gain <= NEGLIGIBLE * NEGLIGIBLE * energy {
                break;
            }
            let pivot = outside[atom].sqrt();
            let along = correlations[atom] / pivot;
            factors.clear();
            factors.extend(rows.iter().skip(atom).step_by(count));
            rows.extend_from_slice(plan.gram_column(atom, column)?);
            let (earlier, row) = rows.split_at_mut(code.len() * count);
            subtract_rows(simd, factors, earlier.as_chunks().0, row.as_chunks_mut().0);

            let scale = pivot.recip();
            let atoms = row
                .iter_mut()
                .zip(correlations.iter_mut())
                .zip(outside.iter_mut().zip(ranks.iter_mut()));
            for ((row, correlation), (outside, rank)) in atoms {
                *row *= scale;
                *correlation -= along * *row;
                *outside -= *row * *row;
                *rank = if *outside > IN_SPAN { 1.0 } else { 0.0 };
            }
            if self.selection == Selection::Residual {
                for (rank, outside) in ranks.iter_mut().zip(outside.iter()) {
                    *rank /= outside.max(IN_SPAN);
                }
            }
            code.push(Event { atom, shift: 0, weight: along });
            left -= along * along;
        }
        for (step, row) in rows.chunks_exact(count).enumerate().rev() {
            let later: f64 =
                code[step + 1..].iter().map(|event| row[event.atom] * event.weight).sum();
            code[step].weight = (code[step].weight - later) / row[code[step].atom];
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
