//! A surface collides from its front only. But a wall of no thickness has no inside to hide its
//! back, so it gets both sides.

use std::collections::BTreeSet;

use super::solid::Solid;
use crate::mesh::{self, Mesh};

/// An open edge is a wall's top if it faces within 60° of straight up.
const TOP_EDGE_Y: f64 = 0.5;

/// An edge, by the welding keys of its ends. It is the same in every node.
type Place = [[i64; 3]; 2];

fn place(mesh: &Mesh, edge: [u32; 2]) -> Place {
    edge.map(|index| mesh::weld_key(&mesh.vertices[index as usize]))
}

/// Adds the reverse of each connected run of steep triangles that ends in an open edge on top. An
/// edge is not open if another node puts a lid on it.
pub(super) fn make_two_sided(solids: &mut [Solid]) {
    let mut lids = BTreeSet::new();
    for Solid { mesh, .. } in solids.iter().filter(|_| solids.len() > 1) {
        for sides in mesh.sides().chunk_by(|a, b| a.0 == b.0) {
            if let [(edge, triangle)] = *sides
                && !mesh::is_steep(mesh.corners(mesh.triangles[triangle as usize]))
            {
                lids.insert(place(mesh, edge));
            }
        }
    }
    solids.iter_mut().for_each(|solid| add_reverses(&mut solid.mesh, &lids));
}

pub(super) fn add_reverses(mesh: &mut Mesh, lids: &BTreeSet<Place>) {
    let steep =
        mesh.triangles.iter().map(|&t| mesh::is_steep(mesh.corners(t)) && !mesh.has_reverse(t));
    let steep: Vec<bool> = steep.collect();
    if !steep.contains(&true) {
        return;
    }
    let (mut links, mut sheet) = (Vec::new(), Vec::new());
    for sides in mesh.sides().chunk_by(|a, b| a.0 == b.0) {
        let on_edge: Vec<u32> =
            sides.iter().map(|side| side.1).filter(|&t| steep[t as usize]).collect();
        links.extend(on_edge.windows(2).flat_map(|pair| [(pair[0], pair[1]), (pair[1], pair[0])]));
        if let ([(edge, triangle)], [_]) = (sides, &on_edge[..]) {
            let is_open_top = is_top(mesh, *triangle, *edge) && !lids.contains(&place(mesh, *edge));
            sheet.extend(is_open_top.then_some(*triangle));
        }
    }
    links.sort_unstable();

    let (mut reached, mut reverses) = (vec![false; steep.len()], Vec::new());
    while let Some(triangle) = sheet.pop() {
        if !std::mem::replace(&mut reached[triangle as usize], true) {
            let [a, b, c] = mesh.triangles[triangle as usize];
            reverses.push([a, c, b]);
            let from_here = &links[links.partition_point(|link| link.0 < triangle)..];
            sheet.extend(from_here.iter().take_while(|link| link.0 == triangle).map(|link| link.1));
        }
    }
    mesh.triangles.extend(reverses);
    mesh.triangles.sort_unstable();
}

fn is_top(mesh: &Mesh, triangle: u32, edge: [u32; 2]) -> bool {
    let indices = mesh.triangles[triangle as usize];
    let opposite = indices.iter().position(|index| !edge.contains(index)).unwrap_or(0);
    mesh::edges(mesh.corners(indices))[(opposite + 1) % 3].1.y > TOP_EDGE_Y
}
