//! Shares a load evenly among the points that bear it.
//!
//! Rigid contacts do not decide how a table's weight falls on its four legs, and passes keep whatever
//! split they start from. A car could then drive with two wheels unloaded. Equally stiff legs would
//! bear the split of least `Σ N²` that has the same sum and moments, which is linear over their plane:
//!
//! ```text
//! Nᵢ = N̄ + g · rᵢ      (Σ rᵢ rᵢᵀ) g = Σ Nᵢ rᵢ      rᵢ: from the points' mean
//! ```
//!
//! So the warm start moves towards that, for as far as no point has to pull. So do a bounce's impulses,
//! which changes no velocity, but gives each point its fair share of friction.

use glam::{Mat2, Vec2};

use super::bundle::{Contacts, Seat};
use super::contacts::parting_mps;
use super::unknowns::{Lane, Triple, Unknowns, positive};
use crate::lanes::{f32x4, is_set};

/// Planes within a quarter of a degree share a load.
const SAME_PLANE_COSINE: f32 = 0.999_99;
/// Of the points' spread. It keeps the matrix regular where they lie on a line.
const LEAST_WIDTH: f32 = 1e-5;

/// Its buffers are used again for each batch.
#[derive(Default)]
pub(super) struct Sharing {
    /// Each manifold's two bodies, and the place of its seat.
    pairs: Vec<([usize; 2], usize)>,
    points: Vec<Bearing>,
    /// By first body: a bit for each second one that it meets once, and for each that it meets again.
    /// Two bodies may have the same bit, which only keeps a pair that is dropped later.
    met: Vec<[u64; 2]>,
}

struct Bearing {
    /// On its plane.
    place: Vec2,
    force: f32,
    point: usize,
    lane: Lane,
}

impl Sharing {
    /// Evens out the forces that a sub-step starts from.
    pub(super) fn even_forces(&mut self, contacts: &mut Contacts, resting_m: f32) {
        let mut forces = std::mem::take(&mut contacts.forces);
        self.even_out(contacts, &mut forces, |_, at| {
            contacts.statuses[at].gap_m.simd_le(resting_m)
        });
        contacts.forces = forces;
    }

    /// Evens out a bounce's impulses, among the points that it has left within this of their limits.
    pub(super) fn even_impulses(
        &mut self,
        contacts: &Contacts,
        within_mps: f32,
        now: &mut Unknowns,
    ) {
        let mut impulses = std::mem::take(&mut now.contacts);
        self.even_out(contacts, &mut impulses, |seat, at| {
            let point = &contacts.points[at];
            parting_mps(&contacts.bundles[seat.bundle], point, now)
                .simd_le(contacts.statuses[at].least_speed + within_mps)
        });
        now.contacts = impulses;
    }

    /// For each two bodies that meet on one plane with several colliders. `touches` gives a point's mask.
    fn even_out(
        &mut self,
        contacts: &Contacts,
        forces: &mut [Triple],
        touches: impl Fn(&Seat, usize) -> f32x4,
    ) {
        let Self { pairs, points, met } = self;
        pairs.clear();
        // Springs do decide how a load is shared.
        let rigid = contacts.seats.iter().zip(0..).filter(|(seat, _)| !seat.is_sprung);
        pairs.extend(rigid.map(|(seat, at)| (seat.ends.map(|end| end.body.0), at)));
        met.clear();
        met.resize(pairs.iter().map(|&([a, _], _)| a + 1).max().unwrap_or(0), [0; 2]);
        for &([a, b], _) in &*pairs {
            let ([once, again], bit) = (met[a], 1 << (b % 64));
            met[a] = [once | bit, again | (once & bit)];
        }
        pairs.retain(|&([a, b], _)| met[a][1] >> (b % 64) & 1 == 1);
        pairs.sort_unstable();
        for pair in pairs.chunk_by(|a, b| a.0 == b.0).filter(|pair| pair.len() > 1) {
            let seats = pair.iter().map(|&(_, at)| &contacts.seats[at]);
            let ways = |seat: &Seat| {
                contacts.bundles[seat.bundle].ends.ways.each_ref().map(|way| way.lane(seat.lane))
            };
            let force = |seat: &Seat, at: usize| forces[at][0].as_array()[seat.lane];
            let is_loaded = |seat: &&Seat| contacts.points_of(seat).any(|at| force(seat, at) > 0.0);
            let Some([normal, across, onward]) = seats.clone().find(is_loaded).map(ways) else {
                continue;
            };
            points.clear();
            for seat in seats.filter(|seat| ways(seat)[0].dot(normal) > SAME_PLANE_COSINE) {
                let bears =
                    |&at: &usize| force(seat, at) > 0.0 || is_set(touches(seat, at), seat.lane);
                points.extend(contacts.points_of(seat).filter(bears).map(|point| {
                    let arm = contacts.tracks[point].anchors[0].arm.lane(seat.lane);
                    let place = Vec2::new(arm.dot(across), arm.dot(onward));
                    Bearing { place, force: force(seat, point), point, lane: seat.lane }
                }));
            }
            share(points);
            points.iter().for_each(|one| forces[one.point][0].as_mut_array()[one.lane] = one.force);
        }
    }
}

fn share(points: &mut [Bearing]) {
    let per_point = (points.len() as f32).recip();
    let middle = points.iter().map(|point| point.place).sum::<Vec2>() * per_point;
    let (mut spread, mut moment, mut mean) = (Mat2::ZERO, Vec2::ZERO, 0.0);
    for Bearing { place, force, .. } in points.iter_mut() {
        *place -= middle;
        spread += Mat2::from_cols(*place * place.x, *place * place.y);
        moment += *place * *force;
        mean += *force * per_point;
    }
    let size = spread.x_axis.x + spread.y_axis.y;
    let slope = (spread / size + Mat2::IDENTITY * LEAST_WIDTH).inverse() * (moment / size);
    if !slope.is_finite() {
        return;
    }
    let even = |point: &Bearing| mean + slope.dot(point.place);
    let pulling = points.iter().filter(|point| even(point) < 0.0);
    let part = pulling.map(|point| point.force / (point.force - even(point))).fold(1.0, f32::min);
    for point in points {
        point.force = positive(point.force + (even(point) - point.force) * part);
    }
}
