//! A manifest as JSON. `docs/formats.md` describes it.

use physics_core::frozen::{Frozen, Header, Mismatch};

use super::{Digest, MANIFEST_VERSION, ManifestId, TrackManifest, v1};
use crate::Rejection;
use crate::parsing::{self, Spelling};

const MAGIC: &str = "backtrack-track-manifest";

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
        let malformed = |cause| Rejection::Malformed(parsing::describe(&cause));
        let text = parsing::text(bytes);
        let header: Header = parsing::json(&text, Spelling::Loose).map_err(malformed)?;
        let version = header.check(MAGIC, MANIFEST_VERSION).map_err(|mismatch| match mismatch {
            Mismatch::Format(cause) => Rejection::Malformed(cause),
            Mismatch::Version(found) => Rejection::Version { found, expected: MANIFEST_VERSION },
        })?;
        if version != expected.version {
            return Err(Rejection::Version { found: version, expected: expected.version });
        }
        let v1::Manifest { format: _, version: _, regions, collision, course } =
            parsing::json(&text, Spelling::Loose).map_err(malformed)?;
        let collision = collision.ok_or(Rejection::CollisionMissing)?;
        let id = ManifestId { version, digest: Digest::of(&regions, &collision, &course) };
        if id != expected {
            return Err(Rejection::Digest { found: id.digest, expected: expected.digest });
        }
        Ok(Self { regions: regions.thaw(), collision: collision.thaw(), course: course.thaw(), id })
    }
}
