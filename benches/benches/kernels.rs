//! Criterion timings of the main kernels: `cargo bench -p benches`.

use bearingdx::core::from_columns;
use bearingdx::dpl_cr::DplParams;
use bearingdx::prelude::*;
use bearingdx::signals::simulate::{Machine, STATES};
use bearingdx::sparse_coding::{
    ShiftDictionary, ShiftMp, SiKsvdParams, SparseFeaturesParams, Stop,
};
use bearingdx::svm_opt::TunedSvcParams;
use bearingdx::{Control, diagnosis::diagnose};
use benches::BareFfts;
use criterion::{Criterion, criterion_group, criterion_main};

/// 150 windows of 2,048 samples from each of four states, with their classes.
fn windows() -> (Vec<Vec<f64>>, Vec<usize>) {
    let record =
        |state: usize| Machine::default().record(STATES[state].1, 26.0, 0).unwrap().into_samples();
    let cut =
        |samples: Vec<f64>| samples.chunks(2048).take(150).map(<[f64]>::to_vec).collect::<Vec<_>>();
    ((0..4).map(record).flat_map(cut).collect(), (0..600).map(|index| index / 150).collect())
}

fn pursuit(c: &mut Criterion) {
    let (windows, _) = windows();
    let atoms: Vec<&[f64]> = windows.iter().step_by(38).map(|window| &window[..256]).collect();
    let mp = ShiftMp::new(
        ShiftDictionary::new(from_columns(&atoms).unwrap()).unwrap(),
        Stop::sparsity(10),
    )
    .unwrap();
    let (mut scratch, mut code, mut next) =
        (Default::default(), Vec::new(), windows.iter().cycle());
    c.bench_function("mp/window of 2048, 16 atoms of 256, 10 steps", |b| {
        b.iter(|| mp.encode_into(next.next().unwrap(), &mut scratch, &mut code));
    });
    let mut ffts = BareFfts::new(2048, atoms.len());
    c.bench_function("mp/its bare FFTs", |b| b.iter(|| ffts.run()));
    for threads in [1, 2] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        c.bench_function(&format!("mp/600 windows on {threads} threads"), |b| {
            b.iter(|| pool.install(|| mp.encode_batch(&windows)));
        });
    }
}

fn learning(c: &mut Criterion) {
    let (windows, labels) = windows();
    let data = TrainingSet::new(&windows, &labels).unwrap();
    c.bench_function("siksvd/4 atoms of 256 from 150 windows", |b| {
        b.iter(|| SiKsvdParams::default().learn(&data.inputs()[150..300], &Control::default()));
    });
    let features =
        SparseFeaturesParams::default().fit(&data).unwrap().encode_batch(&windows).unwrap();
    let coded = data.with_inputs(&features).unwrap();
    c.bench_function("svm/21 x 21 grid on 600 x 16", |b| {
        b.iter(|| TunedSvcParams::default().fit(&coded))
    });
    let starts: Vec<&[f64]> = windows.iter().map(|window| &window[..300]).collect();
    let short = data.with_inputs(&starts).unwrap();
    c.bench_function("dpl/4 x 150 samples of 300", |b| b.iter(|| DplParams::default().fit(&short)));
}

fn diagnosis(c: &mut Criterion) {
    let machine = Machine { rate: 51_200.0, ..Machine::default() };
    let signal = machine.record(STATES[1].1, 10.0, 0).unwrap();
    c.bench_function("diagnose/10 s at 51.2 kHz", |b| {
        b.iter(|| diagnose(&signal, machine.rpm, &machine.orders))
    });
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(20).measurement_time(std::time::Duration::from_secs(2));
    targets = pursuit, learning, diagnosis
}
criterion_main!(benches);
