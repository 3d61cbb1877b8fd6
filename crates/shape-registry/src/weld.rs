//! Puts vertices and triangles in an order that depends only on what they are.
//!
//! Shared with `track-collision`. It is no part of the API.

/// Sorts `points` by `key`, and keeps one for each key: that which `pick` prefers. Also gives each
/// point's new index.
pub fn weld<P: Copy, K: Ord>(
    points: &[P],
    key: impl Fn(P) -> K,
    pick: impl Fn(P, P) -> P,
) -> (Vec<P>, Vec<u32>) {
    let mut order: Vec<(K, u32)> = points.iter().map(|&point| key(point)).zip(0..).collect();
    order.sort_unstable();
    let (mut welded, mut new_index) = (Vec::new(), vec![0; points.len()]);
    for equals in order.chunk_by(|a, b| a.0 == b.0) {
        for &(_, old) in equals {
            new_index[old as usize] = welded.len() as u32;
        }
        welded.extend(equals.iter().map(|&(_, old)| points[old as usize]).reduce(&pick));
    }
    (welded, new_index)
}

/// The same triangle, starting at its smallest index.
pub fn rotated([a, b, c]: [u32; 3]) -> [u32; 3] {
    [a, b, c].min([b, c, a]).min([c, a, b])
}

/// Re-indexes the triangles, starts each at its smallest index, and sorts them. Winding is kept.
pub(crate) fn reindex(triangles: &[[u32; 3]], new_index: &[u32]) -> Vec<[u32; 3]> {
    let renumbered = triangles.iter().map(|triangle| triangle.map(|old| new_index[old as usize]));
    let mut triangles: Vec<_> = renumbered.map(rotated).collect();
    triangles.sort_unstable_by_key(|&[a, b, c]| (u64::from(a) << 32 | u64::from(b), c));
    triangles
}

/// An integer that sorts as the finite number `x` does.
pub(crate) fn sort_key(x: f64) -> u64 {
    if x.is_sign_negative() { !x.to_bits() } else { x.to_bits() | 1 << 63 }
}
