//! A plain Rapier world.

use std::sync::Mutex;

use physics_core::parry3d::utils::Array2;
use physics_core::rapier3d::prelude::*;
use physics_core::{Error, Frame, RapierSettings, RapierWorld, Vec3};

use crate::stage::{assert_near, tiles};

/// One of every kind that can be part of a moving body. Each reaches 0.25 m below its origin.
fn every_shape() -> Vec<SharedShape> {
    let (corners, faces) = Cuboid::new(Vec3::splat(0.25)).to_trimesh();
    let smaller = Vec::from_iter(corners.iter().map(|&corner| corner * 0.8));
    let flat = |y| [Vec3::new(-0.3, y, -0.3), Vec3::new(0.0, y, 0.3), Vec3::new(0.3, y, -0.3)];
    let ([a, b, c], [d, e, f]) = (flat(-0.25), flat(-0.2));
    let pair = [-0.3, 0.3]
        .map(|x| (Pose::from_translation(Vec3::X * x), SharedShape::cuboid(0.25, 0.25, 0.25)));
    vec![
        SharedShape::ball(0.25),
        SharedShape::cuboid(0.25, 0.25, 0.25),
        SharedShape::capsule_x(0.3, 0.25),
        SharedShape::cylinder(0.25, 0.3),
        SharedShape::cone(0.25, 0.3),
        SharedShape::convex_hull(&corners).unwrap(),
        SharedShape::round_cuboid(0.2, 0.2, 0.2, 0.05),
        SharedShape::round_cylinder(0.2, 0.3, 0.05),
        SharedShape::round_cone(0.2, 0.3, 0.05),
        SharedShape::round_convex_hull(&smaller, 0.05).unwrap(),
        SharedShape::round_triangle(d, e, f, 0.05),
        SharedShape::triangle(a, b, c),
        SharedShape::segment(a.with_z(0.0), c.with_z(0.0)),
        SharedShape::compound(pair.into()),
        SharedShape::voxels(
            Vec3::splat(0.25),
            &[[0, -1, 0], [-1, -1, 0], [0, -1, -1], [-1, -1, -1]].map(IVector::from),
        ),
        SharedShape::polyline(vec![a, b, c, a], None),
        SharedShape::heightfield(Array2::repeat(3, 3, -0.25), Vec3::ONE),
        SharedShape::trimesh(corners.clone(), faces.clone()).unwrap(),
        physics_core::Shape::mesh(corners, faces).unwrap().parry().clone(),
    ]
}

/// A frictionless body over a floor of half-metre tiles.
fn over_tiles(shape: SharedShape, place: Vec3, velocity: Vec3) -> (RapierWorld, RigidBodyHandle) {
    let mut world = RapierWorld::new(RapierSettings::default()).unwrap();
    world.insert_collider(
        ColliderBuilder::new(tiles([80, 8], 0.5).parry().clone()).friction(0.0),
        None,
    );
    let mass = MassProperties::new(Vec3::NEG_Y * 0.25, 10.0, Vec3::splat(0.5));
    let body = RigidBodyBuilder::dynamic().translation(place).linvel(velocity);
    let (body, _) =
        world.insert(body, ColliderBuilder::new(shape).friction(0.0).mass_properties(mass));
    (world, body)
}

fn highest_hop_m(world: &mut PhysicsWorld, body: RigidBodyHandle) -> f32 {
    let heights = (0..90).map(|_| {
        world.step();
        (world.bodies[body].translation().y - 0.25).abs()
    });
    heights.fold(0.0, f32::max)
}

#[test]
fn every_shape_slides_over_seams_without_a_hop_or_a_stop() {
    for shape in every_shape() {
        let kind = shape.shape_type();
        let (mut world, body) = over_tiles(shape, Vec3::new(-15.0, 0.247, 0.1), Vec3::X * 20.0);
        let hop_m = highest_hop_m(&mut world, body);
        let end = world.bodies[body].translation();
        assert!(
            hop_m < 0.006 && end.distance(Vec3::new(15.0, 0.25, 0.1)) < 0.02,
            "{kind:?}: {hop_m} m, {end}"
        );
    }
}

#[test]
fn without_the_dispatcher_a_box_hops() {
    let mut world = PhysicsWorld::default();
    world.insert_collider(
        ColliderBuilder::new(tiles([40, 4], 1.0).parry().clone()).friction(0.0),
        None,
    );
    let body =
        RigidBodyBuilder::dynamic().translation(Vec3::new(-15.0, 0.245, 0.1)).linvel(Vec3::X * 9.0);
    let (body, _) = world.insert(body, ColliderBuilder::cuboid(0.25, 0.25, 0.25).friction(0.0));
    assert!(highest_hop_m(&mut world, body) > 0.02);
}

#[test]
fn every_shape_that_rapier_sweeps_is_stopped_by_a_mesh() {
    use ShapeType::{HeightField, Polyline, TriMesh, Voxels};
    let is_swept = |shape: &SharedShape| {
        !matches!(shape.shape_type(), HeightField | Polyline | TriMesh | Voxels)
    };
    for shape in every_shape().into_iter().filter(is_swept) {
        let kind = shape.shape_type();
        let (mut world, body) =
            over_tiles(shape, Vec3::new(0.1, 3.0, 0.2), Vec3::new(5.0, -100.0, 0.0));
        for _ in 0..6 {
            world.step().unwrap();
            assert!(world.bodies[body].translation().y > 0.15, "{kind:?}");
        }
    }
}

#[test]
fn an_adopted_world_steps_as_stock_rapier_does() {
    let build = || {
        let mut rapier = PhysicsWorld { gravity: Vec3::NEG_Y, ..PhysicsWorld::default() };
        rapier.insert_collider(ColliderBuilder::cuboid(9.0, 0.1, 9.0), None);
        let [a, b] = [0.0, 1.0].map(|x| {
            rapier
                .insert(
                    RigidBodyBuilder::dynamic().translation(Vec3::new(x, 1.0 + x, 0.0)),
                    ColliderBuilder::cuboid(0.3, 0.3, 0.3),
                )
                .0
        });
        rapier.insert_impulse_joint(
            a,
            b,
            SphericalJointBuilder::new().local_anchor1(Vec3::new(1.0, 1.0, 0.0)),
        );
        (rapier, b)
    };
    let ((mut stock, body), mut ours) = (build(), RapierWorld::adopt(build().0).unwrap());
    for _ in 0..200 {
        stock.step();
        ours = ours.clone();
        ours.step().unwrap();
    }
    assert_eq!((ours.frame(), ours.settings().gravity_mps2), (Frame(200), Vec3::NEG_Y));
    assert_eq!(ours.bodies[body].position(), stock.bodies[body].position());
}

#[test]
fn settings_are_checked_and_then_locked() {
    let mut settings = RapierSettings::default();
    settings.parameters.warmstart_coefficient = f32::NAN;
    assert!(RapierWorld::new(settings).is_err());
    let mut world = RapierWorld::new(RapierSettings::default()).unwrap();
    world.integration_parameters.num_solver_iterations = 4;
    assert_eq!((world.step(), world.frame()), (Err(Error::SettingsChanged), Frame(0)));
}

#[test]
fn soft_ccd_is_given_to_bodies_only_if_it_is_set() {
    for soft_ccd_m in [0.0, 2.0] {
        let mut settings = RapierSettings::default();
        settings.soft_ccd_m = soft_ccd_m;
        let mut world = RapierWorld::new(settings).unwrap();
        let body = world.insert_body(RigidBodyBuilder::dynamic());
        world.step().unwrap();
        assert_eq!(world.bodies[body].soft_ccd_prediction(), soft_ccd_m);
    }
}

#[test]
fn hooks_see_our_contacts() {
    struct Belt(Mutex<u32>);
    impl PhysicsHooks for Belt {
        fn modify_solver_contacts(&self, context: &mut ContactModificationContext) {
            *self.0.lock().unwrap() += 1;
            let manifold = context.rigid_mut().unwrap();
            *manifold.friction = 1.0;
            manifold
                .solver_contacts
                .iter_mut()
                .for_each(|contact| contact.tangent_velocity = Vec3::X);
        }
    }
    let (mut world, body) =
        over_tiles(SharedShape::cuboid(0.25, 0.25, 0.25), Vec3::Y * 0.25, Vec3::ZERO);
    world
        .all_colliders_mut()
        .for_each(|(_, collider)| collider.set_active_hooks(ActiveHooks::MODIFY_SOLVER_CONTACTS));
    let belt = Belt(Mutex::new(0));
    (0..30).for_each(|_| world.step_with_events(&belt, &()).unwrap());
    assert!(*belt.0.lock().unwrap() >= 30);
    assert_near(world.bodies[body].linvel().x.abs(), 1.0, 0.01);
}

#[test]
fn only_the_exact_hash_sees_one_bit_or_a_colliders_friction() {
    let (world, body) = over_tiles(SharedShape::ball(0.25), Vec3::Y, Vec3::X);
    let edits: [&dyn Fn(&mut RapierWorld); 2] =
        [&|world| world.bodies[body].set_linvel(Vec3::X * 1_f32.next_up(), false), &|world| {
            world.all_colliders_mut().for_each(|(_, collider)| collider.set_friction(0.1))
        }];
    for edit in edits {
        let mut edited = world.clone();
        edit(&mut edited);
        assert_ne!(edited.exact_hash(), world.exact_hash());
        assert_eq!(edited.state_hash(), world.state_hash());
    }
}
