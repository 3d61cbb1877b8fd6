//! States whose game and world disagree. Each is sound as bytes, so only the race can refuse it.

use physics_core::{Vec3, World};
use race::{Race, Skill};
use serde_cbor::Value;
use snapshot::{Engine, Policy, Registry};

use crate::bench::*;

/// The archer has fired once, and lost a tyre.
fn archer() -> (Race, Race) {
    let start = aloft(vec![fixture("archer")], &[(Vec3::ZERO, 0.0)]);
    let mut race = start.clone();
    hold(&mut race, 3, &[Skill::Weapon]);
    race.break_part(0, part(&race, 0, "rear left tyre")).unwrap();
    (start, race)
}

fn at<'a>(value: &'a mut Value, path: &str) -> &'a mut Value {
    path.split('/').fold(value, |value, key| match value {
        Value::Array(items) => &mut items[key.parse::<usize>().unwrap()],
        Value::Map(fields) => fields.get_mut(&Value::Text(key.into())).unwrap(),
        _ => panic!("{key}"),
    })
}

/// Loads the archer's state after an edit to its world and its car.
fn load(edit: impl FnOnce(&mut World, &mut Value, &Race)) -> Result<(), String> {
    let (mut start, race) = archer();
    let mut forge =
        Engine::new(start.world().clone(), Value::Null, Policy::Sealed, Some(&Registry::default()))
            .unwrap();
    forge.load_state(&race.to_bytes().unwrap()).unwrap();
    edit(&mut forge.world, at(&mut forge.game, "cars/0"), &race);

    let before = start.exact_hash();
    let result = start.load_state(&forge.to_bytes().unwrap()).map_err(|error| error.to_string());
    assert_eq!(start.exact_hash(), if result.is_ok() { race.exact_hash() } else { before });
    result
}

#[track_caller]
fn refused(edit: impl FnOnce(&mut World, &mut Value, &Race), message: &str) {
    let error = load(edit).unwrap_err();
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
    assert_eq!(load(|_, _, _| {}), Ok(()));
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
}
