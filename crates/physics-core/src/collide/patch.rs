use arrayvec::ArrayVec;

use super::Motion;
use crate::Vec3;
use crate::shape::Facet;

/// This many points span a face.
pub(crate) const MAX_TOUCHES: usize = 4;
/// Bounds the solver's work for one pair of colliders. The most urgent patches stay.
const MAX_PATCHES: usize = 16;
/// Faces within a quarter of a degree count as one plane.
pub(super) const SAME_PLANE_COSINE: f32 = 0.999_99;
/// Of a patch's width.
const LEVEL_SHARE: f32 = 0.01;

/// A point of the first shape that may meet the second.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Touch {
    /// The two points that will meet, where they are when the sub-step starts.
    pub(crate) points: [Vec3; 2],
    /// Their distance along the normal then. It is negative for an overlap.
    pub(crate) gap_m: f32,
    /// How much of it they would close, if nothing stopped them.
    pub(crate) closing_m: f32,
}

impl Touch {
    pub(crate) fn final_gap_m(&self) -> f32 {
        self.gap_m - self.closing_m
    }

    /// How much of the closing the solver must prevent.
    pub(crate) fn blocked_m(&self) -> f32 {
        self.closing_m - self.gap_m.max(0.0)
    }

    /// The fraction of the sub-step after which they meet, or 1 if they do not.
    pub(crate) fn time(&self) -> f32 {
        if self.gap_m <= 0.0 { 0.0 } else { self.gap_m / self.closing_m.max(self.gap_m) }
    }
}

/// A normal between two moving bodies. How far a pair of their points closes along it is linear in each.
pub(super) struct Approach {
    normal: Vec3,
    shift_m: f32,
    /// For each body: what it turns about, and how far a metre of arm along each axis moves along the normal.
    turns: [(Vec3, Vec3); 2],
}

impl Approach {
    #[inline]
    pub(super) fn new(normal: Vec3, first: &Motion, second: &Motion) -> Self {
        let turns = [
            (first.centre, first.swing_along(normal)),
            (second.centre, second.swing_along(normal)),
        ];
        Self { normal, shift_m: (second.shift - first.shift).dot(normal), turns }
    }

    #[inline(always)]
    pub(super) fn touch(&self, points @ [a, b]: [Vec3; 2]) -> Touch {
        let [(centre_a, per_a), (centre_b, per_b)] = self.turns;
        let closing_m = self.shift_m + (b - centre_b).dot(per_b) - (a - centre_a).dot(per_a);
        Touch { points, gap_m: (a - b).dot(self.normal), closing_m }
    }
}

/// What a manifold lies on.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Source {
    /// The inside of a mesh's face.
    Face,
    /// A sharp edge of a mesh's face, which has this normal and this middle.
    Edge { face: Vec3, middle: Vec3 },
    /// A convex shape.
    Convex,
    /// It was [kept](super::kept) from an earlier frame, with any ghost already laid.
    Kept,
}

impl Source {
    pub(super) fn edge_of(facet: &Facet) -> Self {
        Self::Edge { face: facet.normal(), middle: facet.corners().into_iter().sum::<Vec3>() / 3.0 }
    }

    /// Which source a plane with this normal keeps, of several. One that touches a face at its edge
    /// must say so, and only one that does not touch the face at all says less than its inside.
    fn rank(self, normal: Vec3) -> u8 {
        match self {
            Self::Edge { face, .. } if face.dot(normal) > SAME_PLANE_COSINE => 2,
            Self::Edge { .. } => 0,
            Self::Face | Self::Convex | Self::Kept => 1,
        }
    }
}

/// Touches on one plane: a manifold.
#[derive(Debug, Clone)]
pub(crate) struct Patch {
    /// From the second shape towards the first.
    pub(crate) normal: Vec3,
    pub(crate) touches: ArrayVec<Touch, MAX_TOUCHES>,
    pub(super) source: Source,
}

impl Patch {
    /// An empty manifold, to be filled in place.
    #[inline(always)]
    pub(crate) fn empty() -> Self {
        Self { normal: Vec3::ZERO, touches: ArrayVec::new(), source: Source::Kept }
    }

    pub(crate) fn as_kept(&self) -> Self {
        Self { source: Source::Kept, ..self.clone() }
    }

    /// Whether it could be on an edge that another solid hides.
    pub(crate) fn may_be_ghost(&self) -> bool {
        !matches!(self.source, Source::Face | Source::Kept)
    }
}

/// Gathers the touches of one pair of shapes into a patch per plane, so that the solver sees a
/// flat floor once, however many triangles it has.
#[derive(Default)]
pub(crate) struct Patches {
    /// Only the first `count` are in use. A plane is too large to be made afresh each time.
    planes: Vec<Plane>,
    count: usize,
}

/// The touches on one plane, before the best are chosen.
pub(crate) struct Plane {
    normal: Vec3,
    source: Source,
    /// Each with the time at which its face takes over.
    touches: ArrayVec<(Touch, f32), { 3 * MAX_TOUCHES }>,
}

impl Patches {
    /// Adds a touch whose face is reached at time `entry`. Of two within `same_m` of each other,
    /// the one on the earlier face stays.
    pub(super) fn add(
        &mut self,
        (normal, source): (Vec3, Source),
        touch: Touch,
        entry: f32,
        same_m: f32,
    ) {
        let is_same_plane = |plane: &&mut Plane| plane.normal.dot(normal) > SAME_PLANE_COSINE;
        let Some(plane) = self.planes[..self.count].iter_mut().find(is_same_plane) else {
            if self.count == self.planes.len() {
                self.planes.push(Plane { normal, source, touches: ArrayVec::new() });
            }
            let plane = &mut self.planes[self.count];
            (plane.normal, plane.source, self.count) = (normal, source, self.count + 1);
            plane.touches.clear();
            return plane.touches.push((touch, entry));
        };
        if source.rank(normal) > plane.source.rank(plane.normal) {
            plane.source = source;
        }
        let is_same =
            |old: &Touch| old.points[0].distance_squared(touch.points[0]) < same_m * same_m;
        match plane.touches.iter().position(|(old, _)| is_same(old)) {
            Some(at) => {
                let (old, old_entry) = plane.touches[at];
                if (entry, touch.gap_m) < (old_entry, old.gap_m) {
                    plane.touches[at] = (touch, entry);
                    if at == 0 {
                        plane.normal = normal;
                    }
                }
            }
            None => {
                if plane.touches.is_full() {
                    plane.reduce();
                }
                plane.touches.push((touch, entry));
            }
        }
    }

    /// Hands over the planes, and starts afresh.
    pub(crate) fn drain(&mut self) -> impl Iterator<Item = &mut Plane> {
        let planes = &mut self.planes[..std::mem::take(&mut self.count)];
        if planes.len() > MAX_PATCHES {
            let urgency =
                |plane: &Plane| plane.touches[plane.best(|t| -t.final_gap_m())].0.final_gap_m();
            planes.sort_by(|a, b| urgency(a).total_cmp(&urgency(b)));
        }
        planes.iter_mut().take(MAX_PATCHES)
    }
}

impl Plane {
    /// Fills an [empty](Patch::empty) manifold in place, as one is costly to move.
    #[inline]
    pub(crate) fn fill(&mut self, patch: &mut Patch) {
        self.reduce();
        (patch.normal, patch.source) = (self.normal, self.source);
        self.touches.iter().for_each(|&(touch, _)| patch.touches.push(touch));
    }

    #[cfg(feature = "rapier")]
    pub(crate) fn patch(&mut self) -> Patch {
        let mut patch = Patch::empty();
        self.fill(&mut patch);
        patch
    }

    /// Keeps the most urgent touch, and the three that span the most area with it. A gap counts
    /// against a touch: of two corners above each other, the lower one must stay.
    fn reduce(&mut self) {
        if self.touches.len() <= MAX_TOUCHES {
            return;
        }
        let urgent = self.best(|touch| -touch.final_gap_m());
        let origin = self.touches[urgent].0.points[0];
        let offset = |touch: &Touch| (touch.points[0] - origin).reject_from_normalized(self.normal);
        // Gaps that are nearly level count as level, or a resting box would keep changing corners.
        let width_m = offset(&self.touches[self.best(|t| offset(t).length_squared())].0).length();
        let level_m = self.touches[urgent].0.gap_m + LEVEL_SHARE * width_m;
        let height_m = |touch: &Touch| (touch.gap_m - level_m).max(0.0);
        let far = self.best(|touch| offset(touch).length() - height_m(touch));
        let across = offset(&self.touches[far].0).cross(self.normal).normalize_or_zero();
        let [left, right] =
            [across, -across].map(|side| self.best(|t| offset(t).dot(side) - height_m(t)));
        let mut kept = (0..).map(|at| [urgent, far, left, right].contains(&at));
        self.touches.retain(|_| kept.next() == Some(true));
    }

    fn best(&self, score: impl Fn(&Touch) -> f32) -> usize {
        let scores = self.touches.iter().map(|(touch, _)| score(touch)).enumerate();
        scores.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(at, _)| at)
    }
}
