//! Points sliding friction straight against the slide.
//!
//! At each point Rapier finds the impulse that would stop the slide, and shortens it to the
//! Coulomb limit. At a box's corner that impulse is aslant, and the four corners' sideways parts
//! cancel: a sliding box gets an eighth too little friction. So a point that will slide all through
//! the sub-step is shown a slide that is aslant the other way.

use super::constraint::Constraint;
use super::plan::Plan;
use crate::WorldParts;

/// Call it after the constraints have got their loads.
pub(super) fn aim(state: &WorldParts, plan: &Plan, constraint: &mut Constraint) {
    let load_n: f32 = constraint.points.iter().map(|point| point.force.normal).sum();
    let most_ns = constraint.friction * load_n * plan.span.seconds;
    if most_ns == 0.0 {
        return;
    }
    let Constraint { bodies, normal, .. } = *constraint;
    for point in &mut constraint.points {
        let arms = bodies.map(|row| point.lever - plan.starts[row].motion.centre_of_mass);
        let [first, second] = [0, 1].map(|side| {
            let start = &plan.starts[bodies[side]];
            start.motion.velocity.linear_mps + start.visible_rad_s().cross(arms[side])
        });
        let slide = (first - second + point.slide_mps).reject_from_normalized(normal);
        let (along, speed_mps) = slide.normalize_and_length();
        // How a unit impulse along the slide would change it.
        let [first, second] = [0, 1].map(|side| {
            let body = &state.bodies[bodies[side]];
            along * body.mass.inv_mass + body.spin_from(arms[side].cross(along)).cross(arms[side])
        });
        let response = (first + second).reject_from_normalized(normal);
        if speed_mps > most_ns * response.dot(along) {
            point.slide_mps += response * (speed_mps / response.dot(along)) - slide;
        }
    }
}
