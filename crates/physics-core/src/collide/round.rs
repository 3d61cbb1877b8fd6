//! The round parts of shapes.

use parry3d::shape::TypedShape;

use crate::shape::Solid;
use crate::{Pose, Vec3};

/// A direction this far from a cylinder's axis meets its side or its rim, and not its cap.
const ON_SIDE_SINE: f32 = 0.7;

/// The line in the middle of a round part: a ball's centre, or the axis of a capsule, a cylinder or a
/// wheel. As the part turns, its point of contact stays beside that line, and does not go round.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Spine {
    /// It has corners, which do go round.
    None,
    Line {
        middle: Vec3,
        along: Vec3,
        half_length_m: f32,
    },
    /// A wheel's axle, round which its corners go.
    Cornered {
        hub: Vec3,
        axle: Vec3,
    },
}

impl Spine {
    pub(crate) fn of(solid: &Solid, pose: &Pose) -> Self {
        let half_length_m = match solid.typed {
            TypedShape::Ball(_) => 0.0,
            TypedShape::Capsule(capsule) => capsule.segment.b.y,
            TypedShape::Cylinder(cylinder) => cylinder.half_height,
            _ => return Self::None,
        };
        Self::Line { middle: pose.translation, along: pose.rotation * Vec3::Y, half_length_m }
    }

    /// For a wheel with this pose.
    pub(crate) fn axle(pose: &Pose) -> Self {
        Self::Line {
            middle: pose.translation,
            along: pose.rotation * Vec3::X,
            half_length_m: f32::MAX,
        }
    }

    /// The same, for those of its colliders that are not round.
    pub(crate) fn cornered(pose: &Pose) -> Self {
        Self::Cornered { hub: pose.translation, axle: pose.rotation * Vec3::X }
    }

    /// The point that turns with the body, for a point of contact.
    pub(crate) fn pivot(&self, point: Vec3) -> Vec3 {
        match *self {
            Self::None => point,
            Self::Cornered { hub, axle } => hub + axle * (point - hub).dot(axle),
            Self::Line { middle, along, half_length_m } => {
                middle + along * (point - middle).dot(along).clamp(-half_length_m, half_length_m)
            }
        }
    }
}

/// Moves a point on a round part to where its normal is exactly `outward`, all in the shape's frame. A
/// search leaves it a hair to one side, and a force there would set the shape rolling.
#[inline]
pub(super) fn true_up(solid: &Solid, point: Vec3, outward: Vec3) -> Vec3 {
    match solid.typed {
        TypedShape::Ball(ball) => outward * ball.radius,
        TypedShape::Capsule(capsule) => {
            Vec3::Y
                * (point.y - outward.y * capsule.radius)
                    .clamp(capsule.segment.a.y, capsule.segment.b.y)
                + outward * capsule.radius
        }
        TypedShape::Cylinder(cylinder) => match outward.with_y(0.0).normalize_and_length() {
            (across, sine) if sine > ON_SIDE_SINE => (across * cylinder.radius).with_y(point.y),
            _ => point,
        },
        _ => point,
    }
}
