use rapier3d::prelude::IntegrationParameters;
use serde::{Deserialize, Serialize};

use crate::{Error, FRAME_S, MAX_COORDINATE_M, Settings, Vec3, check};

/// Everything that tunes a [`RapierWorld`](crate::RapierWorld). It is locked at construction and
/// saved with the state.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RapierSettings {
    /// Up to 1,000 m/s². The default is 9.81 along −Y.
    pub gravity_mps2: Vec3,
    /// By default Rapier's own at 60 Hz, but with 8 solver iterations and 2 CCD sub-steps.
    pub parameters: IntegrationParameters,
    /// The soft CCD prediction of every dynamic body that has none of its own. By default 0: off.
    pub soft_ccd_m: f32,
}

impl Default for RapierSettings {
    fn default() -> Self {
        let parameters = IntegrationParameters {
            dt: FRAME_S,
            num_solver_iterations: 8,
            max_ccd_substeps: 2,
            ..IntegrationParameters::default()
        };
        Self { gravity_mps2: Settings::default().gravity_mps2, parameters, soft_ccd_m: 0.0 }
    }
}

impl RapierSettings {
    /// Sets [`gravity_mps2`](Self::gravity_mps2).
    pub fn with_gravity(self, gravity_mps2: Vec3) -> Self {
        Self { gravity_mps2, ..self }
    }

    /// Sets the size of a typical moving thing, which Rapier's tolerances and ours follow.
    pub fn with_length_unit(mut self, length_unit_m: f32) -> Self {
        self.parameters.length_unit = length_unit_m;
        self
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        let Self { gravity_mps2, parameters, soft_ccd_m } = self;
        check::length("gravity", *gravity_mps2, 1e3)?;
        check::range("the time step", parameters.dt, 1e-6, 1.0)?;
        check::range("the length unit", parameters.length_unit, 1e-3, 1e3)?;
        check::range(
            "the solver iteration count",
            parameters.num_solver_iterations as f32,
            1.0,
            1e3,
        )?;
        check::range("the soft CCD prediction", *soft_ccd_m, 0.0, MAX_COORDINATE_M)?;
        // Any NaN among the others makes them unequal to themselves.
        let is_number = *parameters == { *parameters };
        is_number.then_some(()).ok_or(Error::NotFinite { what: "an integration parameter" })
    }
}
