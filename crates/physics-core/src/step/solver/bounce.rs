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

use super::batch::Batch;
use super::contacts::{parting_mps, press};
use super::unknowns::ByLane;
use crate::lanes::{f32x4, is_set, lesser, mask, positives};
use crate::step::constraint::MIN_BOUNCE_MPS;

/// Any impact that is left after this many rounds does not bounce.
const MAX_ROUNDS: usize = 32;
/// Of the usual tolerance. The expansion doubles any error, and nothing corrects it later.
const TOLERANCE_SHARE: f32 = 0.2;
const ZERO: f32x4 = f32x4::ZERO;

/// Bounces the points that would meet within `seconds`, before a kick of `kick_s`.
pub(super) fn bounce(batch: &mut Batch, seconds: f32, kick_s: f32) {
    let Some(struck) = narrow(batch.islands, select(batch, seconds), batch) else { return };
    // A bounce takes no time, so no motor or spring has a part in it.
    batch.joints.act_for(&batch.bodies, struck, 0.0);
    bounce_in_rounds(batch, struck, seconds);
    batch.joints.act_for(&batch.bodies, struck, kick_s);
}

fn bounce_in_rounds(batch: &mut Batch, mut islands: ByLane<bool>, seconds: f32) -> Option<()> {
    for _ in 0..MAX_ROUNDS {
        // A point that another shields never arrives. So first find those that do.
        compress(batch, islands);
        islands = narrow(islands, stop_arrivals(batch), batch)?;
        compress(batch, islands);
        let Batch { contacts, trial, sharing, tolerances, .. } = batch;
        sharing.even_impulses(contacts, tolerances[0].loosest_mps(), trial);
        expand(batch, islands);
        islands = narrow(islands, select(batch, seconds), batch)?;
    }
    Some(())
}

/// Those of some islands that have one of these lanes. None if that leaves none.
fn narrow(islands: ByLane<bool>, lanes: f32x4, batch: &Batch) -> Option<ByLane<bool>> {
    let found = batch.passes.gather([0, 1, 2, 3].map(|lane| is_set(lanes, lane)));
    Some([0, 1, 2, 3].map(|at| islands[at] && found[at])).filter(|left| left.contains(&true))
}

/// Lets only the colliding points take part, and returns the lanes in which any of them is bouncy.
fn select(Batch { contacts, now, .. }: &mut Batch, seconds: f32) -> f32x4 {
    let (mut is_bouncy, per_s) = (ZERO, seconds.recip());
    for bundle in &contacts.bundles {
        for at in bundle.points.clone() {
            let (point, arriving) =
                (&contacts.points[at], positives(contacts.statuses[at].gap_m) * -per_s);
            let collides = parting_mps(bundle, point, now)
                .simd_lt(lesser(arriving, f32x4::splat(-MIN_BOUNCE_MPS)));
            contacts.statuses[at].least_speed =
                collides.select(arriving, f32x4::splat(f32::NEG_INFINITY));
            is_bouncy |= collides & bundle.restitution.simd_gt(ZERO);
        }
    }
    is_bouncy
}

/// Solves a copy of the velocities.
fn compress(batch: &mut Batch, islands: ByLane<bool>) {
    batch.trial.zero_like(&batch.now);
    batch.trial.copy_velocities(&batch.now);
    batch.solve_trial(islands, TOLERANCE_SHARE);
}

/// Has the bouncy manifolds that pushed come to rest, and returns the lanes that have any.
fn stop_arrivals(Batch { contacts, trial, .. }: &mut Batch) -> f32x4 {
    let mut is_bouncy = ZERO;
    for bundle in &contacts.bundles {
        let pushes =
            trial.contacts[bundle.points.clone()].iter().map(|impulses| impulses[0].simd_gt(ZERO));
        let stops = pushes.fold(ZERO, |any, one| any | one) & bundle.restitution.simd_gt(ZERO);
        for status in &mut contacts.statuses[bundle.points.clone()] {
            status.least_speed &= !(stops & status.least_speed.is_finite());
        }
        is_bouncy |= stops;
    }
    is_bouncy
}

fn expand(
    Batch { bodies, contacts, joints, now, trial, passes, .. }: &mut Batch,
    islands: ByLane<bool>,
) {
    let lanes = mask(passes.spread(islands));
    for bundle in &contacts.bundles {
        for at in bundle.points.clone() {
            let (point, compression_ns) = (&contacts.points[at], trial.contacts[at][0] & lanes);
            press(bundle, point, trial, bundle.restitution * compression_ns);
            contacts.statuses[at].bounce_ns += (bundle.restitution + 1.0) * compression_ns;
        }
    }
    joints.solve(bodies, trial, islands, &mut Default::default());
    joints.add_totals(trial, islands);
    passes.owners.copy_velocities(islands, trial, now);
}
