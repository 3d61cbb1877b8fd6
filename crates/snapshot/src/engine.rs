use std::sync::Arc;

use physics_core::World;

use serde::Serialize;

use crate::catalogue::{Catalogue, Writer};
use crate::envelope::Contents;
use crate::foreign::check_masses;
use crate::shapes::Shapes;
use crate::stored::{self, Definitions, V2};
use crate::{Error, FORMAT_VERSION, Policy, Registry, cbor, engine_version, native};

/// A world and a game's state, with what is needed to save and load them.
///
/// Play by changing its two fields. To start on another world, make a new engine, which refuses
/// all the old one's [own states](OwnState). A clone is the same engine, and accepts them.
#[derive(Debug, Clone)]
pub struct Engine<G> {
    /// The physics.
    pub world: World,
    /// All else that affects a later frame.
    pub game: G,
    pub(crate) origin: Arc<Origin>,
}

/// What was fixed when an engine was made. Its address is the engine's identity.
#[derive(Debug)]
pub(crate) struct Origin {
    pub(crate) template: World,
    pub(crate) policy: Policy,
    pub(crate) registered: Shapes,
    pub(crate) catalogue: Catalogue,
    pub(crate) version: String,
}

impl Origin {
    /// The stored form of a world, if a load would accept it.
    fn store(&self, world: &World) -> Result<V2, Error> {
        if world.settings() != self.template.settings() {
            return Err(Error::Settings);
        }
        let mut shapes = Writer::new(&self.catalogue);
        let stored = match self.policy {
            Policy::Sealed => V2::sealed(world)?,
            Policy::Open(_) => V2::open(world, &mut shapes),
        };
        self.policy.check_counts(world.parts(), shapes.new_sizes, &self.template)?;
        world.parts().check()?;
        self.policy.check(world, &self.template)?;
        if let Definitions::Sealed(digest) = &stored.definitions {
            native::unseal(&stored.state, digest, &self.template)?;
        }
        check_masses(world).map(|()| stored)
    }
}

/// A typed copy in memory, for rolling back. Only an engine makes one, and only that engine
/// accepts it, so loading it needs no checks. It keeps the engine's shapes registered.
///
/// It cannot be forged:
///
/// ```compile_fail,E0423
/// fn forge(engine: snapshot::Engine<()>) -> snapshot::OwnState<()> {
///     snapshot::OwnState(engine)
/// }
/// ```
#[derive(Debug)]
pub struct OwnState<G>(Engine<G>);

impl<G> Engine<G> {
    /// Takes a world that has been built. With a registry, its meshes and hulls are saved by
    /// reference, and released when the engine is dropped. Without one, an open world's are saved in
    /// full.
    pub fn new(
        world: World,
        game: G,
        policy: Policy,
        registry: Option<&Registry>,
    ) -> Result<Self, Error> {
        let registered = Shapes::register(&world, registry)?;
        let catalogue = Catalogue::new(&world, &registered)?;
        let (template, version) = (world.clone(), engine_version());
        let origin = Origin { template, policy, registered, catalogue, version };
        Ok(Self { world, game, origin: Arc::new(origin) })
    }

    /// Whether [`load_own_state`](Self::load_own_state) would accept this state.
    pub fn is_own(&self, state: &OwnState<G>) -> bool {
        Arc::ptr_eq(&self.origin, &state.0.origin)
    }
}

impl<G: Clone> Engine<G> {
    /// Copies the world and the game. It changes neither.
    pub fn save_state(&self) -> OwnState<G> {
        let _span = tracing::trace_span!("save", frame = self.world.frame().0).entered();
        OwnState(self.clone())
    }

    /// The same, but over an older state, whose memory it reuses.
    pub fn save_into(&self, state: &mut OwnState<G>) {
        let _span = tracing::trace_span!("save", frame = self.world.frame().0).entered();
        state.0.copy_from(self);
    }

    /// Goes back, or forward, to one of its own states.
    pub fn load_own_state(&mut self, state: &OwnState<G>) -> Result<(), Error> {
        let _span = tracing::trace_span!("load", frame = state.0.world.frame().0).entered();
        self.is_own(state).then(|| self.copy_from(&state.0)).ok_or(Error::NotOwn)
    }

    fn copy_from(&mut self, source: &Self) {
        self.world.restore(&source.world);
        self.game.clone_from(&source.game);
        self.origin.clone_from(&source.origin);
    }
}

impl<G: Serialize> Engine<G> {
    /// The wire form of the present state, for [`load_state`](Self::load_state) here or elsewhere.
    /// Equal states give equal bytes, on every CPU.
    ///
    /// It fails, with the error that the load would give, for a world that breaks the policy or
    /// cannot be stepped. It also fails for a game that CBOR would not give back as it is: one with
    /// `Some(())`, `Some(None)`, an integer beyond 64 bits, or more than 127 levels.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let _span = tracing::debug_span!("encode", frame = self.world.frame().0).entered();
        let Self { world, game, origin } = self;
        let contents = Contents {
            version: FORMAT_VERSION,
            frame: world.frame(),
            engine_version: origin.version.clone(),
            batches: origin.catalogue.batches.clone(),
            settings: stored::Settings::from(world.settings()),
            runtime_hash: world.exact_hash(),
            native: native::encode_parts(&origin.store(world)?)?,
            game: cbor::encode_game(game)?,
        };
        contents.to_bytes()
    }
}

impl<G> OwnState<G> {
    /// The world as it was saved.
    pub fn world(&self) -> &World {
        &self.0.world
    }

    /// The game as it was saved.
    pub fn game(&self) -> &G {
        &self.0.game
    }

    /// Its wire form. Those bytes are foreign to every engine, this one too.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error>
    where
        G: Serialize,
    {
        self.0.to_bytes()
    }
}
