//! Finds the colliders whose paths cross in a sub-step, and their manifolds. A point is kept if
//!
//! ```text
//! min(gap at the start, gap at the end) ≤ margin + the slack of both bodies
//! ```

use std::ops::Range;

use parry3d::bounding_volume::{Aabb, BoundingVolume};
use parry3d::partitioning::{Bvh, BvhBuildStrategy};
use parry3d::shape::Shape;

use super::joins::level_joins;
use super::layout::Layout;
use super::pairing::{Found, Pairing, Path};
use super::plan::Plan;
use crate::collide::{Core, Facets, Patches, Reach, Spine, Sweep, convex_patch, mesh_patches};
use crate::index::{ColliderTree, Leaf};
use crate::shape::boxes_meet;
use crate::{Collider, ColliderId, ContactRules, Pose, SensorTouch, WorldParts};

/// One search, over one length of sub-step.
pub(super) struct Search<'a> {
    pub(super) state: &'a WorldParts,
    pub(super) layout: &'a Layout,
    pub(super) fixed: &'a ColliderTree,
    pub(super) rules: &'a dyn ContactRules,
    pub(super) plan: &'a Plan,
}

/// A collider on its way through the sub-step, or a cylinder that stands for it.
struct Placed<'a> {
    id: ColliderId,
    collider: &'a Collider,
    body: usize,
    sweep: Sweep<'a>,
    slack_m: f32,
    /// For such a cylinder: how far inside its shape it is felt.
    recess_m: Option<f32>,
    /// All that it can reach.
    bounds: Aabb,
}

impl Placed<'_> {
    fn is_sensor(&self) -> bool {
        self.collider.def.sensor
    }
}

/// A search in progress.
#[derive(Default)]
struct Progress<'a> {
    /// The movers' colliders, family by family, and then the fixed ones that they come near.
    placed: Vec<Placed<'a>>,
    facets: Facets,
    patches: Patches,
    found: Found,
    /// By pairing: the places of its two colliders among those.
    sources: Vec<[usize; 2]>,
}

impl<'a> Search<'a> {
    pub(super) fn run(&self) -> Found {
        let (mut progress, mut families) = (Progress::default(), Vec::new());
        progress.placed.reserve(3 * self.layout.movers.len());
        progress.found.pairings.reserve(self.layout.movers.len());
        progress.found.near_solids.reserve(4 * self.layout.movers.len());
        progress.sources.reserve(self.layout.movers.len());
        for family in self.layout.families() {
            let first = progress.placed.len();
            family.iter().for_each(|&row| self.place_body(row, &mut progress.placed));
            families
                .extend((progress.placed.len() > first).then_some(first..progress.placed.len()));
        }
        let enclose = |members: &Range<usize>| {
            progress.placed[members.clone()]
                .iter()
                .fold(Aabb::new_invalid(), |all, one| all.merged(&one.bounds))
        };
        let bounds: Vec<Aabb> = families.iter().map(enclose).collect();
        let tree = Bvh::from_leaves(BvhBuildStrategy::Binned, &bounds);
        // Each pair of families is met once, by a dynamic one if there is one.
        let ranks = Vec::from_iter(families.iter().enumerate().map(|(at, members)| {
            let body = progress.placed[members.start].body;
            (!self.is_dynamic(body), at, self.layout.roles[body].family)
        }));
        let mut fixed = Vec::new();
        for ((members, within), rank @ &(is_kinematic, _, family)) in
            families.iter().zip(&bounds).zip(&ranks)
        {
            progress.found.paths.push(Path { family, bounds: *within });
            let is_wanted = self.plan.concerns(family);
            if is_wanted {
                self.fixed.find_into(|other| boxes_meet(other, within), &mut fixed);
                // Only a sensor can tell that a kinematic body has met a fixed one.
                if is_kinematic && !progress.placed[members.clone()].iter().any(Placed::is_sensor) {
                    fixed.retain(|leaf| leaf.is_sensor);
                }
                for group in fixed.chunk_by(|a, b| a.leader == b.leader) {
                    self.meet_fixed(members, within, group, &mut progress);
                }
            }
            for other in tree.intersect_aabb(within).map(|other| other as usize) {
                if *rank < ranks[other] && (is_wanted || self.plan.concerns(ranks[other].2)) {
                    families[other]
                        .clone()
                        .for_each(|other| self.meet(members, within, other, &mut progress));
                }
            }
        }
        let Progress { placed, mut found, sources, .. } = progress;
        level_joins(
            &mut found.pairings,
            |at, side| &placed[sources[at][side]].sweep,
            |row| self.is_dynamic(row),
            self.plan.reach,
        );
        // The sort is stable, and the manifolds of one pair were found in a fixed order.
        found.pairings.sort_by_cached_key(|pairing| pairing.colliders);
        found
    }

    /// A wheel shows only its [tread](super::tread).
    fn place_body(&self, row: usize, placed: &mut Vec<Placed<'a>>) {
        let Some(tread) = self.layout.tread(row) else {
            let colliders = self.state.colliders.enabled_on(&self.state.bodies[row]);
            return placed
                .extend(colliders.map(|(id, collider)| self.place_collider(id, collider, row)));
        };
        let (roundness, find) =
            (self.plan.starts[row].roundness, |id| self.state.colliders.get(id).ok());
        let own = if roundness < 1.0 { &tread.slow } else { &tread.round };
        placed.extend(own.iter().filter_map(|&id| Some(self.place_collider(id, find(id)?, row))));
        placed.extend(tread.swept.iter().filter(|_| roundness > 0.0).filter_map(|band| {
            let placed =
                self.place(band.collider, find(band.collider)?, row, &band.cylinder, band.pose);
            Some(Placed { recess_m: Some((1.0 - roundness) * tread.flat_m), ..placed })
        }));
    }

    #[inline(always)]
    fn place_collider(&self, id: ColliderId, collider: &'a Collider, body: usize) -> Placed<'a> {
        self.place(id, collider, body, &**collider.def.shape.parry(), collider.def.pose)
    }

    #[inline(always)]
    fn place(
        &self,
        id: ColliderId,
        collider: &'a Collider,
        body: usize,
        shape: &'a dyn Shape,
        pose: Pose,
    ) -> Placed<'a> {
        let sweep =
            Sweep::new(shape, self.state.bodies[body].pose * pose, &self.plan.motions[body]);
        let slack_m = self.plan.slack_m[self.layout.roles[body].assembly];
        let bounds = sweep.bounds().loosened(self.plan.reach.margin_m + slack_m);
        Placed { id, collider, body, sweep, slack_m, recess_m: None, bounds }
    }

    fn is_dynamic(&self, row: usize) -> bool {
        self.state.bodies[row].is_dynamic()
    }

    /// Meets a family's colliders, which lie `within` a box, with a fixed collider or a group of them.
    fn meet_fixed(
        &self,
        members: &Range<usize>,
        within: &Aabb,
        group: &[Leaf],
        progress: &mut Progress<'a>,
    ) {
        let place = |id: ColliderId| {
            let collider = self.state.colliders.get(id).ok()?;
            Some(self.place_collider(id, collider, self.state.bodies.row(collider.body).ok()?))
        };
        let Some(leader) = place(group[0].leader) else { return };
        let Progress { placed, facets, found, .. } = progress;
        facets.restart(*leader.sweep.motion);
        for leaf in group {
            let piece = (leaf.id != leaf.leader).then(|| place(leaf.id)).flatten();
            self.gather(
                &placed[members.clone()],
                within,
                piece.as_ref().unwrap_or(&leader),
                facets,
                found,
            );
        }
        if facets.is_empty() && leader.collider.def.shape.as_mesh().is_some() {
            return;
        }
        placed.push(leader);
        self.collide(members, progress.placed.len() - 1, progress);
    }

    /// The same, with a collider that moves.
    fn meet(
        &self,
        members: &Range<usize>,
        within: &Aabb,
        other: usize,
        progress: &mut Progress<'a>,
    ) {
        let Progress { placed, facets, found, .. } = progress;
        if placed[other].bounds.intersects(within) {
            facets.restart(*placed[other].sweep.motion);
            self.gather(&placed[members.clone()], within, &placed[other], facets, found);
            self.collide(members, other, progress);
        }
    }

    /// Notes the sensors that come near a solid, and a mesh's triangles.
    fn gather(
        &self,
        members: &[Placed],
        within: &Aabb,
        other: &Placed,
        facets: &mut Facets,
        found: &mut Found,
    ) {
        if let Some(mesh) =
            other.collider.def.shape.as_mesh().filter(|_| self.is_dynamic(members[0].body))
        {
            facets.gather(mesh, &other.sweep.pose, within);
        }
        for own in members.iter().filter(|own| own.is_sensor() != other.is_sensor()) {
            if own.bounds.intersects(&other.bounds) && self.may_touch(own, other) {
                let (sensor, collider) =
                    if own.is_sensor() { (own.id, other.id) } else { (other.id, own.id) };
                found.sensor_pairs.push(SensorTouch { sensor, collider });
            }
        }
    }

    /// Finds the manifolds on a convex collider, or on the triangles gathered for a mesh.
    fn collide(&self, members: &Range<usize>, other_at: usize, progress: &mut Progress<'a>) {
        let Progress { placed, facets, patches, found, sources } = progress;
        let other = &placed[other_at];
        let is_mesh = other.collider.def.shape.as_mesh().is_some();
        if other.is_sensor() || !self.is_dynamic(placed[members.start].body) {
            return;
        }
        for (own, own_at) in placed[members.clone()].iter().zip(members.clone()) {
            let is_near = if is_mesh {
                facets.select(&own.bounds)
            } else {
                own.bounds.intersects(&other.bounds)
            };
            if !is_near || own.is_sensor() || !self.may_touch(own, other) {
                continue;
            }
            found.near_solids.extend([own.body, other.body]);
            let (facets, first) = (is_mesh.then_some(&*facets), found.pairings.len());
            self.pair([own, other], [&None, &None], facets, patches, &mut found.pairings);
            let touches = found.pairings[first..].iter().flat_map(|pairing| &pairing.patch.touches);
            let depth_m = touches.map(|touch| -touch.final_gap_m()).fold(0.0, f32::max);
            let (own_core, other_core) = (self.core(own, depth_m), self.core(other, depth_m));
            if own_core.is_some() || other_core.is_some() {
                self.pair(
                    [own, other],
                    [&own_core, &other_core],
                    facets,
                    patches,
                    &mut found.pairings,
                );
            }
            sources.resize(found.pairings.len(), [own_at, other_at]);
        }
    }

    fn core(&self, placed: &Placed, depth_m: f32) -> Option<Core> {
        let is_free = self.is_dynamic(placed.body) && self.layout.roles[placed.body].axle.is_none();
        Core::of(&placed.sweep, if is_free { depth_m } else { 0.0 })
    }

    /// Adds the manifolds between two colliders, or between their cores where those are given.
    fn pair(
        &self,
        [own, other]: [&Placed; 2],
        [own_core, other_core]: [&Option<Core>; 2],
        facets: Option<&Facets>,
        patches: &mut Patches,
        pairings: &mut Vec<Pairing>,
    ) {
        let reach = Reach { slack_m: own.slack_m + other.slack_m, ..self.plan.reach };
        let (first, second) =
            (own_core.as_ref().map(Core::sweep), other_core.as_ref().map(Core::sweep));
        let (first, second) =
            (first.as_ref().unwrap_or(&own.sweep), second.as_ref().unwrap_or(&other.sweep));
        match facets {
            Some(facets) => mesh_patches(first, facets, reach, patches),
            None => convex_patch(first, second, reach, patches),
        }
        let recess_m: f32 = [own.recess_m, other.recess_m].into_iter().flatten().sum();
        for mut patch in patches.drain() {
            patch.touches.iter_mut().for_each(|touch| touch.gap_m += recess_m);
            pairings.push(Pairing {
                colliders: [own.id, other.id],
                bodies: [own.body, other.body],
                patch,
                spines: [self.spine(own, first), self.spine(other, second)],
                is_inner: own_core.is_some() || other_core.is_some(),
            });
        }
    }

    fn spine(&self, placed: &Placed, sweep: &Sweep) -> Spine {
        let pose = &self.state.bodies[placed.body].pose;
        match self.layout.tread(placed.body) {
            Some(tread) if placed.recess_m.is_some() || tread.round.contains(&placed.id) => {
                Spine::axle(pose)
            }
            Some(_) if self.layout.roles[placed.body].is_balanced_wheel => Spine::cornered(pose),
            _ => Spine::of(sweep.shape, &sweep.pose),
        }
    }

    fn may_touch(&self, a: &Placed, b: &Placed) -> bool {
        a.collider.def.filter.admits(b.collider.def.filter)
            && self.layout.may_collide(a.body, b.body)
            && self.rules.may_touch([a.id.min(b.id), a.id.max(b.id)])
    }
}
