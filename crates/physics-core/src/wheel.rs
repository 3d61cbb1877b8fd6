use std::f32::consts::{FRAC_1_SQRT_2, TAU};

use crate::{
    Body, BodyDef, BodyId, BodyKind, ColliderDef, ColliderId, Error, JointDef, JointId, JointKind,
    MAX_SPEED_MPS, MAX_SPIN_RAD_S, Pose, Quat, Shape, Vec3, Velocity, World, check,
};

/// Turns a cylinder's own axis, Y, onto an axle's, X.
pub(crate) const Y_TO_X: Quat = Quat::from_xyzw(0.0, 0.0, -FRAC_1_SQRT_2, FRAC_1_SQRT_2);

/// Describes a wheel for [`World::add_wheel`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct WheelDef {
    /// Where the hub sits on the carrier. The axle is this pose's +X.
    pub mount: Pose,
    /// The wheel itself, relative to the hub.
    pub collider: ColliderDef,
}

impl WheelDef {
    /// A wheel of any convex shape, to which [`World::add_collider`] can add more.
    ///
    /// One with corners really turns while it is slow. From `√(g × radius)` on, it rolls as the solid
    /// that it sweeps, and costs what a cylinder does at any spin. A blade, or anything else that is
    /// not solid all round its axle, always really turns, and needs short sub-steps.
    pub fn new(collider: ColliderDef) -> Self {
        Self { mount: Pose::IDENTITY, collider }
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
}

/// The three things that make up a wheel.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Wheel {
    /// Its own dynamic body.
    pub body: BodyId,
    /// Its tread.
    pub collider: ColliderId,
    /// Its revolute joint, for [`World::set_motor`] and [`World::joint_speed`].
    pub axle: JointId,
}

/// # Wheels
impl World {
    /// Adds a wheel on a revolute joint, moving with its carrier. It collides with neither the
    /// carrier nor the carrier's other wheels.
    pub fn add_wheel(&mut self, carrier: BodyId, def: WheelDef) -> Result<Wheel, Error> {
        let mount = check::normalised(def.mount)?;
        def.collider.check(true)?;
        let host = self.body(carrier)?;
        // A wheel's first joint is its axle.
        let is_own_axle = |id| !host.attached.axles.contains(id) && self.is_axle(*id) == Ok(true);
        if host.is_dynamic() && host.attached.joints.iter().take(1).any(is_own_axle) {
            return Err(Error::BadJoint(carrier));
        }
        self.parts.colliders.next_id()?;
        self.parts.joints.next_id()?;

        let pose = host.pose * mount;
        let linear_mps = host.motion().velocity_at(pose.translation);
        let mut hub = BodyDef::new(BodyKind::Dynamic).with_pose(pose);
        hub.velocity = Velocity { linear_mps, ..host.velocity };
        hub.gravity_scale = host.gravity_scale;

        let body = self.add_body(hub)?;
        let collider = self.add_collider(body, def.collider)?;
        let def = JointDef::new(JointKind::Revolute, (carrier, mount), (body, Pose::IDENTITY));
        let axle = self.insert_joint(def, true)?;
        self.park(body, !self.body(carrier)?.enabled)?;
        Ok(Wheel { body, collider, axle })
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
        after.check(id)?;
        if after.is_same(before) {
            return Ok(());
        }
        let carried = wheels.into_iter().map(|wheel| {
            let body = carried(self.body(wheel)?, before, &after);
            body.check(wheel).map(|()| (wheel, body))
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
