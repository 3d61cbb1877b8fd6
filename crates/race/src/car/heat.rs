//! Heat. Each part has one temperature, which is solved implicitly once a frame. Nothing fades
//! before its limit, and cold does no harm.

use physics_core::FRAME_S;
use track_collision::Material;

use crate::error::Error;
use crate::spec::{HeatBody, RANGE_CELSIUS};
use crate::stage::{Inflow, Stage, Touch, Turn};

/// What passes through a wheel's contact, for each unit of effusivity, area and normal impulse.
const CONTACT_CONDUCTANCE: f32 = 0.000_02;

impl HeatBody {
    /// Written as a change, so that a part at rest stays exactly at the air's temperature.
    fn next_celsius(&self, celsius: f32, inflow: Inflow, air_celsius: f32) -> f32 {
        let loss_j_per_k = FRAME_S * (self.air_w_per_k + inflow.contact_w_per_k);
        let gain_j =
            inflow.energy_j + FRAME_S * inflow.power_w - loss_j_per_k * (celsius - air_celsius);
        let next = celsius + gain_j / (self.capacity_j_per_k + loss_j_per_k);
        next.clamp(*RANGE_CELSIUS.start(), *RANGE_CELSIUS.end())
    }
}

pub(crate) fn run(stage: &mut Stage, touches: &[Touch]) -> Result<(), Error> {
    let Stage { setup, world, ledgers, .. } = stage;
    for touch in touches.iter().filter(|touch| setup.part(touch.owner).is_wheel()) {
        let inflow = &mut ledgers[touch.owner.slot].heat[touch.owner.part];
        inflow.energy_j += touch.slip_energy_j(0.0);
        let [own, other] =
            [touch.own, touch.other].map(|id| setup.material(world, id).and_then(effusivity));
        if let Some((own, other)) = own.zip(other) {
            let size_m = setup.proxy(touch.owner).shape.parry().compute_local_aabb().extents();
            let (pair, area_m2) = (
                2.0 * own * other / (own + other),
                size_m.element_product() / size_m.max_element(),
            );
            inflow.contact_w_per_k +=
                CONTACT_CONDUCTANCE * pair * area_m2 * touch.contact.normal_impulse_ns;
        }
    }
    stage.each_car(warm)
}

fn warm(turn: &mut Turn) -> Result<(), Error> {
    let parts = turn.car.spec.parts().iter().zip(&turn.car.parts).zip(turn.ledger.heat);
    for (((part, fitted), mut inflow), state) in parts.zip(&mut turn.state.parts) {
        if state.broken.is_none() && fitted.heat.capacity_j_per_k > 0.0 {
            inflow.energy_j *= part.frailty;
            inflow.power_w = inflow.power_w.min(inflow.power_w * part.frailty);
            state.celsius = fitted.heat.next_celsius(state.celsius, inflow, turn.setup.air.celsius);
        }
    }
    Ok(())
}

/// How readily a material trades heat with what it touches. None if it does not.
fn effusivity(material: &Material) -> Option<f32> {
    let thermal = material.thermal?;
    let squared = thermal.conductivity * material.density_g_cm3 * 1e3 * thermal.specific_heat;
    Some(squared.sqrt().round()).filter(|&effusivity| effusivity > 0.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::spec::CarSpec;

    #[test]
    fn the_light_cars_motor_matches_its_worked_figures() {
        let car = CarSpec::light();
        let motor = HeatBody::of(&car.parts()[car.0.roles.motor].proxies);
        assert!(
            (motor.capacity_j_per_k - 19.25).abs() < 1e-4
                && (motor.air_w_per_k - 0.253_34).abs() < 1e-5
        );

        let next = |celsius| {
            motor.next_celsius(celsius, Inflow { power_w: 100.0, ..Inflow::default() }, 20.0)
        };
        assert!((next(20.0) - 20.0866).abs() < 1e-4);
        let settled = (0..100_000).fold(20.0, |celsius, _| next(celsius));
        assert!(
            (settled - 414.7).abs() < 0.1 && !motor.is_too_hot(settled) && motor.is_too_hot(500.1)
        );
    }
}
