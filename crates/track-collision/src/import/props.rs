//! Brings a course to canonical form, with the source's fluid nodes as its zones.

use std::collections::BTreeSet;

use physics_core::glam::DVec3;

use super::sheets;
use crate::{
    Course, Error, MaterialTable, Options, Prop, Track, TrackSource, Warning, WarningKind, mesh,
};

pub(super) fn clean(source: &TrackSource, options: &Options) -> Result<Course, Error> {
    let mut course = source.course.clone();
    for node in source.nodes.iter().filter(|node| !node.triangles.is_empty()) {
        if node.material_in(&options.materials)?.is_fluid() {
            let vertices = node.vertices.iter().map(|&vertex| DVec3::from(vertex).as_vec3());
            course.zones.push(Prop::new(
                &node.name,
                &node.material,
                vertices.collect(),
                node.triangles.clone(),
            ));
        }
    }
    course.check(&options.limits, &source.route_names)?;

    course.zones.iter_mut().for_each(|zone| make_canonical(zone, &options.materials));
    let props = course.entities.iter_mut().flat_map(|entity| &mut entity.props);
    props.for_each(|prop| make_canonical(prop, &options.materials));
    Ok(course)
}

/// Admission refuses a material that is not in the table.
fn make_canonical(prop: &mut Prop, materials: &MaterialTable) {
    let Ok((_, material)) = materials.find(&prop.material) else { return };
    prop.material.clone_from(&material.name);
    let mut mesh = prop.mesh().canonical();
    if !material.is_fluid() {
        sheets::add_reverses(&mut mesh, &BTreeSet::new());
    }
    (prop.vertices, prop.triangles) = (mesh.vertices, mesh.triangles);
}

pub(super) fn warnings(track: &Track) -> impl Iterator<Item = Warning> {
    let (zones, props) = (track.course().zones.len(), track.course().props());
    let props = props.zip(track.course_colliders().iter()).enumerate();
    props.filter(|(_, (prop, def))| def.sensor && !prop.fills(&def.shape)).map(
        move |(at, (prop, _))| {
            let place = prop.mesh().faces().next().filter(|_| at < zones).map(mesh::centroid);
            Warning::new(WarningKind::FluidNotConvex { node_name: prop.name.clone() }, place)
        },
    )
}
