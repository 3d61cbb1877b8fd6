//! The faces that a car shows to the air.

use physics_core::{Pose, Vec3};
use shape_registry::Areas;

use super::design::{AeroDef, metres};
use super::error::{CarFault, within};
use super::part::bounds;
use super::{Part, Proxy};

/// What the air meets.
#[derive(Debug, Clone)]
pub(crate) struct Shell {
    /// For air that blows in each direction: the area, and the centre of pressure in the car's frame.
    pub(crate) faces: [(f32, Vec3); 6],
    /// The downforce for each unit of drag across gravity.
    pub(crate) lift_factor: f32,
}

impl Shell {
    pub(crate) const DIRECTIONS: [Vec3; 6] =
        [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z];

    /// Unless the file says otherwise, the air presses on the middle of the body, over its outline.
    pub(super) fn new(def: &AeroDef, body: &Part) -> Result<Self, CarFault> {
        let lift_factor = within("lift_factor", def.lift_factor, -10.0..=10.0)? as f32;
        let centre = bounds(&body.proxies, Pose::IDENTITY).center();
        let mut faces = Self::DIRECTIONS.map(|direction| {
            (Self::facing_m2(body, direction, |proxy| proxy.areas) as f32, centre)
        });
        for (face, def) in faces.iter_mut().zip(def.faces.iter().flatten()) {
            *face = (
                within("a face's area_mm2", def.area_mm2, 0.0..=1e6)? as f32 / 1e6,
                metres(def.centre_mm)?,
            );
        }
        Ok(Self { faces, lift_factor })
    }

    /// What a body shows to air that blows in a direction.
    pub(super) fn facing_m2(body: &Part, direction: Vec3, areas: fn(&Proxy) -> Areas) -> f64 {
        let upwind = |proxy: &Proxy| (proxy.pose.rotation.inverse() * -direction).as_dvec3().into();
        body.proxies.iter().map(|proxy| areas(proxy).contact_area_m2(upwind(proxy))).sum()
    }
}
