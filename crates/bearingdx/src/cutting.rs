//! Choosing windows from stretches of recordings.

use std::ops::Range;

use rayon::prelude::*;
use signals::spread_starts;

use crate::{Dataset, Window};

/// The most samples in the training windows (2 GB), which are in memory together.
const MOST_SAMPLES: usize = 1 << 28;
/// Groups that a class is cut into where it can be, so that tuning has five folds.
const GROUPS: usize = 5;

/// Where a window lies.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Cut {
    /// The recording's place in the data set.
    pub recording: usize,
    /// The first sample, from 0, at the data set's rate.
    pub start: usize,
    /// Windows of different groups share no sample.
    pub group: usize,
}

/// A stretch of one recording.
#[derive(Debug, Clone)]
pub(crate) struct Span {
    pub(crate) recording: usize,
    pub(crate) samples: Range<usize>,
}

impl Span {
    pub(crate) fn whole(dataset: &Dataset, recording: usize) -> Self {
        Self { recording, samples: 0..dataset.recordings()[recording].signal.samples().len() }
    }
}

/// Which side windows are cut for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Side {
    Train,
    Test,
}

/// Spreads `count` windows a class over spans that each hold at least one.
pub(crate) fn cut(
    dataset: &Dataset,
    spans: &[Span],
    len: usize,
    count: usize,
    side: Side,
) -> Vec<Cut> {
    let mut classes = vec![Vec::new(); dataset.classes().len()];
    spans.iter().for_each(|span| classes[dataset.class_of(span.recording)].push(span));
    let room =
        if side == Side::Train { (MOST_SAMPLES / len / classes.len()).max(1) } else { usize::MAX };
    let count = count.min(room);
    let (mut cuts, mut group) = (Vec::new(), 0);
    for spans in classes {
        let total: f64 = spans.iter().map(|span| span.samples.len() as f64).sum();
        // A short recording may be the only one of its load, so each gets a window, unless that
        // would make training many times the work.
        let least = usize::from(side == Side::Test || spans.len() <= (4 * count).min(room));
        let (mut passed, mut given) = (0, 0);
        for span in &spans {
            let size = span.samples.len();
            // No training window crosses from one block to the next, so blocks can be folds.
            let blocks = if side == Side::Train {
                GROUPS.div_ceil(spans.len()).min(size / (2 * len)).max(1)
            } else {
                1
            };
            for block in 0..blocks {
                let (from, to) = (block * size / blocks, (block + 1) * size / blocks);
                let due = (count as f64 * (passed + to) as f64 / total).round() as usize - given;
                given += due;
                let share = due.max(least).min(to - from - len + 1);
                let place = |start| Cut {
                    recording: span.recording,
                    start: span.samples.start + from + start,
                    group,
                };
                cuts.extend(spread_starts(to - from, len, share).into_iter().map(place));
                group += 1;
            }
            passed += size;
        }
    }
    cuts
}

impl Cut {
    pub(crate) fn window(&self, dataset: &Dataset, len: usize) -> Window {
        let recording = &dataset.recordings()[self.recording];
        Window::new(
            &recording.signal.samples()[self.start..][..len],
            dataset.rate(),
            recording.shaft,
        )
    }
}

pub(crate) fn windows(dataset: &Dataset, cuts: &[Cut], len: usize) -> Vec<Window> {
    cuts.par_iter().map(|cut| cut.window(dataset, len)).collect()
}
