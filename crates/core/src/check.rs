//! Checks on parameters and inputs, so that every crate refuses bad ones in the same words.

use std::ops::RangeInclusive;

use crate::{Error, Result, simd};

/// Beyond this, sums of squares and their products overflow.
const LARGEST: f64 = 1e100;

/// Accepts a value above 0 and below 1e100.
pub fn positive(name: &'static str, value: f64) -> Result<()> {
    if value > 0.0 && value < LARGEST {
        return Ok(());
    }
    Err(Error::Parameter { name, value, expected: "above 0 and below 1e100".into() })
}

/// Accepts a value in `range`. NaN is in no range.
pub fn within(name: &'static str, value: f64, range: RangeInclusive<f64>) -> Result<()> {
    if range.contains(&value) {
        return Ok(());
    }
    let expected = format!("from {} to {}", range.start(), range.end());
    Err(Error::Parameter { name, value, expected })
}

/// Accepts a count in `range`.
pub fn count(name: &'static str, value: usize, range: RangeInclusive<usize>) -> Result<()> {
    let expected = match *range.end() {
        _ if range.contains(&value) => return Ok(()),
        usize::MAX => format!("at least {}", range.start()),
        end => format!("from {} to {end}", range.start()),
    };
    Err(Error::Parameter { name, value: value as f64, expected })
}

/// Accepts two equal sizes.
pub fn size(what: &'static str, found: usize, expected: usize) -> Result<()> {
    if found == expected { Ok(()) } else { Err(Error::Size { what, expected, found }) }
}

/// Accepts `condition`, or fails with [`Error::Data`].
pub fn that(condition: bool, cause: &str) -> Result<()> {
    if condition { Ok(()) } else { Err(Error::Data(cause.into())) }
}

/// The sum of squares of values that are all finite and below 1e100 in size.
pub fn energy(what: &'static str, values: &[f64]) -> Result<f64> {
    let energy = simd::dot(values, values);
    if energy < LARGEST * LARGEST {
        return Ok(energy);
    }
    match values.iter().position(|value| value.is_nan() || value.abs() >= LARGEST) {
        Some(index) => Err(Error::Value { what, index, value: values[index] }),
        None => Ok(energy),
    }
}

/// The sum of squares of an input that has `len` values, checked as in [`energy`].
pub fn input(values: &[f64], len: usize) -> Result<f64> {
    size("the input", values.len(), len)?;
    energy("the input", values)
}

/// The common length of one or more samples, checked as in [`energy`].
pub fn samples(samples: &[&[f64]]) -> Result<usize> {
    let len = samples.first().map_or(0, |first| first.len());
    that(len > 0, "there are no samples, or they are empty")?;
    for sample in samples {
        size("a sample", sample.len(), len)?;
        energy("a sample", sample)?;
    }
    Ok(len)
}
