//! Rigid contacts with Coulomb friction. For a point whose gap is `g`, over an iteration of `h`:
//!
//! ```text
//! N ≥ 0      vₙ ≥ −g / h      N = 0 wherever vₙ is more      |λ| ≤ μ N
//! ```
//!
//! So a point that is still apart may close, and no further. An overlap is never pushed out here,
//! where it would become speed: see [`separate`](super::separate).
//!
//! A manifold's plane stays as it was found. Each end of a point has a *pivot* that turns with its
//! body: a corner itself, or the middle of a round part, whose point of contact does not go round.

use std::ops::Range;

use glam::Vec2;

use super::bodies::{Bodies, End, Rigid, Wheel};
use super::friction::Lightness;
use super::passes::Change;
use super::rotation::exp;
use super::row::{Ends, Levers, Rows};
use super::unknowns::{Unknowns, WheelIndex, positive};
use crate::collide::{MAX_TOUCHES, Spine};
use crate::lanes::Vec3x4;
use crate::step::constraint::{Constraint, Force};
use crate::{Vec3, WorldParts};

/// A point's normal impulse, and its two of friction.
const SLOTS: usize = 3;
/// By how many points share something.
const SHARES: [f32; MAX_TOUCHES + 1] = [1.0, 1.0, 1.0 / 2.0, 1.0 / 3.0, 1.0 / 4.0];
/// Of a resting gap, in each iteration.
const SETTLING_SHARE: f32 = 0.05;

pub(super) struct Manifold {
    /// Its place among the sub-step's constraints.
    constraint: usize,
    pub(super) ends: Ends,
    pub(super) normal: Vec3,
    friction: f32,
    pub(super) restitution: f32,
    /// The slip that its rows do not see: the caller's belts, and then all of it.
    belt_mps: Vec2,
    unseen_slip_mps: Vec2,
    pub(super) points: Range<usize>,
}

#[derive(Default)]
pub(super) struct Point {
    pub(super) rows: Rows,
    /// Along the normal.
    lightness: f32,
    mass: f32,
    tangent_lightness: Lightness,
    /// The least speed at which it may part in this solve. With −∞ it takes no part.
    pub(super) least_speed: f32,
    /// What a bounce has just pushed with, which friction may draw on too.
    pub(super) bounce_ns: f32,
    /// The first of its places among the impulses.
    pub(super) slot: usize,
    pub(super) gap_m: f32,
    start_gap_m: f32,
    a: Anchor,
    b: Anchor,
    /// Over the sub-step so far.
    total_ns: [f32; SLOTS],
}

/// One end of a point, in world axes.
#[derive(Default)]
struct Anchor {
    /// From the body's centre to the pivot, as the sub-step started.
    pivot: Vec3,
    /// From the pivot to the point.
    spoke: Vec3,
    /// For a wheel's corner, which goes round with it: that spoke as the sub-step started.
    corner: Option<Vec3>,
    /// From the centre to the point, when its rows were last made.
    arm: Vec3,
}

impl Anchor {
    fn new(rigid: &Rigid, point: Vec3, spine: &Spine) -> Self {
        let pivot = spine.pivot(point);
        let corner = matches!(spine, Spine::Cornered { .. }).then_some(point - pivot);
        Self {
            pivot: pivot - rigid.centre,
            spoke: point - pivot,
            corner,
            arm: point - rigid.centre,
        }
    }

    /// Takes a wheel's corner round with it, and returns whether it is one.
    #[inline(always)]
    fn follow_wheel(&mut self, wheel: &Wheel) -> bool {
        let Some(corner) = self.corner else { return false };
        self.spoke = exp((wheel.axle * wheel.angle).as_dvec3()).as_quat() * corner;
        true
    }
}

#[derive(Default)]
pub(super) struct Contacts {
    pub(super) manifolds: Vec<Manifold>,
    pub(super) points: Vec<Point>,
}

impl Contacts {
    pub(super) fn clear(&mut self) {
        self.manifolds.clear();
        self.points.clear();
    }

    /// `forces` gets what each point last bore.
    pub(super) fn add(
        &mut self,
        state: &WorldParts,
        (index, constraint): (usize, &Constraint),
        bodies: &mut Bodies,
        now: &mut Unknowns,
        forces: &mut Vec<f32>,
    ) {
        let (pairing, first) = (constraint.pairing, self.points.len());
        let (a, b) = (
            bodies.end_of(state, pairing.bodies[0], now),
            bodies.end_of(state, pairing.bodies[1], now),
        );
        let (rigid_a, rigid_b) = (&bodies.rigids[a.body.0], &bodies.rigids[b.body.0]);
        let (normal, (across, onward)) =
            (pairing.patch.normal, pairing.patch.normal.any_orthonormal_pair());
        let ends = Ends {
            a,
            b,
            inverse_mass_a: rigid_a.inverse_mass,
            inverse_mass_b: rigid_b.inverse_mass,
            ways: Vec3x4::new([normal, across, onward, Vec3::ZERO]),
        };
        for (touch, force) in pairing.patch.touches.iter().zip(&constraint.forces) {
            let [on_a, on_b] = touch.points;
            self.points.push(Point {
                slot: forces.len(),
                gap_m: touch.gap_m,
                start_gap_m: touch.gap_m,
                a: Anchor::new(rigid_a, on_a, &pairing.spines[0]),
                b: Anchor::new(rigid_b, on_b, &pairing.spines[1]),
                ..Point::default()
            });
            let friction = ends.along(force.friction);
            forces.extend([force.normal, friction.x, friction.y]);
        }
        let manifold = Manifold {
            constraint: index,
            ends,
            normal,
            friction: constraint.friction,
            restitution: constraint.restitution,
            belt_mps: ends.along(constraint.belt_mps),
            unseen_slip_mps: ends.along(constraint.belt_mps),
            points: first..self.points.len(),
        };
        self.points[first..].iter_mut().for_each(|point| manifold.prepare(bodies, point));
        self.manifolds.push(manifold);
    }

    /// Whether one dynamic body bears on another.
    pub(super) fn is_stacked(&self, forces: &[f32]) -> bool {
        let between = self.manifolds.iter().filter(|manifold| manifold.ends.inverse_mass_b > 0.0);
        between
            .flat_map(|manifold| &self.points[manifold.points.clone()])
            .any(|point| forces[point.slot] > 0.0)
    }

    /// Follows the bodies: finds every gap again, and the rows of those that have turned.
    pub(super) fn follow(&mut self, bodies: &Bodies) {
        for manifold in &self.manifolds {
            let (Ends { a, b, .. }, normal) = (manifold.ends, manifold.normal);
            let (rigid_a, rigid_b) = (&bodies.rigids[a.body.0], &bodies.rigids[b.body.0]);
            let rise_a = Rise::of(bodies, a, normal);
            let rise_b = (!manifold.ends.is_on_ground()).then(|| Rise::of(bodies, b, normal));
            for point in &mut self.points[manifold.points.clone()] {
                let has_corner = point.a.follow_wheel(&bodies.wheels[a.wheel.0])
                    | point.b.follow_wheel(&bodies.wheels[b.wheel.0]);
                let fall_m = rise_b.as_ref().map_or(0.0, |rise| rise.at(&point.b, &point.rows.b));
                point.gap_m = point.start_gap_m + (rise_a.at(&point.a, &point.rows.a) - fall_m);
                let is_mutual = rigid_b.is_dynamic();
                if is_mutual || has_corner || rigid_a.is_refreshed || rigid_b.is_refreshed {
                    point.a.arm = rigid_a.turn.as_quat() * point.a.pivot + point.a.spoke;
                    point.b.arm = rigid_b.turn.as_quat() * point.b.pivot + point.b.spoke;
                    if is_mutual {
                        point.share(
                            (rigid_a.centre - rigid_b.centre) + (rigid_a.shift - rigid_b.shift),
                        );
                    }
                    manifold.prepare(bodies, point);
                }
            }
        }
    }

    /// Lets each point close its gap in this time. The last `resting_m` of it closes slowly, so that
    /// rounding cannot take the load off a corner.
    pub(super) fn allow_closing(&mut self, resting_m: f32, seconds: f32) {
        let per_s = seconds.recip();
        for point in &mut self.points {
            let closing_m = positive((point.gap_m - resting_m).max(SETTLING_SHARE * point.gap_m));
            point.least_speed = -closing_m * per_s;
        }
    }

    /// Holds only the points that bore a load in the last iteration.
    pub(super) fn hold_loaded(&mut self, now: &Unknowns) {
        for point in &mut self.points {
            point.least_speed =
                if now.impulses[point.slot] > 0.0 { 0.0 } else { f32::NEG_INFINITY };
        }
    }

    /// A surface that turns runs at another speed where the point has got to than where its rows were
    /// made. This finds that difference for `ahead_s` from now, or a cube would creep off a turntable.
    pub(super) fn follow_surfaces(&mut self, bodies: &Bodies, now: &Unknowns, ahead_s: f32) {
        for manifold in self.manifolds.iter_mut().filter(|manifold| !manifold.ends.is_on_ground()) {
            let (a, b, point) = (
                manifold.ends.a.body.0,
                manifold.ends.b.body.0,
                &self.points[manifold.points.start],
            );
            let (rigid_a, rigid_b) = (&bodies.rigids[a], &bodies.rigids[b]);
            let apart = (rigid_a.centre - rigid_b.centre)
                + (rigid_a.shift - rigid_b.shift)
                + (point.a.arm - point.b.arm);
            let host = if !rigid_b.is_dynamic()
                || point.b.arm.length_squared() > point.a.arm.length_squared()
            {
                b
            } else {
                a
            };
            let slip = (apart + (now.linear[a] - now.linear[b]) * ahead_s).cross(now.angular[host]);
            manifold.unseen_slip_mps = manifold.belt_mps + manifold.ends.along(slip);
        }
    }

    pub(super) fn warm_start(&self, now: &mut Unknowns) {
        for manifold in &self.manifolds {
            let mut speeds = manifold.ends.load(now);
            for point in &self.points[manifold.points.clone()] {
                let [normal, first, second] = *point.impulses(now);
                if normal > 0.0 {
                    speeds.press(&point.rows, normal);
                    speeds.rub(&point.rows, Vec2::new(first, second));
                } else {
                    *point.impulses(now) = [0.0; SLOTS];
                }
            }
            speeds.store(now);
        }
    }

    /// One pass.
    pub(super) fn solve(&self, now: &mut Unknowns, has_friction: bool) -> Change {
        let mut change = Change::default();
        for manifold in &self.manifolds {
            let mut residual = 0.0;
            let (points, mut speeds) =
                (&self.points[manifold.points.clone()], manifold.ends.load(now));
            for point in points {
                let (impulse, speed) = (&mut now.impulses[point.slot], speeds.parting(&point.rows));
                if *impulse != 0.0 || speed < point.least_speed {
                    let new = positive(*impulse + (point.least_speed - speed) * point.mass);
                    let added = new - std::mem::replace(impulse, new);
                    speeds.press(&point.rows, added);
                    residual += added * added * point.lightness;
                }
            }
            // One point could stop a light wheel's slip alone, and its twist would then turn the car.
            // So on a wheel each takes only its share of the slip that is left.
            let grips = |point: &&Point| now.impulses[point.slot] + point.bounce_ns > 0.0;
            let is_on_wheel = has_friction && manifold.ends.has_wheel();
            let mut sharers =
                if is_on_wheel { points.iter().filter(grips).count() as u8 } else { 0 };
            for point in points.iter().filter(|_| has_friction) {
                let [normal, first, second] = point.impulses(now);
                let (old, limit) =
                    (Vec2::new(*first, *second), manifold.friction * (*normal + point.bounce_ns));
                if limit == 0.0 && old == Vec2::ZERO {
                    continue;
                }
                let slip = speeds.slip(&point.rows) + manifold.unseen_slip_mps;
                let new = if limit > 0.0 {
                    let share = SHARES[usize::from(sharers)];
                    sharers = sharers.saturating_sub(1);
                    point.tangent_lightness.solve(old, slip * share, limit)
                } else {
                    Vec2::ZERO
                };
                let added = new - old;
                (*first, *second) = (new.x, new.y);
                speeds.rub(&point.rows, added);
                residual += added.dot(point.tangent_lightness.times(added));
            }
            if residual > 0.0 {
                speeds.store(now);
                let inverse_mass = manifold.ends.inverse_mass_a.max(manifold.ends.inverse_mass_b);
                change = change + Change { residual, inverse_mass };
            }
        }
        change
    }

    /// Adds an iteration's impulses to the totals, and charges wheels for their corners.
    pub(super) fn finish_iteration(&mut self, bodies: &Bodies, now: &mut Unknowns) {
        for manifold in &self.manifolds {
            let mut load_ns = 0.0;
            for point in &mut self.points[manifold.points.clone()] {
                let [normal, first, second] = *point.impulses(now);
                let [all_normal, all_first, all_second] = point.total_ns;
                point.total_ns = [
                    all_normal + normal + std::mem::take(&mut point.bounce_ns),
                    all_first + first,
                    all_second + second,
                ];
                load_ns += normal;
            }
            for WheelIndex(index) in [manifold.ends.a.wheel, manifold.ends.b.wheel] {
                let wheel = &bodies.wheels[index];
                if wheel.drag_m > 0.0 {
                    let most = wheel.drag_m * load_ns * wheel.inverse_inertia;
                    now.spins[index] -= now.spins[index].clamp(-most, most);
                }
            }
        }
    }

    /// Gives each constraint its impulses, and the forces that its points now bear.
    pub(super) fn store(&self, constraints: &mut [Constraint], forces: &[f32]) {
        for manifold in &self.manifolds {
            let Constraint { forces: last, impulses, .. } = &mut constraints[manifold.constraint];
            let force = |values: &[f32]| Force {
                normal: values[0],
                friction: manifold.ends.compose([0.0, values[1], values[2]]),
            };
            for (at, point) in self.points[manifold.points.clone()].iter().enumerate() {
                (last[at], impulses[at]) = (force(&forces[point.slot..]), force(&point.total_ns));
            }
        }
    }
}

impl Manifold {
    /// Makes a point's rows.
    fn prepare(&self, bodies: &Bodies, point: &mut Point) {
        let (ends, Point { a, b, rows, .. }) = (&self.ends, &mut *point);
        rows.a = Levers::new(bodies, ends.a, a.arm, a.spoke, &ends.ways);
        if !ends.is_on_ground() {
            rows.b = Levers::new(bodies, ends.b, b.arm, b.spoke, &ends.ways);
        }
        (point.lightness, point.tangent_lightness) = point.rows.lightness(ends);
        point.mass = point.lightness.recip();
    }
}

impl Point {
    /// From the first body's centre.
    pub(super) fn arm(&self) -> Vec3 {
        self.a.arm
    }

    /// Has both bodies feel it at one place, which keeps their angular momentum as it slides. That is
    /// the round one's end, or else the smaller one's. Two round ones each keep their own.
    fn share(&mut self, centres_apart: Vec3) {
        let Self { a, b, .. } = self;
        match (a.spoke == Vec3::ZERO, b.spoke == Vec3::ZERO) {
            (false, false) => {}
            (true, b_is_sharp)
                if !b_is_sharp || a.pivot.length_squared() > b.pivot.length_squared() =>
            {
                a.arm = b.arm - centres_apart
            }
            _ => b.arm = a.arm + centres_apart,
        }
    }

    #[inline(always)]
    fn impulses<'a>(&self, now: &'a mut Unknowns) -> &'a mut [f32; SLOTS] {
        now.impulses[self.slot..].first_chunk_mut().expect("each point has its places")
    }
}

/// How far the points of one body have moved along a normal since the sub-step started.
struct Rise {
    normal: Vec3,
    shift_m: f32,
    per_pivot: Vec3,
    per_spoke: Vec3,
    wheel_rad: f32,
}

impl Rise {
    #[inline(always)]
    fn of(bodies: &Bodies, end: End, normal: Vec3) -> Self {
        let rigid = &bodies.rigids[end.body.0];
        // The normal turned back, less itself, without the subtraction that would round it.
        let turn = rigid.turn.as_quat();
        let twice = 2.0 * normal.cross(turn.xyz());
        Self {
            normal,
            shift_m: normal.dot(rigid.shift),
            per_pivot: twice * turn.w + twice.cross(turn.xyz()),
            per_spoke: normal.cross(rigid.swept),
            wheel_rad: bodies.wheels[end.wheel.0].angle,
        }
    }

    fn at(&self, anchor: &Anchor, levers: &Levers) -> f32 {
        let by_wheel_m = match anchor.corner {
            Some(corner) => self.normal.dot(anchor.spoke - corner),
            None => self.wheel_rad * levers.rise_per_rad(),
        };
        self.shift_m
            + self.per_pivot.dot(anchor.pivot)
            + self.per_spoke.dot(anchor.spoke)
            + by_wheel_m
    }
}
