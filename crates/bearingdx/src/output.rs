//! Writing files whole.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use crate::{Error, Result};

/// Writes a file whole or not at all: into a temporary file beside it, which is synced and then
/// renamed. A failure or a crash leaves any old file as it was.
pub fn write_whole(
    path: impl AsRef<Path>,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    let path = path.as_ref();
    replace(path, write).map_err(|cause| Error::File { path: path.into(), cause })
}

fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let fill = |file: &fs::File| {
        let mut writer = BufWriter::new(file);
        write(&mut writer)?;
        writer.flush()
    };
    let old = fs::metadata(path).ok();
    // A device or a pipe is written to, never replaced.
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return fill(&fs::OpenOptions::new().write(true).open(path)?);
    }
    // A link keeps pointing at the file.
    let path = if old.is_some() { fs::canonicalize(path)? } else { std::path::absolute(path)? };
    let create = |name: &Path| fs::File::create_new(name);
    let temporary = tempfile::Builder::new().make_in(path.parent().unwrap_or(&path), create)?;
    if let Some(old) = old {
        temporary.as_file().set_permissions(old.permissions())?;
    }
    fill(temporary.as_file())?;
    temporary.as_file().sync_all()?;
    temporary.persist(path)?;
    Ok(())
}
