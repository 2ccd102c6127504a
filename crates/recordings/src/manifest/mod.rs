//! Lists of recordings with their labels.

mod columns;
pub(crate) mod folder;
mod write;

use std::path::{Path, PathBuf};

use signals::FaultOrders;

use crate::error::{Error, Result};
use crate::recording::{Loaded, Selection, load};

/// A list of recordings, with what is known about each.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Manifest {
    /// The recordings, in the order of the rows.
    pub entries: Vec<Entry>,
}

/// One recording of a manifest.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Entry {
    /// The file as the manifest writes it.
    pub file: String,
    /// Where the file is.
    pub path: PathBuf,
    /// Its class.
    pub label: Option<String>,
    /// Its channel and rate, where the file does not say.
    pub selection: Selection,
    /// The physical bearing.
    pub specimen: Option<String>,
    /// The operating condition, such as a load or a speed.
    pub condition: Option<String>,
    /// The shaft's speed in turns a minute.
    pub rpm: Option<f64>,
    /// The bearing's fault orders.
    pub orders: Option<FaultOrders>,
}

impl Manifest {
    /// Reads a CSV with one row a recording, or a folder with one subfolder a class.
    ///
    /// The recordings themselves are opened by [`Entry::load`].
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        if path.is_dir() {
            return Ok(Self { entries: folder::classes(path)? });
        }
        Self::from_bytes(&crate::table::read(path).map_err(|cause| Error::new(path, cause))?, path)
    }

    /// Reads a CSV that is already in memory, as if it stood at `path`.
    pub fn from_bytes(bytes: &[u8], path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        match columns::parse(bytes, path) {
            Ok(entries) => Ok(Self { entries }),
            Err(cause) => Err(Error::new(path, cause)),
        }
    }
}

impl Entry {
    /// Reads the recording.
    pub fn load(&self) -> Result<Loaded> {
        load(&self.path, &self.selection)
    }
}
