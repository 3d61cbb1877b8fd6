/// Why a track was refused.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    /// A centre-line file could not be read.
    #[error(transparent)]
    Csv(#[from] CsvError),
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
    /// The road would fold over itself.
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

/// What is wrong with a centre-line file. Lines count from 1.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum CsvError {
    /// No line names the columns.
    #[error("no header found: a line must name the columns x_m, y_m, w_tr_right_m and w_tr_left_m")]
    NoHeader,
    /// The header lacks a column.
    #[error("line {line}: the header has no column {column}")]
    MissingColumn { line: u64, column: &'static str },
    /// The header names a column twice.
    #[error("line {line}: the header has the column {column} twice")]
    RepeatedColumn { line: u64, column: &'static str },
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
