mod csv;
mod rows;

use std::path::Path;

use physics_core::glam::DVec3;

use crate::error::check_range;
use crate::options::check_count;
use crate::{Error, Limits, Warning, parsing, source};

/// Past this bank, a road's "up" would no longer follow from the vertical.
const MAX_BANKING_RAD: f64 = 1.5;

/// One point of a [`CentreLine`].
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct CentrePoint {
    /// In metres, with +Y up.
    pub position: [f64; 3],
    /// From the point to the road's left edge, seen in the direction of travel, and measured in the
    /// banked surface. It is negative if the whole road lies to the right.
    pub left_m: f64,
    /// The same to the right edge. The two must add up to more than 0.
    pub right_m: f64,
    /// The road's roll, within ±1.5. Positive raises the left edge, as suits a right-hand bend.
    pub banking_rad: f64,
}

impl CentrePoint {
    /// A point in the middle of a level road.
    pub fn new(position: [f64; 3], width_m: f64) -> Self {
        Self { position, left_m: width_m / 2.0, right_m: width_m / 2.0, banking_rad: 0.0 }
    }

    pub(crate) fn place(&self) -> DVec3 {
        DVec3::from_array(self.position)
    }

    fn problem(&self) -> Option<&'static str> {
        let Self { left_m, right_m, banking_rad, .. } = *self;
        if !(self.place().is_finite() && (left_m + right_m + banking_rad).is_finite()) {
            Some("a value that is not finite")
        } else if banking_rad.abs() > MAX_BANKING_RAD {
            Some("a banking beyond ±1.5 rad: is it in degrees?")
        } else if left_m + right_m <= 0.0 {
            Some("widths that add up to no road")
        } else {
            None
        }
    }
}

/// A closed loop of points, in the order in which they are driven. The first is the start.
#[derive(Debug, Clone, PartialEq)]
pub struct CentreLine {
    points: Vec<CentrePoint>,
    /// On the file that it came from.
    pub(crate) warnings: Vec<Warning>,
}

impl CentreLine {
    /// Checks the points. The last joins the first, and need not repeat it.
    pub fn new(points: Vec<CentrePoint>) -> Result<Self, Error> {
        match points.iter().zip(1..).find_map(|(found, at)| Some((at, found.problem()?))) {
            Some((point, problem)) => Err(Error::BadPoint { point, problem }),
            None => Ok(Self { points, warnings: Vec::new() }),
        }
    }

    /// Reads the TUM racetrack format: the columns `x_m`, `y_m`, `w_tr_right_m`, `w_tr_left_m` and
    /// optionally `z_m` and `banking_rad`. The file's x, y and z are our X, −Z and Y. Its widths are
    /// as seen from above, so a banked road is wider than they are.
    ///
    /// The file may be as a spreadsheet saves it: columns in any order and letter case, split by
    /// commas, semicolons, tabs or bars, with decimal commas, empty rows, and a title on top.
    pub fn from_csv(bytes: &[u8], limits: &Limits) -> Result<Self, Error> {
        let _span = tracing::debug_span!("read_csv", bytes = bytes.len()).entered();
        check_count("bytes", bytes.len() as u64, limits.file_bytes)?;
        let (points, warnings) = csv::read(&parsing::text(bytes), limits.centre_points)?;
        Ok(Self { warnings, ..Self::new(points)? })
    }

    /// Reads a file with [`from_csv`](Self::from_csv).
    pub fn open(path: impl AsRef<Path>, limits: &Limits) -> Result<Self, Error> {
        Self::from_csv(&source::read(path.as_ref(), limits)?, limits)
    }

    /// Multiplies positions and widths by a factor from 1e-6 to 1e6.
    pub fn scaled(mut self, scale: f64) -> Result<Self, Error> {
        check_range("the scale", scale, 1e-6, 1e6)?;
        for point in &mut self.points {
            point.position = point.position.map(|x| x * scale);
            (point.left_m, point.right_m) = (point.left_m * scale, point.right_m * scale);
        }
        Ok(Self { warnings: self.warnings, ..Self::new(self.points)? })
    }

    /// The points, as given.
    pub fn points(&self) -> &[CentrePoint] {
        &self.points
    }
}
