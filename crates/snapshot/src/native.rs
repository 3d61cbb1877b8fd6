//! The native part: a world in bincode. Nothing else here knows that format.

use physics_core::frozen::Frozen;
use physics_core::stored::ShapeDigest;
use physics_core::stored::v2::{self, State};
use physics_core::{Settings, World, WorldParts};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use crate::Error;
use crate::catalogue::{Catalogue, Reader, Writer};
use crate::stored::{Definitions, V1, V2};

/// Little-endian, with integers of variable length. Decoding follows the bytes that are there, so
/// a length that lies allocates little.
const CONFIG: bincode::config::Configuration = bincode::config::standard();

impl V2 {
    /// With its definitions written out.
    pub(crate) fn open(world: &World, shapes: &mut Writer) -> Self {
        let (state, definitions) = State::split(world.parts(), |shape| shapes.store(shape));
        let settings = Frozen::freeze(world.settings());
        Self { state, settings, definitions: Definitions::Written(definitions) }
    }

    /// With its definitions named by their digest.
    pub(crate) fn sealed(world: &World) -> Result<Self, Error> {
        let (state, definitions) = State::split(world.parts(), |shape| *shape.digest());
        let settings = Frozen::freeze(world.settings());
        Ok(Self { state, settings, definitions: Definitions::Sealed(digest(&definitions)?) })
    }

    /// Reads any version. It builds no shape, and checks no id or number.
    pub(crate) fn read(version: u32, bytes: &[u8]) -> Result<Self, Error> {
        match version {
            1 => {
                let (state, settings, definitions) = decode_parts::<V1>(bytes)?.migrate();
                Ok(Self { state, settings, definitions: Definitions::Written(definitions) })
            }
            2 => decode_parts(bytes),
            _ => Err(Error::Version(version)),
        }
    }
}

/// The definitions of `template`, for a state of it.
pub(crate) fn definitions_for(state: &State, template: &World) -> v2::Definitions<ShapeDigest> {
    State::split(template.parts(), |shape| *shape.digest()).1.for_joints_of(state)
}

/// The same, if they are those that a sealed state names.
pub(crate) fn unseal(
    state: &State,
    named: &[u8; 32],
    template: &World,
) -> Result<v2::Definitions<ShapeDigest>, Error> {
    let definitions = definitions_for(state, template);
    crate::policy::same("the world", [("definitions", digest(&definitions)? == *named)])?;
    Ok(definitions)
}

pub(crate) fn join<S>(
    state: State,
    definitions: v2::Definitions<S>,
    settings: Settings,
) -> Result<WorldParts<S>, Error> {
    let mismatch = || Error::codec("world", &"its rows and their definitions do not match");
    state.join(definitions, settings).ok_or_else(mismatch)
}

fn digest(definitions: &v2::Definitions<ShapeDigest>) -> Result<[u8; 32], Error> {
    Ok(Sha256::digest(encode_parts(definitions)?).into())
}

pub(crate) fn encode_parts(parts: &impl Serialize) -> Result<Vec<u8>, Error> {
    bincode::serde::encode_to_vec(parts, CONFIG).map_err(|cause| Error::codec("world", &cause))
}

/// Reads one value, and returns it with the bytes after it.
pub(crate) fn decode_start<T: DeserializeOwned>(bytes: &[u8]) -> Result<(T, &[u8]), Error> {
    let decoded = bincode::serde::decode_from_slice(bytes, CONFIG);
    let (value, used) = decoded.map_err(|cause| Error::codec("world", &cause))?;
    Ok((value, &bytes[used..]))
}

pub(crate) fn decode_parts<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Error> {
    let (parts, rest) = decode_start(bytes)?;
    rest.is_empty().then_some(parts).ok_or_else(|| Error::codec("world", &"bytes are left over"))
}

/// A world's native part with every shape in full, edge normals too. It has no envelope or
/// version: it is for comparing worlds, and for handing one to the same build.
pub fn world_to_inline(world: &World) -> Result<Vec<u8>, Error> {
    encode_parts(&V2::open(world, &mut Writer::new(&Catalogue::default())))
}

/// Reads what [`world_to_inline`] wrote, without a registry.
pub fn world_from_inline(bytes: &[u8]) -> Result<World, Error> {
    let V2 { state, settings, definitions } = decode_parts(bytes)?;
    let Definitions::Written(definitions) = definitions else {
        return Err(Error::codec("world", &"it is sealed, so its definitions are not written"));
    };
    let catalogue = Catalogue::default();
    let mut shapes = Reader::new(&catalogue);
    let parts = shapes.name(&join(state, definitions, settings.thaw())?)?;
    Ok(World::from_parts(shapes.build(&parts)?)?)
}
