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
    /// A key, a name or a column is nearly one of ours.
    #[error("near-miss: {owner}: {found:?} means nothing here: did you mean {meant:?}?")]
    NearMiss { owner: String, found: String, meant: String },
    /// A property of ours stands where it has no effect.
    #[error("property-unused: {owner}: {key} has no effect, as {reason}")]
    PropertyUnused { owner: String, key: &'static str, reason: &'static str },
    /// A file uses the conventions for tracks, but does not say that it is one.
    #[error(
        "not-marked-as-track: {owner} has {sign}, which counts only if the scene has open4wd_version 1 and type \"track\""
    )]
    NotMarkedAsTrack { owner: String, sign: &'static str },
    /// The file requires an extension that is not known, but does not use it on geometry.
    #[error("extension-ignored: the file requires {name:?}, which is taken to move no triangle")]
    ExtensionIgnored { name: String },
    /// Cars will meet something that no viewer shows.
    #[error("hidden-solid: {node_name:?} is not visible, but cars will still meet it")]
    HiddenSolid { node_name: String },
    /// A kill zone has no mesh of its own, but a named child has one.
    #[error(
        "solid-in-kill-zone: {node_name:?} is solid: to make it the zone's shape, give it the zone's name"
    )]
    SolidInKillZone { node_name: String },
    /// Cars will pass through a surface, since only its front collides.
    #[error("faces-wrong-way: {node_name:?} {fault}, and only fronts collide: check its normals")]
    FacesWrongWay { node_name: String, fault: FacingFault },
    /// A car that keeps to the route will not finish.
    #[error("cannot-finish: {owner} {obstacle}")]
    CannotFinish { owner: String, obstacle: Obstacle },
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

/// How a surface faces the wrong way.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, thiserror::Error)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum FacingFault {
    /// A closed mesh faces inwards.
    #[error("is inside out")]
    InsideOut,
    /// Two neighbouring faces disagree on which side is the front.
    #[error("has faces that are flipped against their neighbours")]
    FlippedFaces,
    /// A sheet faces down, and is neither an underside nor a ceiling.
    #[error("faces down")]
    FacesDown,
    /// The route lies on its back.
    #[error("turns its back on the route")]
    BackToRoute,
}

/// What keeps a car from finishing.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, thiserror::Error)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Obstacle {
    /// A route point or a respawn point faces over 60° away from where the route leads.
    #[error("faces across the route, or against it: turn it to face along")]
    FacesOffRoute,
    /// A route point or a respawn point has its up pointing down, and no road over it.
    #[error("is upside down")]
    UpsideDown,
    /// A car is killed as soon as it is put back.
    #[error("puts cars back into the kill zone {zone:?}")]
    RespawnsInKillZone { zone: String },
    /// A car falls as soon as it is put back.
    #[error("puts cars back where there is no ground under them")]
    RespawnsOverNothing,
    /// A kill zone covers the grid, the finish, or the route's whole width.
    #[error("kills cars across the whole width of the route")]
    KillsAcrossRoute,
    /// No car within the route's width enters a checkpoint.
    #[error("lies off the route, so no car enters it")]
    CheckpointOffRoute,
    /// The route passes a checkpoint only before the one that comes before it.
    #[error("is passed before the checkpoint that must be entered first")]
    CheckpointOutOfOrder,
    /// Something that neither moves nor breaks stands across the route's whole width.
    #[error("blocks the whole width of the route")]
    BlocksRoute,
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
