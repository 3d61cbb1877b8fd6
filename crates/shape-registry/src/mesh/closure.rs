/// How the triangles of a welded mesh meet.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Closure {
    /// Some edge does not have exactly two triangles.
    Open,
    /// Watertight, but neighbours disagree on which side is out, so a signed volume means nothing.
    MixedWinding,
    /// Watertight, and each edge is run once in each direction.
    Oriented,
}

impl Closure {
    pub(super) fn of(triangles: &[[u32; 3]]) -> Self {
        // An edge is its two ends in order, and then one bit for its direction.
        let pack = |(from, to): (u32, u32)| {
            u64::from(from.min(to)) << 33 | u64::from(from.max(to)) << 1 | u64::from(from < to)
        };
        let mut edges: Vec<u64> =
            triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)].map(pack)).collect();
        edges.sort_unstable();
        let mut closure = Self::Oriented;
        for uses in edges.chunk_by(|a, b| a >> 1 == b >> 1) {
            match uses {
                [first, second] if first == second => closure = Self::MixedWinding,
                [_, _] => {}
                _ => return Self::Open,
            }
        }
        closure
    }
}
