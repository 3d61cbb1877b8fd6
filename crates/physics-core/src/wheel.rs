use std::f32::consts::{FRAC_1_SQRT_2, TAU};

use crate::joint::Joint;
use crate::{
    BodyDef, BodyId, BodyKind, ColliderDef, ColliderId, Error, JointDef, JointId, JointKind, Pose,
    Quat, Shape, Vec3, Velocity, World, check,
};

/// Turns a cylinder's own axis, Y, onto an axle's, X.
const Y_TO_X: Quat = Quat::from_xyzw(0.0, 0.0, -FRAC_1_SQRT_2, FRAC_1_SQRT_2);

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
    /// A wheel of any convex shape. A cylinder, capsule or ball centred on the axle is *round*:
    /// it costs no more at any spin. Any other shape really turns, and needs short sub-steps.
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
        if self.parts.joints.iter().any(|(_, j)| j.is_axle && j.def.bodies[1] == carrier) {
            return Err(Error::BadJoint(carrier));
        }
        self.parts.colliders.next_id()?;
        self.parts.joints.next_id()?;

        let host = self.body(carrier)?;
        let pose = host.pose * mount;
        let linear_mps = host.motion().velocity_at(pose.translation);
        let mut hub = BodyDef::new(BodyKind::Dynamic).with_pose(pose);
        hub.velocity = Velocity { linear_mps, ..host.velocity };
        hub.gravity_scale = host.gravity_scale;

        let body = self.add_body(hub)?;
        let collider = self.add_collider(body, def.collider)?;
        let def = JointDef::new(JointKind::Revolute, (carrier, mount), (body, Pose::IDENTITY));
        let axle = self.parts.joints.insert(Joint { def, is_axle: true, load: [0.0; 8] })?;
        Ok(Wheel { body, collider, axle })
    }
}
