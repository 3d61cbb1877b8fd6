//! Finds the colliders whose paths cross in a sub-step, and their patches of contact.

use std::ops::Range;

use parry3d::bounding_volume::{Aabb, BoundingVolume};
use parry3d::partitioning::{Bvh, BvhBuildStrategy};

use super::layout::Layout;
use super::spin::Start;
use crate::collide::{Facets, Motion, Patch, Patches, Reach, Sweep, convex_patch, mesh_patches};
use crate::index::ColliderTree;
use crate::{Collider, ColliderId, ContactRules, SensorTouch, WorldParts};

/// A patch, and whom it is between. The first body is dynamic.
pub(super) struct Pairing {
    pub(super) colliders: [ColliderId; 2],
    pub(super) bodies: [usize; 2],
    pub(super) patch: Patch,
}

#[derive(Default)]
pub(super) struct Found {
    pub(super) pairings: Vec<Pairing>,
    /// Sensors and solids that come near each other.
    pub(super) sensor_pairs: Vec<SensorTouch>,
    /// The largest angle through which a body turns while near something solid.
    pub(super) widest_turn_rad: f32,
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
        for (at, (rig, within)) in rigs.iter().zip(&bounds).enumerate() {
            let members = &placed[rig.clone()];
            for id in self.fixed.find(|other| other.intersects(within)) {
                let Ok(collider) = self.state.colliders.get(id) else { continue };
                let Ok(row) = self.state.bodies.row(collider.body) else { continue };
                self.meet(members, within, &self.place(id, collider, row), &mut scratch);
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
        scratch.found.pairings.sort_by_key(|pairing| pairing.colliders);
        scratch.found
    }

    fn place(&self, id: ColliderId, collider: &'a Collider, body: usize) -> Placed<'a> {
        let pose = self.starts[body].pose * collider.def.pose;
        let sweep = Sweep::new(&**collider.def.shape.parry(), pose, self.motions[body]);
        let slack_m = self.slack_m[self.layout.roles[body].assembly];
        let bounds = sweep.bounds().loosened(self.reach.margin_m + slack_m);
        Placed { id, collider, body, sweep, slack_m, bounds }
    }

    fn is_dynamic(&self, placed: &Placed) -> bool {
        self.state.bodies[placed.body].is_dynamic()
    }

    /// Meets a rig's colliders, which lie `within` a box, with one collider of another body.
    fn meet(&self, members: &[Placed], within: &Aabb, other: &Placed, scratch: &mut Scratch) {
        let Scratch { facets, patches, found } = scratch;
        let mesh = other.collider.def.shape.as_mesh();
        if let Some(mesh) = mesh {
            facets.gather(mesh, &other.sweep.pose, other.sweep.motion, within);
        }
        for own in members.iter().filter(|own| own.bounds.intersects(&other.bounds)) {
            if !self.may_touch(own, other) {
                continue;
            }
            match [own, other].map(|placed| placed.collider.def.sensor) {
                [true, false] => {
                    found.sensor_pairs.push(SensorTouch { sensor: own.id, collider: other.id });
                }
                [false, true] => {
                    found.sensor_pairs.push(SensorTouch { sensor: other.id, collider: own.id });
                }
                [false, false] if self.is_dynamic(own) => {
                    let turn = own.sweep.motion.turn.length().max(other.sweep.motion.turn.length());
                    if turn > found.widest_turn_rad
                        && (mesh.is_none() || facets.any_within(&own.bounds))
                    {
                        found.widest_turn_rad = turn;
                    }
                    let reach = Reach { slack_m: own.slack_m + other.slack_m, ..self.reach };
                    match mesh {
                        Some(_) => mesh_patches(&own.sweep, &own.bounds, facets, reach, patches),
                        None => convex_patch(&own.sweep, &other.sweep, reach, patches),
                    }
                    let (colliders, bodies) = ([own.id, other.id], [own.body, other.body]);
                    found.pairings.extend(patches.drain().map(|patch| Pairing {
                        colliders,
                        bodies,
                        patch,
                    }));
                }
                _ => {}
            }
        }
    }

    fn may_touch(&self, a: &Placed, b: &Placed) -> bool {
        a.collider.def.filter.admits(b.collider.def.filter)
            && self.layout.may_collide(a.body, b.body)
            && self.rules.may_touch([a.id.min(b.id), a.id.max(b.id)])
    }
}
