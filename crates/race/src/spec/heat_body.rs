//! How a part holds and loses heat.

use std::ops::RangeInclusive;

use super::Proxy;

pub(crate) const RANGE_CELSIUS: RangeInclusive<f32> = -273.15..=5000.0;
/// What air takes from a good conductor. A poor one gives up as little as a quarter of it.
const AIR_W_PER_M2_K: f32 = 80.0;
const GOOD_CONDUCTIVITY: f32 = 50.0;

/// Over its solid proxies.
#[derive(Debug, Clone, Copy)]
pub(crate) struct HeatBody {
    pub(crate) capacity_j_per_k: f32,
    pub(crate) air_w_per_k: f32,
    /// Beyond this it breaks.
    pub(crate) limit_celsius: Option<f32>,
}

impl HeatBody {
    pub(crate) fn of(proxies: &[Proxy]) -> Self {
        let mut body = Self { capacity_j_per_k: 0.0, air_w_per_k: 0.0, limit_celsius: None };
        for proxy in proxies.iter().filter(|proxy| proxy.is_solid()) {
            let Some(thermal) = proxy.material.thermal else { continue };
            let share =
                0.25 + 0.75 * thermal.conductivity.min(GOOD_CONDUCTIVITY) / GOOD_CONDUCTIVITY;
            body.capacity_j_per_k += proxy.mass_kg * thermal.specific_heat;
            body.air_w_per_k += proxy.areas.exposed_m2 as f32 * AIR_W_PER_M2_K * share;
            body.limit_celsius =
                body.limit_celsius.into_iter().chain(thermal.limit_celsius).reduce(f32::min);
        }
        body
    }

    pub(crate) fn is_too_hot(&self, celsius: f32) -> bool {
        self.limit_celsius.is_some_and(|limit| celsius > limit)
    }
}
