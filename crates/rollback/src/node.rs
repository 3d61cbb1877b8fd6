//! What players and spectators have in common, whatever they are doing.

use std::mem;
use std::time::Duration;

use crate::clock::Clock;
use crate::incarnation::Incarnation;
use crate::input::InputLog;
use crate::ledger::Ledger;
use crate::recording::Recorder;
use crate::roster::Roster;
use crate::settings::Terms;
use crate::timeline::Timeline;
use crate::wire::{self, Mesh, Message, Outbox, Unread, Uplink};
use crate::{
    Datagram, Error, Event, Frame, MAX_PLAYERS, PeerId, Phase, Players, Secret, Settings,
    Simulation, Stats, Tick,
};

/// How it reaches the match.
pub(crate) enum Route<'a> {
    /// Among peers, as this machine or as a spectator.
    Peers(Option<PeerId>),
    /// Through a host, in this seat.
    Host(PeerId, &'a Secret),
}

enum Port {
    Mesh(Box<Mesh>),
    Uplink(Box<Uplink>),
}

pub(crate) struct Node<S: Simulation> {
    pub(crate) terms: Terms,
    pub(crate) timeline: Timeline<S>,
    pub(crate) inputs: InputLog,
    pub(crate) ledger: Ledger<S>,
    pub(crate) outbox: Outbox,
    pub(crate) stats: Stats,
    pub(crate) clock: Clock,
    /// The tick that is being made.
    pub(crate) tick: Tick<S>,
    /// By player. Only this machine's are used.
    pub(crate) input_delays: [u32; MAX_PLAYERS as usize],
    /// How many times running its state has differed from the agreed one.
    pub(crate) strikes: u8,
    /// The frame at which it last did.
    pub(crate) struck_at: Frame,
    port: Port,
    /// Among peers, who plays. A host has none: its settled inputs say who is `present`.
    roster: Roster,
    present: Players,
    progress_at: Duration,
    /// The first frame that has not been handed to the caller.
    undelivered: Frame,
    recorder: Recorder,
}

impl<S: Simulation> Node<S> {
    pub(crate) fn new(simulation: S, settings: Settings, route: Route) -> Result<Self, Error> {
        let terms = Terms::new(settings, &simulation)?;
        let timeline = Timeline::new(simulation, settings.frames);
        let port = match route {
            Route::Peers(me) => Port::Mesh(Box::new(Mesh::new(&settings, me))),
            Route::Host(seat, secret) => {
                let incarnation = Incarnation::new(&settings)?;
                Port::Uplink(Box::new(Uplink::new(secret, settings.match_id, seat, incarnation)))
            }
        };
        Ok(Self {
            ledger: Ledger::new(settings, Frame(0), timeline.base(), terms.start),
            terms,
            timeline,
            inputs: InputLog::new(settings.players, Frame(0)),
            outbox: Outbox::default(),
            stats: Stats::default(),
            clock: Clock::default(),
            tick: Tick::new(),
            input_delays: [settings.input_delay; MAX_PLAYERS as usize],
            strikes: 0,
            struck_at: Frame(0),
            port,
            roster: Roster::full(settings.players),
            present: Players::all(settings.players),
            progress_at: Duration::ZERO,
            undelivered: Frame(0),
            recorder: Recorder::default(),
        })
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.terms.settings
    }

    pub(crate) fn is_hosted(&self) -> bool {
        matches!(self.port, Port::Uplink(_))
    }

    pub(crate) fn roster(&self) -> &Roster {
        &self.roster
    }

    /// The machines that the roster seats.
    pub(crate) fn members(&self) -> Players {
        self.roster.seated() & self.settings().all_machines()
    }

    pub(crate) fn present(&self) -> Players {
        if self.is_hosted() { self.present } else { self.roster.seated() }
    }

    pub(crate) fn adopt(&mut self, roster: Roster) {
        tracing::info!(?roster, "new roster");
        self.tick.events.extend(roster.changes_since(&self.roster));
        self.roster = roster;
    }

    /// A datagram's origin, and its messages. If it cannot be used, it is counted.
    pub(crate) fn read(
        &mut self,
        from: PeerId,
        datagram: &[u8],
    ) -> Result<(PeerId, Vec<Message>), Unread> {
        self.stats.bytes_received += datagram.len() as u64;
        let opened = match &mut self.port {
            Port::Mesh(mesh) => mesh.open(from, datagram, &self.clock),
            Port::Uplink(uplink) => {
                uplink.open(datagram, &self.terms, &self.clock).map(|body| (from, body))
            }
        };
        let players = self.settings().players;
        opened
            .and_then(|(origin, body)| Ok((origin, wire::messages::<S::Input>(body, players)?)))
            .inspect_err(|unread| unread.count(&mut self.stats.ignored))
    }

    /// Replays from the first wrong prediction. `hints` are inputs that may yet be overruled.
    pub(crate) fn correct(&mut self, hints: Option<&InputLog>) -> Result<(), Error> {
        let depth = self.timeline.correct(&[&self.inputs, hints.unwrap_or(&self.inputs)])?;
        self.stats.rollbacks += u64::from(depth > 0);
        self.stats.replayed_frames += u64::from(depth);
        self.stats.deepest_rollback = self.stats.deepest_rollback.max(depth);
        Ok(())
    }

    /// Makes the oldest simulated frame final.
    pub(crate) fn settle(&mut self) -> Result<(), Error> {
        // After a catch-up, frames are simulated that the caller has already had.
        let is_new = self.timeline.settled() >= self.undelivered;
        if is_new {
            self.recorder.before_frame(&self.timeline, &self.ledger, &mut self.tick)?;
        }
        let Some(settled) = self.timeline.settle()? else { return Ok(()) };
        self.ledger.record(self.timeline.base(), settled.hash);
        if is_new {
            self.recorder.frame(&self.inputs, &settled, &mut self.tick);
            let before = mem::replace(&mut self.present, settled.present);
            if self.is_hosted() {
                self.tick.events.extend(Event::of_presence(before, self.present, settled.frame));
            }
            self.undelivered = settled.frame + 1;
            self.tick.settled.push(settled);
        }
        self.inputs.keep(self.ledger.first(), self.timeline.settled());
        self.note_progress();
        Ok(())
    }

    pub(crate) fn has_delivered(&self) -> bool {
        self.undelivered > Frame(0)
    }

    pub(crate) fn record(&mut self) {
        self.recorder.start(&self.terms, &mut self.tick);
    }

    /// Ends the recording, if one is being made.
    pub(crate) fn finish_recording(&mut self) -> Result<(), Error> {
        self.recorder.finish(&self.timeline, &self.ledger, &mut self.tick)
    }

    pub(crate) fn note_progress(&mut self) {
        self.progress_at = self.clock.now;
    }

    pub(crate) fn stalled_for(&self) -> Duration {
        self.clock.now - self.progress_at
    }

    pub(crate) fn is_out_of_patience(&self) -> bool {
        self.stalled_for() > self.settings().patience
    }

    pub(crate) fn start_tick(&mut self, now: Duration) {
        self.clock.tick(now, &self.terms.settings);
    }

    /// Notes how much is held, with the hashes that the caller's role holds besides.
    pub(crate) fn measure(&mut self, hashes: usize) {
        let states = self.timeline.states_held() + self.ledger.states_held();
        self.stats.note_held(states, self.inputs.len(), hashes + self.ledger.len());
    }

    /// The datagrams for all that has been said since the last call.
    pub(crate) fn flush(&mut self) -> Vec<Datagram> {
        let bodies = self.outbox.flush();
        let datagrams = match &mut self.port {
            Port::Mesh(mesh) => mesh.wrap(bodies, &self.clock),
            Port::Uplink(uplink) => uplink.wrap(bodies, &self.terms, &self.clock),
        };
        self.stats.note_sent(&datagrams);
        datagrams
    }

    pub(crate) fn finish_tick(&mut self, phase: Phase, frames_ahead: f32) -> Tick<S> {
        self.stats.waits += u64::from(phase == Phase::Waiting);
        self.timeline.report_to(&mut self.tick);
        let datagrams = self.flush();
        Tick { phase, datagrams, frames_ahead, ..mem::replace(&mut self.tick, Tick::new()) }
    }
}
