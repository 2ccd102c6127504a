#![no_main]

use bearingdx::prelude::*;
use bearingdx::svm_opt::libsvm::{Data, Model};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut written = Vec::new();
    if let Ok(data) = Data::read(bytes, 0)
        && data.write(&mut written).is_ok()
    {
        assert_eq!(Data::read(&written[..], 0).expect("what was written reads"), data);
    }
    let Ok(model) = Model::read(bytes, 4) else { return };
    let sample = [0.5, -1.0, 0.0, 2.0];
    let prediction = match &model {
        Model::Svc { svc, .. } => svc.predict(&sample),
        Model::Calibrated { svc, .. } => svc.predict(&sample),
        Model::OneClass(svm) => svm.predict(&sample),
    };
    assert!(prediction.iter().flat_map(|found| &found.scores).all(|score| score.is_finite()));
    model.write(&mut written).expect("a model that was read can be written");
});
