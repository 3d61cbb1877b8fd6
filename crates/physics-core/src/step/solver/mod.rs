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
//! | `islands`, `batch`, `unknowns`, `passes` | What is solved together, and until when |
//! | `bodies`, `wheels`, `struts`, `rotation` | Masses, wheels with their motors and suspension, and the drift |
//! | `bundle`, `follow`, `contacts`, `row`, `guides`, `friction`, `sharing` | Contacts |
//! | `joints/` | Joints, with their motors, limits and springs |
//! | `bounce`, `separate` | Restitution before a kick, and the removal of overlaps after the last |

mod batch;
mod bodies;
mod bounce;
mod bundle;
mod contacts;
mod follow;
mod friction;
mod guides;
mod islands;
mod joints;
mod passes;
mod rotation;
mod row;
mod separate;
mod sharing;
mod struts;
mod unknowns;
mod wheels;

use super::clock::Span;
use super::constraint::Constraint;
use super::layout::{Layout, Scope};
use super::plan::Plan;
use crate::{Error, WorldParts};
use batch::{Batch, Kick};
use islands::Islands;

#[derive(Default)]
pub(super) struct Solver {
    islands: Islands,
    batch: Batch,
}

impl Solver {
    /// Moves the scope's bodies, and gives each constraint its impulses. Returns how many passes it made.
    pub(super) fn solve(
        &mut self,
        state: &mut WorldParts,
        (layout, scope): (&Layout, &Scope),
        plan: &Plan,
        constraints: &mut [Constraint],
    ) -> Result<u32, Error> {
        let Self { islands, batch } = self;
        islands.find(state, (layout, scope), &plan.found.pairings, constraints);
        batch.passes.count = 0;
        for (class, members) in islands.batches() {
            batch.load((state, layout, plan), constraints, (class, &members));
            advance(batch, plan.span, class.can_bounce);
            batch.store(state, layout, constraints);
        }
        for &row in &scope.movers {
            state.bodies[row]
                .finish_sub_step(plan.span.seconds, &plan.motions[row])
                .ok_or(Error::Diverged(layout.roles[row].id))?;
        }
        Ok(batch.passes.count)
    }
}

fn advance(batch: &mut Batch, span: Span, can_bounce: bool) {
    let h = span.iteration_s();
    for iteration in 0..span.iterations {
        // The first half of the first kick ended the last sub-step.
        let past_s = if iteration == 0 { 0.0 } else { h / 2.0 };
        if iteration > 0 || !batch.joints.is_empty() {
            batch.follow(h);
        }
        batch.joints.aim(&batch.bodies, &batch.now, h, past_s + h / 2.0);
        batch.joints.factor(&batch.bodies, batch.islands);
        batch.bodies.struts.allow_travel(h);
        batch.contacts.follow_surfaces(&batch.bodies, &batch.now, h / 2.0);
        if can_bounce {
            batch.bodies.accelerate(&mut batch.now, past_s);
            bounce::bounce(batch, h, past_s + h / 2.0);
        }
        batch
            .bodies
            .accelerate(&mut batch.now, if can_bounce { h / 2.0 } else { past_s + h / 2.0 });
        batch.contacts.allow_closing(batch.resting_m, h);
        batch.kick(Kick::BeforeDrift, past_s + h / 2.0, h);
        batch.bodies.drift(&mut batch.now, h);
    }
    batch.follow(h);
    batch.joints.hold(&batch.bodies, &batch.now, h, h / 2.0);
    batch.joints.factor(&batch.bodies, batch.islands);
    batch.contacts.follow_surfaces(&batch.bodies, &batch.now, 0.0);
    batch.contacts.hold_loaded(&batch.now);
    batch.bodies.struts.hold_loaded(&batch.now);
    batch.bodies.accelerate(&mut batch.now, h / 2.0);
    batch.kick(Kick::Last, h / 2.0, h);
    separate::separate(batch, span.seconds);
}
