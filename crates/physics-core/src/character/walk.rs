//! A character's way through one frame, stride by stride.

use super::gait::{Gait, Stop};
use super::surroundings::Touch;
use super::{Character, CharacterMove, Footing};
use crate::{Error, Pose, Quat, Vec3, check};

/// Bounds the work of one move. A person could go at 1,000 m/s.
const MAX_STRIDES: f32 = 1024.0;

pub(super) struct Walk<'a, 'b> {
    gait: &'b mut Gait<'a>,
    strides: u16,
    stride_s: f32,
    /// What it asks of each stride.
    across_m: Vec3,
    height_m: f32,
    /// Of its own move and its surroundings' together.
    speed_mps: f32,
    footing: Option<Touch>,
    /// What stopped its last fall, if it cannot stand on that.
    wedge: Option<Touch>,
    /// Its result so far, but for the footing.
    moved: CharacterMove,
}

impl<'a, 'b> Walk<'a, 'b> {
    pub(super) fn new(
        gait: &'b mut Gait<'a>,
        pose: Pose,
        velocity_mps: Vec3,
        frame_s: f32,
    ) -> Result<Self, Error> {
        gait.around.gather(pose.translation, reach_m(gait), 0.0);
        let footing = gait.footing(pose.translation);
        footing.iter().for_each(|footing| gait.around.stand_on(footing.body));
        let speed_mps = velocity_mps.length() + gait.around.top_speed_mps(pose.translation);
        let strides = (2.0 * speed_mps * frame_s / gait.thickness_m).ceil().max(1.0);
        check::range("a character's move, in quarters of its width", strides, 1.0, MAX_STRIDES)?;
        let (stride_s, up) = (frame_s / strides, gait.def.up);
        Ok(Self {
            gait,
            strides: strides as u16,
            stride_s,
            across_m: velocity_mps.reject_from_normalized(up) * stride_s,
            height_m: velocity_mps.dot(up) * stride_s,
            speed_mps,
            footing,
            wedge: None,
            moved: CharacterMove {
                pose,
                footing: None,
                launch_mps: Vec3::ZERO,
                hit_ceiling: false,
                is_crushed: false,
            },
        })
    }

    pub(super) fn finish(mut self) -> CharacterMove {
        for stride in 0..self.strides {
            self.stride([stride, stride + 1].map(|at| f32::from(at) * self.stride_s));
        }
        let footing =
            self.footing.or(self.wedge).map(|touch @ Touch { collider, point, normal, .. }| {
                Footing { collider, point, normal, velocity_mps: self.velocity_of(&touch) }
            });
        CharacterMove { footing, ..self.moved }
    }

    fn velocity_of(&self, floor: &Touch) -> Vec3 {
        self.gait.around.motion_of(floor.body).velocity_at(floor.point)
    }

    /// Between two times in the frame.
    fn stride(&mut self, times_s: [f32; 2]) {
        let (Character { up, snap_m, skin_m, .. }, start) =
            (*self.gait.def, self.moved.pose.translation);
        let carried = start
            + self
                .footing
                .map_or(self.moved.launch_mps * self.stride_s, |floor| self.ride(&floor, times_s));
        self.gait.around.gather(
            start,
            reach_m(self.gait) + self.speed_mps * times_s[1],
            times_s[1],
        );
        let (gait, cleared) = (&*self.gait, self.gait.clear(carried, true));
        self.moved.is_crushed |= cleared.is_none();
        let mut position = cleared.unwrap_or(start);
        // A floor that catches up with a jump has done its rising for it.
        let (mut height_m, lifted_m) = (self.height_m, (position - carried).dot(up));
        if self.footing.is_none() && height_m > 0.0 && lifted_m > 0.0 {
            height_m = (height_m - lifted_m).max(0.0);
            self.height_m = if height_m == 0.0 { 0.0 } else { self.height_m };
        }
        if self.across_m != Vec3::ZERO {
            position = gait.walk(position, self.across_m, self.footing.as_ref());
        }
        let snaps = self.footing.is_some() && height_m <= 0.0;
        let snapped = snaps.then(|| gait.drop_onto_floor(position, snap_m.max(skin_m) - height_m));
        let (position, stop) = match snapped.flatten() {
            Some((landed, _)) => (landed, Stop::Nothing),
            None if height_m == 0.0 => (position, Stop::Nothing),
            None => gait.rise(position, height_m),
        };
        self.moved.pose.translation = position;
        self.moved.hit_ceiling |= matches!(stop, Stop::Ceiling);
        self.wedge = if let Stop::Wedged(touch) = stop { Some(touch) } else { None };
        match (std::mem::replace(&mut self.footing, gait.footing(position)), self.footing) {
            (_, Some(_)) => self.moved.launch_mps = Vec3::ZERO,
            (Some(left), None) => self.moved.launch_mps = self.velocity_of(&left),
            (None, None) => {}
        }
    }

    /// Turns it with a floor, and returns how far that moves the point under it.
    fn ride(&mut self, &Touch { body, point, normal, .. }: &Touch, times_s: [f32; 2]) -> Vec3 {
        let (around, up, pose) = (&self.gait.around, self.gait.def.up, &mut self.moved.pose);
        let turn_rad = around.motion_of(body).velocity.angular_rad_s.dot(up) * self.stride_s;
        pose.rotation = Quat::from_axis_angle(up, turn_rad) * pose.rotation;
        // On an edge there is no floor under it, and the edge's level stands in.
        let normal = if self.gait.is_floor(normal) { normal } else { up };
        let feet =
            pose.translation + up * ((point - pose.translation).dot(normal) / up.dot(normal));
        let [before, after] = times_s.map(|seconds| around.pose_of(body, seconds));
        let on_floor = before.inverse_transform_point(feet);
        after * on_floor - before * on_floor
    }
}

/// How far from its shape one stride may look.
fn reach_m(gait: &Gait) -> f32 {
    gait.def.step_height_m.max(gait.def.snap_m) + 4.0 * gait.thickness_m
}
