use std::fmt;

use physics_core::glam::DVec3;
use serde::Serialize;

/// Something that may not be as a track's author meant.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Warning {
    /// What it is.
    #[serde(flatten)]
    pub kind: WarningKind,
    /// Where it is, in the world, if anywhere.
    pub place: Option<[f64; 3]>,
}

/// What a [`Warning`] is about. Points of a centre line count from 1.
#[derive(Debug, Clone, PartialEq, Serialize, thiserror::Error)]
#[serde(tag = "code", rename_all = "kebab-case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum WarningKind {
    /// A wall's declaration does not hold.
    #[error("wall-strip-fallback: {node_name:?}: {reason}")]
    WallStripFallback {
        node_name: String,
        #[serde(flatten)]
        reason: StripFault,
    },
    /// Some triangles were of no use.
    #[error("triangles-dropped: {node_name:?} has {count} without an area, or repeated")]
    TrianglesDropped { node_name: String, count: usize },
    /// A node lay wholly against others, and is gone.
    #[error(
        "node-buried: all of {node_name:?} lies face to face with other nodes, and was removed"
    )]
    NodeBuried { node_name: String },
    /// A fluid reaches past where it is drawn.
    #[error(
        "fluid-not-convex: {node_name:?} fills its whole convex hull: split it into convex nodes"
    )]
    FluidNotConvex { node_name: String },
    /// The road runs into its own walls.
    #[error("centre-line-crosses: the road runs over itself after points {} and {}, and its walls block it", points[0], points[1])]
    CentreLineCrosses { points: [usize; 2] },
    /// A bend's radius is less than the road's width.
    #[error(
        "tight-bend: after point {point} the radius is {radius_m:.2} m, and the road {width_m:.2} m wide{}",
        if *widened { ", so the bend was widened" } else { "" }
    )]
    TightBend { point: usize, radius_m: f64, width_m: f64, widened: bool },
}

/// Why a wall's declaration does not hold. Rings and triangles count from 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, thiserror::Error)]
#[serde(tag = "reason")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum StripFault {
    /// The declaration is ignored.
    #[serde(rename = "wall-strip-node-missing")]
    #[error("wall-strip-node-missing: there is no such solid node")]
    NodeMissing,
    /// The wall becomes a single piece.
    #[serde(rename = "wall-strip-ring-shape")]
    #[error(
        "wall-strip-ring-shape: ring {ring} is past a limit, or unlike the first, flat, repeated or reversed"
    )]
    RingShape { ring: usize },
    /// The wall becomes a single piece. The index is among the node's own triangles.
    #[serde(rename = "wall-strip-triangle-unassigned")]
    #[error(
        "wall-strip-triangle-unassigned: triangle {triangle_index} is not between two neighbouring rings"
    )]
    TriangleUnassigned { triangle_index: usize },
}

impl Warning {
    pub(crate) fn new(kind: WarningKind, place: Option<DVec3>) -> Self {
        Self { kind, place: place.map(|place| place.to_array()) }
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.kind)?;
        self.place.map_or(Ok(()), |[x, y, z]| write!(f, " (at {x:.2}, {y:.2}, {z:.2})"))
    }
}
