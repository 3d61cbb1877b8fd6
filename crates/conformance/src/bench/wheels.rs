//! A car on wheels with corners, such as players make.

use std::f64::consts::TAU;

use race::CarSpec;
use serde_json::{Value, json};
use track_collision::MaterialTable;

const SIDES: u8 = 13;

/// The light car, with a 13-sided hull in place of each tyre's and roller's cylinder.
pub(super) fn light_on_hulls() -> CarSpec {
    let mut car: Value = serde_json::from_slice(&CarSpec::light().to_json()).expect("it is JSON");
    let parts = car["parts"].as_array_mut().into_iter().flatten();
    for wheel in parts.filter(|part| part["kind"] == "tyre" || part["kind"] == "roller") {
        let shape = &mut wheel["proxies"][0]["shape"];
        let [radius_mm, half_mm] = ["diameter_mm", "length_mm"]
            .map(|key| shape["cylinder"][key].as_f64().expect("its wheels are cylinders") / 2.0);
        let corners = (0..SIDES).flat_map(|side| {
            let (sin, cos) = libm::sincos(TAU * f64::from(side) / f64::from(SIDES));
            [-half_mm, half_mm].map(|x_mm| [x_mm, radius_mm * cos, radius_mm * sin])
        });
        *shape = json!({ "hull": { "points_mm": Vec::from_iter(corners) } });
    }
    CarSpec::from_json(car.to_string().as_bytes(), &MaterialTable::default()).expect("it is legal")
}

#[cfg(test)]
mod tests {
    use race::{Race, RaceDef};
    use track_collision::Fixture;

    use super::*;

    #[test]
    fn it_has_eight_hulls_and_keeps_up_with_the_light_car() {
        let car = light_on_hulls();
        assert_eq!(String::from_utf8(car.to_json()).unwrap().matches("\"hull\"").count(), 8);
        let [round_m, hulls_m] = [CarSpec::light(), car].map(|car| {
            let track = Fixture::Oval.track(Some(8)).unwrap();
            let mut race = Race::new(RaceDef::new(track, vec![car; 8])).unwrap();
            (0..600).for_each(|_| drop(race.step(&[]).unwrap()));
            race.cars().next().unwrap().progress_m()
        });
        assert!((hulls_m / round_m - 1.0).abs() < 0.03, "{hulls_m} against {round_m}");
    }
}
