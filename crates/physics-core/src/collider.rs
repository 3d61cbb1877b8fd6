use std::num::NonZeroU32;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::mass::{MASS_RANGE_KG, MassProperties};
use crate::{BodyId, BodyKind, ColliderId, Error, Pose, Shape, Vec3, World, WorldParts, check};

const WATER: Mass = Mass::KgPerM3(1000.0);
pub(crate) const MAX_FRICTION: f32 = 100.0;

/// How two colliders' coefficients become one. Of two rules, the later in this list wins.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Combine {
    /// Their mean.
    #[default]
    Average,
    /// The smaller.
    Min,
    /// Their product.
    Multiply,
    /// The larger.
    Max,
}

impl Combine {
    fn apply(self, a: f32, b: f32) -> f32 {
        match self {
            Self::Average => (a + b) / 2.0,
            Self::Min => a.min(b),
            Self::Multiply => a * b,
            Self::Max => a.max(b),
        }
    }
}

/// How a collider grips and bounces.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Surface {
    /// The Coulomb coefficient, from 0 to 100.
    pub friction: f32,
    /// The share of closing speed returned by a bounce, from 0 to 1.
    pub restitution: f32,
    /// How friction combines with the other collider's.
    pub friction_rule: Combine,
    /// How restitution combines with the other collider's.
    pub restitution_rule: Combine,
}

impl Surface {
    /// A surface that combines both values by their mean.
    pub const fn new(friction: f32, restitution: f32) -> Self {
        let rule = Combine::Average;
        Self { friction, restitution, friction_rule: rule, restitution_rule: rule }
    }

    /// The friction between this surface and another.
    pub fn friction_with(&self, other: &Self) -> f32 {
        let rule = self.friction_rule.max(other.friction_rule);
        rule.apply(self.friction, other.friction).min(MAX_FRICTION)
    }

    /// The restitution between this surface and another.
    pub fn restitution_with(&self, other: &Self) -> f32 {
        self.restitution_rule.max(other.restitution_rule).apply(self.restitution, other.restitution)
    }
}

impl Default for Surface {
    fn default() -> Self {
        Self::new(0.5, 0.0)
    }
}

/// What a collider adds to a dynamic body's mass, spread evenly through its shape. The result
/// must be 0, or from 1 mg to 1e9 kg.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Mass {
    /// This density times the shape's volume.
    KgPerM3(f32),
    /// This much, whatever the volume: for hollow parts.
    Kg(f32),
}

/// Two colliders meet only if each is a member of a layer that the other collides with.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct CollisionFilter {
    /// One bit per layer.
    pub member_of: u32,
    /// One bit per layer.
    pub collides_with: u32,
}

impl CollisionFilter {
    /// In every layer, and colliding with all.
    pub const ALL: Self = Self { member_of: u32::MAX, collides_with: u32::MAX };

    pub(crate) fn admits(self, other: Self) -> bool {
        self.member_of & other.collides_with != 0 && other.member_of & self.collides_with != 0
    }
}

/// Describes a collider for [`World::add_collider`].
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ColliderDef<S = Shape> {
    /// A mesh must be solid, and on a fixed or kinematic body. For a dynamic one, see
    /// [`decomposed`](Self::decomposed).
    pub shape: S,
    /// Relative to the body.
    pub pose: Pose,
    /// By default the density of water. A sensor with that default adds nothing to a body that has
    /// any other mass.
    pub mass: Mass,
    /// By default friction 0.5 and no bounce.
    pub surface: Surface,
    /// By default it meets everything.
    pub filter: CollisionFilter,
    /// A sensor blocks nothing, and reports what touches it in [`World::sensor_touches`].
    pub sensor: bool,
    /// Meshes on one fixed body that share a group collide as one mesh, so that a contact on the
    /// seam between two of them is solved once. The first enabled one stands for the group: its
    /// surface and filter apply, and contacts name it. None by default.
    pub mesh_group: Option<NonZeroU32>,
    /// Yours, for instance a material or an owner. It is saved and hashed.
    pub user_data: u64,
}

impl ColliderDef {
    /// A solid collider at its body's origin.
    pub fn new(shape: Shape) -> Self {
        Self {
            shape,
            pose: Pose::IDENTITY,
            mass: WATER,
            surface: Surface::default(),
            filter: CollisionFilter::ALL,
            sensor: false,
            mesh_group: None,
            user_data: 0,
        }
    }

    /// Sets the position on the body, and keeps the rotation.
    pub fn at(self, position: Vec3) -> Self {
        Self { pose: Pose::from_parts(position, self.pose.rotation), ..self }
    }

    /// Sets [`pose`](Self::pose).
    pub fn with_pose(self, pose: Pose) -> Self {
        Self { pose, ..self }
    }

    /// Sets [`mass`](Self::mass).
    pub fn with_mass(self, mass: Mass) -> Self {
        Self { mass, ..self }
    }

    /// Sets [`surface`](Self::surface).
    pub fn with_surface(self, surface: Surface) -> Self {
        Self { surface, ..self }
    }

    /// Sets [`filter`](Self::filter).
    pub fn with_filter(self, filter: CollisionFilter) -> Self {
        Self { filter, ..self }
    }

    /// Sets [`user_data`](Self::user_data).
    pub fn with_user_data(self, user_data: u64) -> Self {
        Self { user_data, ..self }
    }

    /// Makes it a [`sensor`](Self::sensor).
    pub fn into_sensor(self) -> Self {
        Self { sensor: true, ..self }
    }

    pub(crate) fn check(&self, on_dynamic_body: bool) -> Result<(), Error> {
        check::pose(&self.pose)?;
        check::range("friction", self.surface.friction, 0.0, MAX_FRICTION)?;
        check::range("restitution", self.surface.restitution, 0.0, 1.0)?;
        let (Mass::Kg(amount) | Mass::KgPerM3(amount)) = self.mass;
        check::range("a mass or density", amount, 0.0, MASS_RANGE_KG.1)?;
        if self.shape.as_mesh().is_some() && (self.sensor || on_dynamic_body) {
            let role = if self.sensor { "a sensor" } else { "part of a dynamic body" };
            return Err(Error::MeshNotAllowed { role });
        }
        if on_dynamic_body && amount > 0.0 && !self.is_plain_sensor() {
            check::range("a collider's mass", self.mass_kg(), MASS_RANGE_KG.0, MASS_RANGE_KG.1)?;
        }
        Ok(())
    }

    /// A sensor that was given no mass of its own.
    pub(crate) fn is_plain_sensor(&self) -> bool {
        self.sensor && self.mass == WATER
    }

    /// Its group, if it is a mesh.
    pub(crate) fn group(&self) -> Option<NonZeroU32> {
        self.mesh_group.filter(|_| self.shape.as_mesh().is_some())
    }

    pub(crate) fn mass_kg(&self) -> f32 {
        match self.mass {
            Mass::Kg(kg) => kg,
            Mass::KgPerM3(density) => density * self.shape.unit_mass().mass(),
        }
    }

    /// On its body. None if it weighs nothing.
    pub(crate) fn mass_properties(&self) -> Option<MassProperties> {
        let (mut properties, kg) = (self.shape.unit_mass(), self.mass_kg());
        (MASS_RANGE_KG.0..=MASS_RANGE_KG.1).contains(&kg).then(|| {
            properties.set_mass(kg, true);
            properties.transform_by(&self.pose)
        })
    }
}

/// A shape on a body, as [`World::collider`] shows it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Collider<S = Shape> {
    pub(crate) body: BodyId,
    pub(crate) enabled: bool,
    pub(crate) def: ColliderDef<S>,
}

impl Collider {
    /// The body that it is part of.
    pub fn body(&self) -> BodyId {
        self.body
    }

    /// A disabled collider touches nothing and has no mass.
    pub fn is_enabled(&self) -> bool {
        self.enabled
    }

    /// Its shape, surface and the rest.
    pub fn def(&self) -> &ColliderDef {
        &self.def
    }
}

impl<S> Collider<S> {
    pub(crate) fn with_shape<T>(&self, shape: T) -> Collider<T> {
        let ColliderDef { pose, mass, surface, filter, sensor, mesh_group, user_data, .. } =
            self.def;
        let def = ColliderDef { shape, pose, mass, surface, filter, sensor, mesh_group, user_data };
        Collider { body: self.body, enabled: self.enabled, def }
    }
}

/// # Colliders
///
/// Each change updates the body's mass, centre of mass and inertia at once, and leaves its
/// velocities as they are. To remove, disable or enable a collider of a dynamic body takes time in
/// proportion to that body's others.
impl World {
    /// Adds a collider to a body.
    pub fn add_collider(&mut self, body: BodyId, def: ColliderDef) -> Result<ColliderId, Error> {
        let def = ColliderDef { pose: check::normalised(def.pose)?, ..def };
        def.check(self.body(body)?.is_dynamic())?;
        let id = self.parts.colliders.next_id()?;
        self.wake(body)?;
        self.parts.colliders.insert(Collider { body, enabled: true, def })?;
        self.attach_collider(id)?;
        self.put_collider(id)?;
        if self.collider(id)?.def.group().is_some() {
            self.parts.kept_manifolds.clear();
        }
        self.note_collider_edit(body)?;
        Ok(id)
    }

    /// Removes a collider.
    pub fn remove_collider(&mut self, id: ColliderId) -> Result<(), Error> {
        self.set_collider_enabled(id, false)?;
        let body = self.parts.colliders.remove(id)?.body;
        let own = &mut Arc::make_mut(&mut self.parts.bodies.get_mut(body)?.attached).colliders;
        own.remove(own.partition_point(|&other| other < id));
        Ok(())
    }

    /// Looks up a collider.
    pub fn collider(&self, id: ColliderId) -> Result<&Collider, Error> {
        self.parts.colliders.get(id)
    }

    /// Every collider, in order of id.
    pub fn colliders(&self) -> impl ExactSizeIterator<Item = (ColliderId, &Collider)> {
        self.parts.colliders.iter()
    }

    /// Where a collider is, in world space.
    pub fn collider_pose(&self, id: ColliderId) -> Result<Pose, Error> {
        let collider = self.collider(id)?;
        Ok(self.body(collider.body)?.pose * collider.def.pose)
    }

    /// Takes a collider out of the simulation, or puts it back.
    pub fn set_collider_enabled(&mut self, id: ColliderId, enabled: bool) -> Result<(), Error> {
        if self.collider(id)?.enabled == enabled {
            return Ok(());
        }
        self.edit_collider(id, |collider| collider.enabled = enabled)?;
        let WorldParts { bodies, colliders, kept_manifolds, .. } = &mut self.parts;
        let collider = colliders.get(id)?;
        let (owner, body) = (collider.body, bodies.get_mut(collider.body)?);
        Arc::make_mut(&mut body.attached).set_grouped(id, collider, enabled);
        if collider.def.group().is_some() {
            // A manifold names the group's leader, and may lie on any of its meshes.
            kept_manifolds.clear();
        }
        self.weigh_again(owner)
    }

    /// Finds a body's mass from all its colliders.
    pub(crate) fn weigh_again(&mut self, id: BodyId) -> Result<(), Error> {
        let body = self.parts.bodies.get_mut(id)?;
        let (is_dynamic, attached) = (body.is_dynamic(), Arc::make_mut(&mut body.attached));
        attached.forget_mass();
        for at in 0..if is_dynamic { attached.colliders.len() } else { 0 } {
            let own = self.parts.colliders.get(attached.colliders[at])?;
            own.enabled.then(|| attached.weigh(own));
        }
        body.take_mass();
        Ok(())
    }

    /// Replaces a collider's filter.
    pub fn set_filter(&mut self, id: ColliderId, filter: CollisionFilter) -> Result<(), Error> {
        if self.collider(id)?.def.filter == filter {
            return Ok(());
        }
        self.edit_collider(id, |collider| collider.def.filter = filter)
    }

    fn edit_collider(
        &mut self,
        id: ColliderId,
        edit: impl FnOnce(&mut Collider),
    ) -> Result<(), Error> {
        let body = self.collider(id)?.body;
        self.wake(body)?;
        self.lift_collider(id)?;
        edit(self.parts.colliders.get_mut(id)?);
        self.put_collider(id)?;
        self.wake_group(id)?;
        self.note_collider_edit(body)
    }

    /// A group's leader lends its filter and its surface to all the others, so wakes what lies on them.
    fn wake_group(&mut self, id: ColliderId) -> Result<(), Error> {
        let collider = self.collider(id)?;
        let (group, attached) = (collider.def.group(), &self.body(collider.body)?.attached);
        if group.is_some() && !self.index.asleep.is_empty() && id <= attached.leader(id, collider) {
            self.displace(collider.body, |_| Ok(()))?;
        }
        Ok(())
    }

    fn note_collider_edit(&mut self, body: BodyId) -> Result<(), Error> {
        if self.body(body)?.kind != BodyKind::Fixed {
            self.forget_layout();
        }
        Ok(())
    }

    /// Lets a body know of its newest collider.
    pub(crate) fn attach_collider(&mut self, id: ColliderId) -> Result<(), Error> {
        let collider = self.parts.colliders.get(id)?;
        let body = self.parts.bodies.get_mut(collider.body)?;
        let (is_dynamic, attached) = (body.is_dynamic(), Arc::make_mut(&mut body.attached));
        attached.colliders.push(id);
        attached.set_grouped(id, collider, collider.enabled);
        if is_dynamic && collider.enabled {
            attached.weigh(collider);
            body.take_mass();
        }
        Ok(())
    }
}

impl crate::table::Table<ColliderId, Collider> {
    pub(crate) fn enabled_on<'a>(
        &'a self,
        body: &crate::Body,
    ) -> impl Iterator<Item = (ColliderId, &'a Collider)> {
        let all = body.attached.colliders.iter().filter_map(|&id| Some((id, self.get(id).ok()?)));
        all.filter(|(_, collider)| collider.enabled)
    }
}
