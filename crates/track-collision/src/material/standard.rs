//! The standard materials. Figures from the open-4wd-specs repository.

use physics_core::Surface;

use super::{Fluid, Material, Scope, Strength, Thermal};

/// Name; density, friction, restitution and rolling resistance; conductivity and specific heat;
/// yield and ultimate strength; thermal limit.
type Solid = (&'static str, [f32; 4], [f32; 2], Option<[f32; 2]>, Option<f32>);

const FOR_ANYTHING: [Solid; 14] = [
    ("abs", [1.05, 0.40, 0.40, 0.95], [0.17, 1300.0], Some([40.0, 50.0]), Some(80.0)),
    ("pc", [1.20, 0.42, 0.50, 0.95], [0.20, 1170.0], Some([60.0, 70.0]), Some(130.0)),
    ("pe", [0.95, 0.05, 0.45, 0.85], [0.42, 2300.0], Some([25.0, 30.0]), Some(100.0)),
    ("wood", [0.70, 0.55, 0.30, 1.0], [0.15, 1700.0], Some([30.0, 50.0]), Some(200.0)),
    ("carbon", [1.55, 0.45, 0.30, 0.9], [7.0, 850.0], Some([500.0, 600.0]), Some(1000.0)),
    ("glass_fiber", [2.00, 0.50, 0.25, 0.9], [0.40, 800.0], Some([200.0, 400.0]), Some(800.0)),
    ("silicone", [1.05, 0.95, 0.75, 1.1], [0.20, 1300.0], Some([4.0, 20.0]), Some(200.0)),
    ("rubber", [1.10, 1.20, 0.85, 1.2], [0.16, 1500.0], Some([5.0, 25.0]), Some(150.0)),
    ("ceramic", [3.50, 0.65, 0.10, 0.85], [30.0, 900.0], Some([100.0, 200.0]), Some(1500.0)),
    ("magnesium", [1.80, 0.50, 0.20, 0.9], [156.0, 1023.0], Some([130.0, 220.0]), Some(350.0)),
    ("aluminum", [2.70, 0.50, 0.20, 0.9], [237.0, 900.0], Some([90.0, 120.0]), Some(400.0)),
    ("titanium", [4.50, 0.55, 0.18, 0.9], [22.0, 522.0], Some([750.0, 880.0]), Some(1000.0)),
    ("copper", [8.00, 0.45, 0.10, 0.85], [401.0, 385.0], Some([70.0, 220.0]), Some(500.0)),
    ("steel", [7.85, 0.70, 0.15, 0.95], [50.0, 460.0], Some([250.0, 400.0]), Some(800.0)),
];

const FOR_TRACKS: [Solid; 12] = [
    ("asphalt", [2.4, 0.85, 0.20, 1.0], [0.75, 920.0], Some([4.0, 6.0]), None),
    ("concrete", [2.4, 0.75, 0.15, 1.0], [1.4, 880.0], Some([25.0, 35.0]), None),
    ("dirt", [1.5, 0.70, 0.05, 1.3], [0.50, 800.0], None, None),
    ("grass", [0.4, 0.65, 0.10, 1.2], [0.10, 1500.0], None, None),
    ("gravel", [1.8, 0.70, 0.10, 1.4], [0.30, 800.0], None, None),
    ("sand", [1.6, 0.60, 0.05, 1.6], [0.30, 830.0], None, None),
    ("mud", [1.7, 0.55, 0.05, 1.6], [0.60, 1500.0], None, None),
    ("snow", [0.3, 0.30, 0.10, 1.8], [0.10, 2090.0], None, None),
    ("ice_sheet", [0.92, 0.10, 0.50, 0.8], [2.2, 2100.0], None, None),
    ("moss", [0.5, 0.40, 0.10, 1.3], [0.10, 1500.0], None, None),
    ("water_surface", [1.0, 0.30, 0.00, 1.5], [0.60, 4180.0], None, None),
    ("magnet_floor", [7.85, 0.70, 0.15, 1.0], [50.0, 460.0], Some([250.0, 400.0]), None),
];

/// Name; density, friction and restitution; effect.
const FLUIDS: [(&str, [f32; 3], Fluid); 5] = [
    ("water", [1.0, 0.10, 0.10], Fluid::GripLoss { grip: 0.5 }),
    ("oil", [0.9, 0.05, 0.05], Fluid::Sticky { grip: 0.3, velocity_decay_per_s: 0.7 }),
    ("freezing_fluid", [0.8, 0.05, 0.05], Fluid::Heat { celsius_per_s: -20.0 }),
    ("lava", [2.5, 0.20, 0.10], Fluid::Heat { celsius_per_s: 30.0 }),
    ("acid", [1.2, 0.05, 0.05], Fluid::Corrosive),
];

pub(super) fn materials() -> impl Iterator<Item = Material> {
    let fluids = FLUIDS.map(|(name, [density, friction, restitution], fluid)| Material {
        scope: Scope::Fluid(fluid),
        ..Material::new(name, density, Surface::new(friction, restitution))
    });
    let anything = FOR_ANYTHING.map(|row| solid(row, Scope::Anything));
    anything.into_iter().chain(FOR_TRACKS.map(|row| solid(row, Scope::Tracks))).chain(fluids)
}

fn solid(row: Solid, scope: Scope) -> Material {
    let (name, mechanics, [conductivity, specific_heat], strength, limit_celsius) = row;
    let [density, friction, restitution, rolling_resistance] = mechanics;
    Material {
        scope,
        rolling_resistance,
        susceptibility: if name == "steel" { 1.0 } else { 0.0 },
        strength: strength.map(|[yield_mpa, ultimate_mpa]| Strength { yield_mpa, ultimate_mpa }),
        thermal: Some(Thermal { conductivity, specific_heat, limit_celsius }),
        ..Material::new(name, density, Surface::new(friction, restitution))
    }
}
