use anyhow::{Result, ensure};
use clap::value_parser;
use conformance::bench::{
    BenchReport, BenchSide, Growth, OrdinaryScene, Report, SceneCosts, WasmCosts,
};
use conformance::gates::{self, Gate};
use serde_json::json;

use crate::output::{Output, progress};

type Table = Vec<Vec<String>>;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// How many turns each side takes, of 30 frames each; 22 make a lap. No scene runs for longer
    #[arg(long, value_name = "N", default_value_t = 66, value_parser = value_parser!(u16).range(1..=600))]
    rounds: u16,
    /// Times only the npm package, in Node, beside this program
    #[arg(long)]
    web: bool,
    #[command(flatten)]
    output: Output,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    if args.web {
        return in_wasm(args);
    }
    let bar = progress(Report::stages(args.rounds), "timing")?;
    let report = Report::measure(args.rounds, || bar.inc(1))?;
    drop(bar);

    let Report { race, scenes, growth, ordinary, budgets, .. } = &report;
    let tables = [
        beside_stock(race),
        in_ordinary(ordinary),
        in_scenes(scenes),
        growing(growth),
        in_budget(budgets),
    ];
    args.output.print_tables(&report, &tables)?;
    let [ours, stock] = [&race.ours, &race.stock].map(|side| side.mean_speed_mps);
    ensure!(
        ours >= stock,
        "the times do not compare: our cars made {ours} m/s, and the baseline's {stock}"
    );
    Ok(())
}

fn in_wasm(args: &Args) -> Result<()> {
    let (scenes, gzipped_bytes) = crate::web::time_beside_native(args.rounds)?;
    let header = ["mean frame", "native, ms", "wasm, ms", "wasm ÷ native"].map(String::from).into();
    let rows = scenes.iter().map(|costs| {
        let figures = [costs.native_ms, costs.wasm_ms, costs.wasm_vs_native]
            .map(|figure| format!("{figure:.3}"));
        [costs.name.into()].into_iter().chain(figures).collect()
    });
    let budgets = WasmCosts::budgets(&scenes, gzipped_bytes);
    let tables = [[header].into_iter().chain(rows).collect(), in_budget(&budgets)];
    args.output.print_tables(
        &json!({ "scenes": scenes, "gzipped_bytes": gzipped_bytes, "budgets": budgets }),
        &tables,
    )
}

fn beside_stock(report: &BenchReport) -> Table {
    let all = |name: &str, cell: fn(&BenchSide) -> String, ratio: Option<f32>| {
        let ratio = ratio.map(|ratio| format!("{ratio:.1}")).unwrap_or_default();
        vec![
            name.into(),
            cell(&report.ours),
            cell(&report.rapier_world),
            cell(&report.stock),
            ratio,
        ]
    };
    let ours = |name: &str, ms: f32| vec![name.into(), format!("{ms:.3} ms")];
    vec![
        ["oval", "ours", "RapierWorld", "stock", "stock ÷ ours"].map(String::from).into(),
        all(
            "mean frame",
            |side| format!("{:.3} ms", side.mean_frame_ms),
            Some(report.step_vs_stock),
        ),
        all(
            "copy, and load it",
            |side| format!("{:.4} ms", side.save_load_ms),
            Some(report.save_load_vs_stock),
        ),
        all(
            "bytes, and load them",
            |side| format!("{:.2} ms", side.encode_load_ms),
            Some(report.bytes_vs_stock),
        ),
        all("bytes", |side| side.state_bytes.to_string(), None),
        all("mean speed", |side| format!("{:.3} m/s", side.mean_speed_mps), None),
        ours("frame P50", report.frame_ms.p50),
        ours("frame P95", report.frame_ms.p95),
        ours("5-frame rollback", report.rollback5_ms),
        ours("8-frame rollback", report.rollback8_ms),
    ]
}

fn in_ordinary(scenes: &[OrdinaryScene]) -> Table {
    let header = [
        "ordinary",
        "frame, ms",
        "÷ stock",
        "overlap, mm",
        "drift, mm",
        "past limits, °",
        "save, ms",
        "load, ms",
        "8-frame rollback, ms",
    ];
    let rows = scenes.iter().flat_map(|OrdinaryScene { name, ours, stock, .. }| {
        [(*name, ours), ("  stock", stock)].map(|(name, side)| {
            let mut row = vec![name.into(), format!("{:.4}", side.frame_ms)];
            row.extend(
                [
                    side.frame_ms / stock.frame_ms,
                    side.overlap_mm,
                    side.drift_mm,
                    side.past_limits_deg,
                ]
                .map(|figure| format!("{figure:.2}")),
            );
            row.extend(
                [side.save_ms, side.load_ms, side.rollback8_ms].map(|ms| format!("{ms:.4}")),
            );
            row
        })
    });
    [header.map(String::from).into()].into_iter().chain(rows).collect()
}

fn in_scenes(scenes: &[SceneCosts]) -> Table {
    let header =
        ["ms", "P50", "P95", "P99", "max", "save", "load", "encode", "foreign load", "bytes"];
    let rows = scenes.iter().map(|costs| {
        let mut row = vec![costs.name.into()];
        let frame = costs.frame_ms;
        row.extend([frame.p50, frame.p95, frame.p99, frame.max].map(|ms| format!("{ms:.2}")));
        row.extend([costs.save_ms, costs.load_ms].map(|ms| format!("{ms:.4}")));
        row.extend([costs.encode_ms, costs.foreign_load_ms].map(|ms| format!("{ms:.2}")));
        row.push(costs.state_bytes.to_string());
        row
    });
    [header.map(String::from).into()].into_iter().chain(rows).collect()
}

fn growing(growth: &Growth) -> Table {
    let row = |name: &str, times_ms: &[f32]| {
        let times = Vec::from_iter(times_ms.iter().map(|ms| format!("{ms:.2}")));
        let ratio = times_ms[times_ms.len() - 1] / times_ms[0];
        vec![name.into(), format!("{ratio:.2}"), times.join(" ")]
    };
    vec![
        ["growth", "last ÷ first", "mean frame, ms"].map(String::from).into(),
        row("1 to 8 cars", &growth.cars_ms),
        row("1 and 10 times the triangles, in hills", &growth.triangles_ms),
        row("the same, in the road", &growth.road_triangles_ms),
        row("round wheels and hulls", &growth.hulls_ms),
        row("no course and the largest", &growth.course_ms),
        row("100 and 1,000 plain bodies", &growth.bodies_ms),
        row("the same, in stock Rapier", &growth.stock_bodies_ms),
    ]
}

fn in_budget(budgets: &[Gate]) -> Table {
    let rows = gates::worst(budgets).into_iter().map(|gate| {
        let verdict = if gate.passes() { "ok" } else { "MISSED" };
        let figure = (gate.figure * 100.0).round() / 100.0;
        vec![
            gate.check.into(),
            figure.to_string(),
            gate.limit.to_string(),
            verdict.into(),
            gate.case.clone(),
        ]
    });
    let header = ["budget", "measured", "limit", "", "closest case"];
    [header.map(String::from).into()].into_iter().chain(rows).collect()
}
