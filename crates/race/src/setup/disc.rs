//! The puddle that a projectile of a fluid becomes.

use std::f32::consts::PI;

use physics_core::{BodyDef, BodyId, BodyKind, ColliderDef, ColliderId, Shape, World};
use track_collision::MaterialTable;

use crate::error::Error;
use crate::spec::Proxy;

/// A fluid spreads until it is this deep...
const DEPTH_M: f32 = 0.002;
/// ...but over no less, and no more, than this.
const AREA_M2: [f32; 2] = [0.0001, 0.25];

/// The sensor that a fluid projectile becomes. It waits in the world, disabled.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Disc {
    pub(crate) body: BodyId,
    pub(crate) collider: ColliderId,
    pub(crate) radius_m: f32,
}

impl Disc {
    pub(crate) fn add(
        world: &mut World,
        fluid: &Proxy,
        materials: &MaterialTable,
    ) -> Result<Self, Error> {
        let (material, radius_m) =
            (materials.find(&fluid.material.name)?.0, radius_m(fluid.volume_m3 as f32));
        let def = ColliderDef::new(Shape::cylinder(radius_m, DEPTH_M)?)
            .with_user_data(material.user_data());
        let body = world.add_body(BodyDef::new(BodyKind::Kinematic))?;
        let collider = world.add_collider(body, def.into_sensor())?;
        world.set_body_enabled(body, false)?;
        Ok(Self { body, collider, radius_m })
    }
}

fn radius_m(volume_m3: f32) -> f32 {
    ((volume_m3 / DEPTH_M).clamp(AREA_M2[0], AREA_M2[1]) / PI).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cubic_centimetre_spreads_to_its_worked_radius() {
        assert!((radius_m(1e-6) - 0.012_616).abs() < 1e-6);
        assert_eq!([radius_m(0.0), radius_m(1.0)], AREA_M2.map(|m2| (m2 / PI).sqrt()));
    }
}
