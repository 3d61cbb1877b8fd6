//! A weapon's kind, and the pieces that it adds to its part.

use physics_core::frozen::Frozen;
use physics_core::glam::DVec3;
use physics_core::{JointKind, Pose, Quat, Vec3};
use track_collision::MaterialTable;

use super::design::{ActuatorDef, JointDef, PartDef, ProjectileDef, WeaponDef, pose};
use super::error::{CarFault, count, percent, within};
use super::{Fastening, Part, Piece, Proxy};

pub(crate) const MAX_ACTUATORS: usize = 8;
pub(super) const MAX_LINKS: usize = 16;
pub(crate) const MAX_PROJECTILES: usize = 8;
/// The most that a passive weapon's share of the chip can buy, in percent.
const MAX_PASSIVE_EFFECT_PCT: u32 = 30;

#[derive(Debug, Clone)]
pub(crate) struct Weapon {
    pub(crate) part: usize,
    /// The way that it acts, in the car's frame.
    pub(crate) axis: Vec3,
    pub(crate) kind: WeaponKind,
}

#[derive(Debug, Clone)]
pub(crate) enum WeaponKind {
    Passive,
    Push,
    Actuated(Vec<Actuator>),
    /// For each piece, how far along the axis its exit plane lies in the car's frame.
    Launch(Vec<f32>),
    Magnet,
}

#[derive(Debug, Clone)]
pub(crate) struct Actuator {
    /// The one that is driven.
    pub(crate) piece: usize,
    /// In the car's frame.
    pub(crate) pivot: Pose,
    /// Its share of the weapon's speed.
    pub(crate) share: f32,
    /// None for a rotor that goes all the way round.
    pub(crate) swing_rad: Option<f32>,
    pub(crate) curve: Curve,
    pub(crate) start_cycles: f32,
}

/// How an actuator swings.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Curve {
    Sin,
    Linear,
}

impl Weapon {
    /// Adds the weapon's pieces, or its bonus, to its part.
    pub(super) fn new(
        def: &PartDef,
        (index, part): (usize, &mut Part),
        allocation_pct: Option<u8>,
        materials: &MaterialTable,
    ) -> Result<Self, CarFault> {
        let allocation_pct = allocation_pct
            .ok_or(CarFault::Rule("a weapon needs a chip with the `weapon` skill"))?;
        let axis = def.axis.map_or(Some(DVec3::NEG_Z), |axis| DVec3::from(axis).try_normalize());
        let axis = part.origin.rotation
            * axis.ok_or(CarFault::Rule("its `axis` has no direction"))?.as_vec3();
        let kind = match &def.weapon {
            Some(WeaponDef::Passive { weight_split_pct: split }) => {
                let split_pct = percent("weight_split_pct", split.unwrap_or(50.0), 0.0)?;
                let [lightness, frailty] = passive_factors(allocation_pct, split_pct);
                part.proxies.iter_mut().for_each(|proxy| proxy.mass_kg *= lightness);
                part.frailty = frailty;
                WeaponKind::Passive
            }
            Some(WeaponDef::Actuated { actuators }) => {
                WeaponKind::Actuated(actuate(actuators, part, materials)?)
            }
            Some(WeaponDef::Launch { projectiles }) => {
                WeaponKind::Launch(load(projectiles, part, axis, materials)?)
            }
            Some(WeaponDef::Magnet {}) => WeaponKind::Magnet,
            Some(WeaponDef::Push {}) | None => WeaponKind::Push,
        };
        Ok(Self { part: index, axis, kind })
    }

    pub(crate) fn actuators(&self) -> &[Actuator] {
        if let WeaponKind::Actuated(actuators) = &self.kind { actuators } else { &[] }
    }

    pub(crate) fn exits_m(&self) -> &[f32] {
        if let WeaponKind::Launch(exits_m) = &self.kind { exits_m } else { &[] }
    }
}

/// What is left of a passive weapon's mass, and of the harm that it takes.
fn passive_factors(allocation_pct: u8, split_pct: u8) -> [f32; 2] {
    [split_pct, 100 - split_pct].map(|share_pct| {
        let bonus = u32::from(allocation_pct) * u32::from(share_pct) * MAX_PASSIVE_EFFECT_PCT / 100;
        (10_000 - bonus) as f32 / 10_000.0
    })
}

fn actuate(
    defs: &[ActuatorDef],
    part: &mut Part,
    materials: &MaterialTable,
) -> Result<Vec<Actuator>, CarFault> {
    count("actuators", defs.len(), 1, MAX_ACTUATORS)?;
    count("links", defs.iter().map(|def| def.links.len()).sum(), 1, MAX_LINKS)?;
    let weight =
        |def: &ActuatorDef| within("speed_weight", def.speed_weight.unwrap_or(1.0), 1e-3..=1e3);
    let total_weight = defs.iter().map(weight).sum::<Result<f64, _>>()?;
    let actuators = defs.iter().map(|def| {
        let first = def.links.first().filter(|link| link.joint == JointDef::Revolute);
        let first =
            first.ok_or(CarFault::Rule("an actuator needs a first link, on a revolute joint"))?;
        let (piece, pivot) =
            (part.pieces.len(), part.origin * pose(first.position_mm, first.axes)?);
        let swing_deg = within("max_angle_deg", def.max_angle_deg, 1.0..=360.0)?;
        let offset_deg = within("phase_offset_deg", def.phase_offset_deg, 0.0..=360.0)?;
        let swing_rad = (swing_deg < 360.0).then_some(swing_deg.to_radians() as f32);

        // A rotor starts turned by its offset, with all that hangs from it.
        let start_rad = if swing_rad.is_none() { offset_deg.to_radians() as f32 } else { 0.0 };
        let turn = pivot * Pose::from_rotation(Quat::from_rotation_x(start_rad)) * pivot.inverse();
        for link in &def.links {
            let fastening = match link.joint {
                _ if part.pieces.len() == piece => Fastening::Axle(pivot),
                JointDef::Revolute => Fastening::Link(JointKind::Revolute),
                JointDef::Spherical => Fastening::Link(JointKind::Spherical),
            };
            let origin = turn * part.origin;
            part.proxies.extend(Proxy::group(
                &link.proxies,
                origin,
                Some(part.pieces.len()),
                materials,
            )?);
            let pose = origin * pose(link.position_mm, link.axes)?;
            part.pieces.push(Piece {
                name: link.name.as_str().into(),
                pose,
                mesh: pose.inv_mul(&origin),
                fastening,
            });
        }
        let (share, start_cycles) =
            ((weight(def)? / total_weight) as f32, (offset_deg / 360.0).fract() as f32);
        Ok(Actuator { piece, pivot, share, swing_rad, curve: def.curve.thaw(), start_cycles })
    });
    actuators.collect()
}

fn load(
    defs: &[ProjectileDef],
    part: &mut Part,
    axis: Vec3,
    materials: &MaterialTable,
) -> Result<Vec<f32>, CarFault> {
    count("projectiles", defs.len(), 1, MAX_PROJECTILES)?;
    let muzzle_m =
        part.proxies.iter().map(|proxy| proxy.reach_m(proxy.pose, axis)).fold(f32::MIN, f32::max);
    let exits = defs.iter().map(|def| {
        let lacking =
            CarFault::Rule("a projectile needs a `proxy`, or a node in its part's `mesh`");
        let proxy = def.proxy.as_ref().ok_or(lacking)?;
        let proxies = Proxy::group(
            std::slice::from_ref(proxy),
            part.origin,
            Some(part.pieces.len()),
            materials,
        )?;
        let pose = part.origin * pose(proxy.position_mm, proxy.axes)?;
        part.pieces.push(Piece {
            name: def.name.as_str().into(),
            pose,
            mesh: pose.inv_mul(&part.origin),
            fastening: Fastening::Hold,
        });
        part.proxies.extend(proxies);
        let exit_mm = def.exit_mm.map(|mm| within("exit_mm", mm, -1e3..=1e3)).transpose()?;
        Ok(exit_mm.map_or(muzzle_m, |mm| part.origin.translation.dot(axis) + mm as f32 / 1e3))
    });
    exits.collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_full_allocation_split_at_77_matches_its_worked_figures() {
        assert_eq!(super::passive_factors(100, 77), [1.0 - 0.231, 1.0 - 0.069]);
    }
}
