//! The scenes that show a course's features.

use physics_core::{Pose, Vec3};
use race::{CarSpec, MAX_PATCHES, Race, Skill};
use snapshot::Registry;
use track_collision::{
    Entity, EntityKind, Fixture, LANE_PITCH_M, Magnet, MaterialTable, Motion, MotionCurve, Options,
    Prop, RoutePoint, Track, TrackSource, Weather, WeatherKind,
};

use super::{Scene, race};
use crate::{Error, Fleet};

impl Scene {
    /// The example track, from the grid to the result.
    pub const COURSE: Self = Self {
        name: "course",
        about: "On the example track, in rain, one car fires oil and breaks the finish tape, and one falls off and respawns.",
        frames: 420,
        start: example,
        script: |frame, slot| Vec::from_iter((slot == 0 && frame >= 8).then_some(Skill::Weapon)),
    };

    /// Cars upside down.
    pub const LOOP: Self = Self {
        name: "loop",
        about: "Eight light cars drive two vertical loops in lanes.",
        frames: 600,
        start: |registry| race(Fixture::Loop.track(Some(8))?, Fleet::Light.cars(8), registry),
        script: |_, _| Vec::new(),
    };

    /// [`LANES`](Self::LANES), with as much on the course as the limits allow.
    pub const LARGEST: Self = Self {
        name: "largest",
        about: "Eight light cars lap the oval among 100 entities, 50 of them destructible, and 50 wet patches.",
        frames: 900,
        start: largest,
        script: |_, _| Vec::new(),
    };
}

pub(crate) fn example_track() -> Result<Track, Error> {
    let (file, options) =
        (include_bytes!("../../../../fixtures/tracks/example.gltf"), Options::default());
    Ok(TrackSource::from_gltf(file, &options.limits)?.import(&options)?.track)
}

fn example(registry: Option<Registry>) -> Result<Race, Error> {
    let mut cars = Fleet::Light.cars(8);
    cars[0] = CarSpec::from_json(
        include_bytes!("../../../../fixtures/cars/oiler.json"),
        &MaterialTable::default(),
    )?;
    let mut race = race(example_track()?, cars, registry)?;
    race.place_car(0, Pose::from_translation(Vec3::new(-0.63, 0.005, -1.5)), Vec3::ZERO)?;
    race.place_car(4, Pose::from_translation(Vec3::new(1.2, 0.0, -1.0)), Vec3::ZERO)?;
    Ok(race)
}

fn largest(registry: Option<Registry>) -> Result<Race, Error> {
    let mut source = Fixture::Oval.source(Some(8))?;
    let road = source.course.route.clone().map(|route| route.points).unwrap_or_default();
    let along = |hundredths: usize| &road[road.len() * hundredths / 100];
    source.course.entities = (0..100).map(|index| entity(index, along(index))).collect();
    source.course.weather = Weather::new(WeatherKind::Rain);
    let rain = source.course.weather.patches;

    let mut race = race(source.import(&Options::default())?.track, Fleet::Light.cars(8), registry)?;
    for (point, def) in (0..MAX_PATCHES).map(|patch| along(2 * patch)).zip(rain.into_iter().cycle())
    {
        race.add_patch(point.position, point.up, def)?;
    }
    Ok(race)
}

/// The costliest kinds: none is fixed, and all lie on the road or just over its walls. Each lane
/// has one post to break.
fn entity(index: usize, point: &RoutePoint) -> Entity {
    let name = format!("entity {index}");
    let solid = |material, centre, size_m| vec![Prop::cuboid(&name, material, centre, size_m)];
    let beam = solid("steel", Vec3::Y * 0.2, Vec3::new(point.width_m, 0.02, 0.05));
    let period_ms = 1000.0 + 37.0 * index as f64;
    let lift = Motion::sliding(period_ms, Vec3::Y * 0.2);
    let (kind, props) = match index {
        3 | 27 | 53 | 77 => {
            let mut belt = solid("rubber", Vec3::Y * -0.004, Vec3::new(point.width_m, 0.01, 3.0));
            // It rises gently out of the road, as a lip of 1 mm would flip a car at full speed.
            belt[0].vertices.iter_mut().filter(|at| at.y > 0.0).for_each(|at| at.z /= 6.0);
            (EntityKind::Conveyor { speed_mps: 2.0 }, belt)
        }
        10..=24 if index.is_multiple_of(2) => {
            let across_m = ((index - 10) as f32 / 2.0 - 3.5) * LANE_PITCH_M as f32;
            let post =
                solid("asphalt", Vec3::new(across_m, 0.03, 0.0), Vec3::new(0.004, 0.08, 0.004));
            (EntityKind::Moving(Motion::sliding(period_ms, Vec3::Y * 0.005)), post)
        }
        _ => {
            let step = lift.with_curve(MotionCurve::Step { open_duration_ratio: 0.5 });
            let motions = [lift, step, Motion::turning(period_ms, Vec3::Y, 360.0)];
            (EntityKind::Moving(motions[index % 3]), beam)
        }
    };
    let mut entity = Entity::new(&name, point.pose(), kind, props);
    entity.destructible = index.is_multiple_of(2);
    entity.magnets.extend((index % 10 == 5).then(|| Magnet::new(name, Vec3::Y * 0.2, 2.0)));
    entity
}
