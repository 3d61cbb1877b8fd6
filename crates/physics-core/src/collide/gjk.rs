//! The distance between the cores of two convex shapes, by Gilbert, Johnson and Keerthi's search.
//!
//! It looks for the point of `second − first` that is nearest the origin, through a simplex of up to four
//! of that set's corners. In `f64`, the direction is true even where the two all but touch.

use glam::{DMat3, DVec3};

use crate::lanes::Each;
use crate::shape::Solid;
use crate::{Pose, Vec3};

/// Only two curved sides need as many.
const MAX_STEPS: usize = 32;

/// Two cores that do not overlap.
#[derive(Clone, Copy)]
pub(super) struct Apart {
    /// From the first towards the second, in the first's frame.
    pub(super) towards: Vec3,
    /// Along that direction.
    pub(super) gap_m: f32,
    /// The nearest points, each in its own shape's frame.
    pub(super) points: [Vec3; 2],
}

pub(super) struct Search<'a> {
    solids: [&'a Solid<'a>; 2],
    axes: DMat3,
    offset: DVec3,
    /// How much of each shape is used, about its middle.
    pub(super) scales: [f32; 2],
    /// Added to the second one's place.
    pub(super) shift: Vec3,
    /// The gap that it finds is within this of the distance. Cores that are nearer count as overlapping.
    pub(super) tolerance_m: f32,
    /// It stops once it has found a gap this wide.
    pub(super) enough_m: f32,
}

#[derive(Clone, Copy, Default)]
struct Corner {
    place: DVec3,
    points: [Vec3; 2],
}

impl<'a> Search<'a> {
    pub(super) fn new(solids: [&'a Solid<'a>; 2], between: &Pose, tolerance_m: f32) -> Self {
        let (axes, offset) =
            (DMat3::from_quat(between.rotation.as_dquat()), between.translation.as_dvec3());
        Self {
            solids,
            axes,
            offset,
            scales: [1.0; 2],
            shift: Vec3::ZERO,
            tolerance_m,
            enough_m: f32::MAX,
        }
    }

    #[inline(always)]
    fn support(&self, side: usize, way: DVec3) -> Vec3 {
        let (solid, scale) = (self.solids[side], self.scales[side]);
        let point = solid.support(way.as_vec3());
        if scale == 1.0 { point } else { solid.size.middle.lerp(point, scale) }
    }

    /// The corner that is furthest against a direction.
    #[inline(always)]
    fn corner(&self, way: DVec3) -> Corner {
        let points = [self.support(0, way), self.support(1, self.axes.mul_transpose_vec3(-way))];
        let place = self.axes * points[1].as_dvec3() + (self.offset + self.shift.as_dvec3())
            - points[0].as_dvec3();
        Corner { place, points }
    }

    /// None if they overlap. `guess` is a unit direction from the first to the second.
    pub(super) fn run(&self, guess: Vec3) -> Option<Apart> {
        let tolerance = f64::from(self.tolerance_m);
        let (mut corners, mut weights, mut count) =
            ([self.corner(guess.as_dvec3()); 4], [1.0, 0.0, 0.0, 0.0], 1);
        let mut nearest = corners[0].place;
        let (mut towards, mut gap) = (guess.as_dvec3(), nearest.dot(guess.as_dvec3()));
        for _ in 0..MAX_STEPS {
            let distance = nearest.length();
            if distance <= tolerance {
                return None;
            } else if gap > f64::from(self.enough_m) {
                break;
            }
            let way = nearest * distance.recip();
            corners[count] = self.corner(way);
            let along = corners[count].place.dot(way);
            if along > gap {
                (towards, gap) = (way, along);
            }
            if distance - along <= tolerance {
                break;
            }
            let [a, b, c, d] = corners.each(|corner| corner.place);
            let (found, next) = match count {
                1 => on_segment([a, b, c, d], [0, 1]),
                2 => on_triangle([a, b, c, d], [0, 1, 2]),
                _ => on_tetrahedron([a, b, c, d])?,
            };
            if next.length_squared() >= distance * distance {
                break;
            }
            (nearest, count) = (next, 0);
            for at in (0..4).filter(|&at| found[at] > 0.0) {
                (corners[count], weights[count], count) = (corners[at], found[at], count + 1);
            }
        }
        let blend =
            |side: usize| (0..count).map(|at| corners[at].points[side] * weights[at] as f32).sum();
        (gap > 0.0).then(|| Apart {
            towards: towards.as_vec3(),
            gap_m: gap as f32,
            points: [blend(0), blend(1)],
        })
    }
}

/// Each corner's weight in the point that is nearest the origin, and that point.
type Nearest = ([f64; 4], DVec3);

#[inline(always)]
fn on_segment(places: [DVec3; 4], [i, j]: [usize; 2]) -> Nearest {
    let (side, mut weights) = (places[j] - places[i], [0.0; 4]);
    let share =
        (-places[i].dot(side) / (side.length_squared() + f64::MIN_POSITIVE)).clamp(0.0, 1.0);
    (weights[i], weights[j]) = (1.0 - share, share);
    (weights, places[i] + side * share)
}

/// The last corner is the newest, so the nearest point is never on the side opposite it.
#[inline(always)]
fn on_triangle(places: [DVec3; 4], [i, j, k]: [usize; 3]) -> Nearest {
    let (a, b, c) = (places[i], places[j], places[k]);
    let normal = (b - a).cross(c - a);
    let areas = [b.cross(c), c.cross(a), a.cross(b)].each(|area| area.dot(normal));
    if areas.iter().all(|&area| area > 0.0) {
        let (per_area, mut weights) = (normal.length_squared().recip(), [0.0; 4]);
        [weights[i], weights[j], weights[k]] = areas.each(|area| area * per_area);
        return (weights, normal * (a.dot(normal) * per_area));
    }
    nearer(on_segment(places, [i, k]), on_segment(places, [j, k]))
}

/// None if the origin is inside.
fn on_tetrahedron(places @ [a, b, c, d]: [DVec3; 4]) -> Option<Nearest> {
    let volume = (a - d).cross(b - d).dot(c - d);
    let parts = [b.cross(c), c.cross(a), a.cross(b)].each(|face| -face.dot(d) * volume);
    let mut nearest = None;
    for (part, face) in parts.into_iter().zip([[1, 2, 3], [0, 2, 3], [0, 1, 3]]) {
        if part <= 0.0 {
            let own = on_triangle(places, face);
            nearest = Some(nearest.map_or(own, |other| nearer(other, own)));
        }
    }
    nearest
}

#[inline(always)]
fn nearer(a: Nearest, b: Nearest) -> Nearest {
    if b.1.length_squared() < a.1.length_squared() { b } else { a }
}
