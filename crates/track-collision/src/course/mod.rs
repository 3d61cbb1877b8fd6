//! All that makes a track a race course, as plain data.

mod check;
mod entity;
mod fault;
mod motion;
mod place;
mod prop;
mod rules;
mod weather;

use physics_core::{Pose, Vec3};
use serde::{Deserialize, Serialize};

use crate::RouteDef;
use crate::route::facing;
pub(crate) use check::Names;
pub use entity::{Entity, EntityKind, Magnet};
pub use fault::CourseFault;
pub(crate) use fault::{Blame, require, within};
pub use motion::{Motion, MotionCurve, Turn};
pub(crate) use place::CourseColliders;
pub use place::{PlacedCourse, PlacedEntity};
pub use prop::Prop;
pub use weather::{Gravity, PatchDef, Weather, WeatherKind, Wind};

/// All that a track has besides its ground and walls. By default: nothing, in still, mild air.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Course {
    /// Without one, the track cannot be raced.
    pub route: Option<RouteDef>,
    /// A lap counts only if a car has entered each, in this order.
    pub checkpoints: Vec<Trigger>,
    /// A car that enters one is respawned.
    pub kill_zones: Vec<Trigger>,
    /// Without any, a fallen car goes back to the start.
    pub respawn_points: Vec<RespawnPoint>,
    /// An entity's *index* is its place here.
    pub entities: Vec<Entity>,
    /// Those that belong to no entity, in world space.
    pub magnets: Vec<Magnet>,
    /// Fluids that belong to no entity, in world space. An import adds each node of a fluid.
    pub zones: Vec<Prop>,
    /// The air's temperature, and what falls from it.
    pub weather: Weather,
    /// It acts on cars only.
    pub wind: Wind,
    /// It has no say in which way is up for the route.
    pub gravity: Gravity,
}

/// A box along the world's axes, which notices a point that enters it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Trigger {
    /// What messages call it.
    pub name: String,
    /// Its least corner.
    pub min: Vec3,
    /// Its greatest corner.
    pub max: Vec3,
}

impl Trigger {
    /// A box, by its whole extents.
    pub fn new(name: impl Into<String>, centre: Vec3, size_m: Vec3) -> Self {
        Self { name: name.into(), min: centre - size_m / 2.0, max: centre + size_m / 2.0 }
    }

    /// Its middle.
    pub fn centre(&self) -> Vec3 {
        self.min.midpoint(self.max)
    }

    /// How much of a straight way passes before it is first in the box, from 0 to 1.
    pub fn entry(&self, from: Vec3, to: Vec3) -> Option<f32> {
        let (mut enters, mut leaves) = (0.0_f32, 1.0_f32);
        for axis in 0..3 {
            let (start, travel) = (from[axis], to[axis] - from[axis]);
            if travel != 0.0 {
                let [a, b] = [self.min[axis], self.max[axis]].map(|side| (side - start) / travel);
                (enters, leaves) = (enters.max(a.min(b)), leaves.min(a.max(b)));
            } else if !(self.min[axis]..=self.max[axis]).contains(&start) {
                return None;
            }
        }
        (enters <= leaves).then_some(enters)
    }
}

/// A place on the track where a fallen car may be put back.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct RespawnPoint {
    /// What messages call it.
    pub name: String,
    /// On the surface.
    pub position: Vec3,
    /// The way that the car will face.
    pub forward: Vec3,
    /// The surface's normal.
    pub up: Vec3,
}

impl RespawnPoint {
    /// `forward` and `up` must be of unit length, and at right angles.
    pub fn new(name: impl Into<String>, position: Vec3, forward: Vec3, up: Vec3) -> Self {
        Self { name: name.into(), position, forward, up }
    }

    /// Its position, with −Z forward and +Y up.
    pub fn pose(&self) -> Pose {
        facing(self.position, self.forward, self.up)
    }
}

impl Course {
    /// Multiplies every place and size. Speeds, strengths and the weather stay.
    pub(crate) fn scale(&mut self, scale: f32) {
        for point in self.route.iter_mut().flat_map(|route| &mut route.points) {
            point.position *= scale;
            point.width_m *= scale;
        }
        let triggers = self.checkpoints.iter_mut().chain(&mut self.kill_zones);
        let corners = triggers.flat_map(|trigger| [&mut trigger.min, &mut trigger.max]);
        corners
            .chain(self.respawn_points.iter_mut().map(|point| &mut point.position))
            .chain(self.magnets.iter_mut().map(|magnet| &mut magnet.position))
            .chain(self.zones.iter_mut().flat_map(|zone| &mut zone.vertices))
            .chain(self.entities.iter_mut().flat_map(Entity::lengths_mut))
            .for_each(|length| *length *= scale);
    }

    /// The zones, and then each entity's props.
    pub(crate) fn props(&self) -> impl Iterator<Item = &Prop> {
        self.zones.iter().chain(self.entities.iter().flat_map(|entity| &entity.props))
    }
}
