//! What a body knows of its colliders and joints. It is all derived from their tables.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroU32;

use crate::mass::{MassProperties, MassSum};
use crate::{Collider, ColliderId, JointId};

#[derive(Debug, Clone, Default)]
pub(crate) struct Attached {
    /// In order of id.
    pub(crate) colliders: Vec<ColliderId>,
    pub(crate) joints: BTreeSet<JointId>,
    /// Those of its joints by which it carries a wheel.
    pub(crate) axles: BTreeSet<JointId>,
    /// The enabled meshes of each group.
    groups: BTreeMap<NonZeroU32, BTreeSet<ColliderId>>,
    /// Of its enabled colliders, and apart from those, of its sensors that were given no mass.
    own_mass: MassSum,
    sensors_mass: MassSum,
}

impl Attached {
    /// Counts the mass of an enabled collider, whose id is the highest so far.
    pub(crate) fn weigh(&mut self, collider: &Collider) {
        let is_sensor = collider.def.is_plain_sensor();
        let sum = if is_sensor { &mut self.sensors_mass } else { &mut self.own_mass };
        collider.def.mass_properties().into_iter().for_each(|part| sum.add(part));
    }

    pub(crate) fn forget_mass(&mut self) {
        (self.own_mass, self.sensors_mass) = Default::default();
    }

    pub(crate) fn mass(&self) -> MassProperties {
        self.own_mass.total().or_else(|| self.sensors_mass.total()).unwrap_or_default()
    }

    /// Has a mesh join its group, or leave it.
    pub(crate) fn set_grouped(&mut self, id: ColliderId, collider: &Collider, is_member: bool) {
        if let Some(members) =
            collider.def.group().map(|group| self.groups.entry(group).or_default())
        {
            _ = if is_member { members.insert(id) } else { members.remove(&id) };
        }
    }

    /// The collider that stands for this one's [group](crate::ColliderDef::mesh_group), or else itself.
    pub(crate) fn leader(&self, id: ColliderId, collider: &Collider) -> ColliderId {
        let first = |group| self.groups.get(&group)?.first().copied();
        collider.def.group().and_then(first).unwrap_or(id)
    }
}
