//! One frame. It works on a copy of the state, which replaces the world's only if all went well.
//!
//! Each module uses only those above it:
//!
//! | Stage | Modules | Finds |
//! |---|---|---|
//! | After an edit | `tread`, `layout` | How the bodies hang together, and what each wheel shows |
//! | Predict | `clock`, `path`, `pairing`, `plan` | Where each body would go in a sub-step |
//! | Collide | `joins`, `pairs` | The manifolds on the way, with no ghosts among them |
//! | Choose | `cuts`, `planner`, `split` | How long the sub-step is, and for which bodies |
//! | Solve | `constraint`, `warm_start`, `solver` | The impulses, and where the bodies do go |
//! | Review | `review` | Whether an impact took a body into something unforeseen |
//! | Report | `report`, `sensors` | What touched, and how hard |
//! | Repeat | `stepper` | |

mod clock;
mod constraint;
mod cuts;
mod joins;
mod layout;
mod pairing;
mod pairs;
mod path;
mod plan;
mod planner;
mod report;
mod review;
mod sensors;
mod sets;
mod solver;
mod split;
mod stepper;
mod tread;
mod warm_start;

pub(crate) use constraint::Force;
pub use stepper::StepStats;
pub(crate) use warm_start::ContactLoad;

use std::fmt;
use std::sync::{Arc, OnceLock};

use crate::{BodyKind, ContactRules, Error, Frame, Vec3, World, WorldParts};
use layout::Layout;
use stepper::Stepper;

/// A world's layout, once a step has found it. It is no state, and copies share it until one is edited.
#[derive(Clone, Default)]
pub(crate) struct LayoutCache(Arc<OnceLock<Result<Layout, Error>>>);

impl fmt::Debug for LayoutCache {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("LayoutCache")
    }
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
        let layout = self
            .layout
            .0
            .get_or_init(|| Layout::new(&self.parts))
            .as_ref()
            .map_err(Error::clone)?;
        let mut state = self.parts.clone();
        aim_kinematic_bodies(&mut state, layout);
        state.sensor_touches.clear();

        let mut stepper = Stepper::new(&mut state, self.fixed_colliders(), rules);
        stepper.run(layout)?;
        let Stepper { tally, stats, .. } = stepper;

        finish_bodies(&mut state, layout);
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
        if let Some(target) = body.target {
            (body.pose, body.remainder_m) = (target, Vec3::ZERO);
        }
        (body.force_n, body.torque_nm) = (Vec3::ZERO, Vec3::ZERO);
    }
}
