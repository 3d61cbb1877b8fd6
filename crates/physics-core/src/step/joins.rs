//! Removes ghost impacts at flush joins between solids.
//!
//! A shape that slides from one solid onto the next finds that one's edge in its way, though the edge
//! is buried in the floor. Each collider's manifolds are therefore compared with the planes that hold
//! it up, and [levelled](crate::collide::level) where
//!
//! ```text
//! the points of the other solid lie no more than the slop in front of such a plane
//! ```
//!
//! The buried side of the next solid looks like such a plane too. But it lies wholly behind the true
//! floor, and the true floor not behind it, which tells them apart.

use super::pairing::Pairing;
use crate::ColliderId;
use crate::collide::{Floor, Reach, Sweep, level};

/// Bounds the work for a collider that touches very many others.
const MAX_FLOORS: usize = 8;

/// A plane that one collider bears on.
struct Support {
    floor: Floor,
    /// The solid that it belongs to. None if it is shared by several.
    solid: Option<ColliderId>,
    /// One bit for each other plane that leaves some of its points exposed.
    clear_of: u8,
}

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
    let (mut supports, mut bearing) = (Vec::<Support>::new(), Vec::new());
    for own in sides.chunk_by(|a, b| a.0 == b.0).filter(|own| own.len() > 1) {
        supports.clear();
        bearing.clear();
        for &(_, at, side) in own {
            let Pairing { colliders, patch, .. } = &pairings[at];
            let Some(floor) = Floor::of(patch, side, sweep(at, 1 - side), reach) else { continue };
            let solid = Some(colliders[1 - side]);
            let same = supports.iter().position(|old| old.floor.is_level_with(&floor, reach));
            match same {
                Some(plane) => {
                    supports[plane].solid = solid.filter(|_| supports[plane].solid == solid)
                }
                None if supports.len() < MAX_FLOORS => {
                    supports.push(Support { floor, solid, clear_of: 0 })
                }
                None => continue,
            }
            bearing.push((same.unwrap_or(supports.len() - 1), at, side));
        }
        for &(plane, at, side) in &bearing {
            for other in 0..supports.len() {
                let is_clear = !supports[other].floor.buries(&pairings[at].patch, side, reach);
                supports[plane].clear_of |= u8::from(is_clear) << other;
            }
        }
        let is_clear = |plane: usize, of: usize| supports[plane].clear_of >> of & 1 == 1;
        let is_buried = |plane| {
            (0..supports.len()).any(|other| !is_clear(plane, other) && is_clear(other, plane))
        };
        for (_, Support { floor, solid, .. }) in
            supports.iter().enumerate().filter(|&(plane, _)| !is_buried(plane))
        {
            for &(_, at, side) in own {
                let Pairing { colliders, patch, .. } = &mut pairings[at];
                if *solid != Some(colliders[1 - side]) {
                    level(patch, side, [sweep(at, side), sweep(at, 1 - side)], floor, reach);
                }
            }
        }
    }
}
