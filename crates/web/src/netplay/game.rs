//! A game whose step is a JavaScript function, with rollback.

use std::cell::RefCell;
use std::rc::Rc;

use js_sys::{Function, Reflect, Uint8Array};
use physics_core::erased;
use rollback::{
    Difference, Digest, MAX_INPUT_BYTES, MAX_SNAPSHOT_BYTES, MatchRecording, Players, RecordingEnd,
    Simulation, SimulationError,
};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use snapshot::{Engine, OpenLimits, OwnState, Policy, Registry};
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use super::peer::{JsPeerId, Peer, session_methods};
use super::settings::MatchSettings;
use super::tick::Playable;
use crate::World;
use crate::boundary::{
    self, JsBytes, Result, fields, message_of, read, refusal, typed, unconverted, write,
};
use crate::world::WorldFrame;

unconverted!(JsGame: "Game", JsGamePad: "(frame: Frame, player: PeerId) => Bytes", JsGameTick: "Tick<Uint8Array, unknown>");

#[wasm_bindgen(typescript_custom_section)]
const NAMES: &str = r#"
/**
 * A game's rules. All that affects a later frame must be in its world, or in what `save` gives, and only
 * `step` may change either. Use no clock and no `Math.random`. `Math.sin`, `exp`, `pow` and their like differ
 * between browsers, but arithmetic and `Math.sqrt` do not.
 */
export interface Game {
  /** Names its rules. Peers with other rules do not start. */
  readonly version?: string;
  /**
   * Plays one frame, and steps the world once. There is an input for each player, which is empty for one who
   * is idle or not `present`. It returns the frame's output. An exception ends the match, unless an input
   * was only a guess.
   */
  step(inputs: Uint8Array[], present: PeerId[]): unknown;
  /** Its state besides the world. Equal states must give equal bytes. */
  save?(): Bytes;
  /** Goes to such a state. It may be another peer's, so throw if no game could reach it. */
  load?(state: Uint8Array): void;
  /** Whether the match has ended. */
  isOver?(): boolean;
}
"#;

/// One machine's side of a game of your own.
#[wasm_bindgen]
pub struct GameSession(Peer<Scripted>);

#[wasm_bindgen]
impl GameSession {
    /// Plays `game` in `world`, which it rolls back, and which must start the same for all. A game without
    /// physics takes an empty one.
    ///
    /// An input is up to 127 bytes. A player's next is guessed to be like its last.
    #[wasm_bindgen(constructor)]
    pub fn new(
        world: &World,
        game: JsGame,
        settings: Ts<MatchSettings>,
        me: JsPeerId,
    ) -> Result<Self, JsValue> {
        let settings = fields("settings", settings)?.build()?;
        Ok(Self(Peer::new(Scripted::new(world, game)?, settings, me, None)?))
    }

    /// The world one frame ago, to interpolate from. After a rollback it is the corrected one.
    #[wasm_bindgen(js_name = previousFrame)]
    pub fn previous_frame(&self) -> Result<Option<Ts<WorldFrame>>> {
        self.0
            .session()?
            .previous_state()
            .map(|state| typed(WorldFrame::of(state.world())))
            .transpose()
    }
}

session_methods!(GameSession, input: JsGamePad, tick: JsGameTick);

/// How far a recording of a match goes.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct VerifiedMatch {
    /// The frame that it stops in.
    frame: u32,
    /// Of that frame's state. Compare it with the match's anchor.
    hash: String,
    /// Whether that is the match's end. If not, it was cut short.
    is_whole: bool,
}

/// Plays what a `GameSession` recorded. It throws unless that starts as the world and the game are now, and
/// every frame has its hash. They are then as in its last frame, or unchanged if it throws.
#[wasm_bindgen(js_name = verifyMatch)]
pub fn verify_match(
    recording: JsBytes,
    world: &World,
    game: JsGame,
) -> Result<Ts<VerifiedMatch>, JsValue> {
    let bytes = boundary::bytes("recording", &recording, race::MAX_RECORDING_BYTES)?;
    let (played, mut game) =
        (MatchRecording::open(&bytes).map_err(JsError::from)?, Scripted::new(world, game)?);
    let start = game.save();
    let verdict =
        verify(&played, &mut game, &start).or_else(|cause| game.load(&start).and(Err(cause)));
    Ok(typed(verdict.map_err(|cause| JsError::new(&cause.to_string()))?)?)
}

fn verify(
    played: &MatchRecording,
    game: &mut Scripted,
    start: &OwnState<Said>,
) -> Result<VerifiedMatch, SimulationError> {
    played.seek(game, played.frames().start)?;
    if game.hash(&game.save())? != game.hash(start)? {
        return Err("the recording starts from another state".into());
    }
    played.verify(game)?;
    Ok(VerifiedMatch {
        frame: played.frames().end.0,
        hash: game.hash(&game.save())?.to_string(),
        is_whole: matches!(played.end(), RecordingEnd::Finished(_)),
    })
}

/// What the game said of itself after its last step.
#[derive(Clone, Serialize, Deserialize)]
struct Said {
    #[serde(deserialize_with = "erased::deserialize")]
    state: ByteBuf,
    #[serde(deserialize_with = "erased::deserialize")]
    is_over: bool,
}

/// The engine holds the true state. The game and its world work on copies, which are taken after each step
/// and replaced at each load.
struct Scripted {
    engine: Engine<Said>,
    world: Rc<RefCell<physics_core::World>>,
    rules: Rules,
}

/// A `Game` of JavaScript's.
struct Rules {
    this: JsValue,
    version: String,
    step: Function,
    save_and_load: Option<(Function, Function)>,
    is_over: Option<Function>,
}

impl Rules {
    fn new(this: JsValue) -> Result<Self, JsValue> {
        if !this.is_object() {
            return Err(refusal("game", "it is not an object").into());
        }
        let method = |name: &str| match Reflect::get(&this, &name.into())? {
            absent if absent.is_undefined() => Ok::<_, JsValue>(None),
            found => Ok(Some(
                found
                    .dyn_into::<Function>()
                    .map_err(|_| refusal("game", format_args!("its {name} is not a function")))?,
            )),
        };
        let (save, load) = (method("save")?, method("load")?);
        if save.is_some() != load.is_some() {
            return Err(refusal("game", "it needs both save and load, or neither").into());
        }
        Ok(Self {
            version: read::<Option<_>>("game.version", Reflect::get(&this, &"version".into())?)?
                .unwrap_or_default(),
            step: method("step")?.ok_or_else(|| refusal("game", "it has no step"))?,
            save_and_load: save.zip(load),
            is_over: method("isOver")?,
            this,
        })
    }

    fn step(&self, inputs: &[ByteBuf], present: Players) -> Result<JsValue, JsValue> {
        let output = self.step.call2(
            &self.this,
            &write(inputs)?,
            &write(&Vec::from_iter(present.iter()))?,
        )?;
        match output.is_instance_of::<js_sys::Promise>() {
            true => Err(refusal("game.step", "it cannot be async").into()),
            false => Ok(output),
        }
    }

    fn save(&self) -> Result<Said, JsValue> {
        let state = match &self.save_and_load {
            Some((save, _)) => boundary::bytes(
                "what game.save gave",
                &save.call0(&self.this)?,
                MAX_SNAPSHOT_BYTES,
            )?,
            None => Vec::new(),
        };
        let is_over = self.is_over.as_ref().map(|is_over| is_over.call0(&self.this)).transpose()?;
        Ok(Said { state: state.into(), is_over: is_over.is_some_and(|answer| answer.is_truthy()) })
    }

    fn load(&self, said: &Said) -> Result<(), JsValue> {
        let Some((_, load)) = &self.save_and_load else { return Ok(()) };
        load.call1(&self.this, &Uint8Array::from(&said.state[..])).map(drop)
    }
}

impl Scripted {
    fn new(World(world): &World, game: JsGame) -> Result<Self, JsValue> {
        if Rc::strong_count(world) > 1 {
            return Err(refusal("world", "another session is playing in it").into());
        }
        let rules = Rules::new(game.into())?;
        let (said, policy) = (rules.save()?, Policy::Open(OpenLimits::default()));
        let engine = Engine::new(world.borrow().clone(), said, policy, Some(&Registry::default()));
        Ok(Self { engine: engine.map_err(JsError::from)?, world: Rc::clone(world), rules })
    }

    fn hand_out(&self) -> Result<(), SimulationError> {
        self.world.borrow_mut().restore(&self.engine.world);
        self.rules.load(&self.engine.game).map_err(|thrown| failure("load", &thrown))
    }
}

fn failure(method: &str, thrown: &JsValue) -> SimulationError {
    format!("game.{method} threw: {}", message_of(thrown)).into()
}

impl Simulation for Scripted {
    type Input = ByteBuf;
    type State = OwnState<Said>;
    type Output = JsValue;

    fn step(&mut self, inputs: &[ByteBuf]) -> Result<JsValue, SimulationError> {
        self.step_with_presence(inputs, Players::all(inputs.len().try_into()?))
    }

    fn step_with_presence(
        &mut self,
        inputs: &[ByteBuf],
        present: Players,
    ) -> Result<JsValue, SimulationError> {
        let output = self.rules.step(inputs, present).map_err(|thrown| failure("step", &thrown))?;
        self.engine.game =
            self.rules.save().map_err(|thrown| failure("save or game.isOver", &thrown))?;
        self.engine.world.restore(&self.world.borrow());
        Ok(output)
    }

    fn save(&self) -> Self::State {
        self.engine.save_state()
    }

    fn save_into(&self, state: &mut Self::State) {
        self.engine.save_into(state);
    }

    fn load(&mut self, state: &Self::State) -> Result<(), SimulationError> {
        self.engine.load_own_state(state)?;
        self.hand_out()
    }

    fn encode(&self, state: &Self::State) -> Result<Vec<u8>, SimulationError> {
        Ok(state.to_bytes()?)
    }

    fn decode(&mut self, bytes: &[u8]) -> Result<(), SimulationError> {
        self.engine.load_state(bytes)?;
        self.hand_out()
    }

    fn hash(&self, state: &Self::State) -> Result<Digest, SimulationError> {
        let Said { state: own, is_over } = state.game();
        Ok(Digest::of(&[&state.world().exact_hash().0[..], &[u8::from(*is_over)], own].concat()))
    }

    fn is_over(&self) -> bool {
        self.engine.game.is_over
    }

    fn version(&self) -> String {
        format!("{}; {}", snapshot::engine_version(), self.rules.version)
    }

    fn explain(&self, ours: &[u8], theirs: &[u8]) -> Vec<Difference> {
        snapshot::diff(ours, theirs).into_iter().flatten().map(Into::into).collect()
    }
}

impl Playable for Scripted {
    fn read_input(input: JsValue) -> Result<ByteBuf> {
        // One byte says how many follow.
        boundary::bytes("input", &input, MAX_INPUT_BYTES - 1).map(ByteBuf::from)
    }

    fn write_input(input: &ByteBuf) -> Result<JsValue> {
        write(input)
    }

    fn write_output(output: &JsValue) -> Result<JsValue> {
        Ok(output.clone())
    }
}
