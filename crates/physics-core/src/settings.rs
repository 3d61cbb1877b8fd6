use serde::{Deserialize, Serialize};

use crate::{Error, Vec3, check};

/// Rises whenever the same inputs would give other trajectories. Peers must agree on it.
pub const PHYSICS_REVISION: u32 = 5;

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
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            gravity_mps2: Vec3::new(0.0, -9.81, 0.0),
            length_unit_m: 1.0,
            sub_steps: 1,
            solver_iterations: 4,
            max_cuts: 32,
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

    pub(crate) fn check(&self) -> Result<(), Error> {
        check::length("gravity", self.gravity_mps2, 1e3)?;
        check::range("the length unit", self.length_unit_m, 1e-3, 1e2)?;
        check::range("the sub-step count", self.sub_steps.into(), 1.0, 16.0)?;
        check::range("the solver iteration count", self.solver_iterations.into(), 1.0, 64.0)
    }
}
