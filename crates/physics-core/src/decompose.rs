//! Turns a concave mesh into convex hulls, with Parry's V-HACD (Mamou's voxel-based decomposition).

use parry3d::bounding_volume::Aabb;
use parry3d::transformation::vhacd::{VHACD, VHACDParameters};
use parry3d::transformation::voxelization::VoxelSet;

use crate::mass::MASS_RANGE_KG;
use crate::{ColliderDef, EdgeMesh, Error, Mass, Shape, Vec3, check};

/// The work grows with the triangles, and a collider needs no more detail than this.
const MAX_TRIANGLES: usize = 200_000;
/// A hull has at most this many corners. It then lies within about 2% of its size of a round part.
const DIRECTIONS: u16 = 256;
/// Turning by this from each direction to the next spreads them evenly.
const GOLDEN_ANGLE_RAD: f32 = 2.399_963;
/// A mesh that fills this much of its hull is taken as that.
const CONVEX_SHARE: f32 = 0.99;
/// Parry's tolerances suit shapes of about this radius, so it is given one.
const WORKING_RADIUS: f32 = 1.0;

impl ColliderDef {
    /// For a mesh, convex colliders that together have its shape, and so can be put on a dynamic body. A
    /// [`Mass::Kg`] is shared out by volume. Any other shape stays as it is.
    ///
    /// The mesh may have 200,000 triangles. If it is open, only its walls are solid. Hollows that are closed, or
    /// narrower than about a thirtieth of its length, are filled. It takes up to a few seconds, so keep the result.
    pub fn decomposed(&self) -> Result<Vec<Self>, Error> {
        let Some(mesh) = self.shape.as_mesh() else { return Ok(vec![self.clone()]) };
        check::range(
            "a decomposed mesh's triangle count",
            mesh.triangles().len() as f32,
            0.0,
            MAX_TRIANGLES as f32,
        )?;
        let hulls =
            Some(hulls_of(mesh)?).filter(|hulls| !hulls.is_empty()).ok_or(Error::FlatHull)?;
        let all_m3: f32 = hulls.iter().map(|hull| hull.unit_mass().mass()).sum();
        let parts = hulls.into_iter().map(|shape| {
            let mass = match self.mass {
                Mass::Kg(kg) => Mass::Kg(kg * (shape.unit_mass().mass() / all_m3)),
                density => density,
            };
            let part = Self { shape, mass, mesh_group: None, ..self.clone() };
            // A sliver of a toy may weigh less than a collider can.
            if (0.0..MASS_RANGE_KG.0).contains(&part.mass_kg()) {
                part.with_mass(Mass::Kg(0.0))
            } else {
                part
            }
        });
        Ok(parts.collect())
    }
}

fn hulls_of(mesh: &EdgeMesh) -> Result<Vec<Shape>, Error> {
    let corners = Vec::from_iter(
        mesh.triangles().as_flattened().iter().map(|&at| mesh.vertices()[at as usize]),
    );
    // This refuses a flat mesh, which has no inside to fill with voxels.
    let hull = hull_of(corners)?;
    let whole = hull.solid().size;
    if volume_m3(mesh, whole.middle) >= CONVEX_SHARE * hull.unit_mass().mass() {
        return Ok(vec![hull]);
    }
    let scale = WORKING_RADIUS / whole.radius_m;
    let within =
        |vertex: &Vec3| ((vertex - whole.middle) * scale).clamp_length_max(2.0 * WORKING_RADIUS);
    let points = Vec::from_iter(mesh.vertices().iter().map(within));
    let parts = VHACD::decompose(&VHACDParameters::default(), &points, mesh.triangles(), true);
    let hull_at_size = |points: Vec<Vec3>| {
        hull_of(points.into_iter().map(|point| point / scale + whole.middle).collect())
    };
    let hulls = parts.voxel_parts().iter().map(|part| {
        let mut inside = part.compute_primitive_intersections(&points, mesh.triangles());
        inside.extend(voxel_corners(part, false));
        // A wall with no thickness gets that of its voxels.
        hull_at_size(inside).or_else(|_| hull_at_size(voxel_corners(part, true)))
    });
    hulls.filter(|hull| !matches!(hull, Err(Error::FlatHull))).collect()
}

/// What a closed mesh encloses. `middle` is any point near it.
fn volume_m3(mesh: &EdgeMesh, middle: Vec3) -> f32 {
    let cones = mesh.triangles().iter().map(|corners| {
        let [a, b, c] = corners.map(|at| (mesh.vertices()[at as usize] - middle).as_dvec3());
        a.dot(b.cross(c)) / 6.0
    });
    cones.sum::<f64>().abs() as f32
}

/// Of the voxels at the ends of each row of a part: of those that lie inside the mesh, or of those on it.
fn voxel_corners(part: &VoxelSet, is_on_surface: bool) -> Vec<Vec3> {
    let mut voxels =
        Vec::from_iter(part.voxels().iter().filter(|voxel| voxel.is_on_surface == is_on_surface));
    voxels.sort_by_key(|voxel| voxel.coords.to_array());
    let rows = voxels.chunk_by(|a, b| (a.coords.x, a.coords.y) == (b.coords.x, b.coords.y));
    let ends = rows.flat_map(|row| [row[0], row[row.len() - 1]]);
    let cubes = ends.map(|voxel| {
        Aabb::from_half_extents(
            part.origin + voxel.coords.as_vec3() * part.scale,
            Vec3::splat(part.scale / 2.0),
        )
    });
    cubes.flat_map(|cube| cube.vertices()).collect()
}

/// Of those among any number of points that are furthest in some direction.
fn hull_of(points: Vec<Vec3>) -> Result<Shape, Error> {
    if points.len() < 4 {
        return Err(Error::FlatHull);
    }
    // The directions are spread evenly over the shape as if its box were a cube, so a long one keeps its sides.
    let per_size =
        Aabb::from_points(points.iter().copied()).extents().max(Vec3::splat(1e-6)).recip();
    let furthest = (0..DIRECTIONS).filter_map(|at| {
        let y = 1.0 - (2.0 * f32::from(at) + 1.0) / f32::from(DIRECTIONS);
        let (sin, cos) = libm::sincosf(GOLDEN_ANGLE_RAD * f32::from(at));
        let way = (Vec3::new(cos, 0.0, sin) * (1.0 - y * y).sqrt()).with_y(y) * per_size;
        points.iter().copied().max_by(|a, b| a.dot(way).total_cmp(&b.dot(way)))
    });
    Shape::hull(furthest.collect())
}
