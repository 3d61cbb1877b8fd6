use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::value_parser;
use conformance::{Fleet, Meter};
use physics_core::FRAMES_PER_SECOND;
use race::{MAX_CARS, Race, RaceDef};

use crate::output::{Output, printable, progress};
use crate::track_source::TrackArgs;

/// Ten minutes of racing.
const DEFAULT_FRAMES: u32 = 36_000;
const MIN_TIME_LIMIT_S: u32 = 60;
/// Half an hour.
const MAX_FRAMES: i64 = 108_000;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    track: TrackArgs,
    /// Gives each car its own walled lane, 0.18 m apart, in place of the centre line's widths
    #[arg(long)]
    lanes: bool,
    /// How many cars start
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = value_parser!(u8).range(1..=MAX_CARS as i64))]
    cars: u8,
    /// light, heavy, mixed, a car's file, or a file that lists cars' files
    #[arg(long, value_name = "NAME|FILE", default_value = "light")]
    fleet: PathBuf,
    /// Stops when every car has driven this many laps [default: 3, unless --frames is given]
    #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(1..=10))]
    laps: Option<u8>,
    /// Stops after this many frames, at 60 a second [default: 36000]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(..=MAX_FRAMES))]
    frames: Option<u32>,
    /// Writes the last frame's state
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    #[command(flatten)]
    output: Output,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let cars = Fleet::find(&args.fleet, args.cars)?;
    let track = args.track.import(args.lanes.then_some(args.cars))?.track;
    let mut def = RaceDef::new(track, cars);
    def.laps = args.laps.unwrap_or(def.laps);
    let frames = args.frames.unwrap_or(DEFAULT_FRAMES);
    def.time_limit_s = frames.div_ceil(FRAMES_PER_SECOND).max(MIN_TIME_LIMIT_S);
    let mut race = Race::new(def)?;
    let mut meter = Meter::new(&race);
    let stops_at_finish = args.laps.is_some() || args.frames.is_none();
    let bar = progress(frames.into(), "racing")?;
    while race.frame().0 < frames && !(stops_at_finish && race.is_over()) {
        race.step(&[])?;
        meter.observe(&race)?;
        bar.inc(1);
    }
    drop(bar);

    if let Some(path) = &args.save {
        std::fs::write(path, race.to_bytes()?).with_context(|| path.display().to_string())?;
    }
    let figures = meter.figures(&race);
    let rows = figures.rows().into_iter().map(|(name, value)| vec![name.into(), value]);
    args.output.print(&figures, &Vec::from_iter(rows.chain([Vec::new()]).chain(standings(&race))))
}

fn standings(race: &Race) -> impl Iterator<Item = Vec<String>> {
    let cars = Vec::from_iter(race.cars());
    let rows = race.standings().into_iter().map(move |standing| {
        let (car, seconds) =
            (cars[standing.slot], |frame: u32| f64::from(frame) / f64::from(FRAMES_PER_SECOND));
        let lost = car.parts().iter().filter(|part| part.broken.is_some()).count();
        vec![
            standing.place.to_string(),
            standing.slot.to_string(),
            printable(car.spec().name()),
            standing.laps.to_string(),
            standing.finished_at.map_or(format!("+{:.1} m", standing.progress_m), |frame| {
                format!("{:.2} s", seconds(frame.0))
            }),
            format!("{}, {:.0}% charge, {lost} parts lost", standing.status, car.charge_pct()),
        ]
    });
    [["place", "slot", "car", "laps", "time", "state"].map(String::from).into()]
        .into_iter()
        .chain(rows)
}
