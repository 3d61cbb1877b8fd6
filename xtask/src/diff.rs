use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use snapshot::{Difference, MAX_STATE_BYTES};

use crate::files;
use crate::output::{Output, shortened};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A saved state, as `race --save` writes one
    a: PathBuf,
    /// The state to compare it with
    b: PathBuf,
    #[command(flatten)]
    output: Output,
}

pub(crate) fn run(Args { a, b, output }: &Args) -> Result<()> {
    let differences = snapshot::diff(&read(a)?, &read(b)?)?;
    let row = |Difference { subject, field, values: [a, b], .. }: &Difference| {
        vec![subject.to_string(), field.clone(), a.clone(), b.clone()]
    };
    let mut rows: Vec<_> = shortened(differences.iter().map(row)).collect();
    rows.push(vec![format!("differences: {}", differences.len())]);
    output.print(&serde_json::json!({ "differences": differences }), &rows)
}

fn read(path: &Path) -> Result<Vec<u8>> {
    let bytes = files::read(path, MAX_STATE_BYTES)?;
    snapshot::inspect(&bytes).with_context(|| path.display().to_string())?;
    Ok(bytes)
}
