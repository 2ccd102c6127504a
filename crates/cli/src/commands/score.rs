use std::path::PathBuf;

use anyhow::Result;
use bearingdx::evaluation::score_predictions;

use crate::console::Console;

/// Score another program's predictions on the windows that `splits` wrote
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bearingdx score splits.csv")]
pub(crate) struct Args {
    /// The CSV from `splits`, with a label in the `predicted` column of every test row, and
    /// perhaps a column `score:LABEL` for each class
    predictions: PathBuf,
}

impl Args {
    pub(crate) fn run(self, console: &Console) -> Result<()> {
        let scores = score_predictions(&self.predictions)?;
        console.print(&scores, || super::evaluate::describe(&scores, false))
    }
}
