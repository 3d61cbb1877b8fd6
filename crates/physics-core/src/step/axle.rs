//! Seats wheels on their axles after each solve.
//!
//! The solver ends each iteration with the contacts, so a knock leaves a light wheel a little off
//! its axle, and tumbling. Seating turns that into a shallow overlap, which the next sub-step's
//! contacts push out. It changes neither a rig's centre of mass nor its momentum.

use rapier3d::glamx::{Mat3, Vec4};

use super::layout::Layout;
use crate::{Body, Pose, Quat, Vec3, Velocity, WorldParts};

pub(super) fn seat_wheels(state: &mut WorldParts, layout: &Layout) {
    for rig in layout.rigs().filter(|rig| rig.len() > 1) {
        seat_poses(state, layout, rig);
        seat_velocities(state, rig);
    }
}

/// How far a wheel has turned about the X axis of its mount.
pub(super) fn twist(mount: Quat, wheel: Quat) -> Quat {
    let turned = mount.inverse() * wheel;
    Vec4::new(turned.x, 0.0, 0.0, turned.w).try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4)
}

fn seat_poses(state: &mut WorldParts, layout: &Layout, rig: &[usize]) {
    let carrier = state.bodies[rig[0]].pose;
    let (mut mass_kg, mut moment) = (state.bodies[rig[0]].mass_kg(), Vec3::ZERO);
    for axle in rig.iter().filter_map(|&row| layout.roles[row].axle) {
        let mount = carrier * state.joints[axle.joint].def.frames[0];
        let wheel = &mut state.bodies[axle.bodies[1]];
        mass_kg += wheel.mass_kg();
        moment += (mount.translation - wheel.pose.translation) * wheel.mass_kg();
        let rotation = mount.rotation * twist(mount.rotation, wheel.pose.rotation);
        wheel.pose = Pose::from_parts(mount.translation, rotation);
    }
    for &row in rig {
        state.bodies[row].pose.translation -= moment / mass_kg;
    }
}

/// Leaves each wheel no motion on its carrier but spin. What that takes from the wheels goes to
/// the rig as a whole. Arms are from the carrier's centre of mass.
fn seat_velocities(state: &mut WorldParts, rig: &[usize]) {
    let carrier = state.bodies[rig[0]].motion();
    let (mut mass_kg, mut inertia) =
        (state.bodies[rig[0]].mass_kg(), inertia_of(&state.bodies[rig[0]]));
    let (mut moment, mut linear, mut angular) = (Vec3::ZERO, Vec3::ZERO, Vec3::ZERO);
    for &row in &rig[1..] {
        let wheel = &mut state.bodies[row];
        let (centre, own_kg, own_inertia) =
            (wheel.centre_of_mass(), wheel.mass_kg(), inertia_of(wheel));
        let arm = centre - carrier.centre_of_mass;
        let relative = wheel.velocity.angular_rad_s - carrier.velocity.angular_rad_s;
        let spin = relative.project_onto_normalized(wheel.pose.rotation * Vec3::X);
        let linear_mps = carrier.velocity_at(centre) + spin.cross(centre - wheel.pose.translation);

        let stray = (wheel.velocity.linear_mps - linear_mps) * own_kg;
        linear += stray;
        angular += arm.cross(stray) + own_inertia * (relative - spin);
        wheel.velocity =
            Velocity { linear_mps, angular_rad_s: carrier.velocity.angular_rad_s + spin };
        mass_kg += own_kg;
        moment += arm * own_kg;
        inertia += own_inertia + parallel_axis(arm) * own_kg;
    }
    let centre = moment / mass_kg;
    // Per kilogram, so that the determinant of a very light or heavy rig stays in range.
    let gyration = inertia / mass_kg - parallel_axis(centre);
    let turn = gyration.inverse_or_zero() * ((angular - centre.cross(linear)) / mass_kg);
    for &row in rig {
        let body = &mut state.bodies[row];
        let arm = body.centre_of_mass() - carrier.centre_of_mass - centre;
        body.velocity.linear_mps += linear / mass_kg + turn.cross(arm);
        body.velocity.angular_rad_s += turn;
    }
}

/// About the centre of mass, in world axes.
fn inertia_of(body: &Body) -> Mat3 {
    let axes = Mat3::from_quat(body.pose.rotation * body.mass.principal_inertia_local_frame);
    axes * Mat3::from_diagonal(body.mass.principal_inertia()) * axes.transpose()
}

/// The inertia of a kilogram at the end of an arm.
fn parallel_axis(arm: Vec3) -> Mat3 {
    Mat3::IDENTITY * arm.length_squared() - Mat3::from_cols(arm * arm.x, arm * arm.y, arm * arm.z)
}
