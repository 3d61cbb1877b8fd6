//! Reads a centre line from text that may have been through a spreadsheet.

use csv::StringRecord;

use super::rows::{MAX_ROW_BYTES, Rows};
use crate::options::check_count;
use crate::{CentrePoint, CsvError, Error, Warning, WarningKind, spelling};

const COLUMNS: [&str; 6] = ["x_m", "y_m", "w_tr_right_m", "w_tr_left_m", "z_m", "banking_rad"];
/// The first so many of those must be there.
const REQUIRED: usize = 4;
const SEPARATORS: [u8; 4] = *b",;\t|";
/// The header is looked for among this many lines that are not empty.
const MAX_TITLE_LINES: usize = 100;
/// The search gives up once it has read this much, over all its tries.
const MAX_SEARCHED_BYTES: usize = 32 * MAX_ROW_BYTES;
/// How many characters of a bad cell a message shows.
const MAX_QUOTED_CHARS: usize = 40;

pub(super) fn read(text: &str, max_points: u64) -> Result<(Vec<CentrePoint>, Vec<Warning>), Error> {
    let (header, mut rows) = Header::find(text)?;
    let (mut numbers, mut points) = (Numbers::default(), Vec::new());
    while let Some((row, line)) = rows.next()? {
        let is_units = points.is_empty()
            && !row.as_slice().contains(|c: char| c.is_ascii_digit())
            && row.iter().any(|cell| cell.contains(['m', 'M']) && column_name(cell) == "m");
        if !is_blank_or_comment(row) && !is_units {
            points.push(header.point(row, line, &mut numbers)?);
            check_count("points in its centre line", points.len() as u64, max_points)?;
        }
    }
    Ok((points, header.warnings))
}

fn is_blank_or_comment(row: &StringRecord) -> bool {
    let mut filled = row.iter().map(str::trim).filter(|cell| !cell.is_empty());
    // A label such as "#1", or a spreadsheet's "#N/A", starts a row that holds numbers.
    let is_number = |cell: &str| cell.replace(',', ".").parse::<f64>().is_ok();
    filled.next().is_none_or(|first| {
        first.starts_with("# ") || first.starts_with('#') && !filled.any(is_number)
    })
}

/// Makes `x_m` of `# X_m`, `"x m"`, `xM` and `x (m)`.
fn column_name(cell: &str) -> String {
    let words = cell.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let name = words.collect::<Vec<_>>().join("_").to_lowercase();
    spelling::find(&name, &COLUMNS).map_or(name, String::from)
}

struct Header {
    /// The place of each of [`COLUMNS`] in a row.
    places: [Option<usize>; COLUMNS.len()],
    width: usize,
    warnings: Vec<Warning>,
}

impl Header {
    /// Finds the first row that names two of the columns. Also returns the rows after it.
    ///
    /// Each line is tried afresh, so a stray quotation mark in a title hides nothing.
    fn find(text: &str) -> Result<(Self, Rows<'_>), CsvError> {
        let starts = text.split_inclusive(['\n', '\r']).scan(0, |end, line| {
            *end += line.len();
            // NumPy writes the header as a comment.
            let cells = line.trim_start_matches(['#', ' ']);
            Some((*end - cells.len(), cells))
        });
        let filled = starts.filter(|(_, cells)| cells.contains(char::is_alphanumeric));
        let mut bytes_left = MAX_SEARCHED_BYTES;
        for (start, _) in filled.take(MAX_TITLE_LINES) {
            for separator in SEPARATORS {
                let mut rows = Rows::new(text, start, separator);
                if let Ok(Some((row, line))) = rows.next() {
                    let names = Vec::from_iter(row.iter().map(column_name));
                    if names.iter().filter(|name| COLUMNS.contains(&name.as_str())).count() >= 2 {
                        return Ok((Self::new(row, line, &names)?, rows));
                    }
                }
                bytes_left = bytes_left.checked_sub(rows.place()).ok_or(CsvError::NoHeader)?;
            }
        }
        Err(CsvError::NoHeader)
    }

    fn new(row: &StringRecord, line: u64, names: &[String]) -> Result<Self, CsvError> {
        // After a space a quotation mark is only text, so the separators behind it split the cell.
        let is_split = |cell: &str| cell.trim().starts_with('"') && cell.matches('"').count() == 1;
        if row.iter().any(is_split) {
            return Err(CsvError::SpaceBeforeQuote { line });
        }
        let places = COLUMNS.map(|column| names.iter().position(|name| name == column));
        let mut warnings = Vec::new();
        for (at, column) in COLUMNS.into_iter().enumerate() {
            match names.iter().filter(|&name| name == column).count() {
                0 if at < REQUIRED => return Err(CsvError::MissingColumn { line, column }),
                0 => warnings.extend(near_miss(names, column)),
                1 => {}
                _ => return Err(CsvError::RepeatedColumn { line, column }),
            }
        }
        Ok(Self { places, width: names.len(), warnings })
    }

    fn point(
        &self,
        row: &StringRecord,
        line: u64,
        numbers: &mut Numbers,
    ) -> Result<CentrePoint, CsvError> {
        if row.iter().skip(self.width).any(|cell| !cell.trim().is_empty()) {
            return Err(CsvError::ExtraCells { line, cells: row.len(), columns: self.width });
        }
        let mut values = [0.0; COLUMNS.len()];
        for ((value, place), column) in values.iter_mut().zip(self.places).zip(COLUMNS) {
            if let Some(place) = place {
                *value = numbers.parse(row.get(place).unwrap_or_default().trim(), line, column)?;
            }
        }
        let [x, y, right_m, left_m, z, banking_rad] = values;
        // The file's widths are as seen from above, and ours lie in the banked surface.
        let [left_m, right_m] = [left_m, right_m].map(|plan_m| plan_m / libm::cos(banking_rad));
        Ok(CentrePoint { position: [x, z, -y], left_m, right_m, banking_rad })
    }
}

fn near_miss(names: &[String], column: &'static str) -> Option<Warning> {
    let synonyms: &[_] = match column {
        "z_m" => &["z_m", "height_m", "elevation_m", "altitude_m"],
        _ => &["banking_rad", "bank_rad", "camber_rad"],
    };
    let found = names.iter().find(|name| spelling::near_miss(name, synonyms).is_some())?;
    let (owner, found, meant) = ("the header".into(), spelling::shorten(found), column.into());
    Some(Warning::new(WarningKind::NearMiss { owner, found, meant }, None))
}

/// Parses numbers with either decimal mark, so long as the whole file keeps to one.
#[derive(Default)]
struct Numbers {
    has_points: bool,
    has_commas: bool,
}

impl Numbers {
    fn parse(&mut self, cell: &str, line: u64, column: &'static str) -> Result<f64, CsvError> {
        let text = || cell.chars().take(MAX_QUOTED_CHARS).collect();
        self.has_points |= cell.contains('.');
        self.has_commas |= cell.contains(',');
        if cell.is_empty() {
            Err(CsvError::MissingValue { line, column })
        } else if self.has_points && self.has_commas {
            Err(CsvError::MixedDecimalMarks { line, column, text: text() })
        } else {
            let number = cell
                .replace(',', ".")
                .replace('−', "-")
                .parse()
                .ok()
                .filter(|x: &f64| x.is_finite());
            number.ok_or_else(|| CsvError::NotANumber { line, column, text: text() })
        }
    }
}
