//! Flags samples that a sensor or a logger has spoilt.

use crate::error::Place;
use crate::warning::Warning;

const LANES: usize = 8;
/// Samples are compared a block at a time, which the compiler turns into vector code.
const BLOCK: usize = 64;

pub(crate) fn examine(samples: &[f64]) -> Vec<Warning> {
    let Some((low, high)) = range(samples) else {
        let bad = samples.iter().enumerate().find(|(_, value)| !value.is_finite());
        return Vec::from_iter(bad.map(|(index, value)| Warning::BadSample {
            place: sample(index),
            detail: format!("is {value}"),
        }));
    };
    if low == high || has_few_levels(samples) {
        return vec![Warning::Silent];
    }
    let clipped = (samples.len() >= BLOCK).then(|| clipping(samples, low, high)).flatten();
    clipped.into_iter().chain(dropout(samples, low, high)).collect()
}

/// A stopped machine or an unplugged sensor only stirs the converter's last bit or two.
fn has_few_levels(samples: &[f64]) -> bool {
    let mut levels = Vec::new();
    samples.len() >= 1024
        && samples.iter().all(|value| {
            if !levels.contains(value) {
                levels.push(*value);
            }
            levels.len() <= 4
        })
}

fn sample(index: usize) -> Place {
    Place::Sample(index as u64 + 1)
}

/// The lowest and the highest value, if there are samples and all are finite.
fn range(samples: &[f64]) -> Option<(f64, f64)> {
    let first = *samples.first()?;
    let (mut low, mut high, mut poison) = ([first; LANES], [first; LANES], [0.0; LANES]);
    let (blocks, rest) = samples.as_chunks::<LANES>();
    let mut last = [first; LANES];
    last[..rest.len()].copy_from_slice(rest);
    let mut add = |block: &[f64; LANES]| {
        for (lane, &value) in block.iter().enumerate() {
            low[lane] = if value < low[lane] { value } else { low[lane] };
            high[lane] = if value > high[lane] { value } else { high[lane] };
            poison[lane] += value * 0.0;
        }
    };
    blocks.iter().for_each(&mut add);
    add(&last);
    (poison == [0.0; LANES])
        .then(|| (low.into_iter().fold(first, f64::min), high.into_iter().fold(first, f64::max)))
}

/// An unclipped signal thins out towards its peaks. A clipped one has more samples on its
/// limit than just inside it, and some of them side by side.
fn clipping(samples: &[f64], low: f64, high: f64) -> Option<Warning> {
    let margin = (high / 2.0 - low / 2.0) / 50.0;
    let (mut at, mut near, mut paired) = ([0usize; 2], [0usize; 2], [false; 2]);
    let mut first = [usize::MAX; 2];
    for (number, block) in samples.chunks(BLOCK).enumerate() {
        let outer = |value: f64| (value <= low + margin) | (value >= high - margin);
        if !block.iter().fold(false, |any, &value| any | outer(value)) {
            continue;
        }
        for (index, &value) in (number * BLOCK..).zip(block).filter(|(_, value)| outer(**value)) {
            let side = usize::from(value >= high - margin);
            if value == [low, high][side] {
                at[side] += 1;
                first[side] = first[side].min(index);
                paired[side] |= samples.get(index + 1) == Some(&value);
            } else {
                near[side] += 1;
            }
        }
    }
    // A tone whose period is a whole number of samples repeats its peak, but never twice in a row.
    let piled = |side: usize| at[side] >= 5 && at[side] > near[side] && paired[side];
    // A few impacts that reach both ends of a fine converter's range leave no pile.
    let (hits, outer) = (at[0] + at[1], at[0] + at[1] + near[0] + near[1]);
    let railed = hits >= 3 && outer * 500 < samples.len() && spans_converter(samples, low, high);
    let sides = (0..2).filter(|&side| piled(side) || railed);
    let place = sample(sides.clone().map(|side| first[side]).min()?);
    Some(Warning::Clipped { samples: sides.map(|side| at[side]).sum(), place })
}

/// Whether the limits mirror each other far more closely than the steps between values explain.
fn spans_converter(samples: &[f64], low: f64, high: f64) -> bool {
    let close = high / 4000.0;
    let mut steps = samples.windows(2).map(|pair| (pair[1] - pair[0]).abs());
    (high + low).abs() < close && steps.any(|step| step > 0.0 && step < close)
}

/// The longest stretch of equal samples between the limits, if it is long enough to matter.
fn dropout(samples: &[f64], low: f64, high: f64) -> Option<Warning> {
    const SHORTEST: usize = 4 * BLOCK;
    let (mut longest, mut index) = (0..0, 0);
    while index + BLOCK < samples.len() {
        let value = samples[index];
        if samples[index + BLOCK] == value && value != low && value != high {
            let same = |other: &&f64| **other == value;
            let start = index - samples[..index].iter().rev().take_while(same).count();
            index += samples[index..].iter().take_while(same).count();
            if index - start > longest.len() {
                longest = start..index;
            }
        }
        index += BLOCK;
    }
    (longest.len() >= SHORTEST)
        .then(|| Warning::Dropout { samples: longest.len(), place: sample(longest.start) })
}
