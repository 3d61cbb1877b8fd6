//! Scripted races, which goldens, tests and benchmarks share.

mod course;
pub(crate) mod fair;
pub(crate) mod loft;
pub(crate) mod ragdoll;
mod six;
pub(crate) mod yard;

use std::f32::consts::{FRAC_PI_2, PI};

use physics_core::{Frame, Pose, Quat, Vec3};
use race::{CarSpec, Input, Race, RaceDef, Recorder, Recording, Skill};
use snapshot::Registry;
use track_collision::{CentreLine, CentrePoint, Fixture, Options, Ribbon, Track};

use crate::{Error, Figures, Fleet, Meter};
pub(crate) use course::example_track;

/// A race with a script.
#[derive(Debug, Clone, Copy)]
pub struct Scene {
    /// Its name on a command line, and its golden's.
    pub name: &'static str,
    /// What happens in it.
    pub about: &'static str,
    /// How long it runs.
    pub frames: u32,
    start: fn(Option<Registry>) -> Result<Race, Error>,
    script: fn(u32, usize) -> Vec<Skill>,
}

impl Scene {
    /// The scene that is benchmarked.
    pub const LANES: Self = Self {
        name: "lanes",
        about: "Eight light cars lap the oval in lanes.",
        frames: 780,
        start: |registry| race(Fixture::Oval.track(Some(8))?, Fleet::Light.cars(8), registry),
        script: |_, _| Vec::new(),
    };

    /// A bend of changing radius and banking, as real circuits have.
    pub const BANKED: Self = Self {
        name: "banked",
        about: "Light and heavy cars lap a banked, three-lobed loop in lanes.",
        frames: 720,
        start: |registry| {
            race(
                Ribbon::new(three_lobes()?).with_lanes(8).build(&Options::default())?,
                Fleet::Reference.cars(8),
                registry,
            )
        },
        script: |_, _| Vec::new(),
    };

    /// Ramps, banks and changes of material.
    pub const JUNGLE: Self = Self {
        name: "jungle",
        about: "Light and heavy cars lap the jungle in lanes.",
        frames: 1680,
        start: |registry| race(Fixture::Jungle.track(Some(8))?, Fleet::Reference.cars(8), registry),
        script: |_, _| Vec::new(),
    };

    /// Cars without steering on an open road.
    pub const OPEN_ROAD: Self = Self {
        name: "open-road",
        about: "Light and heavy cars crowd along the oval's outer wall, with no lanes.",
        frames: 900,
        start: |registry| race(Fixture::Oval.track(None)?, Fleet::Reference.cars(8), registry),
        script: |_, _| Vec::new(),
    };

    /// The hardest hits that cars can give each other.
    pub const PILE_UP: Self = Self {
        name: "pile-up",
        about: "Four pairs of cars crash at full speed: head-on, offset, side-on and from behind.",
        frames: 300,
        start: pile_up,
        script: |_, _| Vec::new(),
    };

    /// Every skill, many times.
    pub const SKILLS: Self = Self {
        name: "skills",
        about: "Eight light cars boost, brake, jump, slam and swerve on the open oval.",
        frames: 480,
        start: |registry| {
            // A chip of this size has three slots, and one is the ram's.
            let car = |slot: usize| {
                let [first, second] = [slot, slot + 3].map(|at| SKILLS[at % SKILLS.len()]);
                let share = |skill| (skill, if skill == Skill::Jump { 10 } else { 18 });
                CarSpec::light().with_chip(&[share(first), share(second), (Skill::Weapon, 30)])
            };
            let cars = (0..8).map(car).collect::<Result<_, _>>()?;
            race(Fixture::Oval.track(None)?, cars, registry)
        },
        script: |frame, slot| {
            let skill = SKILLS[(frame as usize / 40 * 3 + slot) % SKILLS.len()];
            Vec::from_iter((skill.is_held() || frame % 40 == 20).then_some(skill))
        },
    };

    /// Every weapon, used on a rival.
    pub const BATTLE: Self = Self {
        name: "battle",
        about: "The mixed fleet fights in pairs: a dart breaks a body, and the rest ram, push and pull.",
        frames: 240,
        start: battle,
        script: |frame, _| Vec::from_iter((frame >= 5 && frame % 80 < 70).then_some(Skill::Weapon)),
    };

    /// Skills used until something melts.
    pub const MELTDOWN: Self = Self {
        name: "meltdown",
        about: "The mixed fleet uses every skill in lanes, until a chip and a battery overheat.",
        frames: 420,
        start: |registry| race(Fixture::Oval.track(Some(8))?, Fleet::Mixed.cars(8), registry),
        script: |frame, slot| match (slot, frame % 6) {
            (0 | 1, 0) => vec![Skill::Boost],
            (0 | 1, 2) | (0, 4) => vec![Skill::Brake],
            (0, _) if frame == 1 => vec![Skill::Weapon],
            (0 | 1, _) => Vec::new(),
            _ => {
                let skill = SKILLS[(frame as usize / 30 + slot) % SKILLS.len()];
                let pressed = (skill.is_held() || frame % 30 == 20).then_some(skill);
                pressed.into_iter().chain([Skill::Stabilize, Skill::Weapon]).collect()
            }
        },
    };

    /// Every scene that has a golden.
    pub const ALL: [Self; 11] = [
        Self::LANES,
        Self::BANKED,
        Self::JUNGLE,
        Self::OPEN_ROAD,
        Self::PILE_UP,
        Self::SKILLS,
        Self::BATTLE,
        Self::MELTDOWN,
        Self::COURSE,
        Self::LOOP,
        Self::LARGEST,
    ];

    /// The scene with this name.
    pub fn named(name: &str) -> Result<Self, Error> {
        let known = || Self::ALL.map(|scene| scene.name).join(", ");
        let found = Self::ALL.into_iter().find(|scene| scene.name.eq_ignore_ascii_case(name));
        found.ok_or_else(|| Error::UnknownScene { name: name.into(), known: known() })
    }

    /// Its race, at frame 0.
    pub fn start(&self) -> Result<Race, Error> {
        self.start_in(Some(Registry::default()))
    }

    /// The same, with a given [`registry`](RaceDef::registry).
    pub fn start_in(&self, registry: Option<Registry>) -> Result<Race, Error> {
        (self.start)(registry)
    }

    /// The inputs for the race's next frame.
    pub fn inputs(&self, race: &Race) -> Vec<Input> {
        (0..race.cars().len()).map(|slot| self.input(race.frame(), slot)).collect()
    }

    /// One car's input for a frame.
    pub fn input(&self, frame: Frame, slot: usize) -> Input {
        Input::skills((self.script)(frame.0, slot))
    }

    /// Records it from start to end.
    pub fn record(&self) -> Result<Recording, Error> {
        let mut recorder = Recorder::new(self.start()?)?;
        for _ in 0..self.frames {
            recorder.step(&self.inputs(recorder.race()))?;
        }
        Ok(recorder.finish())
    }

    /// Runs it from start to end, and shows each frame to `watch`.
    pub fn run(&self, watch: impl FnMut(&Race)) -> Result<Figures, Error> {
        self.run_from(self.start()?, watch)
    }

    /// The same, from a start of the caller's.
    pub fn run_from(&self, mut race: Race, mut watch: impl FnMut(&Race)) -> Result<Figures, Error> {
        let mut meter = Meter::new(&race);
        for _ in 0..self.frames {
            race.step(&self.inputs(&race))?;
            meter.observe(&race)?;
            watch(&race);
        }
        Ok(meter.figures(&race))
    }
}

const SKILLS: [Skill; 6] =
    [Skill::Boost, Skill::SwerveLeft, Skill::Jump, Skill::Slam, Skill::SwerveRight, Skill::Brake];

fn race(track: Track, cars: Vec<CarSpec>, registry: Option<Registry>) -> Result<Race, Error> {
    let mut def = RaceDef::new(track, cars).with_laps(1);
    def.registry = registry;
    Ok(Race::new(def)?)
}

/// About 50 m, with left-hand bends of 3 m radius banked at 17°, and gentle right-hand ones.
pub(crate) fn three_lobes() -> Result<CentreLine, Error> {
    let points = (0..120).map(|step| {
        let angle = std::f64::consts::TAU * f64::from(step) / 120.0;
        let (lobe, (sin, cos)) = (libm::sin(3.0 * angle), libm::sincos(angle));
        let radius_m = 7.0 + 1.6 * lobe;
        let mut point = CentrePoint::new([radius_m * cos, 0.0, -radius_m * sin], 2.0);
        point.banking_rad = -0.15 * (1.0 + lobe);
        point
    });
    Ok(CentreLine::new(points.collect())?)
}

/// On the flat ends of the oval's straights. Even slots are light cars, and odd ones heavy.
fn pile_up(registry: Option<Registry>) -> Result<Race, Error> {
    let starts = [
        (4.0, 9.0, 0.0, 6.0),
        (4.0, 7.0, PI, 5.4),
        (4.0, -7.0, 0.0, 6.0),
        (4.09, -9.0, PI, 5.4),
        (-3.4, 8.0, FRAC_PI_2, 6.0),
        (-4.0, 8.54, 0.0, 5.4),
        (-4.0, -7.0, 0.0, 7.0),
        (-4.02, -7.8, 0.1, 0.0),
    ];
    arranged(Fleet::Reference, starts, registry)
}

/// The archer is behind the wedge, and the magnet beside the flail. The other pairs meet.
fn battle(registry: Option<Registry>) -> Result<Race, Error> {
    let starts = [
        (4.0, 9.9, 0.0, 0.0),
        (4.0, -7.0, 0.0, 2.0),
        (4.0, 9.5, 0.0, 0.0),
        (4.0, -8.0, PI, 2.0),
        (-4.0, 7.0, PI, 3.0),
        (-4.0, -9.5, PI, 0.0),
        (-4.02, 8.5, 0.0, 3.0),
        (-4.2, -9.6, PI, 0.0),
    ];
    arranged(Fleet::Mixed, starts, registry)
}

/// Puts cars on the open oval. Each has its x, its z, its turn to the left from −Z, and its speed.
fn arranged(
    fleet: Fleet,
    starts: [(f32, f32, f32, f32); 8],
    registry: Option<Registry>,
) -> Result<Race, Error> {
    let mut def = RaceDef::new(Fixture::Oval.track(None)?, fleet.cars(8)).with_laps(1);
    // Many face the wrong way on purpose.
    (def.registry, def.rescues_cars) = (registry, false);
    let mut race = Race::new(def)?;
    for (slot, (x, z, turn_rad, speed_mps)) in starts.into_iter().enumerate() {
        let pose = Pose::from_parts(Vec3::new(x, 0.005, z), Quat::from_rotation_y(turn_rad));
        race.place_car(slot, pose, pose.rotation * Vec3::NEG_Z * speed_mps)?;
    }
    Ok(race)
}
