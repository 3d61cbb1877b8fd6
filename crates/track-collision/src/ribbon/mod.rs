//! Sweeps a road and its walls along a centre line.

mod advice;
mod ring;
mod spline;
mod widen;

use crate::error::check_range;
use crate::options::check_count;
use crate::source::DEFAULT_MATERIAL;
use crate::{
    CentreLine, Error, Limits, MeshNode, Options, RouteDef, RouteKind, RoutePoint, Track,
    TrackSource, WallStrip,
};
use ring::Ring;
use spline::Spline;

/// From the middle of one lane to the middle of the next.
pub const LANE_PITCH_M: f64 = 0.18;
/// Leaves a lane 0.14 m clear, for a car of up to 0.13 m.
const WALL_THICKNESS_M: f64 = 0.04;
/// Walls start this far below the road, so that nothing can reach their bottom edges.
const WALL_FOOTING_M: f64 = 0.02;
/// A bend is widened if the road's inner edge would have a smaller radius than this...
const MIN_INNER_RADIUS_M: f64 = 0.05;
/// ...towards this one, and to at least half of it, which a car at full speed can follow.
const WIDENED_INNER_RADIUS_M: f64 = 0.6;
/// A road that passes over itself must clear the lower one's walls by this much.
const HEADROOM_M: f64 = 0.05;

/// A road with a wall on each side, along a centre line.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Ribbon {
    /// Where it runs. A smooth curve is laid through the points, and leaves them only to widen a
    /// bend in which the road would fold.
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
    /// They share the lap in equal runs of quads. By default only `asphalt`.
    pub road_materials: Vec<String>,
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
            road_materials: vec![DEFAULT_MATERIAL.into()],
            wall_material: "abs".into(),
        }
    }

    /// Sets [`lanes`](Self::lanes).
    pub fn with_lanes(self, lanes: u8) -> Self {
        Self { lanes: Some(lanes), ..self }
    }

    /// Imports its [`source`](Self::source), and drops the report.
    pub fn build(&self, options: &Options) -> Result<Track, Error> {
        Ok(self.source(&options.limits)?.import(options)?.track)
    }

    /// Its meshes and route, with the walls declared as strips. It is imported under
    /// [`Limits::for_ribbons`].
    pub fn source(&self, limits: &Limits) -> Result<TrackSource, Error> {
        let _span = tracing::debug_span!("ribbon").entered();
        self.check(limits)?;
        let spline = Spline::new(&self.centre_line)?;
        let given = self.rings(&spline, limits)?;
        let mut warnings = self.centre_line.warnings.clone();
        warnings.extend(advice::tight_bends(&given, |ring| self.folds(ring)));
        let rings = self.unfolded(&spline, given.clone(), limits)?;
        warnings.extend(advice::crossings(&rings, &given, self.wall_height_m + HEADROOM_M));

        let columns = self.columns(&rings);
        let lap: Vec<&Ring> = rings.iter().chain(&rings[..1]).collect();
        let mut source = TrackSource { warnings, is_ribbon: true, ..TrackSource::new(Vec::new()) };
        let points = lap.iter().copied().map(route_point).collect();
        source.course.route = Some(RouteDef::new(RouteKind::Loop, points));

        for (run, material) in self.road_materials.iter().enumerate() {
            let [first, last] =
                [run, run + 1].map(|run| run * rings.len() / self.road_materials.len());
            let outlines: Vec<_> =
                lap[first..=last].iter().map(|ring| self.road(ring, columns)).collect();
            source
                .nodes
                .push(sweep(format!("road {}", run + 1), &outlines, false).with_material(material));
        }
        for wall in 0..self.wall_count() {
            let (name, outlines) = (
                format!("wall {}", wall + 1),
                Vec::from_iter(lap.iter().map(|ring| self.wall(ring, wall))),
            );
            source
                .nodes
                .push(sweep(name.clone(), &outlines, true).with_material(&self.wall_material));
            source.wall_strips.push(WallStrip::new(name, outlines));
        }
        Ok(source)
    }

    fn check(&self, limits: &Limits) -> Result<(), Error> {
        check_range("the lane count", self.lanes.unwrap_or(1).into(), 1.0, 64.0)?;
        check_range("the road's material count", self.road_materials.len() as f64, 1.0, 256.0)?;
        check_range("the wall height", self.wall_height_m, 0.01, 10.0)?;
        check_range("the quad length", self.quad_length_m, 0.02, 0.5)?;
        check_range("the quad width", self.quad_width_m, 0.02, 100.0)?;
        limits.check_extent(self.centre_line.points().iter().map(|point| point.place()))
    }

    fn check_triangles(&self, rings: u64, columns: u64, limits: &Limits) -> Result<(), Error> {
        let quads = columns.saturating_add(4 * u64::from(self.wall_count())).saturating_mul(rings);
        check_count("triangles", quads.saturating_mul(2), limits.collider_triangles)
    }

    fn rings(&self, spline: &Spline, limits: &Limits) -> Result<Vec<Ring>, Error> {
        self.check_triangles((spline.length_m / self.quad_length_m) as u64, 1, limits)?;
        let mut rings = ring::rings(spline, self.quad_length_m);
        if let Some(lanes) = self.lanes {
            let edges_m = [-0.5, 0.5].map(|side| side * f64::from(lanes) * LANE_PITCH_M);
            rings.iter_mut().for_each(|ring| ring.edges_m = edges_m);
        }
        self.check_triangles(rings.len() as u64, self.columns(&rings), limits)?;
        Ok(rings)
    }

    /// How many quads lie across the road.
    fn columns(&self, rings: &[Ring]) -> u64 {
        let widest_m = rings
            .iter()
            .map(|ring| self.span_m(ring))
            .map(|[left, right]| right - left)
            .fold(0.0, f64::max);
        (widest_m / self.quad_width_m).ceil() as u64
    }

    /// From the centre line to the road's edge on the inside of the bend. It is negative if all of the
    /// road lies outside the line.
    fn inside_m(&self, ring: &Ring) -> f64 {
        let [left_m, right_m] = self.span_m(ring);
        if ring.curvature_per_m > 0.0 { right_m } else { -left_m }
    }

    fn folds(&self, ring: &Ring) -> bool {
        ring.radius_m() < self.inside_m(ring) + MIN_INNER_RADIUS_M
    }

    fn unfolded(
        &self,
        spline: &Spline,
        rings: Vec<Ring>,
        limits: &Limits,
    ) -> Result<Vec<Ring>, Error> {
        let folded = || rings.iter().filter(|ring| self.folds(ring));
        let Some(worst) = folded().min_by(|a, b| a.radius_m().total_cmp(&b.radius_m())) else {
            return Ok(rings);
        };
        let needed_m =
            folded().map(|ring| self.inside_m(ring)).fold(0.0, f64::max) + WIDENED_INNER_RADIUS_M;
        // The curve through the moved points may bend more sharply than they do, and a hairpin's
        // legs may still overlap. Asking for more mends both.
        let mut drivable = Vec::new();
        for margin in [1.0, 1.3, 1.7, 2.2, 3.0] {
            let widened =
                self.rings(&Spline::new(&widen::widen(spline, needed_m * margin)?)?, limits)?;
            if widened
                .iter()
                .all(|ring| ring.radius_m() >= self.inside_m(ring) + WIDENED_INNER_RADIUS_M / 2.0)
            {
                drivable.push((
                    advice::overlaps(&widened, self.wall_height_m + HEADROOM_M).len(),
                    widened,
                ));
            }
            if matches!(drivable.last(), Some((0, _))) {
                break;
            }
        }
        let best =
            drivable.into_iter().min_by_key(|(overlaps, _)| *overlaps).map(|(_, rings)| rings);
        best.ok_or(Error::BendTooTight {
            point: worst.number,
            radius_m: worst.radius_m(),
            needed_m,
        })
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

    fn road(&self, ring: &Ring, columns: u64) -> Vec<[f64; 3]> {
        let [left, right] = self.span_m(ring);
        (0..=columns)
            .map(|at| {
                ring.point(left + (right - left) * (at as f64 / columns as f64), 0.0).to_array()
            })
            .collect()
    }

    fn wall(&self, ring: &Ring, wall: u8) -> Vec<[f64; 3]> {
        let left = self.wall_left_m(ring, wall);
        let (right, foot, top) = (left + WALL_THICKNESS_M, -WALL_FOOTING_M, self.wall_height_m);
        [(left, foot), (left, top), (right, top), (right, foot)]
            .map(|(x, y)| ring.point(x, y).to_array())
            .into()
    }
}

/// Joins each outline to the next. One that runs left to right faces up.
fn sweep(name: String, outlines: &[Vec<[f64; 3]>], is_closed: bool) -> MeshNode {
    let (count, width) = (outlines.len() as u32, outlines[0].len() as u32);
    let quads = (1..count)
        .flat_map(|ring| (0..width - u32::from(!is_closed)).map(move |at| (ring - 1, at)));
    let triangles = quads.flat_map(|(ring, at)| {
        let [a, b, c, d] =
            [(0, 0), (0, 1), (1, 1), (1, 0)].map(|(i, j)| (ring + i) * width + (at + j) % width);
        [[a, b, c], [a, c, d]]
    });
    MeshNode::new(name, outlines.concat(), triangles.collect())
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
