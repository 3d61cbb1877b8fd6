//! Things that roll and slide on imported tracks, in both layouts.

use physics_core::*;
use track_collision::*;

use crate::meshes::*;

const LAYOUTS: [Layout; 2] = [Layout::PerGroup, Layout::PerPiece];

#[derive(Clone)]
struct Stage {
    world: World,
    track: Track,
    placed: PlacedTrack,
    mover: BodyId,
}

impl Stage {
    fn new(
        nodes: &[MeshNode],
        layout: Layout,
        shape: &ColliderDef,
        position: [f32; 3],
        velocity: [f32; 3],
    ) -> Self {
        let track = TrackSource::new(nodes.into())
            .import(&Options::default().with_layout(layout))
            .unwrap()
            .track;
        let mut world = World::new(Settings::default().with_length_unit(0.1)).unwrap();
        let placed = track.add_to(&mut world).unwrap();
        let body = BodyDef::new(BodyKind::Dynamic)
            .at(position.into())
            .with_velocity(Velocity::linear(velocity.into()));
        let mover = world.add_body(body).unwrap();
        world.add_collider(mover, shape.clone()).unwrap();
        Self { world, track, placed, mover }
    }

    /// Steps, and returns the mover's position and velocity.
    fn step(&mut self) -> (Vec3, Vec3) {
        self.world.step().unwrap();
        let body = self.world.body(self.mover).unwrap();
        (body.pose().translation, body.velocity().linear_mps)
    }
}

fn ball() -> ColliderDef {
    ColliderDef::new(Shape::ball(0.02).unwrap())
}

fn tyre() -> ColliderDef {
    WheelDef::round(0.016, 0.012).unwrap().collider
}

#[test]
fn balls_roll_straight_down_a_ramp_of_three_quads() {
    let mut ramp = grid("ramp", [-1.0, -12.0], [1, 3], [2.0, 4.0]);
    ramp.vertices.iter_mut().for_each(|vertex| vertex[1] = 0.3 * vertex[2]);
    for (layout, x) in
        LAYOUTS.into_iter().flat_map(|layout| [-0.7, 0.0, 0.01, 0.6].map(|x| (layout, x)))
    {
        let mut stage = Stage::new(&[ramp.clone()], layout, &ball(), [x, -0.009, -0.1], [0.0; 3]);
        let positions = Vec::from_iter((0..200).map(|_| stage.step().0));
        assert!(
            positions[199].z < -9.0
                && positions.iter().all(|position| (position.x - x).abs() < 0.001)
        );
    }
}

#[test]
fn a_ball_rolls_along_an_open_ribbon_and_falls_freely_off_its_end() {
    for layout in LAYOUTS {
        let ribbon = [grid("ribbon", [-0.1, -10.0], [1, 40], [0.2, 0.25])];
        let mut stage = Stage::new(&ribbon, layout, &ball(), [0.0, 0.02, -0.3], [0.0, 0.0, -7.0]);
        let frames = Vec::from_iter((0..150).map(|_| stage.step()));
        let (on, off) =
            frames.split_at(frames.iter().position(|(position, _)| position.z < -10.0).unwrap());
        for (position, velocity) in on {
            assert!(
                (position.y - 0.02).abs() < 5e-5 && velocity.y.abs() < 0.003,
                "{position}, {velocity}"
            );
        }
        for pair in off.windows(2) {
            assert!(pair[1].1.distance(pair[0].1 + Vec3::NEG_Y * 9.81 * FRAME_S) < 1e-3);
            assert!((pair[0].1.z + 5.0).abs() < 0.02 && pair[0].1.y <= 0.0);
        }
    }
}

#[test]
fn a_tyre_on_strips_is_held_from_directly_below_at_every_millimetre() {
    let strips = [grid("strips", [-2.0, -9.0], [1, 4], [4.0, 0.5])];
    for layout in LAYOUTS {
        let start = Stage::new(&strips, layout, &tyre(), [0.0; 3], [0.0; 3]);
        for millimetre in -8550..-7450_i16 {
            let (mut stage, axle) =
                (start.clone(), Vec3::new(0.0, 0.0159, f32::from(millimetre) / 1e3));
            stage.world.set_pose(stage.mover, Pose::from_translation(axle)).unwrap();
            let (position, _) = stage.step();
            let [contact] = stage.world.contacts() else { panic!("{:?}", stage.world.contacts()) };
            assert!(
                contact.point.distance(axle.with_y(-0.0001)) < 0.001 && contact.normal == Vec3::Y
            );
            assert!((0.0159..0.016).contains(&position.y));
        }
    }
}

/// A tyre's highest lift and greatest impulse, rolling 7 m over some ground.
fn roughness(nodes: &[MeshNode], layout: Layout) -> [f32; 2] {
    let mut stage = Stage::new(nodes, layout, &tyre(), [0.0, 0.016, -2.0], [0.0, 0.0, -6.0]);
    (0..100).fold([0.0; 2], |[lift_m, impulse_ns], _| {
        let height_m = stage.step().0.y - 0.016;
        [
            height_m.max(lift_m),
            stage
                .world
                .contacts()
                .iter()
                .map(|contact| contact.normal_impulse_ns)
                .sum::<f32>()
                .max(impulse_ns),
        ]
    })
}

#[test]
fn no_joint_between_strips_nodes_or_materials_is_rougher_than_a_slab() {
    let slab = |z: f64, length_m: f64| {
        block("slab", [-1.0 - 0.1 * z.abs(), -0.1, z - length_m], [1.0, 0.0, z])
    };
    let tile = |at: u8| {
        grid("tile", [-1.0 - 0.01 * f64::from(at), -f64::from(at) - 1.0], [1, 1], [2.0, 1.1])
    };
    let grounds = [
        vec![grid("strips", [-2.0, -12.0], [1, 24], [4.0, 0.5])],
        (0..12).map(|at| slab(-f64::from(at), 1.0)).collect(),
        (0..12).map(|at| tile(at).with_material(["steel", "wood"][usize::from(at % 2)])).collect(),
    ];
    let [slab_lift_m, slab_ns] = roughness(&[slab(0.0, 12.0)], Layout::PerGroup);
    for (ground, layout) in grounds.iter().flat_map(|ground| LAYOUTS.map(|layout| (ground, layout)))
    {
        let [lift_m, impulse_ns] = roughness(ground, layout);
        assert!(
            lift_m <= slab_lift_m + 1e-6 && impulse_ns <= 1.02 * slab_ns,
            "{}: {lift_m}, {impulse_ns}",
            ground[0].name
        );
    }
}

#[test]
fn a_wall_of_no_thickness_stops_things_from_both_sides() {
    let mut sheet = grid("sheet", [-1.0, -1.0], [2, 2], [1.0, 1.0]);
    sheet.vertices.iter_mut().for_each(|vertex| vertex.swap(1, 2));
    for side in [-1.0, 1.0] {
        let mut stage = Stage::new(
            &[sheet.clone()],
            Layout::PerGroup,
            &tyre(),
            [0.3, 0.5, side],
            [0.0, 0.0, -30.0 * side],
        );
        assert!((0..10).all(|_| stage.step().0.z * side > 0.0));
    }
}

/// Each event's frame, material and energy.
fn events(
    mut stage: Stage,
    frames: u32,
    mut between: impl FnMut(&mut Stage, &mut TouchTracker<u8>),
) -> Vec<(u32, String, f32)> {
    let mut tracker = TouchTracker::default();
    let frames = (1..=frames).flat_map(|frame| {
        between(&mut stage, &mut tracker);
        stage.step();
        let events =
            tracker.update(&stage.world, (&stage.track, &stage.placed), |_| Some(0)).unwrap();
        events.into_iter().map(move |event| (frame, event.key.material, event.impact_energy_j))
    });
    frames.collect()
}

#[test]
fn events_tell_of_each_key_once_and_are_silent_across_seams() {
    let ground = [
        grid("near", [-1.0, -20.0], [2, 20], [1.0, 1.0]),
        grid("far", [-1.0, -40.0], [2, 20], [1.0, 1.0]).with_material("dirt"),
    ];
    let mut puck =
        ColliderDef::new(Shape::cuboid(Vec3::splat(0.04)).unwrap()).with_mass(Mass::Kg(0.2));
    puck.surface = Surface::new(0.0, 0.0);
    (puck.surface.friction_rule, puck.surface.restitution_rule) = (Combine::Min, Combine::Min);
    for layout in LAYOUTS {
        let stage = Stage::new(&ground, layout, &puck, [0.0, 0.021, -1.0], [0.0, -3.0, -12.0]);
        let found = events(stage.clone(), 180, |_, _| {});
        let [(1, first, energy_j), (95, second, _)] = &found[..] else { panic!("{found:?}") };
        assert_eq!([first, second], ["asphalt", "dirt"]);
        assert!((energy_j - 0.5 * 0.2 * 3.0 * 3.0).abs() < 0.05);

        let rolled_back = events(stage, 180, |stage, tracker| {
            let saved = (stage.world.clone(), tracker.clone());
            stage.world.apply_impulse(stage.mover, Vec3::Y).unwrap();
            stage.step();
            tracker.update(&stage.world, (&stage.track, &stage.placed), |_| Some(0)).unwrap();
            (stage.world, *tracker) = saved;
        });
        assert_eq!(rolled_back, found);
    }
}

#[test]
fn leaving_and_landing_within_one_frame_is_an_event() {
    let mut dead = ball();
    dead.surface.restitution_rule = Combine::Min;
    let stage = Stage::new(
        &[grid("floor", [-1.0; 2], [1, 1], [2.0; 2])],
        Layout::PerGroup,
        &dead,
        [0.1, 0.02, 0.3],
        [0.0; 3],
    );
    let found = events(stage, 20, |stage, _| {
        if stage.world.frame() == Frame(10) {
            // It falls 1 mm in 14 ms.
            stage
                .world
                .set_pose(stage.mover, Pose::from_translation(Vec3::new(0.1, 0.021, 0.3)))
                .unwrap();
        }
    });
    assert_eq!(Vec::from_iter(found.iter().map(|event| event.0)), [1, 11]);
}
