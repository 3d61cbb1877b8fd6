//! The point of a shape that is nearest another point.

use parry3d::query::PointQuery;
use parry3d::shape::{ConvexPolyhedron, Triangle};

use crate::shape::face_planes;
use crate::{Shape, Vec3};

/// Both are in the shape's frame. A point inside is its own nearest.
pub(super) fn nearest_on(shape: &Shape, point: Vec3) -> Vec3 {
    match shape.parry().as_convex_polyhedron() {
        // Parry would search, to a tolerance that suits only metre-sized hulls.
        Some(hull) => nearest_on_hull(hull, point),
        None => shape.parry().project_local_point(point, true).point,
    }
}

fn nearest_on_hull(hull: &ConvexPolyhedron, point: Vec3) -> Vec3 {
    let faces = hull.faces().iter().zip(face_planes(hull));
    let facing = faces.filter(|(_, (on, normal))| (point - on).dot(*normal) > 0.0);
    let points = facing.flat_map(|(face, _)| {
        let corner = move |at: u32| {
            hull.points()
                [hull.vertices_adj_to_face()[(face.first_vertex_or_edge + at) as usize] as usize]
        };
        (2..face.num_vertices_or_edges).map(move |at| {
            Triangle::new(corner(0), corner(at - 1), corner(at))
                .project_local_point(point, true)
                .point
        })
    });
    points
        .min_by(|a, b| a.distance_squared(point).total_cmp(&b.distance_squared(point)))
        .unwrap_or(point)
}
