//! Moves the bodies through one sub-step, island by island.
//!
//! It is a leapfrog integrator. A *kick* changes the velocities, by the forces and then by the impulses
//! that contacts and joints need. A *drift* moves the bodies freely. For `n` iterations of `h`:
//!
//! ```text
//! kick h/2,  drift h,  kick h,  drift h,  …,  drift h,  kick h/2
//! ```
//!
//! Each kick but the last makes the coming drift end with the contacts and joints intact. The last
//! makes them hold at that instant. This is RATTLE: free flight is exact, and energy does not drift.
//!
//! | File | Holds |
//! |---|---|
//! | `island`, `unknowns`, `passes` | What is solved together, and until when |
//! | `bodies`, `rotation` | Masses, wheels and their motors, and the drift |
//! | `contacts`, `row`, `friction`, `sharing` | Contacts |
//! | `joints`, `tree`, `joint`, `axis` | Joints, with their motors and limits |
//! | `bounce`, `separate` | Restitution before a kick, and the removal of overlaps after the last |

mod axis;
mod bodies;
mod bounce;
mod contacts;
mod friction;
mod island;
mod joint;
mod joints;
mod passes;
mod rotation;
mod row;
mod separate;
mod sharing;
mod tree;
mod unknowns;

use super::clock::Span;
use super::constraint::Constraint;
use super::layout::Layout;
use super::plan::Plan;
use super::sets::Sets;
use crate::{Error, WorldParts};
use island::{Island, Members};

#[derive(Default)]
pub(super) struct Solver {
    island: Island,
}

impl Solver {
    /// How many passes it has made.
    pub(super) fn passes(&self) -> u32 {
        self.island.passes.count
    }

    /// Moves the layout's bodies, and gives each constraint its impulses.
    pub(super) fn solve(
        &mut self,
        state: &mut WorldParts,
        layout: &Layout,
        plan: &Plan,
        constraints: &mut [Constraint],
    ) -> Result<(), Error> {
        let mut sets = Sets::new(state.bodies.len());
        let is_dynamic = |row: usize| state.bodies[row].is_dynamic();
        for bodies in constraints
            .iter()
            .map(|constraint| constraint.pairing.bodies)
            .filter(|bodies| is_dynamic(bodies[1]))
        {
            sets.join(bodies.map(|row| layout.roles[row].assembly));
        }
        let mut island_of = |row: usize| sets.first(layout.roles[row].assembly);
        let rigids = layout
            .movers
            .iter()
            .filter(|&&row| is_dynamic(row) && !layout.roles[row].is_balanced_wheel);
        let rows = sorted(rigids.map(|&row| (island_of(row), row)));
        let links = layout.links.iter().enumerate().map(|(at, link)| {
            (island_of(link.bodies[usize::from(is_dynamic(link.bodies[1]))]), at)
        });
        let links = sorted(links);
        // What cannot yield has the last word in each pass, so nothing is pressed through it.
        let pairs = constraints.iter().map(|constraint| constraint.pairing.bodies).enumerate();
        let contacts = sorted(pairs.map(|(at, [a, b])| (island_of(a), (!is_dynamic(b), at))));

        let (mut links, mut contacts) = (&links[..], &contacts[..]);
        for rows in rows.chunk_by(|a, b| a.0 == b.0) {
            let members = Members {
                rows: rows.iter().map(|&(_, row)| row),
                constraints: take(&mut contacts, rows[0].0).map(|&(_, at)| at),
                links: take(&mut links, rows[0].0).map(|&at| &layout.links[at]),
            };
            self.island.load((state, layout, plan), constraints, members);
            advance(&mut self.island, plan.span);
            self.island.store(state, layout, constraints);
        }
        for &row in &layout.movers {
            state.bodies[row]
                .finish_sub_step(plan.span.seconds, &plan.motions[row])
                .ok_or(Error::Diverged(state.bodies.id_at(row)))?;
        }
        Ok(())
    }
}

fn advance(island: &mut Island, span: Span) {
    let h = span.iteration_s();
    let can_bounce = island.contacts.manifolds.iter().any(|manifold| manifold.restitution > 0.0);
    for iteration in 0..span.iterations {
        // The first half of the first kick ended the last sub-step.
        let past_s = if iteration == 0 { 0.0 } else { h / 2.0 };
        if iteration > 0 || !island.joints.is_empty() {
            island.follow(h);
        }
        island.joints.aim(&island.bodies, &island.now, h, past_s + h / 2.0);
        island.contacts.follow_surfaces(&island.bodies, &island.now, h / 2.0);
        if can_bounce {
            island.bodies.accelerate(&mut island.now, past_s);
            bounce::bounce(island, h);
        }
        island
            .bodies
            .accelerate(&mut island.now, if can_bounce { h / 2.0 } else { past_s + h / 2.0 });
        island.contacts.allow_closing(island.resting_m, h);
        island.kick(past_s + h / 2.0, h);
        island.bodies.drift(&mut island.now, h);
    }
    island.follow(h);
    island.joints.hold(&island.bodies, h / 2.0);
    island.contacts.follow_surfaces(&island.bodies, &island.now, 0.0);
    island.contacts.hold_loaded(&island.now);
    island.bodies.accelerate(&mut island.now, h / 2.0);
    island.kick(h / 2.0, h);
    separate::separate(island, span.seconds);
}

fn sorted<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    items.sort_unstable();
    items
}

/// Takes an island's items off the front of a list that is sorted by island.
fn take<'a, T>(
    list: &mut &'a [(usize, T)],
    island: usize,
) -> impl Iterator<Item = &'a T> + use<'a, T> {
    let (own, rest) = list.split_at(list.iter().take_while(|item| item.0 == island).count());
    *list = rest;
    own.iter().map(|item| &item.1)
}
