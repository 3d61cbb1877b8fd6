//! Tracks, cars and measurements that the tests share.

use physics_core::{Pose, Quat, Vec3};
use race::{Car, CarError, CarSpec, Input, PartState, Race, RaceDef, Skill, StepOutput};
use serde_cbor::Value as Cbor;
use serde_json::Value;
use track_collision::{CentreLine, CentrePoint, MaterialTable, Options, Ribbon, Track};

/// Far enough above the road to fall for two seconds.
pub(crate) const SKY: Vec3 = Vec3::new(0.0, 25.0, 0.0);

/// A circle so large that its start is as good as straight. The start climbs at this grade.
pub(crate) fn wide_loop(grade: f64, width_m: f64) -> Track {
    let points = (0..64).map(|step| {
        let (sin, cos) = libm::sincos(std::f64::consts::TAU * f64::from(step) / 64.0);
        CentrePoint::new([200.0 * (cos - 1.0), 200.0 * grade * sin, -200.0 * sin], width_m)
    });
    let mut ribbon = Ribbon::new(CentreLine::new(points.collect()).unwrap());
    ribbon.quad_width_m = 8.0;
    ribbon.build(&Options::default()).unwrap()
}

pub(crate) fn alone(spec: CarSpec, grade: f64) -> Race {
    Race::new(RaceDef::new(wide_loop(grade, 8.0), vec![spec])).unwrap()
}

/// Cars at rest, each at a place with a turn to the left.
pub(crate) fn placed(specs: Vec<CarSpec>, origin: Vec3, places: &[(Vec3, f32)]) -> Race {
    let mut race = Race::new(RaceDef::new(wide_loop(0.0, 8.0), specs)).unwrap();
    for (slot, &(place, turn_rad)) in places.iter().enumerate() {
        race.place_car(
            slot,
            Pose::from_parts(origin + place, Quat::from_rotation_y(turn_rad)),
            Vec3::ZERO,
        )
        .unwrap();
    }
    race
}

/// The same in the air, where nothing but gravity acts from outside.
pub(crate) fn aloft(specs: Vec<CarSpec>, places: &[(Vec3, f32)]) -> Race {
    placed(specs, SKY, places)
}

pub(crate) fn car(race: &Race) -> Car<'_> {
    nth(race, 0)
}

pub(crate) fn nth(race: &Race, slot: usize) -> Car<'_> {
    race.cars().nth(slot).unwrap()
}

/// A part's index.
pub(crate) fn part(race: &Race, slot: usize, name: &str) -> usize {
    nth(race, slot).spec().parts().iter().position(|part| part.name() == name).unwrap()
}

pub(crate) fn state(race: &Race, slot: usize, name: &str) -> PartState {
    nth(race, slot).parts()[part(race, slot, name)]
}

pub(crate) fn run(race: &mut Race, frames: u32) {
    hold(race, frames, &[]);
}

/// The first car uses these skills in each frame.
pub(crate) fn hold(race: &mut Race, frames: u32, skills: &[Skill]) -> Vec<StepOutput> {
    (0..frames).map(|_| race.step(&[Input::skills(skills.iter().copied())]).unwrap()).collect()
}

pub(crate) fn momentum(race: &Race) -> Vec3 {
    (0..race.cars().len()).map(|slot| momentum_of(race, slot)).sum()
}

/// With its shots.
pub(crate) fn momentum_of(race: &Race, slot: usize) -> Vec3 {
    let bodies = nth(race, slot).bodies().map(|id| race.world().body(id).unwrap());
    bodies
        .filter(|body| body.is_enabled())
        .map(|body| body.velocity().linear_mps * body.mass_kg())
        .sum()
}

pub(crate) fn fixture_path(name: &str) -> String {
    format!("{}/../../fixtures/{name}.json", env!("CARGO_MANIFEST_DIR"))
}

pub(crate) fn json(name: &str) -> Value {
    serde_json::from_slice(&std::fs::read(fixture_path(&format!("cars/{name}"))).unwrap()).unwrap()
}

pub(crate) fn fixture(name: &str) -> CarSpec {
    edited(name, |_| {}).unwrap()
}

/// A car of the first release, whose weapon is slow and blunt, or whose wing is soft, and so easy to measure.
pub(crate) fn gentle(name: &str) -> CarSpec {
    fixture(&format!("../formats/race-state-v1-cars/{name}"))
}

pub(crate) fn edited(name: &str, edit: impl FnOnce(&mut Value)) -> Result<CarSpec, CarError> {
    let mut car = json(name);
    edit(&mut car);
    CarSpec::from_json(car.to_string().as_bytes(), &MaterialTable::default())
}

pub(crate) fn parts<'a>(car: &'a mut Value, kind: &str) -> impl Iterator<Item = &'a mut Value> {
    car["parts"].as_array_mut().unwrap().iter_mut().filter(move |part| part["kind"] == kind)
}

pub(crate) fn first<'a>(car: &'a mut Value, kind: &str) -> &'a mut Value {
    parts(car, kind).next().unwrap()
}

pub(crate) fn mount<'a>(car: &'a mut Value, name: &str) -> &'a mut Value {
    let mounts = first(car, "chassis")["mounts"].as_array_mut().unwrap();
    mounts.iter_mut().find(|mount| mount["name"] == name).unwrap()
}

/// The value at a path such as `cars/0/laps`.
pub(crate) fn at<'a>(value: &'a mut Cbor, path: &str) -> &'a mut Cbor {
    path.split('/').fold(value, |value, key| match value {
        Cbor::Array(items) => &mut items[key.parse::<usize>().unwrap()],
        Cbor::Map(fields) => fields.get_mut(&Cbor::Text(key.into())).unwrap(),
        _ => panic!("{key}"),
    })
}
