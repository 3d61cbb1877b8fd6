//! An *island*: the dynamic bodies that contacts and joints connect, which are solved together.

use super::bodies::Bodies;
use super::contacts::Contacts;
use super::joints::Joints;
use super::passes::{Passes, Tolerance};
use super::sharing::Sharing;
use super::unknowns::Unknowns;
use crate::WorldParts;
use crate::check::MAX_LOAD;
use crate::step::constraint::Constraint;
use crate::step::layout::{Layout, Link};
use crate::step::plan::Plan;

/// Room for this many points saves the lists from growing.
const USUAL_POINTS: usize = 24;
/// Of the change in a force that one iteration shows.
const LEARNT_SHARE: f32 = 0.5;
/// How often a kick may be solved again with steadier links.
const MAX_RETRIES: usize = 2;
/// In length units a second squared: the least acceleration that counts as ordinary.
const ORDINARY_ACCELERATION: f32 = 10.0;

/// Its buffers are used again for each island of a frame.
#[derive(Default)]
pub(super) struct Island {
    pub(super) bodies: Bodies,
    pub(super) contacts: Contacts,
    pub(super) joints: Joints,
    pub(super) now: Unknowns,
    /// For a solve whose impulses are not kept.
    pub(super) trial: Unknowns,
    /// What each impulse starts from, as a force, since kicks differ in length.
    pub(super) forces: Vec<f32>,
    pub(super) passes: Passes,
    pub(super) sharing: Sharing,
    pub(super) tolerance: Tolerance,
    pub(super) unit_m: f32,
    pub(super) resting_m: f32,
    /// About the weight of its heaviest body.
    ordinary_force_n: f32,
}

/// What one island is made of.
pub(super) struct Members<R, C, L> {
    /// Its dynamic bodies, but for the balanced wheels.
    pub(super) rows: R,
    /// Their places among the sub-step's.
    pub(super) constraints: C,
    pub(super) links: L,
}

impl Island {
    pub(super) fn load<'a>(
        &mut self,
        (state, layout, plan): (&WorldParts, &Layout, &Plan),
        constraints: &[Constraint],
        members: Members<
            impl Iterator<Item = usize>,
            impl Iterator<Item = usize>,
            impl Iterator<Item = &'a Link>,
        >,
    ) {
        let Self { bodies, contacts, joints, now, forces, .. } = self;
        bodies.reset(state, now);
        contacts.clear();
        forces.clear();
        forces.reserve(3 * USUAL_POINTS);
        contacts.points.reserve(USUAL_POINTS);
        contacts.manifolds.reserve(USUAL_POINTS / 2);
        members.rows.for_each(|row| bodies.add(state, layout, plan, row, now, forces));
        joints.reset(state, members.links, bodies, now, forces);
        members
            .constraints
            .for_each(|at| contacts.add(state, (at, &constraints[at]), bodies, now, forces));
        now.impulses.resize(forces.len(), 0.0);
        // Loads drift apart slowly, so once in a frame is enough.
        if plan.span.start == 0 {
            self.sharing.even_forces(contacts, plan.reach.resting_m, forces);
        }

        let dynamic = bodies.rigids.iter().filter(|rigid| rigid.is_dynamic());
        let heaviest_kg = dynamic.map(|rigid| rigid.inverse_mass).fold(f32::MAX, f32::min).recip();
        let is_stacked = joints.has_loops() || contacts.is_stacked(forces);
        self.unit_m = state.settings.length_unit_m;
        self.tolerance = Tolerance::new(self.unit_m, heaviest_kg, forces.len(), is_stacked);
        self.resting_m = plan.reach.resting_m;
        self.ordinary_force_n = heaviest_kg
            * state.settings.gravity_mps2.length().max(ORDINARY_ACCELERATION * self.unit_m);
    }

    /// Finds and applies the impulses of a kick of this length.
    pub(super) fn kick(&mut self, kick_s: f32, iteration_s: f32) {
        if self.forces.is_empty() {
            return;
        }
        if !self.joints.is_empty() {
            self.trial.copy_velocities(&self.now);
        }
        self.solve(kick_s);
        // A chain that snaps taut was steadied for a load that it no longer bears.
        for _ in 0..MAX_RETRIES {
            if !self.joints.steady_more(&mut self.bodies, iteration_s) {
                break;
            }
            self.now.copy_velocities(&self.trial);
            self.refresh();
            self.joints.factor(&self.bodies);
            self.solve(kick_s);
        }
        let Self { bodies, contacts, now, .. } = self;
        contacts.finish_iteration(bodies, now);
        self.learn_forces(kick_s, iteration_s);
    }

    /// Part of a kick only mends what the last one left, and starting from all of it would overshoot. An
    /// impact's force will not last at all. One that does last is reached in a few doublings.
    fn learn_forces(&mut self, kick_s: f32, iteration_s: f32) {
        let rate_per_s = LEARNT_SHARE / iteration_s;
        for (force, &impulse) in self.forces.iter_mut().zip(&self.now.impulses) {
            let most = (2.0 * force.abs() + self.ordinary_force_n).min(MAX_LOAD);
            let learnt = *force + (impulse - *force * kick_s) * rate_per_s;
            *force = if impulse == 0.0 { 0.0 } else { learnt.clamp(-most, most) };
        }
    }

    /// It starts from the last forces.
    fn solve(&mut self, kick_s: f32) {
        let Self { bodies, contacts, joints, now, forces, passes, .. } = self;
        now.impulses
            .iter_mut()
            .zip(&*forces)
            .for_each(|(impulse, force)| *impulse = force * kick_s);
        bodies.warm_start_motors(now);
        contacts.warm_start(now);
        joints.warm_start(bodies, now);
        let is_exact = contacts.manifolds.is_empty() && !joints.has_loops() && !bodies.has_motors();
        if !is_exact {
            passes.converge(now, self.tolerance, |now| {
                bodies.solve_motors(now, kick_s)
                    + contacts.solve(now, true)
                    + joints.solve(bodies, now)
            });
        }
        joints.note_forces(now, kick_s);
    }

    /// Brings the rows up to where the bodies are.
    pub(super) fn follow(&mut self, iteration_s: f32) {
        self.joints.steady(&mut self.bodies, iteration_s);
        self.refresh();
    }

    fn refresh(&mut self) {
        let Self { bodies, contacts, joints, now, .. } = self;
        bodies.refresh(|body| joints.holds(body));
        joints.calm(bodies, now);
        contacts.follow(bodies);
    }

    pub(super) fn store(
        &self,
        state: &mut WorldParts,
        layout: &Layout,
        constraints: &mut [Constraint],
    ) {
        self.bodies.store(state, layout, &self.now, &self.forces);
        self.contacts.store(constraints, &self.forces);
        self.joints.store(state, &self.forces);
    }
}
