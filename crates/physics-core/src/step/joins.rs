//! Removes ghost impacts at flush joins between solids.
//!
//! A shape that slides from one solid onto the next finds that one's edge in its way, though the edge
//! is buried in the floor. Each collider's manifolds are therefore compared with the planes that hold
//! it up, and [levelled](crate::collide::level) where
//!
//! ```text
//! the points of the other solid lie no more than the slop in front of such a plane
//! ```

use super::pairing::Pairing;
use crate::collide::{Floor, Reach, Sweep, level};

/// Bounds the work for a collider that touches very many others.
const MAX_FLOORS: usize = 8;

/// `sweep` gives each of the two colliders of the pairing with this index.
pub(super) fn level_joins<'a>(
    pairings: &mut [Pairing],
    sweep: impl Fn(usize, usize) -> &'a Sweep<'a>,
    is_dynamic: impl Fn(usize) -> bool,
    reach: Reach,
) {
    if pairings.iter().all(|pairing| !pairing.patch.may_be_ghost()) {
        return;
    }
    let outer = pairings.iter().enumerate().filter(|(_, pairing)| !pairing.is_inner);
    let sides = outer.flat_map(|(at, pairing)| {
        (0..=usize::from(is_dynamic(pairing.bodies[1])))
            .map(move |side| (pairing.colliders[side], at, side))
    });
    let mut sides = Vec::from_iter(sides);
    sides.sort_unstable();
    let mut floors = Vec::new();
    for own in sides.chunk_by(|a, b| a.0 == b.0).filter(|own| own.len() > 1) {
        floors.clear();
        let holding = own.iter().filter_map(|&(_, at, side)| {
            Some((pairings[at].colliders[1 - side], Floor::of(&pairings[at].patch, side, reach)?))
        });
        floors.extend(holding.take(MAX_FLOORS));
        for &(_, at, side) in own {
            let Pairing { colliders, patch, .. } = &mut pairings[at];
            for (_, floor) in floors.iter().filter(|(under, _)| *under != colliders[1 - side]) {
                level(patch, side, [sweep(at, side), sweep(at, 1 - side)], floor, reach);
            }
        }
    }
}
