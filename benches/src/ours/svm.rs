use std::fs::File;
use std::sync::Mutex;

use anyhow::{Result, bail};
use bearingdx::svm_opt::search::{Objective, Search};
use bearingdx::svm_opt::{Control, CrossValidation, SvcParams, columns, libsvm::Model, prelude::*};
use serde_json::{Value, json};

use crate::request::{Request, best_of};

/// Notes the candidates, so that LIBSVM can be given the same ones.
struct Noted(CrossValidation, Mutex<Vec<(Vec<f64>, f64)>>);

impl Objective for Noted {
    fn evaluate(
        &self,
        points: &[Vec<f64>],
        control: &Control,
    ) -> bearingdx::core::Result<Vec<f64>> {
        let values = self.0.evaluate(points, control)?;
        self.1.lock().expect("no panic").extend(points.iter().cloned().zip(values.clone()));
        Ok(values)
    }

    fn prefers(&self, a: &[f64], b: &[f64]) -> bool {
        self.0.prefers(a, b)
    }
}

pub(crate) fn search(request: &Request) -> Result<Value> {
    let (samples, labels) = (request.matrix("samples")?, request.get::<Vec<usize>>("labels")?);
    let (inputs, search) = (columns(&samples), request.get::<String>("search")?.parse::<Search>()?);
    let data = TrainingSet::new(&inputs, &labels)?;
    let (seconds, noted) = best_of(|| {
        let noted =
            Noted(CrossValidation::new(&SvcParams::default(), &data, 5, 0)?, Mutex::default());
        search.maximise(&noted, &[[-10.0, 10.0]; 2], &Control::default()).map(|_| noted)
    })?;
    let folds = bearingdx::core::Folds::stratified(&labels, 5, 0)?;
    let folds: Vec<_> = (0..5).map(|fold| folds.split(fold)).collect();
    Ok(json!({ "seconds": seconds, "candidates": noted.1.into_inner()?, "folds": folds }))
}

/// Fits and predicts. It writes its model to `ours`, and predicts with the one in `theirs`.
pub(crate) fn fit(request: &Request) -> Result<Value> {
    let (samples, tests) = (request.matrix("samples")?, request.matrix("tests")?);
    let (inputs, tests, params) =
        (columns(&samples), columns(&tests), request.get::<SvcParams>("params")?);
    let data = TrainingSet::new(&inputs, &request.get::<Vec<usize>>("labels")?)?;
    let (seconds, svc) = best_of(|| params.fit(&data))?;
    let classes = |svc: &bearingdx::svm_opt::Svc| {
        Ok::<Vec<_>, anyhow::Error>(svc.predict_batch(&tests)?.iter().map(|p| p.class).collect())
    };
    let (predict_seconds, predicted) = best_of(|| classes(&svc))?;
    let mut answer = json!({ "seconds": seconds, "predict_seconds": predict_seconds, "classes": predicted, "reports": svc.reports() });
    if let Some((ours, theirs)) = request.get::<Option<(String, String)>>("files")? {
        Model::Svc { labels: (0..svc.classes() as i32).collect(), svc }
            .write(File::create(ours)?)?;
        let Model::Svc { svc, .. } = Model::read(File::open(theirs)?, samples.nrows())? else {
            bail!("not a classifier")
        };
        answer["their_classes"] = classes(&svc)?.into();
    }
    Ok(answer)
}
