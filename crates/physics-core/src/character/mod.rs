//! Walks a kinematic body through the world. It keeps nothing from one frame to the next, so there is
//! nothing more to save.

mod gait;
mod planes;
mod surroundings;

use serde::{Deserialize, Serialize};

use crate::{
    Body, BodyId, BodyKind, Collider, ColliderId, Error, MAX_SPEED_MPS, Pose, Quat, Vec3, World,
    check,
};
use gait::{Gait, Stop, TOUCHING_SHARE};
use surroundings::{Surroundings, Touch};

/// Bounds the work of one move. A person could go at 1,000 m/s.
const MAX_STRIDES: f32 = 1024.0;
/// Of its shape's radius. A thinner skin would be lost in the tolerance of the search for distances.
const LEAST_SKIN_SHARE: f32 = 0.004;
const MAX_HEIGHT_M: f32 = 1e3;
const MAX_SLOPE_RAD: f32 = 1.5;

/// How a character walks, for [`World::move_character`]. The defaults suit a person.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Character {
    /// A unit vector. By default +Y.
    pub up: Vec3,
    /// The highest step that it climbs. By default 0.3.
    pub step_height_m: f32,
    /// The steepest slope that it stands on or walks up, to 1.5. By default 50°.
    pub max_slope_rad: f32,
    /// The deepest drop that it follows without leaving the ground. By default 0.3.
    pub snap_m: f32,
    /// The gap that it keeps from everything: about a hundredth of its height or less. By default 0.01.
    pub skin_m: f32,
    /// The most that it pushes dynamic bodies with. By default 500.
    pub push_force_n: f32,
}

impl Default for Character {
    fn default() -> Self {
        Self {
            up: Vec3::Y,
            step_height_m: 0.3,
            max_slope_rad: 50f32.to_radians(),
            snap_m: 0.3,
            skin_m: 0.01,
            push_force_n: 500.0,
        }
    }
}

impl Character {
    fn check(&self, collider: &Collider) -> Result<(), Error> {
        let size = collider.def.shape.solid().size;
        check::unit("the length of a character's up", self.up.length())?;
        check::range("a character's step", self.step_height_m, 0.0, MAX_HEIGHT_M)?;
        check::range("a character's slope", self.max_slope_rad, 0.0, MAX_SLOPE_RAD)?;
        check::range("a character's snap", self.snap_m, 0.0, MAX_HEIGHT_M)?;
        check::range(
            "a character's skin",
            self.skin_m,
            LEAST_SKIN_SHARE * size.radius_m,
            size.thickness_m / 2.0,
        )?;
        check::range("a character's push", self.push_force_n, 0.0, 1e9)
    }
}

/// What a character stands on.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Footing {
    /// Its floor.
    pub collider: ColliderId,
    /// Where they touch, in world space.
    pub point: Vec3,
    /// Out of the floor. It is steep on an edge.
    pub normal: Vec3,
    /// How the floor moves there. Add it to a jump, to keep a platform's speed.
    pub velocity_mps: Vec3,
}

/// How a character will stand when the frame ends.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct CharacterMove {
    /// Its body's target. It has turned with its floor.
    pub pose: Pose,
    /// None in the air, or on a slope that is too steep.
    pub footing: Option<Footing>,
    /// Something stopped it from rising.
    pub hit_ceiling: bool,
    /// It has no room between things that move, and is overlapping one.
    pub is_crushed: bool,
}

/// # Characters
impl World {
    /// Walks a kinematic body at a velocity through the coming frame, by setting its
    /// [target](Self::set_target). It needs one convex collider that is no sensor, best a capsule.
    ///
    /// It slides along walls, climbs steps and slopes, follows the ground down, rides what it stands on
    /// and pushes dynamic bodies. Gravity is yours to add to the velocity. Call this once before each
    /// step, and after moving any platforms.
    pub fn move_character(
        &mut self,
        id: BodyId,
        character: &Character,
        velocity_mps: Vec3,
    ) -> Result<CharacterMove, Error> {
        let body = self.body(id)?;
        body.require(id, body.kind == BodyKind::Kinematic, "be moved as a character")?;
        let collider = self.character_collider(id, body)?;
        character.check(collider)?;
        check::length("a speed", velocity_mps, MAX_SPEED_MPS)?;
        let character = Character { up: character.up.normalize(), ..*character };
        let thickness_m = collider.def.shape.solid().size.thickness_m;
        let around = Surroundings::new(self, (id, body, collider), character.skin_m);
        let mut gait = Gait::new(around, &character, thickness_m);
        let moved =
            self.stride_through(&mut gait, (&character, thickness_m), body.pose, velocity_mps)?;
        let pushes = self.pushes(&gait, &character, &moved, velocity_mps)?;
        self.set_target(id, moved.pose)?;
        for (body, force_n, torque_nm) in pushes {
            self.add_force(body, force_n)?;
            self.add_torque(body, torque_nm)?;
        }
        Ok(moved)
    }

    fn character_collider(&self, id: BodyId, body: &Body) -> Result<&Collider, Error> {
        let mut solids = self.parts.colliders.enabled_on(body).filter(|(_, own)| !own.def.sensor);
        match (solids.next(), solids.next()) {
            (Some((_, only)), None) if only.def.shape.as_mesh().is_none() => Ok(only),
            _ => Err(Error::BadCharacter(id)),
        }
    }

    fn stride_through(
        &self,
        gait: &mut Gait,
        (character, thickness_m): (&Character, f32),
        start: Pose,
        velocity_mps: Vec3,
    ) -> Result<CharacterMove, Error> {
        let (Character { up, step_height_m, snap_m, .. }, frame_s) =
            (*character, self.settings().frame_s());
        let (mut position, reach_m) =
            (start.translation, step_height_m.max(snap_m) + 4.0 * thickness_m);
        gait.around.gather(position, reach_m, 0.0);
        let mut footing = gait.footing(position);
        gait.around.carrier = footing.map(|footing| footing.body);
        let speed_mps = velocity_mps.length() + gait.around.top_speed_mps(position);
        let strides = (2.0 * speed_mps * frame_s / thickness_m).ceil().max(1.0);
        check::range("a character's move, in quarters of its width", strides, 1.0, MAX_STRIDES)?;

        let (stride_s, mut turn_rad, mut stop) = (frame_s / strides, 0.0, Stop::Nothing);
        let (height_m, across_m) =
            (velocity_mps.dot(up) * stride_s, velocity_mps.reject_from_normalized(up) * stride_s);
        let (mut hit_ceiling, mut is_crushed) = (false, false);
        for stride in 0..strides as u16 {
            let [before_s, after_s] = [stride, stride + 1].map(|at| f32::from(at) * stride_s);
            let mut carried = position;
            if let Some(Touch { body, point, .. }) = footing {
                let feet = position + up * (point - position).dot(up);
                let [before, after] =
                    [before_s, after_s].map(|seconds| gait.around.pose_of(body, seconds));
                let on_floor = before.inverse_transform_point(feet);
                carried += after * on_floor - before * on_floor;
                turn_rad += gait.around.motion_of(body).velocity.angular_rad_s.dot(up) * stride_s;
            }
            gait.around.gather(position, reach_m + speed_mps * after_s, after_s);
            let cleared = gait.clear(carried, true);
            is_crushed |= cleared.is_none();
            position = cleared.unwrap_or(position);
            if across_m != Vec3::ZERO {
                position = gait.walk(position, across_m, footing.as_ref());
            }
            let snaps = footing.is_some() && height_m <= 0.0;
            let depth_m = snap_m.max(character.skin_m) - height_m;
            (position, stop) =
                match snaps.then(|| gait.drop_onto_floor(position, depth_m)).flatten() {
                    Some((landed, _)) => (landed, Stop::Nothing),
                    None if height_m == 0.0 => (position, Stop::Nothing),
                    None => gait.rise(position, height_m),
                };
            hit_ceiling |= matches!(stop, Stop::Ceiling);
            footing = gait.footing(position);
        }
        let wedge = if let Stop::Wedged(touch) = stop { Some(touch) } else { None };
        let footing =
            footing.or(wedge).map(|Touch { collider, body, point, normal, .. }| Footing {
                collider,
                point,
                normal,
                velocity_mps: gait.around.motion_of(body).velocity_at(point),
            });
        let pose = Pose::from_parts(position, Quat::from_axis_angle(up, turn_rad) * start.rotation);
        Ok(CharacterMove { pose, footing, hit_ceiling, is_crushed })
    }

    /// The force and the torque on each dynamic body in its way, which would bring that up to its speed.
    fn pushes(
        &self,
        gait: &Gait,
        character: &Character,
        moved: &CharacterMove,
        velocity_mps: Vec3,
    ) -> Result<Vec<(BodyId, Vec3, Vec3)>, Error> {
        let (Character { up, skin_m, push_force_n: mut left_n, .. }, frame_s) =
            (*character, self.settings().frame_s());
        let carried_mps = moved.footing.map_or(Vec3::ZERO, |footing| footing.velocity_mps);
        let mut pushes: Vec<(BodyId, Vec3, Vec3)> = Vec::new();
        for touch in gait.around.touches(moved.pose.translation, TOUCHING_SHARE * skin_m) {
            let (body, way) = (
                self.body(touch.body)?,
                -touch.normal.reject_from_normalized(up).normalize_or_zero(),
            );
            let is_new = gait.around.carrier != Some(touch.body)
                && pushes.iter().all(|push| push.0 != touch.body);
            if body.mass_kg() == 0.0
                || !is_new
                || gait.is_floor(touch.normal)
                || velocity_mps.dot(way) <= 0.0
            {
                continue;
            }
            // Level with its centre, so that a crate slides and does not tip.
            let arm = (touch.point - body.centre_of_mass()).reject_from_normalized(up);
            let lack_mps = (velocity_mps + carried_mps
                - body.motion().velocity_at(body.centre_of_mass() + arm))
            .dot(way);
            let force_n = lack_mps / (body.lightness(arm, way) * frame_s);
            if force_n > 0.0 && left_n > 0.0 {
                let force_n = force_n.min(left_n);
                left_n -= force_n;
                pushes.push((touch.body, way * force_n, arm.cross(way * force_n)));
            }
        }
        Ok(pushes)
    }
}
