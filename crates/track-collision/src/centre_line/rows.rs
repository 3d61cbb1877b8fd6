//! The rows of a CSV, each of bounded length and with the number of its line.

use std::io::{Read, Take};

use csv::{Reader, ReaderBuilder, StringRecord};

use crate::CsvError;

/// Room for every column of a spreadsheet. The reader keeps 8 bytes for each cell of a row.
pub(super) const MAX_ROW_BYTES: usize = 1 << 20;

pub(super) struct Rows<'a> {
    text: &'a [u8],
    /// Where in the text the reader started.
    start: usize,
    reader: Reader<Take<&'a [u8]>>,
    separator: u8,
    row: StringRecord,
    /// A place in the text, and its line. The reader would not count lines that end in CR alone.
    counted: (usize, u64),
}

impl<'a> Rows<'a> {
    pub(super) fn new(text: &'a str, start: usize, separator: u8) -> Self {
        let (text, mut builder) = (text.as_bytes(), ReaderBuilder::new());
        builder.delimiter(separator).has_headers(false).flexible(true);
        let reader = builder.from_reader(text[start..].take(0));
        Self { text, start, reader, separator, row: StringRecord::new(), counted: (0, 1) }
    }

    /// With the line on which it starts. Empty lines are not rows.
    pub(super) fn next(&mut self) -> Result<Option<(&StringRecord, u64)>, CsvError> {
        let from = self.place();
        let empty = self.text[from..].iter().take_while(|byte| b"\r\n".contains(byte)).count();
        self.reader.get_mut().set_limit((empty + MAX_ROW_BYTES) as u64);
        // Text in memory fails to be read only if the limit cuts a character in two.
        let is_read = self.reader.read_record(&mut self.row).unwrap_or(false);
        let line = self.line_at(from + empty);

        // A quoted note may span lines, but not lines that are themselves rows.
        let is_row = |text: &str| text.bytes().filter(|&byte| byte == self.separator).count() >= 3;
        let holds_rows = |cell: &str| cell.split(['\r', '\n']).skip(1).any(is_row);
        if self.row.as_slice().contains(['\r', '\n']) && self.row.iter().any(holds_rows) {
            Err(CsvError::UnclosedQuote { line })
        } else if self.reader.get_ref().limit() == 0 {
            Err(CsvError::RowTooLong { line, limit: MAX_ROW_BYTES })
        } else {
            Ok(is_read.then_some((&self.row, line)))
        }
    }

    /// How far into the text it has read.
    pub(super) fn place(&self) -> usize {
        self.start + self.reader.position().byte() as usize
    }

    fn line_at(&mut self, place: usize) -> u64 {
        let ends_line = |&at: &usize| match self.text[at] {
            b'\r' => self.text.get(at + 1) != Some(&b'\n'),
            byte => byte == b'\n',
        };
        let (from, line) = self.counted;
        self.counted = (place, line + (from..place).filter(ends_line).count() as u64);
        self.counted.1
    }
}
