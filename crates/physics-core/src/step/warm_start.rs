//! The warm-start cache: each sub-step's solver begins from the forces that the last one ended with.
//!
//! Forces are kept, and not impulses, since sub-steps differ in length. Each goes to the point of the
//! same two colliders that has the least
//!
//! ```text
//! distance from where it was on the first body + 10 × gap
//! ```

use serde::{Deserialize, Serialize};

use super::constraint::{Constraint, Force};
use super::layout::Layout;
use super::plan::Plan;
use crate::check::{self, MAX_COORDINATE_M, MAX_LOAD};
use crate::{ColliderId, Error, Vec3, WorldParts};

/// A force passes to a manifold within about 25° of its own.
const SAME_PLANE_COSINE: f32 = 0.9;
const GAP_WEIGHT: f32 = 10.0;

/// The force on one point of contact when the last sub-step ended.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct ContactLoad {
    pub(crate) colliders: [ColliderId; 2],
    /// From the first body's centre of mass, so that it travels with a rolling wheel.
    pub(crate) arm: Vec3,
    pub(crate) normal: Vec3,
    pub(crate) force: Force,
}

impl ContactLoad {
    pub(crate) fn check(&self) -> Result<(), Error> {
        check::length("a contact's arm", self.arm, 4.0 * MAX_COORDINATE_M)?;
        check::unit("a contact normal's length", self.normal.length())?;
        check::range("a contact's force", self.force.normal, 0.0, MAX_LOAD)?;
        check::length("a contact's friction", self.force.friction, 2.0 * MAX_LOAD)
    }
}

/// Hands each cached force to its point, if one is near touching. A wheel that is rolling on a surface
/// also loses its bounce there, or it would hop at every facet of a bend.
pub(super) fn load(cache: &[ContactLoad], plan: &Plan, constraints: &mut [Constraint]) {
    let mut first = 0;
    for load in cache {
        first += constraints[first..]
            .iter()
            .take_while(|c| c.pairing.colliders < load.colliders)
            .count();
        let mut best = None;
        for Constraint { pairing, forces, restitution, .. } in
            constraints[first..].iter_mut().take_while(|c| c.pairing.colliders == load.colliders)
        {
            if pairing.patch.normal.dot(load.normal) <= SAME_PLANE_COSINE {
                continue;
            }
            if plan.starts[pairing.bodies[0]].roundness > 0.0 {
                *restitution = 0.0;
            }
            let was = plan.starts[pairing.bodies[0]].motion.centre_of_mass + load.arm;
            for (touch, force) in pairing
                .patch
                .touches
                .iter()
                .zip(forces)
                .filter(|(touch, _)| touch.gap_m < plan.reach.margin_m)
            {
                let score = touch.points[0].distance(was) + GAP_WEIGHT * touch.gap_m;
                if best.as_ref().is_none_or(|(least, _)| score < *least) {
                    best = Some((score, force));
                }
            }
        }
        if let Some((_, force)) = best {
            force.normal += load.force.normal;
            force.friction += load.force.friction;
        }
    }
}

/// Replaces the forces on the layout's movers.
pub(super) fn store(
    state: &mut WorldParts,
    layout: &Layout,
    plan: &Plan,
    constraints: &[Constraint],
) {
    let WorldParts { contact_loads: cache, bodies, colliders, .. } = state;
    let waits = |id: ColliderId| {
        let row = bodies.row(colliders.get(id).ok()?.body).ok()?;
        Some(bodies[row].moves() && !layout.has(row))
    };
    cache.retain(|load| waits(load.colliders[0]) == Some(true));
    for Constraint { pairing, forces, .. } in constraints {
        let (colliders, normal, centre) = (
            pairing.colliders,
            pairing.patch.normal,
            plan.starts[pairing.bodies[0]].motion.centre_of_mass,
        );
        let loaded =
            pairing.patch.touches.iter().zip(forces).filter(|(_, force)| force.normal > 0.0);
        cache.extend(loaded.map(|(touch, &force)| ContactLoad {
            colliders,
            arm: touch.points[0] - centre,
            normal,
            force,
        }));
    }
    cache.sort_by_key(|load| load.colliders);
}
