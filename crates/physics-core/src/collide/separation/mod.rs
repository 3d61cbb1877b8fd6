//! How far apart two convex shapes are, or how deep they overlap, at any scale.
//!
//! The common pairs have a [closed form](super::closed_form), and the rest a [search](super::gjk). Shapes
//! that overlap a little are drawn apart until that search sees them. Only for a deep overlap is Parry
//! asked. Its tolerances suit metre-sized shapes, so it is given magnified ones, and its answer must beat
//! the shapes' own axes.

mod sides;

use arrayvec::ArrayVec;
use parry3d::query::details::contact_support_map_support_map;
use parry3d::shape::{SupportMap, TypedShape};

use super::axes::{Axes, nearest_edge};
use super::clip::clip;
use super::closed_form;
use super::gjk::{Apart, Search};
use super::round::true_up;
use crate::lanes::Each;
use crate::shape::Solid;
use crate::{Pose, Vec3};

/// The radius that Parry sees for the smaller shape.
const MAGNIFIED_RADIUS: f32 = 8.0;
/// As a share of that radius: how near the search gets to the true distance.
const TOLERANCE: f32 = 1e-5;
/// Likewise: shapes this far apart give the search a clear direction.
const CLEARANCE: f32 = 0.002;
/// Likewise: an overlap up to this deep is slight, and has only one way out.
const SLIGHT: f32 = 0.08;
/// Likewise: clipped points that are this much deeper than the shapes are lie on neither.
const FALSE_DEPTH: f32 = 0.01;
/// Likewise: how much a direction must gain to displace one tried earlier. Faces come first, so
/// that a box rests on exactly its face's normal.
const TIE: f32 = 2e-4;
/// Likewise: a point this near to where a round part really touches is meant to be there.
const HAIR: f32 = 0.05;
/// A shape of this many times the other's radius is too large for Parry's direction to be trusted.
const LARGE: f32 = 8.0;
/// How much of the smaller shape is used, to find the way out of a slight overlap.
const SHRUNK: f32 = 0.85;
/// How often that way may be improved.
const MAX_PULLS: usize = 4;
/// It is settled once it turns by less than a degree.
const SETTLED_COSINE: f32 = 0.999_85;
/// A cast that is still closing after this many moves is as good as there.
const MAX_CAST_MOVES: usize = 32;

/// A cast of a shape with this radius counts a gap this small as a touch.
pub(crate) fn touching_m(radius_m: f32) -> f32 {
    TIE * radius_m
}

/// Two convex shapes, seen from the first.
#[derive(Clone, Copy)]
pub(crate) struct ConvexPair<'a> {
    solids: [&'a Solid<'a>; 2],
    /// The second shape's pose.
    between: Pose,
    /// The smaller shape's radius.
    size_m: f32,
}

/// How two shapes lie.
#[derive(Clone, Copy)]
pub(crate) struct Separation {
    /// From the first towards the second, in the first's frame.
    pub(crate) towards: Vec3,
    /// Along that direction, and negative for an overlap. It never exceeds their true distance.
    pub(crate) gap_m: f32,
    /// The nearest or deepest points, each in its own shape's frame.
    pub(crate) points: [Vec3; 2],
}

impl<'a> ConvexPair<'a> {
    pub(crate) fn new(first: &'a Solid<'a>, second: &'a Solid<'a>, between: Pose) -> Self {
        Self {
            solids: [first, second],
            between,
            size_m: first.size.radius_m.min(second.size.radius_m),
        }
    }

    pub(crate) fn separation(&self) -> Separation {
        self.separation_within(f32::MAX, None)
    }

    /// The same, but of a gap that is wider than `within_m` it may show only that much. `hint` is a
    /// direction that parted them a moment ago, which saves most of the search.
    pub(crate) fn separation_within(&self, within_m: f32, hint: Option<Vec3>) -> Separation {
        if let Some(found) = closed_form::separation(self.solids, &self.between, TIE * self.size_m)
        {
            return found;
        }
        let [first, second] = self.solids;
        let guess = (self.between * second.size.middle - first.size.middle).normalize_or(Vec3::Y);
        if let Some(found) = self.on_sides(within_m, hint, guess) {
            return found;
        }
        let mut search = Search::new(self.solids, &self.between, TOLERANCE * self.size_m);
        let is_slight =
            |found: &Separation| found.gap_m + self.rounding_m() > -SLIGHT * self.size_m;
        let hinted = hint.map(|hint| self.along(hint)).filter(is_slight);
        if let Some(near) =
            hinted.filter(|hinted| hinted.gap_m + self.rounding_m() < CLEARANCE * self.size_m)
        {
            return self.improve(near, &mut search);
        }
        let guess = hinted.map_or(guess, |hinted| hinted.towards);
        search.enough_m = within_m + self.rounding_m();
        if let Some(apart) = search.run(guess) {
            return self.rounded(apart);
        }
        search.enough_m = f32::MAX;
        let is_flat = |solid: &Solid| solid.size.thickness_m <= solid.rounding_m();
        let smaller = usize::from(
            is_flat(first) || (!is_flat(second) && second.size.radius_m < first.size.radius_m),
        );
        search.scales[smaller] = SHRUNK;
        let way_out = search.run(guess).map(|apart| self.along(apart.towards));
        search.scales[smaller] = 1.0;
        let found = way_out.map(|way_out| self.improve(way_out, &mut search));
        found.filter(is_slight).unwrap_or_else(|| {
            self.improve(self.deep_way_out(found.unwrap_or_else(|| self.along(guess))), &mut search)
        })
    }

    /// Whether they share a point. It spares finding how deep they overlap.
    pub(crate) fn overlaps(&self) -> bool {
        if let Some(found) = closed_form::separation(self.solids, &self.between, TIE * self.size_m)
        {
            return found.gap_m <= 0.0;
        }
        let mut search = Search::new(self.solids, &self.between, TOLERANCE * self.size_m);
        search.enough_m = self.rounding_m();
        search
            .run(self.between.translation.normalize_or(Vec3::Y))
            .is_none_or(|apart| apart.gap_m <= self.rounding_m())
    }

    /// Pulled just clear along a direction, the cores show their points, and any better one nearby.
    fn improve(&self, mut best: Separation, search: &mut Search) -> Separation {
        for _ in 0..MAX_PULLS {
            search.shift =
                best.towards * (CLEARANCE * self.size_m - best.gap_m - self.rounding_m());
            let Some(apart) = search.run(best.towards) else { break };
            let pulled = self
                .rounded(Apart { gap_m: apart.gap_m - search.shift.dot(apart.towards), ..apart });
            let gain_m = pulled.gap_m - best.gap_m;
            best = if gain_m > 0.0 { pulled } else { Separation { points: pulled.points, ..best } };
            // Pulled along nearly the best direction, they show that direction itself.
            if gain_m < TIE * self.size_m
                || pulled.towards.dot(search.shift.normalize()) > SETTLED_COSINE
            {
                break;
            }
        }
        best
    }

    /// The best of a guess, Parry's direction and the shapes' own axes.
    fn deep_way_out(&self, guess: Separation) -> Separation {
        let scale = MAGNIFIED_RADIUS / self.size_m;
        let [first, second] = self.solids.each(|solid| Magnified { solid, scale });
        let between = Pose::from_parts(self.between.translation * scale, self.between.rotation);
        let found = contact_support_map_support_map(&between, &first, &second, f32::MAX);
        let parry = found.and_then(|found| found.normal1.try_normalize());
        let axes = self
            .axes(parry.unwrap_or(guess.towards), self.long_edge())
            .flat_map(|axis| [axis, -axis]);
        let rivals = axes.chain(parry).map(|axis| self.along(axis)).chain([guess]);
        let better = |best: Separation, next: Separation| {
            if next.gap_m > best.gap_m + TIE * self.size_m { next } else { best }
        };
        rivals.reduce(better).unwrap_or(guess)
    }

    /// When the second shape is first `depth_m` into the first, if moved by `travel`: from 0 to 1.
    pub(crate) fn cast(mut self, travel: Vec3, depth_m: f32) -> Option<(f32, Separation)> {
        let (start, mut fraction) = (self.between, 0.0);
        let mut found = self.separation();
        for _ in 0..MAX_CAST_MOVES {
            let (gap_m, closing_m) = (found.gap_m + depth_m, -travel.dot(found.towards));
            if gap_m <= touching_m(self.size_m) {
                break;
            } else if closing_m * (1.0 - fraction) < gap_m {
                return None;
            }
            fraction += gap_m / closing_m;
            self.between = start.append_translation(travel * fraction);
            found = self.separation();
        }
        Some((fraction.min(1.0), found))
    }

    /// Visits pairs of points that face each other, each in its shape's frame: the corners of the area
    /// that two faces or edges share, and the separation's own. A point on a round part is moved to
    /// where its normal is `outward`, so it does not go round with a shape that has rolled.
    #[inline]
    pub(crate) fn for_facing_points(
        &self,
        separation: &Separation,
        outward: [Vec3; 2],
        mut visit: impl FnMut([Vec3; 2]),
    ) {
        let (solids, back) = (self.solids, self.between.inverse());
        let normals = [separation.towards, back.rotation * -separation.towards];
        // On a curve the search can end well to one side, though its direction is true.
        let nearest =
            [0, 1].each(|side| true_up(solids[side], separation.points[side], normals[side]));
        let hair_m = HAIR * self.size_m;
        let mut visit = |points: [Vec3; 2]| {
            visit([0, 1].each(|side| {
                let trued = |normal| true_up(solids[side], points[side], normal);
                let is_nearest =
                    trued(normals[side]).distance_squared(points[side]) < hair_m * hair_m;
                if is_nearest { trued(outward[side]) } else { points[side] }
            }));
        };
        if solids.iter().all(|solid| !matches!(solid.typed, TypedShape::Ball(_))) {
            let rounding = [0, 1].each(|side| normals[side] * solids[side].rounding_m());
            // Features that meet edge-on can clip to points far from either shape.
            let deepest_m = separation.gap_m + self.rounding_m() - FALSE_DEPTH * self.size_m;
            clip(solids, &self.between, separation.towards, nearest, &mut |[ours, theirs]| {
                if (theirs - ours).dot(separation.towards) >= deepest_m {
                    visit([ours + rounding[0], back * theirs + rounding[1]]);
                }
            });
        }
        visit(nearest);
    }

    fn rounding_m(&self) -> f32 {
        self.solids[0].rounding_m() + self.solids[1].rounding_m()
    }

    /// From how their cores lie.
    fn rounded(&self, Apart { towards, gap_m, points }: Apart) -> Separation {
        let normals = [towards, self.between.rotation.inverse() * -towards];
        let points =
            [0, 1].each(|side| points[side] + normals[side] * self.solids[side].rounding_m());
        Separation { towards, gap_m: gap_m - self.rounding_m(), points }
    }

    fn along(&self, towards: Vec3) -> Separation {
        let points = [
            self.solids[0].support(towards),
            self.solids[1].support(self.between.rotation.inverse() * -towards),
        ];
        self.rounded(Apart {
            towards,
            gap_m: (self.between * points[1] - points[0]).dot(towards),
            points,
        })
    }

    /// The edge of a far larger shape that is nearest the other: the way from it to the other's
    /// middle, and its direction. A direction that is a hair off square to a long edge shows a gap
    /// that is wrong by that hair times the edge's length.
    fn long_edge(&self) -> Option<[Vec3; 2]> {
        let sizes = self.solids.each(|solid| solid.size);
        let large = sizes.iter().position(|size| size.radius_m > LARGE * self.size_m)?;
        let frames = [Pose::IDENTITY, self.between];
        let middle =
            frames[large].inverse_transform_point(frames[1 - large] * sizes[1 - large].middle);
        let (point, along) = nearest_edge(self.solids[large].shape, middle)?;
        Some(
            [(middle - point).reject_from_normalized(along), along]
                .each(|way| frames[large].rotation * way),
        )
    }

    /// The shapes' faces, and then the directions across their edges.
    fn axes(&self, guess: Vec3, long_edge: Option<[Vec3; 2]>) -> impl Iterator<Item = Vec3> {
        let ([a, b], back) = (self.solids.each(|solid| solid.size.middle), self.between.inverse());
        let first = Axes::of(self.solids[0].shape, guess, self.between * b);
        let second = Axes::of(self.solids[1].shape, back.rotation * -guess, back * a)
            .turned(self.between.rotation);
        let edges = [first.edges, second.edges].each(|edges| match long_edge {
            Some([_, along]) if edges.is_empty() => ArrayVec::from_iter([along]),
            _ => edges,
        });
        let [ours, theirs] = edges;
        let across =
            ours.into_iter().flat_map(move |a| theirs.clone().into_iter().map(move |b| a.cross(b)));
        let square = long_edge
            .into_iter()
            .flat_map(move |[away, along]| [away, guess.reject_from_normalized(along)]);
        first
            .faces
            .into_iter()
            .chain(second.faces)
            .chain(across)
            .chain(square)
            .filter_map(Vec3::try_normalize)
    }
}

/// A shape's core, as Parry sees it.
struct Magnified<'a> {
    solid: &'a Solid<'a>,
    scale: f32,
}

impl SupportMap for Magnified<'_> {
    fn local_support_point(&self, direction: Vec3) -> Vec3 {
        self.solid.support(direction) * self.scale
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;
    use crate::{Quat, Shape, WheelDef};

    /// The widest gap over a dense spiral of directions, which is a little under the true one.
    fn brute_force(pair: &ConvexPair) -> f32 {
        let gaps = (0..4000u16).map(|step| {
            let (y, (sin, cos)) =
                (1.0 - f32::from(step) / 2000.0, libm::sincosf(f32::from(step) * 2.399_963));
            pair.along(Vec3::new(cos, 0.0, sin) * (1.0 - y * y).sqrt() + Vec3::Y * y).gap_m
        });
        gaps.fold(f32::MIN, f32::max)
    }

    fn shape(kind: u8, size_m: f32) -> Shape {
        match kind {
            0 => Shape::ball(size_m),
            1 => Shape::cuboid(Vec3::new(2.0, 1.0, 3.0) * size_m),
            2 => Shape::cylinder(size_m, 0.75 * size_m),
            3 => Shape::capsule(0.5 * size_m, size_m),
            _ => WheelDef::polygon(7, size_m, size_m).map(|wheel| wheel.collider.shape),
        }
        .unwrap()
    }

    proptest! {
        #![proptest_config(Config { cases: 1500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn a_small_shape_is_no_deeper_in_a_large_box_or_hull_than_it_was_pushed(
            kinds in (0..5u8, prop::sample::select(vec![1u8, 4])),
            large_m in prop::sample::select(vec![0.3f32, 1.0, 5.0]),
            turn in [-3.0..3.0f32, -3.0..3.0f32, -3.0..3.0f32],
            way in [-1.0..1.0f32, -1.0..1.0f32, -1.0..1.0f32],
            push_m in 0.0..0.001f32,
        ) {
            let (small, large) = (shape(kinds.0, 0.01), shape(kinds.1, large_m));
            let away = Vec3::from(way).normalize();
            let far = Pose::from_parts(away * 4.0 * large_m, Quat::from_scaled_axis(turn.into()));
            let (small, large) = (small.solid(), large.solid());
            let mut pair = ConvexPair::new(&small, &large, far);
            let (fraction, _) = pair.cast(-far.translation, 0.0).unwrap();
            pair.between.translation = far.translation * (1.0 - fraction) - away * push_m;
            // Half of a toy's slop is where an overlap starts to deflect things.
            prop_assert!(pair.separation().gap_m >= -push_m - 0.000_25, "{}", pair.separation().gap_m);
        }

        #[test]
        fn no_direction_shows_a_wider_gap_at_any_scale(
            kinds in [0..5u8, 0..5u8],
            size_m in prop::sample::select(vec![0.001f32, 0.016, 1.0, 40.0]),
            turn in [-3.0..3.0f32, -3.0..3.0f32, -3.0..3.0f32],
            way in [-1.0..1.0f32, -1.0..1.0f32, -1.0..1.0f32],
            gap in -0.2..0.2f32,
        ) {
            let [a, b] = kinds.map(|kind| shape(kind, size_m));
            let far = Pose::from_parts(Vec3::from(way).normalize() * 9.0 * size_m, Quat::from_scaled_axis(turn.into()));
            let (a, b) = (a.solid(), b.solid());
            let mut pair = ConvexPair::new(&a, &b, far);
            let (fraction, _) = pair.cast(-far.translation, 0.0).unwrap();
            pair.between.translation *= 1.0 - fraction + gap / 9.0;

            let found = pair.separation();
            prop_assert!(found.gap_m >= brute_force(&pair) - 0.002 * size_m);
            prop_assert!(found.gap_m * gap >= -1e-4 * size_m, "the cast stopped in the wrong place");
            let between_points = pair.between * found.points[1] - found.points[0];
            prop_assert!(between_points.distance(found.towards * found.gap_m) < 0.05 * size_m);
            let hinted = pair.separation_within(f32::MAX, Some(found.towards));
            prop_assert!((hinted.gap_m - found.gap_m).abs() < 0.002 * size_m);
        }
    }
}
