//! Holds the volumes and areas that a car declares to what its shapes could have.
//!
//! They stand for a mesh that lies within a hull, and may be hollow or finned. So they are not
//! measured again, and are refused only if no such mesh could give them.

use physics_core::Pose;

use super::error::{CarFault, within};
use super::part::bounds;
use super::{Admitted, CarError, Part, Proxy, Shell};

/// Room for rounding, and for the estimate of an open mesh's volume.
const FILL: f64 = 1.1;
/// A hull that has run out of points lies inside its mesh, and a mesh's shells may overlap.
const MESH_FILL: f64 = 1.5;
/// A shell has an inside and an outside, and so has a fin.
const SIDES: f64 = 2.0;
/// The thinnest fin, and the narrowest gap between two.
const FIN_M: f64 = 0.0005;
/// A ball has the least area for its volume: this many times that to the power of 2/3. An open mesh
/// may lack half of it.
const LEAST_AREA: f64 = 4.836 / 2.0;
/// The air may meet this many times the outline of a body, as it does that of a parachute.
const MAX_DRAG_FACTOR: f64 = 4.0;

pub(super) fn check(car: &Admitted) -> Result<(), CarError> {
    for part in &car.parts {
        let checked = part.proxies.chunk_by(|a, b| a.piece == b.piece).try_for_each(check_group);
        checked.map_err(|fault| fault.in_part(&part.name))?;
    }
    let body = &car.parts[car.roles.body];
    check_shell(&car.shell, body).map_err(|fault| fault.in_part(&body.name))
}

/// Proxies that move together. Each may be sound, and all of them lie in one place.
fn check_group(group: &[Proxy]) -> Result<(), CarFault> {
    group.iter().try_for_each(|proxy| check_proxy(proxy, group.len() == 1))?;
    let size_m = bounds(group, Pose::IDENTITY).extents().as_dvec3();
    let box_m2 = 2.0 * (size_m.x * size_m.y + size_m.y * size_m.z + size_m.z * size_m.x);
    let volume_m3 = group.iter().map(|proxy| proxy.volume_m3).sum();
    let most_m2 = SIDES * box_m2 + fins_m2(volume_m3, FILL * size_m.element_product());
    let exposed_m2: f64 = group.iter().map(|proxy| proxy.areas.exposed_m2).sum();
    within(
        "the exposed area of its proxies together, in mm²,",
        exposed_m2 * 1e6,
        0.0..=most_m2 * 1e6,
    )
    .map(drop)
}

/// The most that fins could add within some room. They need both material and gaps.
fn fins_m2(volume_m3: f64, room_m3: f64) -> f64 {
    SIDES * volume_m3.min(room_m3 - volume_m3).max(0.0) / FIN_M
}

fn check_proxy(proxy: &Proxy, is_alone: bool) -> Result<(), CarFault> {
    let Proxy { volume_m3, solid_m3, areas, outline, .. } = *proxy;
    let fill = if proxy.stands_for_a_mesh { MESH_FILL } else { FILL };
    within("a proxy's volume_cm3", volume_m3 * 1e6, 0.0..=fill * solid_m3 * 1e6)?;

    let fins_m2 = fins_m2(volume_m3, FILL * solid_m3);
    let least_m2 = if is_alone { LEAST_AREA * libm::cbrt(volume_m3 * volume_m3) } else { 0.0 };
    let most_m2 = SIDES * outline.exposed_m2 + fins_m2;
    within(
        "a proxy's exposed area, in mm²,",
        areas.exposed_m2 * 1e6,
        least_m2 * 1e6..=most_m2 * 1e6,
    )?;
    areas.projected_m2.into_iter().zip(outline.projected_m2).try_for_each(|(own_m2, bare_m2)| {
        let most_m2 = SIDES * bare_m2 + fins_m2 / SIDES;
        within("a proxy's projected area, in mm²,", own_m2 * 1e6, 0.0..=most_m2 * 1e6).map(drop)
    })
}

fn check_shell(shell: &Shell, body: &Part) -> Result<(), CarFault> {
    Shell::DIRECTIONS.into_iter().zip(shell.faces).try_for_each(|(direction, (area_m2, _))| {
        let most_m2 = (MAX_DRAG_FACTOR * Shell::facing_m2(body, direction, |proxy| proxy.outline))
            .max(Shell::facing_m2(body, direction, |proxy| proxy.areas));
        within("a face's area_mm2", f64::from(area_m2) * 1e6, 0.0..=most_m2 * 1e6).map(drop)
    })
}
