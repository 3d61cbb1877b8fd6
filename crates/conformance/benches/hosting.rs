//! `cargo bench -p conformance --bench hosting`: what an eight-car match costs its host.
//!
//! One match is played in full, and what its players sent is kept. That is then played to many hosts
//! in turn on one thread, through a loopback socket. The players' end of that is not timed.

#![allow(clippy::print_stdout, clippy::disallowed_types, reason = "a benchmark times and reports")]

mod memory;

use std::error::Error;
use std::net::UdpSocket;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use conformance::net::NetRace;
use conformance::{Fleet, Scene};
use memory::resident_mb;
use race::{Input, Race, RaceDef, SavedRace, StepOutput};
use rollback::*;
use track_collision::Fixture;

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

const PLAYERS: u8 = 8;
const MATCHES: usize = 20;
/// Longer than the history that a host keeps, so that its memory has stopped growing.
const FRAMES: u32 = 2100;
/// One way, which is 50 ms.
const LATENCY_TICKS: usize = 3;

/// A race whose cars drive on after its end.
#[derive(Clone)]
struct Endless(Race);

impl Simulation for Endless {
    type Input = Input;
    type State = SavedRace;
    type Output = StepOutput;

    fn step(&mut self, inputs: &[Input]) -> Result<StepOutput> {
        Simulation::step(&mut self.0, inputs)
    }

    fn save(&self) -> SavedRace {
        self.0.save()
    }

    fn save_into(&self, state: &mut SavedRace) {
        self.0.save_into(state);
    }

    fn load(&mut self, state: &SavedRace) -> Result<()> {
        self.0.load(state)
    }

    fn encode(&self, state: &SavedRace) -> Result<Vec<u8>> {
        self.0.encode(state)
    }

    fn decode(&mut self, bytes: &[u8]) -> Result<()> {
        self.0.decode(bytes)
    }

    fn hash(&self, state: &SavedRace) -> Result<Digest> {
        self.0.hash(state)
    }

    fn predict(last: Input) -> Input {
        Race::predict(last)
    }
}

fn input(player: PeerId, frame: Frame) -> Input {
    NetRace::new(Scene::LANES, PLAYERS, FRAMES).input(player, frame)
}

/// A match as its host met it.
struct Traffic {
    settings: Settings,
    secrets: Vec<Secret>,
    /// By the tick in which they arrive.
    datagrams: Vec<Vec<Vec<u8>>>,
    inputs: Vec<Vec<Input>>,
}

fn capture(race: &Endless) -> Result<Traffic> {
    let mut settings = Settings::new(PLAYERS).with_frames(FRAMES);
    // That of a testbed's host.
    settings.nonce = Some(0);
    let latency = settings.frame_time * LATENCY_TICKS as u32;
    let link = Link::new(Conditions::new(latency, Duration::ZERO, 0.0), 1);
    let mut testbed = Testbed::hosted(settings, link, |_| race.clone())?;
    let (copy, copies) = mpsc::channel();
    testbed.intercept(move |_, sent| {
        if sent.to == PeerId::HOST {
            copy.send(sent.bytes.clone()).expect("the capture outlives the match");
        }
    });
    let mut datagrams = vec![Vec::new(); LATENCY_TICKS];
    while !testbed.run(1, input) {
        datagrams.push(copies.try_iter().collect());
    }
    let inputs = testbed.log(PeerId::HOST).settled.iter().map(|settled| settled.inputs.clone());
    let secrets = (0..PLAYERS).map(|id| testbed.secret(PeerId(id))).collect();
    Ok(Traffic { settings, secrets, datagrams, inputs: inputs.collect() })
}

/// Plays the traffic to each host. Returns the seconds that one spends on a frame.
fn host_all(hosts: &mut [Host<Endless>], traffic: &Traffic) -> Result<f64> {
    let (server, players) = (UdpSocket::bind("127.0.0.1:0")?, UdpSocket::bind("127.0.0.1:0")?);
    let (server_address, players_address) = (server.local_addr()?, players.local_addr()?);
    for host in hosts.iter_mut() {
        (0..).zip(&traffic.secrets).try_for_each(|(id, secret)| host.admit(PeerId(id), secret))?;
    }
    let (mut buffer, mut spent) = ([0; MAX_DATAGRAM_BYTES], Duration::ZERO);
    for (tick, arrivals) in (0..).zip(&traffic.datagrams) {
        for host in hosts.iter_mut() {
            arrivals
                .iter()
                .try_for_each(|bytes| players.send_to(bytes, server_address).map(drop))?;
            let clock = Instant::now();
            for _ in arrivals {
                let (length, _) = server.recv_from(&mut buffer)?;
                drop(host.receive(&buffer[..length]));
            }
            let datagrams = host.tick(traffic.settings.frame_time * tick)?.datagrams;
            for sent in &datagrams {
                server.send_to(&sent.bytes, players_address)?;
            }
            spent += clock.elapsed();
            datagrams.iter().try_for_each(|_| players.recv(&mut buffer).map(drop))?;
        }
    }
    let is_whole =
        |host: &Host<_>| host.settled_frame() == Frame(FRAMES) && host.stats().late_inputs == 0;
    assert!(hosts.iter().all(is_whole), "a host did not play the match that was captured");
    Ok(spent.as_secs_f64() / f64::from(FRAMES) / hosts.len() as f64)
}

/// Returns the hosts, since their memory would hide that of the next if it were freed.
fn capacity(race: &Endless) -> Result<Vec<Host<Endless>>> {
    let traffic = capture(race)?;
    let (settings, frame_s) = (traffic.settings, traffic.settings.frame_time.as_secs_f64());
    let start = |make: &dyn Fn() -> std::result::Result<_, rollback::Error>| {
        (0..MATCHES).map(|_| make()).collect::<std::result::Result<Vec<_>, _>>()
    };
    let before_mb = resident_mb()?;
    // A new thread allocates from an arena of its own, so what the capture freed hides nothing.
    let on_a_thread = || {
        let mut hosts = start(&|| Host::new(race.clone(), settings))?;
        Ok((host_all(&mut hosts, &traffic)?, hosts))
    };
    let hosted: Result<_> =
        std::thread::scope(|scope| scope.spawn(on_a_thread).join()).map_err(|_| "it panicked")?;
    let (host_s, hosts) = hosted?;
    let each_mb = (resident_mb()? - before_mb) / MATCHES as f64;

    let (mut races, clock) = (vec![race.clone(); MATCHES], Instant::now());
    for inputs in &traffic.inputs {
        races.iter_mut().try_for_each(|race| race.step(inputs).map(drop))?;
    }
    let step_s = clock.elapsed().as_secs_f64() / f64::from(FRAMES) / MATCHES as f64;

    let per_player = |bytes: u64| bytes as f64 / f64::from(PLAYERS) / (f64::from(FRAMES) * frame_s);
    let Stats { bytes_sent, bytes_received, .. } = hosts[0].stats();
    println!("one core hosts {:.0} matches in real time  (≥ 20)", (frame_s / host_s).floor());
    println!(
        "a frame takes {:.3} ms, {:.2} times the race's step alone",
        host_s * 1e3,
        host_s / step_s
    );
    println!("each match takes {each_mb:.2} MB");
    println!(
        "each player sends {:.0} bytes a second, and gets {:.0}",
        per_player(bytes_received),
        per_player(bytes_sent)
    );
    Ok(hosts)
}

/// Plays half an hour, with all the players on one machine in this process.
fn endurance(race: &Endless) -> Result<()> {
    let mut settings = Settings::new(PLAYERS);
    (settings.machines, settings.rollback_window) = ([PeerId(0); MAX_PLAYERS as usize], 0);
    let (mut host, secret) = (Host::new(race.clone(), settings)?, Secret::random()?);
    host.admit(PeerId(0), &secret)?;
    let mut session = Session::hosted(race.clone(), settings, PeerId(0), &secret)?;
    let (mut now, mut minutes_mb) = (Duration::ZERO, Vec::new());
    for minute in 1..=30 {
        while host.settled_frame() < Frame(minute * 3600) {
            now += settings.frame_time;
            for sent in session.tick_shared(now, input)?.datagrams {
                if let Receipt::Answer(bytes) = host.receive(&sent.bytes) {
                    session.receive(PeerId::HOST, &bytes);
                }
            }
            host.tick(now)?
                .datagrams
                .iter()
                .for_each(|sent| session.receive(PeerId::HOST, &sent.bytes));
        }
        minutes_mb.push(resident_mb()?);
    }
    let growth_mb = minutes_mb.iter().fold(0.0, |most, mb| (mb - minutes_mb[0]).max(most));
    println!("from its first minute to its thirtieth, a match grows by {growth_mb:.2} MB");
    Ok(())
}

fn main() -> Result<()> {
    let race = |fleet: Fleet| -> Result<_> {
        let def = RaceDef::new(Fixture::Oval.track(Some(PLAYERS))?, fleet.cars(PLAYERS));
        Ok(Endless(Race::new(def.with_laps(10))?))
    };
    // First, so that no memory that was freed can hide its growth.
    endurance(&race(Fleet::Mixed)?)?;
    let mut hosts = Vec::new();
    for fleet in [Fleet::Light, Fleet::Mixed] {
        println!("\n{fleet:?} cars:");
        hosts.push(capacity(&race(fleet)?)?);
    }
    Ok(())
}
