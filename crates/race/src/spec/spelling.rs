//! Writes the names in a design as we do, so that their letter case never reaches its digest.

use physics_core::frozen::Frozen;
use track_collision::MaterialTable;

use super::PartKind;
use super::design::{Design, PartDef, ProxyDef, WeaponDef};
use super::file::MAGIC;
use super::mounts::KINDS;

/// A name that is unknown stays, for admission to refuse.
pub(super) fn respell(design: &mut Design, materials: &MaterialTable) {
    design.format = MAGIC.into();
    for part in &mut design.parts {
        respell_mounts(part);
        for proxy in proxies(part) {
            if let Ok((_, material)) = materials.find(&proxy.material) {
                proxy.material.clone_from(&material.name);
            }
        }
    }
}

fn respell_mounts(part: &mut PartDef) {
    // A part may have spare mounts, of any name. If one of its mounts is already spelt as ours, the
    // others are left alone: the car may be a stored one, whose digest must not change.
    let is_settled = part.kind.thaw() != PartKind::Chassis
        && part.mounts.iter().any(|mount| mount_name(&mount.name) == Some(&mount.name));
    let mounts = part.mounts.iter_mut().filter(|_| !is_settled).map(|mount| &mut mount.name);
    for name in mounts.chain(&mut part.slot) {
        if let Some(ours) = mount_name(name) {
            *name = ours.into();
        }
    }
}

/// The name of a mount, or its first words, in our letter case.
pub(super) fn mount_name(name: &str) -> Option<&'static str> {
    let mounts = KINDS.iter().flat_map(|kind| kind.3);
    let mut cuts = mounts.filter_map(|mount| mount.split_at_checked(name.len()));
    let found = cuts.find(|(start, rest)| {
        start.eq_ignore_ascii_case(name) && (rest.is_empty() || rest.starts_with('_'))
    });
    found.map(|(start, _)| start)
}

fn proxies(part: &mut PartDef) -> Vec<&mut ProxyDef> {
    let mut all = Vec::from_iter(&mut part.proxies);
    match &mut part.weapon {
        Some(WeaponDef::Actuated { actuators }) => {
            let links = actuators.iter_mut().flat_map(|actuator| &mut actuator.links);
            all.extend(links.flat_map(|link| &mut link.proxies));
        }
        Some(WeaponDef::Launch { projectiles }) => {
            all.extend(projectiles.iter_mut().flat_map(|projectile| &mut projectile.proxy));
        }
        Some(WeaponDef::Passive { .. } | WeaponDef::Push {} | WeaponDef::Magnet {}) | None => {}
    }
    all
}
