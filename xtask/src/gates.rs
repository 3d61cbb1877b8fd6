use std::io::{Read, Write};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use conformance::gates::{self, Cut, Depth, Gate, LosslessCase, TrackCase};

use crate::output::{Output, progress};
use crate::parallel::on_every_core;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Only the cases with this in their name
    case: Option<String>,
    /// Runs longer, faster, and from more starts
    #[arg(long)]
    full: bool,
    /// Prints every case, and not only each check's worst
    #[arg(long)]
    all: bool,
    /// Acts as the other process of a lossless gate
    #[arg(long, hide = true)]
    continue_case: Option<String>,
    #[command(flatten)]
    output: Output,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let depth = if args.full { Depth::Full } else { Depth::Short };
    if let Some(name) = &args.continue_case {
        return continue_here(name);
    }
    let is_wanted = |name: &str| {
        args.case.as_ref().is_none_or(|part| name.to_lowercase().contains(&part.to_lowercase()))
    };
    let tracks: Vec<_> =
        TrackCase::all().into_iter().filter(|case| is_wanted(&case.name)).collect();
    let lossless: Vec<_> =
        LosslessCase::all().into_iter().filter(|case| is_wanted(&case.name)).collect();
    let count = tracks.len() + lossless.len();
    ensure!(count > 0, "no case has that in its name: --all lists them");

    let bar = progress(count as u64, "gates")?;

    let elsewhere = |name: &str, bytes: &[u8]| {
        continue_elsewhere(name, bytes)
            .map_err(|cause| conformance::Error::Elsewhere(format!("{cause:#}")))
    };
    let tick = |_: &Vec<Gate>| bar.inc(1);
    let tracks = on_every_core(&tracks, |case| case.run(depth, &Cut::LAYOUTS).inspect(tick));
    let lossless = on_every_core(&lossless, |case| case.run(depth, &elsewhere).inspect(tick));
    drop(bar);
    let gates = tracks.into_iter().chain(lossless).collect::<Result<Vec<_>, _>>()?.concat();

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

/// Hands a state to a second run of this program.
fn continue_elsewhere(name: &str, state: &[u8]) -> Result<Vec<String>> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args(["gates", "--continue-case", name]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn()?;
    child.stdin.take().context("it has no input")?.write_all(state)?;
    Ok(serde_json::from_slice(&child.wait_with_output()?.stdout)?)
}

fn continue_here(name: &str) -> Result<()> {
    let case = LosslessCase::all()
        .into_iter()
        .find(|case| case.name == name)
        .context("there is no such case")?;
    let mut state = Vec::new();
    std::io::stdin().read_to_end(&mut state)?;
    Ok(serde_json::to_writer(std::io::stdout(), &case.continue_from(&state)?)?)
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
