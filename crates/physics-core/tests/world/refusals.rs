use physics_core::*;

use crate::stage::*;

#[test]
fn bad_input_is_refused_by_name_and_changes_nothing() {
    let mut world = earth(0.1);
    let ground = floor(&mut world, Surface::default());
    let Car { chassis, wheels: [wheel, ..] } =
        Car::add(&mut world, 0.0, 0.016, 0.2, &WheelDef::round(0.016, 0.01).unwrap());
    let gone = Thing::add(&mut world, fixed(), ball(1.0, 1.0));
    world.remove_body(gone.body).unwrap();
    run(&mut world, 3);

    let mut check = |message: &str, edit: &dyn Fn(&mut World) -> Result<(), Error>| {
        let before = world.exact_hash();
        let error = edit(&mut world).unwrap_err().to_string();
        assert!(error.contains(message), "{error:?} does not say {message:?}");
        assert_eq!(world.exact_hash(), before, "{message}");
    };
    let (car, here) = (chassis.body, Pose::IDENTITY);
    check("a position is not finite", &|w| w.add_body(fixed().at(Vec3::NAN)).map(drop));
    check("a position is 2000000", &|w| w.set_pose(car, Pose::from_translation(Vec3::X * 2e6)));
    check("a rotation's length", &|w| w.set_pose(car, Pose::from_rotation(Quat::IDENTITY * 2.0)));
    check("a speed is 1001", &|w| w.set_velocity(car, Velocity::linear(Vec3::X * 1001.0)));
    check("a spin is not finite", &|w| w.apply_angular_impulse(car, Vec3::INFINITY));
    check("a speed is", &|w| w.apply_impulse(car, Vec3::X * 1e3));
    check("a force is not finite", &|w| w.add_force(car, Vec3::NAN));
    check("linear damping is -1", &|w| {
        w.set_damping(car, Damping { linear_per_s: -1.0, ..Damping::default() })
    });
    check("cannot be pushed", &|w| w.apply_impulse(ground.body, Vec3::X));
    check("cannot follow a target", &|w| w.set_target(car, here));
    check("there is no body 6", &|w| w.remove_body(gone.body));
    check("there is no collider 6", &|w| w.remove_collider(gone.collider));
    check("friction is -1", &|w| {
        w.add_collider(car, ball(1.0, 1.0).with_surface(Surface::new(-1.0, 0.0))).map(drop)
    });
    check("a mass or density is not finite", &|w| {
        w.add_collider(car, ball(1.0, f32::NAN)).map(drop)
    });
    check("a mesh has no inside", &|w| {
        w.add_collider(car, ColliderDef::new(tiles([1, 1], 1.0))).map(drop)
    });
    check("joined to itself", &|w| {
        w.add_joint(JointDef::new(JointKind::Fixed, (car, here), (car, here))).map(drop)
    });
    check("nor carry a wheel", &|w| w.add_wheel(wheel.body, WheelDef::round(1.0, 1.0)?).map(drop));
    check("a position is not finite", &|w| {
        w.add_wheel(car, WheelDef::round(1.0, 1.0)?.at(Vec3::NAN)).map(drop)
    });
    check("a motor's effort is -1", &|w| w.set_motor(wheel.axle, Some(Motor::new(1.0, -1.0))));
    check("a ray's end is not finite", &|w| {
        w.cast_ray(Vec3::ZERO, Vec3::NAN, |_, _| true).map(drop)
    });
}

#[test]
fn a_body_without_mass_fails_the_step_and_changes_nothing() {
    let mut world = earth(1.0);
    let empty = world.add_body(dynamic([0.0; 3], [0.0; 3])).unwrap();
    assert_eq!(world.step(), Err(Error::Massless(empty)));
    assert_eq!(world.frame(), Frame(0));
}

#[test]
fn bad_shapes_and_settings_are_refused() {
    let corners = vec![Vec3::ZERO, Vec3::X, Vec3::Z];
    let mesh = |triangles| Shape::mesh(corners.clone(), triangles).unwrap_err();
    assert_eq!(
        mesh(vec![[0, 1, 7]]),
        Error::IndexOutOfRange { triangle: 0, index: 7, vertices: 3 }
    );
    assert_eq!(mesh(vec![[0, 1, 2], [0, 1, 1]]), Error::DegenerateTriangle { triangle: 1 });
    assert_eq!(mesh(vec![]), Error::EmptyMesh);
    assert_eq!(
        Shape::hull([&corners[..], &[Vec3::X + Vec3::Z]].concat()).unwrap_err(),
        Error::FlatHull
    );
    assert!(Shape::ball(0.0).is_err() && Shape::cuboid(Vec3::NAN).is_err());
    assert!(WheelDef::polygon(2, 1.0, 1.0).is_err());
    assert!(World::new(Settings::default().with_length_unit(0.0)).is_err());
    assert!(World::new(Settings::default().with_gravity(Vec3::NAN)).is_err());
}

#[test]
fn tampered_parts_are_refused() {
    let mut world = earth(0.1);
    Car::add(&mut world, 0.0, 0.016, 0.2, &WheelDef::round(0.016, 0.01).unwrap());
    let load = |pointer: &str, value: u32| {
        let mut parts = serde_json::to_value(world.parts()).unwrap();
        *parts.pointer_mut(pointer).unwrap() = value.into();
        World::from_parts(serde_json::from_value(parts).unwrap())
            .map(drop)
            .map_err(|e| e.to_string())
    };
    assert_eq!(load("/frame", 9), Ok(()));
    assert_eq!(load("/joints/rows/0/1/def/bodies/1", 77), Err("there is no body 77".into()));
    assert_eq!(load("/colliders/rows/0/1/body", 77), Err("there is no body 77".into()));
    assert_eq!(load("/bodies/next", 1), Err("the bodies are out of order".into()));
    assert!(load("/settings/sub_steps", 0).is_err());
}
