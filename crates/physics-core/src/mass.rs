//! A body's mass, centre of mass and inertia, from those of its colliders.

use glam::{DMat3, DVec3, Quat};
use nalgebra::Matrix3;
pub(crate) use parry3d::mass_properties::MassProperties;
use parry3d::shape::{ConvexPolyhedron, Shape};

/// From a milligram to a supertanker.
pub(crate) const MASS_RANGE_KG: (f32, f32) = (1e-6, 1e9);

/// Of a solid shape with this density.
pub(crate) fn of_shape(shape: &dyn Shape, kg_per_m3: f32) -> MassProperties {
    match shape.as_convex_polyhedron() {
        Some(hull) => of_hull(hull, kg_per_m3.into()),
        None => shape.mass_properties(kg_per_m3),
    }
}

/// Parry gives a small prism's greatest moment to the wrong axis, so hulls are integrated here. Each
/// triangle makes a tetrahedron of volume `V` with one corner of the hull, from which
///
/// ```text
/// ∫ x = V s / 4      ∫ x xᵀ = V (a aᵀ + b bᵀ + c cᵀ + s sᵀ) / 20      s = a + b + c
/// ```
fn of_hull(hull: &ConvexPolyhedron, kg_per_m3: f64) -> MassProperties {
    let (points, triangles) = hull.to_trimesh();
    let origin = points[0].as_dvec3();
    let (mut volume, mut first, mut second) = (0.0, DVec3::ZERO, DMat3::ZERO);
    for triangle in triangles {
        let [a, b, c] = triangle.map(|at| points[at as usize].as_dvec3() - origin);
        let (own, sum) = (a.dot(b.cross(c)).abs() / 6.0, a + b + c);
        volume += own;
        first += sum * (own / 4.0);
        second += (outer(a) + outer(b) + outer(c) + outer(sum)) * (own / 20.0);
    }
    if volume * kg_per_m3 == 0.0 {
        return MassProperties::default();
    }
    let centre = first / volume;
    let spread = (second - outer(centre) * volume) * kg_per_m3;
    let trace = spread.x_axis.x + spread.y_axis.y + spread.z_axis.z;
    with_inertia(volume * kg_per_m3, origin + centre, DMat3::IDENTITY * trace - spread)
}

fn outer(arm: DVec3) -> DMat3 {
    DMat3::from_cols(arm * arm.x, arm * arm.y, arm * arm.z)
}

/// A running sum of parts, in `f64` and about the first one's centre. A toy's inertia is around
/// 1e-7 kg·m², and adding parts pairwise in `f32` would round it at every step.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct MassSum {
    first: Option<MassProperties>,
    /// The mass, its first moment and the inertia. None while there is only one part.
    sums: Option<(f64, DVec3, DMat3)>,
}

impl MassSum {
    pub(crate) fn add(&mut self, part: MassProperties) {
        let Some(first) = self.first else { return self.first = Some(part) };
        let about_first = |part: MassProperties| {
            let (mass, arm) =
                (f64::from(part.mass()), part.local_com.as_dvec3() - first.local_com.as_dvec3());
            (
                mass,
                arm * mass,
                part.reconstruct_inertia_matrix().as_dmat3() + parallel_axis(arm) * mass,
            )
        };
        let (old, new) = (self.sums.unwrap_or_else(|| about_first(first)), about_first(part));
        self.sums = Some((old.0 + new.0, old.1 + new.1, old.2 + new.2));
    }

    /// None if it has no parts.
    pub(crate) fn total(&self) -> Option<MassProperties> {
        let (first, Some((mass, moment, inertia))) = (self.first?, self.sums) else {
            return self.first;
        };
        let arm = moment / mass;
        Some(with_inertia(
            mass,
            first.local_com.as_dvec3() + arm,
            inertia - parallel_axis(arm) * mass,
        ))
    }
}

/// Its greatest radius of gyration.
pub(crate) fn gyration_m(mass: &MassProperties) -> f32 {
    (mass.principal_inertia().max_element() * mass.inv_mass).sqrt()
}

/// The inertia of a kilogram at the end of an arm.
fn parallel_axis(arm: DVec3) -> DMat3 {
    DMat3::IDENTITY * arm.length_squared() - outer(arm)
}

/// Finds the principal axes.
fn with_inertia(mass: f64, centre: DVec3, inertia: DMat3) -> MassProperties {
    let eigen = Matrix3::from_column_slice(&inertia.to_cols_array()).symmetric_eigen();
    let [x, y] = [0, 1].map(|i| DVec3::from_slice(eigen.eigenvectors.column(i).as_slice()));
    let axes = Quat::from_mat3(&DMat3::from_cols(x, y, x.cross(y)).as_mat3()).normalize();
    let moments = DVec3::from_slice(eigen.eigenvalues.as_slice()).as_vec3();
    MassProperties::with_principal_inertia_frame(centre.as_vec3(), mass as f32, moments, axes)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Vec3;

    #[test]
    fn a_prism_of_any_size_has_the_inertia_of_its_closed_form() {
        for (sides, radius_m) in [(4, 0.001), (6, 0.0065), (13, 0.013), (13, 0.4), (32, 30.0)] {
            let wheel = crate::WheelDef::polygon(sides, radius_m, 0.8 * radius_m).unwrap();
            let mass = of_shape(&**wheel.collider.shape.parry(), 1000.0);
            let (sin, cos) = libm::sincosf(std::f32::consts::TAU / f32::from(sides));
            let expected_kg =
                1000.0 * f32::from(sides) / 2.0 * sin * 0.8 * radius_m * radius_m * radius_m;
            assert!((mass.mass() / expected_kg - 1.0).abs() < 1e-4, "{sides}");

            let about_axle = (2.0 + cos) / 6.0;
            let across = about_axle / 2.0 + 0.8 * 0.8 / 12.0;
            let expected = glam::Mat3::from_diagonal(Vec3::new(about_axle, across, across));
            let found = mass.transform_by(&wheel.collider.pose).reconstruct_inertia_matrix();
            let scale = expected_kg * radius_m * radius_m;
            assert!((found / scale).abs_diff_eq(expected, 1e-4), "{sides}: {found}");
        }
    }

    #[test]
    fn a_tiny_dumbbell_obeys_the_parallel_axis_theorem() {
        let (mass, own, axis) = (1e-3, 1e-9, Vec3::new(0.6, 0.0, 0.8));
        let end = |at: f32| MassProperties::new(axis * at, mass, Vec3::splat(own));
        let mut sum = MassSum::default();
        [0.01, 0.03].into_iter().for_each(|at| sum.add(end(at)));
        let sum = sum.total().unwrap();

        assert!((sum.mass() - 2.0 * mass).abs() < 1e-9);
        assert!(sum.local_com.distance(axis * 0.02) < 1e-8);
        let inertia = sum.reconstruct_inertia_matrix();
        let across = 2.0 * (own + mass * 0.01 * 0.01);
        assert!((inertia * axis).distance(axis * 2.0 * own) < 1e-12);
        assert!((inertia * Vec3::Y).distance(Vec3::Y * across) < 1e-12);
    }
}
