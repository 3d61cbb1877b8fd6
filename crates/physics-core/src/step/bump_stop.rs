//! A second, frictionless contact that catches a wheel's carrier just behind the wheel.
//!
//! A 2 g roller cannot stop a 200 g car in a few solver iterations: each passes on a small share of
//! the momentum, so a crash would tear the axle open. But a wheel hands its normal force on through
//! its axle, so that force may as well act on the carrier. Under a steady load the stop is not
//! reached, and the wheel bears all of it.

use super::constraint::{Constraint, Point};
use super::layout::{Layout, Symmetry};
use super::load::LoadKey;
use super::plan::Plan;
use crate::collide::{Motion, Touch};
use crate::{Vec3, WorldParts};

/// The stop behind a contact, if a wheel takes part and may be pushed that far.
pub(super) fn bump_stop(
    state: &WorldParts,
    layout: &Layout,
    plan: &Plan,
    contact: &Constraint,
) -> Option<Constraint> {
    let bodies = contact.owners.map(|row| layout.roles[row].rig);
    let travel_m = |point: &Point| (plan.reach.slop_m - point.touch.behind_m).max(0.0);
    let slack_m: f32 = bodies.iter().map(|&row| plan.slack_m[layout.roles[row].assembly]).sum();
    let is_needed = |point: &Point| point.touch.final_gap_m() - slack_m < -travel_m(point);
    let key = LoadKey { bump_stop: true, ..contact.key };
    // No path foretells that a third body will press the two together, or is doing so already.
    let may_be_squeezed = || {
        state.bodies[bodies[1]].is_dynamic()
            || state.contact_loads.binary_search_by_key(&key, |load| load.key).is_ok()
    };
    if bodies == contact.owners || !(contact.points.iter().any(is_needed) || may_be_squeezed()) {
        return None;
    }
    let points = contact.points.iter().map(|point| {
        // A polygon's corner rises as it rolls on, and the carrier must be free to follow it down.
        let [first, second] = [0, 1].map(|side| {
            let (wheel, carrier) =
                (&plan.motions[contact.owners[side]], &plan.motions[bodies[side]]);
            let is_round = layout.roles[contact.owners[side]].symmetry != Symmetry::None;
            if is_round {
                return Vec3::ZERO;
            }
            Motion::new(wheel.centre, Vec3::ZERO, wheel.turn - carrier.turn)
                .displacement(point.touch.points[side])
        });
        let rise_m = (first - second).dot(contact.normal).max(0.0);
        let touch = Touch { gap_m: point.touch.gap_m + rise_m + travel_m(point), ..point.touch };
        Point { touch, ..*point }
    });
    Some(Constraint { key, bodies, friction: 0.0, points: points.collect(), ..*contact })
}
