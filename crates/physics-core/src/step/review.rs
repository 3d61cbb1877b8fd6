//! Checks a sub-step in which an impact bent a path, since its contacts were found for straight ones.
//!
//! A body has *strayed* if, with `k` its radius of gyration,
//!
//! ```text
//! (|Δv| + 2 k |Δω|) T > margin
//! ```
//!
//! Its overlaps are then measured where it ended. If one has grown by more than half the margin, the
//! sub-step is done again in two halves, each of which is checked in its turn.

use super::layout::Layout;
use super::narrow::Round;
use super::order::run_of;
use super::pairing::Pairing;
use super::pairs::Finder;
use super::placed::Scene;
use super::plan::Plan;
use crate::mass::gyration_m;
use crate::{Error, WorldParts};

#[derive(Default)]
pub(super) struct Review {
    families: Vec<usize>,
    at_rest: Plan,
}

impl Review {
    /// Whether a body that strayed from its plan has sunk into something. The scene is from after the solve.
    pub(super) fn has_sunk(
        &mut self,
        scene: Scene,
        plan: &Plan,
        finder: &mut Finder,
    ) -> Result<bool, Error> {
        let (Self { families, at_rest }, Scene { state, layout, scope, .. }) = (self, scene);
        let strayed = scope.movers.iter().filter(|&&row| has_strayed(state, layout, plan, row));
        families.clear();
        families.extend(strayed.map(|&row| layout.roles[row].family));
        families.dedup();
        if families.is_empty() {
            return Ok(false);
        }
        at_rest.rest_like(plan);
        finder.search(scene, at_rest, Round::Review(families))?;
        Ok(at_rest.found.pairings.chunk_by(|a, b| a.colliders == b.colliders).any(|now| {
            let before =
                run_of(&plan.found.pairings, now[0].colliders, |pairing| pairing.colliders);
            depth_m(now) > depth_m(before) + plan.reach.margin_m / 2.0
        }))
    }
}

fn depth_m(pairings: &[Pairing]) -> f32 {
    let touches = pairings.iter().flat_map(|pairing| &pairing.patch.touches);
    touches.map(|touch| -touch.gap_m).fold(0.0, f32::max)
}

fn has_strayed(state: &WorldParts, layout: &Layout, plan: &Plan, row: usize) -> bool {
    let (body, before) = (&state.bodies[row], plan.starts[row].motion.velocity);
    if !body.is_dynamic() || layout.roles[row].is_balanced_wheel {
        return false;
    }

    let change_mps = body.velocity.linear_mps.distance(before.linear_mps)
        + 2.0 * gyration_m(&body.mass) * body.velocity.angular_rad_s.distance(before.angular_rad_s);
    change_mps * plan.span.seconds > plan.reach.margin_m
}
