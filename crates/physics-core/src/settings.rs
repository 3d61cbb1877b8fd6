use serde::{Deserialize, Serialize};

use crate::{Error, FRAMES_PER_SECOND, Vec3, check};

/// Rises whenever the same inputs would give other trajectories. Peers must agree on it.
pub const PHYSICS_REVISION: u32 = 7;

/// Everything that tunes a world. It is locked at construction and saved with the state.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Settings {
    /// Up to 1,000 m/s². The default is 9.81 along −Y.
    pub gravity_mps2: Vec3,
    /// The size of a typical moving thing, to the nearest power of ten: 1 for a real car (the
    /// default), 0.1 for a toy. Every tolerance is a multiple of it. From 0.001 to 100.
    pub length_unit_m: f32,
    /// How often a calm frame looks for contacts: 1 to 16, by default 1. Wheels, and bodies that are
    /// fast for their size, get at least 2.
    pub sub_steps: u8,
    /// Solver iterations in each of those sub-steps: 1 to 64, by default 4. Each solves the
    /// contacts and joints, and moves the bodies on.
    pub solver_iterations: u8,
    /// How often one frame may cut a sub-step short, for a hard impact or a fast spin. This
    /// bounds the work of a frame. By default 32.
    pub max_cuts: u8,
    /// From 15 to 240, by default 60. Below 60, a frame has more sub-steps, so that none is longer.
    #[serde(default = "usual_rate")]
    pub frames_per_second: u32,
}

fn usual_rate() -> u32 {
    FRAMES_PER_SECOND
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            gravity_mps2: Vec3::new(0.0, -9.81, 0.0),
            length_unit_m: 1.0,
            sub_steps: 1,
            solver_iterations: 4,
            max_cuts: 32,
            frames_per_second: FRAMES_PER_SECOND,
        }
    }
}

impl Settings {
    /// Sets [`gravity_mps2`](Self::gravity_mps2).
    pub fn with_gravity(self, gravity_mps2: Vec3) -> Self {
        Self { gravity_mps2, ..self }
    }

    /// Sets [`length_unit_m`](Self::length_unit_m).
    pub fn with_length_unit(self, length_unit_m: f32) -> Self {
        Self { length_unit_m, ..self }
    }

    /// Sets [`frames_per_second`](Self::frames_per_second).
    pub fn with_frame_rate(self, frames_per_second: u32) -> Self {
        Self { frames_per_second, ..self }
    }

    /// The length of a frame.
    pub fn frame_s(&self) -> f32 {
        1.0 / self.frames_per_second as f32
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        check::range("the frame rate", self.frames_per_second as f32, 15.0, 240.0)?;
        check::length("gravity", self.gravity_mps2, 1e3)?;
        check::range("the length unit", self.length_unit_m, 1e-3, 1e2)?;
        check::range("the sub-step count", self.sub_steps.into(), 1.0, 16.0)?;
        check::range("the solver iteration count", self.solver_iterations.into(), 1.0, 64.0)
    }
}
