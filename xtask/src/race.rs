use std::path::PathBuf;

use anyhow::Result;
use clap::value_parser;
use conformance::{Figures, Fleet, Meter};
use physics_core::{FRAMES_PER_SECOND, Frame};
use race::{Driver, Input, MAX_CARS, MAX_RECORDED_FRAMES, Race, RaceDef, Recorder, Standing};
use serde::Serialize;
use track_collision::{Import, Warning};

use crate::files::{self, Claims};
use crate::output::{Output, printable, progress, shortened, tell};
use crate::track_source::TrackArgs;

/// Ten minutes of racing.
const DEFAULT_FRAMES: u32 = 36_000;
const MIN_TIME_LIMIT_S: u32 = 60;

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
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(..=i64::from(MAX_RECORDED_FRAMES)))]
    frames: Option<u32>,
    /// Has drivers use the cars' skills and weapons
    #[arg(long)]
    drivers: bool,
    /// Writes a recording, for `replay`
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Writes the last frame's state
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    #[command(flatten)]
    output: Output,
}

#[derive(Serialize)]
struct Summary<'a> {
    #[serde(flatten)]
    figures: &'a Figures,
    warnings: &'a [Warning],
}

enum Run {
    Plain(Box<Race>),
    Recorded(Box<Recorder>),
}

impl Run {
    fn race(&self) -> &Race {
        match self {
            Self::Plain(race) => race,
            Self::Recorded(recorder) => recorder.race(),
        }
    }

    fn step(&mut self, inputs: &[Input]) -> Result<()> {
        match self {
            Self::Plain(race) => _ = race.step(inputs)?,
            Self::Recorded(recorder) => _ = recorder.step(inputs)?,
        }
        Ok(())
    }
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let (cars, car_files) = Fleet::find(&args.fleet, args.cars)?;
    let (Import { track, report, .. }, track_files) =
        args.track.import(args.lanes.then_some(args.cars))?;
    let mut claims = Claims::on_inputs(car_files.into_iter().chain(track_files));
    let record = args.record.as_ref().map(|path| claims.output(path)).transpose()?;
    let save = args.save.as_ref().map(|path| claims.output(path)).transpose()?;
    // Now, as they may say why the race cannot start, or will never end.
    let warnings = report.warnings.iter().map(|warning| vec![format!("warning: {warning}")]);
    shortened(warnings).flatten().for_each(tell);

    let mut def = RaceDef::new(track, cars);
    def.laps = args.laps.unwrap_or(def.laps);
    let frames = args.frames.unwrap_or(DEFAULT_FRAMES);
    def.time_limit_s = frames.div_ceil(FRAMES_PER_SECOND).max(MIN_TIME_LIMIT_S);
    let race = Race::new(def)?;
    let mut meter = Meter::new(&race);
    let mut run = if record.is_some() {
        Run::Recorded(Recorder::new(race)?.into())
    } else {
        Run::Plain(race.into())
    };

    let stops_at_finish = args.laps.is_some() || args.frames.is_none();
    let (driver, bar) = (args.drivers.then(Driver::default), progress(frames.into(), "racing")?);
    while run.race().frame().0 < frames && !(stops_at_finish && run.race().is_over()) {
        run.step(&driver.map_or_else(Vec::new, |driver| driver.inputs(run.race())))?;
        meter.observe(run.race())?;
        bar.inc(1);
    }
    drop(bar);

    let race = run.race().clone();
    let recording = match run {
        Run::Recorded(recorder) => Some(recorder.finish().to_bytes()?),
        Run::Plain(_) => None,
    };
    let last_state = save.as_ref().map(|_| race.to_bytes()).transpose()?;
    files::write(record.iter().zip(recording).chain(save.iter().zip(last_state)))?;
    let (figures, cars) = (meter.figures(&race), Vec::from_iter(race.cars()));
    let state = |Standing { slot, status, .. }: &Standing| {
        let lost = cars[*slot].parts().iter().filter(|part| part.broken.is_some()).count();
        let (charge_pct, credited) = (cars[*slot].charge_pct(), cars[*slot].destructions());
        format!("{status}, {charge_pct:.0}% charge, {lost} parts lost, {credited} of rivals broken")
    };
    let rows = figures.rows().into_iter().map(|(name, value)| vec![name.into(), value]);
    let rows = Vec::from_iter(rows.chain(standings(&race, &figures.standings, state)));
    args.output.print(&Summary { figures: &figures, warnings: &report.warnings }, &rows)
}

/// An empty row, a heading, and a row for each car.
pub(crate) fn standings(
    race: &Race,
    standings: &[Standing],
    state: impl Fn(&Standing) -> String,
) -> Vec<Vec<String>> {
    let (cars, seconds) = (Vec::from_iter(race.cars()), |frame: Frame| {
        f64::from(frame.0) / f64::from(FRAMES_PER_SECOND)
    });
    let rows = standings.iter().map(|standing| {
        vec![
            standing.place.to_string(),
            standing.slot.to_string(),
            printable(cars[standing.slot].spec().name()),
            standing.laps.to_string(),
            standing.finished_at.map_or(format!("+{:.1} m", standing.progress_m), |frame| {
                format!("{:.2} s", seconds(frame))
            }),
            state(standing),
        ]
    });
    [Vec::new(), ["place", "slot", "car", "laps", "time", "state"].map(String::from).into()]
        .into_iter()
        .chain(rows)
        .collect()
}
