//! A frame costs what moves in it. Cost is counted here, in work and in memory, and timed in the benchmarks.

use physics_core::*;

use crate::stage::*;

fn on_grid(number: u32, spacing_m: f32) -> Vec3 {
    Vec3::new((number % 100) as f32, 0.0, (number / 100) as f32) * spacing_m
}

/// On a floor: some cubes that stay awake, and this many that are fixed or asleep, by turns.
fn yard(awake: u32, still: u32) -> World {
    let (mut world, cube) = (earth(1.0), cuboid([1.0; 3], 1.0));
    Thing::add(&mut world, fixed().at(Vec3::NEG_Y), cuboid([900.0, 1.0, 900.0], 0.0));
    for number in 0..awake {
        Thing::add(&mut world, restless(-on_grid(number, 2.0) - Vec3::X * 5.0), cube.clone());
    }
    for number in 0..still {
        let kind = [BodyKind::Fixed, BodyKind::Kinematic, BodyKind::Dynamic][number as usize % 3];
        Thing::add(&mut world, BodyDef::new(kind).at(on_grid(number, 2.0)), cube.clone());
    }
    run(&mut world, 45);
    world
}

fn bytes_allocated(work: impl FnOnce()) -> u64 {
    allocation_counter::measure(work).bytes_total
}

#[test]
fn fixed_and_sleeping_bodies_add_nothing_to_a_step_a_save_or_a_load() {
    let [alone, among] = [0, 10_000].map(|still| {
        let mut world = yard(50, still);
        let (stats, mut saved) = (world.step().unwrap(), None);
        let copy_bytes = bytes_allocated(|| saved = Some(world.clone()));
        run(&mut world, 1);
        (stats, copy_bytes, bytes_allocated(|| world.restore(&saved.unwrap())))
    });
    assert_eq!(alone, among);
    assert_eq!(
        (alone.0.bodies, alone.0.patches, alone.0.fresh_pairs, alone.0.sub_steps),
        (50, 50, 0, 1)
    );
}

#[test]
fn a_calm_frame_allocates_nothing_nor_does_a_save_or_a_load() {
    let mut world = yard(20, 300);
    Thing::add(
        &mut world,
        fixed().at(Vec3::new(-15.0, 0.0, -15.0)),
        ColliderDef::new(tiles([20, 20], 1.0)),
    );
    let shapes =
        [Shape::ball(0.3), Shape::capsule(0.2, 1.0), Shape::cylinder(0.3, 0.6)].map(Result::unwrap);
    let prism = WheelDef::polygon(7, 0.3, 0.5).unwrap().collider.shape;
    for (shape, z) in shapes.into_iter().chain([prism]).zip([-6.0, -8.0, -10.0, -12.0]) {
        let lying =
            Pose::from_parts(Vec3::new(-15.0, 0.3, z), Quat::from_rotation_x(90f32.to_radians()));
        let rolling =
            restless(Vec3::ZERO).with_pose(lying).with_velocity(Velocity::linear(Vec3::X));
        Thing::add(&mut world, rolling, ColliderDef::new(shape));
    }
    Thing::add(
        &mut world,
        fixed().at(Vec3::NEG_Z * 9.0),
        cuboid([40.0, 1.0, 9.0], 0.0).into_sensor(),
    );
    Car::add(&mut world, -15.0, 0.1, 20.0, &WheelDef::round(0.1, 0.05).unwrap())
        .drive(&mut world, 2.0, 5.0);
    let mut saved = world.clone();
    let mut roll_back = |frames| {
        for _ in 0..frames {
            saved.restore(&world);
            run(&mut world, 2);
            world.restore(&saved);
            run(&mut world, 1);
        }
    };
    roll_back(4 * FRAMES_PER_SECOND);
    assert_eq!(bytes_allocated(|| roll_back(FRAMES_PER_SECOND)), 0);
}

#[test]
fn cubes_a_centimetre_apart_give_the_solver_no_more_than_those_ten_apart() {
    for gap_m in [0.01, 0.1] {
        let mut world = space(1.0);
        for number in 0..500_u16 {
            let cell = Vec3::from([number % 8, number / 8 % 8, number / 64].map(f32::from));
            Thing::add(&mut world, restless(cell * (1.0 + gap_m)), cuboid([1.0; 3], 1.0));
        }
        let stats = world.step().unwrap();
        assert_eq!((stats.bodies, stats.patches, stats.fresh_pairs), (500, 0, 0));
    }
}

#[test]
fn ten_times_the_edits_take_ten_times_the_memory_and_the_mass_is_right() {
    let [few, many] = [1000, 10_000].map(|count: u32| {
        let (mut world, bead) = (earth(1.0), ball(0.1, 0.5));
        let body = world.add_body(BodyDef::new(BodyKind::Dynamic)).unwrap();
        let adding = bytes_allocated(|| {
            (0..count).for_each(|at| {
                _ = world.add_collider(body, bead.clone().at(on_grid(at, 1.0))).unwrap()
            })
        });
        let body = world.body(body).unwrap();
        assert_near(body.mass_kg() / count as f32, 0.5, 1e-6);
        assert!(body.centre_of_mass().distance(on_grid(count - 1, 0.5)) < 1e-4);

        let mut world = yard(count / 2, 3 * count / 2);
        let ids = Vec::from_iter(world.bodies().map(|(id, _)| id).skip(1));
        let removing =
            bytes_allocated(|| ids.iter().for_each(|&id| world.remove_body(id).unwrap()));
        assert_eq!(world.step().unwrap().bodies, 0);
        assert_eq!((world.bodies().len(), world.colliders().len()), (1, 1));
        [adding, removing]
    });
    assert!(many[0] <= 20 * few[0] && many[1] <= 20 * few[1], "{few:?}, {many:?}");
}

#[test]
fn a_ray_after_each_move_finds_the_body_and_builds_no_tree() {
    let mut world = yard(300, 0);
    let ids = Vec::from_iter(world.bodies().map(|(id, _)| id).skip(1));
    let [still, moved] = [0.0, 50.0].map(|step_m| {
        world.cast_ray(Vec3::Y, Vec3::ZERO, |_, _| true).unwrap();
        bytes_allocated(|| {
            for &id in &ids {
                let place = world.body(id).unwrap().pose().translation + Vec3::Z * step_m;
                world.set_pose(id, Pose::from_translation(place)).unwrap();
                let hit = world.cast_ray(place + Vec3::Y, place, |_, _| true).unwrap().unwrap();
                assert_eq!(world.collider(hit.collider).unwrap().body(), id);
            }
        })
    });
    assert!(moved <= still, "{moved} bytes for {still}");
}

#[test]
fn bodies_that_fall_off_the_world_stop_and_cost_nothing_until_they_are_moved_back() {
    let mut world = earth(1.0);
    let falling = Vec::from_iter((0..200_u8).map(|number| {
        let above = [0.0, 20.0 + 3.0 * f32::from(number) - MAX_COORDINATE_M, 0.0];
        Thing::add(&mut world, dynamic(above, [0.0, -900.0, 0.0]), cuboid([1.0; 3], 1.0))
    }));
    run(&mut world, 45);
    assert_eq!(
        (falling[199].position(&world).y, world.step().unwrap().bodies),
        (-MAX_COORDINATE_M, 0)
    );
    world.set_pose(falling[7].body, Pose::IDENTITY).unwrap();
    run(&mut world, 6);
    assert_near(falling[7].velocity(&world).y, -0.1 * G, 1e-4);
}

#[test]
fn a_crowd_on_one_spot_is_refused_in_bounded_memory_and_nothing_changes() {
    for (count, what) in [(600, "manifolds"), (10_000, "pairs of bodies")] {
        let (mut world, bead) = (earth(1.0), ball(0.5, 1.0));
        (0..count).for_each(|_| {
            _ = Thing::add(&mut world, BodyDef::new(BodyKind::Dynamic), bead.clone())
        });
        let (hash, mut result) = (world.exact_hash(), None);
        let peak_bytes = allocation_counter::measure(|| result = world.step().err()).bytes_max;
        assert!(
            matches!(result, Some(Error::Crowded { what: found, .. }) if found == what),
            "{result:?}"
        );
        assert!(peak_bytes < 200 << 20 && world.exact_hash() == hash, "{peak_bytes}");
    }
}

#[test]
fn a_body_goes_the_same_way_whichever_others_share_its_lanes() {
    let tumble = |others: u8| {
        let mut world = earth(1.0);
        slab(&mut world, Surface::default());
        let things = Vec::from_iter((0..=others).map(f32::from).flat_map(|at| {
            [0.8, 2.0].map(|y| {
                let pose = Pose::from_parts(
                    Vec3::new(6.0 * at - 18.0, y, 0.1 * y),
                    Quat::from_scaled_axis(Vec3::new(y, at, 0.3)),
                );
                Thing::add(
                    &mut world,
                    restless(Vec3::ZERO).with_pose(pose),
                    cuboid([0.9, 0.6, 0.7], 1.0 + at),
                )
            })
        }));
        run(&mut world, 3 * FRAMES_PER_SECOND);
        things[1].pose(&world)
    };
    assert_eq!(tumble(0), tumble(6));
}
