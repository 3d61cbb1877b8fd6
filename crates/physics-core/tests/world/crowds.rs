//! Many jointed things at once, which the solver takes side by side.

use physics_core::*;

use crate::stage::*;

/// Four links that hang from a hook at `place`, beside a ledge, and start level.
fn hang_chain(
    world: &mut World,
    place: Vec3,
    end_kg: f32,
    fit: impl Fn(JointDef) -> JointDef,
) -> Thing {
    let hook =
        Thing::add(world, fixed().at(place), cuboid([1.0, 0.2, 1.0], 1.0).at(Vec3::NEG_Y * 1.6));
    let mut last = (hook, Pose::IDENTITY);
    for at in 0..4_u8 {
        let middle = place + Vec3::Z * (0.25 + 0.5 * f32::from(at));
        let link = Thing::add(
            world,
            restless(middle),
            cuboid([0.2, 0.15, 0.4], if at == 3 { end_kg } else { 1.0 }),
        );
        let kind = [JointKind::Revolute, JointKind::Spherical][usize::from(at % 2)];
        let end = |z: f32| Pose::from_translation(Vec3::Z * z);
        world
            .add_joint(fit(JointDef::new(kind, (last.0.body, last.1), (link.body, end(-0.25)))))
            .unwrap();
        last = (link, end(0.25));
    }
    // It closes a loop.
    world.add_joint(JointDef::rope((hook.body, Vec3::Z), (last.0.body, Vec3::ZERO), 1.6)).unwrap();
    last.0
}

#[test]
fn a_chain_goes_the_same_way_whichever_others_share_its_lanes() {
    let fits: [fn(JointDef, f32) -> JointDef; 3] = [
        |def, _| def,
        |def, share| def.with_limits(-0.5 * share, 0.7 * share).with_friction(0.1 * share),
        |def, share| def.with_spring(Spring::new(3.0 * share, 0.1)),
    ];
    for (fit, end_kg) in fits.into_iter().flat_map(|fit| [(fit, 2.0), (fit, 500.0)]) {
        // The others have other masses and limits, and every third has other joints.
        let swing = |places: &[u8]| {
            let mut world = earth(1.0);
            let ends = Vec::from_iter(places.iter().map(|&at| {
                let (share, fit) =
                    (1.0 + 0.1 * f32::from(at), if at % 3 == 2 { fits[1] } else { fit });
                (
                    at,
                    hang_chain(&mut world, Vec3::X * 8.0 * f32::from(at), end_kg * share, |def| {
                        fit(def, share)
                    }),
                )
            }));
            run(&mut world, FRAMES_PER_SECOND);
            ends.into_iter().find(|&(at, _)| at == 3).map(|(_, end)| end.pose(&world)).unwrap()
        };
        let alone = swing(&[3]);
        assert!(alone.translation.y < -0.5, "{alone:?}");
        assert_eq!(alone, swing(&[0, 1, 2, 3, 4, 5, 6]));
    }
}

#[test]
fn each_of_many_welded_arms_bears_its_own_weight_whatever_its_shape_and_its_masses() {
    let mut world = earth(1.0);
    let stand = world.add_body(fixed()).unwrap();
    let arms = Vec::from_iter((0..60_u8).map(|number| {
        let (links, end_kg) = (2 + number % 3, libm::powf(1.3, f32::from(number)));
        let (mut above, mut welds) = (stand, Vec::new());
        for at in 1..=links {
            let place = Vec3::new(f32::from(number), 0.0, 0.5 * f32::from(at));
            let link = Thing::add(
                &mut world,
                restless(place),
                ball(0.2, if at == links { end_kg } else { 1.0 }),
            )
            .body;
            let weld = Pose::from_translation(place - Vec3::Z * 0.5);
            let mut ends =
                [above, link].map(|body| (body, world.body(body).unwrap().pose().inv_mul(&weld)));
            ends.rotate_left(usize::from(number % 2));
            welds.push(world.add_joint(JointDef::new(JointKind::Fixed, ends[0], ends[1])).unwrap());
            above = link;
        }
        let sign = if number % 2 == 0 { 1.0 } else { -1.0 };
        let [light_kg, length_m] = [f32::from(links - 1), 0.5 * f32::from(links)];
        (welds[0], sign * G * (light_kg + end_kg), sign * G * length_m * (light_kg / 2.0 + end_kg))
    }));
    run(&mut world, 30);
    for (weld, weight_n, moment_nm) in arms {
        let JointLoad { force_n, torque_nm, .. } = world.joint_load(weld).unwrap();
        assert!((force_n / weight_n).distance(Vec3::Y) < 1e-3, "{force_n} for {weight_n}");
        assert!(
            (torque_nm / moment_nm).distance(Vec3::NEG_X) < 1e-3,
            "{torque_nm} for {moment_nm}"
        );
    }
    assert!(widest_joint_m(&world) < 1e-4);
}

#[test]
fn a_floating_chain_keeps_its_momentum_at_any_ratio_of_masses() {
    for end_kg in (0..24).map(|step| libm::powf(1.7, step as f32)) {
        let (mut world, mut last) = (space(1.0), None);
        for at in 0..5_u8 {
            let spin = Velocity::angular(Vec3::new(1.0, 2.0, -1.0) * f32::from(at % 2));
            let place = restless(Vec3::Z * 0.5 * f32::from(at)).with_velocity(spin);
            let link = Thing::add(
                &mut world,
                place,
                cuboid([0.1, 0.2, 0.4], if at == 4 { end_kg } else { 1.0 }),
            )
            .body;
            let end = |body, z: f32| (body, Pose::from_translation(Vec3::Z * z));
            if let Some(last) = last.replace(link) {
                let def = JointDef::new(JointKind::Spherical, end(last, 0.25), end(link, -0.25));
                world.add_joint(def.with_swing_limit(0.4).with_limits(-0.3, 0.3)).unwrap();
            }
        }
        let start_j = energy_j(&world);
        run(&mut world, 2 * FRAMES_PER_SECOND);
        assert!(momentum(&world).length() < 1e-4, "{end_kg} kg: {}", momentum(&world));
        assert!(energy_j(&world) < start_j && widest_joint_m(&world) < 1e-4, "{end_kg} kg");
    }
}

#[test]
fn the_corners_of_a_large_net_bear_its_weight() {
    const SIDE: u8 = 9;
    let mut world = earth(1.0);
    let knots = Vec::from_iter((0..SIDE * SIDE).map(|at| {
        let cell = [at % SIDE, at / SIDE];
        let place = Vec3::new(cell[0].into(), 0.0, cell[1].into()) * 0.4;
        let mut def = if cell.map(|along| along % (SIDE - 1)) == [0; 2] {
            fixed().at(place)
        } else {
            restless(place)
        };
        def.damping.linear_per_s = 4.0;
        Thing::add(&mut world, def, ball(0.05, 1.0)).body
    }));
    let mut ropes = Vec::new();
    for at in 0..SIDE * SIDE {
        let later = [
            (at % SIDE + 1 < SIDE).then_some(at + 1),
            Some(at + SIDE).filter(|&own| own < SIDE * SIDE),
        ];
        for other in later.into_iter().flatten() {
            let ends = [at, other].map(|own| knots[usize::from(own)]);
            ropes.push((
                world
                    .add_joint(JointDef::rope((ends[0], Vec3::ZERO), (ends[1], Vec3::ZERO), 0.5))
                    .unwrap(),
                ends,
            ));
        }
    }
    run(&mut world, 5 * FRAMES_PER_SECOND);
    let is_corner = |body| f32::from(world.body(body).unwrap().kind() == BodyKind::Fixed);
    let borne_n: Vec3 = ropes
        .iter()
        .map(|&(rope, [a, b])| {
            world.joint_load(rope).unwrap().force_n * (is_corner(a) - is_corner(b))
        })
        .sum();
    assert!((borne_n / (77.0 * G)).distance(Vec3::Y) < 0.01, "{borne_n}");
    assert!(widest_joint_m(&world) < 0.002);
}
