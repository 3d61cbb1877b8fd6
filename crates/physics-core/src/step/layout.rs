//! How the bodies hang together. It names bodies by row, and holds until a body, a collider or a joint
//! is added, removed, enabled or disabled.
//!
//! A wheel is *balanced* if, with `c` its centre and `I` its inertia about the axle `x`:
//!
//! ```text
//! |c across x| ≤ 0.08 R      |I_yy − I_zz|, 2 |I_yz|, |I_xy| and |I_xz| ≤ 0.15 (I_yy + I_zz)
//! ```
//!
//! It is then taken as exactly so, which a hull that stands for a round mesh never quite is.

use std::sync::Arc;

use parry3d::shape::TypedShape;

use super::sets::Sets;
use super::tread::Tread;
use crate::mass::{self, MassProperties};
use crate::{Body, Error, Pose, Vec3, WorldParts};

const MAX_OFF_CENTRE: f32 = 0.08;
const MAX_UNEVENNESS: f32 = 0.15;

pub(super) struct Layout {
    /// By body row.
    pub(super) roles: Vec<Role>,
    /// The enabled bodies that are not fixed. Those of one family are adjacent.
    pub(super) movers: Vec<usize>,
    /// The joints that act, but for the axles of balanced wheels.
    pub(super) links: Vec<Link>,
    shared: Arc<Shared>,
}

/// What all [parts](Layout::part) of a layout have in common.
#[derive(Default)]
struct Shared {
    /// Sorted pairs of bodies whose joint keeps them from colliding.
    apart: Vec<[usize; 2]>,
    treads: Vec<Tread>,
    rigs: Vec<Rig>,
}

#[derive(Clone, Copy)]
pub(super) struct Role {
    is_mover: bool,
    /// A *family* is a dynamic carrier with all its wheels, or else a lone body. It is named by its
    /// first row. Nothing in a family collides with the rest of it.
    pub(super) family: usize,
    /// An *assembly* is all the dynamic bodies that joints connect. It is named by its first row.
    pub(super) assembly: usize,
    /// For a wheel, its joint.
    pub(super) axle: Option<Link>,
    pub(super) is_balanced_wheel: bool,
    /// A ball without joints looks the same however it turns.
    pub(super) is_free_ball: bool,
    tread: Option<u32>,
    rig: Option<u32>,
}

#[derive(Clone, Copy)]
pub(super) struct Link {
    pub(super) joint: usize,
    pub(super) bodies: [usize; 2],
}

/// A carrier with its balanced wheels, as one body. It is all in the carrier's frame.
pub(super) struct Rig {
    /// Without the wheels' inertia about their axles.
    pub(super) mass: MassProperties,
    pub(super) hubs: Vec<Hub>,
}

pub(super) struct Hub {
    pub(super) row: usize,
    pub(super) joint: usize,
    /// From the rig's centre of mass to the wheel's.
    pub(super) arm: Vec3,
    pub(super) axle: Vec3,
    pub(super) mass_kg: f32,
    /// About the axle, and about any line across it.
    pub(super) inertia: f32,
    pub(super) tipping_inertia: f32,
}

impl Layout {
    pub(super) fn new(state: &WorldParts) -> Result<Self, Error> {
        let bodies = &state.bodies;
        let alone = |row: usize| Role {
            is_mover: bodies[row].moves(),
            family: row,
            assembly: row,
            axle: None,
            is_balanced_wheel: false,
            is_free_ball: false,
            tread: None,
            rig: None,
        };
        let (mut shared, movers) =
            (Shared::default(), (0..bodies.len()).filter(|&row| bodies[row].moves()).collect());
        let mut layout = Self {
            roles: (0..bodies.len()).map(alone).collect(),
            movers,
            links: Vec::new(),
            shared: Arc::default(),
        };
        let joint_counts = layout.link(state, &mut shared)?;
        for &row in layout.movers.iter().filter(|&&row| bodies[row].is_dynamic()) {
            let (body, role) = (&bodies[row], &mut layout.roles[row]);
            if body.mass.inv_mass == 0.0 {
                return Err(Error::Massless(bodies.id_at(row)));
            }
            role.is_free_ball = joint_counts[row] == 0 && is_ball(state, body);
            let runs_free = role.axle.filter(|_| joint_counts[row] == 1).is_some_and(|axle| {
                let def = &state.joints[axle.joint].def;
                def.limits.is_none() && def.frames[1] == Pose::IDENTITY
            });
            if let Some(tread) = runs_free.then(|| Tread::of(state, body)).flatten() {
                role.is_balanced_wheel =
                    role.family != row && is_balanced(&body.mass, tread.radius_m);
                role.tread = Some(shared.treads.len() as u32);
                shared.treads.push(tread);
            }
        }
        let Self { roles, movers, links, .. } = &mut layout;
        movers.sort_by_key(|&row| roles[row].family);
        links.retain(|link| !roles[link.bodies[1]].is_balanced_wheel);
        for family in Vec::from_iter(movers.chunk_by(|&a, &b| roles[a].family == roles[b].family)) {
            let axles = family
                .iter()
                .filter(|&&row| roles[row].is_balanced_wheel)
                .filter_map(|&row| roles[row].axle);
            if let Some(rig) = Rig::new(state, family[0], axles) {
                roles[family[0]].rig = Some(shared.rigs.len() as u32);
                shared.rigs.push(rig);
            }
        }
        shared.apart.sort_unstable();
        Ok(Self { shared: Arc::new(shared), ..layout })
    }

    /// Follows the joints, and returns how many each body has.
    fn link(&mut self, state: &WorldParts, shared: &mut Shared) -> Result<Vec<u32>, Error> {
        let bodies = &state.bodies;
        let (mut counts, mut assemblies) = (vec![0; bodies.len()], Sets::new(bodies.len()));
        for (row, (_, joint)) in state.joints.iter().enumerate() {
            let [a, b] = [bodies.row(joint.def.bodies[0])?, bodies.row(joint.def.bodies[1])?];
            let dynamic = [a, b].map(|row| bodies[row].is_dynamic());
            if !(bodies[a].is_enabled() && bodies[b].is_enabled() && dynamic.contains(&true)) {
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
                self.roles[b].family = a;
            } else if !joint.def.collide {
                shared.apart.push([a.min(b), a.max(b)]);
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
            shared: self.shared.clone(),
        }
    }

    /// Whether a body is among the movers.
    pub(super) fn has(&self, row: usize) -> bool {
        self.roles[row].is_mover
    }

    /// The movers, family by family. A carrier comes before its wheels.
    pub(super) fn families(&self) -> impl Iterator<Item = &[usize]> {
        self.movers.chunk_by(|&a, &b| self.roles[a].family == self.roles[b].family)
    }

    /// None for a body that is no wheel.
    pub(super) fn tread(&self, row: usize) -> Option<&Tread> {
        self.roles[row].tread.map(|at| &self.shared.treads[at as usize])
    }

    /// None for a body that carries no balanced wheel.
    pub(super) fn rig(&self, row: usize) -> Option<&Rig> {
        self.roles[row].rig.map(|at| &self.shared.rigs[at as usize])
    }

    /// Whether joints let two bodies of different families collide.
    pub(super) fn may_collide(&self, a: usize, b: usize) -> bool {
        let carrier = |row: usize| self.roles[row].axle.map(|axle| axle.bodies[0]);
        let are_siblings = carrier(a).is_some() && carrier(a) == carrier(b);
        !are_siblings && self.shared.apart.binary_search(&[a.min(b), a.max(b)]).is_err()
    }
}

impl Rig {
    fn new(state: &WorldParts, carrier: usize, axles: impl Iterator<Item = Link>) -> Option<Self> {
        let (mut parts, mut hubs) = (vec![state.bodies[carrier].mass], Vec::new());
        for Link { joint, bodies: [_, row] } in axles {
            let (mount, wheel) = (state.joints[joint].def.frames[0], &state.bodies[row].mass);
            let (inertia, centre) =
                (wheel.reconstruct_inertia_matrix(), Vec3::X * wheel.local_com.x);
            let (mass_kg, tipping_inertia) =
                (wheel.mass(), (inertia.y_axis.y + inertia.z_axis.z) / 2.0);
            parts.push(
                MassProperties::new(
                    centre,
                    mass_kg,
                    Vec3::new(0.0, tipping_inertia, tipping_inertia),
                )
                .transform_by(&mount),
            );
            hubs.push(Hub {
                row,
                joint,
                arm: mount * centre,
                axle: mount.rotation * Vec3::X,
                mass_kg,
                inertia: inertia.x_axis.x,
                tipping_inertia,
            });
        }
        let mass = mass::combine(&parts);
        hubs.iter_mut().for_each(|hub| hub.arm -= mass.local_com);
        (!hubs.is_empty()).then_some(Self { mass, hubs })
    }
}

fn is_ball(state: &WorldParts, body: &Body) -> bool {
    let mut shapes = state
        .colliders
        .enabled_on(body)
        .map(|(_, collider)| collider.def.shape.parry().as_typed_shape());
    matches!((shapes.next(), shapes.next()), (Some(TypedShape::Ball(_)), None))
}

fn is_balanced(mass: &MassProperties, radius_m: f32) -> bool {
    let inertia = mass.reconstruct_inertia_matrix();
    let (y, z) = (inertia.y_axis, inertia.z_axis);
    let is_even = [y.y - z.z, 2.0 * y.z, y.x, z.x]
        .iter()
        .all(|part| part.abs() <= MAX_UNEVENNESS * (y.y + z.z));
    is_even && mass.local_com.with_x(0.0).length() <= MAX_OFF_CENTRE * radius_m
}
