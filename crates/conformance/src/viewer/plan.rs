//! A track from above, as outlines to fill. Each is a flat list of x and z, in millimetres.

use std::collections::BTreeMap;

use physics_core::{Frame, Pose, Vec3};
use serde_json::{Value, json};
use track_collision::{Entity, EntityKind, PieceKind, Prop, Route, Track, Trigger};

use crate::stats::mean;

/// A moving entity is drawn in this many poses of its period.
const PHASES: u32 = 24;

type Point = [i32; 2];

pub(super) fn millimetres(place: Vec3) -> Point {
    [place.x, place.z].map(|metres| (metres * 1e3).round() as i32)
}

pub(super) fn of(track: &Track) -> Value {
    let course = track.course();
    let corners = |Trigger { min, max, .. }: &Trigger| [*min, *max].map(millimetres);
    json!({
        "regions": regions(track),
        "zones": Vec::from_iter(course.zones.iter().map(|zone| prop(zone, Pose::IDENTITY))),
        "entities": Vec::from_iter(course.entities.iter().map(entity)),
        "checkpoints": Vec::from_iter(course.checkpoints.iter().map(corners)),
        "route": track.route().map(route),
    })
}

/// In the order to draw them: ground before walls, and what lies higher later.
fn regions(track: &Track) -> Vec<Value> {
    let keys = Vec::from_iter(track.manifest().keys());
    let regions = track.pieces().chunk_by(|a, b| a.region == b.region).map(|pieces| {
        let meshes = pieces.iter().map(|piece| &piece.mesh);
        let faces = meshes.flat_map(|mesh| faces(&mesh.vertices, &mesh.triangles, Pose::IDENTITY));
        let heights_m = Vec::from_iter(faces.clone().flatten().map(|corner| corner.y));
        let is_wall = !matches!(pieces[0].kind, PieceKind::Ground { .. });
        let region = json!({
            "material": keys[pieces[0].region].material,
            "isWall": is_wall,
            "outlines": outlines(faces),
        });
        (is_wall, mean(&heights_m), region)
    });
    let mut regions = Vec::from_iter(regions);
    regions.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    regions.into_iter().map(|(_, _, region)| region).collect()
}

fn route(route: &Route) -> Value {
    let finish = route.finish();
    let across = |side: f32| millimetres(finish.position + finish.right() * finish.width_m * side);
    let points = route.points().iter().flat_map(|point| millimetres(point.position));
    json!({ "finish": ([-0.5, 0.5].map(across)), "points": Vec::from_iter(points) })
}

/// Its outlines as placed, and how each phase of its motion maps those onto the plan.
fn entity(entity: &Entity) -> Value {
    let placed = Pose::from_parts(entity.position, entity.rotation);
    let (period, phases) = match entity.kind {
        EntityKind::Moving(motion) => (motion.period_frames(), PHASES),
        _ => (1, 1),
    };
    let phases = (0..phases).map(|phase| {
        let moved = entity.pose_at(Frame(period * phase / PHASES)) * placed.inverse();
        let [x, z] = [Vec3::X, Vec3::Z].map(|axis| moved.rotation * axis);
        // At the entity's own height, as a turn may tilt it.
        let [dx, dz] = millimetres(moved * (Vec3::Y * entity.position.y));
        json!([x.x, x.z, z.x, z.z, dx, dz])
    });
    let props = entity.props.iter().map(|own| prop(own, placed));
    json!({ "period": period, "phases": Vec::from_iter(phases), "props": Vec::from_iter(props) })
}

fn prop(prop: &Prop, pose: Pose) -> Value {
    json!({ "material": prop.material, "outlines": outlines(faces(&prop.vertices, &prop.triangles, pose)) })
}

fn faces(
    vertices: &[Vec3],
    triangles: &[[u32; 3]],
    pose: Pose,
) -> impl Iterator<Item = [Vec3; 3]> + Clone {
    triangles.iter().map(move |triangle| triangle.map(|at| pose * vertices[at as usize]))
}

/// The borders of the faces that look up. Their inner edges cancel, and so a filled outline covers
/// just what they do, with a small share of their points.
fn outlines(faces: impl Iterator<Item = [Vec3; 3]>) -> Vec<Vec<i32>> {
    let mut onward = BTreeMap::<Point, Vec<Point>>::new();
    for corners in faces.filter(|&[a, b, c]| (b - a).cross(c - a).y > 0.0) {
        let [a, b, c] = corners.map(millimetres);
        for (from, to) in [(a, b), (b, c), (c, a)].into_iter().filter(|(from, to)| from != to) {
            let back = onward.entry(to).or_default();
            match back.iter().position(|&end| end == from) {
                Some(at) => drop(back.swap_remove(at)),
                None => onward.entry(from).or_default().push(to),
            }
        }
    }
    let mut outlines = Vec::new();
    for start in Vec::from_iter(onward.keys().copied()) {
        // As many edges enter each point as leave it, so a walk can end only where it began.
        let walk = std::iter::successors(Some(start), |from| onward.get_mut(from)?.pop());
        outlines.extend(
            Some(Vec::from_iter(walk.skip(1).flatten())).filter(|outline| !outline.is_empty()),
        );
    }
    outlines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_box_is_outlined_by_the_four_corners_of_its_top() {
        let cuboid = Prop::cuboid("box", "wood", Vec3::ZERO, Vec3::new(2.0, 1.0, 4.0));
        let found = outlines(faces(&cuboid.vertices, &cuboid.triangles, Pose::IDENTITY));
        assert_eq!(found, [[-1000, 2000, 1000, 2000, 1000, -2000, -1000, -2000]]);
    }
}
