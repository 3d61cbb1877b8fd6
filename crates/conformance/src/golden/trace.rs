use std::fmt;

use physics_core::{FRAMES_PER_SECOND, PHYSICS_REVISION, StateHash, StateHasher};
use race::Race;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use track_collision::{Fixture, Track};

use super::Verdict;
use crate::scene::{example_track, fair, loft, yard};
use crate::stats::mean;
use crate::{Error, Figures, Scene, StockRace};

const REVISION_LABEL: &str = "physics revision: ";
const FRAMES_HEADING: &str = "For each frame, three digits of the exact hash of each of: ";
const DIGITS: usize = 3;
const FRAMES_PER_LINE: usize = 10;
/// Into the first bend, where the rollers take over.
const STOCK_FRAMES: u32 = 360;
const GAME_FRAMES: u32 = 420;

/// A run as text: figures that a person can judge, and a hash of every frame.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Trace(pub(super) String);

/// The hash of each part of one frame's state, by name.
type Parts = Vec<(&'static str, StateHash)>;

impl Trace {
    pub(super) fn of_scene(scene: &Scene) -> Result<Self, Error> {
        let mut table = vec!["frame  mean m/s  leader m  quantised         exact".to_string()];
        let mut hashes = Vec::new();
        let figures = scene.run(|race| {
            hashes.push(race.part_hashes());
            if race.frame().0.is_multiple_of(FRAMES_PER_SECOND) {
                table.push(row(race));
            }
        })?;
        Ok(Self::new(scene.about, &[summary(&figures), table.join("\n")], &hashes))
    }

    pub(super) fn of_stock() -> Result<Self, Error> {
        let mut race = StockRace::new(&Scene::LANES.start()?)?;
        let mut table = vec!["frame  mean m/s  joint error mm  exact".to_string()];
        let mut hashes = Vec::new();
        for frame in 1..=STOCK_FRAMES {
            race.step();
            let hash = race.exact_hash()?;
            hashes.push(vec![("motion", hash)]);
            if frame.is_multiple_of(FRAMES_PER_SECOND) {
                let (speed, error) =
                    (mean(&Vec::from_iter(race.speeds_mps())), 1e3 * race.joint_error_m());
                table.push(format!(
                    "{frame:5}  {speed:8.3}  {error:14.3}  {:.16}",
                    hash.to_string()
                ));
            }
        }
        Ok(Self::new(
            "The benchmark's baseline: `lanes` on plain Rapier.",
            &[table.join("\n")],
            &hashes,
        ))
    }

    pub(super) fn of_loft() -> Result<Self, Error> {
        let mut table = vec!["frame  awake  contacts  slept  woken  exact".to_string()];
        let (mut loft, mut hashes) = (loft::start(None)?, Vec::new());
        for frame in 1..=GAME_FRAMES {
            loft::step(&mut loft)?;
            let (hash, loft::Game { slept, woken, .. }) = (loft.world.exact_hash(), &loft.game);
            hashes.push(vec![("world", hash)]);
            if frame.is_multiple_of(FRAMES_PER_SECOND / 2) {
                let (awake, contacts) =
                    (loft.world.awake_bodies().len(), loft.world.contacts().len());
                table.push(format!(
                    "{frame:5}  {awake:5}  {contacts:8}  {slept:5}  {woken:5}  {:.16}",
                    hash.to_string()
                ));
            }
        }
        let about = "A pyramid, two stacks and a lamp fall asleep, and are shot at, lifted, dropped and pushed.";
        Ok(Self::new(about, &[table.join("\n")], &hashes))
    }

    pub(super) fn of_fair() -> Result<Self, Error> {
        let mut table =
            vec!["frame  car m/s  walker x, y    parted  left  broken  exact".to_string()];
        let (mut fair, mut hashes) = (fair::start(None)?, Vec::new());
        for frame in 1..=GAME_FRAMES {
            fair::step(&mut fair)?;
            let fair::Game {
                car, walker, seen_m, contacts_ended, sensors_left, joints_broken, ..
            } = fair.game;
            let hash = fair.world.exact_hash();
            hashes.push(vec![
                ("world", hash),
                ("queries", StateHasher::exact().real(seen_m).finish()?),
            ]);
            if frame.is_multiple_of(25) {
                let speed_mps = fair.world.body(car)?.velocity().linear_mps.length();
                let [x, y, _] = fair.world.body(walker)?.pose().translation.to_array();
                let counts = format!("{contacts_ended:6}  {sensors_left:4}  {joints_broken:6}");
                table.push(format!(
                    "{frame:5}  {speed_mps:7.3}  {x:6.3} {y:6.3}  {counts}  {:.16}",
                    hash.to_string()
                ));
            }
        }
        let about = "A sprung car circles on hills, a character paces, a ragdoll falls, a servo swings and a rope breaks.";
        Ok(Self::new(about, &[table.join("\n")], &hashes))
    }

    pub(super) fn of_rapier() -> Result<Self, Error> {
        let mut table = vec!["frame  spawned  removed  slept  woken  broken  exact".to_string()];
        let (mut yard, mut hashes) = (yard::start(None)?, Vec::new());
        for frame in 1..=GAME_FRAMES {
            yard::step(&mut yard)?;
            let hash = yard.world.exact_hash();
            hashes.push(vec![("world", hash)]);
            if frame.is_multiple_of(FRAMES_PER_SECOND) {
                let yard::Tally { spawned, removed, slept, woken, joints_broken, .. } = yard.game;
                let counts =
                    format!("{spawned:7}  {removed:7}  {slept:5}  {woken:5}  {joints_broken:6}");
                table.push(format!("{frame:5}  {counts}  {:.16}", hash.to_string()));
            }
        }
        let about = "In a plain Rapier world, crates rain on the cut oval, beside a hinge that breaks and a multibody.";
        Ok(Self::new(about, &[table.join("\n")], &hashes))
    }

    pub(super) fn of_tracks() -> Result<Self, Error> {
        let mut table = vec!["track    triangles  pieces  manifest          colliders".to_string()];
        for fixture in Fixture::ALL {
            table.push(track_row(fixture.name(), &fixture.track(None)?)?);
        }
        table.push(track_row("example", &example_track()?)?);
        Ok(Self::new("What each track is imported and cut into.", &[table.join("\n")], &[]))
    }

    fn new(about: &str, sections: &[String], frames: &[Parts]) -> Self {
        let mut text =
            format!("{about}\n{REVISION_LABEL}{PHYSICS_REVISION}\n\n{}", sections.join("\n\n"));
        if let Some(first) = frames.first() {
            text += &format!(
                "\n\n{FRAMES_HEADING}{}",
                Vec::from_iter(first.iter().map(|&(name, _)| name)).join(", ")
            );
        }
        for (at, parts) in frames.iter().enumerate() {
            if at.is_multiple_of(FRAMES_PER_LINE) {
                text += &format!("\n{:5}", at + 1);
            }
            text.push(' ');
            parts.iter().for_each(|(_, hash)| text += &hash.to_string()[..DIGITS]);
        }
        Self(text)
    }

    pub(super) fn revision(&self) -> Option<u32> {
        self.0.lines().find_map(|line| line.strip_prefix(REVISION_LABEL)?.parse().ok())
    }

    fn frame_hashes(&self) -> impl Iterator<Item = &str> {
        let lines = self.0.lines().skip_while(|line| !line.starts_with(FRAMES_HEADING)).skip(1);
        lines.flat_map(|line| line.split_whitespace().skip(1))
    }

    /// The parts in which two frames' hashes differ. The world holds the motion, so it is named
    /// only for what else it holds.
    fn differing_parts(&self, hashes: [&str; 2]) -> Vec<String> {
        let names =
            self.0.lines().find_map(|line| line.strip_prefix(FRAMES_HEADING)).unwrap_or_default();
        let [ours, theirs] = hashes.map(|digits| digits.as_bytes().chunks(DIGITS));
        let differing = names.split(", ").zip(ours.zip(theirs)).filter(|(_, (a, b))| a != b);
        let mut parts = Vec::from_iter(differing.map(|(name, _)| name.to_string()));
        parts.dedup_by(|second, first| (first.as_str(), second.as_str()) == ("motion", "world"));
        parts
    }

    pub(super) fn compare(&self, stored: &Self) -> Verdict {
        let mut frames = self.frame_hashes().zip(stored.frame_hashes()).zip(1..);
        if let Some(((ours, theirs), frame)) = frames.find(|((a, b), _)| a != b) {
            return Verdict::Moved { frame, parts: self.differing_parts([ours, theirs]) };
        }
        if self == stored {
            return Verdict::Same;
        }
        let mut old_lines = stored.0.lines();
        let line = self.0.lines().find(|&line| Some(line) != old_lines.next());
        Verdict::Reworded { line: line.unwrap_or_default().into() }
    }
}

impl fmt::Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

fn summary(figures: &Figures) -> String {
    // A golden guards the simulation, and not how well its states pack.
    let rows = figures
        .rows()
        .into_iter()
        .filter(|&(name, _)| name != "largest state")
        .map(|(name, value)| format!("{name}: {value}"));
    let order = Vec::from_iter(figures.standings.iter().map(|standing| standing.slot));
    rows.chain([format!("slots in order: {order:?}")]).collect::<Vec<_>>().join("\n")
}

fn row(race: &Race) -> String {
    let speed_mps = mean(&Vec::from_iter(race.cars().map(|car| car.speed_mps())));
    let lap_m = race.route().length_um() as f64 / 1e6;
    let leader_m =
        race.cars().map(|car| f64::from(car.laps()) * lap_m + car.progress_m()).fold(0.0, f64::max);
    let [quantised, exact] = [race.state_hash(), race.exact_hash()].map(|hash| hash.to_string());
    format!("{:5}  {speed_mps:8.3}  {leader_m:8.3}  {quantised:.16}  {exact:.16}", race.frame())
}

fn track_row(name: &str, track: &Track) -> Result<String, Error> {
    let shapes = Vec::from_iter(track.colliders().iter().map(|collider| collider.shape.def()));
    let shapes = StateHash(
        Sha256::digest(bincode::serde::encode_to_vec(shapes, bincode::config::standard())?).into(),
    );
    let (triangles, pieces, manifest) =
        (track.triangle_count(), track.pieces().len(), track.manifest().id().digest);
    Ok(format!(
        "{name:8} {triangles:9}  {pieces:6}  {:.16}  {:.16}",
        manifest.to_string(),
        shapes.to_string()
    ))
}
