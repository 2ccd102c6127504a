//! How often diagnosis names a simulated fault as the noise rises, as a Markdown table.
//!
//! An argument sets the recordings in each cell, which are 10 by default.

use bearingdx::diagnosis::{Verdict, diagnose};
use bearingdx::signals::simulate::{Machine, STATES};
use bearingdx::signals::{Element, Error};

const TURNS: f64 = 120.0;

/// The verdicts on `trials` machines from 5 to 60 Hz, with speeds stated 4% high and low in turn.
fn verdicts(faults: &[Element], snr_db: f64, trials: u32) -> Result<Vec<Verdict>, Error> {
    let verdict = |trial: u32| {
        let rpm = 300.0 + 3_300.0 * (f64::from(trial) + 0.5) / f64::from(trials);
        let machine = Machine { rpm, snr_db, ..Machine::default() };
        let signal = machine.record(faults, TURNS * 60.0 / rpm, trial.into())?;
        let stated = rpm * if trial.is_multiple_of(2) { 1.04 } else { 0.96 };
        Ok(diagnose(&signal, stated, &machine.orders)?.verdict)
    };
    (0..trials).map(verdict).collect()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let trials = std::env::args().nth(1).map_or(Ok(10), |text| text.parse())?;
    println!("| SNR, dB | {} | Wrong element |", STATES.map(|(name, _)| name).join(" | "));
    println!("{}|", "|---".repeat(STATES.len() + 2));
    for snr_db in [0.0, -6.0, -9.0, -12.0, -15.0, -18.0] {
        print!("| {snr_db} |");
        let mut wrong = 0;
        for (name, faults) in STATES {
            let verdicts = verdicts(faults, snr_db, trials)?;
            let named = verdicts.iter().filter_map(|verdict| verdict.element());
            wrong += named.filter(|element| !faults.contains(element)).count();
            print!(" {} |", verdicts.iter().filter(|verdict| verdict.name() == name).count());
        }
        println!(" {wrong} |");
    }
    Ok(())
}
