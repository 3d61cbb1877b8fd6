//! A *batch*: up to four small islands, or one large one, which are solved side by side in SIMD lanes.
//! No island's result depends on which others share its batch.

use super::bodies::{Bodies, Fineness};
use super::bundle::Contacts;
use super::islands::{Class, Members};
use super::joints::Joints;
use super::passes::{Passes, Tolerance};
use super::sharing::Sharing;
use super::unknowns::{ByLane, Unknowns};
use crate::WorldParts;
use crate::check::MAX_LOAD;
use crate::lanes::{Each, LANES, f32x4, is_set};
use crate::step::constraint::Constraint;
use crate::step::layout::Layout;
use crate::step::plan::Plan;

/// Of the change in a force that one iteration shows.
const LEARNT_SHARE: f32 = 0.5;
const ROWS_PER_JOINT: usize = 6;
/// How often a kick may be solved again with steadier links.
const MAX_RETRIES: usize = 2;
/// In length units a second squared: the least acceleration that counts as ordinary.
const ORDINARY_ACCELERATION: f32 = 10.0;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kick {
    BeforeDrift,
    /// It moves nothing, and the next sub-step's first kick goes on from it.
    Last,
}

/// Its buffers are used again for each batch.
#[derive(Default)]
pub(super) struct Batch {
    class: Class,
    /// Which lanes hold an island.
    pub(super) islands: ByLane<bool>,
    pub(super) bodies: Bodies,
    pub(super) contacts: Contacts,
    pub(super) joints: Joints,
    pub(super) now: Unknowns,
    /// For a solve whose impulses are not kept.
    pub(super) trial: Unknowns,
    /// What each impulse of a motor or a strut starts from, as a force, since kicks differ in length.
    forces: Vec<f32>,
    pub(super) passes: Passes,
    pub(super) sharing: Sharing,
    pub(super) tolerances: ByLane<Tolerance>,
    pub(super) unit_m: f32,
    pub(super) resting_m: f32,
    /// Whether an island has more than a forest of joints, which one solve gets exactly right.
    needs_passes: ByLane<bool>,
    /// About the weight of each one's heaviest body.
    ordinary_forces_n: ByLane<f32>,
}

impl Batch {
    pub(super) fn load(
        &mut self,
        (state, layout, plan): (&WorldParts, &Layout, &Plan),
        constraints: &[Constraint],
        (class, islands): (Class, &[Members]),
    ) {
        let Self { bodies, contacts, joints, now, forces, passes, .. } = self;
        bodies.reset(layout, now);
        bodies.fineness = if class.is_large { Fineness::COARSE } else { Fineness::FINE };
        contacts.clear();
        joints.clear();
        forces.clear();
        passes.owners.clear();
        self.class = class;
        passes.is_wide = class.is_large;

        let (mut rows, mut heaviest_kg, mut has_motors) =
            ([0; LANES], [0.0_f32; LANES], [false; LANES]);
        for (lane, members) in islands.iter().enumerate() {
            let first_force = forces.len();
            for row in members.rows() {
                heaviest_kg[lane] = heaviest_kg[lane].max(bodies.add(
                    (state, layout, plan),
                    (row, lane),
                    now,
                    forces,
                ));
            }
            has_motors[lane] = forces.len() > first_force;
            rows[lane] = forces.len() - first_force;
            for at in members.links() {
                joints.add(state, (&layout.links[at], lane), bodies, now);
                rows[lane] += ROWS_PER_JOINT;
            }
            for at in members.constraints() {
                let pairing = &plan.found.pairings[at];
                let (ends, points) = (
                    pairing.bodies.each(|row| bodies.end_of(state, row, now)),
                    pairing.patch.touches.len(),
                );
                contacts.seat(at, points, ends, (!class.is_large).then_some(lane), bodies);
                rows[lane] += 3 * points;
            }
            passes.owners.claim(lane, now, forces.len());
        }
        joints.arrange(state, (bodies, class.is_large), now, &mut passes.owners);
        contacts.fill(&plan.found.pairings, constraints, bodies);
        contacts.prepare(bodies);
        now.impulses.resize(forces.len(), 0.0);
        now.contacts.resize(contacts.forces.len(), Default::default());
        (self.unit_m, self.resting_m) = (state.settings.length_unit_m, plan.reach.resting_m);
        // Loads drift apart slowly, so once in a frame is enough.
        if plan.span.start == 0 {
            self.sharing.even_forces(contacts, self.resting_m);
        }

        let (stacked, has_loops) = (contacts.are_stacked(), joints.have_loops());
        let is_stacked =
            passes.gather(std::array::from_fn(|lane| is_set(stacked, lane) || has_loops[lane]));
        let ordinary_mps2 =
            state.settings.gravity_mps2.length().max(ORDINARY_ACCELERATION * self.unit_m);
        for lane in 0..LANES {
            let has_contacts =
                islands.get(lane).is_some_and(|members| members.constraints().len() > 0);
            self.islands[lane] = lane < islands.len();
            self.needs_passes[lane] = has_contacts || has_loops[lane] || has_motors[lane];
            self.tolerances[lane] = Tolerance::new(
                self.unit_m,
                heaviest_kg[lane],
                rows[lane],
                is_stacked[lane],
                class.is_standing,
            );
            self.ordinary_forces_n[lane] = heaviest_kg[lane] * ordinary_mps2;
        }
    }

    /// Finds and applies the impulses of a kick of this length.
    pub(super) fn kick(&mut self, kick: Kick, kick_s: f32, iteration_s: f32) {
        if self.forces.is_empty() && self.contacts.forces.is_empty() && self.joints.is_empty() {
            return;
        }
        if !self.joints.is_empty() {
            self.trial.copy_velocities(&self.now);
        }
        let mut islands = self.islands;
        self.solve(islands, kick, kick_s);
        // A chain that snaps taut was steadied for a load that it no longer bears.
        for _ in 0..MAX_RETRIES {
            self.joints.find_needs(&self.bodies, iteration_s);
            islands = self.joints.unsteady(&self.bodies, islands);
            if !islands.contains(&true) {
                break;
            }
            self.joints.steady(&mut self.bodies, islands);
            self.passes.owners.copy_velocities(islands, &self.trial, &mut self.now);
            self.refresh(islands);
            self.joints.factor(&self.bodies, islands);
            self.solve(islands, kick, kick_s);
        }
        let Self { bodies, contacts, joints, now, .. } = self;
        contacts.finish_iteration(bodies, now);
        joints.add_totals(now, self.islands);
        self.learn_forces(kick_s, iteration_s);
    }

    /// Part of a kick only mends what the last one left, and starting from all of it would overshoot. An
    /// impact's force will not last at all. One that does last is reached in a few doublings.
    fn learn_forces(&mut self, kick_s: f32, iteration_s: f32) {
        let rate_per_s = LEARNT_SHARE / iteration_s;
        let learn = |force: f32x4, impulse: f32x4, ordinary_n: f32x4| {
            let most = (force.abs() * 2.0 + ordinary_n).fast_min(f32x4::splat(MAX_LOAD));
            let learnt = force + (impulse - force * kick_s) * rate_per_s;
            learnt.fast_max(-most).fast_min(most) & impulse.simd_ne(f32x4::ZERO)
        };
        let ordinary_n = self.passes.spread(self.ordinary_forces_n);
        for (force, &impulse) in
            self.contacts.forces.as_flattened_mut().iter_mut().zip(self.now.contacts.as_flattened())
        {
            *force = learn(*force, impulse, ordinary_n.into());
        }
        for ((force, &impulse), &lane) in
            self.forces.iter_mut().zip(&self.now.impulses).zip(&self.passes.owners.impulses)
        {
            *force = learn((*force).into(), impulse.into(), ordinary_n[lane].into()).as_array()[0];
        }
        self.joints.learn_forces(&self.now, |force, impulse, islands| {
            learn(force, impulse, islands.each(|lane| ordinary_n[lane]).into())
        });
    }

    /// It starts from the last forces.
    fn solve(&mut self, islands: ByLane<bool>, kick: Kick, kick_s: f32) {
        let Self { bodies, contacts, joints, now, forces, passes, .. } = self;
        let owned = now.impulses.iter_mut().zip(&*forces).zip(&passes.owners.impulses);
        owned
            .filter(|&(_, &lane)| islands[lane])
            .for_each(|((impulse, force), _)| *impulse = force * kick_s);
        bodies.warm_start_motors(now, islands);
        bodies.struts.warm_start(now, islands);
        contacts.warm_start(now, passes.spread(islands), kick_s);
        joints.warm_start(bodies, now, islands, kick_s);
        // Where the passes cannot catch up anyway, they are spent on the kicks that a drift follows.
        let is_hurried =
            kick == Kick::Last && self.class.is_large && self.tolerances[0].has_fewest_passes();
        let open =
            std::array::from_fn(|lane| islands[lane] && self.needs_passes[lane] && !is_hurried);
        // Friction is most of the cost of a pass. A large island has it only in its last, and in its first
        // if it stands, as that may then be all that it needs.
        let (Class { is_large, is_standing, .. }, mut count, mut had_friction) =
            (self.class, 0, !is_hurried);
        let mut pass = |now: &mut Unknowns, lanes, has_friction, changes: &mut _| {
            bodies.solve_motors(now, lanes, kick_s, changes);
            contacts.solve(now, lanes, has_friction, changes);
            bodies.struts.solve(now, lanes, changes);
            if is_large {
                joints.solve(bodies, now, lanes, changes);
            } else {
                joints.follow_pass(bodies, now, lanes, changes);
            }
        };
        passes.converge(now, &self.tolerances, open, |now, lanes, changes| {
            (had_friction, count) = (!is_large || (is_standing && count == 0), count + 1);
            pass(now, lanes, had_friction, changes);
        });
        if !had_friction {
            pass(now, [true; LANES], true, &mut Default::default());
            passes.count += 1;
        }
        joints.note_forces(now, kick_s);
    }

    /// Solves the trial unknowns with no friction or motors, for speeds that are `scale` times the usual.
    pub(super) fn solve_trial(&mut self, islands: ByLane<bool>, scale: f32) {
        let Self { bodies, contacts, joints, trial, passes, tolerances, .. } = self;
        passes.converge(
            trial,
            &tolerances.each(|tolerance| tolerance.scaled(scale)),
            islands,
            |trial, lanes, changes| {
                contacts.solve(trial, lanes, false, changes);
                bodies.struts.solve(trial, lanes, changes);
                joints.solve(bodies, trial, lanes, changes);
            },
        );
    }

    /// Brings the rows up to where the bodies are.
    pub(super) fn follow(&mut self, iteration_s: f32) {
        self.joints.find_needs(&self.bodies, iteration_s);
        self.joints.steady(&mut self.bodies, self.islands);
        self.refresh(self.islands);
    }

    fn refresh(&mut self, islands: ByLane<bool>) {
        let Self { bodies, contacts, joints, now, .. } = self;
        let has_changed = bodies.refresh(self.resting_m, islands);
        joints.calm(bodies, now, islands);
        if has_changed {
            contacts.follow(bodies, bodies.fineness.stale_gaps * self.resting_m);
        }
    }

    pub(super) fn store(
        &self,
        state: &mut WorldParts,
        layout: &Layout,
        constraints: &mut [Constraint],
    ) {
        self.bodies.store(state, layout, &self.now, &self.forces);
        self.contacts.store(constraints);
        self.joints.store(state);
    }
}
