//! Version 1 of the manifest, which is [frozen](mod@physics_core::frozen). Its JSON and its digest both
//! come from these types. `docs/formats.md` describes it.

use physics_core::frozen;
use physics_core::frozen::Frozen;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Manifest {
    pub(super) format: String,
    pub(super) version: u32,
    pub(super) regions: Vec<Region>,
    /// Optional only so that its absence has a rejection of its own.
    pub(super) collision: Option<Collision>,
    pub(super) course: Course,
}

frozen! {
    #[serde(deny_unknown_fields)]
    pub(super) struct Region = super::Region { key: RegionKey, node_name: String, mesh: Mesh }

    #[serde(deny_unknown_fields)]
    pub(super) struct RegionKey = crate::RegionKey { material: String, node_index: u32 }

    #[serde(deny_unknown_fields)]
    pub(super) struct Mesh = crate::mesh::Mesh { vertices: Vec<[f32; 3]>, triangles: Vec<[u32; 3]> }

    #[serde(deny_unknown_fields)]
    pub(super) struct Collision = super::Collision {
        ground_cell_m: f64,
        wall_strips: Vec<VerifiedStrip>,
        single_collider_nodes: Vec<String>,
    }

    #[serde(deny_unknown_fields)]
    pub(super) struct VerifiedStrip = super::VerifiedStrip {
        mesh_node: String,
        rings: Vec<Vec<[f32; 3]>>,
        tolerance_m: f64,
    }

    #[serde(deny_unknown_fields)]
    pub(super) struct Course = crate::Course {
        route: Option<RouteDef>,
        checkpoints: Vec<Trigger>,
        kill_zones: Vec<Trigger>,
        respawn_points: Vec<RespawnPoint>,
        entities: Vec<Entity>,
        magnets: Vec<Magnet>,
        zones: Vec<Prop>,
        weather: Weather,
        wind: Wind,
        gravity: Gravity,
    }

    #[serde(deny_unknown_fields)]
    pub(super) struct RouteDef = crate::RouteDef { kind: RouteKind, points: Vec<RoutePoint> }

    #[serde(rename_all = "snake_case")]
    pub(super) enum RouteKind = crate::RouteKind { Open, Linear, Loop }

    #[serde(deny_unknown_fields)]
    pub(super) struct RoutePoint = crate::RoutePoint {
        position: [f32; 3],
        forward: [f32; 3],
        up: [f32; 3],
        width_m: f32,
    }

    #[serde(deny_unknown_fields)]
    pub(super) struct Trigger = crate::Trigger { name: String, min: [f32; 3], max: [f32; 3] }

    #[serde(deny_unknown_fields)]
    pub(super) struct RespawnPoint = crate::RespawnPoint {
        name: String,
        position: [f32; 3],
        forward: [f32; 3],
        up: [f32; 3],
    }

    #[serde(deny_unknown_fields)]
    pub(super) struct Entity = crate::Entity {
        name: String,
        position: [f32; 3],
        rotation: [f32; 4],
        kind: EntityKind,
        destructible: bool,
        props: Vec<Prop>,
        magnets: Vec<Magnet>,
    }

    #[serde(rename_all = "snake_case", deny_unknown_fields)]
    pub(super) enum EntityKind = crate::EntityKind {
        Visual,
        Fixed,
        Moving(motion: Motion),
        Conveyor { speed_mps: f32 },
    }

    #[serde(deny_unknown_fields)]
    pub(super) struct Motion = crate::Motion {
        period_ms: f64,
        phase_offset_ms: f64,
        curve: MotionCurve,
        amplitude_m: [f32; 3],
        turn: Option<Turn>,
    }

    #[serde(rename_all = "snake_case", deny_unknown_fields)]
    pub(super) enum MotionCurve = crate::MotionCurve {
        Sin,
        Linear,
        Step { open_duration_ratio: f64 },
    }

    #[serde(deny_unknown_fields)]
    pub(super) struct Turn = crate::Turn { axis: [f32; 3], amplitude_deg: f32 }

    #[serde(deny_unknown_fields)]
    pub(super) struct Magnet = crate::Magnet {
        name: String,
        position: [f32; 3],
        north: [f32; 3],
        strength_n: f32,
    }

    #[serde(deny_unknown_fields)]
    pub(super) struct Prop = crate::Prop {
        name: String,
        material: String,
        vertices: Vec<[f32; 3]>,
        triangles: Vec<[u32; 3]>,
    }

    #[serde(deny_unknown_fields)]
    pub(super) struct Weather = crate::Weather {
        kind: WeatherKind,
        temperature_c: f32,
        patches: Option<PatchDef>,
    }

    #[serde(rename_all = "snake_case")]
    pub(super) enum WeatherKind = crate::WeatherKind { Normal, Rain, Snow }

    /// A race's saved state holds these too.
    #[doc(hidden)]
    #[serde(deny_unknown_fields)]
    pub struct PatchDef = crate::PatchDef {
        friction_modifier: f32,
        rolling_modifier: f32,
        spawn_rate_per_min: u32,
        lifetime_ms: u32,
        radius_m: f32,
    }

    #[derive(Default)]
    #[serde(default, deny_unknown_fields)]
    pub(super) struct Wind = crate::Wind { speed_mps: f32, direction_deg: f32 }

    #[serde(default, deny_unknown_fields)]
    pub(super) struct Gravity = crate::Gravity { direction: [f32; 3], strength_mps2: f32 }

    /// How a recording names a manifest.
    #[doc(hidden)]
    pub struct ManifestId = crate::ManifestId { version: u32, digest: Sha256Hex }
}

impl Default for Gravity {
    fn default() -> Self {
        Self { direction: [0.0, -1.0, 0.0], strength_mps2: 9.81 }
    }
}

/// A digest, as a text of 64 hexadecimal digits.
#[doc(hidden)]
#[derive(Serialize, Deserialize)]
pub struct Sha256Hex(#[serde(with = "hex")] [u8; 32]);

impl Frozen<crate::Digest> for Sha256Hex {
    fn freeze(&crate::Digest(bytes): &crate::Digest) -> Self {
        Self(bytes)
    }

    fn thaw(self) -> crate::Digest {
        crate::Digest(self.0)
    }
}
