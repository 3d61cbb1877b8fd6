use std::io::{BufRead, BufReader, Write};
use std::net::SocketAddr;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::value_parser;
use conformance::Scene;
use conformance::net::{NetRace, NetReport, PeerResult};
use rollback::{Conditions, MAX_PLAYERS, PeerId, Settings, Udp};

use crate::output::{Output, progress};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// One of the golden scenes
    #[arg(long, value_name = "NAME", default_value = "skills")]
    scene: String,
    /// How many players; each drives one of the scene's cars
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = value_parser!(u8).range(2..=i64::from(MAX_PLAYERS)))]
    peers: u8,
    /// The mean time that a datagram takes, one way
    #[arg(long, value_name = "L", default_value_t = 60, value_parser = value_parser!(u64).range(..=5000))]
    latency_ms: u64,
    /// It takes up to this much more or less
    #[arg(long, value_name = "J", default_value_t = 20, value_parser = value_parser!(u64).range(..=5000))]
    jitter_ms: u64,
    /// The chance that a datagram is lost, from 0 to 1
    #[arg(long, value_name = "P", default_value_t = 0.0, allow_negative_numbers = true)]
    loss: f64,
    /// Ends the race after this many frames [default: the scene's]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=108_000))]
    frames: Option<u32>,
    /// For the link, and for when the players press
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Runs each peer as a process, in real time, over UDP on loopback
    #[arg(long)]
    udp: bool,
    /// Acts as one of those processes
    #[arg(long, hide = true)]
    as_peer: Option<u8>,
    #[command(flatten)]
    output: Output,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    ensure!((0.0..=1.0).contains(&args.loss), "the loss is {}, and must be from 0 to 1", args.loss);
    let scene = Scene::named(&args.scene)?;
    let frames = args.frames.unwrap_or(scene.frames);
    let [latency, jitter] = [args.latency_ms, args.jitter_ms].map(Duration::from_millis);
    let race = NetRace {
        scene,
        settings: Settings::new(args.peers).with_frames(frames),
        conditions: Conditions::new(latency, jitter, args.loss),
        seed: args.seed,
    };
    if let Some(me) = args.as_peer {
        return be_peer(&race, PeerId(me));
    }

    let bar = progress(frames.into(), "racing")?;
    let peers = if args.udp {
        bar.tick();
        run_processes(args.peers)?
    } else {
        race.simulate(|settled| bar.set_position(settled.0.into()))?
    };
    let report = race.report(&peers)?;
    drop(bar);

    args.output.print(&report, &rows(&report))?;
    ensure!(report.desyncs == 0, "the peers' states differed at {} checksums", report.desyncs);
    ensure!(report.agrees(), "the race is not the offline one, as happens if a peer is dropped");
    Ok(())
}

/// Ends a process that is still running when its parent gives up.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        // It has usually exited already, which is no failure.
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// Each process prints its address, is told everyone's, races, and prints its result.
fn run_processes(peers: u8) -> Result<Vec<PeerResult>> {
    let (mut processes, mut outputs) = (Vec::new(), Vec::new());
    for peer in 0..peers {
        let mut command = Command::new(std::env::current_exe()?);
        command.args(std::env::args_os().skip(1)).args(["--as-peer", &peer.to_string()]);
        let mut process = Process(command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?);
        outputs
            .push(BufReader::new(process.0.stdout.take().context("a peer has no output")?).lines());
        processes.push(process);
    }
    let mut next_lines = || -> Result<Vec<String>> {
        outputs
            .iter_mut()
            .map(|lines| Ok(lines.next().context("a peer's process failed")??))
            .collect()
    };
    let addresses = next_lines()?.join(" ");
    for Process(child) in &mut processes {
        writeln!(child.stdin.take().context("a peer has no input")?, "{addresses}")?;
    }
    let results =
        next_lines()?.into_iter().map(|line| serde_json::from_str::<Result<_, String>>(&line));
    results.map(|result| result?.map_err(anyhow::Error::msg)).collect()
}

fn be_peer(race: &NetRace, me: PeerId) -> Result<()> {
    let (mut udp, mut out) = (Udp::bind("127.0.0.1:0")?, std::io::stdout());
    writeln!(out, "{}", udp.local_address()?)?;
    for (peer, address) in (0..).zip(std::io::read_to_string(std::io::stdin())?.split_whitespace())
    {
        udp.set_peer(PeerId(peer), address.parse::<SocketAddr>()?);
    }
    let result = race.play(me, udp).map_err(|error| error.to_string());
    Ok(writeln!(out, "{}", serde_json::to_string(&result)?)?)
}

fn rows(report: &NetReport) -> Vec<Vec<String>> {
    let figures = [
        ("frames", report.frames.to_string()),
        ("rollbacks", format!("{}, of {} frames", report.rollbacks, report.replayed_frames)),
        ("waits", report.waits.to_string()),
        ("desyncs", report.desyncs.to_string()),
        ("sent", format!("{} bytes per second per peer", report.bytes_per_second_per_peer)),
        ("offline hash", report.offline_hash.clone()),
    ];
    let hashes = report.settled_hashes.iter().enumerate();
    let hashes = hashes.map(|(peer, hash)| vec![format!("peer {peer}"), hash.clone()]);
    figures.into_iter().map(|(name, value)| vec![name.into(), value]).chain(hashes).collect()
}
