use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use snapshot::{Difference, MAX_STATE_BYTES};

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
    let [a, b] = [a, b].map(|path| read(path).with_context(|| path.display().to_string()));
    let differences = snapshot::diff(&a?, &b?)?;
    let row = |Difference { subject, field, values: [a, b], .. }: &Difference| {
        vec![subject.to_string(), field.clone(), a.clone(), b.clone()]
    };
    let mut rows: Vec<_> = shortened(differences.iter().map(row)).collect();
    rows.push(vec![format!("differences: {}", differences.len())]);
    output.print(&serde_json::json!({ "differences": differences }), &rows)
}

fn read(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_STATE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    snapshot::inspect(&bytes)?;
    Ok(bytes)
}
