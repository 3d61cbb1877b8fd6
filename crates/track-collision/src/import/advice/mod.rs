//! Looks for what would spoil a race on a track that is otherwise sound.

mod facing;
mod finishing;
mod lines;
mod surfaces;

use physics_core::Vec3;

use self::surfaces::Surfaces;
pub(super) use self::surfaces::{Surface, of_entities};
use crate::course::Names;
use crate::{Route, RouteKind, RoutePoint, Track, Warning};

/// The route is looked at this often...
const STATION_SPACING_UM: i64 = 100_000;
/// ...or at this many places, if it is very long.
const MAX_STATIONS: i64 = 20_000;
/// Of each kind. Nobody reads more.
const MAX_WARNINGS: usize = 100;

/// `surfaces` are all that is solid, before any faces between them are cut away.
pub(super) fn warnings(track: &Track, surfaces: Vec<Surface>, names: &Names) -> Vec<Warning> {
    let surfaces = Surfaces::new(surfaces);
    let down = track.course().gravity.direction.normalize_or(Vec3::NEG_Y);
    let stations = track.route().map(stations).unwrap_or_default();
    let points = track.route().map(Route::points).filter(|_| stations.is_empty());
    let mut warnings = facing::warnings(&surfaces, down, points.unwrap_or(&stations));
    warnings.extend(finishing::warnings(track, &surfaces, down, &stations, names));
    warnings
}

/// Places that every car must pass, in order. An open route has none.
fn stations(route: &Route) -> Vec<RoutePoint> {
    let length_um = route.length_um();
    let steps = (length_um / STATION_SPACING_UM).clamp(1, MAX_STATIONS);
    let places = (0..=steps).filter(|_| route.kind() != RouteKind::Open);
    places.map(|step| route.point_at(length_um * step / steps)).collect()
}
