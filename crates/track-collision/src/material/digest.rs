//! Names a table of materials by all that it says. `docs/formats.md` gives the values.

use physics_core::Surface;

use super::{Fluid, Material, MaterialTable, Scope, Strength, Thermal};
use crate::Digest;

impl MaterialTable {
    /// Of every figure of every material, in order. Tables that have the same digest race alike.
    pub fn digest(&self) -> Digest {
        Digest::of_values(&Vec::from_iter(self.iter().map(values)))
    }
}

fn values(material: &Material) -> (&str, [Vec<f32>; 5]) {
    let Material {
        ref name,
        scope,
        density_g_cm3,
        surface,
        rolling_resistance,
        susceptibility,
        strength,
        thermal,
    } = *material;
    let Surface { friction, restitution, friction_rule, restitution_rule, .. } = surface;
    let rules = [friction_rule, restitution_rule].map(|rule| f32::from(rule as u8));
    let scope = match scope {
        Scope::Anything => vec![0.0],
        Scope::Tracks => vec![1.0],
        Scope::Fluid(Fluid::GripLoss { grip }) => vec![2.0, grip],
        Scope::Fluid(Fluid::Sticky { grip, velocity_decay_per_s }) => {
            vec![3.0, grip, velocity_decay_per_s]
        }
        Scope::Fluid(Fluid::Heat { celsius_per_s }) => vec![4.0, celsius_per_s],
        Scope::Fluid(Fluid::Corrosive) => vec![5.0],
    };
    let strength =
        strength.map(|Strength { yield_mpa, ultimate_mpa }| vec![yield_mpa, ultimate_mpa]);
    let thermal = thermal.map(|Thermal { conductivity, specific_heat, limit_celsius }| {
        [conductivity, specific_heat].into_iter().chain(limit_celsius).collect()
    });
    let plain = vec![density_g_cm3, friction, restitution, rolling_resistance, susceptibility];
    (name, [plain, rules.into(), scope, strength.unwrap_or_default(), thermal.unwrap_or_default()])
}
