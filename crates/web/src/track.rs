//! Tracks, from files' bytes.

use serde::{Deserialize, Serialize};
use track_collision::{
    CentreLine, Fixture, Import, Limits, ManifestId, Options, PieceKind, Ribbon, TrackSource,
    Warning,
};
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use crate::boundary::{self, JsBytes, Result, options, read, refusal, typed, unconverted, write};
use crate::mesh::Mesh;

unconverted!(JsFixture: "Fixture", JsTrackId: "TrackId", JsWarnings: "Warning[]");

#[wasm_bindgen(typescript_custom_section)]
const NAMES: &str = r#"
/** A built-in track. */
export type Fixture = "oval" | "snowy" | "urban" | "jungle" | "loop";
/** Names a track. Peers who agree on it have the same one. */
export interface TrackId { version: number; digest: string }
"#;

/// How a track is made from its source.
#[derive(Default, Deserialize, Tsify)]
#[serde(deny_unknown_fields)]
pub struct TrackOptions {
    /// Multiplies every length. 0.15 suits a real circuit.
    #[tsify(optional)]
    scale: Option<f64>,
    /// How many walled lanes to build along a centre line, in place of the open road.
    #[tsify(optional)]
    lanes: Option<u8>,
}

/// Something that may not be as a track's author meant.
#[derive(Serialize, Tsify)]
#[tsify(rename = "Warning")]
struct Advice {
    /// It starts with its code, and may quote names from the file.
    message: String,
    /// Where it is, if anywhere.
    #[tsify(type = "Vec3 | undefined")]
    place: Option<[f64; 3]>,
}

/// All of a track that never moves. Its entities are among a race's `models`.
#[derive(Serialize, Tsify)]
pub struct TrackMeshes {
    ground: Vec<Mesh>,
    walls: Vec<Mesh>,
    fluids: Vec<Mesh>,
    /// The two ends of the finish line, if it has a route.
    #[tsify(type = "[Vec3, Vec3] | undefined")]
    finish: Option<[physics_core::Vec3; 2]>,
}

/// A track that is checked, cut into seam-free colliders, and ready for any number of worlds and races.
#[wasm_bindgen]
pub struct Track {
    pub(crate) track: track_collision::Track,
    warnings: Vec<Warning>,
}

#[wasm_bindgen]
impl Track {
    /// A built-in one.
    pub fn fixture(name: JsFixture, settings: Option<Ts<TrackOptions>>) -> Result<Self> {
        let (name, TrackOptions { scale, lanes }) =
            (read::<String>("name", name)?, options("options", settings)?);
        let fixture = Fixture::named(&name)
            .ok_or_else(|| refusal("name", format_args!("there is no fixture {name:?}")))?;
        match (scale.unwrap_or(1.0), lanes) {
            (scale, Some(_)) if scale != 1.0 => {
                Err(refusal("options", "a fixture's lanes cannot be scaled"))
            }
            (scale, _) => Self::import(&fixture.source(lanes)?.scaled(scale)?),
        }
    }

    /// From a GLB file, or a glTF file that holds its own buffers.
    #[wasm_bindgen(js_name = fromGltf)]
    pub fn from_gltf(bytes: JsBytes, settings: Option<Ts<TrackOptions>>) -> Result<Self> {
        let TrackOptions { scale, lanes: None } = options("options", settings)? else {
            return Err(refusal(
                "options.lanes",
                "a mesh has only the walls that it was drawn with",
            ));
        };
        Self::import(
            &TrackSource::from_gltf(&file(&bytes)?, &Limits::default())?
                .scaled(scale.unwrap_or(1.0))?,
        )
    }

    /// From a centre line, with the columns `x_m`, `y_m`, `w_tr_right_m` and `w_tr_left_m`.
    #[wasm_bindgen(js_name = fromCsv)]
    pub fn from_csv(bytes: JsBytes, settings: Option<Ts<TrackOptions>>) -> Result<Self> {
        let (TrackOptions { scale, lanes }, limits) =
            (options("options", settings)?, Limits::default());
        let mut ribbon = Ribbon::new(
            CentreLine::from_csv(&file(&bytes)?, &limits)?.scaled(scale.unwrap_or(1.0))?,
        );
        ribbon.lanes = lanes;
        Self::import(&ribbon.source(&limits)?)
    }

    /// From what `toBytes` gave, if it is the track expected.
    pub fn admit(bytes: JsBytes, expected: JsTrackId) -> Result<Self> {
        let (expected, options) = (
            read::<ManifestId>("expected", expected)?,
            Options::default().with_limits(Limits::default().for_ribbons()),
        );
        Ok(track_collision::Track::admit(&file(&bytes)?, expected, &options)?.into())
    }

    /// Its manifest: the form to store, or to send to peers.
    #[wasm_bindgen(js_name = toBytes, unchecked_return_type = "Uint8Array<ArrayBuffer>")]
    pub fn to_bytes(&self) -> Vec<u8> {
        self.track.manifest().to_bytes()
    }

    /// What `admit` expects.
    #[wasm_bindgen(getter)]
    pub fn id(&self) -> Result<JsTrackId> {
        write(&self.track.manifest().id())
    }

    /// From its import. One that was admitted has none.
    #[wasm_bindgen(getter)]
    pub fn warnings(&self) -> Result<JsWarnings> {
        let advice =
            |warning: &Warning| Advice { message: warning.to_string(), place: warning.place };
        write(&Vec::from_iter(self.warnings.iter().map(advice)))
    }

    /// What to draw: one mesh for each region.
    pub fn meshes(&self) -> Result<Ts<TrackMeshes>> {
        let keys = Vec::from_iter(self.track.manifest().keys());
        let (mut ground, mut walls) = (Vec::new(), Vec::new());
        // With the default layout, each region is one collider.
        let regions = self.track.pieces().chunk_by(|a, b| a.region == b.region);
        for (pieces, collider) in regions.zip(self.track.colliders()) {
            let (vertices, triangles) = collider.shape.triangles(0);
            let kind = if matches!(pieces[0].kind, PieceKind::Ground { .. }) {
                &mut ground
            } else {
                &mut walls
            };
            kind.push(Mesh::new(
                &keys[pieces[0].region].material,
                vertices.into_iter(),
                &triangles,
            ));
        }
        let finish = self.track.route().map(|route| {
            let line = route.finish();
            [-0.5, 0.5].map(|side| line.position + line.right() * line.width_m * side)
        });
        let fluids = self.track.course().zones.iter().map(Mesh::of_prop).collect();
        typed(TrackMeshes { ground, walls, fluids, finish })
    }
}

impl Track {
    fn import(source: &TrackSource) -> Result<Self> {
        let Import { track, report, .. } = source.import(&Options::default())?;
        Ok(Self { track, warnings: report.warnings })
    }
}

impl From<track_collision::Track> for Track {
    fn from(track: track_collision::Track) -> Self {
        Self { track, warnings: Vec::new() }
    }
}

pub(crate) fn file(bytes: &JsValue) -> Result<Vec<u8>> {
    boundary::bytes("the file", bytes, Limits::default().file_bytes as usize)
}
