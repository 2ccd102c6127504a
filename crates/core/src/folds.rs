use std::cmp::Reverse;
use std::collections::BTreeMap;

use rand::seq::SliceRandom;

use crate::training::class_sizes;
use crate::{Error, Result, check, random_stream};

/// A division of samples into cross-validation folds.
///
/// ```
/// let folds = bearingdx_core::Folds::stratified(&[0, 0, 1, 1], 2, 7)?;
/// let (train, test) = folds.split(0);
/// assert_eq!((train.len(), test.len()), (2, 2));
/// # Ok::<(), bearingdx_core::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Folds {
    fold_of: Vec<usize>,
    count: usize,
}

impl Folds {
    /// Folds in which each class has, as nearly as it can, the same share.
    pub fn stratified(labels: &[usize], count: usize, seed: u64) -> Result<Self> {
        Self::grouped(labels, &(0..labels.len()).collect::<Vec<_>>(), count, seed)
    }

    /// Stratified folds that keep each group whole.
    pub fn grouped(labels: &[usize], groups: &[usize], count: usize, seed: u64) -> Result<Self> {
        check::size("the list of groups", groups.len(), labels.len())?;
        check::count("the number of folds", count, 2..=usize::MAX)?;
        let sizes = class_sizes(labels)?;
        let mut members = BTreeMap::<usize, Vec<usize>>::new();
        groups.iter().enumerate().for_each(|(i, &group)| members.entry(group).or_default().push(i));
        if members.len() < count {
            return Err(Error::Data(format!(
                "{count} folds need as many samples or groups, and there are {}",
                members.len()
            )));
        }
        let mut members: Vec<_> = members.into_values().collect();
        members.shuffle(&mut random_stream(seed, 0));
        members.sort_by_key(|group| Reverse(group.len()));

        // Largest first, each group goes where its classes are scarcest.
        let mut shares = vec![vec![0.0; sizes.len()]; count];
        let mut filled = vec![0_usize; count];
        let mut fold_of = vec![0; labels.len()];
        for group in members {
            let crowding =
                |fold: usize| group.iter().map(|&i| shares[fold][labels[i]]).sum::<f64>();
            let fold = (0..count)
                .min_by(|&a, &b| {
                    crowding(a).total_cmp(&crowding(b)).then(filled[a].cmp(&filled[b]))
                })
                .unwrap_or(0);
            filled[fold] += group.len();
            for i in group {
                shares[fold][labels[i]] += 1.0 / sizes[labels[i]] as f64;
                fold_of[i] = fold;
            }
        }
        Ok(Self { fold_of, count })
    }

    /// The number of folds.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The indices of the samples outside and inside a fold: its training and test sides.
    pub fn split(&self, fold: usize) -> (Vec<usize>, Vec<usize>) {
        (0..self.fold_of.len()).partition(|&i| self.fold_of[i] != fold)
    }
}
