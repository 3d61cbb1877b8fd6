//! Reads a car's JSON, and the meshes that it names.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};

use physics_core::frozen::{Header, Mismatch};
use serde::Deserialize;
use serde_json::value::RawValue;
use track_collision::MaterialTable;
use track_collision::parsing::{self, Spelling};

use super::design::{Design, PartDef};
use super::error::{CarFault, count};
use super::mounts::Wanted;
use super::{CAR_VERSION, CarError, CarSpec, admit, mesh, spelling};

pub(super) const MAGIC: &str = "backtrack-car";
/// No larger car's file is read. The largest legal car takes about half of this.
pub const MAX_CAR_BYTES: usize = 4 << 20;

/// A car that may name meshes, and the files that those came from.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct CarFile {
    /// Admitted.
    pub car: CarSpec,
    /// Its meshes, and their external buffers.
    pub mesh_files: Vec<PathBuf>,
}

impl CarFile {
    /// Reads a car's file, and the meshes that it names in or under its folder.
    pub fn open(path: impl AsRef<Path>, materials: &MaterialTable) -> Result<Self, CarError> {
        let (path, mut bytes) = (path.as_ref(), Vec::new());
        std::fs::File::open(path)
            .and_then(|file| file.take(MAX_CAR_BYTES as u64 + 1).read_to_end(&mut bytes))
            .map_err(|cause| CarFault::File(cause.to_string()))?;
        Self::from_json(&bytes, path.parent().unwrap_or(path), materials)
    }

    /// The same for a file that has been read already.
    pub fn from_json(
        bytes: &[u8],
        folder: &Path,
        materials: &MaterialTable,
    ) -> Result<Self, CarError> {
        Self::read(bytes, mesh::Source::Folder(folder), materials)
    }

    /// The same, with no file system. `meshes` has each mesh's file, which must hold its own buffers,
    /// by the name that the car gives it.
    pub fn from_memory(
        bytes: &[u8],
        meshes: &BTreeMap<String, Vec<u8>>,
        materials: &MaterialTable,
    ) -> Result<Self, CarError> {
        Self::read(bytes, mesh::Source::Memory(meshes), materials)
    }

    fn read(
        bytes: &[u8],
        source: mesh::Source,
        materials: &MaterialTable,
    ) -> Result<Self, CarError> {
        let (mut design, mut mesh_files) = (parse(bytes)?, Vec::new());
        admit::check_roll(&design)?;
        spelling::respell(&mut design, materials);
        for at in 0..design.parts.len() {
            let Some(mesh) = design.parts[at].mesh.take() else { continue };
            let (wanted, part) = (Wanted::by(&design.parts[at], &design), &mut design.parts[at]);
            let files = mesh::fill(part, &mesh, &wanted, source);
            mesh_files.extend(files.map_err(|fault| fault.in_part(&part.name))?);
        }
        Ok(Self { car: CarSpec::new(design, materials)?, mesh_files })
    }
}

pub(super) fn parse(bytes: &[u8]) -> Result<Design, CarError> {
    count("bytes in the file", bytes.len(), 0, MAX_CAR_BYTES)?;
    let text = parsing::text(bytes);
    let syntax = |cause| CarFault::Syntax(parsing::describe(&cause));
    let header: Header = parsing::json(&text, Spelling::Loose).map_err(syntax)?;
    header.check(MAGIC, CAR_VERSION).map_err(|mismatch| match mismatch {
        Mismatch::Format(cause) => CarFault::Syntax(cause),
        Mismatch::Version(found) => CarFault::Version { found, expected: CAR_VERSION },
    })?;
    parsing::json(&text, Spelling::Loose)
        .map_err(|cause| CarError { part: unreadable_part(&text), fault: syntax(cause) })
}

/// The name of the first part that cannot be read by itself.
fn unreadable_part(text: &str) -> Option<String> {
    #[derive(Deserialize)]
    struct Outline {
        parts: Vec<Box<RawValue>>,
    }
    #[derive(Deserialize)]
    struct Named {
        name: String,
    }

    let Outline { parts } = parsing::json(text, Spelling::Loose).ok()?;
    let part =
        parts.iter().find(|part| parsing::json::<PartDef>(part.get(), Spelling::Loose).is_err())?;
    parsing::json(part.get(), Spelling::Loose).ok().map(|Named { name }| name)
}
