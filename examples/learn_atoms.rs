//! Learns two atoms from one noisy signal and prints them.

use bearingdx::Control;
use bearingdx::signals::{Element, simulate::Machine};
use bearingdx::sparse_coding::{SiKsvdParams, columns};

fn main() -> bearingdx::Result<()> {
    let signal = Machine::default().record(&[Element::Outer], 5.0, 0)?;
    let params = SiKsvdParams { atoms: 2, atom_len: 64, sparsity: Some(600), ..Default::default() };
    let learned = params.learn(&[signal.samples()], &Control::default())?;

    for (number, round) in (1..).zip(&learned.report.rounds) {
        println!("round {number:2}: {:.1}% of the energy is left", 100.0 * round.updated);
    }
    println!("stopped: {:?}", learned.report.stop);
    for atom in columns(learned.dictionary.atoms()) {
        let peak = atom.iter().fold(0.0, |peak, value| value.abs().max(peak));
        let bar = |value: &f64| {
            ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'][(3.99 * (1.0 + value / peak)) as usize]
        };
        println!("{}", atom.iter().map(bar).collect::<String>());
    }
    Ok(())
}
