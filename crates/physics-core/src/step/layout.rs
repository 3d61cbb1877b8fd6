//! How the awake bodies hang together. It names them by row, and holds until one falls asleep or wakes, or
//! a body, a collider or a joint of theirs is added, removed, enabled or disabled.

use std::num::NonZeroU32;
use std::ops::Range;

use parry3d::bounding_volume::{Aabb, BoundingVolume};
use parry3d::shape::TypedShape;

use super::rig::{Rig, is_balanced};
use super::sets::Sets;
use super::tread::Tread;
use crate::joint::Joint;
use crate::mass::gyration_m;
use crate::table::Id;
use crate::{
    BodyId, Collider, ColliderId, Error, JointDef, JointId, Locks, Pose, Strength, Vec3, WorldParts,
};

#[derive(Default)]
pub(crate) struct Layout {
    /// By row. One more row comes last: the *ground*, which stands for every fixed or sleeping body.
    pub(super) roles: Vec<Role>,
    /// The enabled colliders, body by body.
    pub(super) parts: Vec<Part>,
    /// Their places there, in order of id.
    pub(super) parts_by_id: Vec<usize>,
    pub(super) families: Vec<Family>,
    /// The joints that act, but for the axles of balanced wheels.
    pub(super) links: Vec<Link>,
    pub(super) whole: Scope,
    /// The joints that act and can break, in order.
    pub(super) breakable: Vec<(JointId, Strength)>,
    /// In order: a row, and a body that a joint keeps from colliding with it.
    apart: Vec<(usize, BodyId)>,
    treads: Vec<Tread>,
    rigs: Vec<Rig>,
}

impl std::fmt::Debug for Layout {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Layout").finish_non_exhaustive()
    }
}

/// A dynamic carrier with all its wheels, or else a lone body. Nothing in it collides with the rest of it.
pub(super) struct Family {
    pub(super) is_dynamic: bool,
    /// Its places among the movers of the whole.
    members: Range<usize>,
}

/// The bodies that take a sub-step together. No joint leads from them to another awake one.
#[derive(Default)]
pub(super) struct Scope {
    /// Their rows, family by family. A carrier comes before its wheels.
    pub(super) movers: Vec<usize>,
    /// Places among the layout's.
    pub(super) links: Vec<usize>,
    /// By family.
    pub(super) has: Vec<bool>,
}

#[derive(Clone)]
pub(super) struct Role {
    pub(super) id: BodyId,
    pub(super) is_dynamic: bool,
    pub(super) family: usize,
    pub(super) group: Option<NonZeroU32>,
    /// An *assembly* is all the dynamic bodies that joints connect. It is named by its first row.
    pub(super) assembly: usize,
    pub(super) parts: Range<usize>,
    /// Around those, in its own frame.
    pub(super) bounds: Aabb,
    /// How far they reach from its centre of mass. With none, its radius of gyration.
    pub(super) radius_m: f32,
    /// The least thickness of those that can be pushed.
    pub(super) thickness_m: f32,
    /// For a wheel, its joint and its carrier.
    pub(super) axle: Option<(Link, BodyId)>,
    pub(super) is_balanced_wheel: bool,
    /// It is a wheel with suspension.
    pub(super) is_sprung: bool,
    /// A ball without joints looks the same however it turns.
    pub(super) is_free_ball: bool,
    joints: u32,
    /// Its places among those that are kept apart.
    apart: Range<u32>,
    tread: Option<u32>,
    rig: Option<u32>,
}

pub(super) struct Part {
    pub(super) id: ColliderId,
    pub(super) collider: Collider,
}

#[derive(Clone, Copy)]
pub(super) struct Link {
    /// Its row among the joints.
    pub(super) joint: usize,
    pub(super) bodies: [usize; 2],
}

impl Link {
    /// Of the body on one side, which the ground may stand for.
    pub(super) fn pose(&self, state: &WorldParts, side: usize) -> Pose {
        let body = state.bodies.get(state.joints[self.joint].def.bodies[side]);
        body.map_or(Pose::IDENTITY, |body| body.pose)
    }
}

impl Role {
    /// Whether it has a joint, and is no wheel.
    pub(super) fn is_link(&self) -> bool {
        self.joints > 0 && self.axle.is_none()
    }

    /// For a body with no colliders and no joints.
    fn new(id: BodyId, row: usize) -> Self {
        Self {
            id,
            is_dynamic: false,
            family: row,
            group: None,
            assembly: row,
            parts: 0..0,
            bounds: Aabb::new(Vec3::ZERO, Vec3::ZERO),
            radius_m: 0.0,
            thickness_m: f32::MAX,
            axle: None,
            is_balanced_wheel: false,
            is_sprung: false,
            is_free_ball: false,
            joints: 0,
            apart: 0..0,
            tread: None,
            rig: None,
        }
    }
}

impl Layout {
    /// Opens the rows of these bodies and of their joints, which changes no value.
    pub(super) fn new(state: &mut WorldParts, awake: Vec<BodyId>) -> Result<Self, Error> {
        state.bodies.open(awake)?;
        let rows = 0..state.bodies.open_ids().len();
        let mut joints = Vec::from_iter(
            rows.clone().flat_map(|row| state.bodies[row].attached.joints.iter().copied()),
        );
        joints.sort_unstable();
        joints.dedup();
        state.joints.open(joints)?;

        let mut layout = Self::default();
        rows.clone().try_for_each(|row| layout.add_body(state, row))?;
        layout.roles.push(Role::new(Id::new(u32::MAX), rows.end));
        layout.parts_by_id.extend(0..layout.parts.len());
        layout.parts_by_id.sort_unstable_by_key(|&at| layout.parts[at].id);
        layout.link(state)?;
        rows.clone().for_each(|row| layout.find_roundness(state, row));

        let Self { roles, families, links, whole, rigs, .. } = &mut layout;
        links.retain(|link| !roles[link.bodies[1]].is_balanced_wheel);
        whole.movers.extend(rows);
        whole.movers.sort_unstable_by_key(|&row| (roles[row].family, row));
        for members in
            Vec::from_iter(whole.movers.chunk_by(|&a, &b| roles[a].family == roles[b].family))
        {
            let balanced =
                members.iter().map(|&row| &roles[row]).filter(|role| role.is_balanced_wheel);
            let axles =
                balanced.filter_map(|role| role.axle).map(|(link, _)| (link.joint, link.bodies[1]));
            if let Some(rig) = Rig::new(state, members[0], axles) {
                roles[members[0]].rig = Some(rigs.len() as u32);
                rigs.push(rig);
            }
            members.iter().for_each(|&row| roles[row].family = families.len());
            let first = families.last().map_or(0, |last| last.members.end);
            families.push(Family {
                is_dynamic: roles[members[0]].is_dynamic,
                members: first..first + members.len(),
            });
        }
        whole.links.extend(0..links.len());
        whole.has.resize(families.len(), true);
        Ok(layout)
    }

    fn add_body(&mut self, state: &WorldParts, row: usize) -> Result<(), Error> {
        let (body, first) = (&state.bodies[row], self.parts.len());
        let mut role = Role {
            is_dynamic: body.is_dynamic(),
            group: body.group(),
            ..Role::new(state.bodies.open_ids()[row], row)
        };
        if role.is_dynamic && body.mass.inv_mass == 0.0 {
            return Err(Error::Massless(role.id));
        }
        for (id, collider @ Collider { def, .. }) in state.colliders.enabled_on(body) {
            let (size, bounds) =
                (def.shape.solid().size, def.shape.parry().compute_aabb(&def.pose));
            role.bounds =
                if self.parts.len() == first { bounds } else { role.bounds.merged(&bounds) };
            role.radius_m = role
                .radius_m
                .max((def.pose * size.middle).distance(body.mass.local_com) + size.radius_m);
            if role.is_dynamic && !def.sensor {
                role.thickness_m = role.thickness_m.min(size.thickness_m);
            }
            self.parts.push(Part { id, collider: collider.clone() });
        }
        if role.is_dynamic && self.parts.len() == first {
            role.radius_m = gyration_m(&body.mass);
        }
        self.roles.push(Role { parts: first..self.parts.len(), ..role });
        Ok(())
    }

    /// Follows the joints. Each wheel's family is then its carrier's row.
    fn link(&mut self, state: &WorldParts) -> Result<(), Error> {
        let (mut assemblies, ground) = (Sets::default(), self.ground());
        assemblies.reset(self.roles.len());
        for row in 0..state.joints.open_ids().len() {
            let Joint { def: JointDef { bodies: ids, collide, strength, .. }, axle, .. } =
                state.joints[row];
            let is_axle = axle.is_some();
            let [a, b] = ids.map(|id| state.bodies.row(id).unwrap_or(ground));
            let dynamic = [a, b].map(|row| self.roles[row].is_dynamic);
            if !(dynamic.contains(&true)
                && state.bodies.get(ids[0])?.is_active()
                && state.bodies.get(ids[1])?.is_active())
            {
                continue;
            }
            let link = Link { joint: row, bodies: [a, b] };
            self.links.push(link);
            self.breakable
                .extend(strength.map(|strength| (state.joints.open_ids()[row], strength)));
            self.roles[a].joints += 1;
            self.roles[b].joints += 1;
            if is_axle && dynamic[1] {
                self.roles[b].axle = Some((link, ids[0]));
                self.roles[b].is_sprung = state.joints[row].suspension().is_some();
            }
            if is_axle && dynamic == [true; 2] {
                self.roles[b].family = a;
            } else if !collide {
                self.apart.extend([(a, ids[1]), (b, ids[0])]);
            }
            if dynamic == [true; 2] {
                assemblies.join([a, b]);
            }
        }
        self.roles
            .iter_mut()
            .enumerate()
            .for_each(|(row, role)| role.assembly = assemblies.first(row));
        self.apart.sort_unstable();
        let mut end = 0;
        for own in self.apart.chunk_by(|a, b| a.0 == b.0) {
            let first = end;
            end += own.len() as u32;
            self.roles[own[0].0].apart = first..end;
        }
        Ok(())
    }

    /// Finds whether a body is a free ball, or a wheel that runs free.
    fn find_roundness(&mut self, state: &WorldParts, row: usize) {
        let role = &mut self.roles[row];
        let parts = &self.parts[role.parts.clone()];
        let is_ball = matches!(parts, [only] if matches!(only.collider.def.shape.solid().typed, TypedShape::Ball(_)));
        let body = &state.bodies[row];
        let is_centred = body.given_mass().is_none_or(|mass| mass.centre_m.is_none());
        role.is_free_ball = role.is_dynamic && role.joints == 0 && is_ball && is_centred;
        let runs_free = role.axle.filter(|_| role.joints == 1).is_some_and(|(axle, _)| {
            let def = &state.joints[axle.joint].def;
            !def.is_restrained() && def.frames[1] == Pose::IDENTITY && body.locks() == Locks::NONE
        });
        if let Some(tread) =
            runs_free.then(|| Tread::of(parts.iter().map(|part| &part.collider))).flatten()
        {
            role.is_balanced_wheel = role.family != row && is_balanced(&body.mass, tread.radius_m);
            role.tread = Some(self.treads.len() as u32);
            self.treads.push(tread);
        }
    }

    /// The carrier's comes first.
    pub(super) fn rows_of(&self, family: usize) -> &[usize] {
        &self.whole.movers[self.families[family].members.clone()]
    }

    /// The ground's row, which is how many bodies are awake.
    pub(super) fn ground(&self) -> usize {
        self.roles.len() - 1
    }

    /// None for a body that is no wheel.
    pub(super) fn tread(&self, row: usize) -> Option<&Tread> {
        self.roles[row].tread.map(|at| &self.treads[at as usize])
    }

    /// None for a body that carries no balanced wheel.
    pub(super) fn rig(&self, row: usize) -> Option<&Rig> {
        self.roles[row].rig.map(|at| &self.rigs[at as usize])
    }

    /// Whether joints let an awake body collide with one of another family, which has this row and id.
    #[inline]
    pub(super) fn may_collide(&self, own: usize, (row, id): (usize, BodyId)) -> bool {
        let (own, carrier) =
            (&self.roles[own], |role: &Role| role.axle.map(|(_, carrier)| carrier));
        let are_siblings = || carrier(own).is_some() && carrier(own) == carrier(&self.roles[row]);
        let apart = &self.apart[own.apart.start as usize..own.apart.end as usize];
        own.joints == 0
            || !(are_siblings() || apart.binary_search_by_key(&id, |&(_, other)| other).is_ok())
    }
}

impl Scope {
    /// Becomes those families of another scope that pass a test.
    pub(super) fn select(
        &mut self,
        layout: &Layout,
        of: &Self,
        mut passes: impl FnMut(usize) -> bool,
    ) {
        let Self { movers, links, has } = self;
        has.clear();
        has.extend(of.has.iter().enumerate().map(|(family, &is_in)| is_in && passes(family)));
        let is_in = |row: usize| row != layout.ground() && has[layout.roles[row].family];
        movers.clear();
        movers.extend(of.movers.iter().filter(|&&row| is_in(row)));
        links.clear();
        links.extend(of.links.iter().filter(|&&at| layout.links[at].bodies.into_iter().any(is_in)));
    }

    /// The joints that act on it, with the axles of balanced wheels.
    pub(super) fn joints(&self, layout: &Layout) -> impl Iterator<Item = Link> {
        let balanced =
            self.movers.iter().map(|&row| &layout.roles[row]).filter(|role| role.is_balanced_wheel);
        balanced
            .filter_map(|role| Some(role.axle?.0))
            .chain(self.links.iter().map(|&at| layout.links[at]))
    }

    /// Each family's number, and its rows.
    pub(super) fn families<'a>(
        &'a self,
        layout: &'a Layout,
    ) -> impl Iterator<Item = (usize, &'a [usize])> {
        let family = |row: usize| layout.roles[row].family;
        self.movers
            .chunk_by(move |&a, &b| family(a) == family(b))
            .map(move |rows| (family(rows[0]), rows))
    }
}
