//! A cheap proof that two shapes stay apart, for four pairs at once.
//!
//! Each shape lies within a capsule. Along the direction `n` in which two capsules are nearest, with `m` their
//! middles and `h` the halves of their axes, the gap is at least
//!
//! ```text
//! (m₁ − m₂) · n − |h₁ · n| − |h₂ · n| − both radii − how far they close
//! ```

use parry3d::shape::TypedShape;

use super::Sweep;
use crate::Vec3;
use crate::lanes::{Each, LANES, Padded, Vec3x4, f32x4, greater, lesser};

/// A capsule that holds a shape all along its path, if its middle goes straight.
#[derive(Clone, Copy)]
pub(crate) struct Envelope {
    middle: Padded,
    half: Padded,
    travel: Padded,
    radius_m: f32,
}

impl Envelope {
    /// It may meet anything.
    pub(crate) fn endless() -> Self {
        let (middle, half, travel) = Default::default();
        Self { middle, half, travel, radius_m: f32::INFINITY }
    }

    /// Of a shape that may stray from its path by `slack_m`. Unless it is long, that is a ball.
    #[inline]
    pub(crate) fn of(sweep: &Sweep, slack_m: f32) -> Self {
        let long = match sweep.solid.typed {
            TypedShape::Capsule(capsule) => Some((capsule.segment.b, capsule.radius)),
            TypedShape::Cylinder(own) if own.half_height > own.radius => {
                Some((Vec3::Y * own.half_height, own.radius))
            }
            TypedShape::Cuboid(own) => {
                let half = own.half_extents * Vec3::AXES[own.half_extents.max_position()];
                Some((half, own.half_extents.distance(half)))
                    .filter(|&(half, across_m)| half.max_element() > across_m)
            }
            _ => None,
        };
        let (half, radius_m) = long.unwrap_or((Vec3::ZERO, sweep.radius_m));
        Self {
            middle: Padded::new(sweep.middle),
            half: Padded::new(sweep.turned(half)),
            travel: Padded::new(sweep.travel),
            radius_m: radius_m
                + sweep.motion.turn_rad * half.max_element()
                + sweep.bulge_m
                + slack_m,
        }
    }

    /// A mask of the pairs that stay further apart than this.
    #[inline]
    pub(crate) fn stay_apart(pairs: [[&Self; 2]; LANES], by_m: f32) -> f32x4 {
        let [ours, theirs] = [0, 1].each(|side| Vec3x4::gather(pairs.each(|pair| pair[side].half)));
        let apart = Vec3x4::gather(pairs.each(|[a, b]| a.middle - b.middle));
        let travel = Vec3x4::gather(pairs.each(|[a, b]| a.travel - b.travel));
        let reach_m = f32x4::from(pairs.each(|[a, b]| a.radius_m + b.radius_m)) + by_m;

        // From where the two lines are nearest, each point in turn moves to be nearest the other.
        let share = |along: f32x4, square: f32x4| {
            lesser(greater(along / (square + f32::MIN_POSITIVE), -f32x4::ONE), f32x4::ONE)
        };
        let (our_square, their_square, both) =
            (ours.dot(ours), theirs.dot(theirs), ours.dot(theirs));
        let (on_ours, on_theirs) = (ours.dot(apart), theirs.dot(apart));
        let first = share(
            both * on_theirs - their_square * on_ours,
            our_square * their_square - both * both,
        );
        let second = share(on_theirs + both * first, their_square);
        let way = apart + ours * share(both * second - on_ours, our_square) - theirs * second;

        let gap = apart.dot(way) - ours.dot(way).abs() - theirs.dot(way).abs();
        (gap + lesser(travel.dot(way), f32x4::ZERO)).simd_gt(reach_m * way.length())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;
    use crate::collide::{ConvexPair, Motion};
    use crate::{Pose, Quat, Shape};

    fn shape(kind: u8) -> Shape {
        match kind {
            0 => Shape::capsule(0.1, 1.0),
            1 => Shape::cylinder(0.2, 1.5),
            2 => Shape::cuboid(Vec3::new(0.2, 0.3, 2.0)),
            _ => Shape::cuboid(Vec3::ONE),
        }
        .unwrap()
    }

    fn vector(most: f32) -> impl Strategy<Value = Vec3> {
        prop::array::uniform3(-most..most).prop_map(Vec3::from)
    }

    fn stay_apart([first, second]: &[Sweep; 2], by_m: f32) -> bool {
        Envelope::stay_apart([[&Envelope::of(first, 0.0), &Envelope::of(second, 0.0)]; LANES], by_m)
            .all()
    }

    proptest! {
        #![proptest_config(Config { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn shapes_whose_envelopes_stay_apart_do_so_all_along_their_paths(
            kinds in [0..4u8, 0..4u8],
            poses in [(vector(0.8), vector(3.0)), (vector(0.8), vector(3.0))],
            moves in [(vector(0.2), vector(0.2), vector(0.2)), (vector(0.2), vector(0.2), vector(0.2))],
        ) {
            let (shapes, poses) = (kinds.map(shape), poses.map(|(at, turn)| Pose::from_parts(at, Quat::from_scaled_axis(turn))));
            let motions = [0, 1].map(|at| Motion::new(poses[at].translation + moves[at].0, moves[at].1, moves[at].2));
            let sweeps = [0, 1].map(|at| Sweep::new(shapes[at].solid(), poses[at], &motions[at]));
            let gap_m = |time: f32| {
                let [a, b] = sweeps.map(|sweep| sweep.motion.carry(&sweep.pose, time));
                ConvexPair::new(&sweeps[0].solid, &sweeps[1].solid, a.inv_mul(&b)).separation().gap_m
            };
            let least_m = [0.0, 0.25, 0.5, 0.75, 1.0].map(gap_m).into_iter().fold(f32::MAX, f32::min);
            prop_assert!(!stay_apart(&sweeps, least_m.max(0.0) + 1e-4));

            // For two capsules at rest, it is exact.
            let resting = [0, 1].map(|at| Sweep::new(shapes[at].solid(), poses[at], &Motion::STILL));
            prop_assert!(kinds != [0, 0] || gap_m(0.0) < 0.0 || stay_apart(&resting, gap_m(0.0) - 1e-4));
        }
    }
}
