mod digest;
mod standard;

use physics_core::{Collider, Surface};

use crate::Error;
use crate::error::check_range;
use crate::spelling::{is_same, shorten};

/// What a track or a car is made of.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// Unique in its table.
    pub name: String,
    /// What may be made of it.
    pub scope: Scope,
    /// Also in tonnes per cubic metre.
    pub density_g_cm3: f32,
    /// Friction and restitution.
    pub surface: Surface,
    /// Multiplies the rolling resistance of a wheel that is made of it, or runs on it.
    pub rolling_resistance: f32,
    /// How strongly a magnet pulls on it: 1 for steel, and 0 for most.
    pub susceptibility: f32,
    /// None if it cannot be damaged.
    pub strength: Option<Strength>,
    /// None if it takes no part in heat.
    pub thermal: Option<Thermal>,
}

/// What may be made of a material.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Scope {
    /// Cars and tracks.
    Anything,
    /// Tracks only.
    Tracks,
    /// Nothing solid. Its geometry is a zone, and never a piece.
    Fluid(Fluid),
}

/// What a fluid does to a car that is in it.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Fluid {
    /// Weakens its drive.
    GripLoss {
        /// Multiplies its torque and top speed.
        grip: f32,
    },
    /// Weakens its drive, and slows it.
    Sticky {
        /// Multiplies its torque and top speed.
        grip: f32,
        /// The share of its speed that is left after a second, roughly.
        velocity_decay_per_s: f32,
    },
    /// Burns or freezes its parts.
    Heat {
        /// How fast they warm. It is negative if they cool.
        celsius_per_s: f32,
    },
    /// Eats its parts.
    Corrosive,
}

/// The stresses that a material bears.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Strength {
    /// Beyond this it takes damage.
    pub yield_mpa: f32,
    /// This much breaks it.
    pub ultimate_mpa: f32,
}

/// How a material takes heat.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Thermal {
    /// In W/(m·K).
    pub conductivity: f32,
    /// In J/(kg·K).
    pub specific_heat: f32,
    /// Beyond this it breaks, if it ever does.
    pub limit_celsius: Option<f32>,
}

impl Material {
    /// A solid for cars and tracks, with ordinary rolling resistance, that nothing can harm.
    pub fn new(name: impl Into<String>, density_g_cm3: f32, surface: Surface) -> Self {
        let (name, scope) = (name.into(), Scope::Anything);
        Self {
            name,
            scope,
            density_g_cm3,
            surface,
            rolling_resistance: 1.0,
            susceptibility: 0.0,
            strength: None,
            thermal: None,
        }
    }

    /// Whether its [`scope`](Self::scope) is a fluid.
    pub fn is_fluid(&self) -> bool {
        matches!(self.scope, Scope::Fluid(_))
    }
}

/// A material's place in its table.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MaterialId(u16);

impl MaterialId {
    /// The id as a collider's `user_data`, for [`MaterialTable::of`]. It fills the low 16 bits.
    pub fn user_data(self) -> u64 {
        self.0.into()
    }
}

/// Materials by name, and by collider in constant time. The default is the standard table.
#[derive(Debug, Clone, PartialEq)]
pub struct MaterialTable {
    materials: Vec<Material>,
}

/// Names are searched one by one.
const MAX_MATERIALS: f64 = 1024.0;

impl MaterialTable {
    /// A table of your own, of up to 1,024 materials. Of two with one name, the later replaces the
    /// earlier: so to change the standard table, start with its [`iter`](Self::iter).
    pub fn new(given: impl IntoIterator<Item = Material>) -> Result<Self, Error> {
        let mut materials: Vec<Material> = Vec::new();
        for material in given {
            check_range("a material's density", material.density_g_cm3.into(), 1e-3, 1e2)?;
            check_range("a rolling resistance", material.rolling_resistance.into(), 0.0, 1e3)?;
            check_range("a susceptibility", material.susceptibility.into(), 0.0, 1e3)?;
            match materials.iter_mut().find(|old| old.name == material.name) {
                Some(old) => *old = material,
                None => materials.push(material),
            }
            check_range("the material count", materials.len() as f64, 1.0, MAX_MATERIALS)?;
        }
        Ok(Self { materials })
    }

    /// Every material, in order of id.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Material> {
        self.materials.iter()
    }

    /// Finds a material by name. If none has just that name, letter case and punctuation are ignored.
    pub fn find(&self, name: &str) -> Result<(MaterialId, &Material), Error> {
        let all = || (0..).map(MaterialId).zip(&self.materials);
        let found = all().find(|(_, found)| found.name == name);
        let found = found.or_else(|| all().find(|(_, found)| is_same(&found.name, name)));
        found.ok_or_else(|| Error::UnknownMaterial(shorten(name)))
    }

    /// The material of a collider whose `user_data` came from [`MaterialId::user_data`].
    pub fn of(&self, collider: &Collider) -> Option<&Material> {
        self.of_user_data(collider.def().user_data)
    }

    pub(crate) fn of_user_data(&self, user_data: u64) -> Option<&Material> {
        self.materials.get(usize::from(user_data as u16))
    }
}

impl Default for MaterialTable {
    fn default() -> Self {
        Self { materials: standard::materials().collect() }
    }
}
