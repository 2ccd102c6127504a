use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use bearingdx::recordings::Manifest;

/// Refuses, before any work, outputs that are inputs, that are each other, or whose folder is missing.
pub(crate) fn protect(
    outputs: &[Option<&PathBuf>],
    inputs: &[Option<&PathBuf>],
    manifest: &Manifest,
) -> Result<()> {
    let outputs: Vec<_> =
        outputs.iter().flatten().map(std::path::absolute).collect::<Result<_, _>>()?;
    for (index, output) in outputs.iter().enumerate() {
        let mut inputs = inputs
            .iter()
            .flatten()
            .copied()
            .chain(manifest.entries.iter().map(|entry| &entry.path));
        let is_same = |input: &PathBuf| {
            input.is_file() && same_file::is_same_file(input, output).unwrap_or(false)
        };
        if output.is_file() && inputs.any(is_same) {
            bail!("{} is an input, and will not be overwritten", output.display());
        } else if outputs[..index].contains(output) {
            bail!("{} is given for two outputs", output.display());
        } else if output.is_dir() || !output.parent().is_some_and(Path::is_dir) {
            bail!("{} is not a file in a folder that exists", output.display());
        }
    }
    Ok(())
}
