//! Finds the colliders whose paths cross in a sub-step, and their patches of contact.

use std::ops::Range;

use parry3d::bounding_volume::{Aabb, BoundingVolume};
use parry3d::partitioning::{Bvh, BvhBuildStrategy};

use super::layout::Layout;
use super::spin::Start;
use crate::collide::{
    Core, Facets, Motion, Patch, Patches, Reach, Sweep, convex_patch, mesh_patches,
};
use crate::index::{ColliderTree, Leaf};
use crate::{Collider, ColliderId, ContactRules, SensorTouch, WorldParts};

/// A patch, and whom it is between. The first body is dynamic.
pub(super) struct Pairing {
    pub(super) colliders: [ColliderId; 2],
    pub(super) bodies: [usize; 2],
    pub(super) patch: Patch,
    /// It is on a [`Core`], and so has no friction.
    pub(super) is_inner: bool,
}

#[derive(Default)]
pub(super) struct Found {
    pub(super) pairings: Vec<Pairing>,
    /// Sensors and solids that come near each other.
    pub(super) sensor_pairs: Vec<SensorTouch>,
    /// The rows of the bodies that come near something solid. They may repeat.
    pub(super) near_solids: Vec<usize>,
    pub(super) paths: Vec<Path>,
}

/// All that a rig's colliders can reach.
pub(super) struct Path {
    pub(super) rig: usize,
    pub(super) bounds: Aabb,
}

/// One search, over one length of sub-step.
pub(super) struct Search<'a> {
    pub(super) state: &'a WorldParts,
    pub(super) layout: &'a Layout,
    pub(super) fixed: &'a ColliderTree,
    pub(super) rules: &'a dyn ContactRules,
    pub(super) starts: &'a [Start],
    /// By body row.
    pub(super) motions: &'a [Motion],
    /// By assembly: how far it may stray from its motion.
    pub(super) slack_m: &'a [f32],
    pub(super) reach: Reach,
}

/// A collider on its way through the sub-step.
struct Placed<'a> {
    id: ColliderId,
    collider: &'a Collider,
    body: usize,
    sweep: Sweep<'a>,
    slack_m: f32,
    /// All that it can reach.
    bounds: Aabb,
}

#[derive(Default)]
struct Scratch {
    facets: Facets,
    patches: Patches,
    found: Found,
}

impl<'a> Search<'a> {
    pub(super) fn run(&self) -> Found {
        let mut placed = Vec::with_capacity(2 * self.layout.movers.len());
        let mut rigs: Vec<Range<usize>> = Vec::new();
        for rig in self.layout.rigs() {
            let first = placed.len();
            for &row in rig {
                let colliders = self.state.colliders.enabled_on(&self.state.bodies[row]);
                placed.extend(colliders.map(|(id, collider)| self.place(id, collider, row)));
            }
            rigs.extend((placed.len() > first).then_some(first..placed.len()));
        }
        let enclose = |rig: &Range<usize>| {
            placed[rig.clone()].iter().fold(Aabb::new_invalid(), |all, one| all.merged(&one.bounds))
        };
        let bounds: Vec<Aabb> = rigs.iter().map(enclose).collect();
        let tree = Bvh::from_leaves(BvhBuildStrategy::Binned, &bounds);

        let mut scratch = Scratch::default();
        scratch.found.pairings.reserve(placed.len());
        for (at, (rig, within)) in rigs.iter().zip(&bounds).enumerate() {
            let members = &placed[rig.clone()];
            let name = self.layout.roles[members[0].body].rig;
            scratch.found.paths.push(Path { rig: name, bounds: *within });
            let leaves = self.fixed.find(|other| other.intersects(within));
            for group in leaves.chunk_by(|a, b| a.leader == b.leader) {
                self.meet_fixed(members, within, group, &mut scratch);
            }
            for other in tree.intersect_aabb(within).map(|other| other as usize) {
                // Each pair once, with a dynamic rig first if there is one.
                let rank = |at: usize| (!self.is_dynamic(&placed[rigs[at].start]), at);
                if rank(at) < rank(other) {
                    let near =
                        placed[rigs[other].clone()].iter().filter(|p| p.bounds.intersects(within));
                    near.for_each(|other| self.meet(members, within, other, &mut scratch));
                }
            }
        }
        // The sort is stable, and the patches of one pair were found together.
        scratch.found.pairings.sort_by_cached_key(|pairing| pairing.colliders);
        scratch.found
    }

    fn place(&self, id: ColliderId, collider: &'a Collider, body: usize) -> Placed<'a> {
        let pose = self.starts[body].pose * collider.def.pose;
        let sweep = Sweep::new(&**collider.def.shape.parry(), pose, &self.motions[body]);
        let slack_m = self.slack_m[self.layout.roles[body].assembly];
        let bounds = sweep.bounds().loosened(self.reach.margin_m + slack_m);
        Placed { id, collider, body, sweep, slack_m, bounds }
    }

    fn is_dynamic(&self, placed: &Placed) -> bool {
        self.state.bodies[placed.body].is_dynamic()
    }

    /// Meets a rig's colliders, which lie `within` a box, with a fixed collider or a group of them.
    fn meet_fixed(&self, members: &[Placed], within: &Aabb, group: &[Leaf], scratch: &mut Scratch) {
        let place = |id: ColliderId| {
            let collider = self.state.colliders.get(id).ok()?;
            Some(self.place(id, collider, self.state.bodies.row(collider.body).ok()?))
        };
        let Some(leader) = place(group[0].leader) else { return };
        scratch.facets.restart(*leader.sweep.motion);
        for piece in group.iter().filter_map(|leaf| place(leaf.id)) {
            self.gather(members, within, &piece, scratch);
        }
        self.collide(members, &leader, scratch);
    }

    /// The same, with a collider that moves.
    fn meet(&self, members: &[Placed], within: &Aabb, other: &Placed, scratch: &mut Scratch) {
        scratch.facets.restart(*other.sweep.motion);
        self.gather(members, within, other, scratch);
        self.collide(members, other, scratch);
    }

    /// Notes the sensors that come near a solid, and a mesh's triangles.
    fn gather(&self, members: &[Placed], within: &Aabb, other: &Placed, scratch: &mut Scratch) {
        if let Some(mesh) =
            other.collider.def.shape.as_mesh().filter(|_| self.is_dynamic(&members[0]))
        {
            scratch.facets.gather(mesh, &other.sweep.pose, within);
        }
        for own in members.iter().filter(|own| own.collider.def.sensor != other.collider.def.sensor)
        {
            if own.bounds.intersects(&other.bounds) && self.may_touch(own, other) {
                let (sensor, collider) =
                    if own.collider.def.sensor { (own.id, other.id) } else { (other.id, own.id) };
                scratch.found.sensor_pairs.push(SensorTouch { sensor, collider });
            }
        }
    }

    /// Finds the patches on a convex collider, or on the triangles gathered for a mesh.
    fn collide(&self, members: &[Placed], other: &Placed, scratch: &mut Scratch) {
        let Scratch { facets, patches, found } = scratch;
        let is_mesh = other.collider.def.shape.as_mesh().is_some();
        for own in
            members.iter().filter(|own| !own.collider.def.sensor && !other.collider.def.sensor)
        {
            let is_near = if is_mesh {
                facets.select(&own.bounds)
            } else {
                own.bounds.intersects(&other.bounds)
            };
            if !(is_near && self.is_dynamic(own) && self.may_touch(own, other)) {
                continue;
            }
            found.near_solids.extend([own.body, other.body]);
            let reach = Reach { slack_m: own.slack_m + other.slack_m, ..self.reach };
            let (colliders, bodies) = ([own.id, other.id], [own.body, other.body]);
            let mut pair = |cores: &[Option<Core>; 2]| {
                let first = cores[0].as_ref().map_or(own.sweep, Core::sweep);
                if is_mesh {
                    mesh_patches(&first, facets, reach, patches);
                } else {
                    let second = cores[1].as_ref().map_or(other.sweep, Core::sweep);
                    convex_patch(&first, &second, reach, patches);
                }
                let (core, mut depth_m) = (cores.iter().flatten().next(), 0.0_f32);
                for mut patch in patches.drain() {
                    depth_m = patch
                        .touches
                        .iter()
                        .map(|touch| -touch.final_gap_m())
                        .fold(depth_m, f32::max);
                    if let Some(core) = core {
                        patch
                            .touches
                            .iter_mut()
                            .for_each(|touch| touch.points = [core.middle(); 2]);
                    }
                    found.pairings.push(Pairing {
                        colliders,
                        bodies,
                        patch,
                        is_inner: core.is_some(),
                    });
                }
                depth_m
            };
            let depth_m = pair(&[None, None]);
            let cores = [own, other].map(|placed| {
                let is_free =
                    self.is_dynamic(placed) && self.layout.roles[placed.body].axle.is_none();
                Core::of(&placed.sweep, if is_free { depth_m } else { 0.0 })
            });
            if cores.iter().any(Option::is_some) {
                pair(&cores);
            }
        }
    }

    fn may_touch(&self, a: &Placed, b: &Placed) -> bool {
        a.collider.def.filter.admits(b.collider.def.filter)
            && self.layout.may_collide(a.body, b.body)
            && self.rules.may_touch([a.id.min(b.id), a.id.max(b.id)])
    }
}
