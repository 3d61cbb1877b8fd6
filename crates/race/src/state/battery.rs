//! Energy, counted in whole *quanta* of 1/60 mJ: a milliwatt for one frame costs exactly one.

use physics_core::FRAMES_PER_SECOND;

use crate::spec::CarSpec;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Battery {
    pub(crate) remaining_q: u64,
    /// The power on offer in this frame. It falls with the charge.
    pub(crate) available_mw: u64,
}

impl Battery {
    pub(crate) fn full(spec: &CarSpec) -> Self {
        Self { remaining_q: capacity_q(spec), available_mw: spec.0.battery_output_mw }
    }

    /// Fixes the power on offer, for the drive and the skills alike.
    pub(crate) fn start_frame(&mut self, spec: &CarSpec) {
        let scaled = u128::from(spec.0.battery_output_mw) * u128::from(self.remaining_q);
        self.available_mw = (scaled / u128::from(capacity_q(spec))) as u64;
    }

    /// Takes as much of a request as is left, and returns how much that was.
    pub(crate) fn draw(&mut self, request_q: u64) -> u64 {
        let granted_q = request_q.min(self.remaining_q);
        self.remaining_q -= granted_q;
        granted_q
    }

    pub(crate) fn is_sound(&self, spec: &CarSpec) -> bool {
        self.remaining_q <= capacity_q(spec)
    }

    pub(crate) fn charge_pct(&self, spec: &CarSpec) -> f32 {
        (100.0 * self.remaining_q as f64 / capacity_q(spec) as f64) as f32
    }
}

fn capacity_q(spec: &CarSpec) -> u64 {
    spec.0.capacity_mj * u64::from(FRAMES_PER_SECOND)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_the_charge_offers_half_the_power() {
        let spec = CarSpec::light();
        let mut battery = Battery::full(&spec);
        assert_eq!(battery.remaining_q, 1_620_000_000 * 60);

        battery.draw(battery.remaining_q / 2);
        battery.start_frame(&spec);
        assert_eq!((battery.available_mw, battery.charge_pct(&spec)), (300_000, 50.0));
    }

    #[test]
    fn it_grants_only_what_is_left() {
        let mut battery = Battery { remaining_q: 7, available_mw: 0 };
        assert_eq!([battery.draw(5), battery.draw(5), battery.draw(5)], [5, 2, 0]);
    }
}
