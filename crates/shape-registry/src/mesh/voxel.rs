//! Estimates the volume of a mesh with holes, from the length of lines inside it.
//!
//! It sweeps rows and then columns, so a triangle costs only the rows and lines that it crosses,
//! and only one line's crossings are held at a time.

use std::array::from_fn;

use super::Mesh;
use super::section::Upright;

/// Lines along each of Y and Z.
const LINES: usize = 100;
/// Where a line lies in its cell. The two differ, to keep it off the diagonals of quads.
const OFFSET_Y: f64 = 0.513;
const OFFSET_Z: f64 = 0.471;

pub(super) fn estimate_m3(mesh: &Mesh) -> f64 {
    let [_, cell_y, cell_z] = (mesh.bounds.size() / LINES as f64).to_array();
    let rows = from_fn(|row| (row as f64 + OFFSET_Y) * cell_y);
    let columns = from_fn(|column| (column as f64 + OFFSET_Z) * cell_z);
    let faces = mesh.faces().map(|face| Upright::new(face.map(|at| at - mesh.bounds.low)));

    let (mut inside_m, mut crossings) = (0.0, Vec::new());
    sweep(&rows, faces.map(|face| (face, face.0[0].y, face.0[2].y)), |y, faces| {
        let sections = faces.iter().filter_map(|face| face.section(y));
        sweep(&columns, sections.map(|cut| (cut, cut.low.z, cut.high.z)), |z, sections| {
            crossings.clear();
            crossings.extend(sections.iter().filter_map(|section| section.crossing(z)));
            crossings.sort_unstable_by(f64::total_cmp);
            inside_m += crossings.chunks_exact(2).map(|pair| pair[1] - pair[0]).sum::<f64>();
        });
    });
    inside_m * (cell_y * cell_z)
}

/// Visits each stop in turn, with the items `(item, from, to)` for which `from <= stop < to`.
fn sweep<T: Copy>(
    stops: &[f64; LINES],
    items: impl Iterator<Item = (T, f64, f64)>,
    mut visit: impl FnMut(f64, &[T]),
) {
    let mut arrivals: [Vec<(T, f64)>; LINES] = from_fn(|_| Vec::new());
    for (item, from, to) in items {
        let first = stops.partition_point(|&stop| stop < from);
        if stops.get(first).is_some_and(|&stop| stop < to) {
            arrivals[first].push((item, to));
        }
    }
    let (mut active, mut present) = (Vec::<(T, f64)>::new(), Vec::new());
    for (&stop, arrived) in stops.iter().zip(arrivals) {
        active.retain(|&(_, to)| stop < to);
        active.extend(arrived);
        present.clear();
        present.extend(active.iter().map(|&(item, _)| item));
        visit(stop, &present);
    }
}
