//! Whole cars, against the figures that their designs give.

use physics_core::{FRAME_S, Frame, Pose, Vec3};
use race::{CarSpec, Error, Input, Race, RaceDef, Skill};
use track_collision::{Fixture, MeshNode, Options, TrackSource};

use crate::bench::*;

#[test]
fn the_reference_cars_have_their_stated_figures() {
    let stated = [
        (CarSpec::light(), 203.837, 6.0, 0.020, [114.0, 42.0, 164.0]),
        (CarSpec::heavy(), 364.01, 5.4, 0.048, [116.5, 50.0, 173.25]),
    ];
    for (spec, mass_g, top_speed_mps, torque_nm, size_mm) in stated {
        assert!((spec.top_speed_mps() - top_speed_mps).abs() < 1e-5);
        assert!((spec.torque_nm() - torque_nm).abs() < 1e-7);
        let race = alone(spec, 0.0);
        assert!((car(&race).mass_kg() * 1e3 - mass_g).abs() < 0.001);

        let world = race.world();
        let boxes = world.colliders().filter(|(_, c)| c.def().shape.as_mesh().is_none());
        let boxes = boxes
            .map(|(id, c)| c.def().shape.parry().compute_aabb(&world.collider_pose(id).unwrap()));
        let (low, high) =
            boxes.fold((Vec3::MAX, Vec3::MIN), |(l, h), b| (l.min(b.mins), h.max(b.maxs)));
        assert!(((high - low) * 1e3).distance(size_mm.into()) < 0.05, "{}", high - low);
    }
}

/// Each axle drives with half of the motor's force, or with what its load lets it. Accelerating
/// moves load to the rear, and spinning the tyres up adds half of their mass.
fn acceleration_mps2(race: &Race, tyres_kg: f32) -> f32 {
    let (mass_kg, half_force_n) = (car(race).mass_kg(), car(race).spec().torque_nm() / 0.016 / 2.0);
    let bodies = race.world().bodies().map(|(_, body)| body.centre_of_mass() * body.mass_kg());
    let centre = bodies.sum::<Vec3>() / mass_kg - car(race).primary().pose().translation;
    (0..20).fold(0.0, |mps2, _| {
        let tipping_nm = (mass_kg * (centre.y + 0.005) + tyres_kg / 2.0 * 0.016) * mps2;
        let front_n = (mass_kg * 9.81 * (0.048 - centre.z) - tipping_nm) / 0.096;
        let loads_n = [front_n, mass_kg * 9.81 - front_n];
        loads_n.map(|load_n| half_force_n.min(1.025 * load_n)).iter().sum::<f32>()
            / (mass_kg + tyres_kg / 2.0)
    })
}

#[test]
fn a_car_accelerates_as_its_torque_allows_and_holds_its_top_speed() {
    for (spec, tyres_kg) in [(CarSpec::light(), 0.0264), (CarSpec::heavy(), 0.0352)] {
        let mut race = alone(spec.clone(), 0.0);
        let expected_mps2 = acceleration_mps2(&race, tyres_kg);
        run(&mut race, 25);
        let before_mps = car(&race).speed_mps();
        run(&mut race, 12);
        let found_mps2 = (car(&race).speed_mps() - before_mps) / (12.0 * FRAME_S);
        // The two front tyres do not share their load quite evenly, and the lighter one caps its drive.
        assert!(
            (0.93..1.01).contains(&(found_mps2 / expected_mps2)),
            "{found_mps2} m/s², not {expected_mps2}"
        );

        run(&mut race, 143);
        assert!((car(&race).speed_mps() / spec.top_speed_mps() - 1.0).abs() < 0.01);
    }
}

#[test]
fn a_car_climbs_a_grade_and_pays_for_every_frame() {
    let mut race = alone(CarSpec::light(), 0.0738);
    run(&mut race, 240);
    assert!(car(&race).progress_m() > 15.0 && car(&race).primary().pose().translation.y > 1.0);
    // 500 W for four seconds, out of 1,620 kJ.
    assert!((car(&race).charge_pct() - 100.0 * (1.0 - 2.0 / 1620.0)).abs() < 1e-4);
}

/// The momentum that one frame's input gives a car in the air, with half the power for `skill`.
fn impulse_of(skill: Skill, used: &[Skill]) -> Vec3 {
    let mut idle =
        alone(CarSpec::light().with_chip(&[(skill, 50), (Skill::Weapon, 30)]).unwrap(), 0.0);
    idle.place_car(0, Pose::from_translation(Vec3::Y), Vec3::ZERO).unwrap();
    // The air would take a little of the impulse back.
    idle.break_part(0, part(&idle, 0, "body")).unwrap();
    let mut active = idle.clone();
    idle.step(&[]).unwrap();
    active.step(&[Input::skills(used.iter().copied())]).unwrap();
    momentum(&active) - momentum(&idle)
}

#[test]
fn each_skill_gives_its_impulse_once() {
    // 300 W for a second at 0.00065 N·s/J, or for a frame at 0.0008.
    let expected = [
        (Skill::Boost, Vec3::NEG_Z * 0.195),
        (Skill::Brake, Vec3::Z * 0.195),
        (Skill::Jump, Vec3::Y * 0.195),
        (Skill::Slam, Vec3::NEG_Y * 0.195),
        (Skill::SwerveLeft, Vec3::NEG_X * 0.004),
        (Skill::SwerveRight, Vec3::X * 0.004),
    ];
    for (skill, impulse_ns) in expected {
        assert!(impulse_of(skill, &[skill, skill]).distance(impulse_ns) < 1e-5, "{skill:?}");
    }
    assert_eq!(impulse_of(Skill::Boost, &[Skill::Jump]), Vec3::ZERO);
}

#[test]
fn cars_start_abreast_by_slot() {
    let race = Race::new(RaceDef::new(wide_loop(0.0, 0.72), vec![CarSpec::light(); 4])).unwrap();
    for (car, x) in race.cars().zip([-0.27, -0.09, 0.09, 0.27]) {
        assert!(car.primary().pose().translation.distance(Vec3::new(x, 0.05, 0.0)) < 1e-5);
    }
}

#[test]
fn a_car_finishes_after_its_laps_and_the_frame_is_kept() {
    let track = Fixture::Oval.track(Some(1)).unwrap();
    let mut race = Race::new(RaceDef::new(track, vec![CarSpec::light()]).with_laps(2)).unwrap();
    run(&mut race, 1000);
    assert_eq!((car(&race).laps(), race.is_over()), (1, false));
    run(&mut race, 1100);
    assert_eq!((car(&race).laps(), race.is_over()), (2, true));
    // 130.3 m at 6 m/s, and half a second lost in getting up to speed.
    let Frame(finish) = car(&race).finished_at().unwrap();
    assert!(finish.abs_diff(1335) < 20, "{finish}");
}

#[test]
fn a_bad_race_is_refused_with_the_cause() {
    let track = wide_loop(0.0, 1.0);
    let start = |cars, laps| {
        Race::new(RaceDef::new(track.clone(), vec![CarSpec::light(); cars]).with_laps(laps))
    };
    assert_eq!(start(0, 1).unwrap_err(), Error::CarCount(0));
    assert_eq!(start(9, 1).unwrap_err(), Error::CarCount(9));
    assert_eq!(start(1, 11).unwrap_err(), Error::LapCount(11));

    let mut race = start(1, 1).unwrap();
    let before = race.exact_hash();
    assert_eq!(
        race.step(&[Input::default(), Input::default()]),
        Err(Error::UnknownCar { slot: 1, cars: 1 })
    );
    assert!(race.place_car(0, Pose::IDENTITY, Vec3::NAN).is_err());
    assert_eq!(race.exact_hash(), before);
}

#[test]
fn a_track_without_a_route_cannot_be_raced() {
    let tile =
        MeshNode::new("tile", vec![[0.0; 3], [0.0, 0.0, 1.0], [1.0, 0.0, 0.0]], vec![[0, 1, 2]]);
    let track = TrackSource::new(vec![tile]).import(&Options::default()).unwrap().track;
    assert_eq!(Race::new(RaceDef::new(track, vec![CarSpec::light()])).unwrap_err(), Error::NoRoute);
}

#[test]
fn a_state_that_this_race_could_not_reach_is_refused() {
    let track = Fixture::Oval.track(Some(1)).unwrap();
    let start = |laps| {
        Race::new(RaceDef::new(track.clone(), vec![CarSpec::light()]).with_laps(laps)).unwrap()
    };
    let (mut sprint, mut marathon) = (start(1), start(3));
    run(&mut sprint, 720);
    let error = marathon.load_state(&sprint.to_bytes().unwrap()).unwrap_err();
    assert!(error.to_string().contains("another track, cars, materials or rules"), "{error}");
    assert_eq!(marathon.frame(), Frame(0));
    assert!(marathon.load_own_state(&sprint.save_state()).is_err());
}

#[test]
fn drag_slows_a_flying_car_and_downforce_pulls_it_down_until_its_body_is_gone() {
    let loss_ns = |has_body: bool| {
        let mut race = aloft(vec![CarSpec::light()], &[(Vec3::ZERO, 0.0)]);
        race.place_car(0, Pose::from_translation(SKY), Vec3::NEG_Z * 6.0).unwrap();
        if !has_body {
            race.break_part(0, part(&race, 0, "body")).unwrap();
        }
        let before = momentum(&race) + car(&race).mass_kg() * 9.81 * FRAME_S * Vec3::NEG_Y;
        run(&mut race, 1);
        momentum(&race) - before
    };
    assert!(loss_ns(true).distance(Vec3::new(0.0, -0.009_850, 0.049_25) * FRAME_S) < 5e-6);
    assert!(loss_ns(false).length() < 5e-6);
}

#[test]
fn stabilize_damps_a_spin_for_as_long_as_it_is_held() {
    let mut idle = aloft(vec![CarSpec::heavy()], &[(Vec3::ZERO, 0.0)]);
    // Starting the rotor turns the car the other way.
    hold(&mut idle, 1, &[Skill::Weapon]);
    let mut held = idle.clone();
    run(&mut idle, 30);
    hold(&mut held, 30, &[Skill::Stabilize]);
    // 120 W is 2 J a frame, and so a damping of 1/s, on the primary's share of the inertia.
    let [idle_rad_s, held_rad_s] =
        [&idle, &held].map(|race| car(race).primary().velocity().angular_rad_s.y);
    assert!((0.6..0.8).contains(&(held_rad_s / idle_rad_s)), "{held_rad_s} of {idle_rad_s}");
    run(&mut held, 1);
    assert_eq!(car(&held).primary().damping().angular_per_s, 0.0);
}

#[test]
fn skills_cost_and_do_nothing_once_the_player_has_left_or_where_chips_are_banned() {
    let charge_pct = |allows_chips, first: Input| {
        let mut def = RaceDef::new(wide_loop(0.0, 8.0), vec![CarSpec::light()]);
        def.allows_chips = allows_chips;
        let mut race = Race::new(def).unwrap();
        race.step(&[first]).unwrap();
        hold(&mut race, 1, &[Skill::Boost]);
        car(&race).charge_pct()
    };
    let mut leave = Input::default();
    leave.events.push(race::InputEvent::Leave);
    assert!(charge_pct(true, Input::default()) < 98.9);
    assert!(charge_pct(true, leave) > 99.99 && charge_pct(false, Input::default()) > 99.99);
}

#[test]
fn a_car_drives_on_polygonal_tyres_and_on_axles_that_point_left() {
    let polygon = (0..13).flat_map(|corner| {
        let (sin, cos) = libm::sincos(std::f64::consts::TAU * f64::from(corner) / 13.0);
        [-6.0, 6.0].map(|x| [x, 16.0 * cos, 16.0 * sin])
    });
    let hull = serde_json::json!({ "hull": { "points_mm": Vec::from_iter(polygon) } });
    let cogged = edited("light", |car| {
        parts(car, "tyre").for_each(|tyre| tyre["proxies"][0]["shape"] = hull.clone());
    });
    let mirrored = edited("light", |car| {
        mount(car, "Mount_Tire_FL")["axes"] =
            serde_json::json!([[-1, 0, 0], [0, 1, 0], [0, 0, -1]]);
    });
    let [cogged_m, mirrored_m, round_m] = [cogged.unwrap(), mirrored.unwrap(), CarSpec::light()]
        .map(|spec| {
            let mut race = alone(spec, 0.0);
            run(&mut race, 90);
            car(&race).progress_m()
        });
    // Its corners cost a polygon a little, and mostly as it sets off.
    assert!((0.95..1.0).contains(&(cogged_m / round_m)), "{cogged_m} of {round_m}");
    assert!((mirrored_m / round_m - 1.0).abs() < 0.01);
}

#[test]
fn cars_that_do_not_fit_abreast_start_in_rows_and_a_road_for_one_is_refused() {
    let start =
        |width_m| Race::new(RaceDef::new(wide_loop(0.0, width_m), vec![CarSpec::light(); 8]));
    let race = start(1.0).unwrap();
    for (slot, car) in race.cars().enumerate() {
        let (column, ahead_m) = ((slot % 5) as f32 - 2.0, if slot < 5 { 0.3 } else { 0.0 });
        let expected = Vec3::new(0.18 * column, 0.05, -ahead_m);
        assert!(car.primary().pose().translation.distance(expected) < 0.002, "{slot}");
    }
    assert_eq!(
        start(0.3).unwrap_err().to_string(),
        "8 cars need a start 0.36 m wide, and this one is 0.30 m"
    );
}

#[test]
fn a_car_that_is_nudged_back_over_the_start_gains_no_lap() {
    let mut race = alone(CarSpec::light(), 0.0);
    race.place_car(0, Pose::from_translation(Vec3::new(0.0, 0.005, 0.05)), Vec3::ZERO).unwrap();
    run(&mut race, 30);
    assert!(car(&race).laps() == 0 && (0.3..1.0).contains(&car(&race).progress_m()));
}
