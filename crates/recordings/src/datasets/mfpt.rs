//! MFPT: MAT files with a struct that has the signal and its rate.

use std::path::Path;

use signals::FaultOrders;

use super::{Credit, Found};
use crate::error::Result;
use crate::manifest::{Entry, folder};
use crate::recording::Selection;

pub(super) const CREDIT: Credit = Credit {
    name: "mfpt",
    summary: "a healthy bearing, and inner and outer faults at seven loads",
    source: "https://www.mfpt.org/fault-data-sets/",
    citation: "E. Bechhoefer, Condition Based Maintenance Fault Database for Testing of Diagnostic \
               and Prognostics Algorithms, Society for Machinery Failure Prevention Technology",
    terms: "CC BY-NC-SA 4.0",
    layout: "baseline_1.mat or InnerRaceFault_vload_1.mat",
};

/// The files' own `FTF` is that of a turning outer race, and the rig's is fixed.
const ORDERS: [f64; 4] = [3.245, 4.755, 2.5564, 0.4056];

pub(super) fn scan(root: &Path) -> Result<Found> {
    let [bpfo, bpfi, bsf, ftf] = ORDERS;
    let (mut entries, mut others) = (Vec::new(), 0);
    for path in folder::files(root)? {
        let Some(stem) = super::stem(&path, ".mat") else { continue };
        let Some((label, condition)) = identify(&stem) else {
            others += 1;
            continue;
        };
        entries.push(Entry {
            label: Some(label.into()),
            selection: Selection { channel: Some("bearing.gs".into()), rate: None },
            specimen: Some(format!("mfpt-{label}")),
            condition: Some(condition),
            rpm: Some(1500.0),
            orders: FaultOrders::new(bpfo, bpfi, bsf, ftf).ok(),
            ..folder::entry(root, path)
        });
    }
    let note = (others > 0).then(|| format!("{others} MAT files from other machines are left out"));
    Found::new(&CREDIT, root, entries, note.into_iter().collect())
}

/// The label and the condition of `outerracefault_vload_3`.
fn identify(stem: &str) -> Option<(&'static str, String)> {
    let (state, number) = stem.rsplit_once('_')?;
    let varied = format!("load{}", number.parse::<u8>().ok()?);
    match state {
        "baseline" => Some(("healthy", "270lb".into())),
        "outerracefault" => Some(("outer", "270lb".into())),
        "outerracefault_vload" => Some(("outer", varied)),
        "innerracefault_vload" => Some(("inner", varied)),
        _ => None,
    }
}
