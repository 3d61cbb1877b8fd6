use std::sync::Arc;

use physics_core::RapierWorld;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::native::Native;
use super::shapes::{self, Shapes};
use super::{NoConfig, RapierRegistry, policy, rapier_engine_version};
use crate::envelope::{Config, Contents};
use crate::native::{decode_parts, encode_parts};
use crate::{Error, Policy, cbor};

/// An [`Engine`](crate::Engine) for a plain Rapier world.
///
/// Play by changing its two fields. Keep controllers, such as a vehicle's, in the game. A clone is
/// the same engine.
#[derive(Debug, Clone)]
pub struct RapierEngine<G> {
    /// The physics.
    pub world: RapierWorld,
    /// All else that affects a later frame.
    pub game: G,
    origin: Arc<Origin>,
}

/// What was fixed when an engine was made. Its address is the engine's identity.
#[derive(Debug)]
struct Origin {
    template: RapierWorld,
    policy: Policy,
    shapes: Shapes,
    version: String,
}

impl Origin {
    /// Before its first step, all of a world is an edit. But every peer has built that world too.
    fn is_start(&self, native: &[u8]) -> bool {
        let start = Native::of(&self.template, &self.shapes).and_then(|start| encode_parts(&start));
        start.is_ok_and(|start| start == native)
    }
}

/// A typed copy in memory, for rolling back. Only the [`RapierEngine`] that made it accepts it.
#[derive(Debug)]
pub struct RapierState<G>(RapierEngine<G>);

impl<G> RapierEngine<G> {
    /// Takes a world that has been built. With a registry, its meshes, hulls, height fields, voxels
    /// and compounds are saved by reference. Without one, they are saved in full.
    pub fn new(
        world: RapierWorld,
        game: G,
        policy: Policy,
        registry: Option<&RapierRegistry>,
    ) -> Result<Self, Error> {
        let shapes = shapes::register(&world.colliders, registry)?;
        let origin =
            Origin { template: world.clone(), policy, shapes, version: rapier_engine_version() };
        Ok(Self { world, game, origin: Arc::new(origin) })
    }

    /// Whether [`load_own_state`](Self::load_own_state) would accept this state.
    pub fn is_own(&self, state: &RapierState<G>) -> bool {
        Arc::ptr_eq(&self.origin, &state.0.origin)
    }
}

impl<G: Clone> RapierEngine<G> {
    /// Copies the world and the game, at any time. It changes neither.
    pub fn save_state(&self) -> RapierState<G> {
        let _span = tracing::trace_span!("save", frame = self.world.frame().0).entered();
        RapierState(self.clone())
    }

    /// Goes back, or forward, to one of its own states.
    pub fn load_own_state(&mut self, state: &RapierState<G>) -> Result<(), Error> {
        let _span = tracing::trace_span!("load", frame = state.0.world.frame().0).entered();
        self.is_own(state).then(|| self.clone_from(&state.0)).ok_or(Error::NotOwn)
    }
}

impl<G: Serialize> RapierEngine<G> {
    /// The present state, for [`load_trusted_state`](Self::load_trusted_state) on a peer of the same
    /// build. It is not a stored format.
    ///
    /// Edits since the last step are carried, but for two kinds, which give [`Error::EditPending`]:
    /// adding, removing, enabling or disabling a joint, and changing an older collider that has a
    /// registered shape or one of our meshes. It also fails for a world that breaks the policy, and
    /// for the same games as [`Engine::to_bytes`](crate::Engine::to_bytes).
    ///
    /// Equal states may give other bytes on another CPU. Compare them by the world's exact hash, or
    /// by the digest from [`inspect`](crate::inspect).
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let _span = tracing::debug_span!("encode", frame = self.world.frame().0).entered();
        let Self { world, game, origin } = self;
        let parts = Native::of(world, &origin.shapes)?;
        let native = encode_parts(&parts)?;
        parts.lost.filter(|_| !origin.is_start(&native)).map_or(Ok(()), Err)?;
        policy::check(origin.policy, world, &origin.template, &origin.shapes)?;
        let contents = Contents {
            version: NoConfig::VERSION,
            frame: world.frame(),
            engine_version: origin.version.clone(),
            batches: origin.shapes.batches.clone(),
            settings: NoConfig,
            runtime_hash: world.exact_hash(),
            native,
            game: cbor::encode_game(game)?,
        };
        contents.to_bytes()
    }
}

impl<G: DeserializeOwned> RapierEngine<G> {
    /// Loads a state from a peer that you trust. On error the engine is unchanged.
    ///
    /// It refuses bytes that are damaged, or are of another build, track, settings or topology. But
    /// Rapier's private indices cannot be checked, and its solver trusts them: bytes that were
    /// forged, digest and all, can make it panic or corrupt memory.
    pub fn load_trusted_state(&mut self, bytes: &[u8]) -> Result<(), Error> {
        let _span = tracing::debug_span!("trusted_load", bytes = bytes.len()).entered();
        let (origin, contents) = (&*self.origin, Contents::<NoConfig>::from_bytes(bytes)?);
        contents.check_engine(&origin.version)?;
        contents.check_batches(&origin.shapes.batches)?;
        let parts: Native = decode_parts(&contents.native)?;
        let game = cbor::decode_game(&contents.game)?;
        if parts.settings != *origin.template.settings() {
            return Err(Error::Settings);
        }
        let world = match parts.lost {
            Some(_) if origin.is_start(&contents.native) => origin.template.clone(),
            Some(_) => return Err(Error::OtherStart),
            None => parts.build(&origin.shapes)?,
        };
        policy::check(origin.policy, &world, &origin.template, &origin.shapes)?;
        contents.check_hash(world.frame(), world.exact_hash())?;
        (self.world, self.game) = (world, game);
        Ok(())
    }
}

impl<G> RapierState<G> {
    /// The world as it was saved.
    pub fn world(&self) -> &RapierWorld {
        &self.0.world
    }

    /// The game as it was saved.
    pub fn game(&self) -> &G {
        &self.0.game
    }

    /// Its [bytes](RapierEngine::to_bytes).
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error>
    where
        G: Serialize,
    {
        self.0.to_bytes()
    }
}
