use std::f64::consts::TAU;

use physics_core::{Hit, Settings, Vec3, World};
use track_collision::*;

/// A left-hand circle through twelve points, 2 m wide.
fn circle(radius_m: f64, banking_rad: f64) -> Ribbon {
    let points = (0..12).map(|step| {
        let (sin, cos) = libm::sincos(TAU * f64::from(step) / 12.0);
        let mut point = CentrePoint::new([radius_m * cos, 0.0, -radius_m * sin], 2.0);
        point.banking_rad = banking_rad;
        point
    });
    Ribbon::new(CentreLine::new(points.collect()).unwrap())
}

fn placed(ribbon: &Ribbon) -> (Track, World) {
    in_world(ribbon.build(&Options::default()).unwrap())
}

fn in_world(track: Track) -> (Track, World) {
    let mut world = World::new(Settings::default()).unwrap();
    track.add_to(&mut world).unwrap();
    (track, world)
}

fn ray(world: &World, from: Vec3, travel: Vec3) -> Hit {
    world.cast_ray(from, from + travel, |_, _| true).unwrap().unwrap()
}

#[test]
fn the_oval_has_its_stated_size() {
    let (track, world) = in_world(Fixture::Oval.track(None).unwrap());
    assert!((43_000..45_000).contains(&track.triangle_count()), "{}", track.triangle_count());
    assert!((track.route().unwrap().length_um() as f64 / 1e6 - (40.0 + TAU * 4.0)).abs() < 0.03);

    let under = |x: f32, z: f32| ray(&world, Vec3::new(x, 1.0, z), Vec3::NEG_Y * 2.0);
    let material = |hit: Hit| {
        track.materials().of(world.collider(hit.collider).unwrap()).unwrap().name.clone()
    };
    let places = [
        (4.0, 0.0, 0.2, "asphalt"),
        (-4.99, 0.0, 0.2, "asphalt"),
        (0.0, -14.0, 0.0, "asphalt"),
        (5.01, 8.0, 0.15, "abs"),
        (0.0, 12.98, 0.15, "abs"),
    ];
    for (x, z, height_m, name) in places {
        assert!((under(x, z).point.y - height_m).abs() < 1e-3, "at {x}, {z}");
        assert_eq!(material(under(x, z)), name);
    }
    assert_eq!(track.colliders().len(), 3);
}

#[test]
fn twelve_points_become_a_smooth_circle() {
    let (track, _) = placed(&circle(5.0, 0.0));
    for pair in track.route().unwrap().points().windows(2) {
        assert!((pair[0].position.length() - 5.0).abs() < 0.002);
        assert!(pair[0].forward.distance(pair[1].forward) < 0.026);
    }
}

#[test]
fn negative_banking_lowers_the_left_edge() {
    let (_, world) = placed(&circle(5.0, -0.3));
    let hit = ray(&world, Vec3::new(4.5, 1.0, 0.0), Vec3::NEG_Y * 2.0);
    assert!((hit.point.y + 0.5 * libm::tanf(0.3)).abs() < 1e-3);
    assert!(hit.normal.distance(Vec3::new(-libm::sinf(0.3), libm::cosf(0.3), 0.0)) < 0.01);
}

#[test]
fn each_lane_is_14_cm_clear_and_its_walls_face_it() {
    let (track, world) = placed(&circle(5.0, 0.1).with_lanes(3));
    let walls = track.colliders()[..4].iter().map(|def| def.shape.as_mesh().unwrap());
    let faces = walls.flat_map(|mesh| {
        mesh.triangles().iter().map(|t| t.map(|index| mesh.vertices()[index as usize]))
    });
    let volume_m3: f32 = faces.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum();
    // Walls that were inside out would have a negative volume.
    assert!((volume_m3 - 4.0 * 0.04 * 0.17 * 5.0 * TAU as f32).abs() < 0.01);

    let start = track.route().unwrap().start();
    for (lane, side) in [-1.0, 0.0, 1.0].into_iter().flat_map(|lane| [(lane, -1.0), (lane, 1.0)]) {
        let middle = start.position
            + start.right() * (0.18 * lane)
            + start.up * 0.01
            + start.forward * 0.001;
        assert!((ray(&world, middle, start.right() * side).fraction - 0.07).abs() < 1e-4);
    }
}

#[test]
fn a_route_is_followed_along_its_own_stretch() {
    let (track, _) = in_world(Fixture::Oval.track(None).unwrap());
    // Between the straights, but nearer the far one.
    let (route, point) = (track.route().unwrap(), Vec3::new(-0.5, 0.0, 7.0));
    assert!((route.follow(0, point).distance_um - 3_000_000).abs() < 1000);
    assert!(route.nearest(point).distance_um > route.length_um() / 2);
}

#[test]
fn a_road_that_cannot_be_built_is_refused_with_the_cause() {
    let check = |ribbon: Ribbon, message: &str| {
        let error = ribbon.build(&Options::default()).unwrap_err().to_string();
        assert!(error.contains(message), "{error:?} does not say {message:?}");
    };
    check(circle(300.0, 0.0), "spans 600 m along X");
    check(circle(200.0, 0.0).with_lanes(64), "triangles, and the limit is 500000");
    check(circle(0.05, 0.0), "check the scale");
    check(circle(5.0, 0.0).with_lanes(0), "the lane count is 0");
    let mut cheese = circle(5.0, 0.0);
    cheese.road_materials = vec!["cheese".into()];
    check(cheese, "no material named \"cheese\"");
}

fn through(places: &[[f64; 3]]) -> Ribbon {
    Ribbon::new(
        CentreLine::new(places.iter().map(|&place| CentrePoint::new(place, 2.0)).collect())
            .unwrap(),
    )
}

fn warnings(ribbon: &Ribbon) -> Vec<Warning> {
    ribbon.source(&Limits::default()).unwrap().import(&Options::default()).unwrap().report.warnings
}

#[test]
fn a_line_that_crosses_itself_gets_a_warning_unless_it_is_a_bridge() {
    let eight = |height_m: f64| {
        let places = (0..40).map(|step| TAU * (f64::from(step) + 0.5) / 40.0);
        through(&Vec::from_iter(places.map(|t| {
            [3.0 + 20.0 * libm::cos(t), height_m * libm::sin(t), 10.0 * libm::sin(2.0 * t)]
        })))
    };
    let [Warning { kind, place: Some([x, _, z]), .. }] = &warnings(&eight(0.0))[..] else {
        panic!()
    };
    assert_eq!(*kind, WarningKind::CentreLineCrosses { points: [10, 30] });
    assert!((x - 3.0).abs() < 0.3 && z.abs() < 0.3);
    assert_eq!(warnings(&eight(0.5)), []);
}

#[test]
fn a_tight_bend_gets_a_warning_and_is_widened_only_if_the_road_would_fold() {
    let is_widened = |radius_m: f64| {
        let [Warning { kind: WarningKind::TightBend { widened, .. }, .. }] =
            warnings(&circle(radius_m, 0.0))[..]
        else {
            panic!()
        };
        let start = placed(&circle(radius_m, 0.0)).0.route().unwrap().start().position;
        assert_eq!(widened, f64::from(start.x) > radius_m + 0.01);
        widened
    };
    assert_eq!([1.9, 1.2, 0.9, 0.3].map(is_widened), [false, false, true, true]);
    assert_eq!(warnings(&circle(2.1, 0.0)), []);
}
