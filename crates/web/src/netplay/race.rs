//! A race, with rollback.

use race::{Driver, Input};
use tsify::Ts;
use wasm_bindgen::prelude::*;

use super::peer::{JsPeerId, Peer, session_methods};
use super::settings::MatchSettings;
use super::tick::Playable;
use crate::Race;
use crate::boundary::{
    JsBytes, JsNumber, Result, fields, read, refusal, typed, unconverted, write,
};
use crate::race::{JsInput, RenderFrame, StepOutput, read_input, write_input};

unconverted!(JsRacePad: "(frame: Frame, player: PeerId) => Input", JsRaceTick: "Tick<Input, StepOutput>");

/// One machine's side of a race. Each player drives the car in the slot of its number.
#[wasm_bindgen]
pub struct RaceSession(Peer<race::Race>);

#[wasm_bindgen]
impl RaceSession {
    /// Plays a copy of `race`, which must be the same for all: among peers, or through the host that gave out
    /// `secret`. To join late, or after a reload, make it just as at the start.
    #[wasm_bindgen(constructor)]
    pub fn new(
        race: &Race,
        settings: Ts<MatchSettings>,
        me: JsPeerId,
        secret: Option<JsBytes>,
    ) -> Result<Self> {
        let (settings, cars) = (fields("settings", settings)?.build()?, race.0.cars().len());
        if usize::from(settings.players) > cars {
            return Err(refusal("settings.players", format_args!("the race has only {cars} cars")));
        }
        Peer::new(race.0.clone(), settings, me, secret).map(Self)
    }

    /// All that it takes to draw the race, which may be predicted. `share` goes from 0, the frame before, to 1.
    #[wasm_bindgen(js_name = renderFrame)]
    pub fn render_frame(&self, share: Option<JsNumber>) -> Result<Ts<RenderFrame>> {
        let (share, session) = (read::<Option<f32>>("share", share)?, self.0.session()?);
        typed(RenderFrame::between(
            share.and(session.previous_state()),
            session.simulation(),
            share.unwrap_or(1.0),
        ))
    }

    /// What a program that plays this car would do next. Ask before the tick.
    #[wasm_bindgen(js_name = driverInput)]
    pub fn driver_input(&self, slot: JsNumber) -> Result<JsInput> {
        let slot = read("slot", slot)?;
        write_input(&Driver::default().input(self.0.session()?.simulation(), slot))
    }

    /// A copy of the race as it is now.
    pub fn race(&self) -> Result<Race> {
        Ok(Race(self.0.session()?.simulation().clone()))
    }
}

session_methods!(RaceSession, input: JsRacePad, tick: JsRaceTick);

impl Playable for race::Race {
    fn read_input(input: JsValue) -> Result<Input> {
        read_input(input)
    }

    fn write_input(input: &Input) -> Result<JsValue> {
        write_input(input)
    }

    fn write_output(output: &race::StepOutput) -> Result<JsValue> {
        write(&StepOutput::of(output))
    }
}
