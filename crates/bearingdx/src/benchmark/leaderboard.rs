use bearingdx_recordings::datasets::PublicSet;

use super::tasks::Cwru;
use super::{Run, Table, percent};
use crate::evaluation::{Protocol, Split, evaluate};
use crate::methods::{Builtin, DplCr, SiksvdSvm};
use crate::{Dataset, Error, Result};

/// Every method's accuracy under one protocol, or `None` if the data cannot be split that way.
fn row(
    run: &Run<'_>,
    name: &str,
    dataset: &Dataset,
    split: Split,
    snr_db: Option<f64>,
) -> Result<Option<Vec<String>>> {
    let protocol = Protocol { snr_db: snr_db.into_iter().collect(), ..run.protocol(split) };
    let mut cells = vec![
        name.into(),
        snr_db.map_or(split.to_string(), |snr_db| format!("{split}, {snr_db} dB")),
    ];
    for method in [
        Builtin::default(),
        Builtin::SiksvdSvm(SiksvdSvm::default()),
        Builtin::SiksvdSvm(SiksvdSvm::paper()),
        Builtin::DplCr(DplCr::default()),
        Builtin::DplCr(DplCr::paper()),
    ] {
        match evaluate(dataset, &method, &protocol, run.control) {
            Err(Error::Split { .. }) => return Ok(None),
            result => cells.push(percent(&result?.0)),
        }
    }
    Ok(Some(cells))
}

pub(super) fn tables(run: &Run<'_>) -> Result<Vec<Table>> {
    let specimens = run.cwru(Cwru::Specimens)?;
    let hit = run.public(PublicSet::HitSm, |label| label != "healthy")?;
    let across = |train: &Option<Dataset>, test: &Option<Dataset>| {
        train.clone().zip(test.clone()).map(|(a, b)| a.with_test(b)).transpose()
    };
    let (to_hit, to_cwru) = (across(&specimens, &hit)?, across(&hit, &specimens)?);
    let mut rows = Vec::new();
    for (name, dataset, splits, snr_db) in [
        ("simulated, 6 states", Some(run.impulses()?), &Split::ALL[..], None),
        ("CWRU, 4 classes", run.cwru(Cwru::FourClass)?, &Split::ALL, None),
        ("CWRU, 12 classes", run.cwru(Cwru::TwelveClass)?, &Split::ALL, None),
        ("CWRU, 9 faults", run.cwru(Cwru::Loads)?, &Split::ALL, None),
        ("CWRU, 9 faults at 1 hp", run.cwru(Cwru::Noise)?, &[Split::Time], Some(-4.0)),
        ("CWRU, 3 kinds", specimens, &Split::ALL, None),
        ("HIT-SM, 2 kinds", hit, &Split::ALL, None),
        (
            "XJTU-SY",
            run.public(PublicSet::XjtuSy, |label| {
                ["healthy", "inner", "outer", "cage"].contains(&label)
            })?,
            &Split::ALL,
            None,
        ),
        ("CWRU to HIT-SM", to_hit, &[Split::Test], None),
        ("HIT-SM to CWRU", to_cwru, &[Split::Test], None),
    ] {
        let Some(dataset) = dataset else { continue };
        for &split in splits {
            rows.extend(row(run, name, &dataset, split, snr_db)?);
        }
    }
    let header =
        ["Data", "Protocol", "auto", "siksvd-svm", "siksvd-svm, paper", "dpl-cr", "dpl-cr, paper"];
    Ok(vec![Table::new(
        "Leaderboard: accuracy a window (%), under every split that the data allows".into(),
        &header,
        rows,
    )])
}
