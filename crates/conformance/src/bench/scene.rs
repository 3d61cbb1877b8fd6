//! What a scene's frames and states cost.

use std::hint::black_box;

use serde::Serialize;

use super::{milliseconds, milliseconds_per_copy};
use crate::stats::percentile;
use crate::{Error, Scene, Spread};

/// A frame's work is the same in every run, so its least time is the one without the machine's
/// noise. A slow frame stays slow.
const RUNS: usize = 3;
/// The frames between two timings of a state.
const STATE_PERIOD: usize = 10;

/// One scene's costs. Those of a state are the greatest over its frames.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SceneCosts {
    /// The scene's.
    pub name: &'static str,
    /// For one step of the race.
    pub frame_ms: Spread,
    /// To copy the state, for rolling back.
    pub save_ms: f32,
    /// To go back to that copy.
    pub load_ms: f32,
    /// To save the state and make its wire form.
    pub encode_ms: f32,
    /// To check and load that.
    pub foreign_load_ms: f32,
    /// The length of the wire form.
    pub state_bytes: usize,
}

impl SceneCosts {
    /// Runs the scene with its script, for at most `frames`.
    pub fn measure(scene: &Scene, frames: u32) -> Result<Self, Error> {
        let (start, frames) = (scene.start()?, scene.frames.min(frames) as usize);
        let mut frame_ms = vec![f32::MAX; frames];
        let (mut state_ms, mut state_bytes) = (vec![[f32::MAX; 4]; frames / STATE_PERIOD], 0);
        for _ in 0..RUNS {
            let (mut race, mut other, mut saved) =
                (start.clone(), start.clone(), start.save_state());
            for (frame, least_ms) in frame_ms.iter_mut().enumerate() {
                let inputs = scene.inputs(&race);
                *least_ms = least_ms.min(milliseconds(|| Ok(race.step(&inputs).map(drop)?))?);
                if !(frame + 1).is_multiple_of(STATE_PERIOD) {
                    continue;
                }
                let bytes = race.to_bytes()?;
                let times = [
                    milliseconds_per_copy(|| {
                        race.save_into(black_box(&mut saved));
                        Ok(())
                    })?,
                    milliseconds_per_copy(|| Ok(other.load_own_state(black_box(&saved))?))?,
                    milliseconds(|| Ok(race.save_state().to_bytes().map(drop)?))?,
                    milliseconds(|| Ok(other.load_state(&bytes)?))?,
                ];
                let least = &mut state_ms[frame / STATE_PERIOD];
                *least = std::array::from_fn(|at| least[at].min(times[at]));
                state_bytes = state_bytes.max(bytes.len());
            }
        }
        let [save_ms, load_ms, encode_ms, foreign_load_ms] = std::array::from_fn(|at| {
            percentile(&Vec::from_iter(state_ms.iter().map(|times| times[at])), 100)
        });
        let (name, frame_ms) = (scene.name, Spread::of(&frame_ms));
        Ok(Self { name, frame_ms, save_ms, load_ms, encode_ms, foreign_load_ms, state_bytes })
    }
}
