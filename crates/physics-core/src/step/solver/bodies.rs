//! The bodies of a batch: their masses, the forces on them, and how they drift.

use std::ops::Range;

use glam::{DMat3, DQuat, DVec3, Mat3};

use super::rotation::{exp, free_turn};
use super::struts::Struts;
use super::unknowns::{BodyIndex, ByLane, Lane, Unknowns, WheelIndex};
use super::wheels::{MotorRow, Wheel};
use crate::lanes::{Each, LANES, Padded, Vec3x4, f32x4};
use crate::step::layout::Layout;
use crate::step::plan::Plan;

use crate::{Locks, Quat, Vec3, Velocity, WorldParts};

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
    /// Whether the rows of a jointed body are made again in every iteration.
    follows_joints: bool,
}

impl Fineness {
    /// Any finer, and an `f32` would not show the difference in the spin.
    pub(super) const FINE: Self = Self {
        stale_rad: 0.01,
        stale_gaps: 1.0,
        moved_gaps: 0.02,
        steady_rad: 1e-6,
        follows_joints: true,
    };
    /// For a large island, whose passes leave more unsolved than this does.
    pub(super) const COARSE: Self = Self {
        stale_rad: 0.04,
        stale_gaps: 40.0,
        moved_gaps: 0.05,
        steady_rad: 0.01,
        follows_joints: false,
    };
}

/// A body's inertia when its rows were last made.
#[derive(Clone, Copy, Default)]
pub(super) struct Seen {
    /// Its principal axes, and its moments about them with its steadying.
    pub(super) axes: Quat,
    pub(super) moments: Padded,
    steadying: f32,
    swept: Padded,
}

/// One rigid body, or one rig.
pub(super) struct Rigid {
    /// Its carrier's row.
    pub(super) row: usize,
    /// Its island, if it is dynamic.
    pub(super) lane: Lane,
    /// 0 if it is not dynamic.
    pub(super) inverse_mass: f32,
    /// In world axes, as it was when its rows were last made.
    pub(super) inverse_inertia: Mat3,
    pub(super) moments: Vec3,
    pub(super) locks: Locks,
    /// Added to each moment, to steady a body that its joints pull hard.
    pub(super) steadying: f32,
    /// Its centre of mass and principal axes, as the sub-step started.
    pub(super) centre: Vec3,
    axes: DQuat,
    /// How far it has moved and turned since then.
    pub(super) shift: Padded,
    pub(super) turn: DQuat,
    pub(super) rounded_turn: Quat,
    /// The integral of its angular velocity.
    pub(super) swept: Padded,
    pub(super) seen: Seen,
    pub(super) is_jointed: bool,
    /// Whether its inertia has just been found again, so that its rows must be too.
    pub(super) is_refreshed: bool,
    /// Whether it has moved enough for its gaps to be found again, and how far any point has since they were.
    pub(super) has_moved: bool,
    unseen_m: f32,
    radius_m: f32,
    pub(super) acceleration: Vec3,
    pub(super) torque: Vec3,
    pub(super) wheels: Range<usize>,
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
    pub(super) motors: Vec<MotorRow>,
    pub(super) struts: Struts,
    /// By body row. Only those of this batch are not the ground.
    pub(super) ends: Vec<End>,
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
            locks: Locks::NONE,
            steadying: 0.0,
            centre,
            axes: DQuat::IDENTITY,
            shift: Padded::default(),
            turn: DQuat::IDENTITY,
            rounded_turn: Quat::IDENTITY,
            swept: Padded::default(),
            seen: Seen::default(),
            is_jointed: false,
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

    /// In world axes, as it lies now, with this much added to each moment.
    #[inline]
    pub(super) fn find_inverse_inertia(&self, added: f32) -> Mat3 {
        if self.locks.holds_rotation() {
            return self.locks.inverse_inertia(self.axes(), self.moments + added);
        }
        let axes = Mat3::from_quat(self.axes().as_quat());
        axes.mul_diagonal_scale((self.moments + added).recip()) * axes.transpose()
    }

    /// Turns its inertia, its axles and its struts to where it is now.
    fn refresh(&mut self, wheels: &mut [Wheel], struts: &mut Struts) {
        let (axes, moments) = (self.axes().as_quat(), Padded::new(self.moments + self.steadying));
        self.seen = Seen { axes, moments, steadying: self.steadying, swept: self.swept };
        self.is_refreshed = true;
        if self.is_dynamic() {
            self.inverse_inertia = self.find_inverse_inertia(self.steadying);
            wheels[self.wheels.clone()]
                .iter_mut()
                .for_each(|wheel| wheel.turn(self.rounded_turn, struts));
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
        self.struts.0.clear();
        now.clear();
        self.push(Rigid::new(0, Vec3::ZERO), Velocity::default(), now);
        self.wheels.push(Wheel::default());
        now.spins.push(0.0);
    }

    fn push(&mut self, rigid: Rigid, velocity: Velocity, now: &mut Unknowns) -> End {
        self.rigids.push(rigid);
        now.linear.push(Padded::new(velocity.linear_mps));
        now.angular.push(Padded::new(velocity.angular_rad_s));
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

    /// Adds a dynamic body with its balanced wheels, and returns their mass. `forces` gets what each motor
    /// and each strut's stops last gave.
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
            locks: body.locks(),
            radius_m: layout.roles[row].radius_m,
            axes: (rotation * mass.principal_inertia_local_frame).as_dquat().normalize(),
            acceleration: state.settings.gravity_mps2 * body.gravity_scale,
            wheels: self.wheels.len()..self.wheels.len(),
            ..Rigid::new(row, body.pose * mass.local_com)
        };
        rigid.refresh(&mut self.wheels, &mut self.struts);
        let arm = rotation * (body.mass.local_com - mass.local_com);
        rigid.acceleration += body.force_n * mass.inv_mass;
        rigid.torque = body.torque_nm + arm.cross(body.force_n);
        let linear_mps = body.velocity.linear_mps - body.velocity.angular_rad_s.cross(arm);
        self.ends[row] = self.push(rigid, Velocity { linear_mps, ..body.velocity }, now);
        if let Some(rig) = rig {
            self.add_wheels(state, plan, rig, now, forces);
        }
        let (index, locks) = (self.rigids.len() - 1, body.locks());
        if locks != Locks::NONE {
            self.rigids[index].acceleration = locks.linear(self.rigids[index].acceleration);
            now.linear[index] = Padded::new(locks.linear(now.linear[index].get()));
            now.angular[index] = Padded::new(locks.angular(now.angular[index].get()));
        }
        mass.mass()
    }

    /// In world axes, as their rows have them.
    #[inline(always)]
    pub(super) fn inverse_inertias(&self, bodies: ByLane<BodyIndex>) -> [Vec3x4; 3] {
        let all = bodies.each(|body| self.rigids[body.0].inverse_inertia.to_cols_array());
        let [[xx, xy, xz, yx], [yy, yz, zx, zy]] = [0, 4].each(|at| {
            f32x4::transpose(
                all.each(|own| [own[at], own[at + 1], own[at + 2], own[at + 3]].into()),
            )
        });
        [[xx, xy, xz], [yx, yy, yz], [zx, zy, all.each(|own| own[8]).into()]]
            .each(|[x, y, z]| Vec3x4 { x, y, z })
    }

    /// Finds the inertia again of each body that has turned far enough, and of those jointed ones in some islands that need it.
    /// Returns whether any has moved or turned enough to matter to its contacts.
    pub(super) fn refresh(&mut self, resting_m: f32, islands: ByLane<bool>) -> bool {
        let mut has_changed = false;
        for rigid in &mut self.rigids {
            (rigid.is_refreshed, rigid.has_moved) =
                (false, rigid.unseen_m > self.fineness.moved_gaps * resting_m);
            if rigid.has_moved {
                rigid.unseen_m = 0.0;
            }
            let is_due = rigid.is_jointed
                && islands[rigid.lane]
                && (self.fineness.follows_joints || rigid.steadying != rigid.seen.steadying);
            if is_due
                || (rigid.swept - rigid.seen.swept).get().length_squared()
                    > self.fineness.stale_rad * self.fineness.stale_rad
            {
                rigid.refresh(&mut self.wheels, &mut self.struts);
            }
            has_changed |= rigid.has_moved | rigid.is_refreshed;
        }
        has_changed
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
        self.struts.accelerate(now, seconds);
    }

    /// How a body would turn in this time, in world axes, and its angular velocity then.
    pub(super) fn coast(&self, body: BodyIndex, now: &Unknowns, seconds: f32) -> (DQuat, Vec3) {
        let (rigid, angular) = (&self.rigids[body.0], now.angular[body.0].get());
        let is_even = rigid.moments == Vec3::splat(rigid.moments.x)
            || angular.length_squared() * seconds * seconds
                < self.fineness.steady_rad * self.fineness.steady_rad;
        // Its locks take any torque that would turn its spin.
        if angular == Vec3::ZERO
            || (rigid.wheels.is_empty() && is_even)
            || rigid.locks.holds_rotation()
        {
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
            wheel.angle += (spin - now.angular[wheel.carrier.0].get().dot(wheel.axle)) * seconds;
        }
        self.struts.advance(now, [seconds; LANES]);
        for index in 1..self.rigids.len() {
            let (turn, angular) = self.coast(BodyIndex(index), now, seconds);
            let rigid = &mut self.rigids[index];
            rigid.shift += now.linear[index] * seconds;
            rigid.swept += now.angular[index] * seconds;
            let [speed_mps, spin_rad_s] = [now.linear[index], now.angular[index]]
                .each(|vector| vector.get().abs().element_sum());
            rigid.unseen_m += if rigid.wheels.is_empty() {
                (speed_mps + spin_rad_s * rigid.radius_m) * seconds
            } else {
                f32::INFINITY
            };
            rigid.turn = turn * rigid.turn;
            rigid.rounded_turn = rigid.turn.as_quat();
            now.angular[index] = Padded::new(angular);
        }
    }

    /// Moves every body by a displacement, which gives it no speed.
    pub(super) fn displace(&mut self, by: &Unknowns, shares: ByLane<f32>) {
        self.struts.advance(by, shares);
        for ((rigid, &linear), &angular) in self.rigids.iter_mut().zip(&by.linear).zip(&by.angular)
        {
            let share = shares[rigid.lane];
            rigid.shift += linear * share;
            rigid.swept += angular * share;
            rigid.turn = exp((angular * share).get().as_dvec3()) * rigid.turn;
        }
    }

    /// Writes the dynamic bodies' poses and velocities, and what their motors and struts bear.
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
            body.translate(rigid.shift.get() - (rigid.turn * arm - arm).as_vec3());
            body.pose.rotation = (rigid.turn * before.as_dquat()).normalize().as_quat();
            let Velocity { linear_mps, angular_rad_s } = match rig {
                Some(rig) => self.store_wheels(state, (index, rig, before), now, forces),
                None => Velocity {
                    linear_mps: now.linear[index].get(),
                    angular_rad_s: now.angular[index].get(),
                },
            };
            let body = &mut state.bodies[rigid.row];
            let arm = body.pose.rotation * (body.mass.local_com - centre);
            body.velocity =
                Velocity { linear_mps: linear_mps + angular_rad_s.cross(arm), angular_rad_s };
        }
        self.store_motors(state, forces);
    }
}
