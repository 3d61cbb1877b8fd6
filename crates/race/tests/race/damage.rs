//! Heat, fatigue, fluids and breakage.

use std::f32::consts::PI;

use physics_core::{FRAME_S, Frame, Pose, Quat, Vec3};
use race::{BreakCause, CarSpec, Input, Race, Skill};
use serde_json::json;

use crate::bench::*;

/// What the axles' motors would give the car, from the tyres that it has.
fn drive_n(race: &Race) -> f32 {
    let motors = car(race).tyres().filter_map(|tyre| race.world().joint(tyre.axle).ok()?.motor);
    motors.map(|motor| motor.max_effort / 0.016).sum()
}

#[test]
fn each_lost_tyre_takes_a_quarter_of_the_drive_and_its_own_mass() {
    let tyres = ["front left tyre", "rear right tyre", "front right tyre", "rear left tyre"];
    for lost in 0..=4 {
        let mut race = aloft(vec![CarSpec::light()], &[(Vec3::ZERO, 0.0)]);
        tyres[..lost].iter().for_each(|name| race.break_part(0, part(&race, 0, name)).unwrap());
        run(&mut race, 1);
        assert!((drive_n(&race) - 1.25 * (4 - lost) as f32 / 4.0).abs() < 1e-5);
        assert!((car(&race).mass_kg() - (0.203_837 - 0.0066 * lost as f32)).abs() < 1e-6);
    }
}

#[test]
fn on_three_tyres_a_car_gains_three_quarters_of_the_momentum() {
    // With little torque no tyre slips, and with the motor over the back a front tyre is not missed.
    let gentle = edited("light", |car| {
        first(car, "motor")["torque_ratio"] = json!(2);
        mount(car, "Mount_Battery")["position_mm"] = json!([20, 14, 0]);
    });
    let gain_ns = |is_whole: bool| {
        let mut race = placed(vec![gentle.clone().unwrap()], Vec3::Y * 0.005, &[(Vec3::ZERO, 0.0)]);
        if !is_whole {
            race.break_part(0, part(&race, 0, "front left tyre")).unwrap();
        }
        run(&mut race, 30);
        -momentum(&race).z
    };
    let share = gain_ns(false) / gain_ns(true);
    assert!((share - 0.75).abs() < 0.03, "{share}");
}

#[test]
fn a_break_moves_the_centre_of_mass_and_leaves_the_velocity() {
    let mut race = alone(CarSpec::light(), 0.0);
    run(&mut race, 30);
    let primary = |race: &Race| {
        let body = car(race).primary();
        (body.velocity(), body.mass_kg(), body.pose().inverse() * body.centre_of_mass())
    };
    let (velocity, mass_kg, centre) = primary(&race);
    race.break_part(0, part(&race, 0, "motor")).unwrap();
    let expected = (centre * mass_kg - Vec3::new(0.0, 0.019, 0.045) * 0.05) / (mass_kg - 0.05);
    assert!(primary(&race).0 == velocity && primary(&race).2.distance(expected) < 1e-5);

    // It coasts, and nothing is paid for.
    let (speed_mps, charge_pct) = (car(&race).speed_mps(), car(&race).charge_pct());
    hold(&mut race, 30, &[Skill::Boost]);
    assert!((0.8 * speed_mps..1.02 * speed_mps).contains(&car(&race).speed_mps()));
    assert_eq!((car(&race).charge_pct(), car(&race).is_powered()), (charge_pct, false));
}

#[test]
fn without_its_chassis_a_car_leaves_the_simulation() {
    let mut race = placed(
        vec![CarSpec::light(), CarSpec::heavy()],
        Vec3::Y * 0.005,
        &[(Vec3::ZERO, 0.0), (Vec3::NEG_Z * 0.5, 0.0)],
    );
    race.break_part(1, 0).unwrap();
    let left_at = nth(&race, 1).primary().pose();
    run(&mut race, 60);
    assert!(nth(&race, 1).is_retired() && nth(&race, 1).primary().pose() == left_at);
    assert!(car(&race).progress_m() > 2.0 && !race.is_over());
    race.break_part(0, 0).unwrap();
    run(&mut race, 1);
    assert!(race.is_over());
}

#[test]
fn a_chip_overheats_after_its_last_full_boost_and_then_skills_stop_and_driving_goes_on() {
    let mut race = aloft(vec![fixture("sprinter")], &[(Vec3::ZERO, 0.0)]);
    let mut boosts = Vec::new();
    for _ in 0..8 {
        let mut idle = race.clone();
        run(&mut idle, 1);
        hold(&mut race, 1, &[Skill::Boost]);
        boosts.push(
            car(&idle).primary().velocity().linear_mps.z
                - car(&race).primary().velocity().linear_mps.z
                > 1.0,
        );
    }
    // Each boost is 21.6 J in 2.05 J/K of ABS, which has 60 K to give.
    assert_eq!(boosts, [true, true, true, true, true, true, false, false]);
    let broken = state(&race, 0, "chip").broken.unwrap();
    assert_eq!(
        (broken.frame, broken.cause, car(&race).destructions()),
        (Frame(6), BreakCause::Heat, 0)
    );
    race.place_car(0, Pose::from_translation(Vec3::Y * 0.005), Vec3::ZERO).unwrap();
    run(&mut race, 30);
    assert!(car(&race).speed_mps() > 1.5);
}

#[test]
fn driving_warms_the_motor_and_the_battery_by_their_shares() {
    let mut race = alone(CarSpec::light(), 0.0);
    run(&mut race, 1);
    assert!((state(&race, 0, "motor").celsius - 20.0866).abs() < 1e-4);
    // 10 W into 48.6 g of aluminium.
    assert!((state(&race, 0, "battery").celsius - 20.0 - 10.0 * FRAME_S / 43.74).abs() < 1e-5);
    assert_eq!(state(&race, 0, "chip").celsius, 20.0);
}

#[test]
fn a_sideways_skid_heats_and_wears_the_tyres_by_the_energy_that_it_loses() {
    let mut race = placed(vec![CarSpec::light()], Vec3::ZERO, &[]);
    race.break_part(0, part(&race, 0, "body")).unwrap();
    race.break_part(0, part(&race, 0, "motor")).unwrap();
    race.place_car(0, Pose::from_translation(Vec3::Y * 0.005), Vec3::X * 4.0).unwrap();
    let energy_j = 0.5 * car(&race).mass_kg() * 16.0;
    run(&mut race, 40);
    let tyres = || {
        car(&race)
            .parts()
            .iter()
            .zip(car(&race).spec().parts())
            .filter(|(_, part)| part.kind() == race::PartKind::Tyre)
    };
    let heat_j: f32 = tyres().map(|(tyre, _)| (tyre.celsius - 20.0) * 0.0066 * 1500.0).sum();
    let wear_j: f32 = tyres().map(|(tyre, _)| tyre.fatigue * 150.0 / 4.0).sum();
    assert!(
        [heat_j, wear_j].iter().all(|j| (j / energy_j - 1.0).abs() < 0.1),
        "{heat_j} and {wear_j} of {energy_j}"
    );
}

/// A light car with this on its nose, 4 mm square and 20 mm long.
fn lancer(material: &str, weight_split_pct: u8) -> CarSpec {
    let lance = edited("light", |car| {
        first(car, "chip")["skills"] = json!([{ "skill": "weapon", "allocation_pct": 100 }]);
        let weapon = first(car, "weapon");
        weapon["weapon"] = json!({ "passive": { "weight_split_pct": weight_split_pct } });
        weapon["proxies"] = json!([{ "material": material, "shape": { "box": { "size_mm": [4, 4, 20] } }, "position_mm": [0, 6, -10] }]);
    });
    lance.unwrap()
}

#[test]
fn a_hit_harms_by_its_stress_and_a_passive_weapon_resists() {
    let fatigue = |spec: CarSpec, speed_mps: f32| {
        let mut race = aloft(vec![spec, CarSpec::heavy()], &[]);
        race.place_car(0, Pose::from_translation(SKY), Vec3::NEG_Z * speed_mps).unwrap();
        race.place_car(1, Pose::from_translation(SKY + Vec3::new(0.0, -0.003, -0.2)), Vec3::ZERO)
            .unwrap();
        let masses_kg = [0, 1].map(|slot| nth(&race, slot).primary().mass_kg());
        run(&mut race, 3);
        let energy_j = 0.5 * speed_mps * speed_mps / (1.0 / masses_kg[0] + 1.0 / masses_kg[1]);
        (
            state(&race, 0, "ram").fatigue,
            energy_j / (16e-6 * 1e-3) / 1e6,
            nth(&race, 1).destructions(),
        )
    };
    // Aluminium yields at 90 MPa, and breaks at 120.
    assert_eq!(fatigue(lancer("aluminum", 100), 4.5).0, 0.0);
    for (split_pct, share) in [(100, 1.0), (0, 0.7)] {
        let (found, stress_mpa, _) = fatigue(lancer("aluminum", split_pct), 5.6);
        assert!(
            (found / (share * stress_mpa / 120.0) - 1.0).abs() < 0.03,
            "{found} at {stress_mpa} MPa"
        );
    }
    let (found, _, credit) = fatigue(lancer("aluminum", 0), 8.0);
    assert_eq!((found, credit), (1.0, 1));
}

#[test]
fn rubbing_harms_a_small_soft_part_with_no_hit() {
    // A car slides on its roof, on a spike of silicone.
    let spiked = edited("light", |car| {
        let spike = |x, z| json!({ "material": "silicone", "shape": { "box": { "size_mm": [0.5, 10, 0.5] } }, "position_mm": [x, 20, z] });
        first(car, "body")["proxies"].as_array_mut().unwrap().extend([
            spike(-30, 50),
            spike(30, 50),
            spike(0, -55),
        ]);
    });
    let fatigue = |speed_mps: f32| {
        let mut race = alone(spiked.clone().unwrap(), 0.0);
        race.place_car(
            0,
            Pose::from_parts(Vec3::Y * 0.047, Quat::from_rotation_z(PI)),
            Vec3::NEG_Z * speed_mps,
        )
        .unwrap();
        run(&mut race, 1);
        state(&race, 0, "body").fatigue
    };
    assert!(fatigue(0.5) == 0.0 && fatigue(3.0) > 0.2, "{}", fatigue(3.0));
}

/// The first car holds a tank of fluid, in which the second sits with the back of its chassis.
fn dipped(fluid: &str) -> Race {
    let tanker = edited("light", |car| {
        let tank = json!({ "material": fluid, "shape": { "box": { "size_mm": [20, 6, 60] } }, "position_mm": [0, -8, -40], "volume_cm3": 2 });
        first(car, "weapon")["proxies"].as_array_mut().unwrap().push(tank);
    });
    let mut race = aloft(
        vec![tanker.unwrap(), CarSpec::light()],
        &[(Vec3::ZERO, 0.0), (Vec3::NEG_Z * 0.19, 0.0)],
    );
    run(&mut race, 1);
    race
}

#[test]
fn a_weapons_fluid_eats_burns_and_slows_a_rival_and_not_its_own_car() {
    let [mut acid, mut lava, mut oil] = ["acid", "lava", "oil"].map(dipped);
    [&mut acid, &mut lava, &mut oil].into_iter().for_each(|race| run(race, 1));
    assert!((state(&acid, 1, "chassis").fatigue - FRAME_S / 20.0).abs() < 1e-7);
    assert!((state(&lava, 1, "chassis").celsius - 20.5).abs() < 0.001);
    assert_eq!((state(&acid, 0, "ram").fatigue, state(&lava, 0, "ram").celsius), (0.0, 20.0));

    let motor = |slot| {
        oil.world().joint(nth(&oil, slot).tyres().next().unwrap().axle).unwrap().motor.unwrap()
    };
    assert!((motor(1).target_speed / motor(0).target_speed - 0.3).abs() < 1e-5);
    let fall_mps = |slot| momentum_of(&oil, slot).y / nth(&oil, slot).mass_kg();
    assert!((fall_mps(1) - fall_mps(0) - 0.005 * 9.81 * FRAME_S).abs() < 5e-5);
}

#[test]
fn a_weapon_of_nothing_but_fluid_starts_broken() {
    let puddle =
        edited("light", |car| first(car, "weapon")["proxies"][0]["material"] = json!("water"));
    let race = alone(puddle.unwrap(), 0.0);
    assert_eq!(state(&race, 0, "ram").broken.map(|broken| broken.frame), Some(Frame(0)));
    assert!((car(&race).mass_kg() - (0.203_837 - 0.005_157)).abs() < 1e-6);
}

#[test]
fn a_point_pierces_what_a_blunt_thing_of_the_same_energy_does_not() {
    let fatigue = |spec: CarSpec| {
        let mut race = aloft(vec![spec, CarSpec::light()], &[]);
        race.place_car(0, Pose::from_translation(SKY), Vec3::NEG_Z * 4.8).unwrap();
        race.place_car(1, Pose::from_translation(SKY + Vec3::NEG_Z * 0.2), Vec3::ZERO).unwrap();
        let masses_kg = [0, 1].map(|slot| nth(&race, slot).primary().mass_kg());
        run(&mut race, 3);
        (
            state(&race, 1, "body").fatigue,
            0.5 * 4.8 * 4.8 / (1.0 / masses_kg[0] + 1.0 / masses_kg[1]),
        )
    };
    // The lance's 16 mm² bear it, and not the body's 2,280. Polycarbonate breaks at 70 MPa.
    let (found, energy_j) = fatigue(lancer("titanium", 50));
    assert!((found / (energy_j / (16e-6 * 1e-3) / 70e6) - 1.0).abs() < 0.03, "{found}");
    assert_eq!(fatigue(CarSpec::light()).0, 0.0);
}

#[test]
fn a_needle_on_a_link_pierces_only_while_the_link_has_power() {
    let stinger = edited("spinner", |car| {
        let steel = |size_mm: [u8; 3], z: i8| json!({ "material": "steel", "shape": { "box": { "size_mm": size_mm } }, "position_mm": [0, 7, z] });
        let link = json!({ "name": "sting", "position_mm": [0, 7, -26], "proxies": [steel([20, 10, 20], -26), steel([1, 1, 24], -48)] });
        first(car, "weapon")["weapon"]["actuated"]["actuators"] =
            json!([{ "max_angle_deg": 1, "links": [link] }]);
    });
    let start = aloft(vec![stinger.unwrap(), CarSpec::light()], &[]);
    let [slack, powered] = [Input::default(), Input::skills([Skill::Weapon])].map(|input| {
        let mut race = start.clone();
        race.place_car(0, Pose::from_translation(SKY), Vec3::NEG_Z * 4.0).unwrap();
        race.place_car(1, Pose::from_translation(SKY + Vec3::NEG_Z * 0.22), Vec3::ZERO).unwrap();
        let hits = race.step(&[input]).unwrap().collisions;
        // On 1 mm², this is past the 60 MPa at which polycarbonate yields.
        assert!(hits.iter().any(|hit| hit.impact_energy_j > 0.06), "{hits:?}");
        state(&race, 1, "body").fatigue
    });
    assert!(slack == 0.0 && powered > 0.85, "{slack}, {powered}");
}
