//! What cutting a track costs: in a race, and at import.

use physics_core::glam::DVec3;
use race::{Race, RaceDef};
use track_collision::{Limits, MeshNode, Options, Ribbon, TrackSource};

use super::milliseconds;
use crate::gates::{Cut, Gate, Limit, arc_for_racing};
use crate::stats::percentile;
use crate::{Error, Fleet, scene};

const ROUNDS: usize = 15;
const FRAMES: usize = 120;

/// Eight heavy cars run into a U-shaped wall, on each layout and on the uncut mesh by turns. The
/// default layout has limits. The other's ratios are shown without any.
pub fn layout_costs() -> Result<Vec<Gate>, Error> {
    let cuts = [Cut::Uncut, Cut::LAYOUTS[0], Cut::LAYOUTS[1]];
    let start = |cut: Cut| {
        Ok(Race::new(RaceDef::new(cut.import(arc_for_racing())?, Fleet::Heavy.cars(8)))?)
    };
    let starts: Vec<Race> = cuts.into_iter().map(start).collect::<Result<_, Error>>()?;
    // A frame's work is the same in every round, so its least time is the one without noise.
    let (mut step_ms, mut save_ms) = ([[f32::MAX; FRAMES]; 3], [[f32::MAX; FRAMES]; 3]);
    for _ in 0..ROUNDS {
        let (mut races, mut saved) =
            (starts.clone(), Vec::from_iter(starts.iter().map(Race::save_state)));
        for (frame, side) in (0..FRAMES).flat_map(|frame| (0..3).map(move |side| (frame, side))) {
            let step = milliseconds(|| Ok(races[side].step(&[]).map(drop)?))?;
            let save = milliseconds(|| {
                races[side].save_into(&mut saved[side]);
                Ok(())
            })?;
            step_ms[side][frame] = step_ms[side][frame].min(step);
            save_ms[side][frame] = save_ms[side][frame].min(save);
        }
    }
    let checks = [("step P95 ÷ uncut", step_ms, 95, 1.1), ("save P50 ÷ uncut", save_ms, 50, 1.5)];
    let gates = [1, 2].into_iter().flat_map(|side| {
        checks.map(|(check, ms, percent, most)| Gate {
            check,
            case: "eight heavy cars on the arc".into(),
            subject: cuts[side].name(),
            figure: percentile(&ms[side], percent) / percentile(&ms[0], percent),
            limit: Limit::AtMost(if side == 1 { most } else { f32::INFINITY }),
        })
    });
    Ok(gates.collect())
}

/// Imports and cuts 50,000 and 500,000 triangles by turns. Returns each one's least time.
pub fn import_ms() -> Result<[f32; 2], Error> {
    let (sources, options) = ([terrain(50_000)?, terrain(500_000)?], Options::default());
    let mut least_ms = [f32::MAX; 2];
    for size in (0..5).flat_map(|_| 0..2) {
        least_ms[size] =
            least_ms[size].min(milliseconds(|| Ok(sources[size].import(&options).map(drop)?))?);
    }
    Ok(least_ms)
}

/// A walled road over hills.
fn terrain(triangles: usize) -> Result<TrackSource, Error> {
    let mut source = Ribbon::new(scene::three_lobes()?).source(&Limits::default())?;
    add_terrain(&mut source, triangles);
    Ok(source)
}

pub(super) fn triangles(source: &TrackSource) -> usize {
    source.nodes.iter().map(|node| node.triangles.len()).sum()
}

/// Brings a track up to `total` triangles, with hills of two materials a metre or more under it.
/// They are loose triangles in no useful order.
pub(super) fn add_terrain(source: &mut TrackSource, total: usize) {
    let wanted = total - triangles(source);
    let side = (wanted / 2).isqrt() + 1;
    let mut nodes = ["grass", "dirt"]
        .map(|name| MeshNode::new(name, Vec::new(), Vec::new()).with_material(name));
    // A prime stride visits every triangle once.
    for number in (0..wanted as u64).map(|at| (at * 1_000_003 % wanted as u64) as usize) {
        let (x, z, node) =
            (number / 2 / side, number / 2 % side, &mut nodes[usize::from(number < wanted / 3)]);
        let corners =
            [[[0, 0], [0, 1], [1, 1]], [[0, 0], [1, 1], [1, 0]]][number % 2].map(|[i, j]| {
                let [x, z] = [x + i, z + j].map(|at| (at as f64 - side as f64 / 2.0) * 0.8);
                [x, libm::sin(0.2 * x) * libm::cos(0.3 * z) - 2.0, z]
            });
        node.triangles.push([0, 1, 2].map(|corner| node.vertices.len() as u32 + corner));
        node.vertices.extend(corners);
    }
    source.nodes.extend(nodes);
}

/// Brings a track up to at least `total` triangles, by cutting each of its road's into equal ones.
pub(super) fn refine_road(source: &mut TrackSource, total: usize) {
    let added = total - triangles(source);
    let is_wall =
        |node: &MeshNode| source.wall_strips.iter().any(|strip| strip.mesh_node == node.name);
    let mut roads = Vec::from_iter(source.nodes.iter_mut().filter(|node| !is_wall(node)));
    let road: usize = roads.iter().map(|node| node.triangles.len()).sum();
    let cuts = (added / road).isqrt() as u32 + 1;
    for node in &mut roads {
        let vertices = std::mem::take(&mut node.vertices);
        for triangle in std::mem::take(&mut node.triangles) {
            let [a, b, c] = triangle.map(|corner| DVec3::from(vertices[corner as usize]));
            let at = |[i, j]: [u32; 2]| {
                (a + ((b - a) * f64::from(i) + (c - a) * f64::from(j)) / f64::from(cuts)).to_array()
            };
            for (i, j) in (0..cuts).flat_map(|i| (0..cuts - i).map(move |j| (i, j))) {
                let pair =
                    [[[i, j], [i + 1, j], [i, j + 1]], [[i + 1, j], [i + 1, j + 1], [i, j + 1]]];
                for corners in &pair[..if i + j + 1 < cuts { 2 } else { 1 }] {
                    node.triangles
                        .push([0, 1, 2].map(|corner| node.vertices.len() as u32 + corner));
                    node.vertices.extend(corners.map(at));
                }
            }
        }
    }
}
