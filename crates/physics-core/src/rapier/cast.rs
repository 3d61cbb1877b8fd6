//! When a moving shape first runs into a mesh. This is what Rapier's CCD asks.
//!
//! Rapier stops a body at that time, and so a hit that is not real costs it the rest of its travel.
//! Parry's own cast finds one at every seam under a sliding shape. This one follows our contacts,
//! which seams cannot catch, and passes over any that is shallow enough for the solver to push out.

use parry3d::bounding_volume::Aabb;
use parry3d::query::{NonlinearRigidMotion, ShapeCastHit, ShapeCastStatus};
use parry3d::shape::Shape;

use super::parts::{MeshSearch, for_each_part};
use crate::collide::{Motion, Patches, Reach, Touch};
use crate::{EdgeMesh, Pose, Vec3};

/// Corners are followed in straight lines, so a turn is taken in legs of at most this.
const LEG_RAD: f32 = 0.4;
const MAX_LEGS: f32 = 8.0;
/// Of the distance from a part's middle to its nearest face: how much deeper it may sink unstopped.
const SHALLOW_SHARE: f32 = 0.25;

/// The first hit from time `start` to `end`, with the moving shape first.
pub(super) fn cast(
    (path, shape): (&NonlinearRigidMotion, &dyn Shape),
    (mesh_path, mesh): (&NonlinearRigidMotion, &EdgeMesh),
    [start, end]: [f32; 2],
    reach: Reach,
) -> Option<ShapeCastHit> {
    let pose_at = |time| mesh_path.position_at_time(time).inv_mul(&path.position_at_time(time));
    let turn_rad = (path.angvel - mesh_path.angvel).length() * (end - start);
    let legs = (turn_rad / LEG_RAD).ceil().clamp(1.0, MAX_LEGS);
    let (leg_s, mut search) = ((end - start) / legs, MeshSearch::new(mesh, reach));
    (0..legs as u8).find_map(|leg| {
        let from_s = start + leg_s * f32::from(leg);
        let (from, to) = (pose_at(from_s), pose_at(from_s + leg_s));
        let centre = from * path.local_center;
        let turn = to.rotation * from.rotation.inverse();
        let turn = if turn.w < 0.0 { -turn } else { turn }.to_scaled_axis();
        let motion = Motion::new(centre, to * path.local_center - centre, turn);
        let hit = first_hit(&mut search, shape, &from, &motion, reach)?;
        Some(ShapeCastHit { time_of_impact: from_s + leg_s * hit.time_of_impact, ..hit })
    })
}

/// In the mesh's frame. Its time is a share of the motion.
fn first_hit(
    search: &mut MeshSearch,
    shape: &dyn Shape,
    pose: &Pose,
    motion: &Motion,
    reach: Reach,
) -> Option<ShapeCastHit> {
    let (mut patches, mut first) = (Patches::default(), None::<ShapeCastHit>);
    let everything: Aabb = shape.compute_local_aabb();
    for_each_part(shape, &everything, |number, place, part| {
        search.add(part, *pose * *place, motion, &mut patches);
        let shallow_m = (SHALLOW_SHARE * part.ccd_thickness()).max(reach.slop_m);
        for patch in patches.drain().map(|plane| plane.patch()) {
            for touch in patch.touches.iter().filter(|touch| touch.blocked_m() > shallow_m) {
                let time = stop_time(touch, shallow_m);
                if first.is_none_or(|first| time < first.time_of_impact) {
                    first = Some(hit(touch, patch.normal, time, pose, motion, number));
                }
            }
        }
    });
    first
}

/// Rapier ignores a hit at time 0, so a point that touches already may first sink a little more.
fn stop_time(touch: &Touch, shallow_m: f32) -> f32 {
    if touch.gap_m > 0.0 { touch.time() } else { shallow_m / touch.closing_m }
}

fn hit(
    touch: &Touch,
    normal: Vec3,
    time: f32,
    pose: &Pose,
    motion: &Motion,
    part: u32,
) -> ShapeCastHit {
    let (witness, then) = (pose.inverse_transform_point(touch.points[0]), motion.carry(pose, time));
    ShapeCastHit {
        time_of_impact: time,
        witness1: witness,
        witness2: then * witness,
        normal1: then.inverse_transform_vector(-normal),
        normal2: normal,
        status: ShapeCastStatus::Converged,
        subshape1: part,
        subshape2: 0,
    }
}
