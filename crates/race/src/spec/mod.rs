//! What a car is made of. Its frame has −Z forward, +X right and +Y up, with the origin in the
//! middle of the chassis's underside.

mod reference;

use physics_core::Vec3;

use crate::{Error, Skill, drive};

/// A motor takes this much power for each cubic centimetre.
const MOTOR_INPUT_MW_PER_CM3: f64 = 80_000.0;
/// A battery stores this much for each cubic centimetre.
const BATTERY_ENERGY_MJ_PER_CM3: f64 = 9e7;

/// The design of a car.
#[derive(Debug, Clone, PartialEq)]
pub struct CarSpec {
    pub(crate) parts: Vec<Part>,
    /// The share of the motor's power that goes to torque. The rest goes to top speed.
    pub(crate) torque_pct: u8,
    pub(crate) battery_output_mw: u64,
    /// Each skill's share of the battery's output.
    pub(crate) chip: Vec<(Skill, u8)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum PartKind {
    Chassis,
    Body,
    Tyre,
    Roller,
    Motor,
    Battery,
    Chip,
    Weapon,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Form {
    Cuboid { size_m: Vec3 },
    Cylinder { radius_m: f32, length_m: f32, axis: Vec3 },
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Part {
    pub(crate) kind: PartKind,
    pub(crate) material: &'static str,
    pub(crate) form: Form,
    pub(crate) centre: Vec3,
    /// Parts are hollow: this much material is spread evenly through the form.
    pub(crate) volume_cm3: f32,
    /// The share of that material's mass that a chip's bonus leaves.
    pub(crate) mass_factor: f32,
}

impl CarSpec {
    /// Replaces the chip's skills. Each takes 1 to 100% of the battery's output, and all
    /// together at most 100%.
    pub fn with_chip(self, skills: &[(Skill, u8)]) -> Result<Self, Error> {
        let mut total_pct = 0;
        for (at, &(skill, pct)) in skills.iter().enumerate() {
            if !(1..=100).contains(&pct) || skills[..at].iter().any(|&(other, _)| other == skill) {
                return Err(Error::BadAllocation(skill));
            }
            total_pct += u32::from(pct);
        }
        if total_pct > 100 {
            return Err(Error::OverAllocated(total_pct));
        }
        Ok(Self { chip: skills.to_vec(), ..self })
    }

    /// How fast the motor alone can drive it, on a full battery.
    pub fn top_speed_mps(&self) -> f32 {
        self.full_power().top_speed_mps
    }

    /// The motor's torque over all four tyres, on a full battery.
    pub fn torque_nm(&self) -> f32 {
        self.full_power().torque_nm
    }

    fn full_power(&self) -> drive::Power {
        drive::Power::new(self.motor_input_mw().min(self.battery_output_mw), self.torque_pct)
    }

    pub(crate) fn motor_input_mw(&self) -> u64 {
        (self.volume_cm3(PartKind::Motor) * MOTOR_INPUT_MW_PER_CM3).round() as u64
    }

    pub(crate) fn capacity_mj(&self) -> u64 {
        (self.volume_cm3(PartKind::Battery) * BATTERY_ENERGY_MJ_PER_CM3).round() as u64
    }

    pub(crate) fn allocation_pct(&self, skill: Skill) -> Option<u8> {
        self.chip.iter().find(|(own, _)| *own == skill).map(|&(_, pct)| pct)
    }

    fn volume_cm3(&self, kind: PartKind) -> f64 {
        self.parts
            .iter()
            .filter(|part| part.kind == kind)
            .map(|part| f64::from(part.volume_cm3))
            .sum()
    }
}
