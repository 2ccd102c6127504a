use bearingdx_recordings::Entry;
use sha2::{Digest, Sha256};
use signals::{Signal, spread_starts};

use crate::{Error, Result, Shaft};

/// The seconds that an excerpt has at least: two of the longest default window.
const EXCERPT_SECONDS: f64 = 2.0;

/// A labelled signal.
#[derive(Debug, Clone, PartialEq)]
pub struct Recording {
    /// Its name in messages and exports. No method sees it.
    pub file: String,
    /// The channel of that file.
    pub channel: String,
    /// The samples and their rate.
    pub signal: Signal,
    /// Its class.
    pub label: String,
    /// The physical bearing.
    pub specimen: Option<String>,
    /// The load or speed setting.
    pub condition: Option<String>,
    /// The speed and the bearing.
    pub shaft: Option<Shaft>,
}

impl Recording {
    /// A recording of which only the class is known, which also serves as its name.
    pub fn new(signal: Signal, label: &str) -> Self {
        Self {
            file: label.into(),
            channel: String::new(),
            signal,
            label: label.into(),
            specimen: None,
            condition: None,
            shaft: None,
        }
    }

    /// Reads a manifest's row, and gives the reader's warnings with it.
    pub(crate) fn load(entry: &Entry) -> Result<(Self, Vec<String>)> {
        let label = entry
            .label
            .clone()
            .ok_or_else(|| Error::Data(format!("{} has no label", entry.file)))?;
        let loaded = entry.load()?;
        let warnings =
            loaded.warnings.iter().map(|warning| format!("{}: {warning}", entry.file)).collect();
        let recording = Self {
            file: entry.file.clone(),
            channel: loaded.channel,
            signal: loaded.signal,
            label,
            specimen: entry.specimen.clone(),
            condition: entry.condition.clone(),
            shaft: Shaft::of(entry.rpm, entry.orders),
        };
        Ok((recording, warnings))
    }

    /// Up to eight evenly spread excerpts of about `budget` samples in all.
    pub(crate) fn into_excerpts(self, budget: usize) -> Result<Vec<Self>> {
        let (samples, rate) = (self.signal.samples(), self.signal.rate());
        let len = (budget / 8).max((EXCERPT_SECONDS * rate) as usize);
        let count = (budget / len).max(1);
        if samples.len() <= count * len {
            return Ok(vec![self]);
        }
        let cut = |start: usize| Signal::new(samples[start..][..len].to_vec(), rate);
        let excerpts = spread_starts(samples.len(), len, count)
            .into_iter()
            .map(cut)
            .collect::<Result<Vec<_>, _>>()?;
        let blank = Self { signal: Signal::new(Vec::new(), rate)?, ..self };
        Ok(excerpts.into_iter().map(|signal| Self { signal, ..blank.clone() }).collect())
    }

    pub(crate) fn checksum(&self) -> String {
        let mut hash = Sha256::new();
        for samples in self.signal.samples().chunks(1024) {
            hash.update(
                samples.iter().map(|value| value.to_le_bytes()).collect::<Vec<_>>().as_flattened(),
            );
        }
        hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
    }
}
