//! Balanced wheels. A carrier and those are one body, with one more unknown for each
//! wheel: its *absolute* spin `s` about its axle `a`. The mass matrix is then block diagonal:
//!
//! ```text
//! M    the mass of the whole rig, at its centre
//! I    its inertia with the wheels locked, less Σ J a aᵀ
//! J    a wheel's inertia about its axle
//! ```
//!
//! So an impact on a 2 g roller acts on the whole car at once, and an axle cannot open. A motor is one
//! row on `s − ω · a`, with its impulse held to its torque times the time.

use glam::{DVec3, Vec4};

use super::bodies::{Bodies, End};
use super::passes::Change;
use super::rotation::exp;
use super::struts::{Strut, Struts};
use super::unknowns::{BodyIndex, ByLane, Lane, Unknowns, WheelIndex};
use crate::step::plan::Plan;
use crate::step::rig::Rig;
use crate::{Body, Motor, Pose, Quat, Vec3, Velocity, WorldParts};

/// Where a wheel's stops keep their force in its axle's load, and its motor its torque.
const STRUT_LOAD: usize = 1;
const MOTOR_LOAD: usize = 3;

#[derive(Default)]
pub(super) struct Wheel {
    pub(super) row: usize,
    joint: usize,
    pub(super) carrier: BodyIndex,
    /// Its place among the struts, if it has suspension.
    pub(super) strut: Option<usize>,
    /// In world axes: as the sub-step started, and when its rows were last made.
    pub(super) start_axle: Vec3,
    pub(super) axle: Vec3,
    pub(super) inertia: f32,
    pub(super) inverse_inertia: f32,
    pub(super) torque: f32,
    /// How far it has turned on its carrier.
    pub(super) angle: f32,
    /// The torque that resists its rolling, for each newton of its load.
    pub(super) drag_m: f32,
}

pub(super) struct MotorRow {
    wheel: WheelIndex,
    lane: Lane,
    motor: Motor,
    /// Its place among the impulses.
    slot: usize,
}

impl Wheel {
    /// Follows a carrier that has turned this far in the sub-step.
    pub(super) fn turn(&mut self, turn: Quat, struts: &mut Struts) {
        self.axle = turn * self.start_axle;
        if let Some(strut) = self.strut.map(|at| &mut struts.0[at]) {
            strut.up = turn * strut.start_up;
        }
    }
}

impl Bodies {
    /// For the body that was added last. Whatever momentum a wheel has on its carrier, other than spin,
    /// goes to the rig as a whole.
    pub(super) fn add_wheels(
        &mut self,
        state: &WorldParts,
        plan: &Plan,
        rig: &Rig,
        now: &mut Unknowns,
        forces: &mut Vec<f32>,
    ) {
        let index = self.rigids.len() - 1;
        let rigid = &mut self.rigids[index];
        let (carrier, linear, angular) =
            (&state.bodies[rigid.row], now.linear[index].get(), now.angular[index].get());
        let (mut stray_ns, mut stray_nms, rotation) =
            (Vec3::ZERO, Vec3::ZERO, carrier.pose.rotation);
        for hub in &rig.hubs {
            let (body, joint) = (&state.bodies[hub.row], &state.joints[hub.joint]);
            let (mut arm, axle) = (rotation * hub.arm, rotation * hub.steered_axle(joint));
            let force_n = body.force_n
                + state.settings.gravity_mps2
                    * ((body.gravity_scale - carrier.gravity_scale) * hub.mass_kg);
            let strut = joint.suspension().map(|suspension| {
                let (mount, up) = strut_line(carrier, &joint.def.frames[0]);
                let (up, compression_m) =
                    (up.as_vec3(), (body.exact_position() - mount).dot(up) as f32);
                let mut strut = Strut::new(
                    &suspension,
                    (hub.mass_kg, plan.span.iteration_s()),
                    (up, compression_m),
                    (rigid.lane, forces.len()),
                );
                (strut.force_n, arm) = (force_n.dot(up), arm + up * strut.compression_m());
                now.slides.push((body.velocity.linear_mps - linear - angular.cross(arm)).dot(up));
                forces.push(joint.load[STRUT_LOAD]);
                self.struts.0.push(strut);
                self.struts.0.len() - 1
            });
            let stray = (body.velocity.linear_mps - linear - angular.cross(arm)) * hub.mass_kg;
            let tipping = (body.velocity.angular_rad_s - angular).reject_from_normalized(axle);
            stray_ns += stray;
            stray_nms += arm.cross(stray) + tipping * hub.tipping_inertia;
            rigid.acceleration += force_n * rigid.inverse_mass;
            rigid.torque += arm.cross(force_n) + body.torque_nm.reject_from_normalized(axle);
            let wheel = WheelIndex(self.wheels.len());
            self.ends[hub.row] = End { body: BodyIndex(index), wheel };
            self.wheels.push(Wheel {
                row: hub.row,
                joint: hub.joint,
                carrier: BodyIndex(index),
                strut,
                start_axle: axle,
                axle,
                inertia: hub.inertia,
                inverse_inertia: hub.inertia.recip(),
                torque: body.torque_nm.dot(axle),
                angle: 0.0,
                drag_m: plan.starts[hub.row].drag_m,
            });
            now.spins.push(body.velocity.angular_rad_s.dot(axle));
            if let Some(motor) = joint.def.motor {
                self.motors.push(MotorRow { wheel, lane: rigid.lane, motor, slot: forces.len() });
                forces.push(joint.load[MOTOR_LOAD]);
            }
        }
        rigid.wheels.end = self.wheels.len();
        now.linear[index] += stray_ns * rigid.inverse_mass;
        now.angular[index] += rigid.inverse_inertia * stray_nms;
    }

    pub(super) fn warm_start_motors(&self, now: &mut Unknowns, islands: ByLane<bool>) {
        for row in self.motors.iter().filter(|row| islands[row.lane]) {
            let wheel = &self.wheels[row.wheel.0];
            let impulse = now.impulses[row.slot];
            now.spins[row.wheel.0] += impulse * wheel.inverse_inertia;
            now.angular[wheel.carrier.0] -=
                self.rigids[wheel.carrier.0].inverse_inertia * wheel.axle * impulse;
        }
    }

    /// One pass over the wheels' motors, which act for `seconds`.
    pub(super) fn solve_motors(
        &self,
        now: &mut Unknowns,
        islands: ByLane<bool>,
        seconds: f32,
        changes: &mut ByLane<Change>,
    ) {
        for MotorRow { wheel: index, lane, motor, slot } in
            self.motors.iter().filter(|row| islands[row.lane])
        {
            let wheel = &self.wheels[index.0];
            let response = self.rigids[wheel.carrier.0].inverse_inertia * wheel.axle;
            let lightness = wheel.inverse_inertia + response.dot(wheel.axle);
            let speed = now.spins[index.0] - now.angular[wheel.carrier.0].get().dot(wheel.axle);
            let (old, most) = (now.impulses[*slot], motor.max_effort * seconds);
            let new = (old + (motor.target_speed - speed) / lightness).clamp(-most, most);
            now.impulses[*slot] = new;
            now.spins[index.0] += (new - old) * wheel.inverse_inertia;
            now.angular[wheel.carrier.0] -= response * (new - old);
            changes[*lane].residual += (new - old) * (new - old) * lightness;
        }
    }

    /// Writes the wheels of a rig, whose carrier has been moved and lay as `before`. Returns the carrier's
    /// velocity at the rig's centre, which is the rig's less the momentum of the rising wheels.
    pub(super) fn store_wheels(
        &self,
        state: &mut WorldParts,
        (index, rig, before): (usize, &Rig, Quat),
        now: &Unknowns,
        forces: &[f32],
    ) -> Velocity {
        let (rigid, mut linear_mps, mut angular_rad_s) =
            (&self.rigids[index], now.linear[index].get(), now.angular[index].get());
        let (pose, wheels) =
            (state.bodies[rigid.row].pose, rig.hubs.iter().zip(rigid.wheels.clone()));
        let mut rising_nms = Vec3::ZERO;
        for (hub, at) in wheels.clone().filter_map(|(hub, at)| Some((hub, self.wheels[at].strut?)))
        {
            let momentum_ns =
                rigid.rounded_turn * self.struts.0[at].start_up * (now.slides[at] * hub.mass_kg);
            linear_mps -= rigid.locks.linear(momentum_ns * rigid.inverse_mass);
            rising_nms += (pose.rotation * hub.arm).cross(momentum_ns);
        }
        if rising_nms != Vec3::ZERO {
            angular_rad_s -= rigid.find_inverse_inertia(0.0) * rising_nms;
        }
        for (hub, at) in wheels {
            let (wheel, joint) = (&self.wheels[at], &mut state.joints[hub.joint]);
            (joint.load, joint.borne) = Default::default();
            let (mount, axle) = (joint.first_frame(), pose.rotation * hub.steered_axle(joint));
            let body = &mut state.bodies[wheel.row];
            seat(body, before * mount.rotation, pose * mount, wheel.angle);
            body.velocity = Velocity {
                linear_mps: linear_mps + angular_rad_s.cross(pose.rotation * hub.arm),
                angular_rad_s: angular_rad_s + axle * (now.spins[at] - angular_rad_s.dot(axle)),
            };
            if let Some(at) = wheel.strut {
                let (strut, (mount, up)) = (
                    &self.struts.0[at],
                    strut_line(&state.bodies[rigid.row], &joint.def.frames[0]),
                );
                let body = &mut state.bodies[wheel.row];
                body.set_exact_position(mount + up * strut.exact_compression_m());
                body.velocity.linear_mps += up.as_vec3() * now.slides[at]
                    + angular_rad_s.cross(up.as_vec3() * strut.compression_m());
                joint.load[STRUT_LOAD] = forces[strut.slot];
            }
        }
        Velocity { linear_mps, angular_rad_s }
    }

    pub(super) fn store_motors(&self, state: &mut WorldParts, forces: &[f32]) {
        for row in &self.motors {
            state.joints[self.wheels[row.wheel.0].joint].load[MOTOR_LOAD] = forces[row.slot];
        }
    }
}

/// Where a mount is, and the way that its wheel rises. They are exact enough that a compression is found
/// again from the wheel's position, however far from the origin.
fn strut_line(carrier: &Body, mount: &Pose) -> (DVec3, DVec3) {
    let rotation = carrier.pose.rotation.as_dquat();
    let up = (rotation * (mount.rotation * Vec3::Y).as_dvec3()).normalize();
    (carrier.exact_position() + rotation * mount.translation.as_dvec3(), up)
}

/// Puts a wheel on its hub, turned by `angle` more than it was on the hub as that lay before.
fn seat(wheel: &mut Body, hub_before: Quat, hub: Pose, angle: f32) {
    let turned = hub_before.conjugate() * wheel.pose.rotation;
    let twist = Vec4::new(turned.x, 0.0, 0.0, turned.w)
        .try_normalize()
        .map_or(Quat::IDENTITY, Quat::from_vec4);
    wheel.pose = Pose::from_parts(
        hub.translation,
        hub.rotation * (twist * exp(DVec3::X * f64::from(angle)).as_quat()),
    );
    wheel.remainder_m = Vec3::ZERO;
}
