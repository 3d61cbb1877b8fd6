//! How far apart two convex shapes are, or how deep they overlap, at any scale.
//!
//! Parry's search has tolerances that suit metre-sized shapes: it has called a tyre's 0.1 mm
//! overlap a centimetre, and missed a roller's 3 mm. So it is given magnified shapes. And as the
//! gap along any one direction is easy to measure, its answer is checked, and must beat the
//! shapes' own axes.

use arrayvec::ArrayVec;
use parry3d::query::ContactManifold;
use parry3d::query::details::contact_support_map_support_map;
use parry3d::shape::{PolygonalFeature, PolygonalFeatureMap, Shape, SupportMap};

use super::axes::{Axes, nearest_edge};
use super::round::true_up;
use crate::{Pose, Vec3};

/// The radius that Parry sees for the smaller shape.
const MAGNIFIED_RADIUS: f32 = 8.0;
/// As a share of that radius: shapes this far apart give Parry a clear direction.
const CLEARANCE: f32 = 0.01;
/// Likewise: how much a direction must gain to displace one tried earlier. Faces come first, so
/// that a box rests on exactly its face's normal.
const TIE: f32 = 2e-4;
/// Likewise: a point this near to where a round part really touches is meant to be there.
const HAIR: f32 = 0.05;
/// A shape of this many times the other's radius is too large for Parry's direction to be trusted.
const LARGE: f32 = 8.0;
/// A cast that is still closing after this many moves is as good as there.
const MAX_CAST_MOVES: usize = 32;

/// Two convex shapes, seen from the first.
#[derive(Clone, Copy)]
pub(crate) struct ConvexPair<'a> {
    shapes: [&'a dyn Shape; 2],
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
    pub(crate) fn new(first: &'a dyn Shape, second: &'a dyn Shape, between: Pose) -> Self {
        let [a, b] = [first, second].map(|shape| shape.compute_local_bounding_sphere().radius);
        // A ray is a ball of no size.
        let size_m = if a.min(b) > 0.0 { a.min(b) } else { a.max(b) };
        Self { shapes: [first, second], between, size_m }
    }

    pub(crate) fn separation(&self) -> Separation {
        let (clearance_m, tie_m) = (CLEARANCE * self.size_m, TIE * self.size_m);
        let rounding_m: f32 = self.shapes.iter().map(|&shape| Core::of(shape).radius_m).sum();
        let guess = self.search(Vec3::ZERO);
        let mut best =
            guess.unwrap_or_else(|| self.along(self.between.translation.normalize_or(Vec3::Y)));
        let reported = self.between * best.points[1] - best.points[0];
        let reported_m = reported.length().copysign(reported.dot(best.towards));
        if guess.is_some()
            && best.gap_m + rounding_m > clearance_m
            && reported_m - best.gap_m < tie_m
        {
            return best;
        }
        let long_edge = self.long_edge();
        let rival = self
            .axes(best.towards, long_edge)
            .flat_map(|axis| [axis, -axis])
            .map(|axis| self.along(axis));
        let better = |best: Separation, next: Separation| {
            if next.gap_m > best.gap_m + tie_m { next } else { best }
        };
        best = rival.reduce(better).map_or(best, |rival| better(rival, best));

        // Pulled just clear along that direction, they show their points, and any better one nearby.
        let pulled = self.search(best.towards * (clearance_m - best.gap_m - rounding_m).max(0.0));
        pulled.map_or(best, |pulled| {
            let square = long_edge.and_then(|[_, along]| {
                pulled.towards.reject_from_normalized(along).try_normalize()
            });
            let found = [pulled].into_iter().chain(square.map(|towards| self.along(towards)));
            Separation { points: pulled.points, ..found.fold(best, better) }
        })
    }

    /// When the second shape first touches the first, if moved by `travel`: from 0 to 1.
    pub(crate) fn cast(mut self, travel: Vec3) -> Option<(f32, Separation)> {
        let (start, mut fraction) = (self.between, 0.0);
        let mut found = self.separation();
        for _ in 0..MAX_CAST_MOVES {
            if found.gap_m <= TIE * self.size_m {
                break;
            }
            let closing_m = -travel.dot(found.towards);
            if closing_m * (1.0 - fraction) < found.gap_m {
                return None;
            }
            fraction += found.gap_m / closing_m;
            self.between = start.append_translation(travel * fraction);
            found = self.separation();
        }
        Some((fraction.min(1.0), found))
    }

    /// Pairs of points that face each other, each in its shape's frame: the corners of the area
    /// that two faces or edges share, and the separation's own. A point on a round part is moved to
    /// where its normal is `outward`, so it does not go round with a shape that has rolled.
    pub(crate) fn facing_points(
        &self,
        separation: &Separation,
        outward: [Vec3; 2],
    ) -> impl Iterator<Item = [Vec3; 2]> + use<'a> {
        let (shapes, back) = (self.shapes, self.between.inverse());
        let normals = [separation.towards, back.rotation * -separation.towards];
        let cores = self.shapes.map(Core::of);
        // On a curve the search can end well to one side, though its direction is true.
        let nearest =
            [0, 1].map(|side| true_up(shapes[side], separation.points[side], normals[side]));
        let features = [0, 1].map(|side| {
            let mut feature = PolygonalFeature::default();
            cores[side].shape?.local_support_feature_toward(
                normals[side],
                nearest[side],
                &mut feature,
            );
            Some(feature)
        });
        let mut clipped = ContactManifold::<(), ()>::new();
        if let [Some(a), Some(b)] = &features {
            PolygonalFeature::contacts(
                &self.between,
                &back,
                normals[0],
                normals[1],
                a,
                b,
                &mut clipped,
                false,
            );
        }
        let rounding = [0, 1].map(|side| normals[side] * cores[side].radius_m);
        // Features that meet edge-on can clip to points far from either shape.
        let deepest_m =
            separation.gap_m + cores[0].radius_m + cores[1].radius_m - CLEARANCE * self.size_m;
        let hair_m = HAIR * self.size_m;
        let corners = clipped.points.into_iter().filter(move |point| point.dist >= deepest_m);
        corners
            .map(move |p| [p.local_p1 + rounding[0], p.local_p2 + rounding[1]])
            .chain([nearest])
            .map(move |points| {
                [0, 1].map(|side| {
                    let trued = |normal| true_up(shapes[side], points[side], normal);
                    let is_nearest = trued(normals[side]).distance(points[side]) < hair_m;
                    if is_nearest { trued(outward[side]) } else { points[side] }
                })
            })
    }

    fn along(&self, towards: Vec3) -> Separation {
        let directions = [towards, self.between.rotation.inverse() * -towards];
        let points = [0, 1].map(|side| {
            let shape = self.shapes[side].as_support_map();
            shape.map_or(Vec3::ZERO, |shape| shape.local_support_point(directions[side]))
        });
        Separation { towards, gap_m: (self.between * points[1] - points[0]).dot(towards), points }
    }

    /// Parry's direction and points, with the second shape moved by `shift`.
    fn search(&self, shift: Vec3) -> Option<Separation> {
        let scale = MAGNIFIED_RADIUS / self.size_m;
        let [first, second] = self.shapes.map(|shape| Core { scale, ..Core::of(shape) });
        let between =
            Pose::from_parts((self.between.translation + shift) * scale, self.between.rotation);
        let found = contact_support_map_support_map(&between, &first, &second, f32::MAX)?;
        let points = [
            found.point1 / scale + found.normal1 * first.radius_m,
            found.point2 / scale + found.normal2 * second.radius_m,
        ];
        let separation = Separation { points, ..self.along(found.normal1.try_normalize()?) };
        (points[0] + points[1]).is_finite().then_some(separation)
    }

    /// The edge of a far larger shape that is nearest the other: the way from it to the other's
    /// middle, and its direction. A direction that is a hair off square to a long edge shows a gap
    /// that is wrong by that hair times the edge's length.
    fn long_edge(&self) -> Option<[Vec3; 2]> {
        let spheres = self.shapes.map(|shape| shape.compute_local_bounding_sphere());
        let large = spheres.iter().position(|sphere| sphere.radius > LARGE * self.size_m)?;
        let frames = [Pose::IDENTITY, self.between];
        let middle =
            frames[large].inverse_transform_point(frames[1 - large] * spheres[1 - large].center);
        let (point, along) = nearest_edge(self.shapes[large], middle)?;
        Some(
            [(middle - point).reject_from_normalized(along), along]
                .map(|way| frames[large].rotation * way),
        )
    }

    /// The shapes' faces, and then the directions across their edges.
    fn axes(&self, guess: Vec3, long_edge: Option<[Vec3; 2]>) -> impl Iterator<Item = Vec3> {
        let ([a, b], back) = (
            self.shapes.map(|shape| shape.compute_local_bounding_sphere().center),
            self.between.inverse(),
        );
        let first = Axes::of(self.shapes[0], guess, self.between * b);
        let second = Axes::of(self.shapes[1], back.rotation * -guess, back * a)
            .turned(self.between.rotation);
        let edges = [first.edges, second.edges].map(|edges| match long_edge {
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

/// A shape without its rounding, on which Parry's search is exact: a capsule's is a segment, and
/// a ball's a point.
#[derive(Clone, Copy)]
struct Core<'a> {
    shape: Option<&'a dyn PolygonalFeatureMap>,
    radius_m: f32,
    scale: f32,
}

impl<'a> Core<'a> {
    fn of(shape: &'a dyn Shape) -> Self {
        match shape.as_polygonal_feature_map() {
            Some((core, radius_m)) => Self { shape: Some(core), radius_m, scale: 1.0 },
            None => Self {
                shape: None,
                radius_m: shape.as_ball().map_or(0.0, |b| b.radius),
                scale: 1.0,
            },
        }
    }
}

impl SupportMap for Core<'_> {
    fn local_support_point(&self, direction: Vec3) -> Vec3 {
        self.shape.map_or(Vec3::ZERO, |shape| shape.local_support_point(direction) * self.scale)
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
            let mut pair = ConvexPair::new(&**small.parry(), &**large.parry(), far);
            let (fraction, _) = pair.cast(-far.translation).unwrap();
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
            let mut pair = ConvexPair::new(&**a.parry(), &**b.parry(), far);
            let (fraction, _) = pair.cast(-far.translation).unwrap();
            pair.between.translation *= 1.0 - fraction + gap / 9.0;

            let found = pair.separation();
            prop_assert!(found.gap_m >= brute_force(&pair) - 0.002 * size_m);
            prop_assert!(found.gap_m * gap >= -1e-4 * size_m, "the cast stopped in the wrong place");
            let between_points = pair.between * found.points[1] - found.points[0];
            prop_assert!(between_points.distance(found.towards * found.gap_m) < 0.05 * size_m);
        }
    }
}
