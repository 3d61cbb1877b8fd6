use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Lines, Write};
use std::net::SocketAddr;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use clap::value_parser;
use conformance::Scene;
use conformance::net::{NetRace, NetReport, PeerResult};
use rollback::{Conditions, Frame, MAX_PLAYERS, PeerId, Udp};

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
    /// Plays through a host, which has the last word
    #[arg(long)]
    host: bool,
    /// The last player comes only when the race is at this frame
    #[arg(long, value_name = "FRAME")]
    join_at: Option<u32>,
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
        players: args.peers,
        frames,
        conditions: Conditions::new(latency, jitter, args.loss),
        seed: args.seed,
        is_hosted: args.host,
        join_at: args.join_at.map(Frame),
    };
    if let Some(frame) = args.join_at {
        ensure!(frame < frames, "nobody can join at frame {frame} of a race of {frames} frames");
    }
    if let Some(me) = args.as_peer {
        return be_peer(&race, PeerId(me));
    }

    let bar = progress(frames.into(), "racing")?;
    let peers = if args.udp {
        bar.tick();
        run_processes(&race)?
    } else {
        race.simulate(|settled| bar.set_position(settled.0.into()))?
    };
    let report = race.report(&peers)?;
    drop(bar);

    args.output.print(&report, &rows(&report))?;
    ensure!(report.desyncs == 0, "the peers' states differed at {} checksums", report.desyncs);
    if let Some(player) = report.absent.first() {
        bail!("{player} was not in the race at its end: it came too late, or was dropped");
    }
    ensure!(report.agrees(), "the race is not the offline one, as happens if a peer is dropped");
    Ok(())
}

/// What a process prints when the joiner is due.
const JOINER_IS_DUE: &str = "join";

/// A player or the host. It prints its address, is told everyone's, races, and prints its result.
struct Process {
    child: Child,
    output: Lines<BufReader<ChildStdout>>,
}

impl Process {
    fn spawn(id: PeerId) -> Result<Self> {
        let mut command = Command::new(std::env::current_exe()?);
        command.args(std::env::args_os().skip(1)).args(["--as-peer", &id.0.to_string()]);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let output = BufReader::new(child.stdout.take().context("a peer has no output")?).lines();
        Ok(Self { child, output })
    }

    fn next_line(&mut self) -> Result<String> {
        Ok(self.output.next().context("a peer's process failed")??)
    }

    fn start(&mut self, addresses: &str) -> Result<()> {
        Ok(writeln!(self.child.stdin.take().context("a peer has no input")?, "{addresses}")?)
    }
}

/// Ends a process that is still running when its parent gives up.
impl Drop for Process {
    fn drop(&mut self) {
        // It has usually exited already, which is no failure.
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

fn run_processes(race: &NetRace) -> Result<Vec<PeerResult>> {
    let mut processes =
        race.ids().map(|id| Ok((id, Process::spawn(id)?))).collect::<Result<BTreeMap<_, _>>>()?;
    let addresses =
        processes.values_mut().map(Process::next_line).collect::<Result<Vec<_>>>()?.join(" ");
    let mut joiner = race.joiner().and_then(|id| processes.remove_entry(&id));
    processes.values_mut().try_for_each(|process| process.start(&addresses))?;

    // The witness is read first, as it says when the joiner is due.
    let mut witness = processes.remove(&race.witness()).context("the race has no witness")?;
    let mut last_word = witness.next_line()?;
    if let Some((id, mut process)) = joiner.take_if(|_| last_word == JOINER_IS_DUE) {
        process.start(&addresses)?;
        processes.insert(id, process);
        last_word = witness.next_line()?;
    }
    let lines =
        std::iter::once(Ok(last_word)).chain(processes.values_mut().map(Process::next_line));
    let results = lines.map(|line| Ok(serde_json::from_str::<Result<_, String>>(&line?)?));
    results.map(|result: Result<_>| result?.map_err(anyhow::Error::msg)).collect()
}

fn be_peer(race: &NetRace, me: PeerId) -> Result<()> {
    let (mut udp, mut out) = (Udp::bind("127.0.0.1:0")?, std::io::stdout());
    writeln!(out, "{}", udp.local_address()?)?;
    let addresses = std::io::read_to_string(std::io::stdin())?;
    // A host learns where its players are from their datagrams.
    for (peer, address) in
        race.ids().zip(addresses.split_whitespace()).filter(|_| me != PeerId::HOST)
    {
        udp.set_peer(peer, address.parse::<SocketAddr>()?);
    }
    let fetch_joiner = || {
        if me == race.witness() {
            // If the parent has gone, the result's line fails too.
            writeln!(out, "{JOINER_IS_DUE}").ok();
        }
    };
    let result = race.play(me, udp, fetch_joiner).map_err(|error| error.to_string());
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
    let host = report
        .host
        .iter()
        .flat_map(|(hash, late)| [("host", hash.clone()), ("late inputs", late.to_string())]);
    let row = |(name, value): (&str, String)| vec![name.into(), value];
    figures.into_iter().map(row).chain(hashes).chain(host.map(row)).collect()
}
