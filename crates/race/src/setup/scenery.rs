//! The track and its course in one race's world. This never changes during the race.

use std::collections::BTreeMap;

use physics_core::{ColliderId, Settings, Surface, Vec3, World};
use shape_registry::{Areas, Mesh, exposed_areas};
use track_collision::{EntityKind, PlacedEntity, Prop, Track};

use crate::error::Error;

/// A car is 16 cm long.
const LENGTH_UNIT_M: f32 = 0.1;
/// How far below the track's bounds something has fallen for good.
const FALL_LIMIT_M: f32 = 5.0;

#[derive(Debug)]
pub(crate) struct Scenery {
    /// By index. One that is only visual has none.
    pub(crate) entities: Vec<Option<PlacedEntity>>,
    /// The regions, and the solid props of entities.
    solids: BTreeMap<ColliderId, Solid>,
    /// The props that a magnet pulls on, with their susceptibilities.
    pub(crate) steel: Vec<(ColliderId, f32)>,
    down: Vec3,
    /// Along `down`.
    fall_limit_m: f32,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Solid {
    pub(crate) surface: Surface,
    /// The index of the one that it is part of.
    pub(crate) entity: Option<usize>,
    /// It neither moves nor breaks, so weather settles on it.
    pub(crate) is_ground: bool,
    /// How its surface runs, in world axes.
    belt_mps: Vec3,
    /// In its own axes, if it can be damaged.
    pub(crate) areas: Option<Areas>,
    /// The same, if it is a prop that has a thickness. The edge of a sheet pierces nothing.
    pub(crate) outline: Option<Areas>,
}

impl Scenery {
    /// Makes a world of a track, with no cars.
    pub(crate) fn new(track: &Track) -> Result<(Self, World), Error> {
        let gravity = track.course().gravity;
        let settings = Settings::default().with_length_unit(LENGTH_UNIT_M);
        let mut world = World::new(settings.with_gravity(gravity.down() * gravity.strength_mps2))?;
        let (regions, placed) =
            (track.add_to(&mut world)?.colliders, track.add_course_to(&mut world)?);

        let mut solids = BTreeMap::new();
        for (id, def) in regions.into_iter().zip(track.colliders()) {
            solids.insert(id, Solid::ground(def.surface));
        }
        let mut steel = Vec::new();
        for (index, (entity, placed)) in
            track.course().entities.iter().zip(&placed.entities).enumerate()
        {
            for (prop, &id) in
                entity.props.iter().zip(placed.iter().flat_map(|placed| &placed.colliders))
            {
                let (_, material) = track.materials().find(&prop.material)?;
                let speed_mps = if let EntityKind::Conveyor { speed_mps } = entity.kind {
                    speed_mps
                } else {
                    0.0
                };
                let measured = measure(prop);
                let solid = Solid {
                    surface: material.surface,
                    entity: Some(index),
                    is_ground: entity.kind == EntityKind::Fixed && !entity.destructible,
                    belt_mps: entity.rotation * Vec3::NEG_Z * speed_mps,
                    areas: measured.filter(|_| entity.destructible).map(|(areas, _)| areas),
                    outline: measured.and_then(|(areas, is_thick)| is_thick.then_some(areas)),
                };
                solids.extend((!material.is_fluid()).then_some((id, solid)));
                steel.extend(
                    (material.susceptibility > 0.0).then_some((id, material.susceptibility)),
                );
            }
        }
        let (down, bounds) = (gravity.down(), track.bounds());
        let fall_limit_m =
            bounds.center().dot(down) + bounds.half_extents().dot(down.abs()) + FALL_LIMIT_M;
        Ok((Self { entities: placed.entities, solids, steel, down, fall_limit_m }, world))
    }

    /// None for a car's, and for a fluid.
    pub(crate) fn solid(&self, collider: ColliderId) -> Option<&Solid> {
        self.solids.get(&collider)
    }

    pub(crate) fn has_fallen(&self, point: Vec3) -> bool {
        point.dot(self.down) > self.fall_limit_m
    }
}

impl Solid {
    pub(crate) fn ground(surface: Surface) -> Self {
        Self {
            surface,
            entity: None,
            is_ground: true,
            belt_mps: Vec3::ZERO,
            areas: None,
            outline: None,
        }
    }

    /// How its surface runs at a contact: at the belt's full speed, in the contact's plane.
    pub(crate) fn belt_mps(&self, normal: Vec3) -> Vec3 {
        if self.belt_mps == Vec3::ZERO {
            return Vec3::ZERO;
        }
        let (direction, speed_mps) = self.belt_mps.normalize_and_length();
        let (along, share) = direction.reject_from_normalized(normal).normalize_and_length();
        // The end of a belt faces along it, and does not run.
        if share > 1e-3 { along * speed_mps } else { Vec3::ZERO }
    }
}

/// Its areas, and whether it has a thickness.
fn measure(prop: &Prop) -> Option<(Areas, bool)> {
    let vertices = prop.vertices.iter().map(|vertex| vertex.as_dvec3().to_array());
    let mesh = Mesh::new(vertices.collect(), prop.triangles.clone()).ok()?;
    let is_thick = mesh.is_watertight() && mesh.volume().is_ok();
    Some((exposed_areas(&[mesh]).pop()?, is_thick))
}
