//! `cargo xtask`: parses, calls and prints.

mod bench;
mod browser;
mod build;
mod diff;
mod files;
mod gates;
mod golden;
mod mesh;
mod net;
mod output;
mod parallel;
mod race;
mod replay;
mod target;
mod tool;
mod track;
mod track_source;
mod web;

use std::process::ExitCode;

use clap::Parser;

/// Deterministic physics with rollback, and the race that proves it.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Command {
    /// Simulates the scenes, and compares them with fixtures/golden
    Golden(golden::Args),
    /// Runs a race, and measures it
    Race(race::Args),
    /// Verifies a recording by running it again, and makes a page to watch it on
    Replay(replay::Args),
    /// Imports and cuts a track, and reports on it
    Track(track::Args),
    /// Measures and fingerprints a glTF or GLB file, and compares it with another
    Mesh(mesh::Args),
    /// Runs the quality gates, and prints each figure beside its limit
    Gates(gates::Args),
    /// Races peers against each other over a bad network, and compares them with an offline run
    Net(net::Args),
    /// Names the bodies and fields in which two saved states differ
    Diff(diff::Args),
    /// Times a race beside the same one on plain Rapier, and six scenes beside their budgets
    Bench(bench::Args),
    /// Serves a race to play in a browser, or packs the npm package that it is built on
    Web(web::Args),
}

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Golden(args) => golden::run(&args),
        Command::Race(args) => race::run(&args),
        Command::Replay(args) => replay::run(&args),
        Command::Track(args) => track::run(&args),
        Command::Mesh(args) => mesh::run(&args),
        Command::Gates(args) => gates::run(&args),
        Command::Net(args) => net::run(&args),
        Command::Diff(args) => diff::run(&args),
        Command::Bench(args) => bench::run(&args),
        Command::Web(args) => web::run(&args),
    };
    result
        .inspect_err(|error| output::tell(format_args!("error: {error:#}")))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
