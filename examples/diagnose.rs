//! Names the fault of a bearing from one recording, with no training.

use bearingdx::diagnosis::diagnose;
use bearingdx::signals::simulate::Machine;
use bearingdx::signals::{Element, Error, FaultOrders};

fn main() -> Result<(), Error> {
    // The nameplate says 1,800 rpm, and the shaft turns slower. For a recording of your own, take
    // `Signal::new(samples, rate)` or `bearingdx::recordings::load`.
    let orders = FaultOrders::named("6205-2RS")?;
    let machine = Machine { rpm: 1_745.0, orders, snr_db: -5.0, ..Machine::default() };
    let signal = machine.record(&[Element::Inner], 4.0, 1)?;

    let diagnosis = diagnose(&signal, 1_800.0, &orders)?;
    println!("{} at {:.0} rpm\n{}", diagnosis.verdict, diagnosis.rpm, diagnosis.reason);
    for line in diagnosis.fault.iter().flat_map(|fault| &fault.harmonics) {
        println!("{:8.1} Hz, {:4.1} dB above the floor", line.frequency, line.prominence_db);
    }
    for element in Element::ALL {
        println!("{element:>8} strength {:.3}", diagnosis.strength.of(element));
    }
    Ok(())
}
