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

use super::contacts::{Contacts, Manifold, Point};
use super::unknowns::{Unknowns, positive};

/// Planes within a quarter of a degree share a load.
const SAME_PLANE_COSINE: f32 = 0.999_99;
/// Of the points' spread. It keeps the matrix regular where they lie on a line.
const LEAST_WIDTH: f32 = 1e-5;

/// Its buffers are used again for each island.
#[derive(Default)]
pub(super) struct Sharing {
    /// Each manifold's two bodies, and its place.
    pairs: Vec<([usize; 2], usize)>,
    /// Each point's place on its plane, and its slot.
    points: Vec<(Vec2, usize)>,
}

impl Sharing {
    /// Evens out the forces that a sub-step starts from.
    pub(super) fn even_forces(&mut self, contacts: &Contacts, resting_m: f32, forces: &mut [f32]) {
        self.even_out(contacts, forces, |_, point| point.gap_m <= resting_m);
    }

    /// Evens out a bounce's impulses, among the points that it has left within this of their limits.
    pub(super) fn even_impulses(
        &mut self,
        contacts: &Contacts,
        within_mps: f32,
        now: &mut Unknowns,
    ) {
        let mut impulses = std::mem::take(&mut now.impulses);
        self.even_out(contacts, &mut impulses, |manifold, point| {
            manifold.ends.load(now).parting(&point.rows) <= point.least_speed + within_mps
        });
        now.impulses = impulses;
    }

    /// For each two bodies that meet on one plane with several colliders.
    fn even_out(
        &mut self,
        contacts: &Contacts,
        forces: &mut [f32],
        touches: impl Fn(&Manifold, &Point) -> bool,
    ) {
        let Self { pairs, points } = self;
        let bodies = |Manifold { ends, .. }: &Manifold| [ends.a.body.0, ends.b.body.0];
        pairs.clear();
        pairs.extend(contacts.manifolds.iter().map(bodies).zip(0..));
        pairs.sort_unstable();
        for pair in pairs.chunk_by(|a, b| a.0 == b.0).filter(|pair| pair.len() > 1) {
            let manifolds = pair.iter().map(|&(_, at)| &contacts.manifolds[at]);
            let own = |manifold: &Manifold| &contacts.points[manifold.points.clone()];
            let is_loaded = |point: &Point| forces[point.slot] > 0.0;
            let Some(plane) = manifolds.clone().find(|one| own(one).iter().any(is_loaded)) else {
                continue;
            };
            points.clear();
            for manifold in manifolds.filter(|one| one.normal.dot(plane.normal) > SAME_PLANE_COSINE)
            {
                for point in own(manifold)
                    .iter()
                    .filter(|point| is_loaded(point) || touches(manifold, point))
                {
                    points.push((plane.ends.along(point.arm()), point.slot));
                }
            }
            share(points, forces);
        }
    }
}

fn share(points: &mut [(Vec2, usize)], forces: &mut [f32]) {
    let per_point = (points.len() as f32).recip();
    let middle = points.iter().map(|&(place, _)| place).sum::<Vec2>() * per_point;
    let (mut spread, mut moment, mut mean) = (Mat2::ZERO, Vec2::ZERO, 0.0);
    for (place, slot) in points.iter_mut() {
        *place -= middle;
        spread += Mat2::from_cols(*place * place.x, *place * place.y);
        moment += *place * forces[*slot];
        mean += forces[*slot] * per_point;
    }
    let size = spread.x_axis.x + spread.y_axis.y;
    let slope = (spread / size + Mat2::IDENTITY * LEAST_WIDTH).inverse() * (moment / size);
    if !slope.is_finite() {
        return;
    }
    let even = |place: Vec2| mean + slope.dot(place);
    let pulling = points.iter().filter(|&&(place, _)| even(place) < 0.0);
    let part = pulling
        .map(|&(place, slot)| forces[slot] / (forces[slot] - even(place)))
        .fold(1.0, f32::min);
    for &(place, slot) in points.iter() {
        forces[slot] = positive(forces[slot] + (even(place) - forces[slot]) * part);
    }
}
