use super::Mesh;
use super::enclosure::enclosed_triangles;
use crate::geometry::vector_area;

/// The surface of one region that no other region of its part encloses.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Areas {
    /// The area of the exposed triangles.
    pub exposed_m2: f64,
    /// Their area as projected towards +X, -X, +Y, -Y, +Z and -Z. Each counts on the sides that it
    /// faces, even if another stands in front of it.
    pub projected_m2: [f64; 6],
}

impl Areas {
    /// The area that faces along a unit `normal`, given in the mesh's axes: the three sides that
    /// its signs pick, each weighted by its component.
    pub fn contact_area_m2(&self, normal: [f64; 3]) -> f64 {
        let [x, y, z] =
            [0, 1, 2].map(|axis| normal[axis].abs() * self.projected_m2[side(axis, normal[axis])]);
        x + y + z
    }
}

/// Measures the regions of one part, and gives one result for each.
///
/// A triangle is left out if its corners and centroid all lie inside one other watertight region.
/// A point on that region's surface is not inside. A region that is wound inside out gets the
/// areas of its outward faces.
///
/// Its time grows with the square of the number of regions in one place, so give a stranger's part
/// to [`check_overlap`](crate::check_overlap) first.
pub fn exposed_areas(regions: &[Mesh]) -> Vec<Areas> {
    let _span = tracing::debug_span!("exposed_areas", regions = regions.len()).entered();
    let enclosed = enclosed_triangles(regions);
    regions.iter().zip(enclosed).map(|(mesh, enclosed)| measure(mesh, &enclosed)).collect()
}

fn measure(mesh: &Mesh, enclosed: &[bool]) -> Areas {
    let outward = if mesh.signed_m3() < 0.0 { -1.0 } else { 1.0 };
    let mut areas = Areas::default();
    for (face, _) in mesh.faces().zip(enclosed).filter(|&(_, &is_enclosed)| !is_enclosed) {
        let area = vector_area(face);
        areas.exposed_m2 += area.length();
        for (axis, component) in area.to_array().into_iter().enumerate() {
            areas.projected_m2[side(axis, outward * component)] += component.abs();
        }
    }
    areas
}

/// The index in [`Areas::projected_m2`] of the side to which a component points.
fn side(axis: usize, component: f64) -> usize {
    2 * axis + usize::from(component < 0.0)
}
