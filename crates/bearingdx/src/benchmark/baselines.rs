//! smartcore's k-NN and decision tree behind the traits.

use bearingdx_core::{Classifier, Control, Error, Fit, Result, TrainingSet, check};
use smartcore::algorithm::neighbour::KNNAlgorithmName;
use smartcore::error::Failed;
use smartcore::linalg::basic::matrix::DenseMatrix;
use smartcore::neighbors::knn_classifier::{KNNClassifier, KNNClassifierParameters};
use smartcore::tree::decision_tree_classifier::DecisionTreeClassifier;

/// The vote of the three nearest neighbours.
pub(super) struct Neighbours;
/// A CART tree, grown until its leaves are pure.
pub(super) struct Tree;

type Predict = dyn Fn(&DenseMatrix<f64>) -> std::result::Result<Vec<usize>, Failed> + Send + Sync;

/// A model that names a class, which then scores 1.
pub(super) struct Chooser {
    classes: usize,
    predict: Box<Predict>,
}

fn rows(samples: &[&[f64]]) -> Result<DenseMatrix<f64>> {
    DenseMatrix::new(samples.len(), check::samples(samples)?, samples.concat(), false)
        .map_err(Error::other)
}

impl Fit for Neighbours {
    type Model = Chooser;

    fn fit_with(&self, data: &TrainingSet<'_>, _: &Control) -> Result<Chooser> {
        // A tree of neighbours gains nothing in hundreds of dimensions.
        let params =
            KNNClassifierParameters::default().with_algorithm(KNNAlgorithmName::LinearSearch);
        let model = KNNClassifier::fit(&rows(data.inputs())?, &data.labels().to_vec(), params)
            .map_err(Error::other)?;
        Ok(Chooser {
            classes: data.classes(),
            predict: Box::new(move |input| model.predict(input)),
        })
    }
}

impl Fit for Tree {
    type Model = Chooser;

    fn fit_with(&self, data: &TrainingSet<'_>, _: &Control) -> Result<Chooser> {
        let model = DecisionTreeClassifier::fit(
            &rows(data.inputs())?,
            &data.labels().to_vec(),
            Default::default(),
        )
        .map_err(Error::other)?;
        Ok(Chooser {
            classes: data.classes(),
            predict: Box::new(move |input| model.predict(input)),
        })
    }
}

impl Classifier for Chooser {
    type Scratch = ();

    fn classes(&self) -> usize {
        self.classes
    }

    fn score_into(&self, input: &[f64], _: &mut (), scores: &mut Vec<f64>) -> Result<()> {
        let chosen = (self.predict)(&rows(&[input])?).map_err(Error::other)?;
        *scores = (0..self.classes).map(|class| f64::from(chosen.contains(&class))).collect();
        Ok(())
    }
}
