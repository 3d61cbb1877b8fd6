//! Making, verifying and watching recordings.

use js_sys::{Float32Array, Function, Uint32Array};
use physics_core::{Frame, Pose};
use race::MAX_RECORDING_BYTES;
use rollback::MatchRecording;
use serde::Serialize;
use serde_wasm_bindgen::preserve;
use track_collision::Options;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use super::input::{JsInputs, read_inputs, write_inputs};
use super::{JsStandings, Race, StepOutput, output};
use crate::boundary::{self, JsBytes, JsNumber, Result, read, refusal, typed, unconverted};
use crate::mesh::{floats, seven};

unconverted!(JsWatcher: "((frame: number) => void)");

/// The cars as a recording keeps them for those who only watch it: twenty times a second.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Samples {
    /// Of each sample.
    #[serde(with = "preserve")]
    frames: Uint32Array,
    /// For each sample, what a render frame's `carPoses` has.
    #[serde(with = "preserve")]
    car_poses: Float32Array,
}

/// A whole race in one file: its track and cars, its inputs, a hash of each frame, and its result.
#[wasm_bindgen]
pub struct Recording(race::Recording);

#[wasm_bindgen]
impl Recording {
    /// Opens one of any release.
    #[wasm_bindgen(js_name = fromBytes)]
    pub fn from_bytes(bytes: JsBytes) -> Result<Self> {
        Ok(Self(race::Recording::from_bytes(&boundary::bytes(
            "the file",
            &bytes,
            MAX_RECORDING_BYTES,
        )?)?))
    }

    /// Plays what a session or a host recorded of a match, and notes it down. `race` has the match's track,
    /// cars and rules.
    #[wasm_bindgen(js_name = ofMatch)]
    pub fn of_match(bytes: JsBytes, race: &Race) -> Result<Self> {
        let bytes = boundary::bytes("the file", &bytes, MAX_RECORDING_BYTES)?;
        Ok(Self(race::Recording::of_match(&MatchRecording::open(&bytes)?, race.0.clone())?))
    }

    /// Its file.
    #[wasm_bindgen(js_name = toBytes, unchecked_return_type = "Uint8Array<ArrayBuffer>")]
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        Ok(self.0.to_bytes()?)
    }

    /// The race that it starts from, by its own account.
    pub fn start(&self) -> Result<Race> {
        Ok(Race(self.0.start(&Options::default())?))
    }

    /// Runs its inputs from a copy of `start`, and throws unless they give its hashes, poses and result. Its
    /// own `start()` shows only that it is true to itself: to know that it is of your race, give that.
    ///
    /// `watch` is told of each frame that is found true, until it throws.
    pub fn verify(&self, start: &Race, watch: Option<JsWatcher>) -> Result<(), JsValue> {
        let watch = watch
            .map(|watch| {
                watch.dyn_into::<Function>().map_err(|_| refusal("watch", "it is not a function"))
            })
            .transpose()?;
        let mut watched = Ok(JsValue::UNDEFINED);
        let verdict = self.0.verify_with(start.0.clone(), |race| {
            if let (Some(watch), Ok(_)) = (&watch, &watched) {
                watched = watch.call1(&JsValue::UNDEFINED, &race.frame().0.into());
            }
        });
        verdict.map_err(JsError::from)?;
        watched.map(drop)
    }

    /// For the step from this frame to the next, by slot.
    pub fn inputs(&self, frame: JsNumber) -> Result<JsInputs> {
        write_inputs(&self.0.inputs(Frame(read("frame", frame)?)))
    }

    /// Where the cars were. These need no simulation, so they serve for a recording of other physics.
    pub fn samples(&self) -> Result<Ts<Samples>> {
        let samples = self.0.samples().iter();
        let cars = samples.clone().flat_map(|sample| &sample.cars);
        typed(Samples {
            frames: Vec::from_iter(samples.map(|sample| sample.frame.0))[..].into(),
            car_poses: floats(
                cars.flat_map(|car| seven(Pose::from_parts(car.position, car.rotation))),
            ),
        })
    }

    /// In its last frame.
    pub fn standings(&self) -> Result<JsStandings> {
        output::standings(self.0.standings())
    }

    /// The one that it starts in.
    #[wasm_bindgen(getter, js_name = firstFrame)]
    pub fn first_frame(&self) -> u32 {
        self.0.frames().start().0
    }

    /// The one that it ends in.
    #[wasm_bindgen(getter, js_name = lastFrame)]
    pub fn last_frame(&self) -> u32 {
        self.0.frames().end().0
    }

    /// The exact hash of that frame.
    #[wasm_bindgen(getter, js_name = lastHash)]
    pub fn last_hash(&self) -> String {
        self.0.last_hash().to_string()
    }

    /// The physics that made it.
    #[wasm_bindgen(getter, js_name = engineVersion)]
    pub fn engine_version(&self) -> String {
        self.0.engine_version().into()
    }
}

/// A race that notes down each of its frames.
#[wasm_bindgen]
pub struct Recorder(race::Recorder);

#[wasm_bindgen]
impl Recorder {
    /// Starts from a copy of the race as it is now.
    #[wasm_bindgen(constructor)]
    pub fn new(race: &Race) -> Result<Self> {
        Ok(Self(race::Recorder::new(race.0.clone())?))
    }

    /// Advances its race one frame.
    pub fn step(&mut self, inputs: Option<JsInputs>) -> Result<Ts<StepOutput>> {
        typed(StepOutput::of(&self.0.step(&read_inputs(inputs)?)?))
    }

    /// A copy of its race as it is now.
    pub fn race(&self) -> Race {
        Race(self.0.race().clone())
    }

    /// Ends the recording, and frees the recorder.
    pub fn finish(self) -> Recording {
        Recording(self.0.finish())
    }
}
