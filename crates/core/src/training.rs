use std::borrow::Borrow;

use crate::{Error, Result, check};

/// Labels are class numbers, so a huge one is a mistake and not a request for a huge table.
const MOST_CLASSES: usize = 4096;

/// Inputs with their classes and groups.
///
/// Classes are numbered from 0 with no gaps. Inputs of one group are related, such as windows
/// that overlap, and tuning never puts them on both sides of a fold.
#[derive(Debug)]
pub struct TrainingSet<'a, I: ?Sized = [f64]> {
    inputs: Vec<&'a I>,
    labels: Vec<usize>,
    groups: Vec<usize>,
    classes: usize,
}

impl<'a, I: ?Sized> TrainingSet<'a, I> {
    /// Pairs inputs with labels. Each input starts in a group of its own.
    pub fn new<B: Borrow<I>>(inputs: &'a [B], labels: &[usize]) -> Result<Self> {
        check::size("the list of labels", labels.len(), inputs.len())?;
        let sizes = class_sizes(labels)?;
        if let Some(class) = sizes.iter().position(|&size| size == 0) {
            return Err(Error::Data(format!(
                "class {class} has no samples; number the classes from 0 with no gaps"
            )));
        }
        Ok(Self {
            inputs: inputs.iter().map(Borrow::borrow).collect(),
            labels: labels.to_vec(),
            groups: (0..labels.len()).collect(),
            classes: sizes.len(),
        })
    }

    /// Inputs that all belong to class 0, for stages that learn without labels.
    pub fn unlabelled<B: Borrow<I>>(inputs: &'a [B]) -> Result<Self> {
        Self::new(inputs, &vec![0; inputs.len()])
    }

    /// Sets each input's group.
    pub fn with_groups(mut self, groups: &[usize]) -> Result<Self> {
        check::size("the list of groups", groups.len(), self.inputs.len())?;
        self.groups = groups.to_vec();
        Ok(self)
    }

    /// The same labels and groups on other inputs, such as the codes of these.
    pub fn with_inputs<'b, J: ?Sized, B: Borrow<J>>(
        &self,
        inputs: &'b [B],
    ) -> Result<TrainingSet<'b, J>> {
        TrainingSet::new(inputs, &self.labels)?.with_groups(&self.groups)
    }

    /// The inputs.
    pub fn inputs(&self) -> &[&'a I] {
        &self.inputs
    }

    /// Each input's class.
    pub fn labels(&self) -> &[usize] {
        &self.labels
    }

    /// Each input's group.
    pub fn groups(&self) -> &[usize] {
        &self.groups
    }

    /// The number of classes.
    pub fn classes(&self) -> usize {
        self.classes
    }

    /// The inputs of each class, in their order here.
    pub fn by_class(&self) -> Vec<Vec<&'a I>> {
        let mut classes = vec![Vec::new(); self.classes];
        self.inputs
            .iter()
            .zip(&self.labels)
            .for_each(|(input, &label)| classes[label].push(*input));
        classes
    }
}

pub(crate) fn class_sizes(labels: &[usize]) -> Result<Vec<usize>> {
    let top = *labels.iter().max().ok_or_else(|| Error::Data("there are no samples".into()))?;
    check::count("a label", top, 0..=MOST_CLASSES - 1)?;
    let mut sizes = vec![0; top + 1];
    labels.iter().for_each(|&label| sizes[label] += 1);
    Ok(sizes)
}
