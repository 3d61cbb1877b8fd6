//! Files are read only up to a limit. They are written in one way: never onto an input or another
//! output, through symbolic links, with the mode that they had, and whole or not at all.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use same_file::Handle;
use tempfile::NamedTempFile;

/// Linux gives up after as many.
const MAX_LINKS: usize = 40;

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

/// The files that one command uses. No output may be any of the others.
#[derive(Default)]
pub(crate) struct Claims {
    inputs: Vec<PathBuf>,
    outputs: Vec<PathBuf>,
}

/// A file that may be written.
pub(crate) struct Destination {
    /// As the user gave it.
    name: PathBuf,
    /// With no link left in it.
    target: PathBuf,
}

impl Claims {
    pub(crate) fn on_inputs(inputs: impl IntoIterator<Item = PathBuf>) -> Self {
        Self { inputs: inputs.into_iter().collect(), outputs: Vec::new() }
    }

    /// Fails now if a write would, before long work is spent on the content.
    pub(crate) fn output(&mut self, name: &Path) -> Result<Destination> {
        self.claim(name).with_context(|| name.display().to_string())
    }

    fn claim(&mut self, name: &Path) -> Result<Destination> {
        ensure!(!name.exists() || name.is_file(), "it is not an ordinary file");
        let target = resolve(name)?;
        if let Some(input) = self.inputs.iter().find(|input| is_same(input, &target)) {
            bail!("one file is named for two jobs: writing it would destroy {}", input.display());
        }
        ensure!(
            !self.outputs.iter().any(|other| is_same(other, &target)) && !is_printed_to(&target),
            "one file is named for two jobs: another output goes there"
        );
        let destination = Destination { name: name.into(), target: target.clone() };
        destination.stage(&[])?;
        self.outputs.push(target);
        Ok(destination)
    }
}

/// Replaces no file until the content of each is safely on its disk.
pub(crate) fn write<'a>(
    outputs: impl IntoIterator<Item = (&'a Destination, Vec<u8>)>,
) -> Result<()> {
    let staged = outputs.into_iter().map(|(destination, bytes)| {
        Ok((destination, destination.stage(&bytes).with_context(|| destination.label())?))
    });
    for (destination, file) in staged.collect::<Result<Vec<_>>>()? {
        file.persist(&destination.target).with_context(|| destination.label())?;
    }
    Ok(())
}

impl Destination {
    fn label(&self) -> String {
        self.name.display().to_string()
    }

    /// A file beside it, ready to take its place.
    fn stage(&self, bytes: &[u8]) -> Result<NamedTempFile> {
        let folder = self.target.parent().context("it names no file")?;
        let mut file = if self.target.exists() {
            // A rename would replace even a file that is protected from writing.
            let old = File::options().write(true).open(&self.target)?.metadata()?;
            let file = NamedTempFile::new_in(folder)?;
            keep_owner(file.as_file(), &old);
            file.as_file().set_permissions(old.permissions())?;
            file
        } else {
            // Not by `new_in`, whose files only their owner may read.
            tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?
        };
        file.write_all(bytes)?;
        file.as_file().sync_all()?;
        Ok(file)
    }
}

/// As far as we may: only root can give a file away.
#[cfg(unix)]
fn keep_owner(file: &File, old: &fs::Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    fchown(file, None, Some(old.gid())).and_then(|()| fchown(file, Some(old.uid()), None)).ok();
}

#[cfg(not(unix))]
fn keep_owner(_: &File, _: &fs::Metadata) {}

/// Where a path leads, even by a link to a file that does not exist yet.
fn resolve(name: &Path) -> Result<PathBuf> {
    let mut path = Path::new(".").join(name);
    for _ in 0..MAX_LINKS {
        // A path's parts leave out a last "/" or "/.", with which it names a folder.
        let is_last = |file: &&std::ffi::OsStr| {
            path.as_os_str().as_encoded_bytes().ends_with(file.as_encoded_bytes())
        };
        let (folder, file) =
            path.parent().zip(path.file_name().filter(is_last)).context("it names no file")?;
        match fs::read_link(&path) {
            Ok(target) => path = folder.join(target),
            Err(_) => return Ok(folder.canonicalize()?.join(file)),
        }
    }
    bail!("its symbolic links never end")
}

/// By identity if both exist, which sees through hard links too, and else by name.
fn is_same(a: &Path, b: &Path) -> bool {
    let ignores_case = cfg!(any(windows, target_os = "macos"));
    // Opening a pipe could block for ever.
    (a.is_file() && b.is_file() && same_file::is_same_file(a, b).unwrap_or(false))
        || a == b
        || ignores_case && a.as_os_str().eq_ignore_ascii_case(b)
}

/// Whether the shell has sent standard output or standard error there.
fn is_printed_to(path: &Path) -> bool {
    let streams = [Handle::stdout(), Handle::stderr()];
    Handle::from_path(path).is_ok_and(|file| streams.iter().flatten().any(|stream| *stream == file))
}
