//! A car as its file gives it, in the latest version, and its millimetres and axes as a world's.

use physics_core::glam::{DMat3, DQuat, DVec3};
use physics_core::{Pose, Vec3};

use super::error::{CarFault, within};

pub(super) use super::v1::{
    ActuatorDef, AeroDef, AreasDef, Axes, Design, JointDef, MeshDef, MountDef, PartDef, Point,
    ProjectileDef, ProxyDef, ShapeDef, SkillDef, WeaponDef,
};

/// Axes may be this far from square and from unit length, so that four decimals are enough.
const AXES_TOLERANCE: f64 = 1e-3;

/// A point in metres. Nothing on a car is a metre from its origin.
pub(super) fn metres(point_mm: Point) -> Result<Vec3, CarFault> {
    point_mm.iter().try_for_each(|&mm| within("a coordinate, in mm,", mm, -1e3..=1e3).map(drop))?;
    Ok((DVec3::from(point_mm) / 1e3).as_vec3())
}

pub(super) fn pose(position_mm: Point, axes: Option<Axes>) -> Result<Pose, CarFault> {
    let axes = axes.map_or(DMat3::IDENTITY, |axes| DMat3::from_cols_array_2d(&axes));
    if !(axes.transpose() * axes).abs_diff_eq(DMat3::IDENTITY, 2.0 * AXES_TOLERANCE) {
        return Err(CarFault::Rule("its axes are scaled, or not at right angles"));
    } else if axes.determinant() < 0.0 {
        return Err(CarFault::Rule("its axes are mirrored"));
    }
    let [x, y] = [axes.x_axis, axes.y_axis.reject_from(axes.x_axis)].map(DVec3::normalize);
    let rotation = DQuat::from_mat3(&DMat3::from_cols(x, y, x.cross(y)));
    Ok(Pose::from_parts(metres(position_mm)?, rotation.as_quat()))
}
