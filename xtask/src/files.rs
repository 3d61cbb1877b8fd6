//! Files that are read only up to a limit, and written whole or not at all.

use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

pub(crate) fn read(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let (mut bytes, name) = (Vec::new(), path.display());
    let read =
        File::open(path).and_then(|file| file.take(limit as u64 + 1).read_to_end(&mut bytes));
    ensure!(
        read.with_context(|| name.to_string())? <= limit,
        "{name}: it is over the limit of {limit} bytes"
    );
    Ok(bytes)
}

/// Fails now if [`write()`] would, before long work is spent on the content.
pub(crate) fn check_writable(path: &Path) -> Result<()> {
    beside(path).map(drop).with_context(|| path.display().to_string())
}

/// Refuses two paths to one file, of which a write would lose one's content.
pub(crate) fn check_apart(a: &Path, b: &Path) -> Result<()> {
    let whole = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path));
    ensure!(whole(a)? != whole(b)?, "{}: one file is named for two jobs", b.display());
    Ok(())
}

/// Whatever goes wrong, `path` holds all of its old content or all of the new.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let written = beside(path).and_then(|mut file| {
        file.write_all(bytes)?;
        file.as_file().sync_all()?;
        Ok(file.persist(path).map(drop)?)
    });
    written.with_context(|| path.display().to_string())
}

fn beside(path: &Path) -> Result<NamedTempFile> {
    ensure!(!path.exists() || path.is_file(), "it is not an ordinary file");
    let is_folder = path.to_string_lossy().ends_with(std::path::is_separator);
    let folder = path.parent().filter(|_| !is_folder).context("it names no file")?;
    // Not by `tempfile_in`, whose files only their owner may read.
    Ok(tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?)
}
