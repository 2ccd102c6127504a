//! Reads binary samples that stand side by side in frames of equal size.

use crate::columns::Columns;
use crate::error::Parsed;
use crate::number::{Number, Order};
use crate::stream::Stream;

/// Where one column's number stands in each frame.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Lane {
    pub(crate) column: usize,
    pub(crate) offset: usize,
    pub(crate) storage: (Number, Order),
}

/// Lanes for columns of one type, with nothing between them, and the size of their frame.
pub(crate) fn packed(first: usize, count: usize, storage: (Number, Order)) -> (Vec<Lane>, usize) {
    let lane = |at| Lane { column: first + at, offset: at * storage.0.bytes(), storage };
    ((0..count).map(lane).collect(), count * storage.0.bytes())
}

impl Columns<'_> {
    /// Reads `frames` frames of `stride` bytes, or skips them once no lane is needed.
    pub(crate) fn read_frames(
        &mut self,
        stream: &mut Stream,
        lanes: &[Lane],
        stride: usize,
        frames: u64,
    ) -> Parsed<()> {
        let (mut bytes, mut values) = std::mem::take(&mut self.scratch);
        let mut done = 0;
        while done < frames && lanes.iter().any(|lane| self.list[lane.column].is_needed()) {
            // A short first read tells signals from time before much is inflated or reserved.
            let most = if done == 0 { 1 << 11 } else { 1 << 17 };
            let count = (frames - done).min((most / stride).max(1) as u64);
            let length = count as usize * stride;
            bytes.resize(length.max(bytes.len()), 0);
            stream.fill(&mut bytes[..length])?;
            for &Lane { column, offset, storage: (number, order) } in lanes {
                let column = &mut self.list[column];
                if column.is_needed() {
                    values.clear();
                    number.decode(order, &bytes[offset..length], stride, &mut values);
                    column.extend(&values)?;
                } else {
                    column.len += count;
                }
            }
            self.narrow(lanes.iter().map(|lane| lane.column));
            if done == 0 {
                lanes.iter().try_for_each(|lane| self.expect(lane.column, frames - count))?;
            }
            done += count;
        }
        stream.skip((frames - done).saturating_mul(stride as u64));
        lanes.iter().for_each(|lane| self.list[lane.column].len += frames - done);
        self.scratch = (bytes, values);
        Ok(())
    }
}
