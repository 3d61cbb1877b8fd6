//! A moving convex shape against a mesh.
//!
//! On flat ground and in valleys, a convex shape can only touch with its corners. Following those
//! to the faces is closed-form, and cannot catch on a seam. Only a sharp ridge or an open edge
//! needs the general test.

use parry3d::shape::Triangle;

use super::facet::Facets;
use super::patch::Source;
use super::{Motion, Patches, Reach, Sweep, Touch, convex};
use crate::shape::{Edge, Facet};
use crate::{Pose, Vec3};

/// Adds a patch for each plane of the selected facets that the shape may touch.
pub(crate) fn mesh_patches(sweep: &Sweep, facets: &Facets, reach: Reach, patches: &mut Patches) {
    let mesh = &facets.motion;
    let mesh_arm = sweep.middle.distance(mesh.centre) + sweep.radius_m + sweep.travel.length();
    let travel = sweep.travel - mesh.displacement(sweep.middle + sweep.travel);
    let reach = Reach { margin_m: reach.margin_m + mesh.bulge(mesh_arm), ..reach };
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
    let stays_beyond =
        |edge: &Edge| edge.beyond(sweep.middle) + travel.dot(edge.outward).min(0.0) > ball_m;

    for facet in facets.selected() {
        let [first, second, third] = &facet.edges;
        if stays_beyond(first) | stays_beyond(second) | stays_beyond(third) {
            continue;
        }
        let height = facet.height(sweep.middle);
        if height.abs() > furthest(-facet.normal * height.signum()) {
            continue;
        }
        let is_sharp = |edge: &Edge| edge.is_sharp_for(sweep.radius_m, reach.slop_m);
        let sharp = [is_sharp(first), is_sharp(second), is_sharp(third)];
        // A face is one-sided. A shape whose middle is behind it can only reach round an edge.
        if height >= -sweep.sink_m {
            let corners = CornerTest { sweep, facet, mesh, sharp, reach };
            sweep.for_each_corner(facet.normal, |corner| {
                if let Some((touch, entry)) = corners.follow(corner) {
                    patches.add(
                        (facet.normal, corners.source(corner)),
                        touch,
                        entry,
                        0.05 * sweep.radius_m,
                    );
                }
            });
        }

        let crosses_a_sharp_edge = (facet.edges.iter().zip(sharp))
            .any(|(edge, sharp)| sharp && -edge.beyond(sweep.middle) <= furthest(edge.outward));
        if crosses_a_sharp_edge
            && facet.edges.iter().all(|edge| edge.beyond(sweep.middle) <= furthest(-edge.outward))
        {
            // Measured from the shape, so that rounding does not grow with distance from the origin.
            let [a, b, c] = facet.edges.each_ref().map(|edge| edge.start - sweep.middle);
            let triangle = Triangle::new(a, b, c);
            let triangle = Sweep::new(&triangle, Pose::from_translation(sweep.middle), mesh);
            convex::meet(
                sweep,
                &triangle,
                reach,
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
    sharp: [bool; 3],
    reach: Reach,
}

impl CornerTest<'_> {
    /// The touch of a corner on the face, and the time at which the corner comes over it.
    fn follow(&self, corner: Vec3) -> Option<(Touch, f32)> {
        let Self { sweep, facet, reach, .. } = self;
        let moved = sweep.motion.displacement(corner);
        let path = moved - self.mesh.displacement(corner + moved);
        let (gap_m, closing_m) = (facet.height(corner), -path.dot(facet.normal));
        let near = reach.total_m() + sweep.bulge_m;
        if gap_m.min(gap_m - closing_m) > near {
            return None;
        }
        let points = [corner, corner - facet.normal * gap_m];

        if gap_m < 0.0 {
            // Behind the plane. It overlaps this face only if the shape passes through the face.
            let height = facet.height(sweep.middle);
            let depth = if height < 0.0 { 0.0 } else { gap_m / (gap_m - height) };
            if self.covers(corner.lerp(sweep.middle, depth)) {
                return Some((Touch { points, gap_m, closing_m }, 0.0));
            }
            // Otherwise the face lies beyond a crest, unless the corner is running into it.
            if gap_m < -reach.margin_m || closing_m <= 0.0 {
                return None;
            }
        }

        // Most corners are over the face from the start, or never come near it.
        let [first, second, third] = &facet.edges;
        let beyond = Vec3::new(first.beyond(corner), second.beyond(corner), third.beyond(corner));
        let rates = Vec3::new(path.dot(first.outward), path.dot(second.outward), path.dot(third.outward));
        let touch = Touch { points, gap_m: gap_m.max(0.0), closing_m };
        if beyond.max_element() <= 0.0 && gap_m.abs() <= near {
            return Some((touch, 0.0));
        } else if beyond.min(beyond + rates).max_element() > near {
            return None;
        }

        // Find when the corner is both near the plane and over the face. Past a smooth edge the
        // surface goes on, so there the face can be generous.
        let mut window = Window::WHOLE;
        window.keep_below(gap_m, -closing_m, near);
        window.keep_below(-gap_m, closing_m, near);
        let mut entry = Window::WHOLE;
        for (edge, sharp) in self.sharp.into_iter().enumerate() {
            let (beyond, rate) = (beyond[edge], rates[edge]);
            window.keep_below(beyond, rate, if sharp { 0.0 } else { near });
            entry.keep_below(beyond, rate, 0.0);
            // A corner that passes under a sharp edge meets the edge or the next face, not this one.
            if sharp && beyond > 0.0 && gap_m + closing_m * beyond / rate < -reach.slop_m {
                return None;
            }
        }
        window.start().map(|_| (touch, entry.start().unwrap_or(1.0)))
    }

    fn source(&self, corner: Vec3) -> Source {
        let is_beside =
            |(edge, sharp): (&Edge, bool)| sharp && edge.beyond(corner).abs() <= self.reach.slop_m;
        let is_on_edge = self.facet.edges.iter().zip(self.sharp).any(is_beside);
        if is_on_edge { Source::edge_of(self.facet) } else { Source::Face }
    }

    fn covers(&self, point: Vec3) -> bool {
        let give = |sharp| if sharp { 0.0 } else { self.reach.slop_m };
        self.facet
            .edges
            .iter()
            .zip(self.sharp)
            .all(|(edge, sharp)| edge.beyond(point) <= give(sharp))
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
