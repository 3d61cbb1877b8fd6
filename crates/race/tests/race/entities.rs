//! Moving, running, magnetic and breakable entities.

use physics_core::{FRAME_S, Frame, Pose, Vec3};
use race::{CarSpec, PartKind, Party, Race, RaceDef, Skill};
use track_collision::{EntityKind, Magnet, Motion, MotionCurve};

use crate::bench::*;
use crate::strip::*;

/// A car without tyres or motor, lying on a slab whose top is 0.1 m up.
fn block_on(kind: EntityKind) -> Race {
    let slab = block(kind, "rubber", Vec3::new(0.0, 0.05, -10.0), Vec3::new(1.8, 0.1, 10.0));
    let mut race = strip(2, |course| course.entities = vec![slab]);
    strip_off(&mut race, 0, PartKind::Tyre);
    race.place_car(0, Pose::from_translation(Vec3::new(0.0, 0.1, -10.0)), Vec3::ZERO).unwrap();
    race
}

fn entity_position(race: &Race) -> Vec3 {
    race.entities().next().unwrap().pose.translation
}

#[test]
fn a_belt_brings_a_block_to_its_speed_at_the_rate_that_friction_allows() {
    for speed_mps in [2.0, -2.0] {
        let mut race = block_on(EntityKind::Conveyor { speed_mps });
        run(&mut race, 4);
        let before = velocity(&race, 0);
        run(&mut race, 8);
        // ABS on rubber has a friction of 0.8, which is good for 0.1308 m/s a frame.
        let gain_mps = (velocity(&race, 0) - before).length() / 8.0;
        assert!((0.125..0.1315).contains(&gain_mps), "{gain_mps}");
        run(&mut race, 30);
        assert!(
            velocity(&race, 0).distance(Vec3::NEG_Z * speed_mps) < 0.002,
            "{}",
            velocity(&race, 0)
        );
        assert_eq!(entity_position(&race), Vec3::new(0.0, 0.05, -10.0));
    }
}

#[test]
fn a_belt_does_nothing_to_a_car_that_only_passes_over_it() {
    let mut race = block_on(EntityKind::Conveyor { speed_mps: 10.0 });
    race.place_car(0, Pose::from_translation(Vec3::new(0.0, 0.11, -10.0)), Vec3::ZERO).unwrap();
    run(&mut race, 2);
    assert!(velocity(&race, 0).z.abs() < 1e-4);
}

#[test]
fn a_lift_keeps_to_its_schedule_and_carries_its_rider() {
    let mut race = block_on(EntityKind::Moving(Motion::sliding(2000.0, Vec3::Y * 0.4)));
    let height_m = centre(&race, 0).y;
    run(&mut race, 15);
    assert!((entity_position(&race).y - 0.05 - 0.058_58).abs() < 1e-5);
    run(&mut race, 45);
    assert!((centre(&race, 0).y - height_m - 0.4).abs() < 0.001);
}

#[test]
fn a_turntable_goes_round_and_round_with_its_rider() {
    let mut race = block_on(EntityKind::Moving(Motion::turning(2000.0, Vec3::Y, 360.0)));
    run(&mut race, 60);
    for _ in 0..100 {
        run(&mut race, 1);
        let spin_rad_s = car(&race).primary().velocity().angular_rad_s.y;
        assert!((spin_rad_s - std::f32::consts::PI).abs() < 0.05, "{spin_rad_s}");
    }
}

fn stepping(amplitude_m: Vec3) -> EntityKind {
    EntityKind::Moving(
        Motion::sliding(2000.0, amplitude_m)
            .with_curve(MotionCurve::Step { open_duration_ratio: 0.25 }),
    )
}

#[test]
fn a_step_carries_no_rider() {
    let mut race = block_on(stepping(Vec3::X * 0.5));
    run(&mut race, 50);
    assert!(entity_position(&race).x == 0.5 && centre(&race, 0).x.abs() < 0.001);
}

#[test]
fn a_step_waits_for_a_car_in_its_way_and_keeps_its_schedule() {
    let gate = block(
        stepping(Vec3::NEG_Y),
        "wood",
        Vec3::new(0.0, 1.05, -10.0),
        Vec3::new(1.0, 0.1, 0.02),
    );
    let mut race = strip(2, |course| course.entities = vec![gate]);
    strip_off(&mut race, 0, PartKind::Motor);
    put(&mut race, 0, [0.0, -10.0], Vec3::ZERO);
    run(&mut race, 60);
    assert_eq!(entity_position(&race).y, 1.05);

    put(&mut race, 0, [0.6, -10.0], Vec3::ZERO);
    assert_eq!(until(&mut race, |race| entity_position(race).y < 0.1), 61);
    assert_eq!(until(&mut race, |race| entity_position(race).y > 1.0), 75);
}

#[test]
fn a_destroyed_entity_stops_colliding_and_a_sturdy_one_does_not() {
    // The car brings about 3.6 J. Over 1 mm and 3.2 cm² that is 11 MPa, and asphalt bears 6.
    let after_hit = |material, destructible| {
        let mut post = block(
            EntityKind::Fixed,
            material,
            Vec3::new(0.0, 0.04, -5.0),
            Vec3::new(0.004, 0.08, 0.004),
        );
        post.destructible = destructible;
        let mut race = strip(1, |course| course.entities = vec![post]);
        let passes = [(); 2].map(|()| {
            put(&mut race, 0, [0.0, -4.5], Vec3::NEG_Z * 6.0);
            let outputs = hold(&mut race, 10, &[]);
            let hits = outputs.iter().flat_map(|output| &output.collisions);
            assert_eq!(
                hits.filter(|hit| hit.parties[0] == Party::Entity(0)).count() == 0,
                centre(&race, 0).z < -5.3
            );
            centre(&race, 0).z < -5.3
        });
        let output = race.step(&[]).unwrap();
        assert_eq!(output.fragments.iter().any(|shown| shown.owner == Party::Entity(0)), passes[1]);
        (passes, output.entities[0].broken_at)
    };
    assert_eq!(after_hit("asphalt", true), ([false, true], Some(Frame(5))));
    assert_eq!(after_hit("asphalt", false), ([false, false], None));
    assert_eq!(after_hit("steel", true), ([false, false], None));
}

/// What a frame adds to a flying car's momentum, beyond what it would on the bare strip.
fn pull_ns(
    spec: &CarSpec,
    skills: &[Skill],
    edit: impl FnOnce(&mut track_collision::Course),
) -> Vec3 {
    let [with, without] =
        [strip_with(vec![spec.clone()], edit), strip_with(vec![spec.clone()], |_| {})].map(
            |mut race| {
                race.place_car(0, Pose::from_translation(Vec3::Y), Vec3::ZERO).unwrap();
                hold(&mut race, 1, skills);
                momentum(&race)
            },
        );
    with - without
}

#[test]
fn a_track_magnet_pulls_steel_by_the_inverse_square() {
    let steel =
        edited("light", |car| first(car, "weapon")["proxies"][0]["material"] = "steel".into())
            .unwrap();
    let ram = Vec3::new(0.0, 1.009, -0.076);
    let fixed = pull_ns(&steel, &[], |course| {
        course.magnets = vec![Magnet::new("magnet", ram + Vec3::X * 0.1, 9.0)]
    });
    assert!((fixed / FRAME_S).distance(Vec3::X * 0.72) < 0.005, "{fixed}");

    let carried = pull_ns(&steel, &[], |course| {
        let mut holder = block(EntityKind::Fixed, "wood", ram + Vec3::X * 0.5, Vec3::splat(0.1));
        holder.magnets.push(Magnet::new("magnet", Vec3::X * -0.3, 9.0));
        course.entities.push(holder);
    });
    assert!((carried / FRAME_S).distance(Vec3::X * 0.18) < 0.002, "{carried}");
}

#[test]
fn a_magnet_weapon_pulls_its_own_car_towards_a_steel_entity() {
    let [steel, wood] = ["steel", "wood"].map(|material| {
        let anvil =
            block(EntityKind::Fixed, material, Vec3::new(0.0, 1.0, -0.3), Vec3::splat(0.05));
        pull_ns(&fixture("lodestone"), &[Skill::Weapon], |course| course.entities.push(anvil))
    });
    assert!(steel.z < -1e-4 && wood.length() < 1e-7, "{steel}, {wood}");
}

#[test]
fn cars_cross_a_belt_that_is_flush_with_the_road_without_tripping() {
    let mut source = source();
    source.nodes = vec![
        floor("before", [-1.0, 1.0], [-6.0, 1.0], 0.0),
        floor("after", [-1.0, 1.0], [-21.0, -8.0], 0.0),
    ];
    let kind = EntityKind::Conveyor { speed_mps: 2.0 };
    source.course.entities.push(block(
        kind,
        "rubber",
        Vec3::new(0.0, -0.05, -7.0),
        Vec3::new(2.0, 0.1, 2.0),
    ));
    let mut race = Race::new(RaceDef::new(import(&source), vec![CarSpec::light(); 8])).unwrap();
    // Each meets the joints at another moment of a frame.
    (0..8).for_each(|slot| {
        put(
            &mut race,
            slot,
            [0.2 * slot as f32 - 0.7, -4.0 - 0.0137 * slot as f32],
            Vec3::NEG_Z * 6.0,
        )
    });
    for output in hold(&mut race, 60, &[]) {
        assert!(
            output.collisions.iter().all(|hit| hit.relative_speed_mps < 1.5),
            "{:?}",
            output.collisions
        );
        assert!(
            output
                .vehicles
                .iter()
                .all(|car| car.pose.translation.y < 0.008 && car.velocity.linear_mps.z < -5.5)
        );
    }
}
