//! Generated tracks, for tests and benchmarks.

use std::f64::consts::{PI, TAU};

use crate::{CentreLine, CentrePoint, Ribbon};

/// A built-in track.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fixture {
    /// Two 20 m straights, each with a 0.2 m hill, and two left-hand bends of 4 m radius. It is
    /// 2 m wide, with 0.15 m walls, in about 44,000 triangles.
    Oval,
}

impl Fixture {
    /// Every fixture.
    pub const ALL: &[Self] = &[Self::Oval];

    /// Its name on a command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Oval => "oval",
        }
    }

    /// The fixture of this name, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|fixture| fixture.name().eq_ignore_ascii_case(name))
    }

    /// Its road, without lanes.
    pub fn ribbon(self) -> Ribbon {
        match self {
            Self::Oval => Ribbon { quad_length_m: 0.1, quad_width_m: 0.081, ..Ribbon::new(oval()) },
        }
    }
}

const STRAIGHT_M: f64 = 20.0;
const BEND_RADIUS_M: f64 = 4.0;
const HILL_HEIGHT_M: f64 = 0.2;
/// At 6 m/s the crest takes 1.4 m/s² off a car's weight, so it stays on the road.
const HILL_LENGTH_M: f64 = 10.0;

/// Starts at the beginning of a straight, heading along −Z.
fn oval() -> CentreLine {
    let straight = (0..80).map(|step| {
        let along = STRAIGHT_M * f64::from(step) / 80.0;
        let phase = ((along - STRAIGHT_M / 2.0) / HILL_LENGTH_M).clamp(-0.5, 0.5);
        [
            BEND_RADIUS_M,
            HILL_HEIGHT_M * (1.0 + libm::cos(TAU * phase)) / 2.0,
            STRAIGHT_M / 2.0 - along,
        ]
    });
    let bend = (0..50).map(|step| {
        let (sin, cos) = libm::sincos(PI * f64::from(step) / 50.0);
        [BEND_RADIUS_M * cos, 0.0, -STRAIGHT_M / 2.0 - BEND_RADIUS_M * sin]
    });
    let half = straight.chain(bend);
    let points = half.clone().chain(half.map(|[x, y, z]| [-x, y, -z]));
    CentreLine::new(points.map(|position| CentrePoint::new(position, 2.0)).collect())
        .expect("the oval's points are finite")
}
