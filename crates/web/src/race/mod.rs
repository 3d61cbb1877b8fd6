//! A race.

mod input;
mod output;
mod recording;
mod render;

use race::{Driver, RaceDef};
use serde::Deserialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use crate::boundary::{
    self, JsBytes, JsNumber, Result, entries, message_of, options, read, refusal, set, typed,
    unconverted, write,
};
use crate::{Car, Track};
pub(crate) use input::{JsInput, read_input, write_input};
use input::{JsInputs, read_inputs};
pub(crate) use output::StepOutput;
pub use recording::{Recorder, Recording};
pub(crate) use render::RenderFrame;

unconverted!(JsCars: "readonly Car[]",  JsModels: "Model[]", JsStandings: "Standing[]");

#[wasm_bindgen]
extern "C" {
    type CarInList;

    /// A list of objects can only be moved into Rust, so this gives a handle that may be.
    #[wasm_bindgen(method, catch)]
    fn clone(car: &CarInList) -> Result<Car, JsValue>;
}

/// The rules of a race.
#[derive(Default, Deserialize, Tsify)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct RaceOptions {
    /// From 1 to 10, by default 3.
    #[tsify(optional)]
    laps: Option<u8>,
    /// From 60 to 1,800, by default 600.
    #[tsify(optional)]
    time_limit_s: Option<u32>,
    /// With `roundIndex` and the track, it decides where rain and snow fall.
    #[tsify(optional)]
    match_id: Option<String>,
    #[tsify(optional)]
    round_index: Option<u32>,
    /// Whether skills and active weapons work. By default they do.
    #[tsify(optional)]
    allows_chips: Option<bool>,
    /// Whether a car that is stuck, overturned or driving the wrong way is put back. By default it is.
    #[tsify(optional)]
    rescues_cars: Option<bool>,
}

/// Up to eight cars on a track, advanced one frame of 1/60 s at a time.
#[wasm_bindgen]
pub struct Race(pub(crate) race::Race);

/// A copy of a race's state, for rolling back.
#[wasm_bindgen]
pub struct SavedRace(race::SavedRace);

#[wasm_bindgen]
impl Race {
    /// Puts the cars on the grid, by slot. The track and the cars stay yours, to use again or free.
    #[wasm_bindgen(constructor)]
    pub fn new(track: &Track, cars: JsCars, rules: Option<Ts<RaceOptions>>) -> Result<Self> {
        let cars = entries("cars", &cars)?.into_iter().map(|(slot, car)| {
            let car = CarInList::clone(car.unchecked_ref()).map(|Car(car)| car);
            car.map_err(|thrown| {
                refusal(
                    &format!("cars[{slot}]"),
                    format_args!("it is not a Car: {}", message_of(&thrown)),
                )
            })
        });
        let mut def = RaceDef::new(track.track.clone(), cars.collect::<Result<_>>()?);
        let rules = options("rules", rules)?;
        set(&mut def.laps, rules.laps);
        set(&mut def.time_limit_s, rules.time_limit_s);
        set(&mut def.match_id, rules.match_id);
        set(&mut def.round_index, rules.round_index);
        set(&mut def.allows_chips, rules.allows_chips);
        set(&mut def.rescues_cars, rules.rescues_cars);
        Ok(Self(race::Race::new(def)?))
    }

    /// Advances one frame. The inputs are by slot, and cars past their end have none.
    pub fn step(&mut self, inputs: Option<JsInputs>) -> Result<Ts<StepOutput>> {
        typed(StepOutput::of(&self.0.step(&read_inputs(inputs)?)?))
    }

    /// What a program that plays this car would do in the next step. It follows from the state alone.
    #[wasm_bindgen(js_name = driverInput)]
    pub fn driver_input(&self, slot: JsNumber) -> Result<JsInput> {
        write_input(&Driver::default().input(&self.0, read("slot", slot)?))
    }

    /// How many steps it has taken.
    #[wasm_bindgen(getter)]
    pub fn frame(&self) -> u32 {
        self.0.frame().0
    }

    /// Whether it has its result. The cars drive on, and score nothing.
    #[wasm_bindgen(getter, js_name = isOver)]
    pub fn is_over(&self) -> bool {
        self.0.is_over()
    }

    /// The cars, from first place to last.
    pub fn standings(&self) -> Result<JsStandings> {
        output::standings(&self.0.standings())
    }

    /// A new handle to its track.
    pub fn track(&self) -> Track {
        self.0.track().clone().into()
    }

    /// A new handle to each car, by slot.
    pub fn cars(&self) -> Vec<Car> {
        self.0.cars().map(|car| Car(car.spec().clone())).collect()
    }

    /// All that moves, in the order in which a render frame places it. It never changes.
    pub fn models(&self) -> Result<JsModels> {
        write(&render::models(&self.0))
    }

    /// All that it takes to draw it as it is now.
    #[wasm_bindgen(js_name = renderFrame)]
    pub fn render_frame(&self) -> Result<Ts<RenderFrame>> {
        typed(RenderFrame::of(&self.0.render_frame()))
    }

    /// The same, a share of the way from an earlier state to now. Wheels turn as far as they really did.
    #[wasm_bindgen(js_name = renderFrameFrom)]
    pub fn render_frame_from(
        &self,
        earlier: &SavedRace,
        share: JsNumber,
    ) -> Result<Ts<RenderFrame>> {
        typed(RenderFrame::between(Some(&earlier.0), &self.0, read("share", share)?))
    }

    /// Of every bit of its state, in hexadecimal.
    #[wasm_bindgen(js_name = exactHash)]
    pub fn exact_hash(&self) -> String {
        self.0.exact_hash().to_string()
    }

    /// Copies the state, in microseconds.
    #[wasm_bindgen(js_name = saveState)]
    pub fn save_state(&self) -> SavedRace {
        SavedRace(self.0.save_state())
    }

    /// Goes to a state that it saved.
    #[wasm_bindgen(js_name = loadOwnState)]
    pub fn load_own_state(&mut self, saved: &SavedRace) -> Result<()> {
        Ok(self.0.load_own_state(&saved.0)?)
    }

    /// The state, to store or send. Rust reads and writes the same bytes.
    #[wasm_bindgen(js_name = toBytes, unchecked_return_type = "Uint8Array<ArrayBuffer>")]
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        Ok(self.0.to_bytes()?)
    }

    /// Checks and loads the state of any race with the same track, cars and rules.
    #[wasm_bindgen(js_name = loadState)]
    pub fn load_state(&mut self, bytes: JsBytes) -> Result<()> {
        Ok(self.0.load_state(&boundary::state(&bytes)?)?)
    }

    /// The same, for a state that an earlier release stored.
    #[wasm_bindgen(js_name = migrateState)]
    pub fn migrate_state(&mut self, bytes: JsBytes) -> Result<()> {
        Ok(self.0.migrate_state(&boundary::state(&bytes)?)?)
    }
}
