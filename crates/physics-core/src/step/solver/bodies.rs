//! The bodies of a batch. A carrier and its balanced wheels are one body, with one more unknown for
//! each wheel: its *absolute* spin `s` about its axle `a`. The mass matrix is then block diagonal:
//!
//! ```text
//! M    the mass of the whole rig, at its centre
//! I    its inertia with the wheels locked, less Σ J a aᵀ
//! J    a wheel's inertia about its axle
//! ```
//!
//! So an impact on a 2 g roller acts on the whole car at once, and an axle cannot open. A motor is one
//! row on `s − ω · a`, with its impulse held to its torque times the time.

use std::ops::Range;

use glam::{DMat3, DQuat, DVec3, Mat3, Vec4};

use super::passes::Change;
use super::rotation::{exp, free_turn};
use super::unknowns::{BodyIndex, ByLane, Lane, Unknowns, WheelIndex};
use crate::lanes::Each;
use crate::step::layout::Layout;
use crate::step::plan::Plan;
use crate::step::rig::Rig;
use crate::{Body, Motor, Pose, Quat, Vec3, Velocity, WorldParts};

/// How closely the bodies of a batch are followed.
#[derive(Clone, Copy, Default)]
pub(super) struct Fineness {
    /// A body's rows are made again once it has turned by this much, or slid on another by this many
    /// resting gaps.
    stale_rad: f32,
    pub(super) stale_gaps: f32,
    /// Its gaps are found again once it has moved by this many resting ones.
    moved_gaps: f32,
    /// In a turn this small, a body keeps its spin.
    steady_rad: f32,
}

impl Fineness {
    /// Any finer, and an `f32` would not show the difference in the spin.
    pub(super) const FINE: Self =
        Self { stale_rad: 0.01, stale_gaps: 1.0, moved_gaps: 0.02, steady_rad: 1e-6 };
    /// For a large island, whose passes leave more unsolved than this does.
    pub(super) const COARSE: Self =
        Self { stale_rad: 0.04, stale_gaps: 40.0, moved_gaps: 0.05, steady_rad: 0.01 };
}
/// Where a wheel's motor keeps its torque in its axle's load.
const MOTOR_LOAD: usize = 3;

/// One rigid body, or one rig.
pub(super) struct Rigid {
    /// Its carrier's row.
    row: usize,
    /// Its island, if it is dynamic.
    pub(super) lane: Lane,
    /// 0 if it is not dynamic.
    pub(super) inverse_mass: f32,
    /// In world axes, as it was when its rows were last made.
    pub(super) inverse_inertia: Mat3,
    pub(super) moments: Vec3,
    /// Added to each moment, to steady a body that its joints pull hard.
    pub(super) steadying: f32,
    /// Its centre of mass and principal axes, as the sub-step started.
    pub(super) centre: Vec3,
    axes: DQuat,
    /// How far it has moved and turned since then.
    pub(super) shift: Vec3,
    pub(super) turn: DQuat,
    pub(super) rounded_turn: Quat,
    /// The integral of its angular velocity.
    pub(super) swept: Vec3,
    swept_at_refresh: Vec3,
    /// Whether its inertia has just been found again, so that its rows must be too.
    pub(super) is_refreshed: bool,
    /// Whether it has moved enough for its gaps to be found again, and how far any point has since they were.
    pub(super) has_moved: bool,
    unseen_m: f32,
    radius_m: f32,
    acceleration: Vec3,
    torque: Vec3,
    wheels: Range<usize>,
}

#[derive(Default)]
pub(super) struct Wheel {
    row: usize,
    joint: usize,
    carrier: BodyIndex,
    /// In world axes: as the sub-step started, and when its rows were last made.
    start_axle: Vec3,
    pub(super) axle: Vec3,
    inertia: f32,
    pub(super) inverse_inertia: f32,
    torque: f32,
    /// How far it has turned on its carrier.
    pub(super) angle: f32,
    /// The torque that resists its rolling, for each newton of its load.
    pub(super) drag_m: f32,
}

struct MotorRow {
    wheel: WheelIndex,
    lane: Lane,
    motor: Motor,
    /// Its place among the impulses.
    slot: usize,
}

/// What a row pushes on: a body, and perhaps one of its wheels.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct End {
    pub(super) body: BodyIndex,
    pub(super) wheel: WheelIndex,
}

#[derive(Default)]
pub(super) struct Bodies {
    pub(super) fineness: Fineness,
    pub(super) rigids: Vec<Rigid>,
    pub(super) wheels: Vec<Wheel>,
    motors: Vec<MotorRow>,
    /// By body row. Only those of this batch are not the ground.
    ends: Vec<End>,
}

impl Rigid {
    /// It starts as a body that nothing can move.
    fn new(row: usize, centre: Vec3) -> Self {
        Self {
            row,
            lane: 0,
            inverse_mass: 0.0,
            inverse_inertia: Mat3::ZERO,
            moments: Vec3::ONE,
            steadying: 0.0,
            centre,
            axes: DQuat::IDENTITY,
            shift: Vec3::ZERO,
            turn: DQuat::IDENTITY,
            rounded_turn: Quat::IDENTITY,
            swept: Vec3::ZERO,
            swept_at_refresh: Vec3::ZERO,
            is_refreshed: false,
            has_moved: false,
            unseen_m: 0.0,
            radius_m: f32::MAX,
            acceleration: Vec3::ZERO,
            torque: Vec3::ZERO,
            wheels: 0..0,
        }
    }

    pub(super) fn is_dynamic(&self) -> bool {
        self.inverse_mass > 0.0
    }

    /// Its principal axes now.
    pub(super) fn axes(&self) -> DQuat {
        self.turn * self.axes
    }

    /// Its centre of mass now.
    pub(super) fn place(&self) -> DVec3 {
        self.centre.as_dvec3() + self.shift.as_dvec3()
    }

    /// Turns its inertia and its axles to where it is now.
    fn refresh(&mut self, wheels: &mut [Wheel]) {
        (self.swept_at_refresh, self.is_refreshed) = (self.swept, true);
        if self.is_dynamic() {
            let axes = Mat3::from_quat(self.axes().as_quat());
            self.inverse_inertia =
                axes.mul_diagonal_scale((self.moments + self.steadying).recip()) * axes.transpose();
            wheels[self.wheels.clone()]
                .iter_mut()
                .for_each(|wheel| wheel.axle = self.rounded_turn * wheel.start_axle);
        }
    }
}

impl Bodies {
    /// Starts a batch that has only the ground.
    pub(super) fn reset(&mut self, layout: &Layout, now: &mut Unknowns) {
        for rigid in self.rigids.drain(..).skip(1) {
            self.ends[rigid.row] = End::default();
        }
        for wheel in self.wheels.iter().skip(1) {
            self.ends[wheel.row] = End::default();
        }
        // The ground's row is left out.
        self.ends.resize(layout.ground(), End::default());
        self.wheels.clear();
        self.motors.clear();
        now.clear();
        self.push(Rigid::new(0, Vec3::ZERO), Velocity::default(), now);
        self.wheels.push(Wheel::default());
        now.spins.push(0.0);
    }

    fn push(&mut self, rigid: Rigid, velocity: Velocity, now: &mut Unknowns) -> End {
        self.rigids.push(rigid);
        now.linear.push(velocity.linear_mps);
        now.angular.push(velocity.angular_rad_s);
        End { body: BodyIndex(self.rigids.len() - 1), wheel: WheelIndex::NONE }
    }

    /// A kinematic body joins the batch when a row first needs it.
    pub(super) fn end_of(&mut self, state: &WorldParts, row: usize, now: &mut Unknowns) -> End {
        let Some(end) = self.ends.get(row) else { return End::default() };
        if end.body == BodyIndex::GROUND {
            let body = &state.bodies[row];
            self.ends[row] = self.push(Rigid::new(row, body.centre_of_mass()), body.velocity, now);
        }
        self.ends[row]
    }

    /// Adds a dynamic body with its balanced wheels, and returns their mass. `forces` gets each motor's
    /// last torque.
    pub(super) fn add(
        &mut self,
        (state, layout, plan): (&WorldParts, &Layout, &Plan),
        (row, lane): (usize, Lane),
        now: &mut Unknowns,
        forces: &mut Vec<f32>,
    ) -> f32 {
        let (body, rig) = (&state.bodies[row], layout.rig(row));
        let (mass, rotation) = (rig.map_or(&body.mass, |rig| &rig.mass), body.pose.rotation);
        let mut rigid = Rigid {
            lane,
            inverse_mass: mass.inv_mass,
            moments: mass.principal_inertia(),
            radius_m: layout.roles[row].radius_m,
            axes: (rotation * mass.principal_inertia_local_frame).as_dquat().normalize(),
            acceleration: state.settings.gravity_mps2 * body.gravity_scale,
            wheels: self.wheels.len()..self.wheels.len(),
            ..Rigid::new(row, body.pose * mass.local_com)
        };
        rigid.refresh(&mut self.wheels);
        let arm = rotation * (body.mass.local_com - mass.local_com);
        rigid.acceleration += body.force_n * mass.inv_mass;
        rigid.torque = body.torque_nm + arm.cross(body.force_n);
        let linear_mps = body.velocity.linear_mps - body.velocity.angular_rad_s.cross(arm);
        self.ends[row] = self.push(rigid, Velocity { linear_mps, ..body.velocity }, now);
        if let Some(rig) = rig {
            self.add_wheels(state, plan, rig, now, forces);
        }
        mass.mass()
    }

    /// Whatever motion a wheel has on its carrier, other than spin, goes to the rig as a whole.
    fn add_wheels(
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
            (&state.bodies[rigid.row], now.linear[index], now.angular[index]);
        let (mut stray_ns, mut stray_nms) = (Vec3::ZERO, Vec3::ZERO);
        for hub in &rig.hubs {
            let (body, joint) = (&state.bodies[hub.row], &state.joints[hub.joint]);
            let (arm, axle) = (carrier.pose.rotation * hub.arm, carrier.pose.rotation * hub.axle);
            let stray = (body.velocity.linear_mps - linear - angular.cross(arm)) * hub.mass_kg;
            let tipping = (body.velocity.angular_rad_s - angular).reject_from_normalized(axle);
            stray_ns += stray;
            stray_nms += arm.cross(stray) + tipping * hub.tipping_inertia;
            let weight_n = state.settings.gravity_mps2
                * ((body.gravity_scale - carrier.gravity_scale) * hub.mass_kg);
            rigid.acceleration += (body.force_n + weight_n) * rigid.inverse_mass;
            rigid.torque +=
                arm.cross(body.force_n + weight_n) + body.torque_nm.reject_from_normalized(axle);
            let wheel = WheelIndex(self.wheels.len());
            self.ends[hub.row] = End { body: BodyIndex(index), wheel };
            self.wheels.push(Wheel {
                row: hub.row,
                joint: hub.joint,
                carrier: BodyIndex(index),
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

    /// Finds the inertia again of each body that has turned far enough, or that `is_due`.
    pub(super) fn refresh(&mut self, resting_m: f32, is_due: impl Fn(BodyIndex, Lane) -> bool) {
        for (index, rigid) in self.rigids.iter_mut().enumerate() {
            (rigid.is_refreshed, rigid.has_moved) =
                (false, rigid.unseen_m > self.fineness.moved_gaps * resting_m);
            if rigid.has_moved {
                rigid.unseen_m = 0.0;
            }
            if is_due(BodyIndex(index), rigid.lane)
                || rigid.swept.distance_squared(rigid.swept_at_refresh)
                    > self.fineness.stale_rad * self.fineness.stale_rad
            {
                rigid.refresh(&mut self.wheels);
            }
        }
    }

    /// Lets gravity and the caller's forces act.
    pub(super) fn accelerate(&self, now: &mut Unknowns, seconds: f32) {
        for ((rigid, linear), angular) in
            self.rigids.iter().zip(&mut now.linear).zip(&mut now.angular)
        {
            *linear += rigid.acceleration * seconds;
            if rigid.torque != Vec3::ZERO {
                *angular += rigid.inverse_inertia * (rigid.torque * seconds);
            }
        }
        for (wheel, spin) in self.wheels.iter().zip(&mut now.spins) {
            *spin += wheel.torque * wheel.inverse_inertia * seconds;
        }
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
            let speed = now.spins[index.0] - now.angular[wheel.carrier.0].dot(wheel.axle);
            let (old, most) = (now.impulses[*slot], motor.max_effort * seconds);
            let new = (old + (motor.target_speed - speed) / lightness).clamp(-most, most);
            now.impulses[*slot] = new;
            now.spins[index.0] += (new - old) * wheel.inverse_inertia;
            now.angular[wheel.carrier.0] -= response * (new - old);
            changes[*lane].residual += (new - old) * (new - old) * lightness;
        }
    }

    /// How a body would turn in this time, in world axes, and its angular velocity then.
    pub(super) fn coast(&self, body: BodyIndex, now: &Unknowns, seconds: f32) -> (DQuat, Vec3) {
        let (rigid, angular) = (&self.rigids[body.0], now.angular[body.0]);
        let is_even = rigid.moments == Vec3::splat(rigid.moments.x)
            || angular.length_squared() * seconds * seconds
                < self.fineness.steady_rad * self.fineness.steady_rad;
        if angular == Vec3::ZERO || (rigid.wheels.is_empty() && is_even) {
            return (exp(angular.as_dvec3() * f64::from(seconds)), angular);
        }
        let wheels = self.wheels[rigid.wheels.clone()].iter().zip(&now.spins[rigid.wheels.clone()]);
        let momentum: Vec3 =
            wheels.map(|(wheel, spin)| wheel.start_axle * (wheel.inertia * spin)).sum();
        let axes = DMat3::from_quat(rigid.axes());
        let momentum = if rigid.wheels.is_empty() {
            DVec3::ZERO
        } else {
            rigid.axes.conjugate() * momentum.as_dvec3()
        };
        let (turn, spin) = free_turn(
            rigid.moments.as_dvec3(),
            momentum,
            axes.mul_transpose_vec3(angular.as_dvec3()),
            seconds.into(),
        );
        (DQuat::from_vec4((axes * turn.xyz()).extend(turn.w)), (axes * spin).as_vec3())
    }

    /// Moves every body freely for this long.
    pub(super) fn drift(&mut self, now: &mut Unknowns, seconds: f32) {
        for (wheel, spin) in self.wheels.iter_mut().zip(&now.spins).skip(1) {
            wheel.angle += (spin - now.angular[wheel.carrier.0].dot(wheel.axle)) * seconds;
        }
        for index in 1..self.rigids.len() {
            let (turn, angular) = self.coast(BodyIndex(index), now, seconds);
            let rigid = &mut self.rigids[index];
            rigid.shift += now.linear[index] * seconds;
            rigid.swept += now.angular[index] * seconds;
            let [speed_mps, spin_rad_s] =
                [now.linear[index], now.angular[index]].each(|vector| vector.abs().element_sum());
            rigid.unseen_m += if rigid.wheels.is_empty() {
                (speed_mps + spin_rad_s * rigid.radius_m) * seconds
            } else {
                f32::INFINITY
            };
            rigid.turn = turn * rigid.turn;
            rigid.rounded_turn = rigid.turn.as_quat();
            now.angular[index] = angular;
        }
    }

    /// Moves every body by a displacement, which gives it no speed.
    pub(super) fn displace(&mut self, by: &Unknowns, shares: ByLane<f32>) {
        for ((rigid, &linear), &angular) in self.rigids.iter_mut().zip(&by.linear).zip(&by.angular)
        {
            let share = shares[rigid.lane];
            rigid.shift += linear * share;
            rigid.swept += angular * share;
            rigid.turn = exp((angular * share).as_dvec3()) * rigid.turn;
        }
    }

    /// Writes the dynamic bodies' poses and velocities, and the motors' torques.
    pub(super) fn store(
        &self,
        state: &mut WorldParts,
        layout: &Layout,
        now: &Unknowns,
        forces: &[f32],
    ) {
        for (index, rigid) in self.rigids.iter().enumerate().filter(|(_, rigid)| rigid.is_dynamic())
        {
            let (body, rig) = (&mut state.bodies[rigid.row], layout.rig(rigid.row));
            let centre = rig.map_or(body.mass.local_com, |rig| rig.mass.local_com);
            let (before, arm) = (body.pose.rotation, (body.pose.rotation * centre).as_dvec3());
            body.translate(rigid.shift - (rigid.turn * arm - arm).as_vec3());
            body.pose.rotation = (rigid.turn * before.as_dquat()).normalize().as_quat();
            let (pose, angular_rad_s) = (body.pose, now.angular[index]);
            let velocity_at =
                |arm: Vec3| now.linear[index] + angular_rad_s.cross(pose.rotation * arm);
            body.velocity =
                Velocity { linear_mps: velocity_at(body.mass.local_com - centre), angular_rad_s };
            for (hub, at) in rig.iter().flat_map(|rig| &rig.hubs).zip(rigid.wheels.clone()) {
                let (wheel, axle) = (&self.wheels[at], pose.rotation * hub.axle);
                let joint = &mut state.joints[wheel.joint];
                joint.load = Default::default();
                let (mount, body) = (joint.def.frames[0], &mut state.bodies[wheel.row]);
                seat(body, before * mount.rotation, pose * mount, wheel.angle);
                let angular_rad_s =
                    angular_rad_s + axle * (now.spins[at] - angular_rad_s.dot(axle));
                body.velocity = Velocity { linear_mps: velocity_at(hub.arm), angular_rad_s };
            }
        }
        for row in &self.motors {
            state.joints[self.wheels[row.wheel.0].joint].load[MOTOR_LOAD] = forces[row.slot];
        }
    }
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
