//! Goldens: what each scene did when it was last blessed. They guard against change, and say
//! nothing of what is right.
//!
//! Each is an [insta](https://insta.rs) snapshot in `fixtures/golden`.

mod trace;

use std::fmt;
use std::path::{Path, PathBuf};

use physics_core::PHYSICS_REVISION;

use crate::{Error, Scene};
pub use trace::Trace;

/// Something that has a golden.
#[derive(Debug, Clone, Copy)]
pub enum Golden {
    /// A scene, on our physics.
    Ours(Scene),
    /// The benchmark's scene on plain Rapier, so that the baseline cannot be eased unseen.
    Stock,
    /// A game of ordinary bodies, which sleep and wake.
    Loft,
    /// A game of suspension, a character, a ragdoll, ropes and servos.
    Fair,
    /// A game in a `RapierWorld`.
    Rapier,
    /// What each built-in track is imported and cut into.
    Tracks,
}

/// How a run compares with its golden.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Verdict {
    /// They are the same.
    Same,
    /// There is no golden yet.
    New,
    /// The simulation differs.
    Moved {
        /// The first frame whose state is different.
        frame: u32,
        /// The [parts](race::Race::part_hashes) of the state that are different in it.
        parts: Vec<String>,
    },
    /// Every frame is the same, but not the text about them.
    Reworded {
        /// The run's first line that is different.
        line: String,
    },
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Same => write!(f, "same"),
            Self::New => write!(f, "has no golden"),
            Self::Moved { frame, parts } => {
                write!(f, "first differs at frame {frame}, in its {}", parts.join(" and "))
            }
            Self::Reworded { line } => write!(f, "has the same frames, but now says {line:?}"),
        }
    }
}

/// Where the repository keeps its goldens.
pub fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/golden")
}

impl Golden {
    /// Every golden.
    pub fn all() -> Vec<Self> {
        Scene::ALL
            .into_iter()
            .map(Self::Ours)
            .chain([Self::Loft, Self::Fair, Self::Stock, Self::Rapier, Self::Tracks])
            .collect()
    }

    /// The golden of this name.
    pub fn named(name: &str) -> Result<Self, Error> {
        Self::all().into_iter().find(|golden| golden.name().eq_ignore_ascii_case(name)).ok_or_else(
            || {
                let known = Self::all().iter().map(Self::name).collect::<Vec<_>>().join(", ");
                Error::UnknownScene { name: name.into(), known }
            },
        )
    }

    /// Its name on a command line, and its file's.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Ours(scene) => scene.name,
            Self::Loft => "loft",
            Self::Fair => "fair",
            Self::Stock => "stock",
            Self::Rapier => "rapier",
            Self::Tracks => "tracks",
        }
    }

    /// Simulates it.
    pub fn run(&self) -> Result<Trace, Error> {
        match self {
            Self::Ours(scene) => Trace::of_scene(scene),
            Self::Loft => Trace::of_loft(),
            Self::Fair => Trace::of_fair(),
            Self::Stock => Trace::of_stock(),
            Self::Rapier => Trace::of_rapier(),
            Self::Tracks => Trace::of_tracks(),
        }
    }

    /// Compares a run with the golden in `folder`.
    pub fn check(&self, run: &Trace, folder: &Path) -> Result<Verdict, Error> {
        Ok(self.read(folder)?.map_or(Verdict::New, |stored| run.compare(&stored)))
    }

    /// How a run compares with the golden in `folder`, and the text that would make it that golden.
    /// A run that has moved is refused, unless [`PHYSICS_REVISION`] has risen.
    pub fn bless(&self, run: &Trace, folder: &Path) -> Result<(Verdict, String), Error> {
        let stored = self.read(folder)?;
        let verdict = stored.as_ref().map_or(Verdict::New, |stored| run.compare(stored));
        if let Verdict::Moved { frame, .. } = verdict
            && stored.and_then(|stored| stored.revision()) >= Some(PHYSICS_REVISION)
        {
            return Err(Error::RevisionNotRaised {
                scene: self.name(),
                frame,
                revision: PHYSICS_REVISION,
            });
        }
        let snapshot =
            format!("---\nsource: crates/conformance/tests/conformance/golden.rs\n---\n{run}\n");
        Ok((verdict, snapshot))
    }

    fn read(&self, folder: &Path) -> Result<Option<Trace>, Error> {
        let path = self.path(folder);
        if !path.exists() {
            return Ok(None);
        }
        let snapshot =
            insta::Snapshot::from_file(&path).map_err(|cause| self.file_error(folder, &cause))?;
        let text = snapshot.as_text().ok_or_else(|| self.file_error(folder, &"it is not text"))?;
        Ok(Some(Trace(text.to_string())))
    }

    /// Its file in `folder`.
    pub fn path(&self, folder: &Path) -> PathBuf {
        folder.join(self.name()).with_extension("snap")
    }

    fn file_error(&self, folder: &Path, cause: &dyn fmt::Display) -> Error {
        Error::GoldenFile { path: self.path(folder), cause: cause.to_string() }
    }
}
