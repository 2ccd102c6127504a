use std::path::PathBuf;

use anyhow::Result;
use bearingdx::benchmark::{Benchmark, Part, Table};
use bearingdx::recordings::datasets::cache_folder;
use serde_json::json;

use crate::console::Console;

/// Regenerate both papers' tables and the leaderboard, as Markdown
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bearingdx benchmark siksvd --data ~/bearings")]
pub(crate) struct Args {
    /// The tables to compute [default: all]
    #[arg(value_parser = ["siksvd", "dpl", "leaderboard"])]
    parts: Vec<String>,
    /// A folder that holds CWRU, and perhaps HIT-SM and XJTU-SY [default: what `data` has fetched]
    #[arg(long, value_name = "FOLDER")]
    data: Option<PathBuf>,
    /// Repeats of the dictionary-pair paper's comparisons
    #[arg(long, value_name = "N", default_value_t = Benchmark::default().repeats)]
    repeats: usize,
}

fn markdown(table: &Table) -> String {
    let line = |cells: &Vec<String>| format!("| {} |\n", cells.join(" | "));
    let rule = "|---".repeat(table.header.len());
    format!(
        "### {}\n\n{}{rule}|\n{}\n",
        table.title,
        line(&table.header),
        table.rows.iter().map(line).collect::<String>()
    )
}

impl Args {
    pub(crate) fn run(self, console: &Console) -> Result<()> {
        let data = self.data.or(cache_folder().filter(|folder| folder.is_dir()));
        if data.is_none() {
            console.note("no public data, so only simulated signals are used; see --data and `bearingdx data`");
        }
        let (benchmark, mut tables) =
            (Benchmark { data, repeats: self.repeats, seed: console.seed }, Vec::new());
        for (name, part) in
            [("siksvd", Part::Siksvd), ("dpl", Part::Dpl), ("leaderboard", Part::Leaderboard)]
        {
            if self.parts.is_empty() || self.parts.iter().any(|chosen| chosen == name) {
                tables.extend(benchmark.run(part, &console.control())?);
            }
        }
        let json = json!({ "version": env!("CARGO_PKG_VERSION"), "seed": console.seed, "threads": rayon::current_num_threads(), "tables": tables });
        console.print(&json, || tables.iter().map(markdown).collect())
    }
}
