//! A manifest as JSON. `docs/formats.md` describes it.

use physics_core::frozen::Frozen;
use serde::Deserialize;

use super::{Digest, MANIFEST_VERSION, ManifestId, TrackManifest, v1};
use crate::Rejection;

const MAGIC: &str = "backtrack-track-manifest";

/// What every version starts with.
#[derive(Deserialize)]
struct Header {
    format: String,
    version: u32,
}

impl TrackManifest {
    /// The form to store or send. [`Track::admit`](crate::Track::admit) reads it.
    pub fn to_bytes(&self) -> Vec<u8> {
        let Self { regions, collision, course, id: _ } = self;
        let stored = v1::Manifest {
            format: MAGIC.into(),
            version: MANIFEST_VERSION,
            regions: Frozen::freeze(regions),
            collision: Some(Frozen::freeze(collision)),
            course: Frozen::freeze(course),
        };
        serde_json::to_vec(&stored).expect("a manifest is plain data")
    }

    pub(crate) fn from_bytes(bytes: &[u8], expected: ManifestId) -> Result<Self, Rejection> {
        let malformed = |cause: serde_json::Error| Rejection::Malformed(cause.to_string());
        let header: Header = serde_json::from_slice(bytes).map_err(malformed)?;
        if header.format != MAGIC {
            return Err(Rejection::Malformed(format!("its format is not {MAGIC}")));
        }
        if let Some(expected) =
            [MANIFEST_VERSION, expected.version].into_iter().find(|&v| v != header.version)
        {
            return Err(Rejection::Version { found: header.version, expected });
        }
        let v1::Manifest { format: _, version, regions, collision, course } =
            serde_json::from_slice(bytes).map_err(malformed)?;
        let collision = collision.ok_or(Rejection::CollisionMissing)?;
        let id = ManifestId { version, digest: Digest::of(&regions, &collision, &course) };
        if id != expected {
            return Err(Rejection::Digest { found: id.digest, expected: expected.digest });
        }
        Ok(Self { regions: regions.thaw(), collision: collision.thaw(), course: course.thaw(), id })
    }
}
