//! One sub-step on Rapier.
//!
//! The Rapier world is built from our state, stepped once, read back and dropped. So none of its
//! trees, graphs or caches can outlive a rollback, and none needs saving or checking.

use arrayvec::ArrayVec;
use rapier3d::prelude::{
    BroadPhaseBvh, BvhOptimizationStrategy, ColliderSet, FrictionModel, GenericJoint,
    ImpulseJointHandle, IntegrationParameters, JointAxesMask, JointAxis, NarrowPhase, PhysicsWorld,
    RigidBody, RigidBodyBuilder, RigidBodyHandle, RigidBodySet, SpringCoefficients,
};
use rapier3d::utils::OrthonormalBasis;

use super::axle;
use super::constraint::Constraint;
use super::layout::{Layout, Link, Symmetry};
use super::load::{self, Force};
use super::plan::Plan;
use super::rider::{self, Riders};
use super::spin::{self, Start};
use super::tag::{Tag, TagDispatcher, TagHooks};
use crate::collide::MAX_TOUCHES;
use crate::joint::{Joint, JointLoad};
use crate::{
    Body, BodyKind, BodyMotion, Error, JointKind, MAX_COORDINATE_M, MAX_SPEED_MPS, MAX_SPIN_RAD_S,
    Pose, Vec3, Velocity, WorldParts,
};

/// In length units a second: how fast an overlap may be pushed out.
const MAX_PUSH_OUT: f32 = 3.0;
/// A contact is a spring, tuned to the mass of the bodies that touch. Any softer, and light wheels
/// sink under their car; any stiffer, and resting cars and stacks start to hop.
const CONTACT_HZ: f32 = 120.0;
/// Overdamped, so that pushing out an overlap throws nothing.
const CONTACT_DAMPING_RATIO: f32 = 10.0;
/// Under strain contacts are all but rigid, or a heavy body would crush a light one into a wall.
const STRAINED_DAMPING_RATIO: f32 = 300.0;
/// How often each iteration goes over the contacts and joints under strain, in place of once.
const STRAINED_PASSES: usize = 4;
/// So strong that a motor is limited by its greatest effort alone.
const MOTOR_GAIN: f32 = 1e9;

/// The impulses at one point of a constraint.
#[derive(Clone, Copy)]
pub(super) struct Solved {
    /// Over the whole sub-step.
    pub(super) total: Force,
    /// In its last iteration.
    pub(super) last: Force,
}

pub(super) type Outcome = ArrayVec<Solved, MAX_TOUCHES>;

/// Moves the bodies, and returns each constraint's impulses.
pub(super) fn solve(
    state: &mut WorldParts,
    layout: &Layout,
    plan: &Plan,
    constraints: &[Constraint],
) -> Result<Vec<Outcome>, Error> {
    let riders = Riders::find(state, layout, constraints);
    let mut solver = Solver::new(state, layout, plan, &riders, constraints.len());
    let joints = Vec::from_iter(
        layout
            .links
            .iter()
            .map(|link| riders.mount(link.bodies[1]).is_none().then(|| solver.add_joint(link))),
    );
    solver.add_contacts(constraints);
    let Solver { mut rapier, handles, .. } = solver;

    rapier.step_with_events(&TagHooks(constraints), &());

    let seconds = plan.span.seconds;
    for &row in &layout.movers {
        let (id, role) = (state.bodies.id_at(row), &layout.roles[row]);
        let (body, mount) = (&mut state.bodies[row], riders.mount(row));
        let Some(handle) = handles[mount.map_or(row, |_| role.rig)].filter(|_| body.is_dynamic())
        else {
            body.pose = plan.motions[row].carry(&body.pose, 1.0);
            continue;
        };
        let (pose, motion) = read_body(&rapier.bodies[handle]).ok_or(Error::Diverged(id))?;
        if let Some(mount) = mount {
            rider::set_down(body, pose * mount, &motion, seconds);
        } else {
            // Riders move the centre of mass that the solver sees.
            let arm = pose.rotation
                * (body.mass.local_com - rapier.bodies[handle].local_center_of_mass());
            let linear_mps = motion.velocity.linear_mps + motion.velocity.angular_rad_s.cross(arm);
            (body.pose, body.velocity) = (pose, Velocity { linear_mps, ..motion.velocity });
        }
        plan.starts[row].rejoin(body, role.symmetry, seconds);
        body.velocity.linear_mps /= 1.0 + seconds * body.damping.linear_per_s;
        body.velocity.angular_rad_s /= 1.0 + seconds * body.damping.angular_per_s;
    }
    axle::seat_wheels(state, layout);
    for &row in &layout.movers {
        keep_in_range(&mut state.bodies[row]).ok_or(Error::Diverged(state.bodies.id_at(row)))?;
    }
    for (link, handle) in layout.links.iter().zip(joints) {
        let joint = &mut state.joints[link.joint];
        let Some(solved) = handle.and_then(|handle| rapier.impulse_joints.get(handle)) else {
            joint.load = JointLoad::default();
            continue;
        };
        let (axis, keep) = (free_axis(joint) as usize, load::keeper(layout, plan, link.bodies));
        let extra = [solved.data.motors[axis].impulse, solved.data.limits[axis].impulse];
        for (force, &impulse) in joint.load.iter_mut().zip(solved.impulses.iter().chain(&extra)) {
            *force = keep(*force, impulse);
        }
    }
    Ok(read_contacts(&rapier, constraints))
}

struct Solver<'a> {
    state: &'a WorldParts,
    plan: &'a Plan,
    rapier: PhysicsWorld,
    /// By body row. A body that is not dynamic is added only if something acts on it.
    handles: Vec<Option<RigidBodyHandle>>,
}

impl<'a> Solver<'a> {
    fn new(
        state: &'a WorldParts,
        layout: &Layout,
        plan: &'a Plan,
        riders: &Riders,
        contact_count: usize,
    ) -> Self {
        let mut rapier = PhysicsWorld {
            gravity: state.settings.gravity_mps2,
            integration_parameters: parameters(state, layout, plan),
            broad_phase: BroadPhaseBvh::with_optimization_strategy(BvhOptimizationStrategy::None),
            narrow_phase: NarrowPhase::with_query_dispatcher(TagDispatcher),
            bodies: RigidBodySet::with_capacity(layout.movers.len()),
            colliders: ColliderSet::with_capacity(contact_count + 1),
            ..PhysicsWorld::default()
        };
        let gyroscopic = spin::gyroscopic_torques(state, layout, &plan.starts, plan.span.seconds);
        let mut handles = vec![None; state.bodies.len()];
        for rig in layout.rigs().filter(|rig| state.bodies[rig[0]].is_dynamic()) {
            let merged = riders.merge(state, rig);
            for &row in rig.iter().filter(|&&row| riders.mount(row).is_none()) {
                let body = merged.as_ref().filter(|_| row == rig[0]).unwrap_or(&state.bodies[row]);
                let mut copy = rapier_body(body, &plan.starts[row]);
                copy.enable_gyroscopic_forces(layout.roles[row].symmetry == Symmetry::None);
                copy.add_force(body.force_n, false);
                copy.add_torque(body.torque_nm + gyroscopic[row], false);
                handles[row] = Some(rapier.bodies.insert(copy));
            }
        }
        Self { state, plan, rapier, handles }
    }

    fn handle(&mut self, row: usize) -> RigidBodyHandle {
        let (body, start) = (&self.state.bodies[row], &self.plan.starts[row]);
        *self.handles[row]
            .get_or_insert_with(|| self.rapier.bodies.insert(rapier_body(body, start)))
    }

    fn add_joint(&mut self, link: &Link) -> ImpulseJointHandle {
        let joint = &self.state.joints[link.joint];
        let mut data = GenericJoint::new(match joint.def.kind {
            JointKind::Fixed => JointAxesMask::LOCKED_FIXED_AXES,
            JointKind::Revolute => JointAxesMask::LOCKED_REVOLUTE_AXES,
            JointKind::Prismatic => JointAxesMask::LOCKED_PRISMATIC_AXES,
            JointKind::Spherical => JointAxesMask::LOCKED_SPHERICAL_AXES,
        });
        [data.local_frame1, data.local_frame2] = joint.def.frames;
        let [locked @ .., motor_ns, limit_ns] =
            joint.load.map(|n| n * self.plan.span.iteration_s());
        let axis = free_axis(joint);
        if let Some(limits) = joint.def.limits {
            data.set_limits(axis, limits);
            data.limits[axis as usize].impulse = limit_ns;
        }
        if let Some(motor) = joint.def.motor {
            let driven = &self.plan.starts[link.bodies[1]];
            let hidden = driven.hidden_rad_s.dot(driven.pose.rotation * Vec3::X);
            data.set_motor_velocity(axis, motor.target_speed - hidden, MOTOR_GAIN);
            data.set_motor_max_force(axis, motor.max_effort);
            data.motors[axis as usize].impulse = motor_ns;
        }
        let [first, second] = link.bodies.map(|row| self.handle(row));
        let handle = self.rapier.impulse_joints.insert(first, second, data, false);
        if let Some(inserted) = self.rapier.impulse_joints.get_mut(handle, false) {
            inserted.impulses = locked;
        }
        handle
    }

    fn add_contacts(&mut self, constraints: &[Constraint]) {
        for (index, constraint) in constraints.iter().enumerate() {
            let is_on_fixed = self.state.bodies[constraint.bodies[1]].kind == BodyKind::Fixed;
            let first = Tag::first(index, constraint, is_on_fixed, self.plan.span.iteration_s());
            let second = (!is_on_fixed).then(|| Tag::second(index));
            for (tag, row) in [first].into_iter().chain(second).zip(constraint.bodies) {
                let body = self.handle(row);
                self.rapier.colliders.insert_with_parent(tag, body, &mut self.rapier.bodies);
            }
        }
        self.rapier.colliders.insert(Tag::fixed(constraints.len()));
    }
}

fn parameters(state: &WorldParts, layout: &Layout, plan: &Plan) -> IntegrationParameters {
    let is_strained = plan.strained(state, layout).next().is_some();
    let (passes, damping_ratio) = if is_strained {
        (STRAINED_PASSES, STRAINED_DAMPING_RATIO)
    } else {
        (1, CONTACT_DAMPING_RATIO)
    };
    // A shorter iteration gets more damping, to be as firm as a long one.
    let softness = SpringCoefficients::new(CONTACT_HZ, damping_ratio / plan.span.weight);
    IntegrationParameters {
        dt: plan.span.seconds,
        num_solver_iterations: plan.span.iterations as usize,
        num_internal_pgs_iterations: passes,
        num_internal_stabilization_iterations: passes,
        contact_softness: softness,
        static_contact_softness: softness,
        normalized_max_corrective_velocity: MAX_PUSH_OUT * state.settings.length_unit_m,
        normalized_max_linear_velocity: MAX_SPEED_MPS,
        // The only model that reports its friction impulses.
        friction_model: FrictionModel::Coulomb,
        warmstart_joints: true,
        // Rapier's CCD stops each body alone, which tears joints open.
        max_ccd_substeps: 0,
        contact_clustering: false,
        contact_recycling: false,
        ..IntegrationParameters::default()
    }
}

fn free_axis(joint: &Joint) -> JointAxis {
    if joint.def.kind == JointKind::Prismatic { JointAxis::LinX } else { JointAxis::AngX }
}

fn rapier_body(body: &Body, start: &Start) -> RigidBody {
    let builder = match body.kind {
        BodyKind::Fixed => RigidBodyBuilder::fixed(),
        BodyKind::Kinematic => RigidBodyBuilder::kinematic_velocity_based(),
        BodyKind::Dynamic => RigidBodyBuilder::dynamic().additional_mass_properties(body.mass),
    };
    let visible_rad_s = body.velocity.angular_rad_s - start.hidden_rad_s;
    let moving = builder.pose(start.pose).linvel(body.velocity.linear_mps).angvel(visible_rad_s);
    moving.gravity_scale(body.gravity_scale).can_sleep(false).allow_fast_rotation(true).build()
}

/// None if Rapier has given up on it.
fn read_body(solved: &RigidBody) -> Option<(Pose, BodyMotion)> {
    let pose = Pose::from_parts(solved.translation(), solved.rotation().normalize());
    let velocity = Velocity { linear_mps: solved.linvel(), angular_rad_s: solved.angvel() };
    let centre_of_mass = pose * solved.local_center_of_mass();
    solved.is_enabled().then_some((pose, BodyMotion { centre_of_mass, velocity }))
}

/// Holds a body to the limits on input, so that every state can be loaded again.
fn keep_in_range(body: &mut Body) -> Option<()> {
    let Body { pose, velocity: Velocity { linear_mps, angular_rad_s }, .. } = body;
    let is_finite = pose.is_finite() && (linear_mps.length() + angular_rad_s.length()).is_finite();
    is_finite.then(|| {
        let bound = Vec3::splat(MAX_COORDINATE_M);
        pose.translation = pose.translation.clamp(-bound, bound);
        pose.rotation = pose.rotation.normalize();
        *linear_mps = linear_mps.clamp_length_max(0.9999 * MAX_SPEED_MPS);
        *angular_rad_s = angular_rad_s.clamp_length_max(0.9999 * MAX_SPIN_RAD_S);
    })
}

fn read_contacts(rapier: &PhysicsWorld, constraints: &[Constraint]) -> Vec<Outcome> {
    let mut outcomes = vec![Outcome::new(); constraints.len()];
    for pair in rapier.narrow_phase.contact_pairs() {
        let index = rapier.colliders[pair.collider1].user_data as usize;
        // The solver's own two friction directions.
        let normal = constraints[index].normal;
        let tangent = OrthonormalBasis::orthonormal_vector(normal);
        let points = pair.manifolds().iter().flat_map(|manifold| &manifold.points);
        outcomes[index].extend(points.map(|point| {
            let (data, along) = (&point.data, point.data.tangent_impulse);
            let friction = tangent * along.x + normal.cross(tangent) * along.y;
            Solved {
                total: Force { normal: data.impulse, friction },
                last: Force {
                    normal: data.warmstart_impulse,
                    friction: data.warmstart_tangent_world,
                },
            }
        }));
    }
    outcomes
}
