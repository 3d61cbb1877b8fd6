//! A round wheel that nothing acts on *rides* through a sub-step as part of its carrier.
//!
//! It keeps its spin, and adds its mass and the rest of its inertia to the carrier's. Its axle
//! would bring the same about, but axles are most of the solver's work.

use super::constraint::Constraint;
use super::layout::{Layout, Symmetry};
use crate::mass::{self, MassProperties};
use crate::{Body, BodyMotion, Pose, Quat, Vec3, Velocity, WorldParts};

pub(super) struct Riders {
    /// By body row: where a rider sits on its carrier.
    mounts: Vec<Option<Pose>>,
}

impl Riders {
    pub(super) fn find(state: &WorldParts, layout: &Layout, constraints: &[Constraint]) -> Self {
        let mut mounts = vec![None; state.bodies.len()];
        for &row in &layout.movers {
            let (role, wheel) = (&layout.roles[row], &state.bodies[row]);
            let Some(axle) = role.axle.map(|axle| &state.joints[axle.joint].def) else { continue };
            let rides = role.symmetry == Symmetry::Axle
                && role.rig != row
                && axle.motor.is_none()
                && [wheel.force_n, wheel.torque_nm] == [Vec3::ZERO; 2]
                && wheel.gravity_scale == state.bodies[role.rig].gravity_scale;
            mounts[row] = rides.then_some(axle.frames[0]);
        }
        for row in constraints.iter().flat_map(|constraint| constraint.bodies) {
            mounts[row] = None;
        }
        Self { mounts }
    }

    /// None for a body that does not ride.
    pub(super) fn mount(&self, row: usize) -> Option<Pose> {
        self.mounts[row]
    }

    /// A rig's carrier and riders as one body, with the momentum of them all. None if none rides.
    pub(super) fn merge(&self, state: &WorldParts, rig: &[usize]) -> Option<Body> {
        let carrier = &state.bodies[rig[0]];
        let riders = rig.iter().filter_map(|&row| Some((&state.bodies[row], self.mount(row)?)));
        riders.clone().next()?;
        let parts = riders.clone().map(|(wheel, mount)| {
            let inertia = Vec3::new(0.0, 1.0, 1.0) * tipping_inertia(wheel);
            MassProperties::new(wheel.mass.local_com, wheel.mass_kg(), inertia).transform_by(&mount)
        });
        let mass = mass::combine(&Vec::from_iter(parts.chain([carrier.mass])));
        let mut merged = Body { mass, ..carrier.clone() };

        let (motion, centre) = (carrier.motion(), merged.centre_of_mass());
        let (mut linear, mut angular) = (Vec3::ZERO, Vec3::ZERO);
        for (wheel, mount) in riders {
            let hub = carrier.pose * mount;
            let place = hub * wheel.mass.local_com;
            let stray = (wheel.velocity.linear_mps - motion.velocity_at(place)) * wheel.mass_kg();
            let tipping = (wheel.velocity.angular_rad_s - motion.velocity.angular_rad_s)
                .reject_from_normalized(hub.rotation * Vec3::X);
            linear += stray;
            angular += (place - centre).cross(stray) + tipping * tipping_inertia(wheel);
        }
        merged.velocity = Velocity {
            linear_mps: motion.velocity_at(centre) + linear * mass.inv_mass,
            angular_rad_s: motion.velocity.angular_rad_s + merged.spin_from(angular),
        };
        let arm = carrier.pose.rotation * (carrier.mass.local_com - mass.local_com);
        merged.torque_nm += arm.cross(carrier.force_n);
        Some(merged)
    }
}

/// About any line through its centre that is square to its axle.
fn tipping_inertia(wheel: &Body) -> f32 {
    let across = wheel.mass.principal_inertia_local_frame.inverse() * Vec3::Y;
    (across * across).dot(wheel.mass.principal_inertia())
}

/// Leaves a rider as the solver would have: on its hub, and not turned about its axle.
pub(super) fn set_down(wheel: &mut Body, hub: Pose, carrier: &BodyMotion, seconds: f32) {
    let (turn, axle) = (carrier.velocity.angular_rad_s, hub.rotation * Vec3::X);
    let back = Quat::from_rotation_x(-turn.dot(axle) * seconds);
    wheel.pose = Pose::from_parts(hub.translation, hub.rotation * back);
    wheel.velocity = Velocity {
        linear_mps: carrier.velocity_at(wheel.centre_of_mass()),
        angular_rad_s: turn.reject_from_normalized(axle),
    };
}
