//! From a folder of one's own recordings to a saved model and a verdict.
//!
//!     cargo run --release --example own_data -- MANIFEST_OR_FOLDER RECORDING
//!
//! With no arguments it writes simulated WAV files first, one subfolder a class.

use std::error::Error;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use bearingdx::recordings::{self, Selection};
use bearingdx::{Dataset, Model, methods::Builtin, simulated};

fn main() -> Result<(), Box<dyn Error>> {
    let scratch = tempfile::tempdir()?;
    let given: Vec<PathBuf> = std::env::args_os().skip(1).map(Into::into).collect();
    let [training, recording] = given.try_into().or_else(|_| write_examples(scratch.path()))?;

    let dataset = Dataset::open(training)?;
    dataset.notes().iter().for_each(|note| println!("note: {note}"));
    let path = scratch.path().join("rig.model");
    Model::train(&dataset, &Builtin::default())?.save(&path)?;

    let signal = recordings::load(recording, &Selection::default())?.signal;
    let outcome = Model::load(&path)?.predict(&signal, None)?;
    let label = outcome.label.as_deref().unwrap_or("unfamiliar");
    println!("{label}, in {:.0}% of {} windows", 100.0 * outcome.agreement, outcome.windows.len());
    Ok(())
}

fn write_examples(folder: &Path) -> Result<[PathBuf; 2], Box<dyn Error>> {
    let (rig, today) = (folder.join("rig"), folder.join("today.wav"));
    for recording in simulated::impulse_states(10.0, 0)?.recordings() {
        fs::create_dir_all(rig.join(&recording.label))?;
        recordings::write_wav(
            File::create(rig.join(&recording.label).join("1.wav"))?,
            &recording.signal,
        )?;
    }
    recordings::write_wav(
        File::create(&today)?,
        &simulated::impulse_states(3.0, 1)?.recordings()[2].signal,
    )?;
    Ok([rig, today])
}
