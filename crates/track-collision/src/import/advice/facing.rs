//! Finds surfaces that face the wrong way. Only their fronts collide, so cars would fall through.

use std::collections::BTreeMap;

use physics_core::Vec3;
use physics_core::glam::DVec3;
use physics_core::parry3d::bounding_volume::{Aabb, BoundingVolume};

use super::MAX_WARNINGS;
use super::surfaces::{FAR_M, Surfaces};
use crate::mesh::{self, Mesh};
use crate::spelling::shorten;
use crate::{FacingFault, RoutePoint, Warning, WarningKind};

/// A face within 60° of level could be driven on.
const LEVEL_COSINE: f64 = 0.5;
/// Between its points, a route may leave the road by about this much.
const ROUTE_SLACK_M: f32 = 0.03;
/// A sheet with this much room under it may be a ceiling.
const HEADROOM_M: f32 = 0.05;
/// A sheet is judged by this many of its faces.
const PROBES: usize = 8;
/// So many sheets are enough to tell an author that some are wrong.
const MAX_PROBED_SHEETS: usize = 2000;

/// One for each node at most.
pub(super) fn warnings(surfaces: &Surfaces, down: Vec3, stations: &[RoutePoint]) -> Vec<Warning> {
    let mut faults = BTreeMap::new();
    let mut probes_left = MAX_PROBED_SHEETS;
    // The top of a loop faces down, and so it should.
    let overhead = Vec::from_iter(stations.iter().filter(|station| station.up.dot(down) > 0.0));
    let is_in_a_loop = |sheet: &Shell| {
        let bounds = sheet.bounds();
        overhead
            .iter()
            .any(|near| bounds.loosened(near.width_m / 2.0).contains_local_point(near.position))
    };
    for (at, surface) in surfaces.all.iter().enumerate() {
        let shells = shells(&surface.mesh, down.as_dvec3());
        let mut sheets = shells.iter().filter(|shell| shell.faces_down(down.as_dvec3()));
        let fault =
            inside_out(&shells).or_else(|| shells.iter().find_map(Shell::flipped)).or_else(|| {
                let sheet = sheets.find(|sheet| {
                    probes_left = probes_left.saturating_sub(1);
                    probes_left > 0 && !is_in_a_loop(sheet) && sheet.is_a_floor(surfaces, down)
                });
                sheet.map(|sheet| (FacingFault::FacesDown, mesh::centroid(sheet.faces[0])))
            });
        faults.extend(fault.map(|fault| (at, fault)));
    }
    // Where the route is not upright, it may be the route that is wrong.
    for station in stations.iter().filter(|station| station.up.dot(down) < 0.0) {
        if let Some(at) = back_under(station, surfaces) {
            faults.entry(at).or_insert((FacingFault::BackToRoute, station.position.as_dvec3()));
        }
    }
    let warnings = faults.into_iter().take(MAX_WARNINGS).map(|(at, (fault, place))| {
        let node_name = shorten(&surfaces.all[at].name);
        Warning::new(WarningKind::FacesWrongWay { node_name, fault }, Some(place))
    });
    warnings.collect()
}

/// The surface on the route here, if a car would meet only backs.
fn back_under(station: &RoutePoint, surfaces: &Surfaces) -> Option<usize> {
    let above = station.position + station.up * ROUTE_SLACK_M;
    let mut back = None;
    for crossing in surfaces.crossings(above, -station.up, 2.0 * ROUTE_SLACK_M) {
        if crossing.normal.dot(station.up) > 0.0 {
            return None;
        }
        back = Some(crossing.surface);
    }
    back
}

/// Triangles that are joined edge to edge. None of them has a second side.
struct Shell {
    faces: Vec<[DVec3; 3]>,
    is_closed: bool,
    /// The middle of an edge at which two faces disagree on which side is the front.
    fold: Option<DVec3>,
}

fn shells(mesh: &Mesh, down: DVec3) -> Vec<Shell> {
    let one_sided = mesh.triangles.iter().copied().filter(|&triangle| !mesh.has_reverse(triangle));
    let mesh = Mesh { vertices: mesh.vertices.clone(), triangles: one_sided.collect() };
    let sides = mesh.sides();
    let edges = || sides.chunk_by(|a, b| a.0 == b.0);

    // A union-find, in which the lowest triangle of each shell stands for it.
    let mut links = Vec::from_iter(0..mesh.triangles.len());
    let find = |links: &mut Vec<usize>, triangle: u32| {
        let mut at = triangle as usize;
        while links[at] != at {
            links[at] = links[links[at]];
            at = links[at];
        }
        at
    };
    for pair in edges().flat_map(|edge| edge.windows(2)) {
        let [a, b] = [find(&mut links, pair[0].1), find(&mut links, pair[1].1)];
        links[a.max(b)] = a.min(b);
    }

    let mut shells = BTreeMap::new();
    for (face, triangle) in mesh.faces().zip(0..) {
        let empty = || Shell { faces: Vec::new(), is_closed: true, fold: None };
        shells.entry(find(&mut links, triangle)).or_insert_with(empty).faces.push(face);
    }
    // Road tiles often have a floor that runs under the kerb, and joins the kerb's outer wall from
    // behind. The two disagree on their fronts, yet each faces the way that it should.
    let is_floor_and_wall = |pair: [u32; 2]| {
        let [a, b] =
            pair.map(|at| mesh::normal(mesh.corners(mesh.triangles[at as usize])).dot(down));
        a.min(b) < -LEVEL_COSINE && a.max(b) < LEVEL_COSINE
    };
    for edge in edges() {
        let ([from, to], first) = edge[0];
        let runs_forwards = |triangle: u32| {
            let [a, b, c] = mesh.triangles[triangle as usize];
            [[a, b], [b, c], [c, a]].contains(&[from, to])
        };
        shells.entry(find(&mut links, first)).and_modify(|shell| match edge {
            [_] => shell.is_closed = false,
            [_, (_, second)]
                if runs_forwards(first) == runs_forwards(*second)
                    && !is_floor_and_wall([first, *second]) =>
            {
                let [from, to] = [from, to].map(|at| mesh.vertices[at as usize]);
                shell.fold.get_or_insert(from.midpoint(to).as_dvec3());
            }
            _ => {}
        });
    }
    shells.into_values().collect()
}

/// A closed shell that faces inwards, unless it is a hollow in the node's largest solid.
fn inside_out(shells: &[Shell]) -> Option<(FacingFault, DVec3)> {
    let closed = shells.iter().filter(|shell| shell.is_closed && shell.fold.is_none());
    let volumes = closed.map(|shell| (shell.volume_m3(), shell));
    let largest = volumes.clone().max_by(|a, b| a.0.total_cmp(&b.0));
    let solid = largest.filter(|&(m3, _)| m3 > 0.0).map(|(_, shell)| shell.bounds());
    let mut inward = volumes.filter(|&(m3, _)| m3 < 0.0).map(|(_, shell)| shell.bounds());
    let found = inward.find(|bounds| !solid.is_some_and(|solid| solid.contains(bounds)))?;
    Some((FacingFault::InsideOut, found.center().as_dvec3()))
}

impl Shell {
    fn flipped(&self) -> Option<(FacingFault, DVec3)> {
        self.fold.map(|place| (FacingFault::FlippedFaces, place))
    }

    fn volume_m3(&self) -> f64 {
        let origin = self.faces[0][0];
        mesh::volume_m3(self.faces.iter().map(|face| face.map(|corner| corner - origin)))
    }

    fn bounds(&self) -> Aabb {
        Aabb::from_points(self.faces.as_flattened().iter().map(|corner| corner.as_vec3()))
    }

    fn facing(&self, way: DVec3) -> impl Iterator<Item = [DVec3; 3]> {
        self.faces.iter().copied().filter(move |&face| mesh::normal(face).dot(way) > LEVEL_COSINE)
    }

    /// Whether it is open, and most of what is level in it faces down.
    fn faces_down(&self, down: DVec3) -> bool {
        let area_m2 = |way| self.facing(way).map(mesh::area_m2).sum::<f64>();
        !self.is_closed && area_m2(down) > 2.0 * area_m2(-down)
    }

    /// Whether it is neither the underside of some ground, nor a ceiling over some.
    fn is_a_floor(&self, surfaces: &Surfaces, down: Vec3) -> bool {
        let faces = Vec::from_iter(self.facing(down.as_dvec3()));
        let probes = faces.iter().step_by(faces.len().div_ceil(PROBES));
        let middles = probes.map(|&face| mesh::centroid(face).as_vec3());
        // Each ray starts a little behind, to find ground that lies in the same plane.
        let drop_m =
            |from: Vec3| Some(surfaces.first_front(from - down * 1e-3, down, FAR_M)?.distance_m);
        let is_covered = |middle: &Vec3| {
            let mut above = surfaces.crossings(middle + down * 1e-3, -down, FAR_M);
            above.any(|crossing| crossing.normal.dot(down) < 0.0)
        };
        let corners = faces.as_flattened().iter().map(|corner| corner.as_vec3());
        let lowest = corners.max_by(|a, b| a.dot(down).total_cmp(&b.dot(down)));
        // A ramp is over the ground too, but comes down to it.
        let mut drops_m = middles.clone().chain(lowest).filter_map(drop_m).peekable();
        let is_ceiling = drops_m.peek().is_some() && drops_m.all(|metres| metres >= HEADROOM_M);
        !is_ceiling && 2 * middles.clone().filter(is_covered).count() < middles.count()
    }
}
