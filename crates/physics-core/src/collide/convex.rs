//! Two moving convex shapes, by conservative advancement.
//!
//! The plane between two shapes where they start would stop a fast one that is only passing by.
//! So the shapes are advanced to where they really meet, and that place gives the plane.

use super::patch::{Approach, Source};
use super::{ConvexPair, Patches, Reach, Separation, Sweep};
use crate::Vec3;

/// Advancement that has not settled after this many moves counts as a hit.
const MAX_ADVANCES: usize = 24;
/// The share of the slop by which a plane may stand in the way of a shape that misses.
const HARMLESS_SHARE: f32 = 0.1;
/// A miss whose normal swings by a degree on the way is passing an edge. Its plane must not be
/// felt at all, or a ball would hop at each joint in a floor of boxes.
const GLANCING_COSINE: f32 = 0.999_85;

/// Adds the patch between two convex shapes, if they may touch. `hint` is its normal of a moment ago.
pub(crate) fn convex_patch(
    first: &Sweep,
    second: &Sweep,
    reach: Reach,
    hint: Option<Vec3>,
    patches: &mut Patches,
) {
    if hint.is_some()
        || !clear_along((first.middle - second.middle).normalize_or(Vec3::Y), first, second, reach)
    {
        meet([first, second], reach, hint, Source::Convex, Some, patches);
    }
}

/// Whether the shapes stay out of reach along one direction, which is a cheap proof of no contact.
fn clear_along(normal: Vec3, first: &Sweep, second: &Sweep, reach: Reach) -> bool {
    start_gap(normal, first, second) - most_closing(normal, first, second) > reach.total_m()
}

/// How far apart the shapes start along a direction.
fn start_gap(normal: Vec3, first: &Sweep, second: &Sweep) -> f32 {
    (first.middle - second.middle).dot(normal) - first.extent(-normal) - second.extent(normal)
}

/// The most that any two points can close along a direction, over the whole sub-step.
fn most_closing(normal: Vec3, first: &Sweep, second: &Sweep) -> f32 {
    let turning = |sweep: &Sweep| sweep.motion.turn.cross(normal).length() * sweep.arm_m;
    let closing = (second.motion.shift - first.motion.shift).dot(normal);
    (closing + turning(first) + turning(second)).max(0.0)
}

/// As [`convex_patch`], but `vet` may correct or refuse the normal.
pub(super) fn meet(
    [first, second]: [&Sweep; 2],
    reach: Reach,
    hint: Option<Vec3>,
    source: Source,
    vet: impl Fn(Vec3) -> Option<Vec3>,
    patches: &mut Patches,
) {
    let Some((meeting, is_hit)) = advance(first, second, reach, hint) else { return };
    let Some(normal) = vet(meeting.normal) else { return };
    let outward = [
        first.pose.inverse_transform_vector(-normal),
        second.pose.inverse_transform_vector(normal),
    ];
    let approach = Approach::new(normal, first.motion, second.motion);
    let same_m = 0.05 * first.radius_m.min(second.radius_m);
    meeting.pair.for_facing_points(&meeting.separation, outward, |[on_first, on_second]| {
        let points = [first.place(on_first), second.place(on_second)];
        let mut touch = approach.touch(points);
        if meeting.time > 0.0 && touch.gap_m < -reach.slop_m {
            // This point starts behind a plane found further along the path: it is no overlap.
            if !is_hit {
                return;
            }
            touch.gap_m = 0.0;
        }
        touch.gap_m += meeting.give_m;
        if touch.gap_m.min(touch.final_gap_m()) <= reach.corner_m + reach.slack_m {
            patches.add((normal, source), touch, meeting.time, same_m);
        }
    });
}

/// Finds the meeting whose plane the solver should hold, and whether it is a real hit.
fn advance<'a>(
    first: &'a Sweep<'a>,
    second: &'a Sweep<'a>,
    reach: Reach,
    hint: Option<Vec3>,
) -> Option<(Meeting<'a>, bool)> {
    // A needle passes through foil without ever overlapping by much.
    let thickness = first.solid.size.thickness_m + second.solid.size.thickness_m;
    let slop = reach.slop_m.min(thickness / 4.0);

    let mut meeting = Meeting::at(0.0, first, second, reach, hint);
    let start_normal = meeting.normal;
    // Shapes that touch, and barely close, may be pressed together by something that is not foreseen.
    let start_gap_m = meeting.separation.gap_m;
    if start_gap_m < reach.slop_m && most_closing(start_normal, first, second) < reach.corner_m {
        return Some((meeting, true));
    }
    for _ in 0..MAX_ADVANCES {
        let gap = meeting.separation.gap_m;
        if gap <= -slop / 2.0 {
            break;
        }
        let closing = most_closing(meeting.normal, first, second);
        let least_gap = gap - closing * (1.0 - meeting.time);
        let harmless = gap.min(0.0) - HARMLESS_SHARE * slop;
        if least_gap >= harmless {
            // A shape that slides past an edge can all but reach a plane, far from what it stands for.
            if least_gap <= reach.total_m() && gap - least_gap > reach.margin_m {
                let end = Meeting::at(1.0, first, second, reach, None);
                if end.separation.gap_m > least_gap + reach.slop_m {
                    meeting = end;
                    continue;
                }
            }
            // A miss. This plane is not in the way, so it is safe to hold in case the path bends.
            // After a hit elsewhere the path is unknown, so the plane must also part them at the start.
            let is_unsure = meeting.time > 0.0 && reach.slack_m > reach.margin_m;
            if is_unsure && start_gap(meeting.normal, first, second) < -slop {
                return Some((Meeting::at(0.0, first, second, reach, Some(start_normal)), false));
            }
            if meeting.normal.dot(start_normal) < GLANCING_COSINE {
                meeting.give_m = slop;
            }
            return (least_gap <= reach.total_m()).then_some((meeting, false));
        }
        let target = if least_gap < -slop { -slop } else { harmless };
        meeting = Meeting::at(
            meeting.time + (gap - target) / closing,
            first,
            second,
            reach,
            Some(meeting.normal),
        );
    }
    Some((meeting, true))
}

/// Two shapes at one moment of their movement.
struct Meeting<'a> {
    time: f32,
    /// From the second towards the first, in world space.
    normal: Vec3,
    /// How far the plane is drawn back.
    give_m: f32,
    pair: ConvexPair<'a>,
    separation: Separation,
}

impl<'a> Meeting<'a> {
    fn at(
        time: f32,
        first: &'a Sweep<'a>,
        second: &'a Sweep<'a>,
        reach: Reach,
        hint: Option<Vec3>,
    ) -> Self {
        let [pose1, pose2] = [first, second].map(|sweep| match time {
            0.0 => sweep.pose,
            _ => sweep.motion.carry(&sweep.pose, time),
        });
        let pair = ConvexPair::new(&first.solid, &second.solid, pose1.inv_mul(&pose2));
        let turning = first.motion.turn_rad * first.arm_m + second.motion.turn_rad * second.arm_m;
        let travel_m = first.motion.shift.distance(second.motion.shift) + turning;
        let separation = pair.separation_within(
            reach.total_m() + reach.slop_m + travel_m,
            hint.map(|normal| pose1.rotation.inverse() * -normal),
        );
        Self { time, normal: pose1.rotation * -separation.towards, give_m: 0.0, pair, separation }
    }
}
