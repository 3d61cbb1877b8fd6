//! How the bodies hang together. This holds for a whole frame, and names bodies by row.

use parry3d::shape::TypedShape;

use super::sets::Sets;
use crate::{Body, Error, Pose, Vec3, WorldParts};

/// A wheel counts as round if it is true to a thousandth of its radius.
const ROUNDNESS_TOLERANCE: f32 = 1e-3;

pub(super) struct Layout {
    /// By body row.
    pub(super) roles: Vec<Role>,
    /// The enabled bodies that are not fixed. Those of one rig are adjacent.
    pub(super) movers: Vec<usize>,
    /// The joints that act.
    pub(super) links: Vec<Link>,
    /// Sorted pairs of bodies whose joint keeps them from colliding.
    apart: Vec<[usize; 2]>,
}

#[derive(Clone, Copy)]
pub(super) struct Role {
    is_mover: bool,
    /// A *rig* is a carrier with its wheels, or else a lone body. It is named by its first row.
    /// Nothing in a rig collides with the rest of it.
    pub(super) rig: usize,
    /// An *assembly* is all the dynamic bodies that joints connect. It is named by its first row.
    pub(super) assembly: usize,
    /// For a wheel, its joint.
    pub(super) axle: Option<Link>,
    pub(super) symmetry: Symmetry,
}

#[derive(Clone, Copy)]
pub(super) struct Link {
    pub(super) joint: usize,
    pub(super) bodies: [usize; 2],
}

/// Which turns leave a body looking the same.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Symmetry {
    None,
    /// Those about its own X axis, which is its only joint's: a round wheel.
    Axle,
    /// All: a ball without joints.
    Full,
}

impl Layout {
    pub(super) fn new(state: &WorldParts) -> Result<Self, Error> {
        let bodies = &state.bodies;
        let alone = |row: usize| Role {
            is_mover: bodies[row].moves(),
            rig: row,
            assembly: row,
            axle: None,
            symmetry: Symmetry::None,
        };
        let mut layout = Self {
            roles: (0..bodies.len()).map(alone).collect(),
            movers: (0..bodies.len()).filter(|&row| bodies[row].moves()).collect(),
            links: Vec::with_capacity(state.joints.len()),
            apart: Vec::new(),
        };
        let joint_counts = layout.link(state)?;
        for row in 0..bodies.len() {
            let body = &bodies[row];
            if body.enabled && body.is_dynamic() {
                if body.mass.inv_mass == 0.0 {
                    return Err(Error::Massless(bodies.id_at(row)));
                }
                let role = &mut layout.roles[row];
                role.symmetry = symmetry(state, body, role.axle, joint_counts[row]);
            }
        }
        layout.movers.sort_by_key(|&row| layout.roles[row].rig);
        layout.apart.sort_unstable();
        Ok(layout)
    }

    /// Follows the joints, and returns how many each body has.
    fn link(&mut self, state: &WorldParts) -> Result<Vec<u32>, Error> {
        let bodies = &state.bodies;
        let (mut counts, mut assemblies) = (vec![0; bodies.len()], Sets::new(bodies.len()));
        for (row, (_, joint)) in state.joints.iter().enumerate() {
            let [a, b] = [bodies.row(joint.def.bodies[0])?, bodies.row(joint.def.bodies[1])?];
            let dynamic = [a, b].map(|row| bodies[row].is_dynamic());
            if !(bodies[a].enabled && bodies[b].enabled && dynamic.contains(&true)) {
                continue;
            }
            let link = Link { joint: row, bodies: [a, b] };
            self.links.push(link);
            counts[a] += 1;
            counts[b] += 1;
            if joint.is_axle {
                self.roles[b].axle = Some(link);
            }
            if joint.is_axle && dynamic[0] {
                self.roles[b].rig = a;
            } else if !joint.def.collide {
                self.apart.push([a.min(b), a.max(b)]);
            }
            if dynamic == [true; 2] {
                assemblies.join([a, b]);
            }
        }
        for (row, role) in self.roles.iter_mut().enumerate() {
            role.assembly = assemblies.first(row);
        }
        Ok(counts)
    }

    /// The same for some of the movers. No joint may lead from those to the rest.
    pub(super) fn part(&self, has: impl Fn(usize) -> bool) -> Self {
        let has = |row: usize| self.has(row) && has(row);
        let has_link = |link: &Link| link.bodies.into_iter().any(has);
        let roles = self.roles.iter().enumerate();
        Self {
            roles: roles.map(|(row, &role)| Role { is_mover: has(row), ..role }).collect(),
            movers: self.movers.iter().copied().filter(|&row| has(row)).collect(),
            links: self.links.iter().copied().filter(has_link).collect(),
            apart: self.apart.clone(),
        }
    }

    /// Whether a body is among the movers.
    pub(super) fn has(&self, row: usize) -> bool {
        self.roles[row].is_mover
    }

    /// The movers, rig by rig. A carrier comes before its wheels.
    pub(super) fn rigs(&self) -> impl Iterator<Item = &[usize]> {
        self.movers.chunk_by(|&a, &b| self.roles[a].rig == self.roles[b].rig)
    }

    /// Whether joints let two bodies of different rigs collide.
    pub(super) fn may_collide(&self, a: usize, b: usize) -> bool {
        let carrier = |row: usize| self.roles[row].axle.map(|axle| axle.bodies[0]);
        let are_siblings = carrier(a).is_some() && carrier(a) == carrier(b);
        !are_siblings && self.apart.binary_search(&[a.min(b), a.max(b)]).is_err()
    }
}

fn symmetry(state: &WorldParts, body: &Body, axle: Option<Link>, joint_count: u32) -> Symmetry {
    let mut colliders = state.colliders.enabled_on(body);
    let (Some((_, only)), None) = (colliders.next(), colliders.next()) else {
        return Symmetry::None;
    };
    let (axis, radius) = match only.def.shape.parry().as_typed_shape() {
        TypedShape::Ball(_) if joint_count == 0 => return Symmetry::Full,
        TypedShape::Ball(ball) => (Vec3::X, ball.radius),
        TypedShape::Capsule(capsule) => (only.def.pose.rotation * Vec3::Y, capsule.radius),
        TypedShape::Cylinder(cylinder) => (only.def.pose.rotation * Vec3::Y, cylinder.radius),
        _ => return Symmetry::None,
    };
    let runs_free = axle.filter(|_| joint_count == 1).is_some_and(|axle| {
        let def = &state.joints[axle.joint].def;
        def.limits.is_none() && def.frames[1] == Pose::IDENTITY
    });
    let off_axle =
        axis.with_x(0.0).length() + only.def.pose.translation.with_x(0.0).length() / radius;
    if runs_free && off_axle < ROUNDNESS_TOLERANCE { Symmetry::Axle } else { Symmetry::None }
}
