//! One frame: a few sub-steps, each of which finds contacts, solves them and moves the bodies.
//!
//! The frame works on a copy of the state, which replaces the world's only if all went well.

mod axle;
mod bump_stop;
mod constraint;
mod cuts;
mod friction;
mod inertia;
mod layout;
mod load;
mod pairs;
mod plan;
mod sensors;
mod solver;
mod spin;
mod tag;
mod tally;

pub(crate) use load::ContactLoad;

use crate::{BodyKind, ContactRules, Error, Frame, Vec3, World, WorldParts};
use layout::Layout;
use plan::Clock;
use tally::Tally;

/// How much work a frame took. These are counts, and so the same on every machine.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct StepStats {
    /// How often contacts were solved: [`Settings::sub_steps`](crate::Settings::sub_steps) if
    /// all was calm.
    pub sub_steps: u32,
    /// Solver iterations, over all sub-steps.
    pub solver_iterations: u32,
    /// Patches of contact given to the solver, over all sub-steps.
    pub patches: u32,
}

/// # Stepping
impl World {
    /// Advances one frame.
    pub fn step(&mut self) -> Result<StepStats, Error> {
        self.step_with(&())
    }

    /// Advances one frame, letting `rules` veto and adjust contacts.
    pub fn step_with(&mut self, rules: &dyn ContactRules) -> Result<StepStats, Error> {
        let _span = tracing::trace_span!("step", frame = self.frame().0).entered();
        let frame = self.frame().0.checked_add(1).ok_or(Error::Exhausted { what: "frames" })?;
        let layout = Layout::new(&self.parts)?;
        let mut state = self.parts.clone();
        let mut clock = Clock::new(&state.settings);
        let mut tally = Tally::default();
        let mut stats = StepStats::default();

        aim_kinematic_bodies(&mut state, &layout);
        state.sensor_touches.clear();
        while clock.has_time() {
            let plan = plan::next(&mut clock, &state, &layout, self.fixed_colliders(), rules);
            let mut constraints = constraint::build(&state, &layout, &plan, rules)?;
            load::recall(&state.contact_loads, &mut constraints, plan.reach.margin_m);
            constraints.iter_mut().for_each(|constraint| friction::aim(&state, &plan, constraint));
            let sensors = sensors::watch(&state, &plan.found.sensor_pairs)?;

            let outcomes = solver::solve(&mut state, &layout, &plan, &constraints)?;

            state.contact_loads = load::remember(&layout, &plan, &constraints, &outcomes);
            tally.add(&state, &plan, &constraints, &outcomes);
            sensors::report(&mut state, sensors)?;
            stats.sub_steps += 1;
            stats.solver_iterations += plan.span.iterations;
            stats.patches += constraints.len() as u32;
        }
        finish_bodies(&mut state, &layout);
        state.contacts = tally.finish(&self.parts.contacts);
        state.frame = Frame(frame);

        self.parts = state;
        self.index.invalidate(BodyKind::Dynamic);
        Ok(stats)
    }
}

fn aim_kinematic_bodies(state: &mut WorldParts, layout: &Layout) {
    for &row in &layout.movers {
        let body = &mut state.bodies[row];
        if let Some(target) = body.target {
            body.velocity = body.velocity_towards(&target);
        }
    }
}

/// Lands kinematic bodies exactly on their targets, and ends the frame's forces.
fn finish_bodies(state: &mut WorldParts, layout: &Layout) {
    for &row in &layout.movers {
        let body = &mut state.bodies[row];
        body.pose = body.target.unwrap_or(body.pose);
        (body.force_n, body.torque_nm) = (Vec3::ZERO, Vec3::ZERO);
    }
}
