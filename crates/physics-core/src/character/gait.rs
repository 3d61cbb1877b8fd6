//! One *stride* of a character: a move that is too short to take it past the middle of anything.
//!
//! Across the ground it moves first, and is then put at the nearest place that is clear. That measures true
//! distances from where it has got to, so it cannot catch on a seam. Up and down it is cast, and so stops
//! on a slope where it lands.

use std::cell::LazyCell;

use super::Character;
use super::planes::{MAX_PLANES, Planes};
use super::surroundings::{Surroundings, Touch};
use crate::Vec3;

/// Of the skin: how much too near something it may stay, and how much further off it still touches it.
const TOLERANCE_SHARE: f32 = 0.02;
pub(super) const TOUCHING_SHARE: f32 = 0.25;
/// While it walks, a move up counts as this share of its length. So a slope lifts it, and hardly turns it aside.
const RISE_WEIGHT: f32 = 1.0 / 32.0;
/// It can stand on an edge whose normal rises at least this much.
const LEAST_RISE: f32 = 0.01;
/// Sliding along a plane, a move that is cut to a share `s` of its length gains `s²` of it along its way. Round
/// a corner it gains less. A result that gains under this share of that is no slide.
const LEAST_GAIN: f32 = 0.25;
/// Such a move is then tried again at these shares of its length.
const RETRIES: [f32; 4] = [1.0, 0.5, 0.25, 0.125];
/// A move up or down that keeps less than this share of its height was stopped.
const BLOCKED_SHARE: f32 = 0.01;

pub(super) struct Gait<'a> {
    pub(super) around: Surroundings<'a>,
    pub(super) def: &'a Character,
    /// Of the steepest slope that it can stand on.
    floor_cosine: f32,
    /// Half of its shape's least thickness.
    pub(super) thickness_m: f32,
}

/// How a move up or down ended.
pub(super) enum Stop {
    Nothing,
    Ceiling,
    /// Between slopes that are each too steep to stand on.
    Wedged(Touch),
}

impl<'a> Gait<'a> {
    pub(super) fn new(around: Surroundings<'a>, def: &'a Character, thickness_m: f32) -> Self {
        // A slope of exactly the limit still counts, whatever the rounding.
        Self { around, def, floor_cosine: libm::cosf(def.max_slope_rad) - 1e-4, thickness_m }
    }

    pub(super) fn is_floor(&self, normal: Vec3) -> bool {
        normal.dot(self.def.up) >= self.floor_cosine
    }

    /// What it stands on: the most level of the floors that it touches, or the edge of one.
    pub(super) fn footing(&self, position: Vec3) -> Option<Touch> {
        let mut touches = self.around.touches(position, TOUCHING_SHARE * self.def.skin_m);
        touches.sort_by(|a, b| b.normal.dot(self.def.up).total_cmp(&a.normal.dot(self.def.up)));
        touches.into_iter().find(|touch| self.is_floor(touch.normal) || self.is_floor_edge(touch))
    }

    fn is_floor_edge(&self, Touch { point, normal, .. }: &Touch) -> bool {
        let Character { up, skin_m, .. } = *self.def;
        let inside = point - normal.reject_from_normalized(up).normalize_or_zero() * (skin_m / 2.0);
        let top = || self.around.surface_on(inside + up * skin_m, inside - up * skin_m);
        normal.dot(up) > LEAST_RISE && top().is_some_and(|normal| self.is_floor(normal))
    }

    /// The nearest place that is clear. None if there is none near. If it `walks`, floors lift it, and
    /// nothing steeper does.
    pub(super) fn clear(&self, wanted: Vec3, walks: bool) -> Option<Vec3> {
        let (up, tolerance_m) = (self.def.up, TOLERANCE_SHARE * self.def.skin_m);
        // The planes are solved in a space that is squashed along `up`.
        let stretched = |vector: Vec3| {
            if walks { vector + up * (vector.dot(up) * (1.0 / RISE_WEIGHT - 1.0)) } else { vector }
        };
        let (mut planes, mut shift) = (Planes::default(), Vec3::ZERO);
        for _ in 0..MAX_PLANES {
            let touches = self.around.touches(wanted + shift, -tolerance_m);
            let Some(Touch { normal, spare_m, .. }) =
                touches.into_iter().min_by(|a, b| a.spare_m.total_cmp(&b.spare_m))
            else {
                return Some(wanted + shift);
            };
            let is_wall = walks && !self.is_floor(normal) && !self.is_floor(-normal);
            let normal = if is_wall { normal.reject_from_normalized(up) } else { normal };
            let least_m =
                normal.dot(shift) + (-spare_m).min(self.thickness_m * normal.length_squared());
            let found = planes.add(
                stretched(normal).as_dvec3(),
                least_m.into(),
                f64::from(tolerance_m * RISE_WEIGHT) / 2.0,
            )?;
            let before = std::mem::replace(&mut shift, stretched(found.as_vec3()));
            // Any further, and it could have been squeezed out through something.
            if shift.distance(before) > 2.0 * self.thickness_m {
                return None;
            }
        }
        None
    }

    /// Where a move ends if it slides along what is in its way. Every move gains some way, so a character that
    /// is pressed into a gap comes to rest.
    fn slide(&self, from: Vec3, travel_m: Vec3, walks: bool) -> Vec3 {
        // It may start a little too near something, and is then put back by that much.
        let too_near_m = LazyCell::new(|| {
            self.around.touches(from, 0.0).iter().map(|touch| -touch.spare_m).fold(0.0, f32::max)
        });
        let end = RETRIES.into_iter().find_map(|share| {
            let (to, length_m) = (self.clear(from + travel_m * share, walks)?, travel_m.length());
            let moved =
                if walks { (to - from).reject_from_normalized(self.def.up) } else { to - from };
            let lack_m =
                (LEAST_GAIN * moved.length_squared() / share - moved.dot(travel_m)) / length_m;
            (moved.length() <= 1.5 * share * length_m + TOLERANCE_SHARE * self.def.skin_m
                && (lack_m <= 0.0 || lack_m <= *too_near_m))
                .then_some(to)
        });
        end.unwrap_or(from)
    }

    /// Moves across the ground, sliding along walls and climbing steps.
    pub(super) fn walk(&self, from: Vec3, across_m: Vec3, footing: Option<&Touch>) -> Vec3 {
        let (way, length_m) = across_m.normalize_and_length();
        let (lost_m, tolerance_m) =
            (|to: Vec3| length_m - (to - from).dot(way), TOLERANCE_SHARE * self.def.skin_m);
        let plain = self.slide(from, across_m, true);
        let stepped = footing
            .filter(|_| lost_m(plain) > tolerance_m)
            .and_then(|footing| self.step_up(from, across_m, footing));
        stepped.filter(|&to| lost_m(to) < lost_m(plain) - tolerance_m / 2.0).unwrap_or(plain)
    }

    /// Goes up, across and down again. None unless it then stands at most a step above its footing.
    fn step_up(&self, from: Vec3, across_m: Vec3, footing: &Touch) -> Option<Vec3> {
        let Character { up, step_height_m, skin_m, .. } = *self.def;
        // On an edge, its feet are below what it stands on.
        let sunk_m = self.thickness_m * (1.0 - footing.normal.dot(up));
        let raised =
            self.around.cast(from, up * (step_height_m + sunk_m)).map_or(1.0, |(share, _)| share)
                * (step_height_m + sunk_m);
        let beyond = self.slide(from + up * raised, across_m, true);
        let (to, landing) = self.drop_onto_floor(beyond, raised + skin_m)?;
        ((landing.point - footing.point).dot(up) <= step_height_m + TOUCHING_SHARE * skin_m)
            .then_some(to)
    }

    /// Where it lands within this depth, and on what. None if that is nothing to stand on.
    pub(super) fn drop_onto_floor(&self, from: Vec3, depth_m: f32) -> Option<(Vec3, Touch)> {
        let travel_m = self.def.up * -depth_m;
        let to = from + travel_m * self.around.cast(from, travel_m)?.0;
        Some((to, self.footing(to)?))
    }

    /// Moves up or down, sliding along what is steep.
    pub(super) fn rise(&self, from: Vec3, height_m: f32) -> (Vec3, Stop) {
        let travel_m = self.def.up * height_m;
        let Some((share, touch)) = self.around.cast(from, travel_m) else {
            return (from + travel_m, Stop::Nothing);
        };
        let stopped = from + travel_m * share;
        if height_m > 0.0 && self.is_floor(-touch.normal) {
            return (stopped, Stop::Ceiling);
        } else if height_m < 0.0 && self.footing(stopped).is_some() {
            return (stopped, Stop::Nothing);
        }
        let slid = self.slide(stopped, travel_m * (1.0 - share).max(BLOCKED_SHARE), false);
        match (slid - from).dot(self.def.up) / height_m {
            BLOCKED_SHARE.. => (slid, Stop::Nothing),
            _ if height_m > 0.0 => (slid, Stop::Ceiling),
            _ => (slid, Stop::Wedged(touch)),
        }
    }
}
