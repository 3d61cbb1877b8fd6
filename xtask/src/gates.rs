use anyhow::{Result, bail};
use conformance::gates::{self, Cut, Depth, Gate, TrackCase};

use crate::output::{Output, progress};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Runs longer, faster, and from more starts
    #[arg(long)]
    full: bool,
    /// Prints every case, and not only each check's worst
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    output: Output,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let depth = if args.full { Depth::Full } else { Depth::Short };
    let (cases, mut gates) = (TrackCase::all(), Vec::new());
    let bar = progress(cases.len() as u64, "gates")?;
    for case in cases {
        gates.extend(case.run(depth, &Cut::LAYOUTS)?);
        bar.inc(1);
    }
    drop(bar);

    let mut shown = if args.all { gates.iter().collect() } else { gates::worst(&gates) };
    shown.sort_by_key(|gate| gate.subject);
    let heading =
        ["", "check", "figure", "limit", "", if args.all { "case" } else { "worst case" }];
    let rows: Vec<_> =
        [heading.map(String::from).into()].into_iter().chain(shown.into_iter().map(row)).collect();
    let failed: Vec<_> = gates.iter().filter(|gate| !gate.passes()).collect();
    args.output
        .print(&serde_json::json!({ "passed": failed.is_empty(), "gates": gates }), &rows)?;
    if let [first, ..] = failed[..] {
        bail!(
            "{} of {} gates failed, first {:?} in {}",
            failed.len(),
            gates.len(),
            first.check,
            first.case
        );
    }
    Ok(())
}

fn row(gate: &Gate) -> Vec<String> {
    let (figure, verdict) =
        ((gate.figure * 1e3).round() / 1e3, if gate.passes() { "ok" } else { "FAILED" });
    vec![
        gate.subject.into(),
        gate.check.into(),
        figure.to_string(),
        gate.limit.to_string(),
        verdict.into(),
        gate.case.clone(),
    ]
}
