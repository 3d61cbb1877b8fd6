//! A manifold with what the solver needs besides its geometry:
//!
//! ```text
//! friction, restitution    the two surfaces' by their rules, and then as the caller's rules say
//! belt                     the first surface's velocity over its body, less the second's
//! ```

use serde::{Deserialize, Serialize};

use super::pairing::Pairing;
use super::plan::Plan;
use crate::collide::MAX_TOUCHES;
use crate::{ContactRules, ContactSurface, Error, Vec3, WorldParts};

/// Slower impacts do not bounce, or nothing would come to rest. Gravity adds 0.16 m/s in a frame.
pub(super) const MIN_BOUNCE_MPS: f32 = 0.3;

/// What acts on the first body at a point: a force or an impulse.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Force {
    pub(crate) normal: f32,
    pub(crate) friction: Vec3,
}

pub(super) struct Constraint<'a> {
    pub(super) pairing: &'a Pairing,
    pub(super) friction: f32,
    pub(super) restitution: f32,
    pub(super) belt_mps: Vec3,
    /// By point: what the solver starts from, and then what it ended with.
    pub(super) forces: [Force; MAX_TOUCHES],
    /// By point: over the whole sub-step.
    pub(super) impulses: [Force; MAX_TOUCHES],
}

/// The constraints of a sub-step, in order of their colliders.
pub(super) fn build<'a>(
    state: &WorldParts,
    plan: &'a Plan,
    rules: &dyn ContactRules,
) -> Result<Vec<Constraint<'a>>, Error> {
    let mut constraints = Vec::with_capacity(plan.found.pairings.len());
    for pairing in &plan.found.pairings {
        let [a, b] = pairing.colliders;
        let [on_a, on_b] =
            [&state.colliders.get(a)?.def.surface, &state.colliders.get(b)?.def.surface];
        let (touch, order) = (&pairing.patch.touches[0], if a < b { 1.0 } else { -1.0 });
        let mut surface = ContactSurface {
            colliders: [a.min(b), a.max(b)],
            point: touch.points[0] + plan.motions[pairing.bodies[0]].shift * touch.time(),
            normal: pairing.patch.normal * -order,
            friction: on_a.friction_with(on_b),
            restitution: on_a.restitution_with(on_b),
            surface_velocities_mps: [Vec3::ZERO; 2],
        };
        rules.adjust(&mut surface);
        surface.check()?;
        let [lower, higher] = surface.surface_velocities_mps;
        constraints.push(Constraint {
            pairing,
            friction: if pairing.is_inner { 0.0 } else { surface.friction },
            restitution: surface.restitution,
            belt_mps: (lower - higher) * order,
            forces: Default::default(),
            impulses: Default::default(),
        });
    }
    Ok(constraints)
}
