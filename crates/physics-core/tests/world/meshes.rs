use physics_core::*;

use crate::stage::*;

#[test]
fn no_shape_catches_on_a_floors_seams() {
    let upright = Quat::IDENTITY;
    let shapes = [
        (Shape::cuboid(Vec3::splat(0.04)), upright),
        (Shape::cylinder(0.03, 0.04), upright),
        (Shape::cylinder(0.02, 0.012), Quat::from_rotation_arc(Vec3::Y, Vec3::Z)),
        (Shape::capsule(0.02, 0.05), Quat::from_rotation_arc(Vec3::Y, Vec3::X)),
    ];
    for (shape, rotation) in shapes {
        let (mut world, slick) = (earth(0.1), Surface::new(0.0, 0.0));
        Thing::add(
            &mut world,
            fixed(),
            ColliderDef::new(tiles([200, 60], 0.05)).with_surface(slick),
        );
        let collider = ColliderDef::new(shape.unwrap()).with_pose(Pose::from_rotation(rotation));
        let slider = Thing::add(
            &mut world,
            dynamic([-4.0, 0.02, -1.0], [6.0, 0.0, 1.3]),
            collider.with_surface(slick),
        );
        for _ in 0..60 {
            world.step().unwrap();
            assert!(slider.velocity(&world).distance(Vec3::new(6.0, 0.0, 1.3)) < 0.02);
            assert_near(slider.position(&world).y, 0.02, 1e-4);
        }
    }
}

#[test]
fn a_mesh_stops_things_from_the_front_only() {
    let mut world = earth(1.0);
    floor(&mut world, Surface::default());
    let thrown = Thing::add(&mut world, dynamic([0.3, -1.0, 0.1], [0.0, 7.0, 0.0]), ball(0.1, 1.0));
    run(&mut world, 120);
    assert_near(thrown.position(&world).y, 0.1, 0.001);
}

/// Two faces that meet in a right-angled ridge along Z, at the origin.
fn roof() -> Shape {
    let rows = [[-1.0, -1.0], [0.0, 0.0], [1.0, -1.0]];
    let vertices = rows.iter().flat_map(|&[x, y]| [-1.0, 1.0].map(|z| Vec3::new(x, y, z)));
    Shape::mesh(vertices.collect(), vec![[0, 1, 3], [0, 3, 2], [2, 3, 5], [2, 5, 4]]).unwrap()
}

#[test]
fn a_plank_lands_on_a_ridge_that_none_of_its_corners_touch() {
    let mut world = earth(1.0);
    Thing::add(&mut world, fixed(), ColliderDef::new(roof()));
    let plank = Thing::add(
        &mut world,
        dynamic([0.0, 1.0, 0.0], [0.0, -30.0, 0.0]),
        cuboid([1.0, 0.02, 0.4], 1.0),
    );
    run(&mut world, 12);
    assert_near(plank.position(&world).y, 0.01, 0.005);
}

#[test]
fn a_ball_glances_off_a_ridge_along_the_line_through_its_centre() {
    let mut world = space(1.0);
    let bouncy = Surface::new(0.0, 1.0);
    Thing::add(&mut world, fixed(), ColliderDef::new(roof()).with_surface(bouncy));
    let body = dynamic([0.1, 1.0, 0.0], [0.0, -10.0, 0.0]);
    let glancing = Thing::add(&mut world, body, ball(0.2, 1.0).with_surface(bouncy));
    run(&mut world, 10);
    // The normal leans 30°, so the ball leaves at 60°.
    assert!(glancing.velocity(&world).distance(Vec3::new(8.66, 5.0, 0.0)) < 0.4);
}

#[test]
fn every_shape_is_rebuilt_exactly_from_its_definition() {
    let cloud = (0..40u8).map(|at| {
        Quat::from_rotation_y(f32::from(at)) * Vec3::new(f32::from(at % 5), f32::from(at % 7), 1.0)
    });
    let shapes = [
        Shape::ball(0.3),
        Shape::cuboid(Vec3::new(0.1, 0.2, 0.3)),
        Shape::cylinder(0.1, 0.7),
        Shape::capsule(0.1, 0.7),
        Shape::hull(cloud.collect()),
        Ok(roof()),
    ];
    for shape in shapes.map(Result::unwrap) {
        let copy: Shape = serde_json::from_str(&serde_json::to_string(&shape).unwrap()).unwrap();
        assert_eq!(copy.def(), shape.def());
        assert_eq!(copy.parry().mass_properties(1.0), shape.parry().mass_properties(1.0));
    }
}
