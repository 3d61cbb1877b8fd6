//! Sweeps a road and its walls along a centre line.

mod ring;
mod spline;

use physics_core::rapier3d::glamx::DVec3;

use crate::error::check_range;
use crate::limits::check_count;
use crate::track::Surfaces;
use crate::{CentreLine, Error, Limits, MaterialTable, Route, RoutePoint, Track};
use ring::Ring;
use spline::Spline;

/// From the middle of one lane to the middle of the next.
pub const LANE_PITCH_M: f64 = 0.18;
/// Leaves a lane 0.14 m clear, for a car of up to 0.13 m.
const WALL_THICKNESS_M: f64 = 0.04;
/// Walls start this far below the road, so that nothing can reach their bottom edges.
const WALL_FOOTING_M: f64 = 0.02;
/// The inside of a bend may come this share of the way to the bend's centre.
const MAX_INSET: f64 = 0.95;

/// A road with a wall on each side, along a centre line.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Ribbon {
    /// Where it runs. A smooth curve is laid through the points.
    pub centre_line: CentreLine,
    /// From 1 to 64 walled lanes, [`LANE_PITCH_M`] apart, in place of the centre line's widths.
    /// None by default.
    pub lanes: Option<u8>,
    /// From 0.01 to 10 m, by default 0.15.
    pub wall_height_m: f64,
    /// The greatest length of the road's quads, from 0.02 to 0.5 m (the default). Bends get
    /// shorter ones.
    pub quad_length_m: f64,
    /// Their greatest width, from 0.02 to 100 m, by default 0.5.
    pub quad_width_m: f64,
    /// By default `asphalt`.
    pub road_material: String,
    /// By default `abs`.
    pub wall_material: String,
}

impl Ribbon {
    /// An open road, as wide as the centre line says.
    pub fn new(centre_line: CentreLine) -> Self {
        Self {
            centre_line,
            lanes: None,
            wall_height_m: 0.15,
            quad_length_m: 0.5,
            quad_width_m: 0.5,
            road_material: "asphalt".into(),
            wall_material: "abs".into(),
        }
    }

    /// Sets [`lanes`](Self::lanes).
    pub fn with_lanes(self, lanes: u8) -> Self {
        Self { lanes: Some(lanes), ..self }
    }

    /// Builds the track.
    pub fn build(&self, limits: &Limits) -> Result<Track, Error> {
        let _span = tracing::debug_span!("ribbon").entered();
        self.check(limits)?;
        let rings = self.rings(limits)?;
        let widest_m =
            rings.iter().map(|ring| self.span_m(ring)).map(|[l, r]| r - l).fold(0.0, f64::max);
        let columns = (widest_m / self.quad_width_m).ceil() as u64;
        self.check_triangles(rings.len() as u64, columns, limits)?;

        let materials = MaterialTable::default();
        let mut surfaces = Surfaces::default();
        let road = materials.find(&self.road_material)?.0;
        surfaces.add(road, sweep(&rings, false, |ring| self.road(ring, columns)));
        for wall in 0..self.wall_count() {
            let material = materials.find(&self.wall_material)?.0;
            surfaces.add(material, sweep(&rings, true, |ring| self.wall(ring, wall)));
        }
        Track::new(surfaces, materials, Route::closed(rings.iter().map(route_point).collect()))
    }

    fn check(&self, limits: &Limits) -> Result<(), Error> {
        check_range("the lane count", self.lanes.unwrap_or(1).into(), 1.0, 64.0)?;
        check_range("the wall height", self.wall_height_m, 0.01, 10.0)?;
        check_range("the quad length", self.quad_length_m, 0.02, 0.5)?;
        check_range("the quad width", self.quad_width_m, 0.02, 100.0)?;
        limits.check_extent(self.centre_line.points().iter().map(|point| point.place()))
    }

    fn check_triangles(&self, rings: u64, columns: u64, limits: &Limits) -> Result<(), Error> {
        let quads = columns.saturating_add(4 * u64::from(self.wall_count())).saturating_mul(rings);
        check_count("triangles", quads.saturating_mul(2), limits.collider_triangles)
    }

    fn rings(&self, limits: &Limits) -> Result<Vec<Ring>, Error> {
        let spline = Spline::new(&self.centre_line)?;
        self.check_triangles((spline.length_m / self.quad_length_m) as u64, 1, limits)?;
        let mut rings = ring::rings(&spline, self.quad_length_m);
        for ring in &mut rings {
            if let Some(lanes) = self.lanes {
                ring.edges_m = [-0.5, 0.5].map(|side| side * f64::from(lanes) * LANE_PITCH_M);
            }
            let inside_m = self.span_m(ring)[usize::from(ring.curvature_per_m > 0.0)].abs();
            let (radius_m, needed_m) = (1.0 / ring.curvature_per_m.abs(), inside_m / MAX_INSET);
            if radius_m < needed_m {
                return Err(Error::BendTooTight { point: ring.number, radius_m, needed_m });
            }
        }
        Ok(rings)
    }

    fn wall_count(&self) -> u8 {
        self.lanes.unwrap_or(1) + 1
    }

    /// Where a wall's left side is. Lanes share their walls, and an open road's stand outside it.
    fn wall_left_m(&self, ring: &Ring, wall: u8) -> f64 {
        match (self.lanes, wall) {
            (Some(_), _) => {
                ring.edges_m[0] + f64::from(wall) * LANE_PITCH_M - WALL_THICKNESS_M / 2.0
            }
            (None, 0) => ring.edges_m[0] - WALL_THICKNESS_M,
            (None, _) => ring.edges_m[1],
        }
    }

    /// The road runs on under its outer walls, so that nothing can reach its edges.
    fn span_m(&self, ring: &Ring) -> [f64; 2] {
        [
            self.wall_left_m(ring, 0),
            self.wall_left_m(ring, self.wall_count() - 1) + WALL_THICKNESS_M,
        ]
    }

    fn road(&self, ring: &Ring, columns: u64) -> Vec<DVec3> {
        let [left, right] = self.span_m(ring);
        (0..=columns)
            .map(|at| ring.point(left + (right - left) * (at as f64 / columns as f64), 0.0))
            .collect()
    }

    fn wall(&self, ring: &Ring, wall: u8) -> Vec<DVec3> {
        let left = self.wall_left_m(ring, wall);
        let (right, foot, top) = (left + WALL_THICKNESS_M, -WALL_FOOTING_M, self.wall_height_m);
        [(left, foot), (left, top), (right, top), (right, foot)]
            .map(|(x, y)| ring.point(x, y))
            .into()
    }
}

/// Joins each ring's outline to the next one's. An outline that runs left to right faces up.
fn sweep(
    rings: &[Ring],
    is_closed: bool,
    outline: impl Fn(&Ring) -> Vec<DVec3>,
) -> (Vec<DVec3>, Vec<[u32; 3]>) {
    let vertices: Vec<DVec3> = rings.iter().flat_map(outline).collect();
    let (count, width) = (rings.len() as u32, (vertices.len() / rings.len()) as u32);
    let index = |ring: u32, at: u32| ring % count * width + at % width;
    let quads =
        (0..count).flat_map(|ring| (0..width - u32::from(!is_closed)).map(move |at| (ring, at)));
    let triangles = quads.flat_map(|(ring, at)| {
        let [a, b, c, d] = [(0, 0), (0, 1), (1, 1), (1, 0)].map(|(i, j)| index(ring + i, at + j));
        [[a, b, c], [a, c, d]]
    });
    let triangles = triangles.collect();
    (vertices, triangles)
}

fn route_point(ring: &Ring) -> RoutePoint {
    let [left, right] = ring.edges_m;
    RoutePoint {
        position: ring.point((left + right) / 2.0, 0.0).as_vec3(),
        forward: ring.forward.as_vec3(),
        up: ring.up.as_vec3(),
        width_m: (right - left) as f32,
    }
}
