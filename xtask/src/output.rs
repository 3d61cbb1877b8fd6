//! Results go to standard output, as a table or as JSON. Progress, warnings and errors go to standard error.

use std::fmt::Display;
use std::io::{ErrorKind, Write};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

/// A table lists this many things of one kind. The JSON has them all.
const MAX_LISTED: usize = 30;

#[derive(clap::Args)]
pub(crate) struct Output {
    /// Prints one JSON object in place of the table
    #[arg(long)]
    json: bool,
}

impl Output {
    /// Prints `value`, or else `rows` in aligned columns.
    pub(crate) fn print(&self, value: &impl Serialize, rows: &[Vec<String>]) -> Result<()> {
        self.print_tables(value, &[rows])
    }

    /// The same with several tables, each in columns of its own.
    pub(crate) fn print_tables(
        &self,
        value: &impl Serialize,
        tables: &[impl AsRef<[Vec<String>]>],
    ) -> Result<()> {
        let text = if self.json {
            serde_json::to_string_pretty(value)? + "\n"
        } else {
            Vec::from_iter(tables.iter().map(|rows| aligned(rows.as_ref()))).join("\n")
        };
        match std::io::stdout().write_all(text.as_bytes()) {
            // A reader such as `head` has seen all that it wants.
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
            result => Ok(result?),
        }
    }
}

/// A line on standard error. If nobody is listening there, the exit code must say it all.
pub(crate) fn tell(line: impl Display) {
    writeln!(std::io::stderr(), "{line}").ok();
}

fn aligned(rows: &[Vec<String>]) -> String {
    let width = |column: usize| {
        // A row's last cell may run on.
        let cells = rows.iter().filter(|row| column + 1 < row.len());
        cells.map(|row| row[column].chars().count()).max().unwrap_or(0)
    };
    let widths: Vec<_> = (0..rows.iter().map(Vec::len).max().unwrap_or(0)).map(width).collect();
    let lines = rows.iter().map(|row| {
        let cells = row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}  "));
        cells.collect::<String>().trim_end().to_string() + "\n"
    });
    lines.collect()
}

/// A bar that shows only on a terminal, and vanishes when dropped.
pub(crate) fn progress(length: u64, message: &'static str) -> Result<ProgressBar> {
    let style = ProgressStyle::with_template("{msg:12} {wide_bar} {pos}/{len}")?;
    Ok(ProgressBar::new(length)
        .with_style(style)
        .with_message(message)
        .with_finish(ProgressFinish::AndClear))
}

/// A name from a file, made fit for a table's cell.
pub(crate) fn printable(name: &str) -> String {
    let turns_text = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    name.chars().take(40).map(|c| if c.is_control() || turns_text(c) { ' ' } else { c }).collect()
}

/// The first rows, and how many more there are.
pub(crate) fn shortened(
    rows: impl ExactSizeIterator<Item = Vec<String>>,
) -> impl Iterator<Item = Vec<String>> {
    let more = rows.len().checked_sub(MAX_LISTED).filter(|&more| more > 0);
    rows.take(MAX_LISTED).chain(more.map(|more| vec![format!("and {more} more: see --json")]))
}
