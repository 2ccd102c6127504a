//! Classifies a live signal as it arrives: another rate than the model's, a gap, and a new speed.

use bearingdx::signals::{Element, simulate::Machine};
use bearingdx::{Model, Shaft, Stream, WindowOutcome, methods::Builtin, simulated};

fn main() -> bearingdx::Result<()> {
    let model = Model::train(&simulated::machine_states(10.0, 0)?, &Builtin::default())?;
    let (about, rate) = (model.about(), 25_600.0);
    let mut stream = Stream::every(about.window / 2, &model, rate)?;
    let show = |window: &WindowOutcome| {
        let label = if window.familiar { &about.classes[window.class] } else { "unfamiliar" };
        println!("{:4.1} s  {label}", window.start as f64 / rate);
    };

    for (rpm, fault) in [(1772.0, Element::Outer), (1700.0, Element::Inner)] {
        let machine = Machine { rate, rpm, ..Machine::default() };
        stream.set_shaft(Some(Shaft { rpm, orders: machine.orders }));
        for chunk in machine.record(&[fault], 3.0, 7)?.samples().chunks(512) {
            stream.push(chunk, show)?;
        }
        println!("a second of samples is lost");
        stream.reset(rate as u64);
    }
    Ok(())
}
