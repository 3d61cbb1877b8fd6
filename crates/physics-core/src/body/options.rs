//! What few bodies have: locked axes, a mass of their own, a group and user data.

use std::num::NonZeroU32;
use std::sync::Arc;

use glam::{BVec3, DMat3, DQuat, DVec3, Mat3};
use serde::{Deserialize, Serialize};

use super::{Body, Velocity};
use crate::mass::{MASS_RANGE_KG, MassProperties};
use crate::{BodyId, Error, Quat, Vec3, World, check};

/// Those of the lightest and smallest body, and of the heaviest and largest.
const MOMENT_RANGE_KGM2: (f32, f32) = (1e-15, 1e17);
/// As far as a shape can reach.
const MAX_CENTRE_M: f32 = 1e4;

/// The world axes along and about which a dynamic body cannot move. Each is X, Y and Z.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Locks {
    /// Of its centre of mass.
    pub translation: [bool; 3],
    /// Of the whole body.
    pub rotation: [bool; 3],
}

impl Locks {
    /// It moves freely.
    pub const NONE: Self = Self { translation: [false; 3], rotation: [false; 3] };
    /// It turns only about Y, so it cannot fall over.
    pub const UPRIGHT: Self = Self { rotation: [true, false, true], ..Self::NONE };
    /// It does not turn.
    pub const ROTATION: Self = Self { rotation: [true; 3], ..Self::NONE };
    /// It keeps to its plane, as in a game of two dimensions.
    pub const PLANE_XY: Self =
        Self { translation: [false, false, true], rotation: [true, true, false] };

    pub(crate) fn holds_translation(self) -> bool {
        self.translation != [false; 3]
    }

    pub(crate) fn holds_rotation(self) -> bool {
        self.rotation != [false; 3]
    }

    /// Without its locked parts.
    pub(crate) fn linear(self, vector: Vec3) -> Vec3 {
        Vec3::select(BVec3::from(self.translation), Vec3::ZERO, vector)
    }

    pub(crate) fn angular(self, vector: Vec3) -> Vec3 {
        Vec3::select(BVec3::from(self.rotation), Vec3::ZERO, vector)
    }

    /// The inverse of the inertia about the free axes alone, with zeros for the others.
    pub(crate) fn inverse_inertia(self, axes: DQuat, moments: Vec3) -> Mat3 {
        let (axes, free) = (DMat3::from_quat(axes), self.angular(Vec3::ONE).as_dvec3());
        let inertia = axes.mul_diagonal_scale(moments.as_dvec3()) * axes.transpose();
        let keep = |matrix: DMat3| DMat3::from_diagonal(free) * matrix.mul_diagonal_scale(free);
        keep((keep(inertia) + DMat3::from_diagonal(DVec3::ONE - free)).inverse()).as_mat3()
    }
}

/// A body's mass, in place of its colliders'. What it leaves out still comes from those.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BodyMass {
    /// From 1 mg to 1e9 kg.
    pub kg: f32,
    /// Its centre, in the body's frame.
    pub centre_m: Option<Vec3>,
    /// Its principal moments of inertia. With these, a body needs no collider.
    pub moments_kgm2: Option<Vec3>,
    /// The axes of those moments, in the body's frame.
    pub axes: Quat,
}

impl BodyMass {
    /// This much, spread as the colliders' mass is.
    pub fn new(kg: f32) -> Self {
        Self { kg, centre_m: None, moments_kgm2: None, axes: Quat::IDENTITY }
    }

    /// Sets [`centre_m`](Self::centre_m).
    pub fn at(self, centre_m: Vec3) -> Self {
        Self { centre_m: Some(centre_m), ..self }
    }

    /// Sets [`moments_kgm2`](Self::moments_kgm2).
    pub fn with_moments(self, moments_kgm2: Vec3) -> Self {
        Self { moments_kgm2: Some(moments_kgm2), ..self }
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        check::range("a body's mass", self.kg, MASS_RANGE_KG.0, MASS_RANGE_KG.1)?;
        check::length("a centre of mass", self.centre_m.unwrap_or_default(), MAX_CENTRE_M)?;
        check::unit("a rotation's length", self.axes.length())?;
        let (least, most) = MOMENT_RANGE_KGM2;
        let mut moments = self.moments_kgm2.iter().flat_map(Vec3::to_array);
        moments.try_for_each(|moment| check::range("a moment of inertia", moment, least, most))
    }

    /// For a body whose colliders have the mass `found`.
    fn over(&self, found: MassProperties) -> MassProperties {
        let (moments, axes) = match self.moments_kgm2 {
            Some(moments) => (moments, self.axes.normalize()),
            None if found.inv_mass == 0.0 => return found,
            None => (
                found.principal_inertia() * found.inv_mass * self.kg,
                found.principal_inertia_local_frame,
            ),
        };
        let centre = self.centre_m.unwrap_or(found.local_com);
        MassProperties::with_principal_inertia_frame(centre, self.kg, moments, axes)
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct BodyOptions {
    pub(crate) locks: Locks,
    pub(crate) mass: Option<BodyMass>,
    pub(crate) group: Option<NonZeroU32>,
    pub(crate) user_data: u64,
}

impl BodyOptions {
    /// As a body holds them.
    pub(crate) fn shared(self) -> Option<Arc<Self>> {
        (self != Self::default()).then(|| Arc::new(self))
    }
}

impl Body {
    /// The axes that hold it while it is dynamic.
    #[inline]
    pub fn locks(&self) -> Locks {
        self.options.as_ref().map_or(Locks::NONE, |options| options.locks)
    }

    /// See [`BodyDef::mass`](crate::BodyDef::mass).
    pub fn given_mass(&self) -> Option<BodyMass> {
        self.options.as_ref()?.mass
    }

    /// See [`BodyDef::group`](crate::BodyDef::group).
    pub fn group(&self) -> Option<NonZeroU32> {
        self.options.as_ref()?.group
    }

    /// See [`BodyDef::user_data`](crate::BodyDef::user_data).
    pub fn user_data(&self) -> u64 {
        self.options.as_ref().map_or(0, |options| options.user_data)
    }

    fn options(&self) -> BodyOptions {
        self.options.as_deref().copied().unwrap_or_default()
    }

    /// What its locks leave of a velocity.
    pub(crate) fn allowed(&self, Velocity { linear_mps, angular_rad_s }: Velocity) -> Velocity {
        let locks = if self.is_dynamic() { self.locks() } else { Locks::NONE };
        Velocity {
            linear_mps: locks.linear(linear_mps),
            angular_rad_s: locks.angular(angular_rad_s),
        }
    }

    /// Call it when its kind, its given mass or that of its colliders has changed.
    pub(crate) fn take_mass(&mut self) {
        let found = self.attached.mass();
        self.mass = self
            .given_mass()
            .filter(|_| self.is_dynamic())
            .map_or(found, |given| given.over(found));
    }
}

/// # Locks, masses and groups
impl World {
    /// Replaces a body's locks. It loses any motion that they forbid.
    pub fn set_locks(&mut self, id: BodyId, locks: Locks) -> Result<(), Error> {
        self.edit_options(id, |options| options.locks = locks)
    }

    /// Gives a body a mass, or lets it have its colliders' again.
    pub fn set_mass(&mut self, id: BodyId, mass: Option<BodyMass>) -> Result<(), Error> {
        mass.iter().try_for_each(BodyMass::check)?;
        self.edit_options(id, |options| options.mass = mass)
    }

    /// Puts a body and its wheels in a [group](crate::BodyDef::group). 0 is none.
    pub fn set_group(&mut self, id: BodyId, group: u32) -> Result<(), Error> {
        let mut bodies = self.wheels_of(id)?.into_iter().chain([id]);
        bodies.try_for_each(|id| {
            self.edit_options(id, |options| options.group = NonZeroU32::new(group))
        })
    }

    /// Replaces a body's [user data](crate::BodyDef::user_data). It wakes nothing.
    pub fn set_user_data(&mut self, id: BodyId, user_data: u64) -> Result<(), Error> {
        let body = self.parts.bodies.get_mut(id)?;
        body.options = BodyOptions { user_data, ..body.options() }.shared();
        Ok(())
    }

    fn edit_options(
        &mut self,
        id: BodyId,
        edit: impl FnOnce(&mut BodyOptions),
    ) -> Result<(), Error> {
        let mut options = self.body(id)?.options();
        edit(&mut options);
        if options == self.body(id)?.options() {
            return Ok(());
        }
        self.forget_layout();
        self.displace(id, |world| {
            let body = world.parts.bodies.get_mut(id)?;
            body.options = options.shared();
            body.velocity = body.allowed(body.velocity);
            body.take_mass();
            Ok(())
        })
    }
}
