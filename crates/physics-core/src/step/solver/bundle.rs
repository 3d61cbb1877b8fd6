//! Manifolds in *bundles* of four, one to each SIMD lane, and how they are seated in them.
//!
//! No dynamic body is in two lanes of one bundle. Small islands keep to a lane each. A large one has all
//! four, and each of its manifolds takes the first free seat after all earlier ones on its two bodies. So
//! either way a pass gives what it would if it took the manifolds one by one. Colouring them would fill the
//! lanes too, but a pass would then carry a load only a few bodies far, and a struck pyramid would sink.

use std::ops::Range;

use super::bodies::{Bodies, End};
use super::friction::{Along, Lightness};
use super::row::{Ends, Rows};
use super::unknowns::{BodyIndex, Lane, Triple, WheelIndex};
use crate::Vec3;
use crate::collide::Spine;
use crate::lanes::{Each, LANES, Vec3x4, f32x4};
use crate::step::constraint::Constraint;
use crate::step::pairing::Pairing;

/// The gap of a seat that holds no point, which nothing could close.
const NO_POINT_M: f32 = 1e20;
const TRUE: f32 = f32::from_bits(u32::MAX);

/// Where a manifold sits.
#[derive(Clone, Copy)]
pub(super) struct Seat {
    /// Its place among the sub-step's constraints.
    pub(super) constraint: usize,
    pub(super) bundle: usize,
    pub(super) lane: Lane,
    pub(super) ends: [End; 2],
    pub(super) points: usize,
    /// Whether either end is on a strut.
    pub(super) is_sprung: bool,
}

#[derive(Clone, Default)]
pub(super) struct Bundle {
    pub(super) ends: Ends,
    /// Whether its ends need [guides](super::guides).
    pub(super) is_guided: bool,
    pub(super) friction: f32x4,
    pub(super) restitution: f32x4,
    /// The slip that its rows do not see: the caller's belts, and then all of it.
    pub(super) belt_mps: Along,
    pub(super) unseen_slip_mps: Along,
    /// A mask of the manifolds on a wheel.
    pub(super) on_wheel: f32x4,
    /// By side and lane: the points are a wheel's corners, which go round with it.
    pub(super) has_corners: [[bool; LANES]; 2],
    /// From the second body's centre to the first's, as the sub-step started.
    pub(super) apart: Vec3x4,
    /// How much that had changed when the rows were last made.
    pub(super) slid: Vec3x4,
    /// As many as its largest manifold has.
    pub(super) points: Range<usize>,
}

/// What a pass reads of a point.
#[derive(Clone, Default)]
pub(super) struct Point {
    /// Along the normal.
    pub(super) lightness: f32x4,
    pub(super) mass: f32x4,
    /// Along the surface: `K`, and its inverse.
    pub(super) tangent_lightness: Lightness,
    pub(super) tangent_mass: Lightness,
    pub(super) rows: Rows,
}

/// What each kick changes of a point. It is small, and kept apart from the rest, as many loops need no more.
#[derive(Clone, Default)]
pub(super) struct Status {
    pub(super) gap_m: f32x4,
    /// The least speed at which it may part in this solve. With −∞ it takes no part.
    pub(super) least_speed: f32x4,
    /// What a bounce has just pushed with, which friction may draw on too.
    pub(super) bounce_ns: f32x4,
    /// Over the sub-step so far.
    pub(super) total_ns: Triple,
}

/// Where a point is.
#[derive(Clone, Default)]
pub(super) struct Track {
    pub(super) start_gap_m: f32x4,
    pub(super) anchors: [Anchor; 2],
}

/// One end of a point, in world axes.
#[derive(Clone, Default)]
pub(super) struct Anchor {
    /// From the body's centre to the pivot, as the sub-step started.
    pub(super) pivot: Vec3x4,
    /// From the pivot to the point: as the sub-step started, and now.
    pub(super) start_spoke: Vec3x4,
    pub(super) spoke: Vec3x4,
    /// From the centre to the point, when its rows were last made.
    pub(super) arm: Vec3x4,
}

#[derive(Default)]
pub(super) struct Contacts {
    pub(super) seats: Vec<Seat>,
    pub(super) bundles: Vec<Bundle>,
    /// By point, as are the forces that each impulse starts from.
    pub(super) points: Vec<Point>,
    pub(super) statuses: Vec<Status>,
    pub(super) tracks: Vec<Track>,
    pub(super) forces: Vec<Triple>,
    /// By bundle: how many seats are taken, and a later bundle to try if that is all.
    taken: Vec<(usize, usize)>,
    /// By body, for a large island: the first bundle that it may be in. By lane, for small ones.
    next: Vec<usize>,
}

impl Contacts {
    pub(super) fn clear(&mut self) {
        self.seats.clear();
        self.bundles.clear();
        self.taken.clear();
        self.next.clear();
    }

    /// Finds a manifold a seat: in its island's lane, or in any if that has them all.
    pub(super) fn seat(
        &mut self,
        constraint: usize,
        points: usize,
        ends: [End; 2],
        lane: Option<Lane>,
        bodies: &Bodies,
    ) {
        self.next.resize(bodies.rigids.len().max(LANES), 0);
        let pushed = |end: End| if bodies.rigids[end.body.0].is_dynamic() { end } else { ends[0] };
        let queues = ends.each(|end| lane.unwrap_or(pushed(end).body.0));
        let mut bundle = self.next[queues[0]].max(self.next[queues[1]]);
        let first = bundle;
        while let Some(&(LANES, later)) = self.taken.get(bundle) {
            bundle = later;
        }
        if bundle > first {
            self.taken[first].1 = bundle;
        }
        if bundle == self.bundles.len() {
            self.bundles.push(Bundle::default());
            self.taken.push((0, bundle + 1));
        }
        self.seats.push(Seat {
            constraint,
            bundle,
            lane: lane.unwrap_or(self.taken[bundle].0),
            ends,
            points,
            is_sprung: ends.iter().any(|end| bodies.wheels[end.wheel.0].strut.is_some()),
        });
        self.taken[bundle].0 += 1;
        self.bundles[bundle].points.end = self.bundles[bundle].points.end.max(points);
        queues.into_iter().for_each(|queue| self.next[queue] = bundle + 1);
    }

    /// Copies each seated manifold into its lane. The rows are yet to be made.
    pub(super) fn fill(
        &mut self,
        pairings: &[Pairing],
        constraints: &[Constraint],
        bodies: &Bodies,
    ) {
        let mut count = 0;
        for bundle in &mut self.bundles {
            bundle.points = count..count + bundle.points.end;
            count = bundle.points.end;
        }
        let nowhere = f32x4::splat(NO_POINT_M);
        self.points.resize_with(count.max(self.points.len()), Point::default);
        self.tracks.clear();
        self.tracks.resize(count, Track { start_gap_m: nowhere, ..Track::default() });
        self.statuses.clear();
        self.forces.clear();
        self.forces.resize(count, Triple::default());
        for &Seat { constraint, bundle, lane, ends, is_sprung, .. } in &self.seats {
            let (Pairing { patch, spines, .. }, constraint) =
                (&pairings[constraint], &constraints[constraint]);
            let (bundle, rigids) =
                (&mut self.bundles[bundle], ends.each(|end| &bodies.rigids[end.body.0]));
            let (across, onward) = patch.normal.any_orthonormal_pair();
            let set = |values: &mut f32x4, value: f32| values.as_mut_array()[lane] = value;
            let set_along = |values: &mut [f32x4], vector: Vec3| {
                set(&mut values[0], vector.dot(across));
                set(&mut values[1], vector.dot(onward));
            };
            for (way, direction) in bundle.ends.ways.iter_mut().zip([patch.normal, across, onward])
            {
                way.set_lane(lane, direction);
            }
            for (at, side) in [&mut bundle.ends.a, &mut bundle.ends.b].into_iter().enumerate() {
                side.ends[lane] = ends[at];
                set(&mut side.inverse_mass, rigids[at].inverse_mass);
                side.moves |= ends[at].body != BodyIndex::GROUND;
                if ends[at].wheel != WheelIndex::NONE {
                    side.has_wheel = true;
                    set(&mut bundle.on_wheel, TRUE);
                }
                bundle.has_corners[at][lane] = matches!(spines[at], Spine::Cornered { .. });
            }
            bundle.is_guided |=
                is_sprung || rigids.iter().any(|rigid| rigid.locks.holds_translation());
            bundle.apart.set_lane(lane, rigids[0].centre - rigids[1].centre);
            set(&mut bundle.friction, constraint.friction);
            set(&mut bundle.restitution, constraint.restitution);
            set_along(&mut bundle.belt_mps, constraint.belt_mps);
            for ((touch, force), at) in
                patch.touches.iter().zip(&constraint.forces).zip(bundle.points.clone())
            {
                let track = &mut self.tracks[at];
                set(&mut track.start_gap_m, touch.gap_m);
                for side in 0..1 + usize::from(ends[1].body != BodyIndex::GROUND) {
                    let (anchor, pivot) =
                        (&mut track.anchors[side], spines[side].pivot(touch.points[side]));
                    anchor.pivot.set_lane(lane, pivot - rigids[side].centre);
                    anchor.start_spoke.set_lane(lane, touch.points[side] - pivot);
                }
                set(&mut self.forces[at][0], force.normal);
                set_along(&mut self.forces[at][1..], force.friction);
            }
        }
        self.statuses.extend(
            self.tracks
                .iter()
                .map(|track| Status { gap_m: track.start_gap_m, ..Status::default() }),
        );
    }

    /// A manifold's places among the points.
    pub(super) fn points_of(&self, seat: &Seat) -> Range<usize> {
        let first = self.bundles[seat.bundle].points.start;
        first..first + seat.points
    }
}
