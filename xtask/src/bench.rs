use anyhow::{Result, ensure};
use clap::value_parser;
use conformance::bench::{Bench, BenchReport, BenchSide, largest_vs_bare};
use serde::Serialize;

use crate::output::{Output, progress};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// How many turns each side takes, of 30 frames each; 22 make a lap
    #[arg(long, value_name = "N", default_value_t = 66, value_parser = value_parser!(u16).range(1..=600))]
    rounds: u16,
    #[command(flatten)]
    output: Output,
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    race: BenchReport,
    largest_vs_bare: f32,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let bar = progress(args.rounds.into(), "timing")?;
    let mut bench = Bench::new()?;
    for _ in 0..args.rounds {
        bench.round()?;
        bar.inc(1);
    }
    let report = Report { race: bench.report(), largest_vs_bare: largest_vs_bare()? };
    drop(bar);

    args.output.print(&report, &rows(&report))?;
    let [ours, stock] = [&report.race.ours, &report.race.stock].map(|side| side.mean_speed_mps);
    ensure!(
        ours >= stock,
        "the times do not compare: our cars made {ours} m/s, and the baseline's {stock}"
    );
    Ok(())
}

fn rows(Report { race: report, largest_vs_bare }: &Report) -> Vec<Vec<String>> {
    let both = |name: &str, cell: fn(&BenchSide) -> String, ratio: Option<f32>| {
        let ratio = ratio.map(|ratio| format!("{ratio:.1}")).unwrap_or_default();
        vec![name.into(), cell(&report.ours), cell(&report.stock), ratio]
    };
    let ours = |name: &str, ms: f32| vec![name.into(), format!("{ms:.3} ms")];
    vec![
        ["", "ours", "stock", "stock ÷ ours"].map(String::from).into(),
        both(
            "mean frame",
            |side| format!("{:.3} ms", side.mean_frame_ms),
            Some(report.step_vs_stock),
        ),
        both(
            "save and load",
            |side| format!("{:.4} ms", side.save_load_ms),
            Some(report.save_load_vs_stock),
        ),
        both("mean speed", |side| format!("{:.3} m/s", side.mean_speed_mps), None),
        both("joint error P95", |side| format!("{:.3} mm", side.joint_error_mm.p95), None),
        ours("frame P50", report.frame_ms.p50),
        ours("frame P95", report.frame_ms.p95),
        ours("8-frame rollback", report.rollback8_ms),
        ours("save and encode", report.encode_ms),
        ours("foreign load", report.foreign_load_ms),
        vec!["largest ÷ bare course".into(), format!("{largest_vs_bare:.2}")],
    ]
}
