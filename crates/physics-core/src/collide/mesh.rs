//! A moving convex shape against a mesh.
//!
//! On flat ground and in valleys, a convex shape can only touch with its corners. Following those
//! to the faces is closed-form, and cannot catch on a seam. Only a sharp ridge or an open edge
//! needs the general test.

use parry3d::shape::Triangle;

use super::facet::Facets;
use super::patch::Source;
use super::{Motion, Patches, Reach, Sweep, Touch, convex};
use crate::lanes::f32x4;
use crate::shape::{Edges, Facet, Solid};
use crate::{Pose, Vec3};

/// Adds a patch for each plane of the selected facets that the shape may touch.
pub(crate) fn mesh_patches(sweep: &Sweep, facets: &Facets, reach: Reach, patches: &mut Patches) {
    let mesh = &facets.motion;
    let mesh_arm = sweep.middle.distance(mesh.centre) + sweep.radius_m + sweep.travel.length();
    let travel = sweep.travel - mesh.displacement(sweep.middle + sweep.travel);
    let reach = reach.widened(mesh.bulge(mesh_arm));
    let mesh_swing = mesh.turn_rad * sweep.radius_m;
    // The furthest that the shape can get from where its middle starts, along a direction.
    let furthest = |direction: Vec3| {
        let path = travel.dot(direction).max(0.0) + sweep.swing(direction) + mesh_swing;
        sweep.extent(direction) + path + reach.total_m()
    };

    // The same for a ball around the shape, with room for a corner's path to bend. It costs far less.
    let ball_m = sweep.radius_m
        + sweep.motion.turn_rad.min(2.0) * sweep.radius_m
        + mesh_swing
        + 2.0 * sweep.bulge_m
        + reach.total_m();

    for facet in facets.selected() {
        let middle = facet.distances(sweep.middle);
        if Edges::of(middle.fast_min(middle + facet.rates(travel)).simd_gt(ball_m)).any() {
            continue;
        }
        let ([beyond @ .., height], normal) = (middle.to_array(), facet.normal());
        if height.abs() > furthest(-normal * height.signum()) {
            continue;
        }
        let sharp = facet.sharp_for(sweep.radius_m, reach.slop_m);
        // A face is one-sided. A shape whose middle is behind it can only reach round an edge.
        if height >= -sweep.sink_m {
            let corners = CornerTest { sweep, facet, mesh, middle, sharp, reach };
            sweep.for_each_corner(normal, |corner| corners.add(corner, patches));
        }

        let crosses =
            |edge: usize| sharp.has(edge) && -beyond[edge] <= furthest(facet.outward(edge));
        let reaches = |edge: usize| beyond[edge] <= furthest(-facet.outward(edge));
        if sharp.any() && (0..3).any(crosses) && (0..3).all(reaches) {
            // Measured from the shape, so that rounding does not grow with distance from the origin.
            let [a, b, c] = facet.corners().map(|corner| corner - sweep.middle);
            let triangle = Triangle::new(a, b, c);
            let triangle =
                Sweep::new(Solid::new(&triangle), Pose::from_translation(sweep.middle), mesh);
            convex::meet(
                [sweep, &triangle],
                reach,
                None,
                Source::edge_of(facet),
                |normal| facet.vet(normal),
                patches,
            );
        }
    }
}

struct CornerTest<'a> {
    sweep: &'a Sweep<'a>,
    facet: &'a Facet,
    mesh: &'a Motion,
    /// The distances of the shape's middle.
    middle: f32x4,
    sharp: Edges,
    reach: Reach,
}

impl CornerTest<'_> {
    /// Adds a corner's touch on the face, if it has one.
    fn add(&self, corner: Vec3, patches: &mut Patches) {
        let Self { sweep, facet, .. } = self;
        let moved = sweep.motion.displacement(corner);
        let path = moved - self.mesh.displacement(corner + moved);
        let (distances, rates) = (facet.distances(corner), facet.rates(path));
        let Some((gap_m, entry)) = self.follow(distances, rates) else { return };
        let points = [corner, corner - facet.normal() * distances.as_array()[3]];
        let touch = Touch { points, gap_m, closing_m: -rates.as_array()[3] };
        // A corner that is not well inside the face may be meeting it at a sharp edge.
        let is_on_edge = self.sharp.any() && Edges::of(distances.simd_gt(-self.reach.slop_m)).any();
        let source = if is_on_edge { Source::edge_of(facet) } else { Source::Face };
        patches.add((facet.normal(), source), touch, entry, 0.05 * sweep.radius_m);
    }

    /// A corner's gap, and the time at which it comes over the face. None if it will not touch.
    #[inline(always)]
    fn follow(&self, distances: f32x4, rates: f32x4) -> Option<(f32, f32)> {
        let ([beyond @ .., gap_m], [outward_m @ .., rise_m]) =
            (distances.to_array(), rates.to_array());
        let (reach, near) = (self.reach, self.reach.total_m() + self.sweep.bulge_m);
        let stays_away = distances.fast_min(distances + rates).simd_gt(near);
        if gap_m < 0.0 {
            // Behind the plane. It overlaps this face only if the shape passes through the face.
            let height = self.middle.as_array()[3];
            let depth = if height < 0.0 { 0.0 } else { gap_m / (gap_m - height) };
            if self.covers(distances + (self.middle - distances) * depth) {
                return Some((gap_m, 0.0));
            }
            // Otherwise the face lies beyond a crest, unless the corner is running into it.
            if gap_m < -reach.margin_m || rise_m >= 0.0 {
                return None;
            }
        }

        // Most corners never come near the face, or are over it from the start.
        if stays_away.any() {
            return None;
        } else if !Edges::of(distances.simd_gt(0.0)).any() && gap_m.abs() <= near {
            return Some((gap_m.max(0.0), 0.0));
        }

        // Find when the corner is both near the plane and over the face. Past a smooth edge the
        // surface goes on, so there the face can be generous.
        let mut window = Window::WHOLE;
        window.keep_below(gap_m, rise_m, near);
        window.keep_below(-gap_m, -rise_m, near);
        let mut entry = Window::WHOLE;
        for edge in 0..3 {
            let (beyond, rate, is_sharp) = (beyond[edge], outward_m[edge], self.sharp.has(edge));
            window.keep_below(beyond, rate, if is_sharp { 0.0 } else { near });
            entry.keep_below(beyond, rate, 0.0);
            // A corner that passes under a sharp edge meets the edge or the next face, not this one.
            if is_sharp && beyond > 0.0 && gap_m - rise_m * beyond / rate < -reach.slop_m {
                return None;
            }
        }
        window.start().map(|_| (gap_m.max(0.0), entry.start().unwrap_or(1.0)))
    }

    /// Whether a point with these distances is over the face. A smooth edge gives a little.
    fn covers(&self, distances: f32x4) -> bool {
        let outside = |give_m: f32| Edges::of(distances.simd_gt(give_m));
        !outside(self.reach.slop_m).any() && !outside(0.0).and(self.sharp).any()
    }
}

/// A span of the sub-step.
struct Window {
    from: f32,
    to: f32,
}

impl Window {
    const WHOLE: Self = Self { from: 0.0, to: 1.0 };

    /// Keeps the times at which `value + rate × time` is at most `limit`.
    fn keep_below(&mut self, value: f32, rate: f32, limit: f32) {
        match (value <= limit, value + rate <= limit) {
            (true, true) => {}
            (true, false) => self.to = self.to.min((limit - value) / rate),
            (false, true) => self.from = self.from.max((limit - value) / rate),
            (false, false) => self.from = f32::INFINITY,
        }
    }

    fn start(&self) -> Option<f32> {
        (self.from <= self.to).then_some(self.from)
    }
}
