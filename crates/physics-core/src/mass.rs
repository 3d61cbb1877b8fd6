//! A body's mass, centre of mass and inertia, from those of its colliders.

use glam::{DMat3, DVec3, Quat};
use nalgebra::Matrix3;
pub(crate) use parry3d::mass_properties::MassProperties;

/// Sums in `f64` and finds the principal axes once. A toy's inertia is around 1e-7 kg·m², and
/// adding parts pairwise in `f32` would round it at every step.
pub(crate) fn combine(parts: &[MassProperties]) -> MassProperties {
    match parts {
        [] => return MassProperties::default(),
        [only] => return *only,
        _ => {}
    }
    let mass_of = |part: &MassProperties| f64::from(part.mass());
    let mass: f64 = parts.iter().map(mass_of).sum();
    let centre = parts.iter().map(|p| p.local_com.as_dvec3() * mass_of(p)).sum::<DVec3>() / mass;
    let about_centre = |part: &MassProperties| {
        let arm = part.local_com.as_dvec3() - centre;
        let outer = DMat3::from_cols(arm * arm.x, arm * arm.y, arm * arm.z);
        let parallel_axis = (DMat3::IDENTITY * arm.length_squared() - outer) * mass_of(part);
        part.reconstruct_inertia_matrix().as_dmat3() + parallel_axis
    };
    let inertia: DMat3 = parts.iter().map(about_centre).sum();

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
    fn a_tiny_dumbbell_obeys_the_parallel_axis_theorem() {
        let (mass, own, axis) = (1e-3, 1e-9, Vec3::new(0.6, 0.0, 0.8));
        let end = |at: f32| MassProperties::new(axis * at, mass, Vec3::splat(own));
        let sum = combine(&[end(0.01), end(0.03)]);

        assert!((sum.mass() - 2.0 * mass).abs() < 1e-9);
        assert!(sum.local_com.distance(axis * 0.02) < 1e-8);
        let inertia = sum.reconstruct_inertia_matrix();
        let across = 2.0 * (own + mass * 0.01 * 0.01);
        assert!((inertia * axis).distance(axis * 2.0 * own) < 1e-12);
        assert!((inertia * Vec3::Y).distance(Vec3::Y * across) < 1e-12);
    }
}
