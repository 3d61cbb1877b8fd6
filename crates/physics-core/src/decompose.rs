//! Turns a concave mesh into convex hulls, with Parry's V-HACD (Mamou's voxel-based decomposition).

use parry3d::bounding_volume::Aabb;
use parry3d::transformation::vhacd::{VHACD, VHACDParameters};

use crate::mass::MASS_RANGE_KG;
use crate::{ColliderDef, EdgeMesh, Error, Mass, Shape, Vec3, check};

/// The work grows with the triangles, and a collider needs no more detail than this.
const MAX_TRIANGLES: usize = 200_000;
/// A hull has at most this many corners. It then lies within about 2% of its size of a round part.
const DIRECTIONS: u16 = 256;
/// Turning by this from each direction to the next spreads them evenly.
const GOLDEN_ANGLE_RAD: f32 = 2.399_963;
/// Parry's tolerances suit shapes of about this radius, so it is given one.
const WORKING_RADIUS: f32 = 1.0;

impl ColliderDef {
    /// For a mesh, convex colliders that together have its shape, and so can be put on a dynamic body. A
    /// [`Mass::Kg`] is shared out by volume. Any other shape stays as it is.
    ///
    /// The mesh should be closed, and may have 200,000 triangles. Hollows that are narrower than about a
    /// thirtieth of its length are filled. It takes up to a few seconds, so keep the result.
    pub fn decomposed(&self) -> Result<Vec<Self>, Error> {
        let Some(mesh) = self.shape.as_mesh() else { return Ok(vec![self.clone()]) };
        check::range(
            "a decomposed mesh's triangle count",
            mesh.triangles().len() as f32,
            0.0,
            MAX_TRIANGLES as f32,
        )?;
        let hulls = hulls_of(mesh)?;
        let volume_m3: f32 = hulls.iter().map(|hull| hull.unit_mass().mass()).sum();
        let parts = hulls.into_iter().map(|shape| {
            let mass = match self.mass {
                Mass::Kg(kg) => Mass::Kg(kg * (shape.unit_mass().mass() / volume_m3)),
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
    let whole = hull_of(corners)?.solid().size;
    let scale = WORKING_RADIUS / whole.radius_m;
    let within =
        |vertex: &Vec3| ((vertex - whole.middle) * scale).clamp_length_max(2.0 * WORKING_RADIUS);
    let points = Vec::from_iter(mesh.vertices().iter().map(within));
    let parts = VHACD::decompose(&VHACDParameters::default(), &points, mesh.triangles(), true);
    let mut hulls = Vec::new();
    for part in parts.voxel_parts() {
        let surface = part.compute_primitive_intersections(&points, mesh.triangles());
        match hull_of(surface.into_iter().map(|point| point / scale + whole.middle).collect()) {
            // A part that holds only a patch of one face lies on a neighbour.
            Err(Error::FlatHull) => {}
            hull => hulls.push(hull?),
        }
    }
    if hulls.is_empty() { Err(Error::FlatHull) } else { Ok(hulls) }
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
