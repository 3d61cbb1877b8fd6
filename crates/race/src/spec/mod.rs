//! Cars as data: file → design → admitted car.
//!
//! A car's frame is its chassis's, with −Z forward, +X right and +Y up.

mod admit;
mod claims;
mod design;
mod error;
mod file;
mod heat_body;
mod mesh;
mod mounts;
mod part;
mod power;
mod proxy;
mod shell;
mod spelling;
pub(crate) mod v1;
mod weapon;

use std::path::Path;
use std::sync::Arc;

use physics_core::frozen::Frozen;
use serde::{Deserialize, Serialize};
use track_collision::{Digest, MaterialTable};

use crate::input::Skill;
use design::{Design, SkillDef};

pub use error::{CarError, CarFault};
pub use file::{CarFile, MAX_CAR_BYTES};
pub(crate) use heat_body::{HeatBody, RANGE_CELSIUS};
pub(crate) use part::{Fastening, Piece};
pub use part::{Part, PartKind, PartShape};
pub(crate) use power::Power;
pub(crate) use proxy::Proxy;
pub(crate) use shell::Shell;
pub(crate) use weapon::{Actuator, Curve, MAX_ACTUATORS, MAX_PROJECTILES, Weapon, WeaponKind};

/// The version of the car format that this library writes.
pub const CAR_VERSION: u32 = 1;
/// With all six rollers, a chip and a weapon.
pub(crate) const MAX_PARTS: usize = 16;

/// Names one car. Peers who agree on it have the same car.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CarId {
    /// The version of its format.
    pub version: u32,
    /// Of all that it holds.
    pub digest: Digest,
}

/// An *admitted* car: checked once against every limit, measured, and ready for any number of
/// races. It never changes, and clones share it.
#[derive(Debug, Clone)]
pub struct CarSpec(pub(crate) Arc<Admitted>);

#[derive(Debug)]
pub(crate) struct Admitted {
    design: Design,
    digest: Digest,
    materials: MaterialTable,
    pub(crate) parts: Vec<Part>,
    pub(crate) roles: Roles,
    /// The share of the motor's power that goes to torque. The rest goes to top speed.
    pub(crate) torque_pct: u8,
    pub(crate) motor_input_mw: u64,
    pub(crate) battery_output_mw: u64,
    pub(crate) capacity_mj: u64,
    /// Each skill's share of the battery's output.
    pub(crate) skills: Vec<(Skill, u8)>,
    pub(crate) shell: Shell,
    pub(crate) weapon: Option<Weapon>,
}

/// Which part is which.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Roles {
    pub(crate) chassis: usize,
    pub(crate) body: usize,
    pub(crate) motor: usize,
    pub(crate) battery: usize,
    pub(crate) chip: Option<usize>,
}

impl CarSpec {
    /// 204 g and 6 m/s, with four rollers and a ram. Its chip has boost and brake.
    pub fn light() -> Self {
        Self::reference(include_bytes!("../../cars/light.json"))
    }

    /// 364 g and 5.4 m/s, with six rollers and a rotor. Its chip has slam, stabilize and weapon.
    pub fn heavy() -> Self {
        Self::reference(include_bytes!("../../cars/heavy.json"))
    }

    fn reference(json: &[u8]) -> Self {
        Self::from_json(json, &MaterialTable::default()).expect("the reference cars are legal")
    }

    /// Reads a car's file, and the meshes that it names in or under its folder.
    pub fn open(path: impl AsRef<Path>, materials: &MaterialTable) -> Result<Self, CarError> {
        Ok(CarFile::open(path, materials)?.car)
    }

    /// Reads a car that names no mesh. This touches no file.
    pub fn from_json(bytes: &[u8], materials: &MaterialTable) -> Result<Self, CarError> {
        Self::new(file::parse(bytes)?, materials)
    }

    /// Accepts a [stored](Self::to_json) car, if it is the one expected.
    pub fn admit(
        bytes: &[u8],
        expected: CarId,
        materials: &MaterialTable,
    ) -> Result<Self, CarError> {
        Self::admit_as_raced(bytes, expected, materials)?.with_claims_checked()
    }

    /// The same, but takes its word for its volumes and areas, as the races in recordings of
    /// version 1 did.
    pub(crate) fn admit_as_raced(
        bytes: &[u8],
        expected: CarId,
        materials: &MaterialTable,
    ) -> Result<Self, CarError> {
        let car = Self::measure(file::parse(bytes)?, materials)?;
        match car.id() {
            CarId { version: found, .. } if found != expected.version => {
                Err(CarFault::Version { found, expected: expected.version }.into())
            }
            CarId { digest: found, .. } if found != expected.digest => {
                Err(CarFault::Digest { found, expected: expected.digest }.into())
            }
            _ => Ok(car),
        }
    }

    /// The form to store or send: its file, with each mesh replaced by what was measured of it.
    pub fn to_json(&self) -> Vec<u8> {
        serde_json::to_vec(&self.0.design).expect("a design is plain data")
    }

    /// Its version and digest.
    pub fn id(&self) -> CarId {
        CarId { version: self.0.design.version, digest: self.0.digest }
    }

    /// The same car with other skills on its chip, each with its percentage of the power.
    pub fn with_chip(&self, skills: &[(Skill, u8)]) -> Result<Self, CarError> {
        let mut design = self.0.design.clone();
        let chip = self.0.roles.chip.ok_or(CarFault::Rule("the car has no chip"))?;
        let skills = skills.iter().map(|&(skill, pct)| SkillDef {
            skill: Frozen::freeze(&skill),
            allocation_pct: pct.into(),
        });
        design.parts[chip].skills = Some(skills.collect());
        Self::new(design, &self.0.materials)
    }

    /// As its file gives it.
    pub fn name(&self) -> &str {
        &self.0.design.name
    }

    /// In the order of its file. A part's *index* is its place here.
    pub fn parts(&self) -> &[Part] {
        &self.0.parts
    }

    /// A skill's percentage of the battery's output, if the chip has it.
    pub fn allocation_pct(&self, skill: Skill) -> Option<u8> {
        self.0.skills.iter().find(|(own, _)| *own == skill).map(|&(_, pct)| pct)
    }

    /// How fast the motor alone can drive it, on a full battery.
    pub fn top_speed_mps(&self) -> f32 {
        self.full_power().top_speed_mps
    }

    /// The motor's torque over all four tyres, on a full battery.
    pub fn torque_nm(&self) -> f32 {
        self.full_power().torque_nm
    }

    fn new(design: Design, materials: &MaterialTable) -> Result<Self, CarError> {
        Self::measure(design, materials)?.with_claims_checked()
    }

    fn with_claims_checked(self) -> Result<Self, CarError> {
        claims::check(&self.0).map(|()| self)
    }

    fn measure(mut design: Design, materials: &MaterialTable) -> Result<Self, CarError> {
        let _span = tracing::debug_span!("admit_car", name = design.name).entered();
        spelling::respell(&mut design, materials);
        Ok(Self(Arc::new(admit::admit(design, materials)?)))
    }

    /// Of the materials that it is made of, in order of first use. The rest of its table never reaches a race.
    pub(crate) fn materials_digest(&self) -> Digest {
        let used =
            self.parts().iter().flat_map(|part| &part.proxies).map(|proxy| proxy.material.clone());
        MaterialTable::new(used).expect("they come from a table").digest()
    }

    /// In the order in which they are fired.
    pub(crate) fn projectiles(&self) -> impl Iterator<Item = &Proxy> {
        self.parts()
            .iter()
            .flat_map(|part| part.proxies.iter().filter(|proxy| part.is_projectile(proxy)))
    }

    fn full_power(&self) -> Power {
        Power::new(self.0.motor_input_mw.min(self.0.battery_output_mw), self.0.torque_pct)
    }
}

/// Two cars are equal if their files say the same.
impl PartialEq for CarSpec {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id()
    }
}
