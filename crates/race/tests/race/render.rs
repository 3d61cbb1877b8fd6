//! Render frames, as a renderer uses them.

use std::f32::consts::PI;

use physics_core::{FRAME_S, Pose, Vec3};
use race::{CarSpec, PartKind, Party, PenaltyPhase, Race, RenderFrame, Skill};
use track_collision::{EntityKind, Motion, MotionCurve, Weather, WeatherKind};

use crate::bench::*;
use crate::gltf::*;
use crate::strip::*;

/// Once a part's vertices are placed, the most that they reach further or less far than its collider,
/// in any of 124 directions.
fn gap_m(race: &Race, part: usize, vertices: &[Vec3]) -> f32 {
    let pose = race.render_frame().cars[0].parts[part].placement.unwrap().pose;
    let id = car(race).colliders(part)[0];
    let (collider, at) =
        (race.world().collider(id).unwrap(), race.world().collider_pose(id).unwrap());
    let shape = collider.def().shape.parry().as_support_map().unwrap();
    let grid = (0..125_i8)
        .map(|at| Vec3::from([at % 5, at / 5 % 5, at / 25].map(|step| f32::from(step - 2))));
    let gaps_m = grid.filter_map(Vec3::try_normalize).map(|direction| {
        let reach_m =
            vertices.iter().map(|&vertex| (pose * vertex).dot(direction)).fold(f32::MIN, f32::max);
        (reach_m - shape.support_point(&at, direction).dot(direction)).abs()
    });
    gaps_m.fold(0.0, f32::max)
}

#[test]
fn a_mesh_that_is_placed_from_a_render_frame_lies_on_its_collider() {
    let shell = moved(&prism(5, 0.014), Vec3::ONE, askew());
    let body = glb(&[("shell", shell.clone())], |root| add_empty(root, "Mount_Body", askew()));
    let shell = shell.as_flattened().iter().map(|&corner| corner.into()).collect();
    let cases = [
        ("body", "pc", (body, shell)),
        ("tyre", "rubber", tyre(32, askew())),
        ("tyre", "rubber", tyre(7, askew())),
        ("tyre", "rubber", tyre(32, Pose::IDENTITY)),
    ];
    for (kind, material, (file, vertices)) in cases {
        let mut race = alone(with_mesh(("light", kind, material), &file, |_| {}).unwrap(), 0.0);
        let part = part(&race, 0, if kind == "body" { "body" } else { "rear left tyre" });
        for _ in 0..90 {
            assert!(gap_m(&race, part, &vertices) < 1e-4, "{kind} in {}", race.frame());
            run(&mut race, 1);
        }
        let shifted = Vec::from_iter(vertices.iter().map(|&vertex| vertex + Vec3::X * 0.001));
        assert!(gap_m(&race, part, &shifted) > 1e-4);
    }
}

#[test]
fn every_shape_of_every_part_link_and_shot_is_drawn_where_it_collides() {
    let cambered = edited("light", |car| {
        mount(car, "Mount_Tire_FL")["axes"] =
            serde_json::json!([[0.96, 0.28, 0], [-0.28, 0.96, 0], [0, 0, 1]]);
    });
    for spec in ["spinner", "flail", "hammer", "archer"].map(fixture).into_iter().chain(cambered) {
        let mut race = alone(spec.clone(), 0.0);
        hold(&mut race, 20, &[Skill::Weapon]);
        let drawn = race.render_frame().cars.remove(0);
        for (index, part) in spec.parts().iter().enumerate() {
            for (shape, &id) in part.shapes().zip(car(&race).colliders(index)) {
                let carrier = shape
                    .node
                    .map_or(drawn.parts[index].placement, |at| drawn.weapon_nodes[at].placement);
                let off = race
                    .world()
                    .collider_pose(id)
                    .unwrap()
                    .inv_mul(&(carrier.unwrap().pose * shape.pose));
                assert!(
                    off.translation.length() < 1e-4 && off.rotation.xyz().length() < 1e-4,
                    "{}",
                    part.name()
                );
            }
        }
        let fired = drawn.weapon_nodes.iter().filter(|node| node.is_fired);
        assert_eq!(fired.count(), car(&race).shots_fired());
    }
}

/// In rain, beside a lift and a shutter, one car leaves a puddle and another loses its ram.
fn eventful() -> (Race, Race) {
    let start = strip_with(vec![fixture("oiler"), fixture("light")], |course| {
        let lift = Motion::sliding(2000.0, Vec3::Y);
        let shutter = lift.with_curve(MotionCurve::Step { open_duration_ratio: 0.5 });
        course.entities = [lift, shutter]
            .map(|motion| block(EntityKind::Moving(motion), "wood", Vec3::Z * -30.0, Vec3::ONE))
            .into();
        course.weather = Weather::new(WeatherKind::Rain);
    });
    let mut race = start.clone();
    put(&mut race, 1, [-0.6, -1.0], Vec3::ZERO);
    hold(&mut race, 1, &[Skill::Weapon]);
    run(&mut race, 19);
    race.break_part(1, part(&race, 1, "ram")).unwrap();
    run(&mut race, 9);
    (start, race)
}

#[test]
fn a_frame_is_the_same_after_a_load_and_after_being_sent() {
    let (mut start, mut race) = eventful();
    let (before, saved, bytes) = (race.render_frame(), race.save_state(), race.to_bytes().unwrap());
    assert_eq!([before.puddles.len(), before.patches.len(), before.fragments.len()], [1; 3]);
    run(&mut race, 5);
    assert_ne!(race.render_frame(), before);

    race.load_own_state(&saved).unwrap();
    start.load_state(&bytes).unwrap();
    let sent: RenderFrame = serde_json::from_str(&serde_json::to_string(&before).unwrap()).unwrap();
    for after in [race.render_frame(), start.render_frame(), saved.render_frame(), sent] {
        assert_eq!(after, before);
    }
}

#[test]
fn fragments_stay_where_their_part_broke_for_five_seconds() {
    let mut race = alone(CarSpec::light(), 0.0);
    run(&mut race, 60);
    let (ram, size) = (part(&race, 0, "ram"), |race: &Race| {
        serde_cbor::to_vec(&race.render_frame()).unwrap().len()
    });
    let (whole, whole_bytes) =
        (race.render_frame().cars[0].parts[ram].placement.unwrap(), size(&race));
    race.break_part(0, ram).unwrap();
    run(&mut race, 299);
    let frame = race.render_frame();
    let [fragments] = &frame.fragments[..] else { panic!() };
    assert_eq!(
        (&fragments.owner, fragments.placement.pose),
        (&Party::Car { slot: 0, part: ram }, whole.pose)
    );
    assert!(fragments.placement.velocity.linear_mps.distance(whole.velocity.linear_mps) < 0.01);
    assert_eq!(frame.cars[0].parts[ram].placement, None);
    run(&mut race, 1);
    assert!(race.render_frame().fragments.is_empty() && size(&race) <= whole_bytes);
}

#[test]
fn between_two_frames_a_tyre_stays_on_its_axle_and_rolls_as_far_as_its_car_goes() {
    let mut race =
        alone(with_mesh(("light", "tyre", "rubber"), &tyre(32, askew()).0, |_| {}).unwrap(), 0.0);
    run(&mut race, 150);
    let tyre =
        car(&race).spec().parts().iter().position(|part| part.kind() == PartKind::Tyre).unwrap();
    let (before, speed_mps) = (race.render_frame(), car(&race).speed_mps());
    run(&mut race, 1);
    let after = race.render_frame();
    assert!(speed_mps * FRAME_S / 0.016 > 1.5 * PI, "it turns less than a naive blend can tell");

    let hub = |frame: &RenderFrame| {
        frame.cars[0].placement.pose.inv_mul(&frame.cars[0].parts[tyre].placement.unwrap().pose)
            * askew()
    };
    for share in [0.1, 0.25, 0.4] {
        let between = before.interpolate(&after, share);
        let [from, to] = [&before, &between].map(|frame| frame.cars[0].placement.pose.translation);
        let turn = hub(&before).inv_mul(&hub(&between));
        assert!((from.distance(to) / (share * speed_mps * FRAME_S) - 1.0).abs() < 0.01);
        assert!(turn.translation.length() < 1e-5);
        assert!(
            turn.rotation.to_scaled_axis().distance(Vec3::NEG_X * from.distance(to) / 0.016) < 0.05
        );
    }
    assert_eq!(
        [0.0, 1.0, f32::NAN].map(|share| before.interpolate(&after, share)),
        [before.clone(), after, before]
    );
}

#[test]
fn what_is_teleported_is_never_drawn_on_its_way() {
    let (_, mut race) = eventful();
    let before = race.render_frame();
    run(&mut race, 1);
    let frames = [before.interpolate(&race.render_frame(), 0.5), before, race.render_frame()];
    let heights_m = |at: usize| {
        frames.each_ref().map(|frame| frame.entities[at].placement.unwrap().pose.translation.y)
    };
    let [between, from, to] = heights_m(0);
    assert!(from < to && (between - from.midpoint(to)).abs() < 1e-6);
    assert_eq!(heights_m(1), [0.0, 0.0, 1.0]);

    put(&mut race, 1, [5.0, -10.0], Vec3::ZERO);
    until(&mut race, |race| {
        nth(race, 1)
            .penalty()
            .is_some_and(|now| (now.phase, now.frames_left) == (PenaltyPhase::FadingOut, 1))
    });
    let before = race.render_frame();
    run(&mut race, 1);
    assert_eq!(before.interpolate(&race.render_frame(), 0.9).cars[1], before.cars[1]);
}
