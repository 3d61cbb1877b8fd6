use std::f32::consts::{FRAC_1_SQRT_2, PI, TAU};

use serde::{Deserialize, Serialize};

use crate::{
    Body, BodyDef, BodyId, BodyKind, ColliderDef, ColliderId, Error, JointDef, JointId, JointKind,
    MAX_SPEED_MPS, MAX_SPIN_RAD_S, Pose, Quat, Shape, Spring, Strength, Vec3, Velocity, World,
    check,
};

/// Turns a cylinder's own axis, Y, onto an axle's, X.
pub(crate) const Y_TO_X: Quat = Quat::from_xyzw(0.0, 0.0, -FRAC_1_SQRT_2, FRAC_1_SQRT_2);

/// A spring loses at least as much as a damper of its stiffness times this would take, as real tyres
/// and bushes do. With none, a car would never stop bouncing.
const LEAST_DAMPING_S: f32 = 1.0 / 60.0;
const TRAVEL_RANGE_M: (f32, f32) = (1e-4, 1e3);

/// Lets a wheel rise along its mount's +Y, against a spring and a damper. The mount is where it hangs with
/// no load. It is stable at any stiffness and damping.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Suspension {
    /// How far it can rise, to a hard stop.
    pub travel_m: f32,
    /// A wheel sags by its load over this.
    pub stiffness_n_m: f32,
    /// Anything under the stiffness times 1/60 s counts as that, so that a car always settles.
    pub damping_ns_m: f32,
}

impl Suspension {
    /// A saloon's is about 0.2 m, 35,000 N/m and 3,000 N·s/m.
    pub fn new(travel_m: f32, stiffness_n_m: f32, damping_ns_m: f32) -> Self {
        Self { travel_m, stiffness_n_m, damping_ns_m }
    }

    pub(crate) fn spring(&self) -> Spring {
        Spring::new(self.stiffness_n_m, self.damping_ns_m.max(self.stiffness_n_m * LEAST_DAMPING_S))
    }

    fn check(&self) -> Result<(), Error> {
        check::range("a suspension's travel", self.travel_m, TRAVEL_RANGE_M.0, TRAVEL_RANGE_M.1)?;
        Spring::new(self.stiffness_n_m, self.damping_ns_m).check([0.0; 2])
    }
}

/// What a wheel's joint has besides a hinge.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Axle {
    pub(crate) suspension: Option<Suspension>,
    pub(crate) max_steer_rad: f32,
    pub(crate) steer_rad: f32,
}

impl Axle {
    pub(crate) fn steered(&self, mount: Pose) -> Pose {
        if self.steer_rad == 0.0 {
            mount
        } else {
            mount * Pose::from_rotation(Quat::from_rotation_y(self.steer_rad))
        }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        self.suspension.iter().try_for_each(Suspension::check)?;
        check::range("a wheel's steering limit", self.max_steer_rad, 0.0, PI)?;
        check::range("a wheel's steering", self.steer_rad, -self.max_steer_rad, self.max_steer_rad)
    }
}

/// Describes a wheel for [`World::add_wheel`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct WheelDef {
    /// Where the hub sits on the carrier. The axle is this pose's +X.
    pub mount: Pose,
    /// The wheel itself, relative to the hub.
    pub collider: ColliderDef,
    /// By default none: the hub stays where it is mounted.
    pub suspension: Option<Suspension>,
    /// How far it can be [steered](World::set_steering) to either side. By default 0.
    pub max_steer_rad: f32,
    /// What breaks it off. By default nothing.
    pub strength: Option<Strength>,
}

impl WheelDef {
    /// A wheel of any convex shape, to which [`World::add_collider`] can add more.
    ///
    /// One with corners really turns while it is slow. From `√(g × radius)` on, it rolls as the solid
    /// that it sweeps, and costs what a cylinder does at any spin. A blade, or anything else that is
    /// not solid all round its axle, always really turns, and needs short sub-steps.
    pub fn new(collider: ColliderDef) -> Self {
        Self {
            mount: Pose::IDENTITY,
            collider,
            suspension: None,
            max_steer_rad: 0.0,
            strength: None,
        }
    }

    /// A cylinder.
    pub fn round(radius_m: f32, width_m: f32) -> Result<Self, Error> {
        let cylinder = ColliderDef::new(Shape::cylinder(radius_m, width_m)?);
        Ok(Self::new(cylinder.with_pose(Pose::from_rotation(Y_TO_X))))
    }

    /// A regular prism of 3 to 64 sides, with a flat side towards −Y and corners at `radius_m`.
    pub fn polygon(sides: u8, radius_m: f32, width_m: f32) -> Result<Self, Error> {
        check::range("a wheel's side count", sides.into(), 3.0, 64.0)?;
        Shape::cylinder(radius_m, width_m)?;
        let corners = (0..sides).flat_map(|corner| {
            let (sin, cos) = libm::sincosf((f32::from(corner) + 0.5) * TAU / f32::from(sides));
            [-0.5, 0.5].map(|side| Vec3::new(side * width_m, -radius_m * cos, radius_m * sin))
        });
        Ok(Self::new(ColliderDef::new(Shape::hull(corners.collect())?)))
    }

    /// Sets the hub's position on the carrier, and keeps the axle's direction.
    pub fn at(self, position: Vec3) -> Self {
        Self { mount: Pose::from_parts(position, self.mount.rotation), ..self }
    }

    /// Sets [`suspension`](Self::suspension).
    pub fn with_suspension(self, suspension: Suspension) -> Self {
        Self { suspension: Some(suspension), ..self }
    }

    /// Sets [`max_steer_rad`](Self::max_steer_rad).
    pub fn with_steering(self, max_steer_rad: f32) -> Self {
        Self { max_steer_rad, ..self }
    }
}

/// The three things that make up a wheel.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Wheel {
    /// Its own dynamic body.
    pub body: BodyId,
    /// Its tread.
    pub collider: ColliderId,
    /// Its revolute joint, for [`World::set_motor`], [`World::set_steering`] and [`World::joint_speed`].
    pub axle: JointId,
}

/// # Wheels
impl World {
    /// Adds a wheel on a revolute joint, moving with its carrier. It collides with neither the
    /// carrier nor the carrier's other wheels.
    pub fn add_wheel(&mut self, carrier: BodyId, def: WheelDef) -> Result<Wheel, Error> {
        let mount = check::normalised(def.mount)?;
        def.collider.check(true)?;
        let WheelDef { suspension, max_steer_rad, strength, .. } = def;
        let axle = Axle { suspension, max_steer_rad, steer_rad: 0.0 };
        axle.check()?;
        strength.iter().try_for_each(Strength::check)?;
        let host = self.body(carrier)?;
        if self.is_wheel(carrier)? {
            return Err(Error::BadJoint(carrier));
        }
        self.parts.colliders.next_id()?;
        self.parts.joints.next_id()?;

        let pose = host.pose * mount;
        let linear_mps = host.motion().velocity_at(pose.translation);
        let mut hub = BodyDef::new(BodyKind::Dynamic).with_pose(pose);
        hub.velocity = Velocity { linear_mps, ..host.velocity };
        (hub.gravity_scale, hub.group) = (host.gravity_scale, host.group());

        let body = self.add_body(hub)?;
        let collider = self.add_collider(body, def.collider)?;
        let def = JointDef::new(JointKind::Revolute, (carrier, mount), (body, Pose::IDENTITY));
        let axle = self.insert_joint(JointDef { strength, ..def }, Some(axle))?;
        self.park(body, !self.body(carrier)?.enabled)?;
        Ok(Wheel { body, collider, axle })
    }

    /// Turns a wheel about its mount's +Y at once, as far as its [limit](WheelDef::max_steer_rad) allows.
    /// For a car that faces −Z, a positive angle is to the left.
    pub fn set_steering(&mut self, axle: JointId, angle_rad: f32) -> Result<(), Error> {
        check::range("a wheel's steering", angle_rad, f32::MIN, f32::MAX)?;
        let (old, &JointDef { bodies: [carrier, id], frames: [mount, _], .. }) =
            (self.axle(axle)?, self.joint(axle)?);
        let steer_rad = angle_rad.clamp(-old.max_steer_rad, old.max_steer_rad);
        if steer_rad == old.steer_rad {
            return Ok(());
        }
        let (carrier, mut wheel) = (self.body(carrier)?, self.body(id)?.clone());
        let up = (carrier.pose.rotation * (mount.rotation * Vec3::Y)).normalize();
        let (turn, carried_rad_s) =
            (Quat::from_axis_angle(up, steer_rad - old.steer_rad), carrier.velocity.angular_rad_s);
        wheel.pose.rotation = (turn * wheel.pose.rotation).normalize();
        wheel.velocity.angular_rad_s = (carried_rad_s
            + turn * (wheel.velocity.angular_rad_s - carried_rad_s))
            .clamp_length_max(0.9999 * MAX_SPIN_RAD_S);
        self.parts.joints.get_mut(axle)?.axle = Some(Axle { steer_rad, ..old });
        self.replace_body(id, wheel)
    }

    /// How far a wheel is steered.
    pub fn steering_rad(&self, axle: JointId) -> Result<f32, Error> {
        Ok(self.axle(axle)?.steer_rad)
    }

    /// How far a wheel has risen from its mount.
    pub fn compression_m(&self, axle: JointId) -> Result<f32, Error> {
        self.axle(axle).and_then(|_| Ok(self.joint_pose(axle)?.translation.y))
    }

    /// A wheel's [`suspension`](WheelDef::suspension) and [`max_steer_rad`](WheelDef::max_steer_rad).
    pub fn wheel_mounting(&self, axle: JointId) -> Result<(Option<Suspension>, f32), Error> {
        self.axle(axle).map(|axle| (axle.suspension, axle.max_steer_rad))
    }

    fn axle(&self, id: JointId) -> Result<Axle, Error> {
        self.parts.joints.get(id)?.axle.ok_or(Error::NotAxle(id))
    }

    /// A wheel's first joint is its axle.
    pub(crate) fn is_wheel(&self, id: BodyId) -> Result<bool, Error> {
        let attached = &self.body(id)?.attached;
        let first = attached.joints.first().filter(|joint| !attached.axles.contains(joint));
        first.map_or(Ok(false), |&joint| self.is_axle(joint))
    }

    /// Takes a wheel out of the simulation with its carrier, or puts it back.
    pub(crate) fn park(&mut self, wheel: BodyId, is_parked: bool) -> Result<(), Error> {
        if self.body(wheel)?.is_parked == is_parked {
            return Ok(());
        }
        self.displace(wheel, |world| {
            world.parts.bodies.get_mut(wheel).map(|body| body.is_parked = is_parked)
        })
    }

    /// Edits a body's pose or velocity, and leaves its wheels as they were on it.
    pub(crate) fn edit_with_wheels(
        &mut self,
        id: BodyId,
        edit: impl FnOnce(&mut Body),
    ) -> Result<(), Error> {
        let wheels = self.wheels_of(id)?;
        if wheels.is_empty() {
            return self.edit_body(id, edit);
        }
        let (before, mut after) = (self.body(id)?, self.body(id)?.clone());
        edit(&mut after);
        let frame_s = self.settings().frame_s();
        after.check(id, frame_s)?;
        if after.is_same(before) {
            return Ok(());
        }
        let carried = wheels.into_iter().map(|wheel| {
            let body = carried(self.body(wheel)?, before, &after);
            body.check(wheel, frame_s).map(|()| (wheel, body))
        });
        let carried = carried.collect::<Result<Vec<_>, _>>()?;
        let mut all = carried.into_iter().chain([(id, after)]);
        all.try_for_each(|(id, body)| self.replace_body(id, body))
    }

    pub(crate) fn wheels_of(&self, carrier: BodyId) -> Result<Vec<BodyId>, Error> {
        let axles = self.body(carrier)?.attached.axles.iter();
        axles.map(|&axle| Ok(self.joint(axle)?.bodies[1])).collect()
    }
}

/// A wheel that lies and moves on a carrier `after` an edit as it did `before`.
fn carried(wheel: &Body, before: &Body, after: &Body) -> Body {
    let (mut moved, turn) = (wheel.clone(), after.pose.rotation * before.pose.rotation.inverse());
    if after.pose != before.pose {
        let pose = after.pose * before.pose.inv_mul(&wheel.pose);
        (moved.pose, moved.remainder_m) =
            (Pose::from_parts(pose.translation, pose.rotation.normalize()), Vec3::ZERO);
    }
    let linear_mps =
        wheel.velocity.linear_mps - before.motion().velocity_at(wheel.centre_of_mass());
    let angular_rad_s = wheel.velocity.angular_rad_s - before.velocity.angular_rad_s;
    // A carrier at the limits has wheels beyond them.
    moved.velocity = Velocity {
        linear_mps: (after.motion().velocity_at(moved.centre_of_mass()) + turn * linear_mps)
            .clamp_length_max(0.9999 * MAX_SPEED_MPS),
        angular_rad_s: (after.velocity.angular_rad_s + turn * angular_rad_s)
            .clamp_length_max(0.9999 * MAX_SPIN_RAD_S),
    };
    moved
}
