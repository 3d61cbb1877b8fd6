//! The inertia of bodies and of whole rigs, in world axes.

use glam::Mat3;

use crate::{Body, Vec3, WorldParts};

/// A rig, as if its wheels were locked.
pub(super) struct Lump {
    pub(super) mass_kg: f32,
    /// Its centre of mass, from its carrier's.
    pub(super) centre: Vec3,
    /// The inverse of its inertia about that centre.
    pub(super) inverse_inertia: Mat3,
}

impl Lump {
    pub(super) fn of(state: &WorldParts, rig: &[usize]) -> Self {
        let origin = state.bodies[rig[0]].centre_of_mass();
        let (mut mass_kg, mut moment, mut inertia) = (0.0, Vec3::ZERO, Mat3::ZERO);
        for body in rig.iter().map(|&row| &state.bodies[row]) {
            let arm = body.centre_of_mass() - origin;
            mass_kg += body.mass_kg();
            moment += arm * body.mass_kg();
            inertia += inertia_of(body) + parallel_axis(arm) * body.mass_kg();
        }
        let centre = moment / mass_kg;
        let inertia = inertia - parallel_axis(centre) * mass_kg;
        // In `f64`, as the determinant of a very small or large rig leaves the range of `f32`.
        Self { mass_kg, centre, inverse_inertia: inertia.as_dmat3().inverse().as_mat3() }
    }
}

/// About the body's centre of mass.
pub(super) fn inertia_of(body: &Body) -> Mat3 {
    let axes = Mat3::from_quat(body.pose.rotation * body.mass.principal_inertia_local_frame);
    axes.mul_diagonal_scale(body.mass.principal_inertia()) * axes.transpose()
}

/// The inertia of a kilogram at the end of an arm.
fn parallel_axis(arm: Vec3) -> Mat3 {
    Mat3::IDENTITY * arm.length_squared() - Mat3::from_cols(arm * arm.x, arm * arm.y, arm * arm.z)
}
