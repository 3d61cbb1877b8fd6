//! Restitution, by Poisson's law. An impact has two halves:
//!
//! ```text
//! compression    the impulses P that bring the colliding points to rest, with no friction
//! expansion      e P more
//! ```
//!
//! With `e = 1` that is a reflection, which keeps the energy exactly, however many points share it.
//! Points that were not colliding take no part. If the bounce drives them together, theirs is the next
//! round, and so an impact passes along a row of balls (Smith and others' generalised reflections).
//! Friction acts afterwards, on the whole impulse, and can only take energy away.

use super::island::Island;
use super::unknowns::positive;
use crate::step::constraint::MIN_BOUNCE_MPS;

/// Any impact that is left after this many rounds does not bounce.
const MAX_ROUNDS: usize = 32;
/// Of the usual tolerance. The expansion doubles any error, and nothing corrects it later.
const TOLERANCE_SHARE: f32 = 0.2;

/// Bounces the points that would meet within `seconds`.
pub(super) fn bounce(island: &mut Island, seconds: f32) {
    for _ in 0..MAX_ROUNDS {
        if !select(island, seconds) {
            return;
        }
        // A point that another shields never arrives. So first find those that do.
        compress(island);
        if !stop_arrivals(island) {
            return;
        }
        compress(island);
        let Island { contacts, trial, sharing, tolerance, .. } = island;
        sharing.even_impulses(contacts, tolerance.loosest_mps(), trial);
        expand(island);
    }
}

/// Lets only the colliding points take part, and returns whether any of them is bouncy.
fn select(Island { contacts, now, .. }: &mut Island, seconds: f32) -> bool {
    let (mut is_bouncy, per_s) = (false, seconds.recip());
    for manifold in &contacts.manifolds {
        let speeds = manifold.ends.load(now);
        for point in &mut contacts.points[manifold.points.clone()] {
            let (speed, arriving) = (speeds.parting(&point.rows), -positive(point.gap_m) * per_s);
            let collides = speed < arriving.min(-MIN_BOUNCE_MPS);
            point.least_speed = if collides { arriving } else { f32::NEG_INFINITY };
            is_bouncy |= collides && manifold.restitution > 0.0;
        }
    }
    is_bouncy
}

/// Solves a copy of the velocities.
fn compress(Island { bodies, contacts, joints, now, trial, passes, tolerance, .. }: &mut Island) {
    trial.zero_like(now);
    trial.copy_velocities(now);
    passes.converge(trial, tolerance.scaled(TOLERANCE_SHARE), |trial| {
        contacts.solve(trial, false) + joints.solve(bodies, trial)
    });
}

/// Has the bouncy manifolds that pushed come to rest, and returns whether there are any.
fn stop_arrivals(Island { contacts, trial, .. }: &mut Island) -> bool {
    let mut is_bouncy = false;
    for manifold in contacts.manifolds.iter().filter(|manifold| manifold.restitution > 0.0) {
        let points = &mut contacts.points[manifold.points.clone()];
        if points.iter().any(|point| trial.impulses[point.slot] > 0.0) {
            points
                .iter_mut()
                .filter(|point| point.least_speed.is_finite())
                .for_each(|point| point.least_speed = 0.0);
            is_bouncy = true;
        }
    }
    is_bouncy
}

fn expand(Island { bodies, contacts, joints, now, trial, .. }: &mut Island) {
    for manifold in &contacts.manifolds {
        let mut speeds = manifold.ends.load(trial);
        for point in &mut contacts.points[manifold.points.clone()] {
            let compression_ns = trial.impulses[point.slot];
            speeds.press(&point.rows, manifold.restitution * compression_ns);
            point.bounce_ns += (1.0 + manifold.restitution) * compression_ns;
        }
        speeds.store(trial);
    }
    joints.solve(bodies, trial);
    now.copy_velocities(trial);
}
