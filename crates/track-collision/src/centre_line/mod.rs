mod csv;

use std::path::Path;

use physics_core::glam::DVec3;

use crate::error::check_range;
use crate::options::check_count;
use crate::{Error, Limits, source};

/// Past this bank, a road's "up" would no longer follow from the vertical.
const MAX_BANKING_RAD: f64 = 1.5;

/// One point of a [`CentreLine`].
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct CentrePoint {
    /// In metres, with +Y up.
    pub position: [f64; 3],
    /// From the point to the road's left edge, seen in the direction of travel.
    pub left_m: f64,
    /// From the point to the road's right edge.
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
        } else if left_m < 0.0 || right_m < 0.0 || left_m + right_m == 0.0 {
            Some("a negative width, or none")
        } else if banking_rad.abs() > MAX_BANKING_RAD {
            Some("a banking beyond ±1.5 rad: is it in degrees?")
        } else {
            None
        }
    }
}

/// A closed loop of points, in the order in which they are driven. The first is the start.
#[derive(Debug, Clone, PartialEq)]
pub struct CentreLine {
    points: Vec<CentrePoint>,
}

impl CentreLine {
    /// Checks the points. The last joins the first, and need not repeat it.
    pub fn new(points: Vec<CentrePoint>) -> Result<Self, Error> {
        match points.iter().zip(1..).find_map(|(found, at)| Some((at, found.problem()?))) {
            Some((point, problem)) => Err(Error::BadPoint { point, problem }),
            None => Ok(Self { points }),
        }
    }

    /// Reads the TUM racetrack format: the columns `x_m`, `y_m`, `w_tr_right_m`, `w_tr_left_m` and
    /// optionally `banking_rad`. Seen from above, the file's x is our X and its y is our −Z.
    ///
    /// The file may be as a spreadsheet saves it: columns in any order and letter case, split by
    /// commas, semicolons, tabs or bars, with decimal commas, empty rows, and a title on top.
    pub fn from_csv(bytes: &[u8], limits: &Limits) -> Result<Self, Error> {
        let _span = tracing::debug_span!("read_csv", bytes = bytes.len()).entered();
        check_count("bytes", bytes.len() as u64, limits.file_bytes)?;
        Self::new(csv::read(&encoding_rs::UTF_8.decode(bytes).0)?)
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
        Self::new(self.points)
    }

    /// The points, as given.
    pub fn points(&self) -> &[CentrePoint] {
        &self.points
    }
}
