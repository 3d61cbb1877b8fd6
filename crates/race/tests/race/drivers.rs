//! Drivers, and the weapons that they are given.

use std::f32::consts::{FRAC_PI_2, PI};

use physics_core::{Pose, Quat, Vec3};
use race::{CarSpec, Driver, Input, PartKind, Race, RaceDef, Skill};
use track_collision::{EntityKind, Fixture};

use crate::bench::*;
use crate::strip::*;

/// In how many of twelve duels a light car's body or chassis takes 0.1 fatigue within a second. It
/// stands ahead of the attacker, at several distances, and is seen from behind, the side or the front.
fn duels_won(name: &str, input: impl Fn(&Race) -> Input) -> usize {
    let start = strip_with(vec![fixture(name), CarSpec::light()], |_| {});
    let places = [0.0, FRAC_PI_2, PI]
        .into_iter()
        .flat_map(|turn| [0.24, 0.3, 0.35, 0.5].map(|gap| (turn, gap)));
    let won = places.filter(|&(turn_rad, gap_m)| {
        let mut race = start.clone();
        put(&mut race, 0, [0.0, -1.0], Vec3::ZERO);
        let pose = Pose::from_parts(
            Vec3::new(0.0, STANDING_M, -1.0 - gap_m),
            Quat::from_rotation_y(turn_rad),
        );
        race.place_car(1, pose, Vec3::ZERO).unwrap();
        strip_off(&mut race, 1, PartKind::Motor);
        (0..60).for_each(|_| _ = race.step(&[input(&race)]).unwrap());
        ["body", "chassis"].iter().any(|part| state(&race, 1, part).fatigue >= 0.1)
    });
    won.count()
}

#[test]
fn each_weapon_harms_a_light_car_within_a_second_but_only_when_it_is_used() {
    for name in ["archer", "spinner", "flail", "hammer"] {
        let held = duels_won(name, |_| Input::skills([Skill::Weapon]));
        let driven = duels_won(name, |race| Driver::default().input(race, 0));
        let idle = duels_won(name, |_| Input::default());
        assert!(held >= 10 && driven >= 9 && idle == 0, "{name}: {held}, {driven}, {idle}");
    }
}

#[test]
fn a_driver_holds_its_fire_with_no_rival_in_sight_or_if_it_is_peaceful() {
    let shots = |x: f32, has_wall: bool, fights: bool| {
        let mut race = strip_with(vec![fixture("archer"), CarSpec::light()], |course| {
            let wall = block(
                EntityKind::Fixed,
                "steel",
                Vec3::new(0.0, 0.1, -1.5),
                Vec3::new(1.0, 0.2, 0.01),
            );
            course.entities.extend(has_wall.then_some(wall));
        });
        put(&mut race, 0, [0.0, -1.0], Vec3::ZERO);
        put(&mut race, 1, [x, -2.0], Vec3::ZERO);
        let mut driver = Driver::default();
        driver.fights = fights;
        (0..10).for_each(|_| _ = race.step(&driver.inputs(&race)).unwrap());
        car(&race).shots_fired()
    };
    assert_eq!(
        [
            shots(0.0, false, true),
            shots(0.5, false, true),
            shots(0.0, true, true),
            shots(0.0, false, false)
        ],
        [1, 0, 0, 0]
    );
}

#[test]
fn a_driver_beats_an_idle_car_and_never_melts_a_chip_that_six_boosts_would() {
    let def = RaceDef::new(Fixture::Oval.track(Some(2)).unwrap(), vec![fixture("sprinter"); 2]);
    let mut race = Race::new(def.with_laps(2)).unwrap();
    while !race.is_over() {
        // The outer lane is the longer.
        race.step(&[Input::default(), Driver::default().input(&race, 1)]).unwrap();
    }
    assert_eq!(race.standings()[0].slot, 1);
    assert!(nth(&race, 1).parts().iter().all(|part| part.broken.is_none()));
    assert!(state(&race, 1, "chip").celsius > 40.0);
}

#[test]
fn a_drivers_input_follows_from_the_state_alone() {
    let cars = ["flail", "archer", "hammer", "sprinter"].map(fixture);
    let start = Race::new(RaceDef::new(Fixture::Loop.track(None).unwrap(), cars.into())).unwrap();
    let (mut race, mut loaded, mut pressed) = (start.clone(), start, 0);
    for _ in 0..120 {
        loaded.load_state(&race.to_bytes().unwrap()).unwrap();
        let inputs = Driver::default().inputs(&race);
        assert_eq!(Driver::default().inputs(&loaded), inputs);
        pressed += inputs.iter().flat_map(|input| &input.events).count();
        race.step(&inputs).unwrap();
    }
    assert!(pressed > 0 && Driver::default().input(&race, 9) == Input::default());
}
