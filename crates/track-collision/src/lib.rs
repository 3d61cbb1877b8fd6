#![doc = include_str!("../README.md")]

mod authoring;
mod centre_line;
mod course;
mod cut;
mod error;
mod events;
mod fixture;
#[doc(hidden)]
pub mod frozen;
mod gltf;
mod import;
mod manifest;
mod material;
mod mesh;
mod mesh_file;
mod near;
mod options;
#[doc(hidden)]
pub mod parsing;
#[cfg(feature = "rapier")]
mod rapier;
mod report;
mod ribbon;
mod route;
mod source;
mod spelling;
mod track;

pub use centre_line::{CentreLine, CentrePoint};
pub use course::{
    Course, CourseFault, Entity, EntityKind, Gravity, Magnet, Motion, MotionCurve, PatchDef,
    PlacedCourse, PlacedEntity, Prop, RespawnPoint, Trigger, Turn, Weather, WeatherKind, Wind,
};
pub use cut::{Piece, PieceKind};
pub use error::{AuthoringError, CsvError, Error, Rejection};
pub use events::{TouchEvent, TouchTracker};
pub use fixture::Fixture;
pub use gltf::GltfError;
pub use import::Import;
pub use manifest::{Digest, MANIFEST_VERSION, ManifestId, RegionKey, TrackManifest};
pub use material::{Fluid, Material, MaterialId, MaterialTable, Scope, Strength, Thermal};
pub use mesh_file::{MeshFile, NamedNode};
pub use options::{Layout, Limits, Options};
#[cfg(feature = "rapier")]
pub use rapier::{RapierTouchEvent, RapierTrack};
pub use report::{
    Cost, FacingFault, NodeClass, NodeReport, Obstacle, Report, StripFault, Warning, WarningKind,
};
pub use ribbon::{LANE_PITCH_M, Ribbon};
pub use route::{Route, RouteDef, RouteKind, RoutePlace, RoutePoint};
pub use source::{MeshNode, TrackSource, WallStrip};
pub use track::{PlacedTrack, Track};

pub use physics_core;
