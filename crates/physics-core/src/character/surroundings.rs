//! What is around a character, at some time in the coming frame, and how its shape meets that.

use parry3d::bounding_volume::{Aabb, BoundingVolume};
use parry3d::shape::TypedShape;

use crate::collide::{ConvexPair, Separation};
use crate::mass::gyration_m;
use crate::query::{Line, cast_ray_onto, for_pieces};
use crate::shape::{Solid, boxes_meet};
use crate::{
    Body, BodyId, BodyKind, BodyMotion, Collider, ColliderId, Pose, Quat, Shape, Vec3, World,
};

/// Of the skin: a straight move passes by what it would come no more than this much too near.
const GRAZE_SHARE: f32 = 0.1;

/// A character's shape near another.
#[derive(Clone, Copy)]
pub(super) struct Touch {
    pub(super) collider: ColliderId,
    pub(super) body: BodyId,
    /// Which of a mesh's triangles.
    piece: u32,
    /// On the other shape, and out of it.
    pub(super) point: Vec3,
    pub(super) normal: Vec3,
    /// How much further apart they are than they should keep. Negative if they are too near.
    pub(super) spare_m: f32,
}

struct Obstacle<'a> {
    id: ColliderId,
    collider: &'a Collider,
    pose: Pose,
    /// The gap that the character keeps from it.
    clearance_m: f32,
}

pub(super) struct Surroundings<'a> {
    world: &'a World,
    own: (BodyId, &'a Body, &'a Collider),
    solid: Solid<'a>,
    /// Of its shape, for a body at the origin.
    on_body: Pose,
    skin_m: f32,
    /// The dynamic body that it stands on. No other is followed through the frame, so none can shove it.
    carrier: Option<BodyId>,
    obstacles: Vec<Obstacle<'a>>,
}

impl<'a> Surroundings<'a> {
    /// With no obstacles yet.
    pub(super) fn new(
        world: &'a World,
        own @ (_, body, collider): (BodyId, &'a Body, &'a Collider),
        skin_m: f32,
    ) -> Self {
        let on_body = Pose::from_rotation(body.pose.rotation) * collider.def.pose;
        Self {
            world,
            own,
            solid: collider.def.shape.solid(),
            on_body,
            skin_m,
            carrier: None,
            obstacles: Vec::new(),
        }
    }

    /// Takes in all that is within `reach_m` of the character at a position, as it will lie in `seconds`.
    pub(super) fn gather(&mut self, position: Vec3, reach_m: f32, seconds: f32) {
        let (world, (own_id, own, own_collider)) = (self.world, self.own);
        let around = self.solid.shape.compute_aabb(&self.at(position)).loosened(reach_m);
        let blocks = |_, other: &Collider| {
            other.body != own_id
                && !other.def.sensor
                && other.def.filter.admits(own_collider.def.filter)
        };
        self.obstacles.clear();
        for (id, shape, pose) in world.near(|bounds| boxes_meet(bounds, &around), blocks) {
            let Ok(collider) = world.collider(id) else { continue };
            let Ok(body) = world.body(collider.body) else { continue };
            if own.group().is_some() && own.group() == body.group() {
                continue;
            }
            let mut clearance_m = self.skin_m;
            if body.is_dynamic() && self.carrier != Some(collider.body) {
                let start = pose.inv_mul(&self.at(own.pose.translation));
                clearance_m = clearance_m
                    .min(ConvexPair::new(&shape.solid(), &self.solid, start).separation().gap_m);
            }
            let pose = self.pose_of(collider.body, seconds) * collider.def.pose;
            self.obstacles.push(Obstacle { id, collider, pose, clearance_m });
        }
    }

    /// Has a floor carry it from now on, unless that is a small loose thing, which its own feet could set spinning.
    pub(super) fn stand_on(&mut self, floor: BodyId) {
        let is_large = |body: &Body| gyration_m(&body.mass) >= self.solid.size.thickness_m / 2.0;
        self.carrier = self.world.body(floor).is_ok_and(is_large).then_some(floor);
    }

    /// The fastest that any of those obstacles moves at a point.
    pub(super) fn top_speed_mps(&self, point: Vec3) -> f32 {
        let speeds = self
            .obstacles
            .iter()
            .map(|one| self.motion_of(one.collider.body).velocity_at(point).length());
        speeds.fold(0.0, f32::max)
    }

    /// How a body is taken to move through the frame.
    pub(super) fn motion_of(&self, id: BodyId) -> BodyMotion {
        let body = self.world.body(id).unwrap_or(self.own.1);
        let is_followed = body.kind == BodyKind::Kinematic || self.carrier == Some(id);
        let velocity = is_followed.then(|| body.coming_velocity(self.world.settings().frame_s()));
        BodyMotion { centre_of_mass: body.centre_of_mass(), velocity: velocity.unwrap_or_default() }
    }

    /// Where that takes it in this time.
    pub(super) fn pose_of(&self, id: BodyId, seconds: f32) -> Pose {
        let (pose, BodyMotion { centre_of_mass, velocity }) =
            (self.world.body(id).unwrap_or(self.own.1).pose, self.motion_of(id));
        let (turn, arm) = (
            Quat::from_scaled_axis(velocity.angular_rad_s * seconds),
            pose.translation - centre_of_mass,
        );
        Pose::from_parts(
            pose.translation + (velocity.linear_mps * seconds + (turn * arm - arm)),
            turn * pose.rotation,
        )
    }

    /// Each piece from which the character at a position has no more than this to spare, in order.
    pub(super) fn touches(&self, position: Vec3, spare_m: f32) -> Vec<Touch> {
        let mut touches = Vec::new();
        self.for_pairs(position, Vec3::ZERO, spare_m, |obstacle, pair, touch| {
            let found = touch(
                pair.separation_within(obstacle.clearance_m.max(0.0) + 2.0 * self.skin_m, None),
            );
            touches.extend((found.spare_m <= spare_m).then_some(found));
        });
        touches.sort_unstable_by_key(|touch| (touch.collider, touch.piece));
        touches
    }

    /// What first stops a straight move, and the share of it that can be made.
    pub(super) fn cast(&self, position: Vec3, travel_m: Vec3) -> Option<(f32, Touch)> {
        let mut hits = Vec::new();
        self.for_pairs(position, travel_m, 0.0, |obstacle, pair, touch| {
            let travel_m = obstacle.pose.rotation.conjugate() * travel_m;
            // It never works its way into a dynamic body that has come too near.
            let clearance_m = obstacle.clearance_m.max(2.0 * GRAZE_SHARE * self.skin_m);
            let hit = pair.cast(travel_m, -clearance_m).filter(|(_, found)| {
                // Whether it is a graze is judged on a longer way, or a slow fall would never be stopped.
                let onward_m = travel_m * (1.0 + self.skin_m / travel_m.length());
                let goes_in =
                    || pair.cast(onward_m, GRAZE_SHARE * self.skin_m - clearance_m).is_some();
                found.towards.dot(travel_m) < 0.0 && goes_in()
            });
            hits.extend(hit.map(|(share, found)| (share, touch(found))));
        });
        hits.into_iter().min_by(|(a, first), (b, second)| {
            a.total_cmp(b).then((first.collider, first.piece).cmp(&(second.collider, second.piece)))
        })
    }

    /// The normal of the first surface on a line.
    pub(super) fn surface_on(&self, from: Vec3, to: Vec3) -> Option<Vec3> {
        let hits = self.obstacles.iter().filter_map(|Obstacle { collider, pose, .. }| {
            let (fraction, normal) =
                cast_ray_onto(&Line::between(from, to).in_frame_of(pose), &collider.def.shape)?;
            Some((fraction, pose.rotation * normal))
        });
        Some(hits.min_by(|a, b| a.0.total_cmp(&b.0))?.1)
    }

    /// How far its shape in this pose is above a plane, and the plane's normal.
    fn gap_over(&self, (point, normal): (Vec3, Vec3), at: &Pose) -> (f32, Vec3) {
        let lowest = at * self.solid.support(at.rotation.conjugate() * -normal);
        ((lowest - point).dot(normal) - self.solid.rounding_m(), normal)
    }

    fn at(&self, position: Vec3) -> Pose {
        self.on_body.append_translation(position)
    }

    /// Visits each piece that could come within `spare_m` on a move. A triangle counts only from its front.
    fn for_pairs(
        &self,
        position: Vec3,
        travel_m: Vec3,
        spare_m: f32,
        mut visit: impl FnMut(&Obstacle, ConvexPair, &dyn Fn(Separation) -> Touch),
    ) {
        for obstacle @ Obstacle { id, collider, pose, clearance_m } in &self.obstacles {
            let (at, shape): (Pose, &Shape) =
                (pose.inv_mul(&self.at(position)), &collider.def.shape);
            let (start, shift) =
                (self.solid.shape.compute_aabb(&at), pose.rotation.conjugate() * travel_m);
            let swept =
                Aabb::new(start.mins + shift.min(Vec3::ZERO), start.maxs + shift.max(Vec3::ZERO))
                    .loosened(self.skin_m + spare_m.max(0.0));
            if !boxes_meet(&shape.parry().compute_local_aabb(), &swept) {
                continue;
            }
            for_pieces(
                shape,
                |bounds| boxes_meet(bounds, &swept),
                at.translation,
                |solid, origin, piece| {
                    let at = at.append_translation(-origin);
                    let face = match solid.typed {
                        TypedShape::Triangle(triangle) => {
                            Some((triangle.a, triangle.scaled_normal().normalize_or_zero()))
                        }
                        _ => None,
                    };
                    if face.is_some_and(|(corner, normal)| {
                        (at * self.solid.size.middle - corner).dot(normal) < 0.0
                    }) {
                        return;
                    }
                    visit(obstacle, ConvexPair::new(solid, &self.solid, at), &|found| {
                        // Out of an overlap, the search may go over a triangle's edge where its face is nearer.
                        let over_face =
                            face.filter(|_| found.gap_m < 0.0).map(|face| self.gap_over(face, &at));
                        let (gap_m, towards) = over_face
                            .filter(|&(gap_m, _)| gap_m > found.gap_m)
                            .unwrap_or((found.gap_m, found.towards));
                        Touch {
                            collider: *id,
                            body: collider.body,
                            piece,
                            point: pose * (origin + found.points[0]),
                            normal: pose.rotation * towards,
                            spare_m: gap_m - clearance_m,
                        }
                    });
                },
            );
        }
    }
}
