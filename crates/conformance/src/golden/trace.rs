use std::fmt;

use physics_core::{FRAMES_PER_SECOND, PHYSICS_REVISION, StateHash};
use race::Race;

use super::Verdict;
use crate::stats::mean;
use crate::{Error, Figures, Scene, StockRace};

const REVISION_LABEL: &str = "physics revision: ";
const FRAMES_HEADING: &str = "The first four digits of each frame's exact hash:";
const FRAMES_PER_LINE: usize = 20;
/// Into the first bend, where the rollers take over.
const STOCK_FRAMES: u32 = 360;

/// A run as text: figures that a person can judge, and a hash of every frame.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Trace(pub(super) String);

impl Trace {
    pub(super) fn of_scene(scene: &Scene) -> Result<Self, Error> {
        let mut table = vec!["frame  mean m/s  leader m  quantised         exact".to_string()];
        let mut hashes = Vec::new();
        let figures = scene.run(|race| {
            hashes.push(race.exact_hash());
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
            hashes.push(hash);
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

    fn new(about: &str, sections: &[String], hashes: &[StateHash]) -> Self {
        let lines = hashes.chunks(FRAMES_PER_LINE).enumerate().map(|(line, hashes)| {
            let digits: String =
                hashes.iter().map(|hash| format!(" {:.4}", hash.to_string())).collect();
            format!("\n{:5}{digits}", line * FRAMES_PER_LINE + 1)
        });
        let (sections, lines) = (sections.join("\n\n"), lines.collect::<String>());
        Self(format!(
            "{about}\n{REVISION_LABEL}{PHYSICS_REVISION}\n\n{sections}\n\n{FRAMES_HEADING}{lines}"
        ))
    }

    pub(super) fn revision(&self) -> Option<u32> {
        self.0.lines().find_map(|line| line.strip_prefix(REVISION_LABEL)?.parse().ok())
    }

    fn frame_hashes(&self) -> impl Iterator<Item = &str> {
        let lines = self.0.lines().skip_while(|&line| line != FRAMES_HEADING).skip(1);
        lines.flat_map(|line| line.split_whitespace().skip(1))
    }

    pub(super) fn compare(&self, stored: &Self) -> Verdict {
        if let Some(at) = self.frame_hashes().zip(stored.frame_hashes()).position(|(a, b)| a != b) {
            return Verdict::Moved { frame: at as u32 + 1 };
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
    let rows = figures.rows().into_iter().map(|(name, value)| format!("{name}: {value}"));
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
