//! Removes the faces that lie between two touching nodes. Nothing can reach them, but their edges
//! reach the surface, and a wheel would catch there.

use physics_core::glam::DVec3;
use physics_core::parry3d::partitioning::{Bvh, BvhBuildStrategy};

use super::solid::Solid;
use crate::Error;
use crate::mesh::{self, Mesh};
use crate::near::Searches;

/// Two faces this close share a plane.
const PLANE_TOLERANCE_M: f64 = 1e-5;
/// A corner this close to a cut lies on it.
const CLIP_TOLERANCE_M: f64 = 1e-6;
/// A triangle that would break into more than this many fragments stays whole.
const MAX_FRAGMENTS: usize = 16;
/// Normals within a degree of opposite face each other.
const FACING_COSINE: f64 = -0.9998;

/// Each face is filed under the nearest of these, and so meets only those that may face it.
const WAYS: [DVec3; 6] = [DVec3::X, DVec3::Y, DVec3::Z, DVec3::NEG_X, DVec3::NEG_Y, DVec3::NEG_Z];
/// Twice as much as a degree can change how near a way is.
const WAY_TOLERANCE: f64 = 0.05;

type Polygon = Vec<DVec3>;

struct Face {
    solid: usize,
    triangle: [u32; 3],
    normal: DVec3,
}

pub(super) fn remove(solids: &mut [Solid]) -> Result<(), Error> {
    if solids.len() < 2 {
        return Ok(());
    }
    // A two-sided sheet has no inside in which to bury anything.
    let faces = solids.iter().enumerate().flat_map(|(solid, Solid { mesh, .. })| {
        let one_sided = mesh.triangles.iter().filter(|&&triangle| !mesh.has_reverse(triangle));
        one_sided.map(move |&triangle| Face {
            solid,
            triangle,
            normal: mesh::normal(mesh.corners(triangle)),
        })
    });
    let faces: Vec<Face> = faces.collect();
    let corners = |face: &Face| solids[face.solid].mesh.corners(face.triangle);
    let nearest_way =
        |normal: DVec3| WAYS.into_iter().find(|way| way.dot(normal) >= normal.abs().max_element());
    let trees = WAYS.map(|way| {
        let filed: Vec<&Face> =
            faces.iter().filter(|face| nearest_way(face.normal) == Some(way)).collect();
        let boxes: Vec<_> = filed.iter().map(|face| mesh::bounds(corners(face), 0.0)).collect();
        (way, filed, Bvh::from_leaves(BvhBuildStrategy::Binned, &boxes))
    });

    let (searches, mut near) = (Searches::among(faces.len()), Vec::new());
    let mut changes = vec![Vec::new(); solids.len()];
    for face in &faces {
        let faces_it = |other: &&Face| {
            other.solid != face.solid && other.normal.dot(face.normal) < FACING_COSINE
        };
        let mut covers = Vec::new();
        for (way, filed, tree) in &trees {
            if -way.dot(face.normal) >= face.normal.abs().max_element() - WAY_TOLERANCE {
                searches.find(tree, corners(face), PLANE_TOLERANCE_M, &mut near)?;
                covers.extend(near.drain(..).map(|at| filed[at as usize]).filter(faces_it));
            }
        }
        covers.sort_unstable_by_key(|cover| (cover.solid, cover.triangle));
        let left = exposed(corners(face), covers.into_iter().map(corners));
        changes[face.solid].extend(left.map(|left| (face.triangle, left)));
    }
    for (solid, changes) in
        solids.iter_mut().zip(changes).filter(|(_, changes)| !changes.is_empty())
    {
        replace(&mut solid.mesh, &changes);
    }
    Ok(())
}

/// What is left of a triangle, or None if it stays whole.
fn exposed(triangle: [DVec3; 3], covers: impl Iterator<Item = [DVec3; 3]>) -> Option<Vec<Polygon>> {
    let mut left: Option<Vec<Polygon>> = None;
    for cover in covers {
        let whole = [triangle.to_vec()];
        let fragments = left.as_deref().unwrap_or(&whole);
        let cuts: Vec<_> = fragments.iter().map(|fragment| subtract(fragment, cover)).collect();
        if cuts.iter().any(Option::is_some) {
            let kept = cuts
                .into_iter()
                .zip(fragments)
                .flat_map(|(cut, old)| cut.unwrap_or_else(|| vec![old.clone()]));
            left = Some(Some(kept.collect::<Vec<_>>()).filter(|kept| kept.len() <= MAX_FRAGMENTS)?);
        }
    }
    left
}

/// The convex parts of a polygon that lie outside a cover, or None if it covers nothing.
fn subtract(polygon: &Polygon, cover: [DVec3; 3]) -> Option<Vec<Polygon>> {
    let (mut inside, mut outside) = (polygon.clone(), Vec::new());
    for (start, outward) in mesh::edges(cover) {
        outside.extend(clip(&inside, start, outward));
        inside = clip(&inside, start, -outward)?;
    }
    let (normal, tolerance_m) = (mesh::normal(cover), PLANE_TOLERANCE_M + mesh::rounding_m(cover));
    inside
        .iter()
        .all(|&corner| (corner - cover[0]).dot(normal).abs() <= tolerance_m)
        .then_some(outside)
}

/// The part of a polygon in front of a plane, if there is one.
fn clip(polygon: &Polygon, origin: DVec3, normal: DVec3) -> Option<Polygon> {
    let height = |corner: DVec3| {
        Some((corner - origin).dot(normal)).filter(|m| m.abs() > CLIP_TOLERANCE_M).unwrap_or(0.0)
    };
    polygon.iter().any(|&corner| height(corner) > 0.0).then(|| {
        let edges = polygon.iter().zip(polygon.iter().cycle().skip(1));
        let corners = edges.flat_map(|(&from, &to)| {
            let (a, b) = (height(from), height(to));
            [(a >= 0.0).then_some(from), (a * b < 0.0).then(|| from.lerp(to, a / (a - b)))]
        });
        corners.flatten().collect()
    })
}

/// Puts fragments in place of triangles, which are listed in order.
fn replace(mesh: &mut Mesh, changes: &[([u32; 3], Vec<Polygon>)]) {
    mesh.triangles
        .retain(|triangle| changes.binary_search_by_key(triangle, |change| change.0).is_err());
    for polygon in changes.iter().flat_map(|(_, fragments)| fragments) {
        let fan: Vec<_> = (2..polygon.len() as u32).map(|at| [0, at - 1, at]).collect();
        mesh.append(&Vec::from_iter(polygon.iter().map(|corner| corner.as_vec3())), &fan);
    }
    *mesh = mesh.canonical();
}
