//! A plan of the track, seen from above with −Z up.

use std::collections::{BTreeMap, BTreeSet};

use physics_core::Vec3;

use crate::mesh;
use crate::{Import, Piece, PieceKind};

/// The longer side of the drawing, and the space around it.
const PLAN_PX: f32 = 1100.0;
const MARGIN_PX: f32 = 30.0;
const LINE_PX: f32 = 20.0;
/// For ground, by region.
const TINTS: [&str; 8] =
    ["#b9c4d0", "#b5d6a7", "#e3cf9f", "#a9d3de", "#d9b8a6", "#cdbfe0", "#e0e0b0", "#a8cfc0"];
/// Wall pieces take these by turns.
const WALLS: [&str; 2] = ["#12305c", "#3d8bfd"];
const SINGLE: &str = "#e07b00";
const WARNING: &str = "#d1132c";

impl Import {
    /// Draws the pieces, the walls and the place of each warning, as an SVG image.
    pub fn plan_svg(&self) -> String {
        let pieces = self.track.pieces();
        let plan = Plan::around(pieces.iter().flat_map(|piece| &piece.mesh.vertices).copied());
        // From the bottom up, so that a road covers the terrain under it. Walls go on top.
        let mut drawn: Vec<_> = pieces.iter().collect();
        let mut area_by_region = BTreeMap::new();
        pieces.iter().for_each(|piece| {
            *area_by_region.entry(piece.region).or_insert(0.0) += plan_area(piece)
        });
        let rank = |piece: &Piece| {
            (!matches!(piece.kind, PieceKind::Ground { .. }), -area_by_region[&piece.region])
        };
        drawn.sort_by(|a, b| rank(a).partial_cmp(&rank(b)).unwrap_or(std::cmp::Ordering::Equal));

        let legend = self.legend();
        let (width, top) = (PLAN_PX + 2.0 * MARGIN_PX, plan.height_px + 2.0 * MARGIN_PX);
        let height = top + LINE_PX * legend.len() as f32 + MARGIN_PX;
        let mut svg = format!(
            "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {width} {height:.0}' width='{width}' \
             font-family='sans-serif' font-size='13' stroke-linejoin='round'>\n\
             <rect width='100%' height='100%' fill='white'/>\n"
        );
        svg.extend(drawn.into_iter().map(|piece| plan.piece(piece)));
        let places = self
            .report
            .warnings
            .iter()
            .zip(1..)
            .filter_map(|(warning, number)| Some((warning.place?, number)));
        svg.extend(
            places.map(|(place, number)| {
                plan.marker(Vec3::from_array(place.map(|x| x as f32)), number)
            }),
        );
        svg.extend(legend.iter().zip(0_u32..).map(|((colour, text), line)| {
            let y = top + LINE_PX * line as f32;
            let swatch = format!(
                "<rect x='{MARGIN_PX}' y='{y:.0}' width='14' height='14' fill='{colour}'/>"
            );
            format!(
                "{swatch}<text x='{}' y='{:.0}'>{}</text>\n",
                MARGIN_PX + 22.0,
                y + 12.0,
                escape(text)
            )
        }));
        svg + "</svg>\n"
    }

    /// Each line's colour and text.
    fn legend(&self) -> Vec<(&'static str, String)> {
        let (manifest, pieces) = (self.track.manifest(), self.track.pieces());
        let count =
            |wanted: &dyn Fn(&Piece) -> bool| pieces.iter().filter(|piece| wanted(piece)).count();
        let mut lines = Vec::new();
        for (region, key) in manifest.keys().enumerate() {
            let cells = count(&|piece| {
                piece.region == region && matches!(piece.kind, PieceKind::Ground { .. })
            });
            let text = format!(
                "{}: {cells} ground pieces, in {} m cells",
                key.material, manifest.collision.ground_cell_m
            );
            lines.extend((cells > 0).then_some((TINTS[region % TINTS.len()], text)));
        }
        let walls = count(&|piece| matches!(piece.kind, PieceKind::Wall { .. }));
        lines.extend((walls > 0).then(|| (WALLS[0], format!("walls: {walls} pieces"))));
        let singles = count(&|piece| piece.kind == PieceKind::Single);
        lines.extend((singles > 0).then(|| (SINGLE, format!("walls left uncut: {singles}"))));
        lines.extend(
            self.report
                .warnings
                .iter()
                .zip(1..)
                .map(|(warning, n)| (WARNING, format!("{n}. {warning}"))),
        );
        lines
    }
}

struct Plan {
    low: Vec3,
    px_per_m: f32,
    height_px: f32,
}

impl Plan {
    fn around(points: impl Iterator<Item = Vec3>) -> Self {
        let (low, high) = points.fold((Vec3::MAX, Vec3::MIN), |(l, h), p| (l.min(p), h.max(p)));
        let px_per_m = PLAN_PX / (high - low).with_y(1e-3).max_element();
        Self { low, px_per_m, height_px: (high.z - low.z) * px_per_m }
    }

    fn pixel(&self, point: Vec3) -> [f32; 2] {
        [point.x - self.low.x, point.z - self.low.z]
            .map(|metres| MARGIN_PX + metres * self.px_per_m)
    }

    fn piece(&self, piece: &Piece) -> String {
        let (fill, stroke, width) = match piece.kind {
            PieceKind::Ground { .. } => (TINTS[piece.region % TINTS.len()], "#666", 0.5),
            PieceKind::Wall { group } => {
                (WALLS[group as usize % 2], WALLS[group as usize % 2], 1.0)
            }
            PieceKind::Single => (SINGLE, SINGLE, 1.5),
        };
        let loops = outlines(piece).into_iter().map(|outline| {
            let pixels =
                outline.iter().map(|&index| self.pixel(piece.mesh.vertices[index as usize]));
            format!(
                "M{}Z",
                pixels.map(|[x, y]| format!("{x:.1} {y:.1}")).collect::<Vec<_>>().join(" ")
            )
        });
        format!(
            "<path fill='{fill}' stroke='{stroke}' stroke-width='{width}' d='{}'/>\n",
            loops.collect::<String>()
        )
    }

    fn marker(&self, place: Vec3, number: usize) -> String {
        let [x, y] = self.pixel(place);
        format!(
            "<circle cx='{x:.1}' cy='{y:.1}' r='12' fill='none' stroke='{WARNING}' stroke-width='2.5'/>\
             <text x='{:.1}' y='{:.1}' fill='{WARNING}' font-weight='bold'>{number}</text>\n",
            x + 12.0,
            y - 10.0
        )
    }
}

fn corners(piece: &Piece, triangle: [u32; 3]) -> [physics_core::glam::DVec3; 3] {
    triangle.map(|index| piece.mesh.vertices[index as usize].as_dvec3())
}

fn plan_area(piece: &Piece) -> f64 {
    let faces = piece.mesh.triangles.iter().map(|&triangle| corners(piece, triangle));
    faces.map(|[a, b, c]| (b - a).cross(c - a).y.max(0.0) / 2.0).sum()
}

/// The loops around all of a piece that does not face down. A sheet on edge is drawn as a line.
fn outlines(piece: &Piece) -> Vec<Vec<u32>> {
    let mut edges = BTreeSet::new();
    for &[a, b, c] in &piece.mesh.triangles {
        let normal = mesh::normal(corners(piece, [a, b, c]));
        // Of an upright face and its reverse, one counts as facing up.
        if normal.y + 1e-3 * normal.x + 1e-4 * normal.z > 0.0 {
            for (from, to) in [(a, b), (b, c), (c, a)] {
                if !edges.remove(&(to, from)) {
                    edges.insert((from, to));
                }
            }
        }
    }
    let mut loops = Vec::new();
    while let Some((start, mut at)) = edges.pop_first() {
        let mut outline = vec![start, at];
        while let Some(&next) = edges.range((at, 0)..=(at, u32::MAX)).next().filter(|_| at != start)
        {
            edges.remove(&next);
            at = next.1;
            outline.push(at);
        }
        loops.push(outline);
    }
    loops
}

/// Names come from users' files, and must stay text.
fn escape(text: &str) -> String {
    let legal =
        text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), "\u{fffd}");
    html_escape::encode_text(&legal).into_owned()
}
