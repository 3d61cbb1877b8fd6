//! Reads a centre line from text that may have been through a spreadsheet.

use csv::{ReaderBuilder, StringRecord};

use crate::{CentrePoint, CsvError};

/// All but the last are required.
const COLUMNS: [&str; 5] = ["x_m", "y_m", "w_tr_right_m", "w_tr_left_m", "banking_rad"];
const SEPARATORS: [u8; 4] = *b",;\t|";
/// How many characters of a bad cell a message shows.
const MAX_QUOTED_CHARS: usize = 40;

pub(super) fn read(text: &str) -> Result<Vec<CentrePoint>, CsvError> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let (header, body) = Header::find(&text)?;
    let mut numbers = Numbers::default();
    let mut points = Vec::new();
    for (row, line) in rows(body, header.separator) {
        // A quoted note may span lines, but not lines that are themselves rows.
        let is_row =
            |text: &str| text.bytes().filter(|&byte| byte == header.separator).count() >= 3;
        if let Some(cell) = row.iter().find(|cell| cell.lines().skip(1).any(is_row)) {
            return Err(CsvError::UnclosedQuote {
                line: header.line + line - cell.matches('\n').count() as u64,
            });
        }
        let is_units = points.is_empty()
            && row.iter().any(|cell| column_name(cell) == "m")
            && !row.as_slice().contains(|c: char| c.is_ascii_digit());
        if !is_blank_or_comment(&row) && !is_units {
            points.push(header.point(&row, header.line + line, &mut numbers)?);
        }
    }
    Ok(points)
}

/// Each row, with the line on which it ends.
fn rows(text: &str, separator: u8) -> impl Iterator<Item = (StringRecord, u64)> {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true).trim(csv::Trim::All);
    let mut reader = builder.from_reader(text.as_bytes());
    std::iter::from_fn(move || {
        let mut row = StringRecord::new();
        // Text in memory, with rows of any length, cannot fail to be read.
        reader.read_record(&mut row).ok()?.then(|| {
            let end = reader.position();
            (row, end.line() - u64::from(text.as_bytes()[..end.byte() as usize].ends_with(b"\n")))
        })
    })
}

fn is_blank_or_comment(row: &StringRecord) -> bool {
    let mut filled = row.iter().filter(|cell| !cell.is_empty());
    // A label such as "#1", or a spreadsheet's "#N/A", starts a row that holds numbers.
    let is_number = |cell: &str| cell.replace(',', ".").parse::<f64>().is_ok();
    filled.next().is_none_or(|first| {
        first.starts_with("# ") || first.starts_with('#') && !filled.any(is_number)
    })
}

/// Makes `x_m` of `# x_m`, `"x m"` and `x (m)`.
fn column_name(cell: &str) -> String {
    let words = cell.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_")
}

struct Header {
    line: u64,
    separator: u8,
    /// The place of each of [`COLUMNS`] in a row.
    places: [Option<usize>; 5],
    width: usize,
}

impl Header {
    /// Finds the first line that names two of the columns. Also returns the text after it.
    fn find(text: &str) -> Result<(Self, &str), CsvError> {
        let mut rest = text;
        for (candidate, line) in text.split_inclusive('\n').zip(1..) {
            rest = &rest[candidate.len()..];
            let candidate = candidate.to_lowercase();
            // Every column's name has an m in it, and no number has.
            for separator in SEPARATORS.into_iter().filter(|_| candidate.contains('m')) {
                let names: Vec<_> =
                    candidate.split(char::from(separator)).map(column_name).collect();
                if names.iter().filter(|name| COLUMNS.contains(&name.as_str())).count() >= 2 {
                    return Ok((Self::new(line, separator, &names)?, rest));
                }
            }
        }
        Err(CsvError::NoHeader)
    }

    fn new(line: u64, separator: u8, names: &[String]) -> Result<Self, CsvError> {
        let places = COLUMNS.map(|column| names.iter().position(|name| name == column));
        for (at, column) in COLUMNS.into_iter().enumerate() {
            match names.iter().filter(|&name| name == column).count() {
                0 if at < COLUMNS.len() - 1 => {
                    return Err(CsvError::MissingColumn { line, column });
                }
                0 | 1 => {}
                _ => return Err(CsvError::RepeatedColumn { line, column }),
            }
        }
        Ok(Self { line, separator, places, width: names.len() })
    }

    fn point(
        &self,
        row: &StringRecord,
        line: u64,
        numbers: &mut Numbers,
    ) -> Result<CentrePoint, CsvError> {
        if row.iter().skip(self.width).any(|cell| !cell.is_empty()) {
            return Err(CsvError::ExtraCells { line, cells: row.len(), columns: self.width });
        }
        let mut values = [0.0; 5];
        for ((value, place), column) in values.iter_mut().zip(self.places).zip(COLUMNS) {
            if let Some(place) = place {
                *value = numbers.parse(row.get(place).unwrap_or_default(), line, column)?;
            }
        }
        let [x, y, right_m, left_m, banking_rad] = values;
        Ok(CentrePoint { position: [x, 0.0, -y], left_m, right_m, banking_rad })
    }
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
