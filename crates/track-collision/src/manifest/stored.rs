//! A manifest as JSON. `docs/formats.md` describes it.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::{Collision, MANIFEST_VERSION, ManifestId, Region, TrackManifest};
use crate::{Course, Rejection};

const MAGIC: &str = "backtrack-track-manifest";

/// What every version starts with.
#[derive(Deserialize)]
struct Header {
    format: String,
    version: u32,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Version1<'a> {
    format: Cow<'a, str>,
    version: u32,
    regions: Cow<'a, [Region]>,
    collision: Option<Cow<'a, Collision>>,
    course: Cow<'a, Course>,
}

impl TrackManifest {
    /// The form to store or send. [`Track::admit`](crate::Track::admit) reads it.
    pub fn to_bytes(&self) -> Vec<u8> {
        let stored = Version1 {
            format: MAGIC.into(),
            version: MANIFEST_VERSION,
            regions: Cow::Borrowed(&self.regions),
            collision: Some(Cow::Borrowed(&self.collision)),
            course: Cow::Borrowed(&self.course),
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
        let stored: Version1 = serde_json::from_slice(bytes).map_err(malformed)?;
        let collision = stored.collision.ok_or(Rejection::CollisionMissing)?.into_owned();
        let manifest =
            Self::new(stored.regions.into_owned(), collision, stored.course.into_owned());
        if manifest.id != expected {
            return Err(Rejection::Digest { found: manifest.id.digest, expected: expected.digest });
        }
        Ok(manifest)
    }
}
