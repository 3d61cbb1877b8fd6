//! A short cut for cylinders that meet something with their sides.
//!
//! The search only creeps up on a curve. But a cylinder's side is also a capsule's, whose core is straight.

use parry3d::shape::{Capsule, TypedShape};

use super::{CLEARANCE, ConvexPair, Separation, TIE, TOLERANCE};
use crate::Vec3;
use crate::collide::closed_form;
use crate::collide::gjk::Search;
use crate::lanes::Each;

/// A cylinder is tried on its side if the last normal has a smaller cosine to its axis.
const HINTED_COSINE: f32 = 0.1;
/// The same for a guessed normal, where there is no last one.
const GUESSED_COSINE: f32 = 0.7;
/// It does meet the other shape with its side if the normal that is found has a smaller cosine to its axis.
const SIDE_COSINE: f32 = 1e-4;

impl ConvexPair<'_> {
    /// How they lie, with a capsule for each cylinder that is likely to show its side. None if there is no such
    /// cylinder, or it turns out not to.
    pub(super) fn on_sides(
        &self,
        within_m: f32,
        hint: Option<Vec3>,
        guess: Vec3,
    ) -> Option<Separation> {
        let (guess, most_cosine) =
            hint.map_or((guess, GUESSED_COSINE), |hint| (hint, HINTED_COSINE));
        let axis = |side: usize| if side == 0 { Vec3::Y } else { self.between.rotation * Vec3::Y };
        let capsules = [0, 1].each(|side| {
            let TypedShape::Cylinder(own) = self.solids[side].typed else { return None };
            // A disc has little side, and a capsule reaches far beyond it.
            let is_likely =
                2.0 * own.half_height > own.radius && axis(side).dot(guess).abs() < most_cosine;
            is_likely.then(|| Capsule::new_y(own.half_height, own.radius))
        });
        capsules.iter().flatten().next()?;
        let solids = [0, 1].each(|side| {
            let own = self.solids[side];
            capsules[side].as_ref().map_or(*own, |capsule| own.as_capsule(capsule))
        });
        let pair =
            ConvexPair { solids: solids.each_ref(), between: self.between, size_m: self.size_m };
        let found = closed_form::separation(pair.solids, &self.between, TIE * self.size_m)
            .or_else(|| {
                let mut search = Search::new(pair.solids, &self.between, TOLERANCE * self.size_m);
                search.enough_m = within_m + pair.rounding_m();
                search.run(guess).map(|apart| pair.rounded(apart))
            })?;
        // From an overlap near an end, the way out may be past that end.
        let is_on_side = |side: usize| {
            capsules[side].is_none_or(|own| {
                let room_m = own.segment.b.y - found.points[side].y.abs();
                axis(side).dot(found.towards).abs() < SIDE_COSINE
                    && -found.gap_m < room_m.max(CLEARANCE * self.size_m)
            })
        };
        (found.gap_m > within_m || (is_on_side(0) && is_on_side(1))).then_some(found)
    }
}
