//! Many hosted matches on one socket and a few threads.
//!
//! `match_server [MATCHES]` hosts that many, by default 50, and plays them with bots on loopback. It
//! stops when they have ended, or on Ctrl-C or SIGTERM. Either way it joins its threads, and reports
//! on every match. `server` is the part to copy.

#[path = "../game/mod.rs"]
mod game;
mod server;

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use game::{TugOfWar, pulls};
use rollback::*;
use server::{Outcome, Server};

const PLAYERS: u8 = 4;
const THREADS: usize = 2;

fn new_game() -> TugOfWar {
    TugOfWar { rope_cm: 0, winning_cm: 50 }
}

/// A player's machine, far away.
struct Bot {
    id: PeerId,
    session: Session<TugOfWar>,
    udp: Udp,
}

impl Bot {
    fn new(
        settings: Settings,
        id: PeerId,
        secret: &Secret,
        server: SocketAddr,
    ) -> Result<Self, SimulationError> {
        let mut udp = Udp::bind("127.0.0.1:0")?;
        udp.set_peer(PeerId::HOST, server);
        Ok(Self { id, session: Session::hosted(new_game(), settings, id, secret)?, udp })
    }

    fn tick(&mut self, now: Duration) -> Result<(), SimulationError> {
        while let Some((from, bytes)) = self.udp.receive()? {
            self.session.receive(from, &bytes);
        }
        let tick = self.session.tick(now, |frame| pulls(self.id, frame))?;
        Ok(self.udp.send(tick.datagrams)?)
    }
}

/// Hosts matches until they have ended, or `must_stop` says so. Returns how each went.
#[allow(clippy::disallowed_types, reason = "the clock paces the bots, and reaches no frame")]
fn run(
    matches: u32,
    must_stop: impl Fn(Duration) -> bool,
) -> Result<Vec<(u32, Outcome)>, SimulationError> {
    let mut settings = Settings::new(PLAYERS);
    let server = Server::start("127.0.0.1:0", THREADS, settings.frame_time)?;
    let mut bots = Vec::new();
    // This is a matchmaker's job. It would send each player its secret over a private channel.
    for match_id in 0..matches {
        settings.match_id = match_id;
        let mut host = Host::new(new_game(), settings)?;
        for id in Players::all(PLAYERS).iter() {
            let secret = Secret::random()?;
            host.admit(id, &secret)?;
            bots.push(Bot::new(settings, id, &secret, server.address())?);
        }
        server.open(match_id, host);
    }

    let (clock, mut outcomes) = (std::time::Instant::now(), Vec::new());
    while outcomes.len() < matches as usize && !must_stop(clock.elapsed()) {
        bots.iter_mut().try_for_each(|bot| bot.tick(clock.elapsed()))?;
        outcomes.extend(server.outcomes());
        std::thread::sleep(settings.frame_time);
    }
    outcomes.extend(server.shut_down()?);
    outcomes.sort_by_key(|&(match_id, _)| match_id);
    Ok(outcomes)
}

#[allow(clippy::print_stdout, reason = "it is an example")]
fn main() -> Result<(), SimulationError> {
    let matches = std::env::args().nth(1).map_or(Ok(50), |count| count.parse())?;
    let is_signalled = Arc::new(AtomicBool::new(false));
    let flag = Arc::clone(&is_signalled);
    ctrlc::set_handler(move || flag.store(true, Ordering::Relaxed))?;

    for (match_id, outcome) in run(matches, |_| is_signalled.load(Ordering::Relaxed))? {
        match outcome {
            Outcome::Finished(Anchor { frame, checksum, .. }) => {
                println!("match {match_id}: over at {frame}, {checksum:.8}");
            }
            Outcome::Failed(error) => println!("match {match_id}: {error}"),
            Outcome::Stopped(frame) => println!("match {match_id}: stopped at {frame}"),
        }
    }
    Ok(())
}

#[test]
fn every_match_finishes() {
    let outcomes = run(10, |_| false).unwrap();
    assert!(outcomes.iter().map(|&(match_id, _)| match_id).eq(0..10));
    assert!(outcomes.iter().all(|(_, outcome)| matches!(outcome, Outcome::Finished(_))));
}

#[test]
fn a_shutdown_accounts_for_every_match() {
    let outcomes = run(10, |elapsed| elapsed > Duration::from_millis(200)).unwrap();
    assert_eq!(outcomes.len(), 10);
    assert!(outcomes.iter().all(|(_, outcome)| matches!(outcome, Outcome::Stopped(_))));
}
