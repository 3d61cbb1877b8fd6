//! One frame: a few sub-steps, each of which finds contacts, solves them and moves the bodies.
//!
//! The frame works on a copy of the state, which replaces the world's only if all went well.

mod axle;
mod bump_stop;
mod clock;
mod constraint;
mod cuts;
mod friction;
mod inertia;
mod layout;
mod load;
mod pairs;
mod plan;
mod rider;
mod sensors;
mod sets;
mod solver;
mod spin;
mod split;
mod stepper;
mod tag;
mod tally;

pub(crate) use load::ContactLoad;

use crate::{BodyKind, ContactRules, Error, Frame, Vec3, World, WorldParts};
use layout::Layout;
use stepper::Stepper;

/// How much work a frame took. These are counts, and so the same on every machine.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct StepStats {
    /// Into how many parts the frame was divided: [`Settings::sub_steps`](crate::Settings::sub_steps)
    /// if all was calm. Bodies that are far from any trouble take several parts at once.
    pub sub_steps: u32,
    /// Solver iterations, over all those parts.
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
        aim_kinematic_bodies(&mut state, &layout);
        state.sensor_touches.clear();

        let mut stepper = Stepper::new(&mut state, self.fixed_colliders(), rules);
        stepper.run(&layout)?;
        let Stepper { tally, stats, .. } = stepper;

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
