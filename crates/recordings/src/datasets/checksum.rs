use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use sha2::{Digest, Sha256};

use crate::error::{Error, Result};

/// The SHA-256 of what is left in `reader`, in lower-case hexadecimal.
pub(super) fn of_reader(reader: impl Read) -> io::Result<String> {
    let (mut reader, mut hash) = (BufReader::with_capacity(1 << 16, reader), Sha256::new());
    while let bytes @ [_, ..] = reader.fill_buf()? {
        hash.update(bytes);
        let length = bytes.len();
        reader.consume(length);
    }
    Ok(hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
}

pub(super) fn of_file(path: &Path) -> Result<String> {
    File::open(path).and_then(of_reader).map_err(|error| Error::new(path, error))
}
