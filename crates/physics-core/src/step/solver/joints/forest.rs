//! Sorts a batch's joints into trees, and finds those of one shape that can share a [bundle](super::bundle).
//!
//! A forest spans the joints, and each of the rest closes a loop. All that cannot move counts as one body, so a
//! second joint to the ground closes a loop too. Each such joint is a tree of its own.

use std::ops::Range;

use arrayvec::ArrayVec;

use crate::lanes::LANES;
use crate::step::order::sort_by_bucket;
use crate::step::sets::Sets;
use crate::step::solver::bodies::{Bodies, Rigid};
use crate::step::solver::unknowns::{BodyIndex, Lane};
use crate::{JointKind, Locks, Pose, Vec3, joint};

/// Single precision serves while no body has to turn this many times its own inertia. It then errs by about
/// a ten-thousandth of what a solve changes, and the next solve mends that.
const MAX_BURDEN: f32 = 2e3;
/// A tree looks for room among this many of the latest groups.
const MAX_TRIES: usize = 8;

/// What joints must have in common to lie side by side.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Form {
    pub(super) kind: JointKind,
    pub(super) has_limits: bool,
    pub(super) has_cone: bool,
    pub(super) has_friction: bool,
    has_motor: bool,
    has_spring: bool,
    has_suspension: bool,
}

impl Form {
    pub(super) fn of(joint @ joint::Joint { def, .. }: &joint::Joint) -> Self {
        Self {
            kind: def.kind,
            has_limits: def.limits.is_some(),
            has_cone: def.swing_limit_rad.is_some(),
            has_friction: def.friction > 0.0,
            has_motor: def.motor.is_some(),
            has_spring: def.spring.is_some(),
            has_suspension: joint.suspension().is_some(),
        }
    }

    /// Whether it has anything that can take hold or let go.
    #[inline(always)]
    pub(super) fn is_driven(&self) -> bool {
        self.has_limits | self.has_cone | self.has_friction | self.has_motor | self.is_sprung()
    }

    #[inline(always)]
    fn is_sprung(&self) -> bool {
        self.has_spring | self.has_suspension
    }

    /// Whether it leaves every turn free, with nothing that resists one. Those turns have no axes.
    pub(super) fn turns_freely(&self) -> bool {
        self.kind == JointKind::Distance || (self.kind == JointKind::Spherical && !self.is_driven())
    }

    /// By axis: whether it is a way to slide, and not to turn.
    pub(super) fn slides(&self) -> &'static [bool] {
        match self.kind {
            JointKind::Revolute if self.has_suspension => &[false, true],
            JointKind::Revolute => &[false],
            JointKind::Prismatic => &[true],
            JointKind::Spherical if self.is_driven() => &[false; 3],
            JointKind::Distance => &[true; 3],
            JointKind::Fixed | JointKind::Spherical => &[],
        }
    }
}

/// One joint of a batch.
pub(super) struct Edge {
    /// Among the world's joints.
    pub(super) row: usize,
    pub(super) island: Lane,
    pub(super) form: Form,
    pub(super) ends: [BodyIndex; 2],
    /// Of those bodies.
    pub(super) poses: [Pose; 2],
    /// On the second.
    pub(super) anchor: Vec3,
}

/// One body of a tree. Each parent comes before its children.
#[derive(Clone, Copy)]
pub(super) struct Member {
    pub(super) body: BodyIndex,
    /// The joint to its parent. None for a root that floats.
    pub(super) edge: Option<usize>,
    /// The place of its parent in the tree. None for a root, whose parent cannot be moved.
    pub(super) parent: Option<usize>,
}

/// The trees that will make one bundle.
pub(super) struct Group {
    /// The members of each.
    pub(super) trees: ArrayVec<Range<usize>, LANES>,
    /// If so, it has room for only two.
    pub(super) needs_doubles: bool,
}

#[derive(Default)]
pub(super) struct Forest {
    pub(super) edges: Vec<Edge>,
    pub(super) members: Vec<Member>,
    pub(super) groups: Vec<Group>,
    /// How many of those span the joints. The rest close loops.
    pub(super) spanning: usize,
    /// The bodies that joints connect.
    sets: Sets,
    /// Each spanning joint, once from either end.
    found: Vec<Branch>,
    /// The same, sorted by the body that they start from.
    branches: Vec<Branch>,
    /// By body: where its run of those ends.
    ends: Vec<usize>,
    /// The other joints.
    loops: Vec<usize>,
    /// The first group that the next loop may join. A large island has one for each body, and a small one for itself.
    next: Vec<usize>,
    /// By member of one tree: what hangs from it.
    burdens: Vec<Burden>,
}

#[derive(Clone, Copy, Default)]
struct Branch {
    from: usize,
    to: usize,
    edge: usize,
}

/// A mass, and the root of the greatest moment that it may have about some anchor.
#[derive(Clone, Copy, Default)]
struct Burden {
    mass_kg: f32,
    root_moment: f32,
}

impl Burden {
    fn add(&mut self, other: Self, arm_m: f32) {
        let root_moment = other.root_moment + other.mass_kg.sqrt() * arm_m;
        self.root_moment = (self.root_moment * self.root_moment + root_moment * root_moment).sqrt();
        self.mass_kg += other.mass_kg;
    }
}

impl Forest {
    /// Sorts the edges. Loops that share a body, or a small island, keep their order.
    pub(super) fn arrange(&mut self, bodies: &Bodies, is_large: bool) {
        self.members.clear();
        self.groups.clear();
        self.spanning = 0;
        if self.edges.is_empty() {
            return;
        }
        self.span(bodies);
        for at in self.branches_of(BodyIndex::GROUND) {
            let Branch { to: root, edge, .. } = self.branches[at];
            self.grow(Member { body: BodyIndex(root), edge: Some(edge), parent: None }, bodies);
        }
        for body in 1..bodies.rigids.len() {
            if self.sets.first(body) == body && !self.branches_of(BodyIndex(body)).is_empty() {
                self.grow(Member { body: BodyIndex(body), edge: None, parent: None }, bodies);
            }
        }
        self.spanning = self.groups.len();
        self.next.clear();
        self.next.resize(bodies.rigids.len().max(LANES), self.spanning);
        for at in 0..self.loops.len() {
            self.close_loop(self.loops[at], bodies, is_large);
        }
    }

    /// Divides the edges into branches and loops.
    fn span(&mut self, bodies: &Bodies) {
        let Self { edges, sets, found, branches, ends, loops, .. } = self;
        sets.reset(bodies.rigids.len());
        found.clear();
        loops.clear();
        // A distance joint holds least, so it is the one that should close a loop.
        let of_kind = |is_distance: bool| {
            let all = edges.iter().enumerate();
            all.filter(move |(_, edge)| (edge.form.kind == JointKind::Distance) == is_distance)
        };
        for (at, edge) in of_kind(false).chain(of_kind(true)) {
            let [a, b] = places(edge, bodies);
            if sets.first(a) == sets.first(b) {
                loops.push(at);
            } else {
                sets.join([a, b]);
                found.extend([
                    Branch { from: a, to: b, edge: at },
                    Branch { from: b, to: a, edge: at },
                ]);
            }
        }
        loops.sort_unstable();
        sort_by_bucket(
            found.iter().copied(),
            (bodies.rigids.len(), |own: Branch| own.from),
            ends,
            branches,
        );
    }

    fn branches_of(&self, body: BodyIndex) -> Range<usize> {
        body.0.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[body.0]
    }

    /// Adds the tree that has this root.
    fn grow(&mut self, root: Member, bodies: &Bodies) {
        let (first, mut parent) = (self.members.len(), 0);
        self.members.push(root);
        while let Some(&Member { body, edge: own, .. }) = self.members.get(first + parent) {
            for &Branch { to, edge, .. } in &self.branches[self.branches_of(body)] {
                if Some(edge) != own {
                    self.members.push(Member {
                        body: BodyIndex(to),
                        edge: Some(edge),
                        parent: Some(parent),
                    });
                }
            }
            parent += 1;
        }
        self.seat(first..self.members.len(), 0, bodies);
    }

    fn close_loop(&mut self, edge: usize, bodies: &Bodies, is_large: bool) {
        let ([a, b], first) = (places(&self.edges[edge], bodies), self.members.len());
        let (root, child) = (BodyIndex(a.min(b)), BodyIndex(a.max(b)));
        let floats = root != BodyIndex::GROUND;
        self.members.extend(floats.then_some(Member { body: root, edge: None, parent: None }));
        self.members.push(Member { body: child, edge: Some(edge), parent: floats.then_some(0) });
        let queues = if is_large {
            [self.members[first].body.0, child.0]
        } else {
            [self.edges[edge].island; 2]
        };
        let group = self.seat(
            first..self.members.len(),
            self.next[queues[0]].max(self.next[queues[1]]),
            bodies,
        );
        queues.into_iter().for_each(|queue| self.next[queue] = group + 1);
    }

    /// Puts a tree in a group that is no earlier than `earliest`, and returns which.
    fn seat(&mut self, tree: Range<usize>, earliest: usize, bodies: &Bodies) -> usize {
        let needs_doubles = self.needs_doubles(tree.clone(), bodies);
        let shape = |member: &Member| {
            let edge = member.edge.map(|edge| &self.edges[edge]);
            (member.parent, edge.map(|edge| (edge.form, edge.ends[0] == member.body)))
        };
        let is_alike = |other: &Range<usize>| {
            let mut pairs = self.members[other.clone()].iter().zip(&self.members[tree.clone()]);
            other.len() == tree.len() && pairs.all(|(a, b)| shape(a) == shape(b))
        };
        let has_room = |&at: &usize| {
            let group = &self.groups[at];
            group.trees.len() < if needs_doubles { LANES / 2 } else { LANES }
                && group.needs_doubles == needs_doubles
                && is_alike(&group.trees[0])
        };
        let count = self.groups.len();
        let at =
            (earliest.max(count.saturating_sub(MAX_TRIES))..count).find(has_room).unwrap_or(count);
        if at == count {
            self.groups.push(Group { trees: ArrayVec::new(), needs_doubles });
        }
        self.groups[at].trees.push(tree);
        at
    }

    /// A heavy load on a light body does, and so do locks and springs, whose stiffness has no bound.
    fn needs_doubles(&mut self, tree: Range<usize>, bodies: &Bodies) -> bool {
        let Self { edges, members, burdens, .. } = self;
        let members = &members[tree];
        let origin = |member: &Member| {
            member.edge.map_or(bodies.rigids[member.body.0].centre, |edge| edges[edge].anchor)
        };
        burdens.clear();
        burdens.resize(members.len(), Burden::default());
        members.iter().enumerate().rev().any(|(at, member)| {
            let (Rigid { inverse_mass, moments, centre, locks, .. }, mut burden) =
                (&bodies.rigids[member.body.0], burdens[at]);
            let own =
                Burden { mass_kg: inverse_mass.recip(), root_moment: moments.max_element().sqrt() };
            burden.add(own, centre.distance(origin(member)));
            let times = (burden.mass_kg * inverse_mass)
                .max(burden.root_moment * burden.root_moment / moments.min_element());
            let form = member.edge.map(|edge| edges[edge].form);
            if form.is_some_and(|form| form.turns_freely()) {
                burden.root_moment = 0.0;
            }
            if let Some(parent) = member.parent {
                burdens[parent].add(burden, origin(member).distance(origin(&members[parent])));
            }
            times > MAX_BURDEN || *locks != Locks::NONE || form.is_some_and(|form| form.is_sprung())
        })
    }
}

/// The two bodies of an edge, with the ground in place of one that is not dynamic.
fn places(edge: &Edge, bodies: &Bodies) -> [usize; 2] {
    edge.ends
        .map(|body| if bodies.rigids[body.0].is_dynamic() { body.0 } else { BodyIndex::GROUND.0 })
}
