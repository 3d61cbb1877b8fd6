//! The hull that stands for a mesh.

use physics_core::glam::DVec3;
use physics_core::{Shape, Vec3};

use super::super::design::metres;
use super::super::error::CarFault;
use super::super::proxy::MAX_HULL_POINTS;

/// A point that is no further than this outside a hull adds nothing to it.
const HULL_TOLERANCE_M: f32 = 1e-6;

/// Starts from a large tetrahedron, and keeps adding the point that is furthest outside. A hull
/// with few enough corners comes out whole.
pub(super) fn points_mm(vertices: &[[f64; 3]]) -> Result<Vec<[f64; 3]>, CarFault> {
    let points = vertices.iter().map(|vertex| metres(vertex.map(|m| m * 1e3)));
    let points = points.collect::<Result<Vec<_>, _>>()?;
    let furthest = |distance: &dyn Fn(Vec3) -> f32| {
        let scored = points.iter().map(|&point| (distance(point), point));
        scored.fold((f32::MIN, Vec3::ZERO), |best, next| if next.0 > best.0 { next } else { best })
    };
    let a = furthest(&|point| point.x).1;
    let b = furthest(&|point| point.distance(a)).1;
    let c = furthest(&|point| (point - a).cross(b - a).length()).1;
    let d = furthest(&|point| (point - a).dot((b - a).cross(c - a)).abs()).1;

    let mut corners = vec![a, b, c, d];
    while corners.len() < MAX_HULL_POINTS {
        let planes = planes(&Shape::hull(corners.clone())?);
        let outside = |point: Vec3| {
            planes.iter().map(|(normal, at)| normal.dot(point - at)).fold(f32::MIN, f32::max)
        };
        match furthest(&outside) {
            (distance_m, point) if distance_m > HULL_TOLERANCE_M && !corners.contains(&point) => {
                corners.push(point)
            }
            _ => break,
        }
    }
    Ok(corners.into_iter().map(|corner| (DVec3::from(corner) * 1e3).into()).collect())
}

/// Each face's outward normal, and a point on it.
fn planes(hull: &Shape) -> Vec<(Vec3, Vec3)> {
    let (points, triangles) = hull.triangles(0);
    let corners = triangles.iter().map(|triangle| triangle.map(|at| points[at as usize]));
    corners.map(|[a, b, c]| ((b - a).cross(c - a).normalize_or_zero(), a)).collect()
}
