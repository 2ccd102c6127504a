//! Searches for C and gamma on a LIBSVM data file, with the settings of Yuan et al. 2021.
//!
//!     cargo run --release --example tune_svm -- FILE grid|ga|pso
//!
//! With no arguments it searches the grid on made-up rings.

use std::error::Error;
use std::fs::File;
use std::process::ExitCode;

use bearingdx::svm_opt::{TunedSvcParams, columns, libsvm::Data, prelude::*};

fn run(arguments: &[String]) -> Result<(), Box<dyn Error>> {
    let (data, search) = match arguments {
        [] => {
            let point = |i: u32| [f64::cos, f64::sin].map(|f| f64::from(1 + i % 2) * f(i.into()));
            let lines =
                (0..200).map(|i| format!("{} 1:{} 2:{}\n", i % 2, point(i)[0], point(i)[1]));
            (Data::read(lines.collect::<String>().as_bytes(), 0)?, "grid")
        }
        [path, search] => {
            let file = File::open(path).map_err(|error| format!("{path}: {error}"))?;
            (Data::read(file, 0).map_err(|error| format!("{path}: {error}"))?, search.as_str())
        }
        _ => return Err("usage: tune_svm FILE grid|ga|pso".into()),
    };
    let params = TunedSvcParams { search: search.parse()?, ..Default::default() };
    let model = params.fit(&TrainingSet::new(&columns(&data.samples), &data.classes)?)?;
    let found = model.search().ok_or("no search was made")?;
    println!(
        "{} samples, {} classes, {} candidates",
        data.classes.len(),
        data.labels.len(),
        found.evaluations
    );
    println!(
        "{}",
        serde_json::json!({ "accuracy": found.value, "c": model.c(), "gamma": model.gamma() })
    );
    Ok(())
}

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    run(&arguments)
        .inspect_err(|error| eprintln!("error: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
