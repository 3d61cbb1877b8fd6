//! The character mover. Each walk checks every frame for sinking, and most for sticking and jitter.

use std::f32::consts::TAU;

use physics_core::*;

use crate::stage::*;

const MINUTE: u32 = 60 * FRAMES_PER_SECOND;
const SKIN_M: f32 = 0.01;
const MILLIMETRE: f32 = 0.001;

/// A person of 1.8 m, who falls as a game would have it.
struct Walker {
    thing: Thing,
    shape: Shape,
    rise_mps: f32,
    last: Option<CharacterMove>,
}

fn shapes() -> [Shape; 3] {
    [Shape::capsule(0.3, 1.2), Shape::cylinder(0.3, 1.8), Shape::cuboid(Vec3::new(0.6, 1.8, 0.6))]
        .map(Result::unwrap)
}

impl Walker {
    fn new(world: &mut World, shape: &Shape, feet: [f32; 3]) -> Self {
        let centre = Vec3::from(feet) + Vec3::Y * (0.9 + SKIN_M);
        let thing = Thing::add(world, kinematic(centre.into()), ColliderDef::new(shape.clone()));
        Self { thing, shape: shape.clone(), rise_mps: 0.0, last: None }
    }

    fn capsule(world: &mut World, feet: [f32; 3]) -> Self {
        Self::new(world, &shapes()[0], feet)
    }

    fn feet(&self, world: &World) -> Vec3 {
        self.thing.position(world) - Vec3::Y * (0.9 + SKIN_M)
    }

    fn stands(&self) -> bool {
        self.last.is_some_and(|moved| moved.footing.is_some())
    }

    /// One frame. Returns how far it went.
    #[track_caller]
    fn walk(&mut self, world: &mut World, velocity_mps: Vec3) -> Vec3 {
        let before = self.feet(world);
        self.rise_mps -= G * FRAME_S;
        let moved = world
            .move_character(
                self.thing.body,
                &Character::default(),
                velocity_mps + Vec3::Y * self.rise_mps,
            )
            .unwrap();
        if moved.footing.is_some() || moved.hit_ceiling {
            self.rise_mps = 0.0;
        }
        self.last = Some(moved);
        run(world, 1);
        let solid = |id, other: &Collider| id != self.thing.collider && !other.def().sensor;
        let sunk = world.overlaps(&self.shape, self.thing.pose(world), solid).unwrap();
        assert!(
            moved.is_crushed || sunk.iter().all(|overlap| overlap.depth_m < MILLIMETRE),
            "{sunk:?} at {before}"
        );
        self.feet(world) - before
    }

    #[track_caller]
    fn walk_for(&mut self, world: &mut World, velocity_mps: Vec3, frames: u32) -> Vec3 {
        (0..frames).map(|_| self.walk(world, velocity_mps)).sum()
    }
}

fn block(world: &mut World, low: [f32; 3], high: [f32; 3]) -> Thing {
    let (low, high) = (Vec3::from(low), Vec3::from(high));
    Thing::add(world, fixed().at((low + high) / 2.0), cuboid((high - low).into(), 1.0))
}

/// A strip along Z, 8 m wide, that follows an outline of X and Y. It faces up, or towards −X where that rises.
fn strip(world: &mut World, outline: &[[f32; 2]]) {
    let vertices = outline.iter().flat_map(|&[x, y]| [-4.0, 0.3, 4.0].map(|z| Vec3::new(x, y, z)));
    let firsts = (0..outline.len() as u32 - 1).flat_map(|at| [3 * at, 3 * at + 1]);
    let triangles = firsts.flat_map(|a| [[a, a + 1, a + 4], [a, a + 4, a + 3]]);
    Thing::add(
        world,
        fixed(),
        ColliderDef::new(Shape::mesh(vertices.collect(), triangles.collect()).unwrap()),
    );
}

/// Twelve steps of 18 by 28 cm, up from the origin along X to a landing.
fn stairs(world: &mut World, is_mesh: bool) {
    let steps = (0..12_u8).map(f32::from).map(|step| [0.28 * step, 0.18 * step]);
    if is_mesh {
        let corners = steps.flat_map(|[x, y]| [[x, y], [x, y + 0.18]]);
        return strip(
            world,
            &Vec::from_iter([[-9.0, 0.0]].into_iter().chain(corners).chain([[20.0, 12.0 * 0.18]])),
        );
    }
    slab(world, Surface::default());
    steps.for_each(|[x, y]| _ = block(world, [x, y, -4.0], [20.0, y + 0.18, 4.0]));
}

#[test]
fn it_walks_up_and_down_stairs_for_a_minute_at_its_speed() {
    for (shape, is_mesh) in shapes().iter().flat_map(|shape| [(shape, false), (shape, true)]) {
        for velocity_mps in [Vec3::X * 0.2, Vec3::new(1.5, 0.0, 0.6), Vec3::new(7.0, 0.0, -1.0)] {
            let mut world = earth(1.0);
            stairs(&mut world, is_mesh);
            let (mut walker, mut way, mut landings) =
                (Walker::new(&mut world, shape, [-1.0, 0.0, 0.0]), 1.0, 0);
            for _ in 0..MINUTE {
                let (moved, feet) =
                    (walker.walk(&mut world, velocity_mps * way), walker.feet(&world));
                let case = format!("{:?} {is_mesh} {velocity_mps} at {feet}: {moved}", shape.def());
                assert!(
                    moved.with_y(0.0).distance(velocity_mps * way * FRAME_S) < MILLIMETRE,
                    "{case}"
                );
                assert!(moved.y * way > -MILLIMETRE && walker.stands(), "{case}");
                if (feet.x - 1.5) * way > 2.5 {
                    assert_near(feet.y, 12.0 * 0.18 * way.max(0.0), MILLIMETRE);
                    (way, landings) = (-way, landings + 1);
                }
            }
            assert!(landings >= 2);
        }
    }
}

#[test]
fn it_stands_still_anywhere_on_stairs() {
    for (is_mesh, frames) in
        [false, true].into_iter().flat_map(|is_mesh| (40..60).map(move |frames| (is_mesh, frames)))
    {
        let mut world = earth(1.0);
        stairs(&mut world, is_mesh);
        let mut walker = Walker::capsule(&mut world, [-1.0, 0.0, 0.0]);
        walker.walk_for(&mut world, Vec3::X, frames);
        assert!(
            walker.walk_for(&mut world, Vec3::ZERO, 120).length() < MILLIMETRE && walker.stands()
        );
    }
}

#[test]
fn it_climbs_a_step_of_its_height_and_none_higher() {
    for (shape, (height_m, climbs)) in shapes().iter().flat_map(|shape| {
        [(0.02, true), (0.3, true), (0.31, false), (0.5, false)].map(|case| (shape, case))
    }) {
        let mut world = earth(1.0);
        strip(&mut world, &[[-9.0, 0.0], [0.0, 0.0], [0.0, height_m], [9.0, height_m]]);
        let mut walker = Walker::new(&mut world, shape, [-1.0, 0.0, 0.0]);
        walker.walk_for(&mut world, Vec3::X * 2.0, 90);
        let expected =
            if climbs { Vec3::new(2.0, height_m, 0.0) } else { Vec3::NEG_X * (0.3 + SKIN_M) };
        assert!(
            walker.feet(&world).distance(expected) < 0.003,
            "{:?} {height_m}: {}",
            shape.def(),
            walker.feet(&world)
        );
    }
}

#[test]
fn it_walks_and_stands_on_slopes_up_to_its_limit_and_slides_off_steeper_ones() {
    for (degrees, climbs) in [(10.0_f32, true), (49.0, true), (52.0, false), (80.0, false)] {
        let (mut world, slope) = (earth(1.0), libm::tanf(degrees.to_radians()));
        strip(
            &mut world,
            &[[-9.0, 0.0], [0.0, 0.0], [1.0, slope], [2.0, 2.0 * slope], [9.0, 9.0 * slope]],
        );
        let mut walker = Walker::capsule(&mut world, [-1.0, 0.0, 0.0]);
        walker.walk_for(&mut world, Vec3::X * 2.0, 120);
        if climbs {
            assert_near(walker.feet(&world).x, 3.0, 0.01);
            assert!(walker.walk_for(&mut world, Vec3::ZERO, 120).length() < MILLIMETRE);
            for _ in 0..20 {
                assert!(
                    walker.walk(&mut world, Vec3::NEG_X * 6.0).distance(Vec3::new(
                        -0.1,
                        -0.1 * slope,
                        0.0
                    )) < MILLIMETRE
                        && walker.stands()
                );
            }
        } else {
            assert!(
                walker.feet(&world).y < MILLIMETRE
                    && walker.walk(&mut world, Vec3::X * 2.0).length() < MILLIMETRE,
                "{degrees}"
            );
            world
                .set_pose(
                    walker.thing.body,
                    Pose::from_translation(Vec3::new(0.5, 5.0 + slope, 0.0)),
                )
                .unwrap();
            walker.walk_for(&mut world, Vec3::ZERO, 240);
            assert!(walker.feet(&world).y < MILLIMETRE && walker.stands(), "{degrees}");
        }
    }
}

#[test]
fn it_slides_along_a_wall_for_a_minute_without_a_catch() {
    for (shape, is_mesh) in shapes().iter().flat_map(|shape| [(shape, false), (shape, true)]) {
        let mut world = earth(1.0);
        floor(&mut world, Surface::default());
        if is_mesh {
            let upright = Pose::from_parts(
                Vec3::new(0.0, 1.0, 0.0),
                Quat::from_rotation_z(90f32.to_radians()),
            );
            Thing::add(
                &mut world,
                fixed().with_pose(upright),
                ColliderDef::new(tiles([10, 100], 0.4)),
            );
        } else {
            (-20..20_i8)
                .map(f32::from)
                .for_each(|z| _ = block(&mut world, [0.0, 0.0, z], [1.0, 3.0, z + 1.0]));
        }
        let mut walker = Walker::new(&mut world, shape, [-0.3 - SKIN_M, 0.0, -15.0]);
        for frame in 0..MINUTE {
            let along_mps = if frame / 600 % 2 == 0 { 3.0 } else { -3.0 };
            let moved = walker.walk(&mut world, Vec3::new(2.0, 0.0, along_mps));
            assert!(
                moved.distance(Vec3::Z * along_mps * FRAME_S) < MILLIMETRE,
                "{:?} {is_mesh} {frame}: {moved}",
                shape.def()
            );
        }
        // A jump beside it rises v² / 2g, less half a frame's worth.
        walker.rise_mps = 5.0;
        let heights =
            Vec::from_iter((0..70).map(|_| {
                (walker.walk(&mut world, Vec3::new(2.0, 0.0, 1.0)), walker.feet(&world).y).1
            }));
        assert_near(
            heights.iter().copied().fold(0.0, f32::max),
            25.0 / (2.0 * G) - 2.5 * FRAME_S,
            0.005,
        );
        assert_near(heights[69], 0.0, MILLIMETRE);
    }
}

#[test]
fn it_rests_in_a_corner_however_sharp_and_walks_out_again() {
    for degrees in [5.0_f32, 20.0, 45.0, 70.0] {
        let mut world = earth(1.0);
        slab(&mut world, Surface::default());
        for side in [-1.0, 1.0] {
            let turn = Pose::from_rotation(Quat::from_rotation_y(side * degrees.to_radians()));
            Thing::add(
                &mut world,
                fixed().with_pose(turn),
                cuboid([30.0, 6.0, 1.0], 1.0).at(Vec3::Z * side * 0.5),
            );
        }
        let mut walker = Walker::capsule(&mut world, [-9.0, 0.0, 0.1]);
        walker.walk_for(&mut world, Vec3::new(4.0, 0.0, 0.2), 200);
        assert_near(
            walker.feet(&world).x,
            -(0.3 + SKIN_M) / libm::sinf(degrees.to_radians()),
            0.01,
        );
        (0..60).for_each(|_| {
            assert!(
                walker.walk(&mut world, Vec3::new(4.0, 0.0, 0.2)).length() < MILLIMETRE,
                "{degrees}"
            )
        });
        assert_near(walker.walk_for(&mut world, Vec3::NEG_X, 60).x, -1.0, MILLIMETRE);
    }
}

#[test]
fn it_rests_before_a_doorway_that_is_too_narrow() {
    for width_m in [0.4, 0.5, 0.55, 0.6] {
        for velocity_mps in [Vec3::X * 1.5, Vec3::X * 5.0, Vec3::new(5.0, 0.0, 0.2)] {
            let mut world = earth(1.0);
            slab(&mut world, Surface::default());
            block(&mut world, [1.0, 0.0, width_m / 2.0], [1.2, 3.0, 5.0]);
            block(&mut world, [1.0, 0.0, -5.0], [1.2, 3.0, -width_m / 2.0]);
            let mut walker = Walker::capsule(&mut world, [0.0, 0.0, -0.05]);
            for frame in 0..120 {
                let moved = walker.walk(&mut world, velocity_mps);
                let case = format!("{width_m} {velocity_mps} at {frame}: {moved}");
                assert!(moved.x > -MILLIMETRE, "{case}");
                assert!(frame < 90 || moved.length() < MILLIMETRE, "{case}");
            }
            assert!(walker.feet(&world).x < 1.0);
        }
    }
}

#[test]
fn a_pebble_under_its_foot_does_not_fling_it() {
    for pebble in [ball(0.025, 1.0), ball(0.075, 1.0), cuboid([0.15; 3], 1.0)] {
        for place in (0..10_u8).map(f32::from) {
            let mut world = earth(1.0);
            slab(&mut world, Surface::default());
            let start = [1.0 + 0.014 * place, 0.075, 0.024 * place];
            Thing::add(&mut world, dynamic(start, [0.0; 3]), pebble.clone());
            let walker = Walker::capsule(&mut world, [0.0; 3]).thing;
            for _ in 0..120 {
                let asked_mps = Vec3::new(2.0, -1.0, 0.0);
                world.move_character(walker.body, &Character::default(), asked_mps).unwrap();
                run(&mut world, 1);
                assert!(walker.velocity(&world).with_y(0.0).length() < 3.0, "{place}");
            }
        }
    }
}

#[test]
fn a_jump_from_a_moving_platform_comes_down_on_the_same_spot() {
    for platform_mps in [Vec3::X * 3.0, Vec3::Y * 8.0, Vec3::new(0.0, -5.0, 2.0)] {
        let mut world = earth(1.0);
        let platform = Thing::add(
            &mut world,
            kinematic([0.0; 3]).with_velocity(Velocity::linear(platform_mps)),
            cuboid([8.0, 0.2, 8.0], 1.0).at(Vec3::NEG_Y * 0.1),
        );
        let mut walker = Walker::capsule(&mut world, [0.0; 3]);
        walker.walk(&mut world, Vec3::ZERO);
        walker.rise_mps = 4.0;
        walker.walk(&mut world, Vec3::ZERO);
        let launch_mps = walker.last.unwrap().launch_mps;
        assert!(launch_mps.distance(platform_mps) < 0.01, "{launch_mps}");
        let aloft = (0..120)
            .take_while(|_| (walker.walk(&mut world, launch_mps), !walker.stands()).1)
            .count();
        assert_near(aloft as f32 * FRAME_S, 2.0 * 4.0 / G, 3.0 * FRAME_S);
        let aboard = walker.feet(&world) - platform.position(&world);
        assert!(aboard.length() < MILLIMETRE, "{platform_mps}: {aboard}");
    }
}

#[test]
fn it_does_not_creep_on_a_deck_that_rocks() {
    let mut world = earth(1.0);
    let deck = Thing::add(
        &mut world,
        kinematic([0.0; 3]),
        cuboid([8.0, 0.2, 8.0], 1.0).at(Vec3::NEG_Y * 0.1),
    );
    let mut walker = Walker::capsule(&mut world, [2.0, 0.0, 0.0]);
    for frame in 1..=MINUTE {
        let roll_rad = 0.2 * libm::sinf(TAU * frame as f32 / 180.0);
        world.set_target(deck.body, Pose::from_rotation(Quat::from_rotation_z(roll_rad))).unwrap();
        walker.walk(&mut world, Vec3::ZERO);
    }
    assert!(walker.feet(&world).distance(Vec3::X * 2.0) < 0.01, "{}", walker.feet(&world));
}

#[test]
fn it_stands_and_walks_in_a_gully_between_steep_slopes() {
    let mut world = earth(1.0);
    strip(&mut world, &[[-2.0, 4.0], [0.0, 0.0], [2.0, 4.0]]);
    let mut walker = Walker::capsule(&mut world, [0.5, 3.0, -3.0]);
    walker.walk_for(&mut world, Vec3::ZERO, 120);
    assert!(
        walker.walk_for(&mut world, Vec3::Z * 2.0, 120).distance(Vec3::Z * 4.0) < MILLIMETRE
            && walker.stands()
    );
}

#[test]
fn it_rides_a_lift_for_a_minute_while_it_paces_about() {
    for shape in shapes() {
        let mut world = earth(1.0);
        let lift = Thing::add(
            &mut world,
            kinematic([0.0; 3]),
            cuboid([4.0, 0.2, 4.0], 1.0).at(Vec3::NEG_Y * 0.1),
        );
        let (mut walker, mut expected) = (Walker::new(&mut world, &shape, [0.0; 3]), Vec3::ZERO);
        for frame in 0..MINUTE {
            // It starts and stops dead, and falls faster than a stone would.
            let speed =
                [Vec3::Y * 3.0, Vec3::ZERO, Vec3::new(2.0, -12.0, 0.0), Vec3::new(-2.0, 9.0, 0.0)]
                    [frame as usize / 70 % 4];
            let pace = Vec3::Z * if frame / 60 % 2 == 0 { 1.0 } else { -1.0 };
            world
                .set_target(
                    lift.body,
                    Pose::from_translation(lift.position(&world) + speed * FRAME_S),
                )
                .unwrap();
            walker.walk(&mut world, pace);
            expected += pace * FRAME_S;
            let aboard = walker.feet(&world) - lift.position(&world);
            assert!(aboard.distance(expected) < MILLIMETRE && walker.stands(), "{frame}: {aboard}");
        }
    }
}

#[test]
fn it_goes_round_with_a_turntable_and_faces_the_same_way_on_it() {
    let mut world = earth(1.0);
    let disc = ColliderDef::new(Shape::cylinder(5.0, 0.2).unwrap()).at(Vec3::NEG_Y * 0.1);
    let table = Thing::add(
        &mut world,
        kinematic([0.0; 3]).with_velocity(Velocity::angular(Vec3::Y * 1.5)),
        disc,
    );
    let mut walker = Walker::capsule(&mut world, [3.0, 0.0, 0.0]);
    walker.walk_for(&mut world, Vec3::ZERO, 600);
    let aboard = table.pose(&world).inv_mul(&walker.thing.pose(&world));
    assert!(
        aboard.translation.distance(Vec3::new(3.0, 0.9 + SKIN_M, 0.0)) < MILLIMETRE
            && aboard.rotation.y.abs() < 1e-3,
        "{aboard:?}"
    );
    assert_near(walker.last.unwrap().footing.unwrap().velocity_mps.length(), 4.5, 0.02);
}

#[test]
fn only_what_it_stands_on_carries_it() {
    let mut world = earth(1.0);
    block(&mut world, [-9.0, -1.0, -9.0], [0.1, 0.0, 9.0]);
    let sliding = |at: [f32; 3]| kinematic(at).with_velocity(Velocity::linear(Vec3::Z * 2.0));
    Thing::add(&mut world, sliding([1.1, -0.5, 0.0]), cuboid([2.0, 1.0, 30.0], 1.0));
    Thing::add(&mut world, sliding([0.8 + SKIN_M, 1.0, 0.0]), cuboid([1.0, 1.0, 30.0], 1.0));
    Thing::add(&mut world, sliding([0.0, 2.3 + 2.0 * SKIN_M, 0.0]), cuboid([1.0, 1.0, 30.0], 1.0));
    Thing::add(&mut world, dynamic([-2.0, 0.5, 0.0], [4.0, 0.0, 0.0]), ball(0.5, 500.0));
    let mut walker = Walker::capsule(&mut world, [0.0; 3]);
    assert!(walker.walk_for(&mut world, Vec3::ZERO, 120).length() < MILLIMETRE);
}

#[test]
fn it_rides_a_dynamic_raft() {
    let (mut world, ice) = (earth(1.0), Surface::new(0.0, 0.0));
    slab(&mut world, ice);
    let raft = Thing::add(
        &mut world,
        dynamic([0.0, 0.25, 0.0], [2.0, 0.0, 0.0]),
        cuboid([2.0, 0.5, 2.0], 50.0).with_surface(ice),
    );
    let mut walker = Walker::capsule(&mut world, [0.0, 0.5, 0.0]);
    walker.walk_for(&mut world, Vec3::ZERO, 180);
    assert!(
        walker.feet(&world).distance(Vec3::new(6.0, 0.5, 0.0)) < MILLIMETRE
            && raft.position(&world).x > 5.999
    );
}

#[test]
fn a_moving_wall_pushes_it_and_cannot_push_it_through_another() {
    for speed_mps in [1.0, 15.0] {
        let mut world = earth(1.0);
        strip(&mut world, &[[-9.0, 0.0], [3.0, 0.0], [3.0, 4.0]]);
        let ram = Thing::add(
            &mut world,
            kinematic([-1.0, 1.5, 0.0]).with_velocity(Velocity::linear(Vec3::X * speed_mps)),
            cuboid([0.1, 3.0, 8.0], 1.0),
        );
        let (mut walker, mut was_crushed) = (Walker::capsule(&mut world, [0.0; 3]), false);
        while ram.position(&world).x < 5.0 {
            walker.walk(&mut world, Vec3::ZERO);
            was_crushed |= walker.last.unwrap().is_crushed;
            let (own, other) = (walker.feet(&world).x, ram.position(&world).x);
            assert!(
                own < 2.7
                    && (was_crushed || (own - (other + 0.35 + SKIN_M).max(0.0)).abs() < MILLIMETRE),
                "{speed_mps}: {own} {other}"
            );
        }
        assert!(was_crushed);
    }
}

#[test]
fn it_pushes_a_crate_at_its_pace_unless_friction_is_more_than_its_force() {
    // Friction takes a frame's worth off the speed that each push gives.
    let paced_m = 3.0 * (1.0 - 0.5 * G * FRAME_S);
    for (mass_kg, expected_m) in [(0.5, paced_m), (30.0, paced_m), (110.0, 0.0)] {
        let mut world = earth(1.0);
        slab(&mut world, Surface::default());
        let cube = Thing::add(
            &mut world,
            dynamic([0.8 + SKIN_M, 0.5, 0.0], [0.0; 3]),
            cuboid([1.0; 3], mass_kg),
        );
        let mut walker = Walker::capsule(&mut world, [0.0; 3]);
        assert_near(
            walker.walk_for(&mut world, Vec3::X, 180).x,
            expected_m,
            (0.02 * expected_m).max(MILLIMETRE),
        );
        assert_near(cube.position(&world).y, 0.5, MILLIMETRE);
    }
}

#[test]
fn nothing_thin_is_passed_at_any_speed_and_a_ceiling_stops_a_jump() {
    let mut world = earth(1.0);
    strip(&mut world, &[[-9.0, 0.0], [3.0, 0.0], [3.0, 2.5], [-9.0, 2.5]]);
    let mut walker = Walker::capsule(&mut world, [0.0; 3]);
    walker.walk(&mut world, Vec3::X * 900.0);
    walker.rise_mps = 500.0;
    walker.walk(&mut world, Vec3::ZERO);
    assert!(
        walker.feet(&world).distance(Vec3::new(2.7 - SKIN_M, 0.7 - 2.0 * SKIN_M, 0.0)) < MILLIMETRE
            && walker.last.unwrap().hit_ceiling
    );
    walker.rise_mps = -900.0;
    walker.walk(&mut world, Vec3::ZERO);
    assert_near(walker.feet(&world).y, 0.0, MILLIMETRE);
}

#[test]
fn it_falls_off_a_ledge_that_is_deeper_than_its_snap() {
    for (depth_m, falls) in [(0.25, false), (2.0, true)] {
        let mut world = earth(1.0);
        strip(&mut world, &[[-9.0, 0.0], [0.0, 0.0], [0.0, -depth_m], [9.0, -depth_m]]);
        let mut walker = Walker::capsule(&mut world, [-1.0, 0.0, 0.0]);
        let aloft = (0..120)
            .filter(|_| (walker.walk(&mut world, Vec3::X * 3.0), !walker.stands()).1)
            .count();
        assert_eq!(aloft > 0, falls);
        assert!(
            walker.feet(&world).distance(Vec3::new(5.0, -depth_m, 0.0)) < 0.01,
            "{}",
            walker.feet(&world)
        );
    }
}

#[test]
fn two_characters_block_each_other_and_one_that_starts_in_the_floor_comes_out() {
    let mut world = earth(1.0);
    slab(&mut world, Surface::default());
    let mut pair = [-2.0, 2.0].map(|x| Walker::capsule(&mut world, [x, -0.2, 0.0]));
    for _ in 0..120 {
        world
            .move_character(pair[1].thing.body, &Character::default(), Vec3::new(-3.0, -1.0, 0.0))
            .unwrap();
        pair[0].walk(&mut world, Vec3::X * 3.0);
    }
    let [first, second] = pair.map(|walker| walker.feet(&world));
    assert!(
        (second - first).distance(Vec3::X * (0.6 + SKIN_M)) < MILLIMETRE
            && first.length() < 0.4
            && first.y.abs() < MILLIMETRE,
        "{first} {second}"
    );
}

#[test]
fn what_cannot_be_a_character_is_refused() {
    let mut world = earth(1.0);
    let (ground, bare) =
        (slab(&mut world, Surface::default()), world.add_body(kinematic([0.0; 3])).unwrap());
    let (walker, mut skinless) =
        (Walker::capsule(&mut world, [0.0; 3]).thing, Character::default());
    skinless.skin_m = 0.0;
    let before = world.exact_hash();
    let mut refusal = |body, character, velocity_mps| {
        world.move_character(body, &character, velocity_mps).unwrap_err()
    };
    assert!(matches!(
        refusal(ground.body, Character::default(), Vec3::X),
        Error::WrongBodyKind { .. }
    ));
    assert_eq!(refusal(bare, Character::default(), Vec3::X), Error::BadCharacter(bare));
    assert!(matches!(refusal(walker.body, skinless, Vec3::X), Error::OutOfRange { .. }));
    assert!(matches!(
        refusal(walker.body, Character::default(), Vec3::NAN),
        Error::NotFinite { .. }
    ));
    assert_eq!(world.exact_hash(), before);
}
