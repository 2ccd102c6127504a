//! Splits out to other programs, and their predictions back in.

use std::io::{self, Write};

use super::{Evaluation, Plan};
use crate::Cut;

impl Plan<'_> {
    /// Each fold's number from 1, side and windows, in the order of the exported rows.
    fn sides(&self) -> impl Iterator<Item = (usize, &'static str, &[Cut])> {
        let folds = (1..).zip(self.folds());
        folds.flat_map(|(number, fold)| {
            [(number, "train", &fold.train[..]), (number, "test", &fold.test[..])]
        })
    }

    /// Writes a row for each window: `file, channel, start, length, fold, side, label, group,
    /// rate`, and an empty `predicted`. `start` counts from 0 at `rate`.
    pub fn write_csv(&self, writer: impl Write) -> io::Result<()> {
        let mut csv = csv::Writer::from_writer(writer);
        csv.write_record([
            "file",
            "channel",
            "start",
            "length",
            "fold",
            "side",
            "label",
            "group",
            "rate",
            "predicted",
        ])?;
        for (fold, side, cuts) in self.sides() {
            for cut in cuts {
                let source = &self.dataset.recordings()[cut.recording];
                let [file, channel, label] = [&source.file, &source.channel, &source.label];
                csv.serialize((
                    file,
                    channel,
                    cut.start,
                    self.window(),
                    fold,
                    side,
                    label,
                    cut.group,
                    self.dataset.rate(),
                    "",
                ))?;
            }
        }
        csv.flush()
    }

    /// Writes the windows themselves as a NumPy array of `f64`, a row for each row of
    /// [`write_csv`](Self::write_csv): resampled, less their mean, and with any noise on the test side.
    pub fn write_npy(&self, mut writer: impl Write, snr_db: Option<f64>) -> io::Result<()> {
        let rows: usize = self.sides().map(|(.., cuts)| cuts.len()).sum();
        let header = format!(
            "{{'descr': '<f8', 'fortran_order': False, 'shape': ({rows}, {}), }}",
            self.window()
        );
        writer.write_all(b"\x93NUMPY\x01\x00\x76\x00")?;
        writeln!(writer, "{header:117}")?;
        for (_, side, cuts) in self.sides() {
            for cuts in cuts.chunks(64) {
                for window in self
                    .windows(cuts, snr_db.filter(|_| side == "test"))
                    .map_err(io::Error::other)?
                {
                    writer.write_all(
                        window
                            .samples
                            .iter()
                            .map(|value| value.to_le_bytes())
                            .collect::<Vec<_>>()
                            .as_flattened(),
                    )?;
                }
            }
        }
        Ok(())
    }
}

impl Evaluation {
    /// Writes a row for each fold at each signal-to-noise ratio, with what it takes to repeat it.
    pub fn write_csv(&self, writer: impl Write) -> io::Result<()> {
        let mut csv = csv::Writer::from_writer(writer);
        let figures = ["accuracy", "recording_accuracy", "macro_f1", "macro_auroc", "unfamiliar"];
        let timing = [
            "fit_seconds",
            "predict_us_per_window",
            "rate",
            "window",
            "version",
            "parameters",
            "sha256",
        ];
        csv.write_record(
            [&["method", "split", "snr_db", "seed", "fold"][..], &figures, &timing].concat(),
        )?;
        let checksums =
            self.data.iter().map(|source| source.sha256.as_str()).collect::<Vec<_>>().join(" ");
        let clean = self.noise.is_empty().then_some((None, &self.scores));
        let mut record = Some((&self.parameters, checksums));
        for (snr_db, scores) in
            self.noise.iter().map(|at| (Some(at.snr_db), &at.scores)).chain(clean)
        {
            for (index, fold) in scores.per_fold.iter().enumerate() {
                let seed = self.seed.wrapping_add((index * self.repeats / scores.folds) as u64);
                csv.serialize((
                    (&self.method, self.split, snr_db, seed, &fold.name),
                    (
                        fold.accuracy,
                        fold.recording_accuracy,
                        fold.macro_f1,
                        fold.macro_auroc,
                        fold.unfamiliar,
                    ),
                    (
                        self.fit_seconds,
                        self.predict_us_per_window,
                        self.rate,
                        self.window,
                        self.version,
                    ),
                    // These are long and the same throughout, so the first row alone has them.
                    record.take().unzip(),
                ))?;
            }
        }
        csv.flush()
    }
}
