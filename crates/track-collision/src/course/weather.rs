//! The air over a course, and the pull under it.

use physics_core::Vec3;
use serde::{Deserialize, Serialize};

use super::{CourseFault, require, within};

/// What falls from the sky.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum WeatherKind {
    /// Nothing.
    #[default]
    Normal,
    /// It leaves wet patches.
    Rain,
    /// It leaves snowy patches.
    Snow,
}

/// A course's weather, which lasts the whole race.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Weather {
    /// What falls.
    pub kind: WeatherKind,
    /// Of the air and of every surface: −20 to 40, or 2 to 35 in rain, or −30 to 2 in snow.
    pub temperature_c: f32,
    /// For rain and snow, and for nothing else.
    pub patches: Option<PatchDef>,
}

/// The patches that rain or snow leaves on the track.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct PatchDef {
    /// Multiplies the surface's friction: 0.3 to 0.9.
    pub friction_modifier: f32,
    /// Multiplies its rolling resistance: 1 to 2.5.
    pub rolling_modifier: f32,
    /// Up to 30.
    pub spawn_rate_per_min: u32,
    /// From 30,000 to 60,000.
    pub lifetime_ms: u32,
    /// From 0.2 to 1.
    pub radius_m: f32,
}

impl PatchDef {
    /// Holds each field to its limits.
    pub fn check(&self) -> Result<(), CourseFault> {
        within("friction_modifier", self.friction_modifier, 0.3..=0.9)?;
        within("rolling_modifier", self.rolling_modifier, 1.0..=2.5)?;
        within("spawn_rate_per_min", self.spawn_rate_per_min as f32, 0.0..=30.0)?;
        within("lifetime_ms", self.lifetime_ms as f32, 30_000.0..=60_000.0)?;
        within("radius_m", self.radius_m, 0.2..=1.0)
    }
}

impl Weather {
    /// The usual weather of this kind.
    pub fn new(kind: WeatherKind) -> Self {
        let (temperature_c, modifiers) = match kind {
            WeatherKind::Normal => (20.0, None),
            WeatherKind::Rain => (15.0, Some((0.65, 1.5))),
            WeatherKind::Snow => (-5.0, Some((0.5, 2.0))),
        };
        let patches = modifiers.map(|(friction_modifier, rolling_modifier)| PatchDef {
            friction_modifier,
            rolling_modifier,
            spawn_rate_per_min: 5,
            lifetime_ms: 45_000,
            radius_m: 0.5,
        });
        Self { kind, temperature_c, patches }
    }

    pub(super) fn check(&self) -> Result<(), CourseFault> {
        let celsius = match self.kind {
            WeatherKind::Normal => -20.0..=40.0,
            WeatherKind::Rain => 2.0..=35.0,
            WeatherKind::Snow => -30.0..=2.0,
        };
        within("temperature_c", self.temperature_c, celsius)?;
        let is_dry = self.kind == WeatherKind::Normal;
        require(self.patches.is_none() == is_dry, "rain and snow, and nothing else, have patches")?;
        self.patches.iter().try_for_each(PatchDef::check)
    }
}

impl Default for Weather {
    fn default() -> Self {
        Self::new(WeatherKind::Normal)
    }
}

/// A steady, level wind. By default there is none.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Wind {
    /// Up to 30.
    pub speed_mps: f32,
    /// The way that it blows: 0 is towards +X, and 90 towards −Z. From −360 to 360.
    pub direction_deg: f32,
}

impl Wind {
    /// A wind of this speed and direction.
    pub fn new(speed_mps: f32, direction_deg: f32) -> Self {
        Self { speed_mps, direction_deg }
    }

    /// In world axes.
    pub fn velocity_mps(&self) -> Vec3 {
        let (sin, cos) = libm::sincosf(self.direction_deg.to_radians());
        Vec3::new(cos, 0.0, -sin) * self.speed_mps
    }

    pub(super) fn check(&self) -> Result<(), CourseFault> {
        within("speed_mps", self.speed_mps, 0.0..=30.0)?;
        within("direction_deg", self.direction_deg, -360.0..=360.0)
    }
}

/// By default the Earth's, along −Y.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Gravity {
    /// Of any length but 0.
    pub direction: Vec3,
    /// From 1.6 to 25.
    pub strength_mps2: f32,
}

impl Gravity {
    /// A pull of this direction and strength.
    pub fn new(direction: Vec3, strength_mps2: f32) -> Self {
        Self { direction, strength_mps2 }
    }

    /// Its direction, of unit length.
    pub fn down(&self) -> Vec3 {
        self.direction.as_dvec3().normalize_or_zero().as_vec3()
    }

    pub(super) fn check(&self) -> Result<(), CourseFault> {
        require(self.down().is_normalized(), "its direction must be finite, and not zero")?;
        within("strength_mps2", self.strength_mps2, 1.6..=25.0)
    }
}

impl Default for Gravity {
    fn default() -> Self {
        Self::new(Vec3::NEG_Y, 9.81)
    }
}
