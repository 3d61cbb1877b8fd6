//! Surfaces that face the wrong way, and courses that cannot be finished.

use physics_core::Vec3;
use serde_json::json;
use track_collision::*;

use crate::example::{assert_warns, edited, example, import, set};
use crate::meshes::{block, grid};

fn flipped(mut node: MeshNode, count: usize) -> MeshNode {
    node.triangles.iter_mut().take(count).for_each(|triangle| triangle.swap(0, 1));
    node
}

fn sheet(name: &str, y: f64) -> MeshNode {
    let mut node = grid(name, [-1.0, -9.0], [2, 10], [1.0, 1.0]);
    node.vertices.iter_mut().for_each(|vertex| vertex[1] = y);
    node
}

fn joined(mut node: MeshNode, other: MeshNode) -> MeshNode {
    let first = node.vertices.len() as u32;
    node.triangles.extend(other.triangles.iter().map(|corners| corners.map(|at| first + at)));
    node.vertices.extend(other.vertices);
    node
}

#[track_caller]
fn check(nodes: impl Into<Vec<MeshNode>>, edit: fn(&mut Course), parts: &[&str]) {
    let mut source = TrackSource::new(nodes.into());
    edit(&mut source.course);
    assert_warns(source.import(&Options::default()), parts);
}

#[test]
fn a_closed_mesh_that_is_inside_out_is_named_and_a_hollow_is_not() {
    let solid = || block("rock", [0.0; 3], [3.0; 3]);
    let inward = |low: f64| flipped(block("rock", [low; 3], [low + 1.0; 3]), 12);
    check([solid()], |_| {}, &[]);
    check([inward(0.0)], |_| {}, &["\"rock\" is inside out"]);
    check([joined(solid(), inward(5.0))], |_| {}, &["\"rock\" is inside out"]);
    check([joined(solid(), inward(1.0))], |_| {}, &[]);
    check([flipped(solid(), 2)], |_| {}, &["\"rock\" has faces that are flipped"]);
    check(
        [solid()],
        |course| {
            let mut prop = Prop::cuboid("crate", "wood", Vec3::splat(5.0), Vec3::ONE);
            prop.triangles.iter_mut().for_each(|triangle| triangle.swap(0, 1));
            course.entities.push(Entity::new(
                "crate",
                Default::default(),
                EntityKind::Fixed,
                vec![prop],
            ));
        },
        &["\"crate\" is inside out"],
    );
}

#[test]
fn a_sheet_that_faces_down_is_named_unless_it_is_a_ceiling_or_an_underside() {
    let down = |y| flipped(sheet("sheet", y), usize::MAX);
    check([down(0.0)], |_| {}, &["\"sheet\" faces down"]);
    check([down(0.01), sheet("land", 0.0)], |_| {}, &["\"sheet\" faces down"]);
    check([flipped(sheet("road", 0.0), 2)], |_| {}, &["\"road\" has faces that are flipped"]);
    check([down(0.5), sheet("road", 0.0)], |_| {}, &[]);
    check([down(-0.5), sheet("road", 0.0)], |_| {}, &[]);
    check([down(0.0)], |course| course.gravity.direction = Vec3::Y, &[]);
}

#[test]
fn a_route_tells_a_bridge_that_is_upside_down_from_a_ceiling() {
    let route = |course: &mut Course| {
        let point = |z| RoutePoint::new(Vec3::new(0.0, 0.5, z), Vec3::NEG_Z, Vec3::Y, 1.0);
        course.route = Some(RouteDef::new(RouteKind::Linear, vec![point(0.0), point(-8.0)]));
    };
    check([sheet("bridge", 0.5), sheet("land", 0.0)], route, &[]);
    let nodes = [flipped(sheet("bridge", 0.5), usize::MAX), sheet("land", 0.0)];
    check(nodes, route, &["\"bridge\" turns its back on the route"]);
}

#[test]
fn each_way_to_keep_cars_from_finishing_names_its_node() {
    let (quarter_turn, half_turn) = (json!([0, 1, 0, 1]), json!([0, 1, 0, 0]));
    let cases = [
        ("RoutePoint_1", "rotation", quarter_turn.clone(), "faces across the route"),
        ("RoutePoint_3", "rotation", half_turn.clone(), "faces across the route, or against it"),
        ("RespawnPoint_1", "rotation", half_turn, "faces across the route"),
        (
            "RespawnPoint_1",
            "translation",
            json!([0, -1.5, -2]),
            "puts cars back into the kill zone",
        ),
        (
            "RespawnPoint_1",
            "translation",
            json!([6, 0, -2]),
            "puts cars back where there is no ground",
        ),
        ("Checkpoint_1", "translation", json!([0, 0.5, -7]), "lies off the route"),
        ("Checkpoint_2", "translation", json!([0, 0.2, -22]), "lies off the route"),
        ("Checkpoint_2", "translation", json!([0, 0.2, -3]), "is passed before"),
        ("RoutePoint_2", "rotation", json!([0, 0, 1, 0]), "is upside down"),
        ("RespawnPoint_1", "rotation", json!([0, 0, 1, 0]), "is upside down"),
        ("buffer", "translation", json!([0, 0.14, -17]), "blocks the whole width"),
        ("buffer", "translation", json!([0, 0.18, -17]), "blocks the whole width"),
    ];
    for (name, path, value, cause) in cases {
        assert_warns(
            edited(name, path, value),
            &[&format!("cannot-finish: node {name:?} {cause}")],
        );
    }
}

#[test]
fn what_leaves_a_way_past_is_no_obstacle() {
    assert_warns(edited("buffer", "translation", json!([0.5, 0.14, -17])), &[]);
    for (x, parts) in [(0.0, &["node \"KillZone_1\" kills cars"][..]), (0.6, &[])] {
        let mut file = example();
        set(&mut file, "KillZone_1", "translation", json!([x, 0, -17.03]));
        set(&mut file, "KillZone_1", "scale", json!([1, 0.5, 0.01]));
        assert_warns(import(&file), parts);
    }
}

#[test]
fn a_barrier_may_be_aslant_and_narrower_than_the_route() {
    let mut file = example();
    set(&mut file, "", "track/width_m", json!(2));
    set(&mut file, "buffer", "translation", json!([0, 0.14, -17]));
    set(&mut file, "buffer", "rotation", json!([0, 0.1, 0, 1]));
    assert_warns(import(&file), &["\"buffer\" blocks"]);
}

#[test]
fn cars_are_followed_up_a_ramp_that_the_route_runs_through() {
    let ramp = || {
        let mut ramp = grid("ramp", [-1.0, -3.0], [1, 1], [2.0, 1.0]);
        ramp.vertices.iter_mut().for_each(|vertex| vertex[1] = -0.3 * (vertex[2] + 2.0));
        ramp
    };
    let table = block("table", [-1.0, 0.0, -6.0], [1.0, 0.3, -3.0]);
    let course = |course: &mut Course| {
        let point = |z| RoutePoint::new(Vec3::Z * z, Vec3::NEG_Z, Vec3::Y, 1.0);
        course.route = Some(RouteDef::new(RouteKind::Linear, vec![point(0.0), point(-8.0)]));
        course.checkpoints.push(Trigger::new(
            "top",
            Vec3::new(0.0, 0.4, -4.5),
            Vec3::new(2.0, 0.2, 1.0),
        ));
    };
    check([sheet("road", 0.0), ramp(), table.clone()], course, &[]);
    let faults = ["\"ramp\" faces down", "\"top\" lies off the route", "\"table\" blocks"];
    check([sheet("road", 0.0), flipped(ramp(), 2), table], course, &faults);
}

#[test]
fn a_loop_is_neither_upside_down_nor_blocked() {
    // Thirty-six loose quads round a circle of 0.5 m, which drifts 1 m to the right as it goes.
    let points = Vec::from_iter((0..=36_u8).map(|step| {
        let (sin, cos) = libm::sincosf(f32::from(step) / 36.0 * std::f32::consts::TAU);
        let position = Vec3::new(f32::from(step) / 36.0, 0.5 - 0.5 * cos, -0.5 * sin);
        RoutePoint::new(position, Vec3::new(0.0, sin, -cos), Vec3::new(0.0, cos, sin), 0.4)
    }));
    let quads = points.windows(2).map(|ends| {
        let corners = ends.iter().flat_map(|end| [-0.25, 0.25].map(|x| end.position + Vec3::X * x));
        MeshNode::new(
            "",
            corners.map(|at| at.as_dvec3().into()).collect(),
            vec![[0, 1, 3], [0, 3, 2]],
        )
    });
    let mut source = TrackSource::new(quads.collect());
    source.course.route =
        Some(RouteDef::new(RouteKind::Linear, points.into_iter().step_by(2).collect()));
    assert_warns(source.import(&Options::default()), &[]);
}
