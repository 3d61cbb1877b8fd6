//! A person of eleven limbs, as plain data from which any engine can build one.

use physics_core::{BodyId, JointDef, JointKind, Pose, Quat, Shape, Vec3};

use crate::Error;

/// The friction in each joint. A forearm's weight is a few times as much.
const FRICTION_NM: f32 = 0.5;

/// A ball joint, or a hinge. It names its bodies by their places in a list.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Socket {
    pub(crate) ends: [(usize, Pose); 2],
    pub(crate) is_hinge: bool,
    /// About the frames' X.
    pub(crate) twist_rad: Option<[f32; 2]>,
    pub(crate) swing_rad: Option<f32>,
    pub(crate) friction_nm: f32,
}

impl Socket {
    /// One that turns freely, between two points.
    pub(crate) fn free(ends: [(usize, Vec3); 2]) -> Self {
        let ends = ends.map(|(body, anchor)| (body, Pose::from_translation(anchor)));
        Self { ends, is_hinge: false, twist_rad: None, swing_rad: None, friction_nm: 0.0 }
    }

    pub(crate) fn def(&self, bodies: &[BodyId]) -> JointDef {
        let [first, second] = self.ends.map(|(at, frame)| (bodies[at], frame));
        let mut def = JointDef::new(
            if self.is_hinge { JointKind::Revolute } else { JointKind::Spherical },
            first,
            second,
        );
        (def.limits, def.swing_limit_rad) = (self.twist_rad, self.swing_rad);
        def.with_friction(self.friction_nm)
    }
}

/// Adds one that stands on the origin of `pose`, with its arms out along X, and faces −Z.
pub(crate) fn add(
    pose: Pose,
    bodies: &mut Vec<(Shape, Pose)>,
    sockets: &mut Vec<Socket>,
) -> Result<(), Error> {
    // A capsule between two points, which keeps a little clear of both.
    let mut limb = |from: Vec3, to: Vec3, radius_m: f32| {
        let (way, length_m) = (to - from).normalize_and_length();
        let lying = Pose::from_parts((from + to) / 2.0, Quat::from_rotation_arc(Vec3::Y, way));
        bodies.push((Shape::capsule(radius_m, length_m - 1.5 * radius_m)?, pose * lying));
        Ok::<_, Error>((bodies.len() - 1, lying))
    };
    let mut join =
        |limbs: [(usize, Pose); 2], at: Vec3, axis: Vec3, twist_rad, swing_rad: Option<f32>| {
            let frame = Pose::from_parts(at, Quat::from_rotation_arc(Vec3::X, axis));
            let ends = limbs.map(|(body, lying)| (body, lying.inv_mul(&frame)));
            sockets.push(Socket {
                ends,
                is_hinge: swing_rad.is_none(),
                twist_rad: Some(twist_rad),
                swing_rad,
                friction_nm: FRICTION_NM,
            });
        };
    let [crotch, waist, neck, crown] = [0.9, 1.17, 1.5, 1.76].map(|height_m| Vec3::Y * height_m);
    let (pelvis, chest, head) =
        (limb(crotch, waist, 0.13)?, limb(waist, neck, 0.15)?, limb(neck, crown, 0.1)?);
    join([pelvis, chest], waist, Vec3::Y, [-0.5, 0.5], Some(0.5));
    join([chest, head], neck, Vec3::Y, [-1.0, 1.0], Some(0.6));
    for side in [-1.0, 1.0] {
        let [shoulder, elbow, wrist] = [0.18, 0.48, 0.8].map(|x| Vec3::new(side * x, 1.42, 0.0));
        let (arm, forearm) = (limb(shoulder, elbow, 0.05)?, limb(elbow, wrist, 0.045)?);
        join([chest, arm], shoulder, Vec3::X * side, [-0.8, 0.8], Some(1.4));
        join([arm, forearm], elbow, Vec3::Y * side, [0.0, 2.3], None);
        let [hip, knee, ankle] = [0.92, 0.48, 0.02].map(|y| Vec3::new(side * 0.1, y, 0.0));
        let (thigh, shin) = (limb(hip, knee, 0.075)?, limb(knee, ankle, 0.055)?);
        join([pelvis, thigh], hip, Vec3::NEG_Y, [-0.5, 0.5], Some(1.1));
        join([thigh, shin], knee, Vec3::NEG_X, [0.0, 2.3], None);
    }
    Ok(())
}
