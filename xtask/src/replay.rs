use std::path::PathBuf;

use anyhow::{Context, Result};
use conformance::viewer;
use race::{MAX_RECORDING_BYTES, Race, Recording, RecordingError, RoundEnd, Standing};
use serde::Serialize;
use track_collision::Options;

use crate::files::{self, Claims};
use crate::output::{Output, progress};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A recording, from `race --record`
    file: PathBuf,
    /// Writes a page that plays it, and needs no network
    #[arg(long, value_name = "OUT")]
    html: Option<PathBuf>,
    #[command(flatten)]
    output: Output,
}

#[derive(Serialize)]
struct Report<'a> {
    verified: bool,
    cause: Option<String>,
    first_differing_frame: Option<u32>,
    frames: u32,
    starts_on_grid: bool,
    engine_version: &'a str,
    exact_hash: String,
    end: Option<RoundEnd>,
    standings: &'a [Standing],
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let name = || args.file.display().to_string();
    let recording =
        Recording::from_bytes(&files::read(&args.file, MAX_RECORDING_BYTES)?).with_context(name)?;
    let start = recording.start(&Options::default()).with_context(name)?;
    let mut claims = Claims::on_inputs([args.file.clone()]);
    let html = args.html.as_ref().map(|path| claims.output(path)).transpose()?;

    let frames = recording.frames().end().0 - recording.frames().start().0;
    let bar = progress(frames.into(), "verifying")?;
    let fault = recording.verify_with(start.clone(), |_| bar.inc(1)).err();
    drop(bar);

    if let Some(html) = &html {
        files::write([(html, viewer::page(&recording, &start, fault.as_ref()).into())])?;
    }
    let report = Report {
        verified: fault.is_none(),
        cause: fault.as_ref().map(ToString::to_string),
        first_differing_frame: if let Some(RecordingError::Diverged { frame }) = fault {
            Some(frame.0)
        } else {
            None
        },
        frames,
        starts_on_grid: recording.starts_on_grid(),
        engine_version: recording.engine_version(),
        exact_hash: recording.last_hash().to_string(),
        end: recording.end(),
        standings: recording.standings(),
    };
    args.output.print(&report, &rows(&report, &start))?;
    fault.map_or(Ok(()), Err).with_context(name)
}

fn rows(report: &Report, race: &Race) -> Vec<Vec<String>> {
    let figures = [
        ("verified", if report.verified { "yes" } else { "no" }.to_string()),
        ("frames", report.frames.to_string()),
        ("start", if report.starts_on_grid { "the grid" } else { "a saved state" }.into()),
        ("exact hash", report.exact_hash.clone()),
    ];
    let standings =
        crate::race::standings(race, report.standings, |standing| standing.status.to_string());
    figures.into_iter().map(|(name, value)| vec![name.into(), value]).chain(standings).collect()
}
