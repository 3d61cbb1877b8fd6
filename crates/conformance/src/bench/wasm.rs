//! Times a race in the WebAssembly module beside the same one here.

use physics_core::Frame;
use serde::{Deserialize, Serialize};

use super::milliseconds;
use super::race::FRAMES_PER_ROUND;
use crate::gates::Gate;
use crate::gates::Limit::AtMost;
use crate::{Error, Scene};

/// One scene's mean frame, on each side.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct WasmCosts {
    /// Of the scene.
    pub name: &'static str,
    /// Here.
    pub native_ms: f32,
    /// In the module, with its inputs and outputs converted.
    pub wasm_ms: f32,
    /// The second ÷ the first.
    pub wasm_vs_native: f32,
}

/// What the module says of some frames that it has played.
#[derive(Debug, Clone, PartialEq, Deserialize)]
pub struct WasmTurn {
    ms: f32,
    /// The race's exact hash after them.
    hash: String,
}

impl WasmCosts {
    /// Light cars on the oval, and heavy and mixed ones on a landscape.
    pub const SCENES: [Scene; 3] = [Scene::LANES, Scene::SIX[3], Scene::SIX[2]];

    /// The sides take turns, and must have the same bits after each. `play` takes the module from one frame of
    /// the scene to a later one. It is first asked to play all of them, untimed, as its compiler optimises only
    /// what has run.
    pub fn measure(
        scene: &Scene,
        rounds: u16,
        mut play: impl FnMut(Frame, Frame) -> Result<WasmTurn, Error>,
    ) -> Result<Self, Error> {
        let (mut race, frames) =
            (scene.start()?, scene.frames.min(u32::from(rounds) * FRAMES_PER_ROUND));
        play(Frame(0), Frame(frames))?;
        let (mut native_ms, mut wasm_ms) = (0.0, 0.0);
        while race.frame().0 < frames {
            let (first, last) =
                (race.frame(), Frame(frames.min(race.frame().0 + FRAMES_PER_ROUND)));
            while race.frame() < last {
                let inputs = scene.inputs(&race);
                native_ms += milliseconds(|| Ok(race.step(&inputs).map(drop)?))? / frames as f32;
            }
            let WasmTurn { ms, hash } = play(first, last)?;
            if hash != race.exact_hash().to_string() {
                return Err(Error::Elsewhere(format!("{} has other bits by {last}", scene.name)));
            }
            wasm_ms += ms / frames as f32;
        }
        Ok(Self { name: scene.name, native_ms, wasm_ms, wasm_vs_native: wasm_ms / native_ms })
    }

    /// Each scene's ratio, and the module's size, beside their limits.
    pub fn budgets(scenes: &[Self], gzipped_bytes: u32) -> Vec<Gate> {
        let steps = scenes
            .iter()
            .map(|costs| (("step, wasm ÷ native", costs.wasm_vs_native, AtMost(2.0)), costs.name));
        let size = (("module, gzipped, MB", gzipped_bytes as f32 / 1e6, AtMost(1.2)), "wasm");
        steps.chain([size]).map(|(figure, case)| Gate::new(figure, case, "bench")).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_module_with_other_bits_is_not_timed() {
        let play = |_, _| Ok(WasmTurn { ms: 1.0, hash: "00".into() });
        let error = WasmCosts::measure(&Scene::LANES, 1, play).unwrap_err().to_string();
        assert!(error.contains("other bits by") && error.contains("30"), "{error}");
    }
}
