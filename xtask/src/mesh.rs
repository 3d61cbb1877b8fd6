use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;
use shape_registry::{
    Areas, Features, Fingerprint, Mesh, MeshError, Verdict, check_overlap, exposed_areas,
};
use track_collision::{Limits, MeshNode};

use crate::output::{Output, printable, shortened};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A glTF or GLB file, whose nodes are the regions of one part
    file: PathBuf,
    /// A second file, to compare with the first
    other: Option<PathBuf>,
    #[command(flatten)]
    output: Output,
}

#[derive(Serialize)]
struct Summary {
    #[serde(flatten)]
    part: Part,
    #[serde(flatten)]
    comparison: Option<Comparison>,
}

#[derive(Serialize)]
struct Comparison {
    similarity: u8,
    verdict: Verdict,
    other: Part,
}

#[derive(Serialize)]
struct Part {
    #[serde(flatten)]
    total: Measures,
    fingerprint: String,
    features: Features,
    nodes: Vec<Node>,
}

#[derive(Serialize)]
struct Node {
    name: String,
    #[serde(flatten)]
    measures: Measures,
}

#[derive(Serialize, Clone, Copy, Default)]
struct Measures {
    volume_m3: Option<f64>,
    volume_estimated: bool,
    watertight: bool,
    surface_area_m2: f64,
    exposed_area_m2: f64,
    projected_areas_m2: [f64; 6],
}

pub(crate) fn run(Args { file, other, output }: &Args) -> Result<()> {
    let open = |path: &Path| read(path).with_context(|| path.display().to_string());
    let (part, fingerprint) = open(file)?;
    let comparison = other.as_deref().map(open).transpose()?.map(|(other, theirs)| {
        let similarity = fingerprint.compare(&theirs);
        Comparison { similarity: similarity.score, verdict: similarity.verdict, other }
    });
    let mut rows = part.rows();
    if let Some(Comparison { similarity, verdict, other }) = &comparison {
        rows.push(vec![]);
        rows.extend(other.rows());
        rows.extend([
            vec![],
            vec!["similarity".into(), similarity.to_string()],
            vec!["verdict".into(), format!("{verdict:?}")],
        ]);
    }
    output.print(&Summary { part, comparison }, &rows)
}

fn read(path: &Path) -> Result<(Part, Fingerprint)> {
    let (mut names, mut meshes) = (Vec::new(), Vec::new());
    for MeshNode { name, vertices, triangles, .. } in MeshNode::read_all(path, &Limits::default())?
    {
        match Mesh::new(vertices, triangles) {
            // A scale of 0 is a common way to hide a node.
            Err(MeshError::Empty) => continue,
            mesh => meshes.push(mesh.with_context(|| format!("node {name:?}"))?),
        }
        names.push(name);
    }
    let whole = Mesh::merge(&meshes).context("all nodes together")?;
    check_overlap(&meshes)?;
    let fingerprint = whole.fingerprint(&Vec::from_iter(names.iter().map(String::as_str)));
    let measures = meshes.iter().zip(exposed_areas(&meshes)).map(Measures::of);
    let nodes: Vec<_> =
        names.into_iter().zip(measures).map(|(name, measures)| Node { name, measures }).collect();
    let total = nodes.iter().map(|node| node.measures).reduce(Measures::plus).unwrap_or_default();
    let Fingerprint { primary, features, .. } = fingerprint;
    Ok((Part { total, fingerprint: primary.to_string(), features, nodes }, fingerprint))
}

impl Part {
    fn rows(&self) -> Vec<Vec<String>> {
        let heading = ["node", "watertight", "volume m³", "surface m²", "exposed m²"];
        let sides = ["+X", "-X", "+Y", "-Y", "+Z", "-Z"].iter().zip(self.total.projected_areas_m2);
        let sides: Vec<_> = sides.map(|(side, m2)| format!("{side} {}", figure(m2))).collect();
        let mut rows = vec![heading.map(String::from).into()];
        rows.extend(shortened(self.nodes.iter().map(|node| node.measures.row(&node.name))));
        rows.extend([
            self.total.row("total"),
            vec!["projected m²".into(), sides.join("  ")],
            vec!["fingerprint".into(), self.fingerprint.clone()],
        ]);
        rows
    }
}

impl Measures {
    fn of((mesh, areas): (&Mesh, Areas)) -> Self {
        let volume = mesh.volume().ok();
        Self {
            volume_m3: volume.map(|volume| volume.m3),
            volume_estimated: volume.is_some_and(|volume| volume.is_estimated),
            watertight: mesh.is_watertight(),
            surface_area_m2: mesh.surface_area_m2(),
            exposed_area_m2: areas.exposed_m2,
            projected_areas_m2: areas.projected_m2,
        }
    }

    fn plus(self, other: Self) -> Self {
        Self {
            volume_m3: self.volume_m3.into_iter().chain(other.volume_m3).reduce(|a, b| a + b),
            volume_estimated: self.volume_estimated || other.volume_estimated,
            watertight: self.watertight && other.watertight,
            surface_area_m2: self.surface_area_m2 + other.surface_area_m2,
            exposed_area_m2: self.exposed_area_m2 + other.exposed_area_m2,
            projected_areas_m2: std::array::from_fn(|side| {
                self.projected_areas_m2[side] + other.projected_areas_m2[side]
            }),
        }
    }

    fn row(&self, name: &str) -> Vec<String> {
        let volume = match self.volume_m3 {
            None => "no volume".into(),
            Some(m3) if self.volume_estimated => format!("{} (estimated)", figure(m3)),
            Some(m3) => figure(m3),
        };
        let watertight = if self.watertight { "yes" } else { "no" }.into();
        let [surface, exposed] = [self.surface_area_m2, self.exposed_area_m2].map(figure);
        vec![printable(name), watertight, volume, surface, exposed]
    }
}

/// Parts range from cubic millimetres to cubic metres.
fn figure(value: f64) -> String {
    if value == 0.0 || value >= 0.01 { format!("{value:.4}") } else { format!("{value:.3e}") }
}
