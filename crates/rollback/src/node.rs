//! What players and spectators have in common, whatever they are doing.

use std::time::Duration;

use crate::input::InputLog;
use crate::ledger::Ledger;
use crate::roster::Roster;
use crate::settings::Terms;
use crate::timeline::Timeline;
use crate::wire::{self, Message, Outbox, Unread};
use crate::{Error, Event, Frame, Phase, Settings, Settled, Simulation, Stats, Tick};

/// A longer gap between ticks was this process's own freeze, and says nothing about the others.
const MAX_TICK_GAP: Duration = Duration::from_millis(250);
/// How many frames a peer that is behind simulates in a tick.
pub(crate) const MAX_STEPS_PER_TICK: usize = 4;

pub(crate) struct Node<S: Simulation> {
    pub(crate) terms: Terms,
    pub(crate) timeline: Timeline<S>,
    pub(crate) inputs: InputLog,
    pub(crate) ledger: Ledger<S>,
    pub(crate) outbox: Outbox,
    pub(crate) stats: Stats,
    pub(crate) events: Vec<Event>,
    /// How many times running its state has differed from the majority's.
    pub(crate) strikes: u8,
    /// The frame at which it last did.
    pub(crate) struck_at: Frame,
    /// The time that it has been awake.
    pub(crate) now: Duration,
    roster: Roster,
    last_tick: Option<Duration>,
    progress_at: Duration,
    /// The first frame that has not been handed to the caller.
    undelivered: Frame,
    settled: Vec<Settled<S>>,
}

impl<S: Simulation> Node<S> {
    pub(crate) fn new(simulation: S, settings: Settings) -> Result<Self, Error> {
        let timeline = Timeline::new(simulation, settings.frames);
        let (simulation, start) = (timeline.simulation(), timeline.base());
        let hash = simulation.hash(&start.state).map_err(Error::simulation)?;
        Ok(Self {
            terms: Terms::new(settings, simulation.version(), hash)?,
            ledger: Ledger::new(settings.checksum_interval, Frame(0), start, hash),
            timeline,
            inputs: InputLog::new(settings.players, Frame(0)),
            outbox: Outbox::new(settings.match_id),
            stats: Stats::default(),
            events: Vec::new(),
            strikes: 0,
            struck_at: Frame(0),
            now: Duration::ZERO,
            roster: Roster::full(settings.players),
            last_tick: None,
            progress_at: Duration::ZERO,
            undelivered: Frame(0),
            settled: Vec::new(),
        })
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.terms.settings
    }

    pub(crate) fn roster(&self) -> &Roster {
        &self.roster
    }

    pub(crate) fn adopt(&mut self, roster: Roster) {
        tracing::info!(?roster, "new roster");
        self.events.extend(roster.changes_since(&self.roster));
        self.roster = roster;
    }

    /// A datagram's messages. If it has none that can be used, it is counted.
    pub(crate) fn read(&mut self, datagram: &[u8]) -> Result<Vec<Message>, Unread> {
        let Settings { match_id, players, .. } = *self.settings();
        self.stats.bytes_received += datagram.len() as u64;
        let read = wire::read(datagram, match_id).and_then(|messages| {
            let is_sound = messages.iter().all(|message| message.is_sound::<S::Input>(players));
            is_sound.then_some(messages).ok_or(Unread::Malformed)
        });
        match read {
            Ok(_) => {}
            Err(Unread::Malformed) => self.stats.ignored.malformed += 1,
            Err(Unread::OtherMatch | Unread::OtherVersion(_)) => {
                self.stats.ignored.other_match += 1
            }
        }
        read
    }

    /// Makes the oldest simulated frame final.
    pub(crate) fn settle(&mut self) -> Result<(), Error> {
        let Some(settled) = self.timeline.settle()? else { return Ok(()) };
        self.ledger.record(self.timeline.base(), settled.hash);
        self.inputs.keep(self.ledger.first(), self.timeline.settled());
        self.note_progress();
        // After a catch-up, frames are simulated that the caller has already had.
        if settled.frame >= self.undelivered {
            self.undelivered = settled.frame + 1;
            self.settled.push(settled);
        }
        Ok(())
    }

    pub(crate) fn note_progress(&mut self) {
        self.progress_at = self.now;
    }

    pub(crate) fn stalled_for(&self) -> Duration {
        self.now - self.progress_at
    }

    pub(crate) fn is_out_of_patience(&self) -> bool {
        self.stalled_for() > self.settings().patience
    }

    pub(crate) fn start_tick(&mut self, now: Duration) {
        let last = self.last_tick.replace(now).unwrap_or(now);
        self.now += now.saturating_sub(last).min(MAX_TICK_GAP).min(self.settings().timeout / 4);
    }

    /// Notes how much is held, with what the caller's role holds besides.
    pub(crate) fn measure(&mut self, states: usize, hashes: usize) {
        let states = states + self.timeline.states_held() + self.ledger.checkpoints.len();
        self.stats.most_states = self.stats.most_states.max(states);
        self.stats.most_inputs = self.stats.most_inputs.max(self.inputs.len());
        self.stats.most_hashes = self.stats.most_hashes.max(hashes + self.ledger.len());
    }

    pub(crate) fn finish_tick(&mut self, phase: Phase, frames_ahead: f32) -> Tick<S> {
        let datagrams = self.outbox.flush();
        self.stats.bytes_sent += datagrams.iter().map(|sent| sent.bytes.len() as u64).sum::<u64>();
        self.stats.waits += u64::from(phase == Phase::Waiting);
        let (settled, events) =
            (std::mem::take(&mut self.settled), std::mem::take(&mut self.events));
        Tick { phase, datagrams, settled, events, frames_ahead }
    }
}
