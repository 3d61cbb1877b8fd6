//! Hosts a race between a page, over a WebSocket, and a native player, over UDP.
//!
//! ```sh
//! cargo xtask web
//! cargo run --release --example web_host -- [LAPS]
//! ```
//!
//! Then open the address that it prints. `demo/hosted-player.ts` plays there. Everything is on loopback: to serve
//! others, put TLS in front, and hand out each secret privately.

#![allow(
    clippy::print_stdout,
    clippy::disallowed_types,
    reason = "a server prints, and has a clock"
)]

mod sockets;

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use race::{CarSpec, Driver, Race, RaceDef};
use rollback::{Anchor, Host, PeerId, Phase, Secret, Session, Settings, SimulationError, Udp};
use sockets::WebSockets;
use track_collision::Fixture;

type Result<T> = std::result::Result<T, SimulationError>;

const PAGE: PeerId = PeerId(0);
const NATIVE: PeerId = PeerId(1);

fn main() -> Result<()> {
    let laps = std::env::args().nth(1).map_or(Ok(3), |laps| laps.parse())?;
    let race = Race::new(
        RaceDef::new(Fixture::Oval.track(Some(2))?, vec![CarSpec::light(); 2]).with_laps(laps),
    )?;
    // It starts only with both players, and waits ten minutes for them.
    let mut settings = Settings::new(2);
    (settings.min_players, settings.patience) = (Some(2), Duration::from_secs(600));
    settings.rollback_window = 20;

    let (mut host, for_page, for_native) =
        (Host::new(race.clone(), settings)?, Secret::random()?, Secret::random()?);
    host.admit(PAGE, &for_page)?;
    host.admit(NATIVE, &for_native)?;
    let (sockets, udp) = (WebSockets::bind("127.0.0.1:0")?, Udp::bind("127.0.0.1:0")?);
    let (port, address, secret) = (sockets.port()?, udp.local_address()?, hex::encode(for_page.0));
    println!("Open http://127.0.0.1:8080/hosted.html#port={port}&laps={laps}&secret={secret}");

    let native = std::thread::spawn(move || {
        play(Session::hosted(race, settings, NATIVE, &for_native)?, settings, address)
    });
    let ours = serve(host, settings, sockets, udp)?;
    println!("The host finished in {}, with hash {}", ours.frame, ours.checksum);
    let theirs = native.join().map_err(|_| "the native player panicked")??;
    println!("The native player finished in {}, with hash {}", theirs.frame, theirs.checksum);
    Ok(())
}

fn serve(
    mut host: Host<Race>,
    settings: Settings,
    mut sockets: WebSockets,
    mut udp: Udp,
) -> Result<Anchor> {
    each_frame(|now| {
        sockets.receive_for(&mut host, now);
        udp.receive_for(&mut host)?;
        let tick = host.tick(now)?;
        tick.events.iter().for_each(|event| println!("{event:?}"));
        udp.send(sockets.send(tick.datagrams))?;
        Ok((tick.phase, settings.frame_time))
    })
}

/// A driver plays for it.
fn play(mut session: Session<Race>, settings: Settings, host: SocketAddr) -> Result<Anchor> {
    let mut udp = Udp::bind("127.0.0.1:0")?;
    udp.set_peer(PeerId::HOST, host);
    each_frame(|now| {
        while let Some((from, bytes)) = udp.receive()? {
            session.receive(from, &bytes);
        }
        let mut input = Driver::default().input(session.simulation(), NATIVE.index());
        let tick = session.tick(now, |_| std::mem::take(&mut input))?;
        let outcome = (tick.phase, tick.wait(settings.frame_time));
        udp.send(tick.datagrams)?;
        Ok(outcome)
    })
}

/// Calls `tick`, and waits as long as it says, until the match has finished.
fn each_frame(mut tick: impl FnMut(Duration) -> Result<(Phase, Duration)>) -> Result<Anchor> {
    let (clock, mut due) = (Instant::now(), Duration::ZERO);
    loop {
        match tick(clock.elapsed())? {
            (Phase::Finished(anchor), _) => return Ok(anchor),
            (_, wait) => due = clock.elapsed().max(due + wait),
        }
        std::thread::sleep(due.saturating_sub(clock.elapsed()));
    }
}
