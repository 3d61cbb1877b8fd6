//! Entities, with the meshes under them, and magnets.

use std::collections::BTreeMap;

use physics_core::glam::DVec3;
use physics_core::{Pose, Vec3};

use super::node::Node;
use super::properties::{CurveName, EntityType};
use super::scene::Scene;
use crate::course::{Blame, require};
use crate::options::check_count;
use crate::{
    Course, CourseFault, Entity, EntityKind, Error, Limits, Magnet, Motion, MotionCurve, Prop,
    Turn, mesh,
};

pub(super) fn read(scene: &Scene, limits: &Limits, course: &mut Course) -> Result<(), Error> {
    let (mut entities, mut triangles) = (BTreeMap::new(), 0);
    for (at, node) in scene.nodes.iter().enumerate() {
        if let Some(entity_type) = node.entity_type() {
            let is_nested =
                node.gltf.parent.is_some_and(|above| scene.nodes[above].entity.is_some());
            require(!is_nested, "an entity cannot lie under another").blame_node(&node.name)?;
            entities.insert(at, entity(node, entity_type).blame_node(&node.name)?);
        }
        let owner = node.entity.and_then(|at| entities.get_mut(&at));
        let pose = owner
            .as_ref()
            .map_or(Pose::IDENTITY, |owner| Pose::from_parts(owner.position, owner.rotation));
        let magnet = magnet(node, pose).blame_node(&node.name)?;
        match owner {
            None => course.magnets.extend(magnet),
            Some(owner) if owner.kind == EntityKind::Visual => {}
            Some(owner) => {
                triangles += node.gltf.triangles.len() as u64;
                check_count("triangles in entities and fluids", triangles, limits.prop_triangles)?;
                owner.magnets.extend(magnet);
                owner.props.extend(node.has_mesh().then(|| prop(node, pose)));
            }
        }
    }
    course.entities = entities.into_values().collect();
    Ok(())
}

/// Whether a node is an entity that is only drawn.
pub(super) fn is_visual(node: &Node) -> bool {
    node.entity_type() == Some(EntityType::Decoration) && node.properties.is_visual_only()
}

/// It takes from further away only the properties that it can use.
fn entity(node: &Node, entity_type: EntityType) -> Result<Entity, CourseFault> {
    require(!node.is_flattened(), "an entity cannot have a scale of 0")?;
    let kind = match entity_type {
        _ if is_visual(node) => EntityKind::Visual,
        EntityType::Decoration => EntityKind::Fixed,
        EntityType::KinematicMove => EntityKind::Moving(motion(node)?),
        EntityType::KinematicConveyor => {
            let missing = CourseFault::Rule("it needs a conveyor_velocity_m_s");
            EntityKind::Conveyor {
                speed_mps: node.properties.conveyor_velocity_m_s.ok_or(missing)?,
            }
        }
    };
    let destructible = match kind {
        EntityKind::Visual => node.given().is_destructible(),
        _ => node.properties.is_destructible(),
    };
    Ok(Entity { destructible, ..Entity::new(&node.name, node.pose(), kind, Vec::new()) })
}

fn motion(node: &Node) -> Result<Motion, CourseFault> {
    let (given, all) = (node.given(), &node.properties);
    let curve = match all.motion_curve {
        Some(CurveName::Step) => {
            MotionCurve::Step { open_duration_ratio: all.open_duration_ratio.unwrap_or(0.5) }
        }
        _ if given.open_duration_ratio.is_some() => {
            return Err(CourseFault::Rule("only the step curve has an open_duration_ratio"));
        }
        Some(CurveName::Linear) => MotionCurve::Linear,
        Some(CurveName::Sin) | None => MotionCurve::Sin,
    };
    let turn = all.rotation_axis.zip(all.rotation_amplitude_deg);
    require(
        turn.is_some() || given.rotation_axis.is_none() && given.rotation_amplitude_deg.is_none(),
        "rotation_axis and rotation_amplitude_deg go together",
    )?;
    Ok(Motion {
        period_ms: all.period_ms.ok_or(CourseFault::Rule("it needs a period_ms"))?,
        phase_offset_ms: all.phase_offset_ms.unwrap_or(0.0),
        curve,
        amplitude_m: all.amplitude_m.unwrap_or(Vec3::ZERO),
        turn: turn.map(|(axis, amplitude_deg)| Turn { axis, amplitude_deg }),
    })
}

fn prop(node: &Node, frame: Pose) -> Prop {
    let vertices = node.gltf.vertices.iter().map(|&vertex| seen_from(frame, vertex));
    Prop::new(&node.name, node.material(), vertices.collect(), node.gltf.triangles.clone())
}

/// It lies at the centroid of its node's surface.
fn magnet(node: &Node, frame: Pose) -> Result<Option<Magnet>, CourseFault> {
    let Some(strength_n) = node.properties.pull_n().filter(|_| node.can_be_magnet()) else {
        return Ok(None);
    };
    let faces =
        node.gltf.triangles.iter().map(|face| face.map(|at| node.gltf.vertices[at as usize]));
    let area_m2: f64 = faces.clone().map(mesh::area_m2).sum();
    require(area_m2 > 0.0, "a magnet needs a mesh")?;
    let centroid =
        faces.map(|face| mesh::centroid(face) * mesh::area_m2(face)).sum::<DVec3>() / area_m2;
    let north = frame.inv_mul(&node.pose()).rotation * Vec3::Y;
    Ok(Some(Magnet { north, ..Magnet::new(&node.name, seen_from(frame, centroid), strength_n) }))
}

/// In `f64`, so that a box far from the origin stays a box.
fn seen_from(frame: Pose, point: DVec3) -> Vec3 {
    (frame.rotation.as_dquat().inverse() * (point - frame.translation.as_dvec3())).as_vec3()
}
