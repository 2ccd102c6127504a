use std::io::{Read, Write};

use bearingdx_core::{DMatrix, Error, Result, check, columns};

use super::text::{self, Vectors};

/// The content of a LIBSVM data file.
#[derive(Debug, Clone, PartialEq)]
pub struct Data {
    /// The samples, as columns.
    pub samples: DMatrix<f64>,
    /// Each sample's class.
    pub classes: Vec<usize>,
    /// Each class's label in the file.
    pub labels: Vec<i32>,
}

impl Data {
    /// Reads a file. The format leaves out zeros, so a test file may seem to have fewer features
    /// than its training file: `features` sets the least number, and 0 takes the file's own.
    pub fn read(reader: impl Read, features: usize) -> Result<Self> {
        let (mut given, mut vectors) = (Vec::new(), Vectors::default());
        for line in text::lines(&text::read_all(reader)?) {
            let mut words = line.text.split_whitespace();
            given.push(line.whole(words.next().unwrap_or(""))?);
            vectors.push(line, words)?;
        }
        let (labels, classes) = text::classes_of(&given);
        Ok(Self { samples: vectors.into_matrix(features)?, classes, labels })
    }

    /// Writes a file, with enough digits to read back every value exactly.
    pub fn write(&self, mut writer: impl Write) -> Result<()> {
        let (samples, mut text) = (columns(&self.samples), String::new());
        check::size("the list of classes", self.classes.len(), samples.len())?;
        check::samples(&samples)?;
        for (index, (sample, &class)) in samples.iter().zip(&self.classes).enumerate() {
            let label = self
                .labels
                .get(class)
                .ok_or_else(|| Error::Data(format!("class {class} has no label")))?;
            text += &label.to_string();
            text::push_vector(&mut text, sample, index == 0);
        }
        writer.write_all(text.as_bytes()).map_err(Error::other)
    }
}
