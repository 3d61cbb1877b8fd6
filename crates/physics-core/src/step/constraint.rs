//! What the solver needs of a manifold, besides its geometry:
//!
//! ```text
//! friction, restitution    the two surfaces' by their rules, and then as the caller's rules say
//! belt                     the first surface's velocity over its body, less the second's
//! ```

use serde::{Deserialize, Serialize};

use super::plan::Plan;
use crate::collide::MAX_TOUCHES;
use crate::{ContactRules, ContactSurface, Error, Vec3};

/// Slower impacts do not bounce, or nothing would come to rest. Gravity adds 0.16 m/s in a frame.
pub(super) const MIN_BOUNCE_MPS: f32 = 0.3;

/// What acts on the first body at a point: a force or an impulse.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Force {
    pub(crate) normal: f32,
    pub(crate) friction: Vec3,
}

pub(super) struct Constraint {
    pub(super) friction: f32,
    pub(super) restitution: f32,
    pub(super) belt_mps: Vec3,
    /// By point: what the solver starts from, and then what it ended with.
    pub(super) forces: [Force; MAX_TOUCHES],
    /// By point: over the whole sub-step.
    pub(super) impulses: [Force; MAX_TOUCHES],
}

/// Makes the constraints of a sub-step: one for each of its pairings.
pub(super) fn build(
    plan: &Plan,
    rules: &dyn ContactRules,
    constraints: &mut Vec<Constraint>,
) -> Result<(), Error> {
    constraints.clear();
    for pairing in &plan.found.pairings {
        let [a, b] = pairing.colliders;
        let (touch, order) = (&pairing.patch.touches[0], if a < b { 1.0 } else { -1.0 });
        let mut surface = ContactSurface {
            colliders: [a.min(b), a.max(b)],
            point: touch.points[0] + plan.motions[pairing.bodies[0]].shift * touch.time(),
            normal: pairing.patch.normal * -order,
            friction: pairing.friction,
            restitution: pairing.restitution,
            surface_velocities_mps: [Vec3::ZERO; 2],
        };
        let plain = surface.clone();
        rules.adjust(&mut surface);
        if surface != plain {
            surface.check()?;
        }
        let [lower, higher] = surface.surface_velocities_mps;
        constraints.push(Constraint {
            friction: if pairing.is_inner { 0.0 } else { surface.friction },
            restitution: surface.restitution,
            belt_mps: (lower - higher) * order,
            forces: Default::default(),
            impulses: Default::default(),
        });
    }
    Ok(())
}
