//! A part that has been checked, measured and put in its place on the car.

use std::sync::Arc;

use physics_core::frozen::Frozen;
use physics_core::parry3d::bounding_volume::{Aabb, BoundingVolume};
use physics_core::{JointKind, Pose, Shape, Vec3};
use serde::{Deserialize, Serialize};
use track_collision::{Material, MaterialTable};

use super::Proxy;
use super::design::PartDef;
use super::error::{CarFault, count, within};
use super::proxy::MAX_PROXIES;

/// What a part is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PartKind {
    /// Carries all the others. Without it the car leaves the race.
    Chassis,
    /// The shell, on which the air acts.
    Body,
    /// A driven wheel.
    #[serde(alias = "tire")]
    Tyre,
    /// A free wheel that runs along walls.
    Roller,
    /// Turns the battery's power into drive.
    Motor,
    /// Pays for drive and skills.
    Battery,
    /// Holds the skills.
    Chip,
    /// Acts on rivals.
    Weapon,
}

/// One part of a car.
#[derive(Debug, Clone)]
pub struct Part {
    pub(super) name: String,
    pub(crate) kind: PartKind,
    /// Where it is mounted on the chassis. A wheel turns about this pose's X.
    pub(crate) hub: Pose,
    /// Its own frame, in the car's.
    pub(crate) origin: Pose,
    /// Those of each piece are adjacent, and in the order of the pieces.
    pub(crate) proxies: Vec<Proxy>,
    pub(crate) pieces: Vec<Piece>,
    /// The share of fatigue and of incoming heat that it takes: less than 1 for a passive weapon.
    pub(crate) frailty: f32,
}

/// One convex collider of a [`Part`], to draw a part that has no mesh.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct PartShape<'a> {
    /// A box, a hull, or a cylinder along its Y.
    pub shape: &'a Shape,
    /// In the part's own frame.
    pub pose: Pose,
    /// What it is made of.
    pub material: &'a Material,
    /// The index of the [weapon node](crate::CarFrame::weapon_nodes) that carries it, if one does.
    pub node: Option<usize>,
}

/// A body of its own: a wheel, a link of a weapon, or a projectile.
#[derive(Debug, Clone)]
pub(crate) struct Piece {
    pub(crate) name: Arc<str>,
    /// At the start, in the car's frame.
    pub(crate) pose: Pose,
    /// Its part's own frame, in its body's.
    pub(crate) mesh: Pose,
    pub(crate) fastening: Fastening,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Fastening {
    /// It turns on the primary body, about this pose's X.
    Axle(Pose),
    /// It hangs from the piece before it.
    Link(JointKind),
    /// It is held to the primary body until it is fired.
    Hold,
}

impl Part {
    pub(super) fn new(
        def: &PartDef,
        hub: Pose,
        origin: Pose,
        materials: &MaterialTable,
    ) -> Result<Self, CarFault> {
        check_fields(def)?;
        let kind = def.kind.thaw();
        let is_wheel = matches!(kind, PartKind::Tyre | PartKind::Roller);
        let wheel = Piece {
            name: def.name.as_str().into(),
            pose: hub,
            mesh: hub.inv_mul(&origin),
            fastening: Fastening::Axle(hub),
        };
        Ok(Self {
            name: def.name.clone(),
            kind,
            hub,
            origin,
            proxies: Proxy::group(&def.proxies, origin, is_wheel.then_some(0), materials)?,
            pieces: Vec::from_iter(is_wheel.then_some(wheel)),
            frailty: 1.0,
        })
    }

    /// As its file gives it. It is unique on its car.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it is for.
    pub fn kind(&self) -> PartKind {
        self.kind
    }

    /// With all its moving pieces.
    pub fn mass_kg(&self) -> f32 {
        self.proxies.iter().map(|proxy| proxy.mass_kg).sum()
    }

    /// Of the material in it.
    pub fn volume_m3(&self) -> f64 {
        self.proxies.iter().map(|proxy| proxy.volume_m3).sum()
    }

    /// What it collides as, in the order of its [colliders](crate::Car::colliders).
    pub fn shapes(&self) -> impl ExactSizeIterator<Item = PartShape<'_>> {
        self.proxies.iter().map(|proxy| {
            let frame =
                proxy.piece.map_or(self.origin, |at| self.pieces[at].pose * self.pieces[at].mesh);
            PartShape {
                shape: &proxy.shape,
                pose: frame.inv_mul(&proxy.pose),
                material: &proxy.material,
                node: proxy.piece.filter(|_| !self.is_wheel()),
            }
        })
    }

    pub(crate) fn is_wheel(&self) -> bool {
        matches!(self.kind, PartKind::Tyre | PartKind::Roller)
    }

    pub(crate) fn is_projectile(&self, proxy: &Proxy) -> bool {
        proxy.piece.is_some_and(|piece| self.pieces[piece].fastening == Fastening::Hold)
    }

    /// No less than how far it can get from the car's origin, however its joints bend.
    pub(crate) fn reach_m(&self) -> f32 {
        let mut pivot = Vec3::ZERO;
        let chain = self
            .pieces
            .iter()
            .map(|piece| std::mem::replace(&mut pivot, piece.pose.translation).distance(pivot));
        let proxies = self.proxies.iter().map(|proxy| {
            let bounds =
                proxy.bounds_in(proxy.piece.map_or(Pose::IDENTITY, |at| self.pieces[at].pose));
            bounds.mins.abs().max(bounds.maxs.abs()).length()
        });
        chain.sum::<f32>() + proxies.fold(0.0, f32::max)
    }

    /// How far it reaches from its axle.
    pub(crate) fn radius_m(&self) -> f32 {
        self.proxies.iter().map(|proxy| proxy.radius_about_m(self.hub)).fold(0.0, f32::max)
    }

    pub(super) fn check(&self) -> Result<(), CarFault> {
        count("proxies", self.proxies.len(), 1, MAX_PROXIES)?;
        for extent_m in bounds(&self.proxies, self.origin).extents().to_array() {
            within("its size along an axis, in mm,", f64::from(extent_m) * 1e3, 1.0..=1e3)?;
        }
        let densities = self.proxies.iter().map(|proxy| proxy.material.density_g_cm3);
        let ratio = densities.clone().fold(0.0, f32::max) / densities.fold(f32::MAX, f32::min);
        within("the ratio of its materials' densities", ratio.into(), 1.0..=50.0)?;
        match self.proxies.iter().find(|proxy| !proxy.is_solid() && self.kind != PartKind::Weapon) {
            Some(fluid) => Err(CarFault::Material {
                name: fluid.material.name.clone(),
                cause: "is a fluid, which only a weapon may hold",
            }),
            None => Ok(()),
        }
    }
}

/// The box around some proxies, in a frame of the car.
pub(super) fn bounds<'a>(proxies: impl IntoIterator<Item = &'a Proxy>, frame: Pose) -> Aabb {
    proxies.into_iter().fold(Aabb::new_invalid(), |all, proxy| all.merged(&proxy.bounds_in(frame)))
}

/// Refuses a field that would be ignored.
fn check_fields(def: &PartDef) -> Result<(), CarFault> {
    use PartKind::*;
    let kind: PartKind = def.kind.thaw();
    let misplaced = [
        (def.slot.is_some() && kind == Chassis, "a chassis has no `slot`"),
        (def.mesh.is_some(), "a `mesh` can be read only by opening the car's file"),
        (
            def.torque_ratio.is_some() != (kind == Motor),
            "a motor, and nothing else, has a `torque_ratio`",
        ),
        (
            def.output_w.is_some() != (kind == Battery),
            "a battery, and nothing else, has an `output_w`",
        ),
        (def.skills.is_some() != (kind == Chip), "a chip, and nothing else, has `skills`"),
        (def.weapon.is_some() != (kind == Weapon), "a weapon, and nothing else, has a `weapon`"),
        (def.axis.is_some() && kind != Weapon, "only a weapon has an `axis`"),
        (def.aero.is_some() && kind != Body, "only a body has `aero`"),
    ];
    misplaced
        .into_iter()
        .find(|(is_wrong, _)| *is_wrong)
        .map_or(Ok(()), |(_, rule)| Err(CarFault::Rule(rule)))
}
