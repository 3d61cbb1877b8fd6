//! Puts the npm package together.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use serde::Deserialize;
use tempfile::TempDir;

use super::copy_files;
use crate::build::{Platform, build, workspace};
use crate::tool;

/// The package's files, in a folder that goes when this does.
pub(super) struct Package(TempDir);

impl Package {
    pub(super) fn build() -> Result<Self> {
        let module = build("web", "web", &Platform::Web)?.join("web.wasm");
        let glue = build("web-glue", "unoptimised", &Platform::Here)?.join("web-glue");
        let package = Self(tempfile::tempdir()?);
        tool::output(Command::new(glue).arg(module).arg(package.folder()), &[])?;
        copy_files(&workspace().join("crates/web/package"), package.folder())?;
        for (folder, name) in
            [("crates/web", "README.md"), ("", "LICENSE-APACHE"), ("", "LICENSE-MIT")]
        {
            fs::copy(workspace().join(folder).join(name), package.folder().join(name))?;
        }
        Ok(package)
    }

    pub(super) fn folder(&self) -> &Path {
        self.0.path()
    }

    /// As npm gives it.
    pub(super) fn tarball_name() -> Result<String> {
        #[derive(Deserialize)]
        struct Manifest {
            name: String,
            version: String,
        }
        let Manifest { name, version } = serde_json::from_slice(&fs::read(
            workspace().join("crates/web/package/package.json"),
        )?)?;
        Ok(format!("{name}-{version}.tgz"))
    }

    /// Returns the tarball, which lies in its folder.
    pub(super) fn pack(&self, npm: &OsStr) -> Result<PathBuf> {
        tool::output(Command::new(npm).current_dir(self.folder()).arg("pack"), &[])?;
        Ok(self.folder().join(Self::tarball_name()?))
    }
}
