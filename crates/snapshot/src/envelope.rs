//! The wire form: a CBOR map around the packed world and game. `docs/formats.md` describes it.

use physics_core::frozen::{Header, Mismatch};
use physics_core::{Frame, StateHash};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_bytes::{ByteArray, ByteBuf};
use sha2::{Digest, Sha256};
use shape_registry::{BatchDigest, BatchId};

use crate::cbor::{from_cbor, to_cbor};
use crate::stored::Settings;
use crate::{Error, packing};

/// The version of the states that an [`Engine`](crate::Engine) writes. It reads every earlier one too.
pub const FORMAT_VERSION: u32 = 2;
/// No larger state is written or read.
pub const MAX_STATE_BYTES: usize = 16 << 20;
/// Nor one whose world and game are larger than this once unpacked.
pub const MAX_UNPACKED_BYTES: usize = 32 << 20;

const MAX_ENGINE_VERSION_BYTES: usize = 128;

/// What an envelope holds of its world's settings. Each kind of world has its own, with a magic
/// and a series of versions.
pub(crate) trait Config: Serialize + DeserializeOwned + Copy {
    const MAGIC: &'static str;
    /// The version that is written. Each from 1 up to it is read.
    const VERSION: u32;
}

impl Config for Settings {
    const MAGIC: &'static str = "backtrack-state";
    const VERSION: u32 = FORMAT_VERSION;
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Envelope<C = Settings> {
    pub(crate) format: String,
    pub(crate) version: u32,
    pub(crate) frame: u32,
    pub(crate) engine_version: String,
    pub(crate) static_shape_batches: Vec<(ByteArray<8>, ByteArray<32>)>,
    pub(crate) world_config: C,
    pub(crate) runtime_state_hash: ByteArray<32>,
    pub(crate) native_bytes: u32,
    pub(crate) game_bytes: u32,
    pub(crate) digest: ByteArray<32>,
    pub(crate) packed: ByteBuf,
}

/// A state, out of its envelope.
#[derive(Clone)]
pub(crate) struct Contents<C = Settings> {
    /// Says how `native` is laid out, and how it is packed.
    pub(crate) version: u32,
    pub(crate) frame: Frame,
    pub(crate) engine_version: String,
    pub(crate) batches: Vec<(BatchId, BatchDigest)>,
    pub(crate) settings: C,
    pub(crate) runtime_hash: StateHash,
    pub(crate) native: Vec<u8>,
    pub(crate) game: Vec<u8>,
}

impl<C: Config> Contents<C> {
    /// Whether it comes from the same physics.
    pub(crate) fn check_engine(&self, version: &str) -> Result<(), Error> {
        if self.engine_version != version {
            return Err(Error::EngineVersion {
                theirs: self.engine_version.clone(),
                ours: version.into(),
            });
        }
        Ok(())
    }

    /// Whether it comes from a world with the same meshes and hulls.
    pub(crate) fn check_batches(&self, batches: &[(BatchId, BatchDigest)]) -> Result<(), Error> {
        (self.batches == batches).then_some(()).ok_or(Error::Batches)
    }

    /// Whether it records this frame and this exact hash.
    pub(crate) fn check_hash(&self, frame: Frame, hash: StateHash) -> Result<(), Error> {
        ((self.frame, self.runtime_hash) == (frame, hash)).then_some(()).ok_or(Error::RuntimeHash)
    }

    pub(crate) fn info(self) -> StateInfo {
        let [digest, native_digest] =
            [self.digest(), Sha256::digest(&self.native).into()].map(StateHash);
        StateInfo { frame: self.frame, engine_version: self.engine_version, digest, native_digest }
    }

    /// The state's identity. It is of the unpacked form, so no packing can change it.
    fn digest(&self) -> [u8; 32] {
        let sha = Sha256::new_with_prefix((self.native.len() as u64).to_le_bytes());
        sha.chain_update(&self.native).chain_update(&self.game).finalize().into()
    }

    pub(crate) fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let unpacked = [&self.native[..], &self.game].concat();
        check_size(unpacked.len() as u64, MAX_UNPACKED_BYTES)?;
        let bytes = to_cbor(
            "envelope",
            &Envelope {
                format: C::MAGIC.into(),
                version: self.version,
                frame: self.frame.0,
                engine_version: self.engine_version.clone(),
                static_shape_batches: self
                    .batches
                    .iter()
                    .map(|(id, digest)| (id.0.into(), digest.0.into()))
                    .collect(),
                world_config: self.settings,
                runtime_state_hash: self.runtime_hash.0.into(),
                native_bytes: self.native.len() as u32,
                game_bytes: self.game.len() as u32,
                digest: self.digest().into(),
                packed: packing::pack(self.version, &unpacked)?.into(),
            },
        )?;
        check_size(bytes.len() as u64, MAX_STATE_BYTES).map(|()| bytes)
    }

    pub(crate) fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let envelope = Envelope::<C>::read(bytes)?;
        let mut native = envelope.unpack()?;
        let contents = Self {
            version: envelope.version,
            frame: Frame(envelope.frame),
            engine_version: envelope.engine_version,
            batches: envelope
                .static_shape_batches
                .iter()
                .map(|(id, digest)| (BatchId(**id), BatchDigest(**digest)))
                .collect(),
            settings: envelope.world_config,
            runtime_hash: StateHash(*envelope.runtime_state_hash),
            game: native.split_off(envelope.native_bytes as usize),
            native,
        };
        (contents.digest() == *envelope.digest).then_some(contents).ok_or(Error::Digest)
    }
}

/// Whether the bytes claim to be a state of this kind of world, in a version that can be read.
fn check_header<C: Config>(bytes: &[u8]) -> Result<(), Error> {
    check_size(bytes.len() as u64, MAX_STATE_BYTES)?;
    match parse::<Header>(bytes)?.check(C::MAGIC, C::VERSION) {
        Ok(_) => Ok(()),
        Err(Mismatch::Format(cause)) => Err(Error::Envelope(cause)),
        Err(Mismatch::Version(version)) => Err(Error::Version(version)),
    }
}

fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Error> {
    from_cbor("envelope", bytes).map_err(|error| match error {
        Error::Codec { cause, .. } => Error::Envelope(cause),
        other => other,
    })
}

/// Whether the bytes claim to be a state of this kind of world.
#[cfg(feature = "rapier")]
pub(crate) fn is_of<C: Config>(bytes: &[u8]) -> bool {
    matches!(check_header::<C>(bytes), Ok(()) | Err(Error::Version(_)))
}

impl<C: Config> Envelope<C> {
    pub(crate) fn read(bytes: &[u8]) -> Result<Self, Error> {
        check_header::<C>(bytes)?;
        let envelope: Self = parse(bytes)?;
        if envelope.format != C::MAGIC
            || envelope.engine_version.len() > MAX_ENGINE_VERSION_BYTES
            || to_cbor("envelope", &envelope)? != bytes
        {
            return Err(Error::Envelope("its fields are out of order or out of range".into()));
        }
        Ok(envelope)
    }

    pub(crate) fn unpack(&self) -> Result<Vec<u8>, Error> {
        let length = u64::from(self.native_bytes) + u64::from(self.game_bytes);
        check_size(length, MAX_UNPACKED_BYTES)?;
        packing::unpack(self.version, &self.packed, length as usize)
    }
}

pub(crate) fn check_size(bytes: u64, limit: usize) -> Result<(), Error> {
    (bytes <= limit as u64).then_some(()).ok_or(Error::TooLarge { bytes, limit })
}

/// What a saved state says of itself.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct StateInfo {
    /// The frame that it claims. Only a load checks this.
    pub frame: Frame,
    /// See [`engine_version`](crate::engine_version).
    pub engine_version: String,
    /// Its identity: equal worlds and games have equal digests, however they were packed.
    pub digest: StateHash,
    /// The SHA-256 of its native part alone.
    pub native_digest: StateHash,
}

/// Checks a state's envelope and digest, without an engine.
pub fn inspect(bytes: &[u8]) -> Result<StateInfo, Error> {
    #[cfg(feature = "rapier")]
    if is_of::<crate::rapier::NoConfig>(bytes) {
        return Ok(Contents::<crate::rapier::NoConfig>::from_bytes(bytes)?.info());
    }
    Ok(<Contents>::from_bytes(bytes)?.info())
}
