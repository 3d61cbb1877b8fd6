//! Tells a mesh that was meant to be round.

use std::f64::consts::TAU;

use physics_core::Pose;
use physics_core::glam::{DAffine3, DVec2, DVec3};

use super::super::design::{Axes, Point, ShapeDef};

/// No side of a round outline is nearer its axle than this share of its radius. That takes in 14
/// sides, which a hull has too few points for, and leaves out 13.
const ROUNDNESS: f64 = 0.973;
/// In how many directions that is measured.
const DIRECTIONS: u32 = 360;

/// A cylinder in its part's frame.
pub(super) struct Round {
    pub(super) shape: ShapeDef,
    pub(super) position_mm: Point,
    pub(super) axes: Axes,
    pub(super) solid_m3: f64,
}

/// The cylinder around a mesh, if it is round about the X of `mount`.
pub(super) fn round(vertices: &[[f64; 3]], mount: Pose) -> Option<Round> {
    let mount = DAffine3::from_rotation_translation(
        mount.rotation.as_dquat().normalize(),
        mount.translation.as_dvec3(),
    );
    let back = mount.inverse();
    let points =
        Vec::from_iter(vertices.iter().map(|&vertex| back.transform_point3(vertex.into())));
    let most = |measure: &dyn Fn(DVec3) -> f64| {
        points.iter().copied().map(measure).fold(f64::MIN, f64::max)
    };

    let radius_m = most(&|point| point.with_x(0.0).length());
    let is_round = (0..DIRECTIONS).all(|step| {
        let direction = DVec2::from(libm::sincos(TAU * f64::from(step) / f64::from(DIRECTIONS)));
        most(&|point| DVec2::new(point.y, point.z).dot(direction)) >= ROUNDNESS * radius_m
    });
    let (left_m, right_m) = (-most(&|point| -point.x), most(&|point| point.x));
    is_round.then(|| Round {
        shape: ShapeDef::Cylinder {
            diameter_mm: 2e3 * radius_m,
            length_mm: 1e3 * (right_m - left_m),
        },
        position_mm: (mount.transform_point3(DVec3::X * left_m.midpoint(right_m)) * 1e3).into(),
        axes: mount.matrix3.to_cols_array_2d(),
        solid_m3: TAU / 2.0 * radius_m * radius_m * (right_m - left_m),
    })
}
