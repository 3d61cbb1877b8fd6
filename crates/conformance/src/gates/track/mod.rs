//! A track that is cut into pieces must drive like the uncut mesh.

mod compare;
mod course;
mod drive;
mod stalls;

use race::CarSpec;
use track_collision::{RouteDef, RouteKind, RoutePoint};

use super::{Depth, Figure, Gate};
use crate::Error;
use compare::{Aim, Comparison};
use course::Course;
pub use course::Cut;

/// One situation in which a cut track is judged.
#[derive(Debug, Clone)]
pub struct TrackCase {
    /// It starts with its course's letter: A for a straight wall, B for flat ground, C for an
    /// arc, and D for a ramp.
    pub name: String,
    kind: Kind,
}

#[derive(Debug, Clone)]
enum Kind {
    Compare(Comparison),
    Alone(fn(Cut) -> Result<Vec<Figure>, Error>),
}

/// Puts a car's left tyres on x = 0.
const ALONG_SEAM_X: f32 = 0.046;

impl TrackCase {
    /// Every case.
    pub fn all() -> Vec<Self> {
        let straight = |half_width_m, end_z| Course::Straight { half_width_m, end_z };
        let (lane, wide, short) = (straight(1.0, -21.0), straight(3.0, -21.0), straight(1.0, -4.0));
        let rows = [
            ("A hugging", Aim::Wall, lane, [-0.941, -0.5], 0.0),
            ("A 10°", Aim::Wall, lane, [-0.6, -0.5], -10.0),
            ("A 20°", Aim::Wall, lane, [-0.4, -0.5], -20.0),
            ("A off the end", Aim::Turn, short, [-0.941, -0.5], 0.0),
            ("B 0°", Aim::Seam, lane, [0.5, -6.5], 0.0),
            ("B 15°", Aim::Seam, lane, [-0.5, -0.5], 15.0),
            ("B 45°", Aim::Seam, wide, [-1.5, -0.5], 45.0),
            ("B along a seam", Aim::AlongSeam, lane, [ALONG_SEAM_X, -0.5], 0.0),
            ("B 0°, no seam", Aim::NoSeam, lane, [0.5, -0.5], 0.0),
            ("B 15°, no seam", Aim::NoSeam, lane, [0.2, -0.5], 15.0),
            ("B 45°, no seam", Aim::NoSeam, wide, [0.3, -0.5], 45.0),
            ("D straight, no seam", Aim::NoSeam, Course::Ramp, [0.5, -0.5], 0.0),
            ("D along a seam", Aim::AlongSeam, Course::Ramp, [ALONG_SEAM_X, -0.5], 0.0),
        ];
        let mut cases = Vec::from(rows.map(|(name, aim, course, start, heading_deg)| {
            let side_g = if name.starts_with('A') { 0.3 } else { 0.0 };
            let comparison =
                Comparison { aim, course, car: CarSpec::light(), start, heading_deg, side_g };
            Self { name: name.into(), kind: Kind::Compare(comparison) }
        }));
        for (weight, car) in [("light", CarSpec::light()), ("heavy", CarSpec::heavy())] {
            cases.extend([-0.6, -0.7, -0.8].map(|x| {
                let (aim, course, car) = (Aim::Turn, Course::Arc, car.clone());
                let comparison = Comparison {
                    aim,
                    course,
                    car,
                    start: [x, -0.5],
                    heading_deg: 0.0,
                    side_g: 0.0,
                };
                Self { name: format!("C {weight} from x = {x}"), kind: Kind::Compare(comparison) }
            }));
        }
        cases.push(Self {
            name: "D 13-sided wheels".into(),
            kind: Kind::Alone(stalls::marginal_climb),
        });
        cases.sort_by_key(|case| case.name.chars().next());
        cases.push(Self {
            name: "snowy, urban and jungle".into(),
            kind: Kind::Alone(stalls::truncation),
        });
        cases
    }

    /// Its gates, for each of these cuts.
    pub fn run(&self, depth: Depth, cuts: &[Cut]) -> Result<Vec<Gate>, Error> {
        let figures = match &self.kind {
            Kind::Compare(comparison) => comparison.run(depth, cuts)?,
            Kind::Alone(run) => cuts.iter().map(|&cut| run(cut)).collect::<Result<_, _>>()?,
        };
        let gates = cuts.iter().zip(figures).flat_map(|(cut, figures)| {
            figures.into_iter().map(|figure| Gate::new(figure, &self.name, cut.name()))
        });
        Ok(gates.collect())
    }
}

/// The arc, with a start for eight cars: the scene in which the layouts' costs are compared.
pub(crate) fn arc_for_racing() -> track_collision::TrackSource {
    let mut source = Course::Arc.source();
    let (forward, up) = (physics_core::Vec3::NEG_Z, physics_core::Vec3::Y);
    let ends = [[-0.25, 0.0, -0.5], [-0.25, 0.0, -0.3]];
    let ends = ends.map(|at| RoutePoint::new(at.into(), forward, up, 1.44));
    source.course.route = Some(RouteDef::new(RouteKind::Open, ends.into()));
    source
}
