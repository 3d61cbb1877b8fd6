//! Puts a course's entities and fluids into a world.

use physics_core::{BodyDef, BodyId, BodyKind, ColliderDef, ColliderId, Frame, Pose, World};

use super::{Blame, Course, EntityKind, Prop, require};
use crate::{Error, MaterialTable, Track};

/// By prop. Their shapes are shared by every world.
#[derive(Debug)]
pub(crate) struct CourseColliders {
    zones: Vec<ColliderDef>,
    /// By entity.
    entities: Vec<Vec<ColliderDef>>,
}

/// A course in one world.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct PlacedCourse {
    /// The sensors of [`Course::zones`], in order.
    pub zones: Vec<ColliderId>,
    /// By index. One that is only visual has none.
    pub entities: Vec<Option<PlacedEntity>>,
}

/// An entity in one world.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct PlacedEntity {
    /// Kinematic if it moves or is a conveyor, and else fixed.
    pub body: BodyId,
    /// By prop. The origin of each is the middle of its prop's bounds.
    pub colliders: Vec<ColliderId>,
}

impl CourseColliders {
    pub(crate) fn new(course: &Course, materials: &MaterialTable) -> Result<Self, Error> {
        let colliders = |props: &[Prop]| -> Result<Vec<_>, Error> {
            props.iter().map(|prop| prop.collider(materials).blame_node(&prop.name)).collect()
        };
        let zones = colliders(&course.zones)?;
        for (zone, def) in course.zones.iter().zip(&zones) {
            require(def.sensor, "a zone must be of a fluid").blame_node(&zone.name)?;
        }
        let entities = course.entities.iter().map(|entity| {
            let defs = colliders(&entity.props)?;
            let has_strength = |prop: &Prop| {
                materials.find(&prop.material).is_ok_and(|(_, found)| found.strength.is_some())
            };
            let can_break = !entity.destructible || entity.props.iter().any(has_strength);
            require(can_break, "it is destructible, but none of its materials has a strength")
                .blame_node(&entity.name)?;
            Ok(defs)
        });
        Ok(Self { entities: entities.collect::<Result<_, Error>>()?, zones })
    }

    /// In the order of [`Course::props`].
    pub(crate) fn iter(&self) -> impl Iterator<Item = &ColliderDef> {
        self.zones.iter().chain(self.entities.iter().flatten())
    }
}

impl Track {
    /// Adds its fluids, and its entities as they stand at frame 0. Moving them is up to the
    /// caller. On error the world has none of them.
    pub fn add_course_to(&self, world: &mut World) -> Result<PlacedCourse, Error> {
        let (mut copy, colliders) = (world.clone(), self.course_colliders());
        let mut add = |kind, pose, defs: &[ColliderDef]| -> Result<_, Error> {
            if defs.is_empty() {
                return Ok(None);
            }
            let body = copy.add_body(BodyDef::new(kind).with_pose(pose))?;
            let colliders = defs.iter().map(|def| copy.add_collider(body, def.clone()));
            Ok(Some(PlacedEntity { body, colliders: colliders.collect::<Result<_, _>>()? }))
        };
        let zones = add(BodyKind::Fixed, Pose::IDENTITY, &colliders.zones)?;
        let entities =
            self.course().entities.iter().zip(&colliders.entities).map(|(entity, defs)| {
                let is_fixed = entity.kind == EntityKind::Fixed;
                let kind = if is_fixed { BodyKind::Fixed } else { BodyKind::Kinematic };
                add(kind, entity.pose_at(Frame(0)), defs)
            });
        let entities = entities.collect::<Result<_, _>>()?;
        *world = copy;
        Ok(PlacedCourse {
            zones: zones.map(|placed| placed.colliders).unwrap_or_default(),
            entities,
        })
    }
}
