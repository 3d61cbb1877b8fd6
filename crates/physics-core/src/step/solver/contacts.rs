//! Rigid contacts with Coulomb friction. For a point whose gap is `g`, over an iteration of `h`:
//!
//! ```text
//! N ≥ 0      vₙ ≥ −g / h      N = 0 wherever vₙ is more      |λ| ≤ μ N
//! ```
//!
//! So a point that is still apart may close, and no further. An overlap is never pushed out here,
//! where it would become speed: see [`separate`](super::separate).

use super::bodies::Bodies;
use super::bundle::{Bundle, Contacts, Point, Seat, Status};
use super::friction::dot;
use super::passes::Change;
use super::row::{Has, Kind, Speeds, for_kind};
use super::unknowns::{ByLane, Triple, Unknowns};
use crate::lanes::{Each, f32x4, greater, lesser, mask, positives};
use crate::step::constraint::{Constraint, Force};

/// Of a resting gap, in each iteration.
const SETTLING_SHARE: f32 = 0.05;
const ZERO: f32x4 = f32x4::ZERO;

impl Contacts {
    /// By lane: whether one dynamic body bears on another.
    pub(super) fn are_stacked(&self) -> f32x4 {
        let bundles = self.bundles.iter().map(|bundle| {
            let forces = self.forces[bundle.points.clone()].iter();
            bundle.is_mutual() & forces.fold(ZERO, |any, force| any | force[0].simd_gt(ZERO))
        });
        bundles.fold(ZERO, |any, one| any | one)
    }

    /// Lets each point close its gap in this time. The last `resting_m` of it closes slowly, so that
    /// rounding cannot take the load off a corner.
    pub(super) fn allow_closing(&mut self, resting_m: f32, seconds: f32) {
        let per_s = seconds.recip();
        for Status { gap_m, least_speed, .. } in &mut self.statuses {
            let closing_m = positives((*gap_m - resting_m).fast_max(*gap_m * SETTLING_SHARE));
            *least_speed = closing_m * -per_s;
        }
    }

    /// Holds only the points that bore a load in the last iteration.
    pub(super) fn hold_loaded(&mut self, now: &Unknowns) {
        for (status, impulses) in self.statuses.iter_mut().zip(&now.contacts) {
            status.least_speed =
                impulses[0].simd_gt(ZERO).select(ZERO, f32x4::splat(f32::NEG_INFINITY));
        }
    }

    /// In these lanes, starts a kick from the last forces.
    pub(super) fn warm_start(&self, now: &mut Unknowns, lanes: ByLane<bool>, kick_s: f32) {
        let lanes = mask(lanes);
        for bundle in &self.bundles {
            let (points, forces) =
                (&self.points[bundle.points.clone()], &self.forces[bundle.points.clone()]);
            for_kind!(bundle.ends, warm_start(bundle, points, forces, now, lanes, kick_s));
        }
    }

    /// One pass over these lanes.
    pub(super) fn solve(
        &self,
        now: &mut Unknowns,
        lanes: ByLane<bool>,
        has_friction: bool,
        changes: &mut ByLane<Change>,
    ) {
        let (lanes, mut all_residual, mut inverse_mass) = (mask(lanes), ZERO, ZERO);
        for bundle in self
            .bundles
            .iter()
            .filter(|bundle| (bundle.ends.a.inverse_mass.simd_gt(ZERO) & lanes).any())
        {
            let residual = for_kind!(
                bundle.ends,
                solve(
                    bundle,
                    (&self.points[bundle.points.clone()], &self.statuses[bundle.points.clone()]),
                    now,
                    lanes,
                    has_friction
                )
            );
            let lightest = bundle.ends.a.inverse_mass.fast_max(bundle.ends.b.inverse_mass);
            inverse_mass = inverse_mass.fast_max(lightest & residual.simd_gt(ZERO));
            all_residual += positives(residual);
        }
        for (lane, change) in changes.iter_mut().enumerate() {
            let [residual, inverse_mass] =
                [all_residual, inverse_mass].each(|values| values.as_array()[lane]);
            *change = *change + Change { residual, inverse_mass };
        }
    }

    /// Adds an iteration's impulses to the totals, and charges wheels for their corners.
    pub(super) fn finish_iteration(&mut self, bodies: &Bodies, now: &mut Unknowns) {
        for (Status { total_ns, bounce_ns, .. }, [normal, first, second]) in
            self.statuses.iter_mut().zip(&now.contacts)
        {
            total_ns[0] += *normal + std::mem::take(bounce_ns);
            total_ns[1] += *first;
            total_ns[2] += *second;
        }
        if !bodies.wheels.iter().any(|wheel| wheel.drag_m > 0.0) {
            return;
        }
        for bundle in &self.bundles {
            let load_ns =
                now.contacts[bundle.points.clone()].iter().fold(ZERO, |sum, own| sum + own[0]);
            let sides = [&bundle.ends.a, &bundle.ends.b].into_iter().filter(|side| side.has_wheel);
            for (end, load_ns) in
                sides.flat_map(|side| side.ends.into_iter().zip(load_ns.to_array()))
            {
                let (wheel, spin) = (&bodies.wheels[end.wheel.0], &mut now.spins[end.wheel.0]);
                if wheel.drag_m > 0.0 {
                    let most = wheel.drag_m * load_ns * wheel.inverse_inertia;
                    *spin -= spin.clamp(-most, most);
                }
            }
        }
    }

    /// Gives each constraint its impulses, and the forces that its points now bear.
    pub(super) fn store(&self, constraints: &mut [Constraint]) {
        for seat @ &Seat { constraint, bundle, lane, .. } in &self.seats {
            let (Constraint { forces, impulses, .. }, ways) =
                (&mut constraints[constraint], &self.bundles[bundle].ends.ways);
            let [across, onward] = [ways[1].lane(lane), ways[2].lane(lane)];
            let force = |values: &Triple| {
                let [normal, first, second] = values.each_ref().each(|part| part.as_array()[lane]);
                Force { normal, friction: across * first + onward * second }
            };
            for (own, at) in self.points_of(seat).enumerate() {
                (forces[own], impulses[own]) =
                    (force(&self.forces[at]), force(&self.statuses[at].total_ns));
            }
        }
    }
}

#[inline(always)]
fn warm_start<K: Kind>(
    bundle: &Bundle,
    points: &[Point],
    forces: &[Triple],
    now: &mut Unknowns,
    lanes: f32x4,
    kick_s: f32,
) {
    let mut speeds = bundle.ends.load::<K>(now);
    for ((point, forces), impulses) in
        points.iter().zip(forces).zip(&mut now.contacts[bundle.points.clone()])
    {
        let kick_s = f32x4::splat(kick_s) & lanes & forces[0].simd_gt(ZERO);
        for row in 0..3 {
            let impulse = forces[row] * kick_s;
            impulses[row] = impulse + (impulses[row] & !lanes);
            speeds.push(&point.rows, row, impulse);
        }
    }
    speeds.store(now);
}

/// Returns each lane's residual.
#[inline(always)]
fn solve<K: Kind>(
    bundle: &Bundle,
    (points, statuses): (&[Point], &[Status]),
    now: &mut Unknowns,
    lanes: f32x4,
    has_friction: bool,
) -> f32x4 {
    let (mut speeds, mut residual) = (bundle.ends.load::<K>(now), ZERO);
    let impulses = &mut now.contacts[bundle.points.clone()];
    if let Some(guides) = bundle.ends.guides::<K>() {
        residual =
            shift_loads(&mut speeds, (points, statuses), impulses, lanes & guides.are_sprung());
    }
    // One point could stop a light wheel's slip alone, and its twist would then turn the car. So on a
    // wheel each takes only its share of the slip that is left.
    let mut sharers = ZERO;
    for ((point, status), [impulse, ..]) in points.iter().zip(statuses).zip(&mut *impulses) {
        let lack = speeds.lack(&point.rows, 0, status.least_speed);
        let added = greater(lack * (point.mass & lanes), -*impulse & lanes);
        *impulse += added;
        speeds.push(&point.rows, 0, added);
        residual += added * added * point.lightness;
        if K::HAS_WHEEL {
            sharers += f32x4::ONE & (*impulse + status.bounce_ns).simd_gt(ZERO);
        }
    }
    for ((point, status), [normal, first, second]) in
        points.iter().zip(statuses).zip(impulses).filter(|_| has_friction)
    {
        let (old, limit) =
            ([*first, *second], lanes & (bundle.friction * (*normal + status.bounce_ns)));
        let grips = limit.simd_gt(ZERO);
        if (grips | (*first | *second).simd_ne(ZERO)).none() {
            continue;
        }
        let mut lack =
            [1, 2].each(|row| speeds.lack(&point.rows, row, -bundle.unseen_slip_mps[row - 1]));
        if K::HAS_WHEEL {
            let share = f32x4::ONE / (sharers & bundle.on_wheel).fast_max(f32x4::ONE);
            (lack, sharers) = (lack.each(|part| part * share), sharers - (f32x4::ONE & grips));
        }
        let added = point.tangent_lightness.solve(
            point.tangent_mass,
            old.each(|part| part & lanes),
            lack,
            limit,
        );
        (*first, *second) = (*first + added[0], *second + added[1]);
        speeds.push(&point.rows, 1, added[0]);
        speeds.push(&point.rows, 2, added[1]);
        residual += dot(added, point.tangent_lightness.times(added));
    }
    speeds.store(now);
    residual
}

/// A strut yields so much more than its car rolls that each point of its wheel would undo the other's work.
/// The load would then reach a wheel's other rim late, and set the car rocking. So this moves load between
/// neighbouring points, which the strut does not feel. Returns each lane's residual.
#[inline(always)]
fn shift_loads<K: Kind>(
    speeds: &mut Speeds<K>,
    (points, statuses): (&[Point], &[Status]),
    impulses: &mut [Triple],
    lanes: f32x4,
) -> f32x4 {
    let mut residual = ZERO;
    for (at, (from, to)) in points.iter().zip(&points[1..]).enumerate() {
        let mut lightness = to.rows.a.lightness_against(&from.rows.a);
        if K::B_MOVES {
            lightness += to.rows.b.lightness_against(&from.rows.b);
        }
        let [here, there] =
            [at, at + 1].each(|at| speeds.lack(&points[at].rows, 0, statuses[at].least_speed));
        let wanted = (there - here) / lightness;
        let moved = lesser(greater(wanted, -impulses[at + 1][0]), impulses[at][0])
            & wanted.is_finite()
            & lanes;
        impulses[at][0] -= moved;
        impulses[at + 1][0] += moved;
        speeds.push(&from.rows, 0, -moved);
        speeds.push(&to.rows, 0, moved);
        residual += moved * moved * lightness;
    }
    residual
}

/// By lane: how fast a point parts.
pub(super) fn parting_mps(bundle: &Bundle, point: &Point, now: &Unknowns) -> f32x4 {
    fn parting<K: Kind>(bundle: &Bundle, point: &Point, now: &Unknowns) -> f32x4 {
        bundle.ends.load::<K>(now).along(&point.rows, 0)
    }
    for_kind!(bundle.ends, parting(bundle, point, now))
}

/// Applies an impulse along a point's normal.
pub(super) fn press(bundle: &Bundle, point: &Point, now: &mut Unknowns, impulse: f32x4) {
    fn push<K: Kind>(bundle: &Bundle, point: &Point, now: &mut Unknowns, impulse: f32x4) {
        let mut speeds = bundle.ends.load::<K>(now);
        speeds.push(&point.rows, 0, impulse);
        speeds.store(now);
    }
    for_kind!(bundle.ends, push(bundle, point, now, impulse));
}
