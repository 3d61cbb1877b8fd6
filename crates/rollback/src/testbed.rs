//! A whole match in one process, on a simulated link and a simulated clock.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::{
    Anchor, Datagram, Digest, Error, Event, Frame, Host, Link, PeerId, Phase, Receipt, Secret,
    Session, Settings, Settled, Simulation, Spectator, Stats, Tick,
};

/// All that one peer of a [`Testbed`] has been told.
#[non_exhaustive]
pub struct PeerLog<S: Simulation> {
    /// In the order of delivery.
    pub settled: Vec<Settled<S>>,
    /// In the order of delivery.
    pub events: Vec<Event>,
    /// As of its last tick.
    pub stats: Stats,
    /// None while it is under way.
    pub outcome: Option<Result<Anchor, Error>>,
    /// When it first had that, on the simulated clock.
    pub ended_at: Option<Duration>,
    /// All that it has [recorded](Testbed::record).
    pub recording: Vec<u8>,
}

enum Process<S: Simulation> {
    Player(Box<Session<S>>),
    Spectator(Box<Spectator<S>>),
    /// With where each guest is on the link.
    Host(Box<Host<S>>, BTreeMap<PeerId, PeerId>),
    Stopped,
}

struct Peer<S: Simulation> {
    process: Process<S>,
    tick_time: Duration,
    next_tick: Duration,
    log: PeerLog<S>,
}

type Interceptor = Box<dyn FnMut(PeerId, &mut Datagram) + Send>;

/// Runs every peer of a match over a [`Link`], as fast as they can be simulated.
///
/// Each ticks once in each [`frame_time`](Settings::frame_time), and slows down when it is told to. The same seed and
/// calls give the same match.
pub struct Testbed<S: Simulation> {
    /// The network. Change its conditions, or cut it, between ticks.
    pub link: Link,
    settings: Settings,
    now: Duration,
    peers: BTreeMap<PeerId, Peer<S>>,
    interceptor: Interceptor,
    /// Numbers the incarnations, so that a seed gives the same bytes.
    starts: u32,
    is_hosted: bool,
}

impl<S: Simulation> Testbed<S> {
    /// Starts a session for each machine, among peers, with the simulation that `start` gives it.
    pub fn new(
        settings: Settings,
        link: Link,
        start: impl FnMut(PeerId) -> S,
    ) -> Result<Self, Error> {
        Self::with_host(None, settings, link, start)
    }

    /// The same with a [`Host`], whose id is [`PeerId::HOST`].
    pub fn hosted(
        settings: Settings,
        link: Link,
        mut start: impl FnMut(PeerId) -> S,
    ) -> Result<Self, Error> {
        let host = Host::new(start(PeerId::HOST), Settings { nonce: Some(0), ..settings })?;
        Self::with_host(Some(host), settings, link, start)
    }

    /// The same with a [relay](Host::relay).
    pub fn relayed(
        settings: Settings,
        link: Link,
        mut start: impl FnMut(PeerId) -> S,
    ) -> Result<Self, Error> {
        let host = Host::relay(&start(PeerId::HOST), Settings { nonce: Some(0), ..settings })?;
        Self::with_host(Some(host), settings, link, start)
    }

    fn with_host(
        host: Option<Host<S>>,
        settings: Settings,
        link: Link,
        mut start: impl FnMut(PeerId) -> S,
    ) -> Result<Self, Error> {
        settings.check()?;
        let (now, peers, interceptor) =
            (Duration::ZERO, BTreeMap::new(), Box::new(|_, _: &mut _| {}));
        let mut testbed =
            Self { link, settings, now, peers, interceptor, starts: 0, is_hosted: host.is_some() };
        if let Some(host) = host {
            testbed.insert(PeerId::HOST, Process::Host(Box::new(host), BTreeMap::new()));
        }
        for id in settings.all_machines().iter() {
            testbed.start(id, start(id))?;
        }
        Ok(testbed)
    }

    /// The secret that a hosted testbed gives a guest. It is no secret outside tests.
    pub fn secret(&self, id: PeerId) -> Secret {
        Secret(Digest::of(&[id.0]).0)
    }

    /// Starts a peer afresh, with an empty log: a player as if it had crashed, or a new spectator.
    /// For a player who joins late, [`crash`](Self::crash) it before the first tick.
    pub fn start(&mut self, id: PeerId, simulation: S) -> Result<(), Error> {
        self.starts += 1;
        let (settings, secret) =
            (Settings { nonce: Some(self.starts), ..self.settings }, self.secret(id));
        let host = self.peers.get_mut(&PeerId::HOST).map(|peer| &mut peer.process);
        if let Some(Process::Host(host, _)) = host {
            host.admit(id, &secret)?;
        }
        let machines = Vec::from_iter(settings.all_machines().iter());
        let process = match (id.0 < settings.players, self.is_hosted) {
            (true, false) => Process::Player(Box::new(Session::new(simulation, settings, id)?)),
            (true, true) => {
                Process::Player(Box::new(Session::hosted(simulation, settings, id, &secret)?))
            }
            (false, false) => {
                Process::Spectator(Box::new(Spectator::new(simulation, settings, &machines)?))
            }
            (false, true) => {
                Process::Spectator(Box::new(Spectator::hosted(simulation, settings, id, &secret)?))
            }
        };
        self.insert(id, process);

        let spectators =
            Vec::from_iter(self.peers.keys().copied().filter(|id| id.0 >= settings.players));
        for peer in self.peers.values_mut().filter(|_| !self.is_hosted) {
            if let Process::Player(session) = &mut peer.process {
                spectators.iter().try_for_each(|&id| session.admit_spectator(id))?;
            }
        }
        Ok(())
    }

    fn insert(&mut self, id: PeerId, process: Process<S>) {
        let (settled, events, stats, outcome, ended_at, recording) = Default::default();
        let log = PeerLog { settled, events, stats, outcome, ended_at, recording };
        let tick_time = self.settings.frame_time;
        self.peers.insert(id, Peer { process, tick_time, next_tick: self.now, log });
    }

    /// Makes a player, a spectator or the host record into its log.
    pub fn record(&mut self, id: PeerId) -> Result<(), Error> {
        match self.peers.get_mut(&id).map(|peer| &mut peer.process) {
            Some(Process::Player(session)) => session.record(),
            Some(Process::Spectator(spectator)) => spectator.record(),
            Some(Process::Host(host, _)) => host.record()?,
            Some(Process::Stopped) | None => {}
        }
        Ok(())
    }

    /// Makes a peer tick at another rate, as on a slow machine or a fast display.
    pub fn set_tick_time(&mut self, id: PeerId, time: Duration) {
        self.peers.entry(id).and_modify(|peer| peer.tick_time = time.max(Duration::from_micros(1)));
    }

    /// Makes a peer miss this many ticks. What is sent to it meanwhile waits.
    pub fn freeze(&mut self, id: PeerId, ticks: u32) {
        let time = self.settings.frame_time * ticks;
        self.peers
            .entry(id)
            .and_modify(|peer| peer.next_tick = peer.next_tick.max(self.now) + time);
    }

    /// Stops a peer without a word.
    pub fn crash(&mut self, id: PeerId) {
        self.peers.entry(id).and_modify(|peer| peer.process = Process::Stopped);
    }

    /// Stops a peer. A player says goodbye.
    pub fn leave(&mut self, id: PeerId) {
        let old = self
            .peers
            .get_mut(&id)
            .map(|peer| std::mem::replace(&mut peer.process, Process::Stopped));
        if let Some(Process::Player(session)) = old {
            self.link.send(self.now, id, session.leave());
        }
    }

    /// Shows each datagram and its sender to a function, which may damage it.
    pub fn intercept(&mut self, interceptor: impl FnMut(PeerId, &mut Datagram) + Send + 'static) {
        self.interceptor = Box::new(interceptor);
    }

    /// Runs for this many ticks, or until every peer has stopped or has an outcome. Returns whether
    /// all have. `input` gives a player's input for a frame.
    pub fn run(&mut self, ticks: u32, mut input: impl FnMut(PeerId, Frame) -> S::Input) -> bool {
        let end = self.now + self.settings.frame_time * ticks;
        while !self.has_ended() {
            let due = self.peers.iter().map(|(&id, peer)| (peer.next_tick, id)).min();
            let Some((now, id)) = due.filter(|&(now, _)| now < end) else {
                self.now = end;
                return false;
            };
            self.now = now;
            self.tick(id, &mut input);
        }
        true
    }

    /// What a peer has been told.
    ///
    /// # Panics
    ///
    /// If there is no such peer.
    pub fn log(&self, id: PeerId) -> &PeerLog<S> {
        &self.peers[&id].log
    }

    /// Every peer's log, players first and the host last.
    pub fn logs(&self) -> impl Iterator<Item = (PeerId, &PeerLog<S>)> {
        self.peers.iter().map(|(&id, peer)| (id, &peer.log))
    }

    /// A player's session, unless it has been stopped.
    pub fn session(&self, id: PeerId) -> Option<&Session<S>> {
        let Process::Player(session) = &self.peers.get(&id)?.process else { return None };
        Some(session)
    }

    /// The same, to change.
    pub fn session_mut(&mut self, id: PeerId) -> Option<&mut Session<S>> {
        let Process::Player(session) = &mut self.peers.get_mut(&id)?.process else { return None };
        Some(session)
    }

    /// The host, if there is one and it has not been stopped.
    pub fn host(&mut self) -> Option<&mut Host<S>> {
        let Process::Host(host, _) = &mut self.peers.get_mut(&PeerId::HOST)?.process else {
            return None;
        };
        Some(host)
    }

    /// The simulated time.
    pub fn now(&self) -> Duration {
        self.now
    }

    fn has_ended(&self) -> bool {
        let has_ended =
            |peer: &Peer<S>| peer.log.outcome.is_some() || matches!(peer.process, Process::Stopped);
        self.peers.values().all(has_ended)
    }

    fn tick(&mut self, id: PeerId, input: &mut impl FnMut(PeerId, Frame) -> S::Input) {
        let Self { link, now, interceptor, .. } = self;
        let Some(Peer { process, tick_time, next_tick, log }) = self.peers.get_mut(&id) else {
            return;
        };
        let inbox = std::iter::from_fn(|| link.receive(*now, id));
        *next_tick = *now + *tick_time;
        let (result, stats) = match process {
            Process::Player(session) => {
                inbox.for_each(|(from, bytes)| session.receive(from, &bytes));
                (session.tick_shared(*now, input), session.stats())
            }
            Process::Spectator(spectator) => {
                inbox.for_each(|(from, bytes)| spectator.receive(from, &bytes));
                (spectator.tick(*now), spectator.stats())
            }
            Process::Host(host, addresses) => (serve(host, addresses, inbox, *now), host.stats()),
            Process::Stopped => return inbox.for_each(drop),
        };
        log.stats = stats;
        match result {
            Ok(mut tick) => {
                *next_tick = *now + tick.wait(*tick_time);
                tick.datagrams.iter_mut().for_each(|datagram| interceptor(id, datagram));
                link.send(*now, id, tick.datagrams);
                log.settled.extend(tick.settled);
                log.events.extend(tick.events);
                log.recording.extend(tick.recording);
                if let Phase::Finished(anchor) = tick.phase {
                    log.outcome = Some(Ok(anchor));
                }
            }
            Err(error) => log.outcome = Some(Err(error)),
        }
        log.ended_at = log.ended_at.or(log.outcome.as_ref().map(|_| *now));
    }
}

/// Ticks a host as a server would. A sender's id on the link stands for its address.
fn serve<S: Simulation>(
    host: &mut Host<S>,
    addresses: &mut BTreeMap<PeerId, PeerId>,
    inbox: impl Iterator<Item = (PeerId, Vec<u8>)>,
    now: Duration,
) -> Result<Tick<S>, Error> {
    let mut answers = Vec::new();
    for (address, bytes) in inbox {
        match host.receive(&bytes) {
            Receipt::From(guest) => drop(addresses.insert(guest, address)),
            Receipt::Answer(bytes) => answers.push(Datagram { to: address, bytes }),
            Receipt::Nothing => {}
        }
    }
    let mut tick = host.tick(now)?;
    let addressed = tick
        .datagrams
        .into_iter()
        .filter_map(|sent| Some(Datagram { to: *addresses.get(&sent.to)?, ..sent }));
    tick.datagrams = answers.into_iter().chain(addressed).collect();
    Ok(tick)
}
