//! Finds the points that lie in line with a triangle, looking along X.
//!
//! The tree holds the points, not the triangles. Boxes around long thin triangles overlap, so a
//! ray would visit most of them, while boxes around points never do.

use glam::DVec3;

use crate::geometry::Bounds;

/// Testing this many points costs about as much as splitting them further.
const LEAF_POINTS: usize = 8;
/// Culling errs on the safe side by this share of the scene's size, far more than rounding.
const SLACK_SHARE: f64 = 1e-12;

/// A balanced k-d tree over Y and Z.
pub(super) struct ProbeTree {
    /// Each point with its index as given. A node's children hold the two halves of its points.
    points: Vec<(DVec3, usize)>,
    /// The root is at 1, and the children of `n` are at `2n` and `2n + 1`.
    nodes: Vec<Rectangle>,
    slack: f64,
}

#[derive(Clone, Copy, Default)]
struct Rectangle {
    centre: [f64; 2],
    half: [f64; 2],
}

/// The stretch of one direction in Y and Z that a triangle covers.
struct Slab {
    direction: [f64; 2],
    from: f64,
    to: f64,
}

impl ProbeTree {
    /// No coordinate of a point or of a later triangle may be far above `size`.
    pub(super) fn new(points: impl Iterator<Item = DVec3>, size: f64) -> Self {
        let mut points: Vec<_> = points.zip(0..).collect();
        let leaves = points.len().div_ceil(LEAF_POINTS).next_power_of_two();
        let mut nodes = vec![Rectangle::default(); 2 * leaves];
        build(&mut nodes, 1, &mut points);
        Self { points, nodes, slack: SLACK_SHARE * size }
    }

    /// Visits every point in line with the triangle, and some beside it.
    pub(super) fn visit_near(&self, face: [DVec3; 3], mut visit: impl FnMut(DVec3, usize)) {
        let [a, b, c] = face;
        let across = |from: DVec3, to: DVec3| [from.z - to.z, to.y - from.y];
        let directions = [[1.0, 0.0], [0.0, 1.0], across(a, b), across(b, c), across(c, a)];
        let slabs = directions.map(|direction @ [y, z]| {
            let [a, b, c] = face.map(|corner| y * corner.y + z * corner.z);
            let slack = self.slack * (y.abs() + z.abs());
            Slab { direction, from: a.min(b).min(c) - slack, to: a.max(b).max(c) + slack }
        });
        self.descend(1, &self.points, &slabs, &mut visit);
    }

    fn descend(
        &self,
        node: usize,
        points: &[(DVec3, usize)],
        slabs: &[Slab; 5],
        visit: &mut impl FnMut(DVec3, usize),
    ) {
        if !slabs.iter().all(|slab| slab.meets(&self.nodes[node])) {
            return;
        }
        if points.len() <= LEAF_POINTS {
            return points.iter().for_each(|&(point, index)| visit(point, index));
        }
        let (first, second) = points.split_at(points.len() / 2);
        self.descend(2 * node, first, slabs, visit);
        self.descend(2 * node + 1, second, slabs, visit);
    }
}

impl Slab {
    fn meets(&self, Rectangle { centre, half }: &Rectangle) -> bool {
        let [y, z] = self.direction;
        let (middle, reach) =
            (y * centre[0] + z * centre[1], y.abs() * half[0] + z.abs() * half[1]);
        self.from <= middle + reach && middle - reach <= self.to
    }
}

fn build(nodes: &mut [Rectangle], node: usize, points: &mut [(DVec3, usize)]) {
    let Bounds { low, high } = Bounds::of(points.iter().map(|&(point, _)| point));
    let centre = [1, 2].map(|axis| (low[axis] + high[axis]) / 2.0);
    let half = [1, 2].map(|axis| (high[axis] - low[axis]) / 2.0);
    nodes[node] = Rectangle { centre, half };
    if points.len() > LEAF_POINTS {
        let (axis, middle) = (if half[0] > half[1] { 1 } else { 2 }, points.len() / 2);
        points.select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis]));
        let (first, second) = points.split_at_mut(middle);
        build(nodes, 2 * node, first);
        build(nodes, 2 * node + 1, second);
    }
}
