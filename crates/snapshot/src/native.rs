//! The native part: a world's state in bincode. Nothing else here knows that format.

use std::convert::Infallible;

use physics_core::frozen::Frozen;
use physics_core::{Shape, World, WorldParts};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::shapes::{Shapes, Wire};
use crate::stored::{V1, V2};
use crate::{Error, FORMAT_VERSION};

/// Little-endian, with integers of variable length. Decoding follows the bytes that are there, so
/// a length that lies allocates little.
const CONFIG: bincode::config::Configuration = bincode::config::standard();

/// A world in the version that it was written in. It serialises as that version does.
#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum Stored {
    V1(V1),
    V2(V2),
}

impl Stored {
    pub(crate) fn read(version: u32, bytes: &[u8]) -> Result<Self, Error> {
        match version {
            1 => decode_parts(bytes).map(Self::V1),
            2 => decode_parts(bytes).map(Self::V2),
            _ => Err(Error::Version(version)),
        }
    }

    fn migrate(self) -> V2 {
        match self {
            Self::V1(world) => world.into(),
            Self::V2(world) => world,
        }
    }
}

/// Writes [`FORMAT_VERSION`].
pub(crate) fn encode(world: &World, to_wire: impl Fn(&Shape) -> Wire) -> Result<Vec<u8>, Error> {
    let Ok(parts) = world.parts().try_map_shapes(|shape| Ok::<_, Infallible>(to_wire(shape)));
    encode_parts(&V2::freeze(&parts))
}

pub(crate) fn encode_parts(parts: &impl Serialize) -> Result<Vec<u8>, Error> {
    bincode::serde::encode_to_vec(parts, CONFIG).map_err(|cause| Error::codec("world", &cause))
}

/// Reads any version. It builds no shape, and checks no id or number.
pub(crate) fn decode(version: u32, bytes: &[u8]) -> Result<WorldParts<Wire>, Error> {
    Ok(Stored::read(version, bytes)?.migrate().thaw())
}

pub(crate) fn decode_parts<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Error> {
    match bincode::serde::decode_from_slice(bytes, CONFIG) {
        Ok((parts, used)) if used == bytes.len() => Ok(parts),
        Ok(_) => Err(Error::codec("world", &"bytes are left over")),
        Err(cause) => Err(Error::codec("world", &cause)),
    }
}

/// Resolves the shapes, checks every id and number, and derives the masses afresh.
pub(crate) fn build(parts: &WorldParts<Wire>, shapes: &Shapes) -> Result<World, Error> {
    Ok(World::from_parts(parts.try_map_shapes(|wire| shapes.resolve(wire))?)?)
}

/// A world's native part with every shape in full, edge normals too. It has no envelope or
/// version: it is for comparing worlds, and for handing one to the same build.
pub fn world_to_inline(world: &World) -> Result<Vec<u8>, Error> {
    encode(world, |shape| Wire::Inline(shape.def()))
}

/// Reads what [`world_to_inline`] wrote, without a registry.
pub fn world_from_inline(bytes: &[u8]) -> Result<World, Error> {
    let parts = decode(FORMAT_VERSION, bytes)?;
    build(&parts, &Shapes::register(&World::new(*parts.settings())?, None)?)
}
