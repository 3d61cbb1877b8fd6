//! Fluids on the course, and those that cars fire.

use physics_core::{Pose, Vec3};
use race::{CarSpec, PartKind, Puddle, Race, Skill};
use track_collision::{Course, EntityKind, Motion, Prop};

use crate::bench::*;
use crate::strip::*;

fn pool(fluid: &str) -> Prop {
    Prop::cuboid(fluid, fluid, Vec3::Z * -15.0, Vec3::new(2.0, 0.1, 40.0))
}

#[test]
fn a_pool_cuts_the_top_speed_by_its_grip_and_the_worst_of_two_counts() {
    for (fluids, top_mps) in
        [(&["water"][..], 3.0), (&["oil"], 1.8), (&["water", "oil", "oil"], 1.8)]
    {
        let mut race =
            strip(1, |course| course.zones = fluids.iter().map(|fluid| pool(fluid)).collect());
        run(&mut race, 240);
        assert!(
            (0.95..1.001).contains(&(car(&race).speed_mps() / top_mps)),
            "{fluids:?}: {}",
            car(&race).speed_mps()
        );
    }
}

#[test]
fn lava_heats_a_part_by_half_a_degree_a_frame_and_two_pools_add_up() {
    for (fluids, gain_c) in
        [(&["lava"][..], 0.5), (&["lava", "lava"], 1.0), (&["lava", "freezing_fluid"], 1.0 / 6.0)]
    {
        let mut race =
            strip(1, |course| course.zones = fluids.iter().map(|fluid| pool(fluid)).collect());
        put(&mut race, 0, [0.0, 0.0], Vec3::ZERO);
        run(&mut race, 2);
        assert!((state(&race, 0, "chassis").celsius - 20.0 - gain_c).abs() < 0.002, "{fluids:?}");
    }
}

#[test]
fn an_entitys_fluid_goes_where_it_goes() {
    let vat = block(
        EntityKind::Moving(Motion::sliding(2000.0, Vec3::X * -1.0)),
        "acid",
        Vec3::X,
        Vec3::splat(0.3),
    );
    let mut race = strip(2, |course| course.entities.push(vat));
    strip_off(&mut race, 0, PartKind::Motor);
    assert!((35..50).contains(&until(&mut race, |race| state(race, 0, "chassis").fatigue > 0.0)));
}

/// The oiler stands still at z = −5, and fires once to its right. A light car waits on the grid.
fn fired(height_m: f32, edit: impl FnOnce(&mut Course)) -> Race {
    let mut race = strip_with(vec![fixture("oiler"), CarSpec::light()], edit);
    strip_off(&mut race, 0, PartKind::Tyre);
    race.place_car(0, Pose::from_translation(Vec3::new(-0.7, height_m, -5.0)), Vec3::ZERO).unwrap();
    hold(&mut race, 1, &[Skill::Weapon]);
    race
}

fn puddle(race: &mut Race, frames: u32) -> Option<Puddle> {
    hold(race, frames, &[]).pop().unwrap().puddles.pop()
}

#[test]
fn oil_fired_by_one_car_slows_another() {
    let mut race = fired(0.0, |_| {});
    let Puddle { slot, pose, radius_m, .. } = puddle(&mut race, 20).unwrap();
    // 13.824 cm³, 2 mm deep.
    assert!(slot == 0 && (radius_m - 0.046_906).abs() < 1e-5);
    assert!(pose.translation.y.abs() < 0.001 && (pose.rotation * Vec3::Y).y > 0.999);
    assert_eq!(race.step(&[]).unwrap().vehicles[0].weapon_nodes.len(), 1);

    let [through_mps, beside_mps] = [0.046, 0.3].map(|offset_m| {
        let mut race = race.clone();
        put(
            &mut race,
            1,
            [pose.translation.x + offset_m, pose.translation.z + 0.1],
            Vec3::NEG_Z * 2.0,
        );
        run(&mut race, 7);
        car_speed(&race)
    });
    // In oil the motor cannot pass 1.8 m/s, and on asphalt it gains about 0.1 m/s a frame.
    assert!(through_mps < 2.15 && beside_mps > 2.55, "{through_mps}, {beside_mps}");
}

fn car_speed(race: &Race) -> f32 {
    nth(race, 1).speed_mps()
}

#[test]
fn a_fluid_shot_bounces_off_a_car() {
    let mut race = fired(0.0, |_| {});
    race.place_car(1, Pose::from_translation(Vec3::new(-0.5, 0.03, -5.0)), Vec3::ZERO).unwrap();
    let outputs = hold(&mut race, 2, &[]);
    assert!(
        outputs[1].puddles.is_empty() && momentum_of(&race, 1).x > 0.01,
        "{}",
        momentum_of(&race, 1)
    );
}

#[test]
fn a_puddle_rides_on_a_moving_entity_and_goes_when_that_breaks() {
    let kind = EntityKind::Moving(Motion::sliding(2000.0, Vec3::Z * 0.02));
    let pane = block(kind, "asphalt", Vec3::new(-0.4, 0.04, -5.0), Vec3::new(0.004, 0.08, 0.08))
        .into_destructible();
    let mut race = fired(0.0, |course| course.entities.push(pane));
    let [early, late] = [14, 45].map(|frames| puddle(&mut race, frames).unwrap().pose);
    assert!((late.translation.x + 0.402).abs() < 1e-4 && (late.rotation * Vec3::Y).x < -0.99);
    assert!((late.translation.z - early.translation.z - 0.02 * (1.0 - 0.146_45)).abs() < 1e-5);
    assert_eq!(race.load_state(&race.to_bytes().unwrap()), Ok(()));

    put(&mut race, 1, [-0.4, -4.5], Vec3::NEG_Z * 6.0);
    assert_eq!(puddle(&mut race, 10), None);
    assert_eq!(race.load_state(&race.to_bytes().unwrap()), Ok(()));
}

#[test]
fn a_shot_that_falls_off_the_track_is_gone() {
    let mut race = fired(3.0, |_| {});
    let shot = car(&race).bodies().nth(1).unwrap();
    until(&mut race, |race| !race.world().body(shot).unwrap().is_enabled());
    assert!(
        race.world().body(shot).unwrap().centre_of_mass().y < -5.0
            && puddle(&mut race, 1).is_none()
    );
}
