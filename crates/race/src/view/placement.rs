//! Where a mesh is, and how it gets from there to the next frame.

use physics_core::{Body, Pose, Quat, Vec3, Velocity};
use serde::{Deserialize, Serialize};

/// Something that has moved this many times further than its speed would take it has jumped...
const JUMP_FACTOR: f32 = 2.0;
/// ...with this speed added, as a bounce between two frames shows in neither.
const UNSEEN_MPS: f32 = 3.0;

/// Where a mesh is, and how it is moving.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Placement {
    /// Takes a vertex of the mesh, in metres, to world space.
    pub pose: Pose,
    /// The point that it turns about, such as a wheel's hub, in the mesh's frame.
    pub pivot: Vec3,
    /// Of that point, in world axes.
    pub velocity: Velocity,
}

impl Placement {
    /// Of a mesh that has this pose on a body.
    pub(super) fn on(body: &Body, mesh: Pose) -> Self {
        let (pose, angular_rad_s) = (body.pose(), body.velocity().angular_rad_s);
        let velocity =
            Velocity { linear_mps: body.motion().velocity_at(pose.translation), angular_rad_s };
        Self { pose: pose * mesh, pivot: mesh.inverse().translation, velocity }
    }

    /// Of a mesh that moves without turning.
    pub(super) fn drifting(pose: Pose, linear_mps: Vec3) -> Self {
        Self { pose, pivot: Vec3::ZERO, velocity: Velocity::linear(linear_mps) }
    }

    /// A share of the way to where it is some seconds later. If it jumped there, it stays until then.
    ///
    /// A tyre turns a whole circle in a frame, so two rotations do not say how it got from one to the
    /// other. It is turned by its spin, and then by what that leaves unexplained.
    pub(super) fn towards(self, to: Self, seconds: f32, share: f32) -> Self {
        let [from_point, to_point] = [self, to].map(|end| end.pose * self.pivot);
        let speed_mps = self.velocity.linear_mps.length().max(to.velocity.linear_mps.length());
        if from_point.distance(to_point) > (JUMP_FACTOR * speed_mps + UNSEEN_MPS) * seconds.abs() {
            return self;
        }
        let turn = self.velocity.angular_rad_s.midpoint(to.velocity.angular_rad_s) * seconds;
        let spun = |share: f32| Quat::from_scaled_axis(turn * share) * self.pose.rotation;
        let unexplained = Quat::IDENTITY.slerp(spun(1.0).inverse() * to.pose.rotation, share);
        let rotation = (spun(share) * unexplained).normalize();
        Self {
            pose: Pose::from_parts(
                from_point.lerp(to_point, share) - rotation * self.pivot,
                rotation,
            ),
            pivot: self.pivot,
            velocity: Velocity {
                linear_mps: self.velocity.linear_mps.lerp(to.velocity.linear_mps, share),
                angular_rad_s: self.velocity.angular_rad_s.lerp(to.velocity.angular_rad_s, share),
            },
        }
    }

    /// As seen from a carrier.
    pub(super) fn relative_to(self, carrier: Self) -> Self {
        let (back, carried) =
            (carrier.pose.rotation.inverse(), carrier.velocity_at(self.pose * self.pivot));
        let velocity = Velocity {
            linear_mps: back * (self.velocity.linear_mps - carried),
            angular_rad_s: back * (self.velocity.angular_rad_s - carrier.velocity.angular_rad_s),
        };
        Self { pose: carrier.pose.inv_mul(&self.pose), velocity, ..self }
    }

    /// Undoes [`relative_to`](Self::relative_to).
    pub(super) fn carried_by(self, carrier: Self) -> Self {
        let (pose, out) = (carrier.pose * self.pose, carrier.pose.rotation);
        let velocity = Velocity {
            linear_mps: out * self.velocity.linear_mps + carrier.velocity_at(pose * self.pivot),
            angular_rad_s: out * self.velocity.angular_rad_s + carrier.velocity.angular_rad_s,
        };
        Self { pose, velocity, ..self }
    }

    fn velocity_at(self, point: Vec3) -> Vec3 {
        self.velocity.linear_mps + self.velocity.angular_rad_s.cross(point - self.pose * self.pivot)
    }
}
