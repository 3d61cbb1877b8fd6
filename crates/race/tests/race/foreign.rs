//! States whose game and world disagree. Each is sound as bytes, so only the race can refuse it.

use physics_core::{CollisionFilter, Pose, Vec3, World};
use race::{Race, Skill};
use serde_cbor::Value;
use snapshot::{Engine, Policy, Registry};
use track_collision::{EntityKind, Motion, Weather, WeatherKind};

use crate::bench::*;
use crate::strip::*;

/// The archer has fired once, and lost a tyre.
fn archer() -> (Race, Race) {
    let start = aloft(vec![fixture("archer")], &[(Vec3::ZERO, 0.0)]);
    let mut race = start.clone();
    hold(&mut race, 3, &[Skill::Weapon]);
    race.break_part(0, part(&race, 0, "rear left tyre")).unwrap();
    (start, race)
}

fn forged(start: &Race, race: &Race, edit: impl FnOnce(&mut World, &mut Value, &Race)) -> Vec<u8> {
    let (world, policy) = (start.world().clone(), Policy::Sealed);
    let mut forge = Engine::new(world, Value::Null, policy, Some(&Registry::default())).unwrap();
    forge.load_state(&race.to_bytes().unwrap()).unwrap();
    edit(&mut forge.world, &mut forge.game, race);
    forge.to_bytes().unwrap()
}

/// Loads a race's state into its start, after an edit to its world and its game.
fn load(
    (mut start, race): (Race, Race),
    edit: impl FnOnce(&mut World, &mut Value, &Race),
) -> Result<(), String> {
    let before = start.exact_hash();
    let result = start.load_state(&forged(&start, &race, edit)).map_err(|error| error.to_string());
    assert_eq!(start.exact_hash(), if result.is_ok() { race.exact_hash() } else { before });
    result
}

#[track_caller]
fn refused(edit: impl FnOnce(&mut World, &mut Value, &Race), message: &str) {
    let error =
        load(archer(), |world, game, race| edit(world, at(game, "cars/0"), race)).unwrap_err();
    assert!(
        error.starts_with("the game refused the state: ") && error.contains(message),
        "{error}"
    );
}

fn resize(list: &mut Value, length: usize) {
    let Value::Array(items) = list else { panic!() };
    items.resize(length, items[0].clone());
}

#[test]
fn the_state_as_it_was_loads() {
    assert_eq!(load(archer(), |_, _, _| {}), Ok(()));
    assert_eq!(load(eventful(), |_, _, _| {}), Ok(()));
}

#[test]
fn ammunition_must_agree_with_the_hold_joints() {
    refused(
        |_, car, _| resize(at(car, "weapon/shots"), 2),
        "still has joint 1, which was broken or fired",
    );
    refused(|_, car, _| resize(at(car, "weapon/shots"), 5), "ammunition");
    refused(
        |world, _, _| world.remove_joint(world.joints().map(|(id, _)| id).min().unwrap()).unwrap(),
        "lacks joint 1",
    );
    let unfire = |_: &mut World, car: &mut Value, _: &Race| {
        resize(at(car, "weapon/shots"), 0);
        *at(car, "weapon/ready_at") = 0.into();
    };
    refused(unfire, "lacks joint 0");
    refused(|_, car, _| *at(car, "weapon/ready_at") = 99.into(), "ammunition");
    refused(|_, car, _| *at(car, "weapon/shots/0/fatigue") = 1.0.into(), "still has body 2");
}

#[test]
fn breakage_must_agree_with_the_enabled_flags() {
    refused(|_, car, _| *at(car, "parts/8/broken") = Value::Null, "lacks joint");
    refused(
        |_, car, _| *at(car, "parts/1/broken") = at(car, "parts/8/broken").clone(),
        "still has collider",
    );
    let tyre = |race: &Race, index| car(race).tyres().nth(index).unwrap();
    refused(
        |world, _, race| world.set_collider_enabled(tyre(race, 2).collider, true).unwrap(),
        "still has collider",
    );
    refused(
        |world, _, race| world.set_body_enabled(tyre(race, 0).body, false).unwrap(),
        "lacks body",
    );
    refused(
        |world, _, race| {
            world.set_body_enabled(race.world().bodies().next().unwrap().0, false).unwrap()
        },
        "the track's",
    );
}

#[test]
fn no_collider_may_have_another_filter() {
    let ghost = CollisionFilter { member_of: 0, collides_with: 0 };
    refused(
        |world, _, race| {
            world.set_filter(car(race).tyres().next().unwrap().collider, ghost).unwrap()
        },
        "has another filter",
    );
}

#[test]
fn each_number_must_be_one_that_a_race_could_reach() {
    let cases = [
        ("parts/1/fatigue", 1.0.into(), "in part \"body\""),
        ("parts/1/fatigue", f64::NAN.into(), "in part \"body\""),
        ("parts/1/celsius", 131.0.into(), "in part \"body\""),
        ("parts/8/broken/frame", 4.into(), "in part \"rear left tyre\""),
        ("destructions", 2.into(), "credited with more parts"),
        ("left_at", 3.into(), "left in the future"),
    ];
    for (path, value, message) in cases {
        refused(|_, car, _| *at(car, path) = value, message);
    }
    refused(|_, car, _| resize(at(car, "parts"), 15), "another number of parts");
    for (path, value) in
        [("wreckage/0/part", 1.into()), ("wreckage/0/rotation/0", Value::from(9.0))]
    {
        assert!(
            load(archer(), |_, game, _| *at(game, path) = value).unwrap_err().contains("fragments")
        );
    }
}

/// In rain, beside a lift and a post, one car has left a puddle and another is off the route.
fn eventful() -> (Race, Race) {
    let start = strip_with(vec![fixture("oiler"), fixture("light")], |course| {
        let lift = EntityKind::Moving(Motion::sliding(2000.0, Vec3::Y));
        course.entities = [lift, EntityKind::Fixed]
            .map(|kind| block(kind, "wood", Vec3::Z * -30.0, Vec3::ONE))
            .into();
        course.entities[1].destructible = true;
        course.weather = Weather::new(WeatherKind::Rain);
    });
    let mut race = start.clone();
    put(&mut race, 1, [3.0, -5.0], Vec3::ZERO);
    hold(&mut race, 1, &[Skill::Weapon]);
    run(&mut race, 30);
    (start, race)
}

#[test]
fn each_part_of_the_courses_state_must_be_one_that_a_race_could_reach() {
    let text = |text: &str| Value::Text(text.into());
    let end = Value::Map([(text("frame"), 9.into()), (text("reason"), text("completed"))].into());
    let cases = [
        ("entities/0/fatigue", 0.5.into(), "entity \"block\""),
        ("entities/1/fatigue", 1.0.into(), "entity \"block\""),
        ("entities/1/broken_at", 3.into(), "entity \"block\""),
        ("entities", Value::Array(Vec::new()), "0 entities, not 2"),
        ("weather/credit", 3600.into(), "patches"),
        ("weather/ordinal", 0.into(), "patches"),
        ("weather/active/0/born_at", 99.into(), "patches"),
        ("weather/active/0/normal/1", f64::NAN.into(), "patches"),
        ("weather/active/0/def/friction_modifier", 1e9.into(), "patches"),
        ("cars/0/weapon/shots/0/fate", text("gone"), "still has body"),
        ("cars/0/weapon/shots/0/fate/spread/entity", 7.into(), "puddle"),
        ("cars/0/weapon/shots/0/fate/spread/position/0", 2.0.into(), "puddle"),
        ("cars/0/laps/checkpoints", 1.into(), "progress"),
        ("cars/0/stamps/left_live_at", 3.into(), "left the race"),
        ("cars/1/conduct/penalty/frames_left", 0.into(), "penalty"),
        ("cars/1/conduct/penalty/respawn_point", 0.into(), "penalty"),
        ("cars/1/conduct/legal_centre/0", 1e9.into(), "penalty"),
        ("cars/1/conduct/headway/mark/0", f64::NAN.into(), "penalty"),
        ("cars/1/conduct/headway/trouble_um", (-1).into(), "penalty"),
        ("terms", Value::Null, "does not name the terms"),
        ("terms", text(&"0".repeat(64)), "another track, cars, materials or rules"),
        ("end", end, "its end"),
    ];
    let races = eventful();
    for (path, value, message) in cases {
        let error = load(races.clone(), |_, game, _| *at(game, path) = value).unwrap_err();
        assert!(error.contains(message), "{path}: {error}");
    }
    let lift = races.0.world().bodies().nth(1).unwrap().0;
    let error = load(races, |world, _, _| world.set_pose(lift, Pose::IDENTITY).unwrap());
    assert!(error.unwrap_err().contains("entity \"block\""));
}

#[test]
fn each_part_of_the_courses_state_is_hashed() {
    let cases = [
        ("entities/1/fatigue", Value::from(0.5)),
        ("weather/ordinal", 5.into()),
        ("weather/active/0/position/0", 0.123.into()),
        ("cars/0/weapon/shots/0/fate/spread/normal/0", 1e-5.into()),
        ("cars/0/stamps/moved_at", 2.into()),
        ("cars/1/conduct/penalty/frames_left", 5.into()),
        ("cars/1/conduct/frames_aloft", 3.into()),
        ("cars/0/conduct/headway/retries", 3.into()),
    ];
    let (start, race) = eventful();
    for (path, value) in cases {
        let mut loaded = start.clone();
        loaded.load_state(&forged(&start, &race, |_, game, _| *at(game, path) = value)).unwrap();
        assert_ne!(loaded.exact_hash(), race.exact_hash(), "{path}");
    }
}
