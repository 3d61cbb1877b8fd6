//! Seeded random scenes that are not chaotic, run in both worlds. Ours is held to a closed form, and
//! Rapier's to ours, which shows that the scene and the formula mean what they say.

use std::f32::consts::TAU;

use physics_core::rapier3d::prelude::{
    ColliderBuilder, RigidBodyBuilder, RigidBodyHandle, SphericalJointBuilder,
};
use physics_core::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::stage::*;

/// One scene in both worlds.
struct Twins {
    ours: World,
    rapier: RapierWorld,
}

#[derive(Clone, Copy)]
struct Twin {
    ours: Thing,
    rapier: RigidBodyHandle,
}

impl Twins {
    fn new(gravity_mps2: Vec3) -> Self {
        Self {
            ours: World::new(Settings::default().with_gravity(gravity_mps2)).unwrap(),
            rapier: RapierWorld::new(RapierSettings::default().with_gravity(gravity_mps2)).unwrap(),
        }
    }

    /// Level ground, on which gravity leans towards `downhill`.
    fn on_slope(slope_rad: f32, downhill: Vec3, friction: f32, is_mesh: bool) -> Self {
        let (sin, cos) = libm::sincosf(slope_rad);
        let mut twins = Self::new((downhill * sin - Vec3::Y * cos) * G);
        let (body, ground) = match is_mesh {
            true => (fixed(), ColliderDef::new(tiles([20, 20], 2.0)).with_mass(Mass::Kg(0.0))),
            false => (fixed().at(Vec3::NEG_Y * 0.5), cuboid([40.0, 1.0, 40.0], 1.0)),
        };
        twins.add(body, ground.with_surface(Surface::new(friction, 0.0)));
        twins
    }

    fn add(&mut self, body: BodyDef, collider: ColliderDef) -> Twin {
        let their_body = match body.kind {
            BodyKind::Fixed => RigidBodyBuilder::fixed(),
            _ => RigidBodyBuilder::dynamic().can_sleep(false),
        };
        let their_body = their_body
            .pose(body.pose)
            .linvel(body.velocity.linear_mps)
            .angvel(body.velocity.angular_rad_s);
        let their_collider = ColliderBuilder::new(collider.shape.parry().clone())
            .friction(collider.surface.friction)
            .restitution(collider.surface.restitution);
        let Mass::Kg(mass_kg) = collider.mass else { panic!("give it a mass") };
        let rapier = self.rapier.insert(their_body, their_collider.mass(mass_kg)).0;
        Twin { ours: Thing::add(&mut self.ours, body, collider), rapier }
    }

    fn run(&mut self, frames: u32) {
        run(&mut self.ours, frames);
        (0..frames).for_each(|_| self.rapier.step().unwrap());
    }

    fn positions(&self, twin: Twin) -> [Vec3; 2] {
        [twin.ours.position(&self.ours), self.rapier.bodies[twin.rapier].translation()]
    }

    fn velocities(&self, twin: Twin) -> [Vec3; 2] {
        [twin.ours.velocity(&self.ours), self.rapier.bodies[twin.rapier].linvel()]
    }
}

#[track_caller]
fn check(found: [Vec3; 2], expected: Vec3, scale: f32) {
    check_with(found, expected, scale, 0.03);
}

/// Ours must be within 0.5% of `scale` of the closed form, and Rapier's within a share of it of ours.
#[track_caller]
fn check_with([ours, rapier]: [Vec3; 2], expected: Vec3, scale: f32, peer_share: f32) {
    assert!(ours.distance(expected) <= 0.005 * scale, "ours is {ours}, and not {expected}");
    assert!(ours.distance(rapier) <= peer_share * scale, "ours is {ours}, and Rapier's {rapier}");
}

fn level(heading_rad: f32) -> Vec3 {
    Quat::from_rotation_y(heading_rad) * Vec3::X
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 32,
        rng_seed: RngSeed::Fixed(14),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_spinning_box_flies_on_a_parabola(
        velocity in prop::array::uniform3(-20.0..20.0_f32),
        spin in prop::array::uniform3(-5.0..5.0_f32),
        size_m in prop::array::uniform3(0.2..2.0_f32),
    ) {
        let (mut twins, linear_mps) = (Twins::new(Vec3::NEG_Y * G), Vec3::from(velocity));
        let thrown = Velocity { linear_mps, angular_rad_s: spin.into() };
        let thrown = twins.add(BodyDef::new(BodyKind::Dynamic).with_velocity(thrown), cuboid(size_m, 1.0));
        twins.run(FRAMES_PER_SECOND);
        check(twins.positions(thrown), linear_mps - Vec3::Y * G / 2.0, 1.0);
    }

    #[test]
    fn a_slab_slides_down_a_slope_or_stays(
        slope_rad in 0.1..0.7_f32,
        friction in 0.05..0.8_f32,
        heading_rad in 0.0..TAU,
        mass_kg in 0.1..1000.0_f32,
        is_mesh: bool,
    ) {
        let downhill = level(heading_rad);
        let mut twins = Twins::on_slope(slope_rad, downhill, friction, is_mesh);
        let slab = cuboid([1.0, 0.2, 1.4], mass_kg).with_surface(Surface::new(friction, 0.0));
        let slab = twins.add(dynamic([0.0, 0.1, 0.0], [0.0; 3]), slab);
        twins.run(FRAMES_PER_SECOND);
        let (sin, cos) = libm::sincosf(slope_rad);
        check(twins.velocities(slab), downhill * G * (sin - friction * cos).max(0.0), G * sin);
    }

    #[test]
    fn a_ball_or_a_cylinder_rolls_down_a_slope(
        slope_rad in 0.1..0.6_f32,
        heading_rad in 0.0..TAU,
        radius_m in 0.2..1.0_f32,
        is_ball: bool,
        is_mesh: bool,
    ) {
        let downhill = level(heading_rad);
        let mut twins = Twins::on_slope(slope_rad, downhill, 1.0, is_mesh);
        let (shape, inertia_share) =
            if is_ball { (Shape::ball(radius_m), 0.4) } else { (Shape::cylinder(radius_m, 1.0), 0.5) };
        let lying = Pose::from_parts(Vec3::Y * radius_m, Quat::from_scaled_axis(downhill * TAU / 4.0));
        let roller = twins.add(
            BodyDef::new(BodyKind::Dynamic).with_pose(lying),
            ColliderDef::new(shape.unwrap()).with_mass(Mass::Kg(5.0)).with_surface(Surface::new(1.0, 0.0)),
        );
        twins.run(FRAMES_PER_SECOND);
        let speed_mps = G * libm::sinf(slope_rad) / (1.0 + inertia_share);
        // Rapier's round shapes bob as they roll.
        check_with(twins.velocities(roller), downhill * speed_mps, speed_mps, 0.1);
    }

    #[test]
    fn two_balls_that_meet_head_on_part_by_their_restitution(
        mass_kg in 0.1..10.0_f32,
        speed_mps in 2.0..10.0_f32,
        restitution in 0.0..1.0_f32,
        heading_rad in 0.0..TAU,
    ) {
        let (mut twins, way) = (Twins::new(Vec3::ZERO), level(heading_rad));
        let surface = Surface::new(0.5, restitution);
        let struck = twins.add(dynamic([0.0; 3], [0.0; 3]), ball(0.5, 1.0).with_surface(surface));
        let striker = dynamic((-way).into(), (way * speed_mps).into());
        let striker = twins.add(striker, ball(0.5, mass_kg).with_surface(surface));
        twins.run(10);
        let passed_on = way * speed_mps * (1.0 + restitution) / (mass_kg + 1.0);
        check(twins.velocities(struck), passed_on * mass_kg, speed_mps);
        check(twins.velocities(striker), way * speed_mps - passed_on, speed_mps);
    }

    #[test]
    fn a_pendulum_swings_with_its_period(
        length_m in 0.5..4.0_f32,
        radius_m in 0.05..0.3_f32,
        heading_rad in 0.0..TAU,
        frames in 30..120_u32,
    ) {
        const SWING_RAD: f32 = 0.05;
        let (mut twins, way) = (Twins::new(Vec3::NEG_Y * G), level(heading_rad));
        let stand = twins.add(fixed(), ball(0.01, 1.0));
        let hanging = |angle_rad: f32| {
            Pose::from_rotation(Quat::from_scaled_axis(way.cross(Vec3::Y) * angle_rad))
                * Pose::from_translation(Vec3::NEG_Y * length_m)
        };
        let bob = BodyDef::new(BodyKind::Dynamic).with_pose(hanging(SWING_RAD));
        let (bob, eye) = (twins.add(bob, ball(radius_m, 1.0)), Vec3::Y * length_m);
        let ends = [(stand.ours.body, Pose::IDENTITY), (bob.ours.body, Pose::from_translation(eye))];
        twins.ours.add_joint(JointDef::new(JointKind::Spherical, ends[0], ends[1])).unwrap();
        let joint = SphericalJointBuilder::new().local_anchor2(eye);
        twins.rapier.insert_impulse_joint(stand.rapier, bob.rapier, joint);
        twins.run(frames);
        let rad_s = (G * length_m / (length_m * length_m + 0.4 * radius_m * radius_m)).sqrt();
        let angle_rad = SWING_RAD * libm::cosf(rad_s * frames as f32 * FRAME_S);
        check(twins.positions(bob), hanging(angle_rad).translation, SWING_RAD * length_m);
    }
}
