//! Seats wheels on their axles after each solve.
//!
//! The solver ends each iteration with the contacts, so a knock leaves a light wheel a little off
//! its axle, and tumbling. Seating turns that into a shallow overlap, which the next sub-step's
//! contacts push out. It changes neither a rig's centre of mass nor its momentum.

use glam::Vec4;

use super::inertia::{Lump, inertia_of};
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
/// the rig as a whole.
fn seat_velocities(state: &mut WorldParts, rig: &[usize]) {
    let (carrier, lump) = (state.bodies[rig[0]].motion(), Lump::of(state, rig));
    let arm = |body: &Body| body.centre_of_mass() - carrier.centre_of_mass - lump.centre;
    let (mut linear, mut angular) = (Vec3::ZERO, Vec3::ZERO);
    for &row in &rig[1..] {
        let wheel = &mut state.bodies[row];
        let centre = wheel.centre_of_mass();
        let relative = wheel.velocity.angular_rad_s - carrier.velocity.angular_rad_s;
        let spin = relative.project_onto_normalized(wheel.pose.rotation * Vec3::X);
        let linear_mps = carrier.velocity_at(centre) + spin.cross(centre - wheel.pose.translation);

        let stray = (wheel.velocity.linear_mps - linear_mps) * wheel.mass_kg();
        linear += stray;
        angular += arm(wheel).cross(stray) + inertia_of(wheel) * (relative - spin);
        wheel.velocity =
            Velocity { linear_mps, angular_rad_s: carrier.velocity.angular_rad_s + spin };
    }
    let turn = lump.inverse_inertia * angular;
    for &row in rig {
        let body = &mut state.bodies[row];
        body.velocity.linear_mps += linear / lump.mass_kg + turn.cross(arm(body));
        body.velocity.angular_rad_s += turn;
    }
}
