//! Splits out to other programs, and their predictions back in.

use std::collections::{BTreeSet, HashMap};
use std::io::{self, Write};
use std::path::Path;

use bearingdx_recordings::table::{Table, escape};

use super::scores::Answer;
use super::{Plan, Scores};
use crate::error::require;
use crate::{Cut, Error, Result};

impl Plan<'_> {
    /// Each fold's number from 1, side and windows, in the order of the exported rows.
    fn sides(&self) -> impl Iterator<Item = (usize, &'static str, &[Cut])> {
        let folds = (1..).zip(self.folds());
        folds.flat_map(|(number, fold)| {
            [(number, "train", &fold.train[..]), (number, "test", &fold.test[..])]
        })
    }

    /// Writes a row for each window: `file, channel, start, length, fold, side, label, group,
    /// rate, windows, folds`, and an empty `predicted` for [`score_predictions`]. `start` counts from
    /// 0 at `rate`. `windows` counts the rows on that side of the fold, and `folds` the folds.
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
            "windows",
            "folds",
            "predicted",
        ])?;
        for (fold, side, cuts) in self.sides() {
            for cut in cuts {
                let source = &self.dataset.recordings()[cut.recording];
                let [file, channel, label] =
                    [&source.file, &source.channel, &source.label].map(|cell| escape(cell));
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
                    cuts.len(),
                    self.folds().len(),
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

/// Scores a file from [`Plan::write_csv`] in which every test row's `predicted` holds a label.
/// Columns named `score:LABEL`, one for each class, also give the AUROC. A file that has lost or
/// gained test rows or folds is refused.
pub fn score_predictions(path: impl AsRef<Path>) -> Result<Scores> {
    let path = path.as_ref();
    let table = Table::open(path, &["file", "channel", "fold", "side", "label", "predicted"])?;
    let mut tested = Vec::new();
    for row in table.rows() {
        match row.required("side")?.to_lowercase().as_str() {
            "test" => tested.push(row),
            "train" => {}
            other => {
                return Err(row
                    .error(format!("the side {other:?} is neither train nor test"))
                    .into());
            }
        }
    }
    require(!tested.is_empty(), || format!("{} has no test rows", path.display()))?;
    let classes: BTreeSet<_> =
        tested.iter().map(|row| row.required("label")).collect::<Result<_, _>>()?;
    let classes = Vec::from_iter(classes);
    let column = |class: &String| table.column_named(&format!("score:{class}"));
    let score_columns: Vec<_> = classes.iter().filter_map(column).collect();
    if let Some(class) =
        classes.iter().find(|class| !score_columns.is_empty() && column(class).is_none())
    {
        return Err(Error::Data(format!(
            "{} has scores, but no column named \"score:{class}\"",
            path.display()
        )));
    }

    let (mut folds, mut recordings) = (Vec::<(String, Vec<Answer>)>::new(), HashMap::new());
    let mut firsts = Vec::new();
    for row in tested {
        let class = |column| {
            let label = row.required(column)?;
            classes.binary_search(&label).map_err(|_| {
                Error::from(row.error(format!("{label:?} is not among the labels {classes:?}")))
            })
        };
        let next = recordings.len();
        let answer = Answer {
            recording: *recordings
                .entry((row.required("file")?, row.text("channel")))
                .or_insert(next),
            truth: class("label")?,
            class: class("predicted")?,
            familiar: true,
            scores: score_columns
                .iter()
                .map(|&column| row.number_at(column))
                .collect::<Result<_, _>>()?,
        };
        let name = format!("fold {}", row.required("fold")?);
        match folds.iter_mut().rfind(|fold| fold.0 == name) {
            Some(fold) => fold.1.push(answer),
            None => {
                folds.push((name, vec![answer]));
                firsts.push(row);
            }
        }
    }
    for ((name, answers), row) in folds.iter().zip(firsts) {
        for (title, found, what) in [
            ("windows", answers.len(), &format!("test rows in {name}")[..]),
            ("folds", folds.len(), "folds"),
        ] {
            let written =
                table.column_named(title).map(|column| row.number_at(column)).transpose()?;
            if let Some(written) = written.filter(|&written| written != found as f64) {
                return Err(row
                    .error(format!("there are {found} {what}, but {written} were written"))
                    .into());
            }
        }
    }
    Scores::new(&classes, &folds)
}
