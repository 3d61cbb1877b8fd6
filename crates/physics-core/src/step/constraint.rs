//! Turns patches of contact into what the solver needs: surfaces, lever arms and bump stops.

use arrayvec::ArrayVec;

use super::bump_stop::bump_stop;
use super::layout::Layout;
use super::load::{Force, LoadKey};
use super::pairs::Pairing;
use super::plan::Plan;
use crate::collide::{MAX_TOUCHES, Touch};
use crate::{ContactRules, ContactSurface, Error, Vec3, WorldParts};

/// Slower hits do not bounce, or nothing would come to rest. Gravity adds 0.16 m/s in a frame.
pub(super) const MIN_BOUNCE_MPS: f32 = 0.3;

/// One patch, as the solver sees it.
pub(super) struct Constraint {
    pub(super) key: LoadKey,
    /// The rows of the colliders' bodies.
    pub(super) owners: [usize; 2],
    /// The rows of the bodies that it pushes: the owners, or for a bump stop their carriers.
    pub(super) bodies: [usize; 2],
    /// From the second body towards the first.
    pub(super) normal: Vec3,
    pub(super) friction: f32,
    pub(super) restitution: f32,
    pub(super) points: ArrayVec<Point, MAX_TOUCHES>,
}

pub(super) struct Point {
    pub(super) touch: Touch,
    /// Where impulses act, on both bodies.
    pub(super) lever: Vec3,
    /// From the first owner's centre of mass to its touching point.
    pub(super) arm: Vec3,
    /// How the callers' belts run under the point: the first surface's velocity less the second's.
    pub(super) belt_mps: Vec3,
    /// The same with the hidden spins added.
    pub(super) slide_mps: Vec3,
    /// What the solver starts from.
    pub(super) force: Force,
}

/// The constraints of a sub-step, in order of their keys.
pub(super) fn build(
    state: &WorldParts,
    layout: &Layout,
    plan: &Plan,
    rules: &dyn ContactRules,
) -> Result<Vec<Constraint>, Error> {
    let mut constraints = Vec::with_capacity(2 * plan.found.pairings.len());
    for pairing in &plan.found.pairings {
        constraints.push(contact(state, plan, pairing, rules)?);
    }
    for at in 0..constraints.len() {
        constraints.extend(bump_stop(state, layout, plan, &constraints[at]));
    }
    Ok(constraints)
}

fn contact(
    state: &WorldParts,
    plan: &Plan,
    pairing: &Pairing,
    rules: &dyn ContactRules,
) -> Result<Constraint, Error> {
    let Pairing { colliders, bodies, ref patch, is_inner } = *pairing;
    let (surface, belt_mps) = surface(state, plan, pairing, rules)?;
    let along_surface = |velocity: Vec3| velocity.reject_from_normalized(patch.normal);
    let [first, second] = bodies.map(|row| &plan.starts[row]);
    // The two points of a touch may start apart. The lighter body needs the true lever more.
    let lighter =
        usize::from(state.bodies[bodies[1]].mass.inv_mass > state.bodies[bodies[0]].mass.inv_mass);
    let points = patch.touches.iter().map(|&touch| {
        let spin_mps =
            first.surface_velocity(touch.points[0]) - second.surface_velocity(touch.points[1]);
        Point {
            touch,
            lever: touch.points[lighter],
            arm: touch.points[0] - first.motion.centre_of_mass,
            belt_mps: along_surface(belt_mps),
            slide_mps: along_surface(belt_mps + spin_mps),
            force: Force::default(),
        }
    });
    let bounces = patch.touches.iter().any(|t| t.closing_m > MIN_BOUNCE_MPS * plan.span.seconds);
    Ok(Constraint {
        key: LoadKey { bump_stop: false, colliders },
        owners: bodies,
        bodies,
        normal: patch.normal,
        friction: if is_inner { 0.0 } else { surface.friction },
        restitution: if bounces { surface.restitution } else { 0.0 },
        points: points.collect(),
    })
}

/// Lets the caller adjust a patch. Also returns the first surface's velocity less the second's.
fn surface(
    state: &WorldParts,
    plan: &Plan,
    pairing: &Pairing,
    rules: &dyn ContactRules,
) -> Result<(ContactSurface, Vec3), Error> {
    let [a, b] = pairing.colliders;
    let [on_a, on_b] = [&state.colliders.get(a)?.def.surface, &state.colliders.get(b)?.def.surface];
    let touch = &pairing.patch.touches[0];
    let order = if a < b { 1.0 } else { -1.0 };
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
    Ok((surface, (lower - higher) * order))
}
