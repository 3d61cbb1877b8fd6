//! Entities, with the meshes under them, and magnets.

use std::collections::BTreeMap;

use physics_core::glam::DVec3;
use physics_core::{Pose, Vec3};

use super::extras::{CurveName, EntityType, NodeExtras};
use super::scene::{Node, Scene};
use crate::course::{Blame, require};
use crate::{
    Course, CourseFault, Entity, EntityKind, Error, Magnet, Motion, MotionCurve, Prop, Turn, mesh,
};

/// The one material that can be a magnet.
const MAGNET_MATERIAL: &str = "magnet_floor";

pub(super) fn read(scene: &Scene, course: &mut Course) -> Result<(), Error> {
    let mut entities = BTreeMap::new();
    for (at, node) in scene.nodes.iter().enumerate() {
        let is_nested = node.gltf.parent.is_some_and(|parent| scene.nodes[parent].entity.is_some());
        entities.extend(entity(node, is_nested).blame_node(&node.name)?.map(|entity| (at, entity)));

        let owner = node.entity.and_then(|at| entities.get_mut(&at));
        let pose = owner
            .as_ref()
            .map_or(Pose::IDENTITY, |owner| Pose::from_parts(owner.position, owner.rotation));
        let magnet = magnet(node, pose).blame_node(&node.name)?;
        match owner {
            None => course.magnets.extend(magnet),
            Some(owner) if owner.kind == EntityKind::Visual => {}
            Some(owner) => {
                owner.magnets.extend(magnet);
                owner.props.extend((!node.gltf.triangles.is_empty()).then(|| prop(node, pose)));
            }
        }
    }
    course.entities = entities.into_values().collect();
    Ok(())
}

/// Refuses any field that would be ignored.
fn entity(node: &Node, is_nested: bool) -> Result<Option<Entity>, CourseFault> {
    let extras = &node.extras;
    let is = |kind| extras.entity_type == Some(kind);
    let (speed_mps, is_belt) = (extras.conveyor_velocity_m_s, is(EntityType::KinematicConveyor));
    require(
        !extras.has_motion() || is(EntityType::KinematicMove),
        "only a kinematic_move entity has a motion",
    )?;
    require(
        speed_mps.is_some() == is_belt,
        "a kinematic_conveyor, and nothing else, has a conveyor_velocity_m_s",
    )?;
    require(
        !extras.visual_only || is(EntityType::Decoration),
        "only a decoration can be visual_only",
    )?;
    let Some(entity_type) = extras.entity_type else {
        return require(
            !extras.destructible,
            "only an entity is destructible: give it an entity_type",
        )
        .map(|()| None);
    };
    require(!is_nested, "an entity cannot lie under another")?;
    require(!node.is_flattened(), "an entity cannot have a scale of 0")?;
    let kind = match entity_type {
        EntityType::Decoration if extras.visual_only => EntityKind::Visual,
        EntityType::Decoration => EntityKind::Fixed,
        EntityType::KinematicMove => EntityKind::Moving(motion(extras)?),
        EntityType::KinematicConveyor => {
            EntityKind::Conveyor { speed_mps: speed_mps.unwrap_or_default() }
        }
    };
    let entity = Entity::new(&node.name, node.pose(), kind, Vec::new());
    Ok(Some(Entity { destructible: extras.destructible, ..entity }))
}

fn motion(extras: &NodeExtras) -> Result<Motion, CourseFault> {
    let curve = match (extras.motion_curve, extras.open_duration_ratio) {
        (Some(CurveName::Step), ratio) => {
            MotionCurve::Step { open_duration_ratio: ratio.unwrap_or(0.5) }
        }
        (_, Some(_)) => {
            return Err(CourseFault::Rule("only the step curve has an open_duration_ratio"));
        }
        (Some(CurveName::Linear), _) => MotionCurve::Linear,
        (Some(CurveName::Sin) | None, _) => MotionCurve::Sin,
    };
    let (axis, amplitude_deg) = (extras.rotation_axis, extras.rotation_amplitude_deg);
    require(
        axis.is_some() == amplitude_deg.is_some(),
        "rotation_axis and rotation_amplitude_deg go together",
    )?;
    Ok(Motion {
        period_ms: extras.period_ms.ok_or(CourseFault::Rule("it needs a period_ms"))?,
        phase_offset_ms: extras.phase_offset_ms.unwrap_or(0.0),
        curve,
        amplitude_m: extras.amplitude_m.unwrap_or(Vec3::ZERO),
        turn: axis.zip(amplitude_deg).map(|(axis, amplitude_deg)| Turn { axis, amplitude_deg }),
    })
}

fn prop(node: &Node, frame: Pose) -> Prop {
    let vertices = node.gltf.vertices.iter().map(|&vertex| seen_from(frame, vertex));
    Prop::new(&node.name, &node.material, vertices.collect(), node.gltf.triangles.clone())
}

/// It lies at the centroid of its node's surface.
fn magnet(node: &Node, frame: Pose) -> Result<Option<Magnet>, CourseFault> {
    let Some(strength_n) = node.extras.magnet_strength_n.filter(|&newtons| newtons != 0.0) else {
        return Ok(None);
    };
    require(node.material == MAGNET_MATERIAL, "a magnet must be made of magnet_floor")?;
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
