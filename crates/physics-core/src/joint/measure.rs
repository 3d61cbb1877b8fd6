//! How a joint lies, how it moves and what it bears.

use glam::DQuat;

use super::{Joint, JointKind};
use crate::{Error, JointId, Pose, Vec3, World};

/// What a joint put on its second body, in world axes, as a mean over the last frame. The first got the
/// opposite.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct JointLoad {
    /// With that of its limits, motor, spring and friction.
    pub force_n: Vec3,
    /// Likewise, about its anchor on the second body.
    pub torque_nm: Vec3,
}

/// A rotation is a *twist* about X, from −π to π, and then a *swing* that takes X the short way to its place.
fn twist_rad(rotation: DQuat) -> f64 {
    let rotation = if rotation.w < 0.0 { -rotation } else { rotation };
    2.0 * libm::atan2(rotation.x, rotation.w.abs())
}

fn swing_rad(DQuat { x, y, z, w }: DQuat) -> f64 {
    2.0 * libm::atan2((y * y + z * z).sqrt(), (x * x + w * w).sqrt())
}

/// # Measuring joints
impl World {
    /// How a joint's second frame lies in its first. This is measured from the bodies' poses alone.
    pub fn joint_pose(&self, id: JointId) -> Result<Pose, Error> {
        let joint = self.parts.joints.get(id)?;
        let [first, second] = joint.def.bodies;
        let between = self.body(first)?.pose.inv_mul(&self.body(second)?.pose);
        Ok(joint.first_frame().inv_mul(&(between * joint.def.frames[1])))
    }

    /// Its [position](JointKind): an angle from −π to π, or a length.
    pub fn joint_position(&self, id: JointId) -> Result<f32, Error> {
        let pose = self.joint_pose(id)?;
        match self.joint(id)?.kind {
            JointKind::Revolute | JointKind::Spherical => {
                Ok(twist_rad(pose.rotation.as_dquat()) as f32)
            }
            JointKind::Prismatic => Ok(pose.translation.x),
            JointKind::Distance => Ok(pose.translation.length()),
            JointKind::Fixed => Err(Error::NoFreeAxis),
        }
    }

    /// The angle between its two frames' axes.
    pub fn joint_swing_rad(&self, id: JointId) -> Result<f32, Error> {
        Ok(swing_rad(self.joint_pose(id)?.rotation.as_dquat()) as f32)
    }

    /// How fast its position changes, in rad/s or m/s. A ball joint has no one speed.
    pub fn joint_speed(&self, id: JointId) -> Result<f32, Error> {
        let joint @ Joint { def, .. } = self.parts.joints.get(id)?;
        def.has_one_axis()?;
        let [first, second] = [self.body(def.bodies[0])?, self.body(def.bodies[1])?];
        let anchor = second.pose * def.frames[1].translation;
        let relative = match def.kind {
            JointKind::Revolute => second.velocity.angular_rad_s - first.velocity.angular_rad_s,
            _ => second.motion().velocity_at(anchor) - first.motion().velocity_at(anchor),
        };
        let along = match def.kind {
            JointKind::Distance => self.joint_pose(id)?.translation.normalize_or(Vec3::X),
            _ => Vec3::X,
        };
        Ok(relative.dot(first.pose.rotation * (joint.first_frame().rotation * along)))
    }

    /// How far apart the joint's two anchors are, in the directions that it should hold. This is
    /// measured from the bodies' poses alone.
    pub fn joint_error_m(&self, id: JointId) -> Result<f32, Error> {
        let (joint, apart) = (self.parts.joints.get(id)?, self.joint_pose(id)?.translation);
        Ok(match joint.def.kind {
            JointKind::Prismatic => apart.with_x(0.0).length(),
            JointKind::Distance => joint
                .def
                .limits
                .map_or(0.0, |[min, max]| (apart.length() - apart.length().clamp(min, max)).abs()),
            _ if joint.suspension().is_some() => apart.with_y(0.0).length(),
            _ => apart.length(),
        })
    }

    /// What a joint bore in the last frame. The axle of a balanced wheel bears what the wheel's contacts
    /// pass through it, and nothing for the wheel's own mass.
    pub fn joint_load(&self, id: JointId) -> Result<JointLoad, Error> {
        let joint @ Joint { def, .. } = self.parts.joints.get(id)?;
        let [first, second] = [self.body(def.bodies[0])?, self.body(def.bodies[1])?];
        if !(first.is_active() && second.is_active() && (first.is_dynamic() || second.is_dynamic()))
        {
            return Ok(JointLoad::default());
        }
        if let Some(borne) = joint.borne {
            let axes = first.pose.rotation * joint.first_frame().rotation;
            let [force_n, torque_nm] = [0, 3].map(|at| axes * Vec3::from_slice(&borne[at..]));
            return Ok(JointLoad { force_n, torque_nm });
        }
        let (mut load, rate) = (JointLoad::default(), self.settings().frames_per_second as f32);
        let contacts = if second.is_asleep() { self.contacts() } else { self.awake_contacts() };
        for contact in contacts.iter().filter(|_| joint.axle.is_some()) {
            let on_second_n =
                (contact.normal * contact.normal_impulse_ns + contact.friction_impulse_ns) * rate;
            if let Some(side) =
                contact.colliders.iter().position(|id| second.colliders().contains(id))
            {
                let force_n = if side == 0 { on_second_n } else { -on_second_n };
                load.force_n += force_n;
                load.torque_nm +=
                    (contact.point - contact.before[side].centre_of_mass).cross(force_n);
            }
        }
        Ok(load)
    }
}
