use std::time::Instant;

use anyhow::Result;
use bearingdx::dpl_cr::{DplParams, PcaParams};
use bearingdx::sparse_coding::{prelude::*, *};
use benches::BareFfts;
use serde_json::{Value, json};

use crate::request::{Request, best_of};

/// The sparse features of the first paper, as input for the SVM's runs.
pub(crate) fn features(request: &Request) -> Result<Value> {
    let (windows, labels) = (request.matrix("windows")?, request.get::<Vec<usize>>("labels")?);
    let windows = columns(&windows);
    let encoder = request
        .get::<SparseFeaturesParams>("params")?
        .fit(&TrainingSet::new(&windows, &labels)?)?;
    Ok(json!({ "features": encoder.encode_batch(&windows)? }))
}

pub(crate) fn siksvd(request: &Request) -> Result<Value> {
    let (windows, params) = (request.matrix("windows")?, request.get::<SiKsvdParams>("params")?);
    let (seconds, learned) = best_of(|| params.learn(&columns(&windows), &Control::default()))?;
    Ok(json!({ "seconds": seconds, "atoms": columns(learned.dictionary.atoms()) }))
}

pub(crate) fn mp(request: &Request) -> Result<Value> {
    let (windows, atoms) = (request.matrix("windows")?, request.matrix("atoms")?);
    let (inputs, count) = (columns(&windows), atoms.ncols());
    let mp = ShiftMp::new(ShiftDictionary::new(atoms)?, Stop::sparsity(request.get("steps")?))?;
    let (seconds, codes) = best_of(|| mp.encode_batch(&inputs))?;
    let mut answer = json!({ "seconds": seconds, "codes": codes });
    if request.get::<Option<bool>>("ffts")?.is_some() {
        let mut ffts = BareFfts::new(windows.nrows().next_power_of_two(), count);
        let all = || {
            inputs.iter().for_each(|_| ffts.run());
            anyhow::Ok(())
        };
        answer["fft_seconds"] = best_of(all)?.0.into();
    }
    Ok(answer)
}

/// One long signal: the first call of a fresh process, then calls that keep their scratch.
pub(crate) fn long_mp(request: &Request) -> Result<Value> {
    let (signal, dictionary) =
        (request.matrix("signal")?, ShiftDictionary::new(request.matrix("atoms")?)?);
    let mp = ShiftMp::new(dictionary, Stop::sparsity(request.get("steps")?))?;
    let (mut scratch, mut code, start) = (Default::default(), Vec::new(), Instant::now());
    mp.encode_into(signal.as_slice(), &mut scratch, &mut code)?;
    let first = start.elapsed().as_secs_f64();
    let (seconds, ()) = best_of(|| mp.encode_into(signal.as_slice(), &mut scratch, &mut code))?;
    Ok(json!({ "first_seconds": first, "seconds": seconds }))
}

pub(crate) fn omp(request: &Request) -> Result<Value> {
    let (signals, dictionary) =
        (request.matrix("signals")?, DenseDictionary::new(request.matrix("atoms")?)?);
    let (stop, selection) = (Stop::sparsity(request.get("steps")?), request.get("selection")?);
    // Planning is timed too, as the peer also computes its Gram matrix in the call.
    let (seconds, codes) = best_of(|| {
        Omp::new(dictionary.clone(), stop)?
            .with_selection(selection)
            .encode_batch(&columns(&signals))
    })?;
    Ok(json!({ "seconds": seconds, "codes": codes }))
}

pub(crate) fn pca(request: &Request) -> Result<Value> {
    let (samples, params) = (request.matrix("samples")?, request.get::<PcaParams>("params")?);
    let inputs = columns(&samples);
    let (seconds, pca) = best_of(|| params.fit(&TrainingSet::unlabelled(&inputs)?))?;
    Ok(json!({ "seconds": seconds, "explained": pca.explained(), "code": pca.encode(inputs[0])? }))
}

pub(crate) fn dpl(request: &Request) -> Result<Value> {
    let (samples, labels) = (request.matrix("samples")?, request.get::<Vec<usize>>("labels")?);
    let (inputs, params) = (columns(&samples), request.get::<DplParams>("params")?);
    let (seconds, pairs) =
        best_of(|| params.learn(&TrainingSet::new(&inputs, &labels)?, &Control::default()))?;
    let pairs = pairs
        .iter()
        .map(|pair| json!([columns(pair.synthesis.atoms()), columns(&pair.analysis.directions())]));
    Ok(json!({ "seconds": seconds, "pairs": pairs.collect::<Vec<_>>() }))
}
