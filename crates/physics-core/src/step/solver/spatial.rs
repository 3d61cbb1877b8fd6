//! Spatial vectors: a spin and a velocity, or a torque and a force, about one origin. The angular part
//! comes first.

use glam::{DMat3, DVec3};
use nalgebra::{Matrix6, Vector6};

use super::bodies::Rigid;
use crate::Locks;

/// Any heavier, and a joint that asks for the slightest move along a lock would fling the body along the rest.
const LOCKED_MASS_RATIO: f64 = 1e6;

pub(super) type Spatial = Vector6<f64>;

#[inline(always)]
fn join(angular: DVec3, linear: DVec3) -> Spatial {
    Spatial::new(angular.x, angular.y, angular.z, linear.x, linear.y, linear.z)
}

#[inline(always)]
fn halves(vector: &Spatial) -> [DVec3; 2] {
    [DVec3::new(vector[0], vector[1], vector[2]), DVec3::new(vector[3], vector[4], vector[5])]
}

/// A pair of vectors at some point: a velocity or a force, and a spin or a torque.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Screw {
    pub(super) linear: DVec3,
    pub(super) angular: DVec3,
}

impl Screw {
    /// For a motion at this point.
    #[inline(always)]
    pub(super) fn motion(self, point: DVec3) -> Spatial {
        join(self.angular, self.linear + point.cross(self.angular))
    }

    #[inline(always)]
    pub(super) fn of_motion(motion: &Spatial, point: DVec3) -> Self {
        let [angular, linear] = halves(motion);
        Self { linear: linear + angular.cross(point), angular }
    }

    #[inline(always)]
    pub(super) fn of_impulse(impulse: &Spatial, point: DVec3) -> Self {
        let [angular, linear] = halves(impulse);
        Self { linear, angular: angular - point.cross(linear) }
    }
}

/// One body's inertia. Along its locked axes, it is very heavy.
#[derive(Default)]
pub(super) struct Inertia {
    /// From the origin to its centre of mass.
    pub(super) centre: DVec3,
    /// Along each world axis, and about its centre.
    masses: DVec3,
    moments: DMat3,
}

impl Inertia {
    pub(super) fn of(rigid: &Rigid, origin: DVec3) -> Self {
        let (axes, principal) =
            (DMat3::from_quat(rigid.axes()), (rigid.moments + rigid.steadying).as_dvec3());
        let mut masses = DVec3::splat(f64::from(rigid.inverse_mass).recip());
        let mut moments = axes.mul_diagonal_scale(principal) * axes.transpose();
        if rigid.locks != Locks::NONE {
            let weights =
                |locked: [bool; 3]| DVec3::from(locked.map(f64::from)) * LOCKED_MASS_RATIO;
            masses += masses * weights(rigid.locks.translation);
            moments +=
                DMat3::from_diagonal(weights(rigid.locks.rotation) * principal.max_element());
        }
        Self { centre: rigid.place() - origin, masses, moments }
    }

    /// Of a motion at its centre.
    #[inline(always)]
    pub(super) fn momentum(&self, Screw { linear, angular }: Screw) -> Spatial {
        let momentum = linear * self.masses;
        join(self.moments * angular + self.centre.cross(momentum), momentum)
    }

    pub(super) fn matrix(&self) -> Matrix6<f64> {
        let mut matrix = Matrix6::zeros();
        for (at, unit) in DVec3::AXES.into_iter().enumerate() {
            let [turned, moved] =
                [unit.cross(self.centre), unit].map(|velocity| velocity * self.masses);
            matrix.set_column(at, &join(self.moments.col(at) + self.centre.cross(turned), turned));
            matrix.set_column(3 + at, &join(self.centre.cross(moved), moved));
        }
        matrix
    }
}

/// nalgebra's general product spends longer on its loops than on these 36 terms.
#[inline(always)]
pub(super) fn times(matrix: &Matrix6<f64>, vector: &Spatial) -> Spatial {
    let mut sum = [0.0; 6];
    for (column, part) in matrix.data.0.iter().zip(vector.data.0[0]) {
        sum.iter_mut().zip(column).for_each(|(sum, entry)| *sum += entry * part);
    }
    sum.into()
}

/// Summed in pairs, which vector instructions can do.
#[inline(always)]
pub(super) fn dot(a: &Spatial, b: &Spatial) -> f64 {
    (a[0] * b[0] + a[2] * b[2] + a[4] * b[4]) + (a[1] * b[1] + a[3] * b[3] + a[5] * b[5])
}
