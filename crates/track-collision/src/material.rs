use physics_core::Surface;

use crate::Error;

/// What a track or a car is made of.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// Unique in its table.
    pub name: String,
    /// Also in tonnes per cubic metre.
    pub density_g_cm3: f32,
    /// Friction and restitution.
    pub surface: Surface,
    /// Multiplies the rolling resistance of a wheel that is made of it, or runs on it.
    pub rolling_resistance: f32,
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

/// Materials by name, and by id in constant time.
#[derive(Debug, Clone, PartialEq)]
pub struct MaterialTable {
    materials: Vec<Material>,
}

impl MaterialTable {
    /// Finds a material by name.
    pub fn find(&self, name: &str) -> Result<(MaterialId, &Material), Error> {
        let mut all = (0..).map(MaterialId).zip(&self.materials);
        all.find(|(_, found)| found.name == name).ok_or_else(|| Error::UnknownMaterial(name.into()))
    }

    /// The material of a collider whose `user_data` came from [`MaterialId::user_data`].
    pub fn of(&self, collider: &physics_core::Collider) -> Option<&Material> {
        self.materials.get(usize::from(collider.def().user_data as u16))
    }
}

impl std::ops::Index<MaterialId> for MaterialTable {
    type Output = Material;

    /// Panics if the id is from a longer table.
    fn index(&self, id: MaterialId) -> &Material {
        &self.materials[usize::from(id.0)]
    }
}

impl Default for MaterialTable {
    fn default() -> Self {
        let material =
            |&(name, density_g_cm3, friction, restitution, rolling_resistance): &Row| Material {
                name: name.into(),
                density_g_cm3,
                surface: Surface::new(friction, restitution),
                rolling_resistance,
            };
        Self { materials: STANDARD.iter().map(material).collect() }
    }
}

/// Name, density, friction, restitution and rolling resistance.
type Row = (&'static str, f32, f32, f32, f32);

/// Figures from the open-4wd-specs repository.
const STANDARD: [Row; 26] = [
    ("abs", 1.05, 0.40, 0.40, 0.95),
    ("pc", 1.20, 0.42, 0.50, 0.95),
    ("pe", 0.95, 0.05, 0.45, 0.85),
    ("wood", 0.70, 0.55, 0.30, 1.0),
    ("carbon", 1.55, 0.45, 0.30, 0.9),
    ("glass_fiber", 2.00, 0.50, 0.25, 0.9),
    ("silicone", 1.05, 0.95, 0.75, 1.1),
    ("rubber", 1.10, 1.20, 0.85, 1.2),
    ("ceramic", 3.50, 0.65, 0.10, 0.85),
    ("magnesium", 1.80, 0.50, 0.20, 0.9),
    ("aluminum", 2.70, 0.50, 0.20, 0.9),
    ("titanium", 4.50, 0.55, 0.18, 0.9),
    ("copper", 8.00, 0.45, 0.10, 0.85),
    ("steel", 7.85, 0.70, 0.15, 0.95),
    ("asphalt", 2.4, 0.85, 0.20, 1.0),
    ("concrete", 2.4, 0.75, 0.15, 1.0),
    ("dirt", 1.5, 0.70, 0.05, 1.3),
    ("grass", 0.4, 0.65, 0.10, 1.2),
    ("gravel", 1.8, 0.70, 0.10, 1.4),
    ("sand", 1.6, 0.60, 0.05, 1.6),
    ("mud", 1.7, 0.55, 0.05, 1.6),
    ("snow", 0.3, 0.30, 0.10, 1.8),
    ("ice_sheet", 0.92, 0.10, 0.50, 0.8),
    ("moss", 0.5, 0.40, 0.10, 1.3),
    ("water_surface", 1.0, 0.30, 0.00, 1.5),
    ("magnet_floor", 7.85, 0.70, 0.15, 1.0),
];
