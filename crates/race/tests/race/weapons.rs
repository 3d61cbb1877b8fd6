//! Weapons and magnets.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use physics_core::{FRAME_S, Pose, Vec3};
use race::{CarSpec, Party, Race, Skill, StepOutput};
use serde_json::json;

use crate::bench::*;

const HERE: (Vec3, f32) = (Vec3::ZERO, 0.0);

/// What one frame of the first car's weapon adds to each car's momentum.
fn impulses_ns(race: &mut Race) -> Vec<Vec3> {
    let mut idle = race.clone();
    run(&mut idle, 1);
    hold(race, 1, &[Skill::Weapon]);
    (0..race.cars().len()).map(|slot| momentum_of(race, slot) - momentum_of(&idle, slot)).collect()
}

/// How far each frame's first link has turned about an axis of its car.
fn angles_rad(outputs: &[StepOutput], start: Pose, axis: Vec3) -> impl Iterator<Item = f32> {
    let turns = outputs.iter().map(move |output| {
        output.vehicles[0].weapon_nodes[0].pose.rotation * start.rotation.inverse()
    });
    turns.map(move |turn| turn.to_scaled_axis().dot(axis))
}

#[test]
fn a_shot_gains_30_metres_a_second_and_conserves_momentum() {
    let mut race = aloft(vec![gentle("archer")], &[HERE]);
    let (before_kg, before_pct) = (car(&race).mass_kg(), car(&race).charge_pct());
    assert!(impulses_ns(&mut race)[0].length() < 2e-5);

    let dart = race.world().body(car(&race).bodies().nth(1).unwrap()).unwrap();
    assert!((dart.velocity().linear_mps.z + 30.0).abs() < 0.01);
    assert!((before_kg - car(&race).mass_kg() - 0.003).abs() < 1e-6);
    assert!(
        (car(&race).primary().velocity().linear_mps.z * car(&race).mass_kg() - 0.09).abs() < 0.002
    );
    // 45 J, and a frame of drive.
    assert!(
        ((before_pct - car(&race).charge_pct()) / 100.0 * 1.62e6 - 45.0 - 500.0 / 60.0).abs() < 0.2
    );
}

#[test]
fn a_launcher_fires_every_15_frames_until_it_is_empty_and_only_shots_cost() {
    let mut race = aloft(vec![fixture("archer")], &[HERE]);
    let mut fired_at = Vec::new();
    for frame in 0..70 {
        let (shots, mut idle) = (car(&race).shots_fired(), race.clone());
        // Letting go does not shorten the wait.
        hold(&mut race, 1, if frame == 5 { &[] } else { &[Skill::Weapon] });
        run(&mut idle, 1);
        let has_fired = car(&race).shots_fired() > shots;
        assert_eq!(car(&race).charge_pct() < car(&idle).charge_pct(), has_fired);
        fired_at.extend(has_fired.then_some(frame));
    }
    assert_eq!(fired_at, [0, 15, 30, 45]);
}

#[test]
fn a_dart_damages_a_rival_and_never_passes_through_and_the_archer_gets_the_credit() {
    for start in 0..16 {
        let gap_m = 0.4 + 0.03 * start as f32;
        let mut race =
            aloft(vec![fixture("archer"), CarSpec::light()], &[HERE, (Vec3::NEG_Z * gap_m, 0.0)]);
        let mut outputs = hold(&mut race, 1, &[Skill::Weapon]);
        outputs.extend(hold(&mut race, 2, &[]));

        let parties = [
            Party::Shot { slot: 0, index: 0 },
            Party::Car { slot: 1, part: part(&race, 1, "body") },
        ];
        let hit =
            outputs.iter().flat_map(|output| &output.collisions).find(|hit| hit.parties == parties);
        // 0.09 N·s on 2.03 g.
        assert!((hit.unwrap().relative_speed_mps - 44.2).abs() < 0.5, "{hit:?} from {gap_m} m");
        let back_z = nth(&race, 1).primary().pose().translation.z + 0.063;
        assert!(outputs[2].vehicles[0].weapon_nodes[0].pose.translation.z > back_z);
        // 2 J over the dart's 13 mm² is twice what the body bears.
        assert_eq!(Vec::from_iter(outputs[2].vehicles.iter().map(|car| car.destructions)), [1, 0]);
        assert_eq!(
            Vec::from_iter(outputs[2].fragments.iter().map(|shown| &shown.owner)),
            [&parties[1]]
        );
    }
}

#[test]
fn a_dart_ignores_its_launcher_on_the_way_out_and_can_hit_it_on_the_way_back() {
    // It starts inside the launcher, and a rival's wing throws it back.
    let archer = edited("../formats/race-state-v1-cars/archer", |car| {
        let weapon = first(car, "weapon");
        weapon["proxies"] = json!([{ "material": "pc", "shape": { "box": { "size_mm": [40, 20, 20] } }, "position_mm": [0, 33, 0], "volume_cm3": 3 }]);
        weapon["weapon"]["launch"]["projectiles"].as_array_mut().unwrap().truncate(1);
    });
    let mut race = aloft(vec![archer.unwrap(), gentle("wedge")], &[HERE, (Vec3::NEG_Z * 0.4, 0.0)]);
    let outputs = hold(&mut race, 12, &[Skill::Weapon]);
    let hits = outputs.iter().flat_map(|output| &output.collisions).flat_map(|hit| &hit.parties);
    let cars = Vec::from_iter(hits.filter_map(|party| {
        if let Party::Car { slot, part } = party { Some((*slot, *part)) } else { None }
    }));
    assert_eq!(cars[0], (1, part(&race, 1, "body")));
    assert_eq!(cars.iter().find(|(slot, _)| *slot == 0), Some(&(0, part(&race, 0, "launcher"))));
}

#[test]
fn the_heavy_cars_rotor_turns_at_24_radians_a_second_with_its_worked_recoil_and_then_coasts() {
    let mut race = aloft(vec![CarSpec::heavy()], &[HERE]);
    assert!(impulses_ns(&mut race)[0].distance(Vec3::Z * 0.008) < 1e-5);
    hold(&mut race, 3, &[Skill::Weapon]);
    let outputs = hold(&mut race, 3, &[]);
    let start = outputs[0].vehicles[0].weapon_nodes[0].pose;
    let turned_rad = angles_rad(&outputs, start, Vec3::Y).last().unwrap();
    assert!((turned_rad / (2.0 * FRAME_S) - 24.0).abs() < 0.2, "{turned_rad}");
}

#[test]
fn a_rotor_starts_at_its_phase_offset() {
    let mut race = aloft(vec![gentle("spinner")], &[HERE]);
    let blade = hold(&mut race, 1, &[])[0].vehicles[0].weapon_nodes[0].pose;
    // The link's Y starts along the car's −X.
    assert!(((blade.rotation * Vec3::Y).angle_between(Vec3::NEG_X) - FRAC_PI_4).abs() < 1e-3);
}

#[test]
fn a_hammer_swings_through_its_angle_at_its_speed() {
    let mut race = placed(vec![gentle("hammer")], Vec3::Y * 0.005, &[HERE]);
    let outputs = hold(&mut race, 160, &[Skill::Weapon]);
    let angles_rad = Vec::from_iter(angles_rad(&outputs, Pose::IDENTITY, Vec3::X));
    let widest_rad = angles_rad.iter().fold(0.0_f32, |widest, angle| widest.max(angle.abs()));
    assert!((widest_rad / FRAC_PI_4 - 1.0).abs() < 0.25, "{widest_rad}");
    // 120 W is 12 rad/s, which covers 90° twenty times in 160 frames.
    let crossings = angles_rad.windows(2).filter(|pair| pair[0] * pair[1] < 0.0).count();
    assert!(crossings.abs_diff(20) <= 1, "{crossings}");
}

#[test]
fn a_chain_follows_its_arm_round_and_stays_whole() {
    let mut race = aloft(vec![gentle("flail")], &[HERE]);
    hold(&mut race, 40, &[Skill::Weapon]);
    let outputs = hold(&mut race, 61, &[Skill::Weapon]);
    let pivot = outputs[0].vehicles[0].weapon_nodes[0].pose.translation;
    let heads = Vec::from_iter(
        outputs.iter().map(|output| output.vehicles[0].weapon_nodes[2].pose.translation - pivot),
    );
    let turned_rad: f32 = heads
        .windows(2)
        .map(|pair| pair[0].angle_between(pair[1]).copysign(pair[0].cross(pair[1]).y))
        .sum();
    // 120 W is 12 rad/s.
    assert!((turned_rad / 12.0 - 1.0).abs() < 0.15, "{turned_rad}");
    assert!(heads.iter().all(|head| head.length() < 0.0365));
}

#[test]
fn a_push_gives_what_it_touches_the_opposite_of_its_recoil() {
    let (specs, far) = (vec![fixture("pusher"), CarSpec::light()], (Vec3::NEG_Z, 0.0));
    // 300 W is 5 J a frame.
    let in_the_open = impulses_ns(&mut aloft(specs.clone(), &[HERE, far]));
    assert!(in_the_open[0].distance(Vec3::Z * 0.01) < 1e-5 && in_the_open[1] == Vec3::ZERO);

    let mut race = aloft(specs, &[HERE, (Vec3::NEG_Z * 0.1549, 0.0)]);
    run(&mut race, 1);
    // Left idle they would pitch into each other, so each is compared with the frame before.
    let before = [0, 1].map(|slot| momentum_of(&race, slot).with_y(0.0));
    hold(&mut race, 1, &[Skill::Weapon]);
    let [own, rival] = [0, 1].map(|slot| momentum_of(&race, slot).with_y(0.0) - before[slot]);
    assert!(own.distance(Vec3::Z * 0.01) < 3e-4 && (own + rival).length() < 1e-5, "{own}, {rival}");
}

#[test]
fn a_magnet_and_the_steel_that_it_pulls_get_equal_and_opposite_impulses() {
    // The motor is the only steel on the pusher, and 0.2 m ahead of the magnet.
    let ahead = (Vec3::new(0.0, -0.01, -0.0755 - 0.2 + 0.045), 0.0);
    let impulses = impulses_ns(&mut aloft(
        vec![fixture("lodestone"), fixture("pusher"), CarSpec::light()],
        &[HERE, ahead, (Vec3::X * 0.2, 0.0)],
    ));
    // 300 W is a strength of 9.
    assert!(impulses[1].distance(Vec3::Z * 9.0 * 0.0008 / 0.04 * FRAME_S) < 1e-5, "{impulses:?}");
    assert!((impulses[0] + impulses[1]).length() < 1e-5 && impulses[2] == Vec3::ZERO);
}

#[test]
fn magnets_repel_when_opposed_and_attract_when_alike() {
    let pull_ns = |turn_rad: f32| {
        let magnet_at = Vec3::NEG_Z * 0.0755;
        let place =
            magnet_at + Vec3::X * 0.3 - physics_core::Quat::from_rotation_y(turn_rad) * magnet_at;
        let mut race = aloft(vec![fixture("lodestone"); 2], &[HERE, (place, turn_rad)]);
        race.step(&vec![race::Input::skills([Skill::Weapon]); 2]).unwrap();
        momentum_of(&race, 0).x
    };
    let expected_ns = 9.0 * 9.0 * 0.0008 / 0.09 * FRAME_S;
    for (turn_rad, sign) in [(0.0, 1.0), (PI, -1.0), (FRAC_PI_2, 0.0)] {
        assert!((pull_ns(turn_rad) - sign * expected_ns).abs() < 2e-5, "{}", pull_ns(turn_rad));
    }
}

#[test]
fn a_broken_launcher_takes_its_unfired_darts_with_it_and_leaves_the_fired() {
    let mut race = aloft(vec![fixture("archer")], &[HERE]);
    hold(&mut race, 2, &[Skill::Weapon]);
    race.break_part(0, part(&race, 0, "launcher")).unwrap();
    let nodes = hold(&mut race, 20, &[Skill::Weapon]).remove(19).vehicles.remove(0).weapon_nodes;
    assert_eq!(
        Vec::from_iter(nodes.iter().map(|node| (&*node.name, node.is_fired))),
        [("dart 1", true)]
    );
}
