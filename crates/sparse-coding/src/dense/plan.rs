//! What the dense pursuits share: the unit atoms, their Gram matrix, and the first correlations.

use std::borrow::Borrow;

use bearingdx_core::{DMatrix, Encoder, Projection, Result, buffers, columns, simd};

use super::DenseDictionary;
use super::kernels::{GROUP, Group};
use crate::code::{Event, Stop};

/// Past this many atoms the Gram matrix (128 MB) is not stored, and its columns are computed.
const MOST_GRAM_ATOMS: usize = 4096;

/// Working memory of [`Mp`](super::Mp) and [`Omp`](super::Omp).
#[derive(Debug, Default)]
pub struct DenseScratch {
    correlations: Vec<Vec<f64>>,
    work: Work,
}

#[derive(Debug, Default)]
pub(super) struct Work {
    /// Each atom's energy outside the span of the chosen atoms.
    pub(super) outside: Vec<Group>,
    /// A row for each step: every atom's product with that step's orthonormal direction.
    pub(super) rows: Vec<Group>,
    pub(super) factors: Vec<f64>,
    pub(super) column: Vec<f64>,
}

/// The steps of one pursuit.
pub(super) trait Pursuit {
    /// Codes a signal on unit atoms, from its correlations and its energy.
    fn pursue(
        &self,
        correlations: &mut [f64],
        energy: f64,
        work: &mut Work,
        code: &mut Vec<Event>,
    ) -> Result<()>;
}

/// What both pursuits compute once. They work on unit atoms and rescale the weights at the end.
#[derive(Debug, Clone)]
pub(super) struct Plan {
    pub(super) dictionary: DenseDictionary,
    pub(super) stop: Stop,
    norms: Vec<f64>,
    pub(super) units: DMatrix<f64>,
    correlate: Projection,
    gram: Option<DMatrix<f64>>,
}

impl Plan {
    pub(super) fn new(dictionary: DenseDictionary, stop: Stop) -> Result<Self> {
        let stop = stop.checked()?;
        let (len, count) = dictionary.atoms().shape();
        // Zero atoms fill the last vector, and are never chosen.
        let mut units =
            dictionary.atoms().clone().resize_horizontally(count.next_multiple_of(GROUP), 0.0);
        let norms = units.as_mut_slice().chunks_mut(len).map(simd::normalise).collect();
        let gram = (count <= MOST_GRAM_ATOMS).then(|| gram(&units)).transpose()?;
        Ok(Self {
            dictionary,
            stop,
            norms,
            correlate: Projection::on_columns(&units)?,
            units,
            gram,
        })
    }

    pub(super) fn gram_column<'a>(
        &'a self,
        atom: usize,
        buffer: &'a mut Vec<f64>,
    ) -> Result<&'a [f64]> {
        let (len, count) = self.units.shape();
        if let Some(gram) = &self.gram {
            return Ok(&gram.as_slice()[atom * count..][..count]);
        }
        self.correlate.encode_into(&self.units.as_slice()[atom * len..][..len], &mut (), buffer)?;
        Ok(buffer)
    }

    /// Correlates a block of inputs at once, then pursues each.
    pub(super) fn encode<B: Borrow<[f64]>>(
        &self,
        pursuit: &impl Pursuit,
        inputs: &[B],
        DenseScratch { correlations, work }: &mut DenseScratch,
        codes: &mut [Vec<Event>],
    ) -> Result<()> {
        self.correlate.encode_block(inputs, &mut (), buffers(correlations, inputs.len()))?;
        for ((input, correlations), code) in inputs.iter().zip(correlations).zip(codes) {
            code.clear();
            pursuit.pursue(correlations, simd::dot(input.borrow(), input.borrow()), work, code)?;
            code.iter_mut().for_each(|event| event.weight /= self.norms[event.atom]);
        }
        Ok(())
    }
}

/// Each group of atoms is correlated with itself and with the later ones alone.
fn gram(units: &DMatrix<f64>) -> Result<DMatrix<f64>> {
    let (atoms, mut gram) = (columns(units), DMatrix::zeros(units.ncols(), units.ncols()));
    for first in (0..atoms.len()).step_by(GROUP) {
        let products = Projection::new(&atoms[first..][..GROUP])?.encode_batch(&atoms[first..])?;
        for (atom, products) in (first..).zip(products) {
            gram.view_mut((first, atom), (GROUP, 1)).copy_from_slice(&products);
        }
    }
    gram.fill_lower_triangle_with_upper_triangle();
    Ok(gram)
}
