//! The two reference cars, in millimetres. Figures from the open-4wd-specs repository.

use physics_core::Vec3;

use super::PartKind::{self, Battery, Body, Chassis, Chip, Motor, Roller, Tyre, Weapon};
use super::{CarSpec, Form, Part};
use crate::Skill;

impl CarSpec {
    /// 204 g and 6 m/s, with four rollers and a ram. Its chip has boost and brake.
    pub fn light() -> Self {
        let ram = part(Weapon, "aluminum", cuboid(45.0, 14.0, 22.0), [0.0, 9.0, -76.0], 2.0);
        let mut parts = vec![
            part(Chassis, "abs", cuboid(78.0, 4.0, 130.0), [0.0, 2.0, 0.0], 40.0),
            part(Body, "pc", cuboid(76.0, 30.0, 126.0), [0.0, 22.0, 0.0], 15.0),
            part(Motor, "copper", cylinder(24.0, 30.0, Vec3::X), [0.0, 19.0, 45.0], 6.25),
            part(Battery, "aluminum", cuboid(30.0, 12.0, 60.0), [0.0, 14.0, 0.0], 18.0),
            part(Chip, "glass_fiber", cuboid(20.0, 6.0, 30.0), [0.0, 10.0, -48.0], 3.6),
            // The rest of the chip's power makes the ram 4.5% lighter.
            Part { mass_factor: 0.955, ..ram },
        ];
        parts.extend(tyres(6.0));
        parts.extend(rollers("aluminum", cylinder(10.0, 8.0, Vec3::Y), &[-72.0, 72.0], 0.6));
        let chip = vec![(Skill::Boost, 50), (Skill::Brake, 20)];
        Self { parts, torque_pct: 20, battery_output_mw: 600_000, chip }
    }

    /// 364 g and 5.4 m/s, with six rollers and a bar across its nose. Its chip has slam.
    pub fn heavy() -> Self {
        let mut parts = vec![
            part(Chassis, "pc", cuboid(78.0, 7.0, 130.0), [0.0, 3.5, 0.0], 70.0),
            part(Body, "glass_fiber", cuboid(76.0, 38.0, 126.0), [0.0, 26.0, 0.0], 25.0),
            part(Motor, "steel", cylinder(24.0, 30.0, Vec3::X), [0.0, 19.0, -45.0], 10.0),
            part(Battery, "aluminum", cuboid(30.0, 14.0, 60.0), [0.0, 14.0, 0.0], 25.0),
            part(Chip, "glass_fiber", cuboid(20.0, 6.0, 30.0), [0.0, 10.0, 48.0], 3.6),
            part(Weapon, "steel", cuboid(12.0, 4.0, 30.0), [0.0, 2.0, -80.0], 1.4),
            part(Weapon, "steel", cuboid(35.0, 8.0, 10.0), [0.0, 12.0, -88.0], 2.8),
        ];
        parts.extend(tyres(8.0));
        parts.extend(rollers("pc", cylinder(12.5, 10.0, Vec3::Y), &[-72.0, 0.0, 72.0], 1.2));
        Self { parts, torque_pct: 40, battery_output_mw: 600_000, chip: vec![(Skill::Slam, 40)] }
    }
}

fn tyres(volume_cm3: f32) -> [Part; 4] {
    let form = cylinder(32.0, 12.0, Vec3::X);
    let places = [[-46.0, -48.0], [46.0, -48.0], [-46.0, 48.0], [46.0, 48.0]];
    places.map(|[x, z]| part(Tyre, "rubber", form, [x, 11.0, z], volume_cm3))
}

fn rollers(material: &'static str, form: Form, rows_z: &[f32], volume_cm3: f32) -> Vec<Part> {
    let pair =
        |&z: &f32| [-52.0, 52.0].map(|x| part(Roller, material, form, [x, 8.0, z], volume_cm3));
    rows_z.iter().flat_map(pair).collect()
}

fn part(
    kind: PartKind,
    material: &'static str,
    form: Form,
    centre: [f32; 3],
    volume_cm3: f32,
) -> Part {
    Part {
        kind,
        material,
        form,
        centre: Vec3::from_array(centre) / 1e3,
        volume_cm3,
        mass_factor: 1.0,
    }
}

fn cuboid(x: f32, y: f32, z: f32) -> Form {
    Form::Cuboid { size_m: Vec3::new(x, y, z) / 1e3 }
}

fn cylinder(diameter: f32, length: f32, axis: Vec3) -> Form {
    Form::Cylinder { radius_m: diameter / 2e3, length_m: length / 1e3, axis }
}
