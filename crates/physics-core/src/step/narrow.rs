//! The narrow phase: the manifolds of two colliders that come near. They are taken from the last search
//! or the last frame if those still hold, and else found afresh.

use std::ops::Range;

use parry3d::bounding_volume::{Aabb, BoundingVolume};
use parry3d::shape::TypedShape;

use super::layout::Layout;
use super::order::{find_runs, run_of};
use super::pairing::{Found, Pairing};
use super::placed::{Placed, Placer, Scene};
use super::plan::Plan;
use crate::collide::{
    Core, Facets, KeptManifold, Patch, Patches, Reach, Sweep, are_quiet, convex_patch,
    mesh_patches, most_stale_m, stale_m,
};
use crate::index::Leaf;
use crate::lanes::{Bounds, Each};
use crate::shape::boxes_meet;
use crate::{ColliderId, SensorTouch, Vec3};

/// Which search of a plan this is. A later one is only for some families, in order.
#[derive(Clone, Copy)]
pub(super) enum Round<'a> {
    First,
    /// Their slack has grown since the last. What that found for the others stands.
    Again(&'a [usize]),
    /// Their overlaps are wanted, and nothing else.
    Review(&'a [usize]),
}

pub(super) type Context<'a, 'b> = (Scene<'b>, Placer<'a>, Round<'b>);

#[derive(Default)]
pub(super) struct Narrow {
    /// In the order in which they were found.
    pub(super) pairings: Vec<Pairing>,
    /// By pairing: the places of its two colliders among the placed ones.
    pub(super) sources: Vec<[usize; 2]>,
    /// The pairs that were found afresh and are to be kept: their places, and their pairings.
    fresh: Vec<([usize; 2], Range<usize>)>,
    facets: Facets,
    patches: Patches,
    /// By part: its run of the manifolds that the last frame kept.
    kept_runs: Vec<Range<usize>>,
    /// How many pairs have been looked at afresh.
    pub(super) count: u32,
}

impl Narrow {
    pub(super) fn start_frame(&mut self, layout: &Layout, kept: &[KeptManifold]) {
        find_runs(&mut self.kept_runs, layout, kept, |kept| kept.colliders[0]);
        self.count = 0;
    }

    pub(super) fn start(&mut self, found: &mut Found, round: Round) {
        self.pairings.clear();
        self.sources.clear();
        self.fresh.clear();
        if !matches!(round, Round::Again(_)) {
            let Found { pairings, kept, sensor_pairs, near_solids, disturbed } = found;
            pairings.clear();
            kept.clear();
            sensor_pairs.clear();
            near_solids.clear();
            disturbed.clear();
        }
    }

    /// Meets a family's `members`, which lie `within` a box, with another collider. For a still one, `group`
    /// holds all that it stands for near there.
    #[inline]
    pub(super) fn meet(
        &mut self,
        context @ (scene, placer, _): Context,
        placed: &[Placed],
        (members, within): (Range<usize>, &Aabb),
        (other_at, group): (usize, &[(ColliderId, Leaf)]),
        found: &mut Found,
    ) {
        let (all, other, plan) = (&placed[members.clone()], &placed[other_at], placer.plan);
        let mut pieces = Pieces { placer, leader: other, group, within, are_gathered: false };
        for own in all.iter().filter(|own| own.is_sensor != other.is_sensor) {
            pieces.for_each(|piece| note_sensor(scene, own, piece, found));
        }
        if other.is_sensor
            || !scene.layout.roles[all[0].row].is_dynamic
            || all.iter().all(|own| own.is_sensor)
        {
            return;
        }
        let around = match (other.is_mesh(), plan.is_ordinary) {
            (false, _) => Bounds::of(&other.bounds),
            // Its triangles are not needed while its manifolds are kept, and its bounds are not those of its group.
            (true, true) => Bounds::of(within),
            (true, false) => {
                pieces.gather(&mut self.facets);
                self.facets.bounds(plan.reach.near_m)
            }
        };
        for (own, own_at) in all.iter().zip(members) {
            if around.meets(&Bounds::of(&own.bounds))
                && !own.is_sensor
                && scene.layout.may_collide(own.row, (other.row, other.collider.body))
            {
                self.meet_pair(context, ([own, other], [own_at, other_at]), &mut pieces, found);
            }
        }
    }

    /// Two solid colliders, and their places among the placed ones.
    fn meet_pair(
        &mut self,
        context @ (scene, placer, round): Context,
        (pair @ [own, other], places): ([&Placed; 2], [usize; 2]),
        pieces: &mut Pieces,
        found: &mut Found,
    ) {
        let (first, plan, sweeps) = (self.pairings.len(), placer.plan, [&own.sweep, &other.sweep]);
        let reach = Reach { slack_m: own.slack_m + other.slack_m, ..plan.reach };
        let may_keep = plan.is_ordinary
            && matches!(round, Round::First)
            && !pair.into_iter().any(is_ball)
            && are_quiet(sweeps, reach);
        let is_known = match round {
            Round::Again(_) => {
                plan.is_ordinary && !other.is_mesh() && self.recall_last_search(pair, found)
            }
            _ => may_keep && self.recall_last_frame(context, pair, found),
        };
        if !is_known {
            // What is kept must still hold all that is near when it is about to go stale.
            let is_kept = may_keep && plan.span.start == 0;
            let spare_m = if is_kept { stale_m(sweeps, reach) } else { 0.0 };
            let is_near = !other.is_mesh() || {
                pieces.gather(&mut self.facets);
                self.facets.select(&own.bounds.loosened(reach.near_m / 2.0 + spare_m))
            };
            if !is_near || !may_touch(scene, own, other) {
                return;
            }
            found.near_solids.extend([own.row, other.row]);
            self.find_afresh(context, pair, reach.widened(spare_m));
            self.fresh.extend(is_kept.then_some((places, first..self.pairings.len())));
        }
        self.sources.resize(self.pairings.len(), places);
    }

    /// These two return whether they had the pair's manifolds.
    fn recall_last_search(&mut self, [own, other]: [&Placed; 2], found: &Found) -> bool {
        let last = run_of(&found.pairings, [own.id, other.id], |pairing| pairing.colliders);
        self.pairings.extend(
            last.iter().map(|pairing| Pairing { patch: pairing.patch.as_kept(), ..*pairing }),
        );
        !last.is_empty()
    }

    #[inline]
    fn recall_last_frame(
        &mut self,
        (scene, placer, _): Context,
        pair @ [own, other]: [&Placed; 2],
        found: &mut Found,
    ) -> bool {
        let (kept, sweeps) = (
            run_of(
                &scene.state.kept_manifolds[self.kept_runs[own.part].clone()],
                [own.id, other.id],
                |kept| kept.colliders,
            ),
            [&own.sweep, &other.sweep],
        );
        let reach = placer.plan.reach;
        if !kept.first().is_some_and(|kept| kept.holds(sweeps, reach)) {
            return false;
        }
        found.kept.extend_from_slice(kept);
        let is_near = |patch: &Patch| {
            patch.touches.iter().any(|touch| touch.gap_m.min(touch.final_gap_m()) <= reach.near_m)
        };
        for kept in
            kept.iter().filter(|kept| !kept.points.is_empty() && may_touch(scene, own, other))
        {
            let patch = push_pairing(&mut self.pairings, placer, pair, sweeps, false);
            kept.restore(sweeps, patch);
            if !is_near(patch) {
                self.pairings.pop();
            }
        }
        true
    }

    fn find_afresh(&mut self, (scene, placer, _): Context, pair: [&Placed; 2], reach: Reach) {
        let first = self.pairings.len();
        self.count += 1;
        let hint = scene
            .warm_start
            .of(pair[0].part, pair.each(|placed| placed.id))
            .first()
            .map(|load| load.normal);
        self.add(placer, pair, [&None, &None], reach, hint);
        let touches = self.pairings[first..].iter().flat_map(|pairing| &pairing.patch.touches);
        let depth_m = touches.map(|touch| -touch.final_gap_m()).fold(0.0, f32::max);
        let [own, other] = pair.each(|placed| {
            let role = &placer.layout.roles[placed.row];
            Core::of(
                &placed.sweep,
                if role.is_dynamic && role.axle.is_none() { depth_m } else { 0.0 },
            )
        });
        if own.is_some() || other.is_some() {
            self.add(placer, pair, [&own, &other], reach, None);
        }
    }

    /// Adds the manifolds between two colliders, or between their cores where those are given.
    fn add(
        &mut self,
        placer: Placer,
        pair @ [own, other]: [&Placed; 2],
        cores: [&Option<Core>; 2],
        reach: Reach,
        hint: Option<Vec3>,
    ) {
        let (first, second) =
            (cores[0].as_ref().map(Core::sweep), cores[1].as_ref().map(Core::sweep));
        let sweeps =
            [first.as_ref().unwrap_or(&own.sweep), second.as_ref().unwrap_or(&other.sweep)];
        if other.is_mesh() {
            mesh_patches(sweeps[0], &self.facets, reach, &mut self.patches);
        } else {
            convex_patch(sweeps[0], sweeps[1], reach, hint, &mut self.patches);
        }
        let recess_m: f32 = [own.recess_m, other.recess_m].into_iter().flatten().sum();
        for plane in self.patches.drain() {
            let patch = push_pairing(
                &mut self.pairings,
                placer,
                pair,
                sweeps,
                first.is_some() || second.is_some(),
            );
            plane.fill(patch);
            if recess_m > 0.0 {
                patch.touches.iter_mut().for_each(|touch| touch.gap_m += recess_m);
            }
        }
    }

    /// Keeps what was found afresh for quiet pairs. Call it once their ghosts are laid.
    pub(super) fn keep(&self, placed: &[Placed], found: &mut Found) {
        for (places, pairings) in &self.fresh {
            let ([own, other], pairings) =
                (places.each(|at| &placed[at]), &self.pairings[pairings.clone()]);
            let patches = pairings
                .iter()
                .map(|pairing| Some(&pairing.patch))
                .chain(pairings.is_empty().then_some(None));
            if pairings.iter().all(|pairing| !pairing.is_inner) {
                found.kept.extend(patches.map(|patch| {
                    KeptManifold::new([own.id, other.id], [&own.sweep, &other.sweep], patch)
                }));
            }
        }
    }
}

/// A collider, or the meshes of a group that it stands for.
struct Pieces<'a, 'b> {
    placer: Placer<'a>,
    leader: &'b Placed<'b>,
    group: &'b [(ColliderId, Leaf)],
    /// Around all that meets them.
    within: &'b Aabb,
    are_gathered: bool,
}

impl Pieces<'_, '_> {
    fn for_each(&self, mut visit: impl FnMut(&Placed)) {
        match self.group {
            [] => visit(self.leader),
            [(leader, only)] if *leader == only.id => visit(self.leader),
            all => all
                .iter()
                .filter_map(|&(_, leaf)| self.placer.place_still(leaf))
                .for_each(|piece| visit(&piece)),
        }
    }

    /// Lists their triangles that come near, unless it has already.
    #[inline]
    fn gather(&mut self, facets: &mut Facets) {
        if std::mem::replace(&mut self.are_gathered, true) {
            return;
        }
        let Plan { reach, is_ordinary, .. } = *self.placer.plan;
        let most_spare_m = if is_ordinary { most_stale_m(reach) } else { 0.0 };
        let bounds = &self.within.loosened(reach.near_m / 2.0 + most_spare_m);
        facets.restart(*self.leader.sweep.motion);
        self.for_each(|piece| {
            if let Some(mesh) = piece.collider.def.shape.as_mesh() {
                facets.gather(mesh, &piece.sweep.pose, bounds);
            }
        });
    }
}

/// A ball's closed form costs no more than a kept manifold would.
fn is_ball(placed: &Placed) -> bool {
    matches!(placed.sweep.solid.typed, TypedShape::Ball(_))
}

/// Adds a pairing, and returns its empty manifold.
#[inline(always)]
fn push_pairing<'a>(
    pairings: &'a mut Vec<Pairing>,
    placer: Placer,
    [own, other]: [&Placed; 2],
    sweeps: [&Sweep; 2],
    is_inner: bool,
) -> &'a mut Patch {
    let (first, second, at) =
        (&own.collider.def.surface, &other.collider.def.surface, pairings.len());
    let spines = [placer.spine(own, sweeps[0]), placer.spine(other, sweeps[1])];
    let (friction, restitution) = (first.friction_with(second), first.restitution_with(second));
    pairings.resize_with(at + 1, || Pairing {
        colliders: [own.id, other.id],
        bodies: [own.row, other.row],
        part: own.part,
        still: other.still,
        patch: Patch::empty(),
        spines,
        friction,
        restitution,
        is_inner,
    });
    &mut pairings[at].patch
}

fn note_sensor(scene: Scene, own: &Placed, other: &Placed, found: &mut Found) {
    if boxes_meet(&own.bounds, &other.bounds)
        && scene.layout.may_collide(own.row, (other.row, other.collider.body))
        && may_touch(scene, own, other)
    {
        let (sensor, collider) =
            if own.is_sensor { (own.id, other.id) } else { (other.id, own.id) };
        found
            .sensor_pairs
            .push((SensorTouch { sensor, collider }, other.still.and_then(|still| still.sleeper)));
    }
}

#[inline]
fn may_touch(Scene { state, layout, rules, .. }: Scene, own: &Placed, other: &Placed) -> bool {
    let is_shared =
        |group| state.bodies.get(other.collider.body).is_ok_and(|body| body.group() == Some(group));
    own.collider.def.filter.admits(other.collider.def.filter)
        && !layout.roles[own.row].group.is_some_and(is_shared)
        && rules.may_touch([own.id.min(other.id), own.id.max(other.id)])
}
