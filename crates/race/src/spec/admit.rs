//! Checks a design against every limit, and works out all that a race needs of it.

use physics_core::frozen::Frozen;
use physics_core::parry3d::mass_properties::MassProperties;
use physics_core::{Pose, Vec3};
use track_collision::{Digest, MaterialTable};

use super::design::{Design, PartDef};
use super::error::{CarFault, count, percent, within};
use super::mounts::{KINDS, Slots};
use super::part::bounds;
use super::{Admitted, CarError, Part, PartKind, Shell, Weapon};
use crate::input::Skill;

/// What a motor takes, and the most that a battery gives, for each cubic metre.
const POWER_W_PER_M3: f64 = 8e7;
const BATTERY_ENERGY_MJ_PER_M3: f64 = 9e13;
/// A chip has one slot, and another for each of these sizes that it reaches.
const CHIP_SLOT_SIZES_CM3: [f64; 3] = [1.5, 3.0, 6.0];
const MAX_NAME_BYTES: usize = 100;

pub(super) fn check_roll(design: &Design) -> Result<(), CarError> {
    count("bytes in the car's name", design.name.len(), 1, MAX_NAME_BYTES)?;
    for (kind, least, most, _) in KINDS {
        let found = design.parts.iter().filter(|part| part.kind.thaw() == kind).count();
        count(&format!("{kind:?} parts").to_lowercase(), found, least, most)?;
    }
    for (at, part) in design.parts.iter().enumerate() {
        count("bytes in a part's name", part.name.len(), 1, MAX_NAME_BYTES)?;
        if design.parts[..at].iter().any(|other| other.name == part.name) {
            return Err(CarFault::Rule("another part has the same name").in_part(&part.name));
        }
    }
    Ok(())
}

pub(super) fn admit(design: Design, materials: &MaterialTable) -> Result<Admitted, CarError> {
    check_roll(&design)?;
    let find = |kind| design.parts.iter().position(|part| part.kind.thaw() == kind);
    let [chassis, body, motor, battery] =
        [PartKind::Chassis, PartKind::Body, PartKind::Motor, PartKind::Battery]
            .map(|kind| find(kind).expect("the roll has been checked"));
    let (defs, chip) = (&design.parts, find(PartKind::Chip));
    let blame = |at: usize| move |fault: CarFault| fault.in_part(&defs[at].name);

    let mut slots = Slots::new(&defs[chassis]).map_err(blame(chassis))?;
    let mut place = |at: usize| {
        let (hub, origin) =
            if at == chassis { (Pose::IDENTITY, Pose::IDENTITY) } else { slots.take(&defs[at])? };
        Part::new(&defs[at], hub, origin, materials)
    };
    let mut parts =
        (0..defs.len()).map(|at| place(at).map_err(blame(at))).collect::<Result<Vec<_>, _>>()?;

    let skills = chip
        .map(|at| skills(&defs[at], &parts[at]).map_err(blame(at)))
        .transpose()?
        .unwrap_or_default();
    let weapon_pct = skills.iter().find(|(skill, _)| *skill == Skill::Weapon).map(|&(_, pct)| pct);
    let weapon = find(PartKind::Weapon).map(|at| {
        Weapon::new(&defs[at], (at, &mut parts[at]), weapon_pct, materials).map_err(blame(at))
    });
    let weapon = weapon.transpose()?;

    parts.iter().enumerate().try_for_each(|(at, part)| part.check().map_err(blame(at)))?;
    slots
        .check_reach(&parts[chassis].proxies)
        .and_then(|()| check_chassis(&parts[chassis]))
        .map_err(blame(chassis))?;
    check_whole(&parts)?;

    let most_w = parts[battery].volume_m3() * POWER_W_PER_M3;
    let output_w = within("output_w", defs[battery].output_w.unwrap_or(0.0), 0.001..=most_w)
        .map_err(blame(battery))?;
    Ok(Admitted {
        digest: Digest::of_values(&design),
        torque_pct: percent("torque_ratio", defs[motor].torque_ratio.unwrap_or(0.0), 0.0)
            .map_err(blame(motor))?,
        motor_input_mw: (parts[motor].volume_m3() * POWER_W_PER_M3 * 1e3).round() as u64,
        battery_output_mw: (output_w * 1e3).round() as u64,
        capacity_mj: (parts[battery].volume_m3() * BATTERY_ENERGY_MJ_PER_M3).round() as u64,
        shell: Shell::new(&defs[body].aero.clone().unwrap_or_default(), &parts[body])
            .map_err(blame(body))?,
        roles: super::Roles { chassis, body, motor, battery, chip },
        materials: materials.clone(),
        skills,
        weapon,
        parts,
        design,
    })
}

fn skills(def: &PartDef, chip: &Part) -> Result<Vec<(Skill, u8)>, CarFault> {
    let defs = def.skills.as_deref().unwrap_or_default();
    let volume_cm3 = chip.volume_m3() * 1e6 * (1.0 + 1e-9);
    let slots = 1 + CHIP_SLOT_SIZES_CM3.iter().filter(|&&size| volume_cm3 >= size).count();
    count("skills on a chip of this volume", defs.len(), 0, slots)?;
    let mut skills = Vec::new();
    for def in defs {
        let skill: Skill = def.skill.thaw();
        if skills.iter().any(|&(listed, _)| listed == skill) {
            return Err(CarFault::Rule("it lists a skill twice"));
        }
        skills.push((skill, percent("allocation_pct", def.allocation_pct, 1.0)?));
    }
    within(
        "the sum of its allocations",
        defs.iter().map(|def| def.allocation_pct).sum(),
        0.0..=100.0,
    )?;
    Ok(skills)
}

fn check_chassis(chassis: &Part) -> Result<(), CarFault> {
    within("its mass, in g,", f64::from(chassis.mass_kg()) * 1e3, 1.0..=500.0)?;
    let masses = chassis.proxies.iter().map(|proxy| {
        let mut mass = proxy.shape.parry().mass_properties(1.0);
        mass.set_mass(proxy.mass_kg, true);
        mass.transform_by(&proxy.pose)
    });
    let least = masses.sum::<MassProperties>().principal_inertia().min_element();
    within("its least principal inertia, in kg·m²,", least.into(), 1e-9..=1.0).map(drop)
}

fn check_whole(parts: &[Part]) -> Result<(), CarError> {
    let mass_g = parts.iter().map(|part| f64::from(part.mass_kg()) * 1e3).sum();
    within("the car's mass, in g,", mass_g, 50.0..=500.0)?;
    let size_m = bounds(parts.iter().flat_map(|part| &part.proxies), Pose::IDENTITY).extents();
    let limits =
        [("width", size_m.x, 130.0), ("height", size_m.y, 100.0), ("length", size_m.z, 250.0)];
    for (what, size_m, most_mm) in limits {
        within(&format!("the car's {what}, in mm,"), f64::from(size_m) * 1e3, 0.0..=most_mm)?;
    }

    let heaviest_kg = parts.iter().map(Part::mass_kg).fold(0.0, f32::max);
    let bottom_m = |part: &Part| {
        part.proxies
            .iter()
            .map(|proxy| -proxy.reach_m(proxy.pose, Vec3::NEG_Y))
            .fold(f32::MAX, f32::min)
    };
    let is_tyre = |part: &&Part| part.kind == PartKind::Tyre;
    let road_m = parts.iter().filter(is_tyre).map(bottom_m).fold(f32::MIN, f32::max);
    parts.iter().try_for_each(|part| {
        let ratio = heaviest_kg / part.mass_kg();
        let clearance_mm = if is_tyre(&part) { 1.0 } else { (bottom_m(part) - road_m) * 1e3 };
        within("the heaviest part's mass ÷ its own", ratio.into(), 1.0..=300.0)
            .and_then(|_| within("its ground clearance, in mm,", clearance_mm.into(), 1.0..=100.0))
            .map(drop)
            .map_err(|fault| fault.in_part(&part.name))
    })
}
