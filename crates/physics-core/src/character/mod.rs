//! Walks a kinematic body through the world. It keeps nothing from one frame to the next, so there is
//! nothing more to save.

mod gait;
mod planes;
mod surroundings;
mod walk;

use serde::{Deserialize, Serialize};

use crate::{
    Body, BodyId, BodyKind, Collider, ColliderId, Error, MAX_SPEED_MPS, Pose, Vec3, World, check,
};
use gait::{Gait, TOUCHING_SHARE};
use surroundings::Surroundings;
use walk::Walk;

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
    /// How the floor moves there.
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
    /// The velocity of a floor that it has left in this frame, or else zero. Add it to the character's until
    /// that lands, and a jump keeps a platform's speed.
    pub launch_mps: Vec3,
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
    /// and pushes dynamic bodies. The velocity is relative to its floor, and gravity is yours to add.
    /// Call this once before each step, and after moving any platforms.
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
            Walk::new(&mut gait, body.pose, velocity_mps, self.settings().frame_s())?.finish();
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
            let is_floor = moved.footing.is_some_and(|footing| footing.collider == touch.collider);
            let is_new = !is_floor && pushes.iter().all(|push| push.0 != touch.body);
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
