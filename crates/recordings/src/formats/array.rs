//! Turns an array of any shape into columns, for the formats that store named arrays.

use crate::columns::{Column, Columns, Wanted};
use crate::error::{Cause, Parsed};
use crate::limits;
use crate::number::{Number, Order};
use crate::stream::Stream;

/// An array with more channels is an image or a set of windows. One slice can still be asked for.
const MOST_CHANNELS: u64 = 4096;

/// Where a variable stands among structs and cells.
#[derive(Debug, Clone, Default)]
pub(super) struct Location {
    /// The path as MATLAB writes it, such as `runs(2).data{1}`.
    pub(super) path: String,
    scope: Vec<String>,
    /// The variable's or the field's own name.
    own: String,
}

impl Location {
    /// A top-level variable, or a field of this struct.
    pub(super) fn field(&self, name: &str) -> Parsed<Self> {
        let mut scope = self.scope.clone();
        let path = if self.path.is_empty() {
            name.into()
        } else {
            scope.push(self.path.clone());
            format!("{}.{name}", self.path)
        };
        limits::NAME.check(path.len() as u64)?;
        Ok(Self { path, scope, own: name.into() })
    }

    /// An element of this cell or struct array, such as `{2}`.
    pub(super) fn element(&self, subscript: &str) -> Self {
        Self { path: format!("{}{subscript}", self.path), ..self.clone() }
    }
}

pub(super) struct Array<'a> {
    pub(super) at: &'a Location,
    /// The shape as its writer saw it.
    pub(super) shape: &'a [u64],
    /// Whether the last subscript runs fastest, as in C. Otherwise the first does.
    pub(super) row_major: bool,
    pub(super) storage: (Number, Order),
}

/// The number of elements, or `u64::MAX` if no file can hold them.
pub(super) fn elements(shape: &[u64]) -> u64 {
    shape.iter().fold(1, |product, &size| product.saturating_mul(size))
}

impl Array<'_> {
    /// Reads the elements, which come next in `stream`, and leaves it after them.
    pub(super) fn read(&self, stream: &mut Stream, columns: &mut Columns) -> Parsed<()> {
        let (number, order) = self.storage;
        let (total, path) = (elements(self.shape), &self.at.path);
        if total <= 1 {
            let mut value = Vec::new();
            let bytes = stream.bytes(total as usize * number.bytes())?;
            number.decode(order, &bytes, number.bytes(), &mut value);
            value.iter().for_each(|&value| columns.add_scalar(&self.at.scope, &self.at.own, value));
            columns.pass_over(path.clone(), if total == 1 { "a single number" } else { "empty" });
            return Ok(());
        }
        let asked = self.asked_axis(columns.wanted);
        let longest = (0..self.shape.len()).rev().max_by_key(|&axis| self.shape[axis]);
        let axis = asked.or(longest).ok_or_else(|| Cause::Empty("holds no signal".into()))?;
        let frames = self.shape[axis];
        let count = total / frames;
        if count > MOST_CHANNELS && asked.is_none() {
            columns.pass_over(path.clone(), "too wide to list: choose a slice such as name(:,1)");
            stream.skip(total.saturating_mul(number.bytes() as u64));
            return Ok(());
        }
        limits::CHANNELS.check(count)?;
        let faster = if self.row_major { &self.shape[axis + 1..] } else { &self.shape[..axis] };
        let lanes = elements(faster) as usize;
        let table = (count > 1).then_some(columns.list.len());
        for block in (0..count).step_by(lanes) {
            let first = columns.list.len();
            for channel in block..block + lanes as u64 {
                let own = Some(self.at.own.as_str()).filter(|own| count == 1 && !own.is_empty());
                let column = Column::new(self.name(axis, channel, count), own, None);
                columns.add(Column { scope: self.at.scope.clone(), table, ..column })?;
            }
            columns.read_frames(stream, first..first + lanes, frames, self.storage)?;
        }
        Ok(())
    }

    /// The place of the colon, if a slice such as `data(3,:)` is asked for.
    fn asked_axis(&self, wanted: Wanted) -> Option<usize> {
        let Wanted::Channel(wanted) = wanted else { return None };
        let inner = wanted.strip_prefix(&self.at.path)?.strip_prefix('(')?.strip_suffix(')')?;
        let axis = inner.split(',').position(|subscript| subscript == ":")?;
        (inner.split(',').count() == self.shape.len()).then_some(axis)
    }

    fn name(&self, axis: usize, channel: u64, count: u64) -> String {
        let path = &self.at.path;
        if count == 1 {
            return if path.is_empty() { "1".into() } else { path.clone() };
        }
        let mut subscripts = vec![":".to_string(); self.shape.len()];
        let mut others: Vec<_> = (0..self.shape.len()).filter(|&other| other != axis).collect();
        if self.row_major {
            others.reverse();
        }
        let mut rest = channel;
        for other in others {
            subscripts[other] = (rest % self.shape[other] + 1).to_string();
            rest /= self.shape[other];
        }
        format!("{path}({})", subscripts.join(","))
    }
}
