use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;
use track_collision::{Digest, Import, NodeReport, PieceKind, Report};

use crate::files::{self, Claims};
use crate::output::{Output, printable, shortened};
use crate::track_source::TrackArgs;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    track: TrackArgs,
    /// Draws a plan of the pieces, the walls and the warnings
    #[arg(long, value_name = "OUT")]
    svg: Option<PathBuf>,
    #[command(flatten)]
    output: Output,
}

#[derive(Serialize)]
struct Summary<'a> {
    ground_pieces: usize,
    wall_pieces: usize,
    ghost_triangles: usize,
    digest: Digest,
    #[serde(flatten)]
    report: &'a Report,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let (import, inputs) = args.track.import(None)?;
    if let Some(path) = &args.svg {
        files::write([(&Claims::on_inputs(inputs).output(path)?, import.plan_svg().into())])?;
    }
    let Import { track, report, .. } = &import;
    let ground_pieces = track
        .pieces()
        .iter()
        .filter(|piece| matches!(piece.kind, PieceKind::Ground { .. }))
        .count();
    let summary = Summary {
        ground_pieces,
        wall_pieces: track.pieces().len() - ground_pieces,
        ghost_triangles: track.pieces().iter().map(|piece| piece.ghost_triangles).sum(),
        digest: track.manifest().id().digest,
        report,
    };
    args.output.print(&summary, &rows(&summary))
}

fn rows(summary: &Summary) -> Vec<Vec<String>> {
    let Summary { ground_pieces, wall_pieces, ghost_triangles, digest, report } = summary;
    let mut rows =
        vec![["node", "material", "triangles", "pieces", "class", "cost"].map(String::from).into()];
    rows.extend(shortened(report.nodes.iter().map(node_row)));
    rows.extend([
        vec![],
        vec![
            "triangles".into(),
            format!("{} read, {} dropped", report.triangles_in, report.triangles_dropped),
        ],
        vec![
            "pieces".into(),
            format!(
                "{ground_pieces} ground with {ghost_triangles} ghost triangles, {wall_pieces} wall"
            ),
        ],
        vec!["digest".into(), digest.to_string()],
        vec!["warnings".into(), report.warnings.len().to_string()],
    ]);
    rows.extend(shortened(
        report
            .warnings
            .iter()
            .enumerate()
            .map(|(at, warning)| vec![format!("{}. {warning}", at + 1)]),
    ));
    rows
}

fn node_row(node: &NodeReport) -> Vec<String> {
    let NodeReport { name, material, triangles, pieces, class, cost, .. } = node;
    vec![
        printable(name),
        material.clone(),
        triangles.to_string(),
        pieces.to_string(),
        format!("{class:?}"),
        format!("{cost:?}"),
    ]
}
