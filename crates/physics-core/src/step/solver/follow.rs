//! Keeps each point's gap and rows true while its bodies move.
//!
//! A manifold's plane stays as it was found. Each end of a point has a *pivot* that turns with its
//! body: a corner itself, or the middle of a round part, whose point of contact does not go round.

use super::bodies::{Bodies, End, Rigid};
use super::bundle::{Anchor, Bundle, Contacts, Point, Status, Track};
use super::guides::Guides;
use super::rotation::exp;
use super::row::{Inertia, Levers, Side};
use super::unknowns::Unknowns;
use crate::lanes::{Each, LANES, Padded, Quatx4, Vec3x4, f32x4, mask};

/// A dynamic body that turns more slowly than this runs at one speed under anything on it.
const SLOW_RAD_S: f32 = 0.05;

/// How four bodies have moved since the sub-step started.
#[derive(Default)]
struct Moved {
    shift: Vec3x4,
    turn: Quatx4,
    swept: Vec3x4,
    wheel_rad: f32x4,
    /// A mask of those whose inertia has just been found again.
    is_refreshed: f32x4,
}

impl Moved {
    #[inline(always)]
    fn of(bodies: &Bodies, side: &Side) -> Self {
        if !side.moves {
            return Self::default();
        }
        let rigids = side.ends.each(|end| &bodies.rigids[end.body.0]);
        Self {
            shift: Vec3x4::gather(rigids.each(|rigid| rigid.shift)),
            turn: Quatx4::new(rigids.each(|rigid| rigid.rounded_turn)),
            swept: Vec3x4::gather(rigids.each(|rigid| rigid.swept)),
            wheel_rad: side.ends.each(|end| bodies.wheels[end.wheel.0].angle).into(),
            is_refreshed: mask(rigids.each(|rigid| rigid.is_refreshed)),
        }
    }
}

/// How far the points of four bodies have moved along their normals.
struct Rise {
    shift_m: f32x4,
    per_pivot: Vec3x4,
    per_spoke: Vec3x4,
    wheel_rad: f32x4,
}

impl Rise {
    #[inline(always)]
    fn of(moved: &Moved, normal: Vec3x4) -> Self {
        Self {
            shift_m: normal.dot(moved.shift),
            per_pivot: moved.turn.inverse().swing(normal),
            per_spoke: normal.cross(&moved.swept),
            wheel_rad: moved.wheel_rad,
        }
    }

    /// `corners` are the lanes in which the anchor goes round with its wheel, with their normals.
    #[inline(always)]
    fn at(&self, anchor: &Anchor, side: &Side, levers: &Levers, corners: (f32x4, Vec3x4)) -> f32x4 {
        let rise_m =
            self.shift_m + self.per_pivot.dot(anchor.pivot) + self.per_spoke.dot(anchor.spoke);
        if !side.has_wheel {
            return rise_m;
        }
        let by_corner_m = corners.1.dot(anchor.spoke - anchor.start_spoke);
        rise_m + corners.0.select(by_corner_m, self.wheel_rad * levers.rise_per_rad())
    }
}

impl Contacts {
    /// Makes the rows for the first time.
    pub(super) fn prepare(&mut self, bodies: &Bodies) {
        for bundle in &mut self.bundles {
            bundle.unseen_slip_mps = bundle.belt_mps;
            let (points, tracks) =
                (&mut self.points[bundle.points.clone()], &mut self.tracks[bundle.points.clone()]);
            for track in &mut *tracks {
                for anchor in &mut track.anchors {
                    (anchor.spoke, anchor.arm) =
                        (anchor.start_spoke, anchor.pivot + anchor.start_spoke);
                }
                track.share(bundle, bundle.apart, !f32x4::ZERO);
            }
            bundle.make_rows(bodies, points, tracks);
        }
    }

    /// Follows the bodies: finds every gap again, and the rows of those that have turned, or have slid
    /// on each other by `slide_m`.
    pub(super) fn follow(&mut self, bodies: &Bodies, slide_m: f32) {
        let has_changed =
            |end: End| bodies.rigids[end.body.0].has_moved | bodies.rigids[end.body.0].is_refreshed;
        for bundle in &mut self.bundles {
            let lanes = mask(bundle.ends.a.ends.each(has_changed))
                | mask(bundle.ends.b.ends.each(has_changed));
            if lanes.none() {
                continue;
            }
            let (points, tracks) =
                (&mut self.points[bundle.points.clone()], &mut self.tracks[bundle.points.clone()]);
            let (ends, normal, corners) =
                (&bundle.ends, bundle.ends.ways[0], bundle.has_corners.each(mask));
            let has_corner = corners[0] | corners[1];
            if has_corner.any() {
                bundle.follow_wheels(bodies, tracks);
            }
            let (mut a, mut b) = (Moved::of(bodies, &ends.a), Moved::of(bodies, &ends.b));
            if let Some(guides) = &ends.guides {
                a.shift += guides.a.shift(bodies);
                b.shift += guides.b.shift(bodies);
            }
            let (rise_a, rise_b) =
                (Rise::of(&a, normal), ends.b.moves.then(|| Rise::of(&b, normal)));
            for ((point, Track { start_gap_m, anchors }), Status { gap_m, .. }) in
                points.iter().zip(&*tracks).zip(&mut self.statuses[bundle.points.clone()])
            {
                let mut rise_m =
                    rise_a.at(&anchors[0], &ends.a, &point.rows.a, (corners[0], normal));
                if let Some(rise_b) = &rise_b {
                    rise_m -= rise_b.at(&anchors[1], &ends.b, &point.rows.b, (corners[1], normal));
                }
                *gap_m = lanes.select(*start_gap_m + rise_m, *gap_m);
            }

            let slid = a.shift - b.shift;
            let has_slid = (slid - bundle.slid).dot(slid - bundle.slid).simd_gt(slide_m * slide_m);
            let is_stale = (lanes & bundle.is_mutual() & has_slid)
                | has_corner
                | a.is_refreshed
                | b.is_refreshed;
            if is_stale.any() {
                bundle.slid = Vec3x4::select(is_stale, slid, bundle.slid);
                for track in &mut *tracks {
                    for (anchor, moved) in
                        track.anchors.iter_mut().zip([&a, &b]).take(1 + usize::from(ends.b.moves))
                    {
                        anchor.arm = Vec3x4::select(
                            is_stale,
                            moved.turn.turn(anchor.pivot) + anchor.spoke,
                            anchor.arm,
                        );
                    }
                    track.share(bundle, bundle.apart + slid, is_stale);
                }
                bundle.make_rows(bodies, points, tracks);
            }
        }
    }

    /// A surface that turns runs at another speed where the point has got to than where its rows were
    /// made. This finds that difference for `ahead_s` from now, or a cube would creep off a turntable.
    pub(super) fn follow_surfaces(&mut self, bodies: &Bodies, now: &Unknowns, ahead_s: f32) {
        let turns = |(rigid, spin): (&Rigid, &Padded)| {
            spin.get().length_squared()
                > if rigid.is_dynamic() { SLOW_RAD_S * SLOW_RAD_S } else { 0.0 }
        };
        if !bodies.rigids.iter().zip(&now.angular).any(turns) {
            return self
                .bundles
                .iter_mut()
                .for_each(|bundle| bundle.unseen_slip_mps = bundle.belt_mps);
        }
        for bundle in self.bundles.iter_mut().filter(|bundle| bundle.ends.b.moves) {
            let [on_a, on_b] = &self.tracks[bundle.points.start].anchors;
            let [a, b] = [&bundle.ends.a, &bundle.ends.b].each(|Side { ends, .. }| {
                let shift = Vec3x4::gather(ends.each(|end| bodies.rigids[end.body.0].shift));
                let [linear, angular] = [&now.linear, &now.angular]
                    .each(|all| Vec3x4::gather(ends.each(|end| all[end.body.0])));
                (shift + linear * f32x4::splat(ahead_s), angular)
            });
            let apart = bundle.apart + (a.0 - b.0) + (on_a.arm - on_b.arm);
            let is_on_b =
                !bundle.is_mutual() | on_b.arm.dot(on_b.arm).simd_gt(on_a.arm.dot(on_a.arm));
            let spin = Vec3x4::select(is_on_b, b.1, a.1);
            let counts = !bundle.is_mutual() | spin.dot(spin).simd_gt(SLOW_RAD_S * SLOW_RAD_S);
            let [first, second] = bundle.ends.along(apart.cross(&spin)).each(|slip| slip & counts);
            bundle.unseen_slip_mps = [bundle.belt_mps[0] + first, bundle.belt_mps[1] + second];
        }
    }
}

impl Bundle {
    /// A mask of the manifolds between two dynamic bodies.
    #[inline(always)]
    pub(super) fn is_mutual(&self) -> f32x4 {
        self.ends.b.inverse_mass.simd_gt(f32x4::ZERO)
    }

    /// Takes the wheels' corners round with them.
    fn follow_wheels(&self, bodies: &Bodies, tracks: &mut [Track]) {
        for (at, side) in [&self.ends.a, &self.ends.b].into_iter().enumerate() {
            for lane in (0..LANES).filter(|&lane| self.has_corners[at][lane]) {
                let wheel = &bodies.wheels[side.ends[lane].wheel.0];
                let turn = exp((wheel.axle * wheel.angle).as_dvec3()).as_quat();
                for anchor in tracks.iter_mut().map(|track| &mut track.anchors[at]) {
                    anchor.spoke.set_lane(lane, turn * anchor.start_spoke.lane(lane));
                }
            }
        }
    }

    fn make_rows(&mut self, bodies: &Bodies, points: &mut [Point], tracks: &[Track]) {
        if self.is_guided {
            self.ends.guides =
                Some(Guides::new(bodies, [&self.ends.a, &self.ends.b], &self.ends.ways));
        }
        let ends = &self.ends;
        let (a, b) = (
            Inertia::of(bodies, &ends.a, ends.has_spins()),
            ends.b.moves.then(|| Inertia::of(bodies, &ends.b, ends.has_spins())),
        );
        for (point, Track { anchors: [on_a, on_b], .. }) in points.iter_mut().zip(tracks) {
            let by_a = point.rows.a.set(&a, on_a.arm, on_a.spoke, &ends.ways);
            let by_b = b.as_ref().map(|b| point.rows.b.set(b, on_b.arm, on_b.spoke, &ends.ways));
            (point.lightness, point.tangent_lightness) =
                ends.lightness(by_a, by_b.unwrap_or_default());
            (point.mass, point.tangent_mass) =
                (f32x4::ONE / point.lightness, point.tangent_lightness.inverse());
        }
    }
}

impl Track {
    /// In these lanes, has two dynamic bodies feel the point at one place, which keeps their angular
    /// momentum as it slides. That is the round one's end, or else the smaller one's. Two round ones
    /// each keep their own.
    #[inline(always)]
    fn share(&mut self, bundle: &Bundle, centres_apart: Vec3x4, lanes: f32x4) {
        let ([a, b], lanes) = (&mut self.anchors, lanes & bundle.is_mutual());
        if lanes.any() {
            let [a_is_sharp, b_is_sharp] =
                [a.spoke, b.spoke].each(|spoke| spoke.dot(spoke).simd_eq(f32x4::ZERO));
            let a_yields =
                a_is_sharp & (!b_is_sharp | a.pivot.dot(a.pivot).simd_gt(b.pivot.dot(b.pivot)));
            a.arm = Vec3x4::select(lanes & a_yields, b.arm - centres_apart, a.arm);
            b.arm = Vec3x4::select(lanes & b_is_sharp & !a_yields, a.arm + centres_apart, b.arm);
        }
    }
}
