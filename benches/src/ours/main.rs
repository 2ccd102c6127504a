//! Our side of the runs in `peers/`: reads one request as JSON on standard input, and prints its
//! times and answers as JSON.

mod learning;
mod request;
mod service;
mod svm;

use anyhow::{Result, bail};

use request::Request;

fn main() -> Result<()> {
    let request = Request(serde_json::from_reader(std::io::stdin())?);
    let answer = match request.get::<String>("task")?.as_str() {
        "search" => svm::search(&request),
        "svm" => svm::fit(&request),
        "features" => learning::features(&request),
        "siksvd" => learning::siksvd(&request),
        "mp" => learning::mp(&request),
        "long_mp" => learning::long_mp(&request),
        "omp" => learning::omp(&request),
        "pca" => learning::pca(&request),
        "dpl" => learning::dpl(&request),
        "label" => service::label(&request),
        "diagnose" => service::diagnose(&request),
        "read" => service::read(&request),
        task => bail!("no task {task:?}"),
    }?;
    println!("{answer}");
    Ok(())
}
