//! One frame, of the awake bodies alone. If it fails, all that it changed is put back.
//!
//! Each module uses only those above it:
//!
//! | Stage | Modules | Finds |
//! |---|---|---|
//! | After an edit | `tread`, `rig`, `layout` | How the bodies hang together, and what each wheel shows |
//! | Predict | `clock`, `path`, `pairing`, `plan`, `cuts` | Where each body would go in a sub-step |
//! | Collide | `broad`, `placed`, `candidates`, `narrow`, `joins`, `pairs` | The manifolds on the way, with no ghosts among them |
//! | Choose | `planner`, `split`, `pace` | How long the sub-step is, and for which bodies |
//! | Solve | `constraint`, `warm_start`, `solver` | The impulses, and where the bodies do go |
//! | Review | `checkpoint`, `review` | Whether an impact took a body into something unforeseen |
//! | Report | `report`, `sensors` | What touched, and how hard |
//! | Repeat | `stepper` | |
//! | Finish | `changes`, `rest` | What began, ended or broke, and what falls asleep |

mod broad;
mod candidates;
mod changes;
mod checkpoint;
mod clock;
mod constraint;
mod cuts;
mod joins;
mod layout;
mod narrow;
mod order;
mod pace;
mod pairing;
mod pairs;
mod path;
mod placed;
mod plan;
mod planner;
mod report;
mod rest;
mod review;
mod rig;
mod sensors;
mod sets;
mod solver;
mod split;
mod stepper;
mod tread;
mod warm_start;

pub(crate) use constraint::Force;
pub(crate) use layout::Layout;
pub use stepper::StepStats;
pub(crate) use warm_start::ContactLoad;

use std::fmt;
use std::sync::Arc;

use crate::{BodyId, ContactRules, Error, Frame, JointId, Vec3, Velocity, World, WorldEvent};
use changes::Changes;
use checkpoint::Checkpoint;
use order::Order;
use rest::Rest;
use stepper::{Halt, Stepper, Workspace};

/// How often a frame may start again because it woke something. Sleepers that are touched after that act
/// as fixed, and wake when it ends.
const MAX_RESTARTS: usize = 8;

/// The memory that a world's steps use again. A copy of the world starts with none.
#[derive(Default)]
pub(crate) struct Scratch(Option<Box<Buffers>>);

#[derive(Default)]
struct Buffers {
    /// The layout that the broad phase is of.
    layout: Option<Arc<Layout>>,
    work: Workspace,
    start: Checkpoint,
    order: Order,
    changes: Changes,
    rest: Rest,
}

impl Clone for Scratch {
    fn clone(&self) -> Self {
        Self(None)
    }
}

impl fmt::Debug for Scratch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Scratch")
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
        let (mut buffers, mut before_waking) = (self.scratch.0.take().unwrap_or_default(), None);
        let (layout, stats) =
            self.move_bodies(rules, &mut buffers, &mut before_waking).inspect_err(|_| {
                before_waking.iter().for_each(|before| self.restore(before));
            })?;
        self.parts.frame = Frame(frame);
        self.finish_frame(&layout, &mut buffers)?;
        self.scratch.0 = Some(buffers);
        Ok(stats)
    }

    /// Runs the frame until it gets through without touching a sleeper. If it wakes any, it first
    /// leaves a copy of the world in `before_waking`.
    fn move_bodies(
        &mut self,
        rules: &dyn ContactRules,
        buffers: &mut Buffers,
        before_waking: &mut Option<Self>,
    ) -> Result<(Arc<Layout>, StepStats), Error> {
        let mut wake = |world: &mut Self, bodies: &[BodyId]| {
            if !bodies.is_empty() {
                before_waking.get_or_insert_with(|| world.clone());
            }
            bodies.iter().try_for_each(|&body| world.wake(body))
        };
        if rules.may_change() {
            let unsettled = self.unsettled_by(rules);
            wake(self, &unsettled)?;
        }
        let mut restarts = 0;
        loop {
            let layout = self.lay_out(buffers)?;
            let (Self { parts: state, index, .. }, Buffers { work, start, .. }) =
                (&mut *self, &mut *buffers);
            start.save(state, (&layout, &layout.whole));
            let frame_s = state.settings.frame_s();
            for row in 0..layout.ground() {
                state.bodies[row].velocity = state.bodies[row].coming_velocity(frame_s);
            }
            layout.links.iter().for_each(|link| state.joints[link.joint].borne = Some([0.0; 6]));
            let (may_halt, stats) = (restarts < MAX_RESTARTS, StepStats::default());
            let halt =
                match (Stepper { state, layout: &layout, index, rules, work, may_halt, stats })
                    .run()
                {
                    Ok(stats) => return Ok((layout, stats)),
                    Err(halt) => halt,
                };
            start.restore(state, (&layout, &layout.whole));
            match halt {
                Halt::Failed(error) => return Err(error),
                Halt::Disturbed => wake(self, &work.disturbed)?,
            }
            restarts += 1;
        }
    }

    fn lay_out(&mut self, buffers: &mut Buffers) -> Result<Arc<Layout>, Error> {
        let layout = match &self.layout {
            Some(layout) => layout.clone(),
            None => {
                let awake = self.awake_bodies();
                let layout = Layout::new(&mut self.parts, awake)?;
                self.risen.clear();
                self.layout.insert(Arc::new(layout)).clone()
            }
        };
        if !buffers.layout.as_ref().is_some_and(|known| Arc::ptr_eq(known, &layout)) {
            buffers.work.finder.broad.reset(layout.families.len());
            buffers.layout = Some(layout.clone());
        }
        Ok(layout)
    }

    /// Takes what the frame found into the state. It fails only on an id that it has just been given.
    fn finish_frame(
        &mut self,
        layout: &Layout,
        Buffers { work, start, order, changes, rest, .. }: &mut Buffers,
    ) -> Result<(), Error> {
        let state = &mut self.parts;
        changes.remember(state);
        work.warm_start.finish(layout, &mut state.contact_loads);
        work.tally.finish(&mut state.contacts);
        order.sort(&mut work.kept, &mut state.kept_manifolds, |kept| kept.colliders);
        state.sensor_touches.clone_from(&work.sensors.touches);
        changes.find(state);
        self.reports = Default::default();
        self.index.forget_awake();

        let mut has_rested = false;
        for (&row, (before, ..)) in layout.whole.movers.iter().zip(&start.bodies) {
            let body = &mut state.bodies[row];
            if let Some(target) = body.target {
                (body.pose, body.remainder_m) = (target, Vec3::ZERO);
            }
            (body.force_n, body.torque_nm) = (Vec3::ZERO, Vec3::ZERO);
            has_rested |=
                rest::count_frame(body, before, layout.roles[row].radius_m, &state.settings);
            if body.is_lost() {
                (body.velocity, body.still_frames, self.layout) = (Velocity::default(), 0, None);
            }
        }
        let broken = self.overloaded_joints(layout)?;
        let state = &mut self.parts;
        // A world that has run out of ids for islands stays awake.
        let room = (u32::MAX - state.islands.issued()) as usize;
        if has_rested && layout.ground() <= room {
            rest.find(state, layout, &work.tally.bonds)
                .into_iter()
                .try_for_each(|island| self.fall_asleep(island))?;
        }
        for joint in broken {
            self.remove_joint(joint)?;
            self.parts.events.push(WorldEvent::JointBroken(joint));
        }
        work.disturbed.iter().try_for_each(|&body| self.wake(body))
    }

    fn overloaded_joints(&self, layout: &Layout) -> Result<Vec<JointId>, Error> {
        let mut overloaded = Vec::new();
        for &(id, strength) in &layout.breakable {
            let load = self.joint_load(id)?;
            if load.force_n.length() > strength.force_n
                || load.torque_nm.length() > strength.torque_nm
            {
                overloaded.push(id);
            }
        }
        Ok(overloaded)
    }
}
