use crate::{CourseFault, Digest, GltfError};

/// Why a track was refused.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    /// A centre-line file could not be read.
    #[error(transparent)]
    Csv(#[from] CsvError),
    /// A glTF file could not be read.
    #[error(transparent)]
    Gltf(#[from] GltfError),
    /// A glTF file breaks the conventions for tracks.
    #[error(transparent)]
    Authoring(#[from] AuthoringError),
    /// A manifest was not accepted.
    #[error(transparent)]
    Rejected(#[from] Rejection),
    /// A file could not be opened or read.
    #[error("the file cannot be read: {0}")]
    Io(String),
    /// A triangle names a vertex that does not exist.
    #[error(
        "mesh {mesh:?}: triangle {triangle} uses index {index}, but there are {vertices} vertices"
    )]
    IndexOutOfRange { mesh: String, triangle: usize, index: u32, vertices: usize },
    /// A position is NaN or infinite, or beyond any world.
    #[error("mesh {mesh:?}: vertex {vertex} is not finite, or over 1,000 km from the origin")]
    BadVertex { mesh: String, vertex: usize },
    /// A node, or another piece of the course, breaks a rule.
    #[error("{owner}: {fault}")]
    Course { owner: String, fault: CourseFault },
    /// Nothing is left to collide with.
    #[error("the track has no solid triangle with an area")]
    NothingSolid,
    /// A setting was outside its limits, or not finite.
    #[error("{what} is {value}, outside {min} to {max}")]
    OutOfRange { what: &'static str, value: f64, min: f64, max: f64 },
    /// A centre line has a point that no road can follow. Points count from 1.
    #[error("point {point} of the centre line has {problem}")]
    BadPoint { point: usize, problem: &'static str },
    /// A centre line encloses nothing.
    #[error(
        "the centre line needs 3 points at least {spacing_m} m apart, not on one line: check the scale"
    )]
    NoLoop { spacing_m: f64 },
    /// The road would fold over itself, and the bend could not be widened.
    #[error(
        "the bend at point {point} of the centre line has a radius of {radius_m:.2} m, and the road \
         needs {needed_m:.2} m: use a larger scale or fewer lanes"
    )]
    BendTooTight { point: usize, radius_m: f64, needed_m: f64 },
    /// The track is larger than [`Limits::extent_m`](crate::Limits::extent_m).
    #[error(
        "the track spans {extent_m:.0} m along {axis}, and the limit is {limit_m} m: use a smaller scale"
    )]
    TooLarge { axis: char, extent_m: f64, limit_m: f64 },
    /// The track reaches further from the origin than twice the greatest of those limits.
    #[error(
        "the track lies {distance_m:.0} m from the origin, and the limit is {limit_m} m: move it there"
    )]
    TooFar { distance_m: f64, limit_m: f64 },
    /// A count is over its [limit](crate::Limits).
    #[error("the track has at least {count} {what}, and the limit is {limit}")]
    TooMany { what: &'static str, count: u64, limit: u64 },
    /// The material is not in the table.
    #[error("there is no material named {0:?}")]
    UnknownMaterial(String),
    /// The world refused the track.
    #[error(transparent)]
    Physics(#[from] physics_core::Error),
}

/// How a glTF file breaks the conventions for tracks.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum AuthoringError {
    /// A field of the extras has the wrong form.
    #[error("the extras of {owner} are not valid: {cause}")]
    BadExtras { owner: String, cause: String },
    /// The extras are of another version, or not a track's.
    #[error("the scene's extras must have open4wd_version 1 and type \"track\"")]
    NotATrack,
    /// A setting names a node, and two cannot be told apart.
    #[error("more than one node is named {0:?}, and the scene's extras refer to that name")]
    RepeatedName(String),
    /// A node is scaled unevenly under a rotated parent.
    #[error("node {0:?} is sheared: apply its parents' scale")]
    Sheared(String),
    /// A marker has no handedness to trust.
    #[error("node {0:?} is a marker, and must not be mirrored")]
    MirroredMarker(String),
    /// `materials` lists something other than a mesh of the track, or lists it twice.
    #[error("materials lists {node:?}, which {problem}")]
    BadOverride { node: String, problem: &'static str },
}

/// Why a manifest was not accepted. Each message starts with its [`code`](Self::code).
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Rejection {
    /// The bytes are not a manifest, or its geometry is not in canonical form.
    #[error("{code}: {0}", code = self.code())]
    Malformed(String),
    /// It is of another version than expected, or than this library reads.
    #[error("{}: it is version {found}, not {expected}", self.code())]
    Version { found: u32, expected: u32 },
    /// It is another track than expected.
    #[error("{}: it is {found}, not {expected}", self.code())]
    Digest { found: Digest, expected: Digest },
    /// It has no collision block.
    #[error("{}", self.code())]
    CollisionMissing,
    /// A node has two wall strips.
    #[error("{code}: node {0:?} is declared as a wall twice", code = self.code())]
    DuplicateStrip(String),
    /// It would be cut into too many pieces.
    #[error("{}: there are {count} pieces, and the limit is {limit}", self.code())]
    TooManyPieces { count: u64, limit: u64 },
    /// Its collision block does not fit its geometry, or the limits.
    #[error("{code}: {0}", code = self.code())]
    CollisionInvalid(String),
}

impl Rejection {
    /// A name for the cause that never changes.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Malformed(_) => "physics manifest malformed",
            Self::Version { .. } => "physics manifest version embedded invalid",
            Self::Digest { .. } => "physics manifest digest mismatch",
            Self::CollisionMissing => "physics manifest collision missing",
            Self::DuplicateStrip(_) => "wall-strip-node-duplicate",
            Self::TooManyPieces { .. } => "collider-piece-count-exceeded",
            Self::CollisionInvalid(_) => "collision-invalid",
        }
    }
}

/// What is wrong with a centre-line file. Lines count from 1.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum CsvError {
    /// No line names the columns.
    #[error(
        "no header found: one of the first 100 lines must name the columns x_m, y_m, w_tr_right_m and w_tr_left_m"
    )]
    NoHeader,
    /// The header lacks a column.
    #[error("line {line}: the header has no column {column}")]
    MissingColumn { line: u64, column: &'static str },
    /// The header names a column twice.
    #[error("line {line}: the header has the column {column} twice")]
    RepeatedColumn { line: u64, column: &'static str },
    /// A quotation mark would take the rows after it for text.
    #[error("line {line}: a quotation mark is not closed")]
    UnclosedQuote { line: u64 },
    /// A quoted cell of the header starts with a space, so the separator within it would split it.
    #[error("line {line}: remove the space between a separator and the quotation mark after it")]
    SpaceBeforeQuote { line: u64 },
    /// A row is longer than any spreadsheet's.
    #[error("line {line} is over the limit of {limit} bytes for a row")]
    RowTooLong { line: u64, limit: usize },
    /// A cell is empty, or its row ends before it.
    #[error("line {line}: {column} is missing")]
    MissingValue { line: u64, column: &'static str },
    /// A row is longer than the header, so its cells cannot be told apart.
    #[error(
        "line {line} has {cells} cells and the header {columns}: is the separator also the decimal mark?"
    )]
    ExtraCells { line: u64, cells: usize, columns: usize },
    /// A cell does not hold a finite number.
    #[error("line {line}: {column} is {text:?}, which is not a finite number")]
    NotANumber { line: u64, column: &'static str, text: String },
    /// Numbers hold both points and commas, so one of the two may group thousands.
    #[error(
        "line {line}: {column} is {text:?}, but the file has both points and commas in numbers: save it without thousands separators"
    )]
    MixedDecimalMarks { line: u64, column: &'static str, text: String },
}

pub(crate) fn check_range(what: &'static str, value: f64, min: f64, max: f64) -> Result<(), Error> {
    (min..=max).contains(&value).then_some(()).ok_or(Error::OutOfRange { what, value, min, max })
}
