mod values;

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

use super::v1::{Collision, Course, Region};
use crate::Rejection;

/// The SHA-256 of a manifest's content, whatever its spacing or how its numbers are written. It
/// displays, parses and serialises as 64 hexadecimal digits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Digest(#[serde(with = "hex")] pub [u8; 32]);

impl Digest {
    /// `docs/formats.md` gives the order of the bytes.
    pub(super) fn of(regions: &[Region], collision: &Collision, course: &Course) -> Self {
        let mut feed = Feed(Sha256::new());
        feed.list(regions, |feed, Region { key, node_name, mesh }| {
            feed.text(&key.material)
                .bytes(key.node_index.to_le_bytes())
                .text(node_name)
                .points(&mesh.vertices);
            feed.list(&mesh.triangles, |feed, triangle| {
                feed.bytes(triangle.map(u32::to_le_bytes).as_flattened())
            })
        });
        feed.bytes(collision.ground_cell_m.to_le_bytes());
        feed.list(&collision.wall_strips, |feed, strip| {
            feed.text(&strip.mesh_node).list(&strip.rings, |feed, ring| feed.points(ring));
            feed.bytes(strip.tolerance_m.to_le_bytes())
        });
        feed.list(&collision.single_collider_nodes, |feed, name| feed.text(name));
        feed.bytes(values::bytes(course));
        Self(feed.0.finalize().into())
    }

    /// Of a frozen type's values: neither the order of fields, nor a field that is null, counts.
    // Shared with `race`. It is no part of the API.
    #[doc(hidden)]
    pub fn of_values(value: &impl Serialize) -> Self {
        Self(Sha256::digest(values::bytes(value)).into())
    }
}

struct Feed(Sha256);

impl Feed {
    fn bytes(&mut self, bytes: impl AsRef<[u8]>) -> &mut Self {
        self.0.update(bytes);
        self
    }

    fn list<T>(
        &mut self,
        items: &[T],
        add: impl for<'a> Fn(&'a mut Self, &T) -> &'a mut Self,
    ) -> &mut Self {
        items
            .iter()
            .fold(self.bytes((items.len() as u64).to_le_bytes()), |feed, item| add(feed, item))
    }

    fn text(&mut self, text: &str) -> &mut Self {
        self.bytes((text.len() as u64).to_le_bytes()).bytes(text)
    }

    fn point(&mut self, point: &[f32; 3]) -> &mut Self {
        self.bytes(point.map(f32::to_le_bytes).as_flattened())
    }

    fn points(&mut self, points: &[[f32; 3]]) -> &mut Self {
        self.list(points, Self::point)
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for Digest {
    type Err = Rejection;

    fn from_str(text: &str) -> Result<Self, Rejection> {
        hex::FromHex::from_hex(text)
            .map(Self)
            .map_err(|_| Rejection::Malformed("a digest is 64 hexadecimal digits".into()))
    }
}
