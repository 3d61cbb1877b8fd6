//! Rain, snow and wind.

use physics_core::{Frame, Vec3};
use race::{CarSpec, Error, MAX_PATCHES, PartKind, Race, RaceDef};
use track_collision::{EntityKind, Gravity, PatchDef, Weather, WeatherKind, Wind};

use crate::bench::*;
use crate::strip::*;

fn rain() -> PatchDef {
    Weather::new(WeatherKind::Rain).patches.unwrap()
}

/// A car without a motor, in the middle of a wet patch or not.
fn coasting(is_wet: bool, velocity_mps: Vec3) -> Race {
    let (mut race, mut def) = (strip(1, |_| {}), rain());
    def.radius_m = 1.0;
    is_wet.then(|| race.add_patch(Vec3::Z * -10.0, Vec3::Y, def).unwrap());
    strip_off(&mut race, 0, PartKind::Motor);
    put(&mut race, 0, [0.0, -10.0], Vec3::ZERO);
    run(&mut race, 5);
    race.place_car(0, car(&race).primary().pose(), velocity_mps).unwrap();
    race
}

#[test]
fn a_car_slides_further_on_a_rain_patch() {
    let [dry_m, wet_m] = [false, true].map(|is_wet| {
        let mut race = coasting(is_wet, Vec3::X * 2.0);
        run(&mut race, 30);
        centre(&race, 0).x
    });
    // v² ÷ 2μg, for rubber on dry and on wet asphalt.
    for (found_m, friction) in [(dry_m, 1.025), (wet_m, 0.876_25)] {
        assert!((found_m * 2.0 * friction * 9.81 / 4.0 - 1.0).abs() < 0.04, "{dry_m}, {wet_m}");
    }
}

#[test]
fn a_car_rolls_less_far_on_a_rain_patch() {
    let [dry_mps, wet_mps] = [false, true].map(|is_wet| {
        let mut race = coasting(is_wet, Vec3::NEG_Z * 0.2);
        run(&mut race, 180);
        car(&race).speed_mps()
    });
    // The factors are 1.8 and 1.2, for 3 s. The wheels' spin holds a little of the momentum.
    let expected_mps = 0.0001 * (1.8 - 1.2) * 9.81 * 3.0;
    assert!((0.8..1.05).contains(&((dry_mps - wet_mps) / expected_mps)), "{dry_mps}, {wet_mps}");
}

#[test]
fn patches_fall_on_their_worked_frames_and_the_first_expires_at_2700() {
    let mut race = strip(1, |course| course.weather = Weather::new(WeatherKind::Rain));
    strip_off(&mut race, 0, PartKind::Chassis);
    let patches = hold(&mut race, 2700, &[]).pop().unwrap().patches;
    let births = Vec::from_iter(patches.iter().map(|patch| (patch.id, patch.born_at.0)));
    assert_eq!(
        (&births[..], patches[0].expires_at()),
        (&[(0, 0), (1, 720), (2, 1440), (3, 2160)][..], Frame(2700))
    );
    assert_eq!(race.step(&[]).unwrap().patches, patches[1..]);
    for patch in patches {
        // Each lies in the middle of one of 64 × 64 cells.
        let cell = (patch.position + Vec3::new(4.0, 0.0, 40.0)) / Vec3::new(8.0, 1.0, 44.0) * 64.0;
        assert!(
            (cell.x.fract() - 0.5).abs() < 1e-3
                && (cell.z.fract() - 0.5).abs() < 1e-3
                && patch.position.y.abs() < 1e-6
        );
    }
}

/// Where the first patch falls, under a slab that covers the strip from 1 to 2 m up.
fn first_patch(roof: EntityKind, destructible: bool, match_id: &str, down: Vec3) -> Vec3 {
    let mut source = source();
    source.course.entities.push(block(
        roof,
        "wood",
        Vec3::new(0.0, 1.5, -18.0),
        Vec3::new(8.0, 1.0, 44.0),
    ));
    source.course.entities[0].destructible = destructible;
    (source.course.weather, source.course.gravity) =
        (Weather::new(WeatherKind::Snow), Gravity::new(down, 9.81));
    let mut def = RaceDef::new(import(&source), vec![CarSpec::light()]);
    def.match_id = match_id.into();
    Race::new(def).unwrap().step(&[]).unwrap().patches[0].position
}

#[test]
fn a_roof_shelters_the_road_unless_it_moves_or_can_break() {
    let height_m = |roof, destructible| first_patch(roof, destructible, "m1", Vec3::NEG_Y).y;
    assert!((height_m(EntityKind::Fixed, false) - 2.0).abs() < 1e-6);
    assert!(height_m(EntityKind::Fixed, true).abs() < 1e-6);
    assert!(height_m(EntityKind::Conveyor { speed_mps: 1.0 }, false).abs() < 1e-6);
}

#[test]
fn snow_falls_with_gravity_and_elsewhere_in_another_match() {
    let fall = |match_id, down| first_patch(EntityKind::Fixed, false, match_id, down);
    assert!((fall("m1", Vec3::X).x + 4.0).abs() < 1e-5);
    assert_eq!(fall("m1", Vec3::NEG_Y), fall("m1", Vec3::NEG_Y));
    assert_ne!(fall("m1", Vec3::NEG_Y), fall("m2", Vec3::NEG_Y));
}

#[test]
fn a_patch_past_a_limit_is_refused_and_none_falls_while_there_are_50() {
    let (mut race, mut wide) =
        (strip(1, |course| course.weather = Weather::new(WeatherKind::Rain)), rain());
    wide.radius_m = 1.5;
    let refusal = race.add_patch(Vec3::ZERO, Vec3::Y, wide).unwrap_err();
    assert_eq!(refusal.to_string(), "the patch: radius_m is 1.5, outside 0.2 to 1");
    assert_eq!(race.add_patch(Vec3::NAN, Vec3::Y, rain()), Err(Error::PatchPlace));
    (0..MAX_PATCHES).for_each(|_| race.add_patch(Vec3::ZERO, Vec3::Y, rain()).unwrap());
    assert_eq!(race.add_patch(Vec3::ZERO, Vec3::Y, rain()), Err(Error::TooManyPatches));
    assert_eq!(race.step(&[]).unwrap().patches.len(), MAX_PATCHES);
}

#[test]
fn wind_blows_a_car_its_own_way_and_the_air_sets_its_temperature() {
    let mut race = strip(1, |course| {
        (course.wind, course.weather) = (Wind::new(6.0, 90.0), Weather::new(WeatherKind::Snow))
    });
    strip_off(&mut race, 0, PartKind::Motor);
    run(&mut race, 1);
    // The light car's drag at 6 m/s.
    assert!((momentum(&race).z * 60.0 + 0.049_25).abs() < 0.001, "{}", momentum(&race));
    assert_eq!(state(&race, 0, "body").celsius, -5.0);
}

#[test]
fn a_forecast_has_the_patches_of_its_race_in_every_frame() {
    let mut source = source();
    source.course.weather = Weather::new(WeatherKind::Snow);
    source.course.weather.patches.as_mut().unwrap().spawn_rate_per_min = 30;
    let mut def = RaceDef::new(import(&source), vec![CarSpec::light()]);
    (def.match_id, def.round_index) = ("final".into(), 2);
    let [mut forecast, mut other] =
        [2, 3].map(|round| race::Forecast::new(&def.track, "final", round).unwrap());
    let mut race = Race::new(def).unwrap();
    for _ in 0..400 {
        run(&mut race, 1);
        [&mut forecast, &mut other].into_iter().for_each(|one| one.step().unwrap());
        assert_eq!((forecast.frame(), forecast.patches()), (race.frame(), race.patches()));
    }
    assert!(forecast.patches().len() == 4 && forecast.patches() != other.patches());
}
