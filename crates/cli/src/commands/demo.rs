use anyhow::Result;
use bearingdx::evaluation::{Protocol, Split, evaluate};
use bearingdx::methods::{Builtin, Preset};
use bearingdx::simulated;
use serde_json::json;

use crate::console::Console;
use crate::text::{percent, table};

/// Simulate a machine, then train and test every method on it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bearingdx demo --seed 7")]
pub(crate) struct Args {}

impl Args {
    pub(crate) fn run(self, console: &Console) -> Result<()> {
        let machine = simulated::machine_states(20.0, console.seed)?;
        let impulses = simulated::impulse_states(simulated::BACK_TO_BACK, console.seed)?;
        let protocol =
            Protocol { split: Some(Split::Time), seed: console.seed, ..Default::default() };
        let (mut rows, mut results) = (Vec::new(), Vec::new());
        for (signals, dataset, name, preset) in [
            ("impulses", &impulses, "siksvd-svm", Preset::Paper),
            ("impulses", &impulses, "dpl-cr", Preset::Paper),
            ("machine", &machine, "auto", Preset::Default),
        ] {
            let (result, _) =
                evaluate(dataset, &Builtin::named(name, preset)?, &protocol, &console.control())?;
            let (accuracy, fit, predict) =
                (result.scores.accuracy, result.fit_seconds, result.predict_us_per_window);
            rows.push([
                name.into(),
                signals.into(),
                percent(accuracy),
                format!("{fit:.2} s"),
                format!("{predict:.0} µs"),
                result.window.to_string(),
            ]);
            results.push(json!({ "method": name, "signals": signals, "accuracy": accuracy, "fit_seconds": fit, "predict_us_per_window": predict }));
        }
        console.print(&json!({ "results": results }), || {
            format!(
                "Simulated signals; each one's first half trains and its second half tests.\n\
                 impulses: the six states of the dictionary-pair paper, with both papers' settings\n\
                 machine:  a bearing that is healthy or has an outer, inner, ball or cage fault\n\n{}",
                table(["method", "signals", "accuracy", "training", "a window", "samples"], rows)
            )
        })
    }
}
