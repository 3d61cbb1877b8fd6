//! A server without a seat, which has the last word on a match.
//!
//! | Module | Decides |
//! |---|---|
//! | `guest` | Which datagrams are a seat's own |
//! | `sequencer` | Each frame's inputs, by a deadline |
//! | `referee` | What the state is, by simulating |
//! | `relay` | The same without simulating, from the players' votes and checkpoints |

mod guest;
mod hub;
mod referee;
mod relay;
mod sequencer;

use std::time::Duration;

use crate::incarnation::Incarnation;
use crate::input::present_in;
use crate::limits::MAX_STEPS_PER_TICK;
use crate::settings::{Terms, within};
use crate::wire::{self, Blob, Key, Message, Pong, Reply, Sealed, Unread};
use crate::{
    Anchor, Error, Event, Frame, PeerId, Phase, Players, Secret, Settings, Simulation, Stats, Tick,
};
use guest::{Guest, Opened};
use hub::Hub;
use referee::{Referee, Refusal};
use relay::Relay;
use sequencer::Sequencer;

/// What a [`Host`] made of a datagram, and so what to do about the address that it came from.
#[derive(Debug, Clone, PartialEq, Eq)]
#[must_use = "it says where a guest is, or has an answer for it"]
pub enum Receipt {
    /// Nothing.
    Nothing,
    /// It is this guest's newest. Send the guest's datagrams there from now on.
    From(PeerId),
    /// Send these bytes there. Do not remember it: the datagram may be a copy.
    Answer(Vec<u8>),
}

/// Who says what the state is.
enum Judge<S: Simulation> {
    Referee(Box<Referee<S>>),
    Relay(Box<Relay>),
}

/// Runs a match for players who reach only it, and trusts none of them.
///
/// It settles each frame on its own clock, with a stand-in for any input that is late. Like a
/// [`Session`](crate::Session) it owns no socket, thread or clock: hand it each datagram, and tick it
/// once in each [`frame_time`](Settings::frame_time).
pub struct Host<S: Simulation> {
    hub: Hub,
    incarnation: Incarnation,
    sequencer: Sequencer,
    judge: Judge<S>,
    /// In the last frame that settled.
    present: Players,
    /// When a player was last heard.
    visited_at: Duration,
    /// The outcome, and when it became known.
    ending: Option<(Result<Anchor, Error>, Duration)>,
    is_closed: bool,
    /// The tick that is being made.
    tick: Tick<S>,
}

impl<S: Simulation> Host<S> {
    /// Takes a simulation in its starting state. Its state is the truth: a player who differs gets
    /// a report, and catches up.
    pub fn new(simulation: S, settings: Settings) -> Result<Self, Error> {
        let terms = Terms::new(settings, &simulation)?;
        Self::with_judge(Judge::Referee(Box::new(Referee::new(simulation, &terms))), terms)
    }

    /// A host that does not simulate, and takes only the terms from `simulation`.
    ///
    /// It settles inputs just the same, but gives no [`Tick::settled`]. The state is what most players
    /// say, as among peers, so it has to trust that most are honest.
    pub fn relay(simulation: &S, settings: Settings) -> Result<Self, Error> {
        let terms = Terms::new(settings, simulation)?;
        Self::with_judge(Judge::Relay(Box::new(Relay::new(&terms))), terms)
    }

    fn with_judge(judge: Judge<S>, terms: Terms) -> Result<Self, Error> {
        Ok(Self {
            incarnation: Incarnation::new(&terms.settings)?,
            sequencer: Sequencer::new(terms.settings),
            present: Players::all(terms.settings.players),
            hub: Hub::new(terms),
            judge,
            visited_at: Duration::ZERO,
            ending: None,
            is_closed: false,
            tick: Tick::new(),
        })
    }

    /// Lets in whoever has this secret, at any time: as a player's machine, or with a higher id as a
    /// spectator. Another secret for the same id shuts out the old one.
    pub fn admit(&mut self, id: PeerId, secret: &Secret) -> Result<(), Error> {
        let settings = self.hub.settings();
        within("a guest's id", id.0, 0..=u128::from(PeerId::HOST.0 - 1))?;
        if id.0 < settings.players {
            settings.check_machine(id)?;
        }
        let key = Key::new(secret, settings.match_id);
        match self.hub.guests.get_mut(&id) {
            // It keeps its numbering, so that its old datagrams stay spent.
            Some(guest) if guest.key.is_same_as(&key) => guest.is_admitted = true,
            _ => {
                self.hub.guests.insert(id, Guest::new(key));
                self.sequencer.evict(id);
            }
        }
        Ok(())
    }

    /// Shuts out a player or a spectator, until it is admitted again.
    pub fn dismiss(&mut self, id: PeerId) {
        self.hub.guests.entry(id).and_modify(|guest| guest.is_admitted = false);
        self.sequencer.evict(id);
    }

    /// Records from the next frame that settles, as a [session](crate::Session::record) does.
    pub fn record(&mut self) -> Result<(), Error> {
        let Judge::Referee(referee) = &mut self.judge else { return Err(Error::RelayCannotRecord) };
        referee.recorder.start(&self.hub.terms, &mut self.tick);
        Ok(())
    }

    /// Takes a datagram from anyone. What cannot be used is [counted](Stats::ignored) and dropped.
    pub fn receive(&mut self, datagram: &[u8]) -> Receipt {
        self.open(datagram).unwrap_or_else(|unread| {
            unread.count(&mut self.hub.stats.ignored);
            Receipt::Nothing
        })
    }

    /// Settles the frames that are due, and tells each guest. `now` is from any steady clock.
    ///
    /// It ends in [`Phase::Finished`] at most a time-out after the last frame. An error is final: the
    /// simulation failed, or nobody came, or all have been gone for [`patience`](Settings::patience).
    pub fn tick(&mut self, now: Duration) -> Result<Tick<S>, Error> {
        let _span = tracing::trace_span!("host", match_id = self.hub.settings().match_id).entered();
        if let (Some((Err(error), _)), true) = (&self.ending, self.is_closed) {
            return Err(error.clone());
        }
        self.hub.start_tick(now);
        let mut phase = Phase::Closing;
        if self.ending.is_none() {
            match self.play() {
                Ok(playing) => phase = playing,
                Err(error) => self.end(Err(error)),
            }
        }
        if let Judge::Relay(relay) = &mut self.judge {
            relay.fetch_checkpoint(&mut self.hub);
        }
        self.speak();
        let (phase, datagrams) = (self.close().unwrap_or(phase), self.hub.flush(self.incarnation));
        self.hub.stats.waits += u64::from(phase == Phase::Waiting);
        Ok(Tick { phase, datagrams, ..std::mem::replace(&mut self.tick, Tick::new()) })
    }

    /// The simulation at the [settled frame](Self::settled_frame). A relay has none.
    pub fn simulation(&self) -> Option<&S> {
        let Judge::Referee(referee) = &self.judge else { return None };
        Some(referee.simulation())
    }

    /// The first frame that is not settled.
    pub fn settled_frame(&self) -> Frame {
        self.sequencer.settled()
    }

    /// The players whose input counts.
    pub fn players_present(&self) -> impl Iterator<Item = PeerId> + use<S> {
        self.sequencer.expected().iter()
    }

    /// Counts since it began, over all guests.
    pub fn stats(&self) -> Stats {
        self.hub.stats
    }

    fn open(&mut self, datagram: &[u8]) -> Result<Receipt, Unread> {
        let Hub { terms, guests, clock, stats, .. } = &mut self.hub;
        let sealed = Sealed::parse(datagram, terms.settings.match_id)?;
        let from = sealed.envelope.seat;
        let guest =
            guests.get_mut(&from).filter(|guest| guest.is_admitted).ok_or(Unread::UnknownSender)?;
        let opened = guest.open(&sealed, self.incarnation, terms, clock)?;
        stats.bytes_received += datagram.len() as u64;
        match opened {
            Opened::Hello { welcome } => {
                stats.bytes_sent += welcome.len() as u64;
                Ok(Receipt::Answer(welcome))
            }
            Opened::Body { body, is_newest } => {
                for message in wire::messages::<S::Input>(body, terms.settings.players)? {
                    self.take(from, message).unwrap_or_else(|error| self.end(Err(error)));
                }
                Ok(if is_newest { Receipt::From(from) } else { Receipt::Nothing })
            }
        }
    }

    fn take(&mut self, from: PeerId, message: Message) -> Result<(), Error> {
        let Self { hub, sequencer, judge, .. } = self;
        let players = hub.settings().players_on(from);
        hub.guests.entry(from).and_modify(|guest| guest.note(&message));
        match (message, judge) {
            (Message::Inputs { player, first, inputs, .. }, _) if players.contains(player) => {
                sequencer.take(player, first, inputs, &mut hub.stats);
            }
            (Message::Inputs { .. }, _) => Unread::UnknownSender.count(&mut hub.stats.ignored),
            (Message::Ask, _) if !hub.outbox.may_reply(from, Reply::Offers) => {}
            (Message::Ask, judge) => {
                let offers = match judge {
                    Judge::Referee(referee) => referee.offers()?,
                    Judge::Relay(relay) => relay.offers(hub),
                };
                hub.outbox.send(from, &Message::Offers { terms: hub.terms.clone(), offers });
            }
            (Message::Fetch { blob, chunks }, judge) => {
                let find = || match (judge, blob) {
                    (Judge::Referee(referee), Blob::Checkpoint(frame)) => referee.checkpoint(frame),
                    (Judge::Referee(referee), Blob::Evidence(frame)) => {
                        let evidence = referee.evidence(frame)?;
                        if evidence.is_some() {
                            self.tick.events.push(Event::Desync { frame, minority: vec![from] });
                            hub.stats.desyncs += 1;
                        }
                        Ok(evidence)
                    }
                    (Judge::Relay(relay), _) => Ok(relay.escrow.bytes_of(blob)),
                };
                hub.uploads.serve(&mut hub.outbox, from, blob, &chunks, find)?;
            }
            (message, judge) if !players.is_empty() => {
                if let Message::Outside { .. } = message {
                    sequencer.vacate(from);
                }
                if let Judge::Relay(relay) = judge {
                    relay.receive(hub, from, message, sequencer.settled());
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn play(&mut self) -> Result<Phase, Error> {
        let (settings, now) = (*self.hub.settings(), self.hub.clock.now);
        let live = self.hub.machines(|_| true);
        if !self.sequencer.has_started() {
            if settings.may_start(live, now, !live.is_empty()) {
                self.sequencer.start(settings.players_on(live), now);
            } else if now > settings.patience {
                let peers = (settings.all_machines() - live).iter().collect();
                return Err(Error::NoAnswer { peers });
            } else {
                return Ok(Phase::Starting);
            }
        }
        if !live.is_empty() {
            self.visited_at = now;
        } else if now - self.visited_at > settings.patience {
            let silent = settings.all_machines().iter().collect();
            return Err(Error::CutOff { frame: self.settled_frame(), silent });
        }

        let first = self.settled_frame();
        self.sequencer.set_time(now);
        while self.settled_frame().since(first) < MAX_STEPS_PER_TICK && self.settle()? {}
        let anchor = match &mut self.judge {
            Judge::Referee(referee) => referee.conclude(&mut self.tick)?,
            Judge::Relay(relay) => relay.poll.count(&mut self.hub, &mut self.tick.events)?,
        };
        anchor.into_iter().for_each(|anchor| self.end(Ok(anchor)));
        Ok(if self.settled_frame() > first { Phase::Playing } else { Phase::Waiting })
    }

    /// Settles the next frame if it is ready, and returns whether it was.
    fn settle(&mut self) -> Result<bool, Error> {
        let Self { hub, sequencer, judge, tick, .. } = self;
        let (frame, is_over) =
            (sequencer.settled(), matches!(judge, Judge::Referee(referee) if referee.is_over()));
        let Some(mut row) = sequencer.next_row::<S>().filter(|_| !is_over) else {
            return Ok(false);
        };
        if let Judge::Referee(referee) = judge {
            // A stand-in is the host's own guess, so nobody is blamed for it.
            let (refusals, stand_ins) = (referee.simulate(&mut row)?, sequencer.lacking());
            let given = refusals.into_iter().filter(|refusal| !stand_ins.contains(refusal.player));
            for Refusal { player, cause, fails_alone } in given {
                if fails_alone {
                    sequencer.bar(player);
                }
                tick.events.push(Event::InputRefused { peer: player, frame, cause });
            }
        }
        let before = std::mem::replace(&mut self.present, present_in(&row));
        tick.events.extend(Event::of_presence(before, self.present, frame));
        sequencer.commit(row, &mut hub.stats);
        let (states, hashes) = match judge {
            Judge::Referee(referee) => referee.settle(sequencer.log(), tick)?,
            Judge::Relay(relay) => (0, relay.poll.hashes_held()),
        };
        hub.stats.note_held(states, sequencer.inputs_held(), hashes);
        Ok(true)
    }

    /// Sends each guest the time, and the rows and hashes that it lacks.
    fn speak(&mut self) {
        let Self { hub: Hub { guests, outbox, clock, terms, .. }, sequencer, judge, .. } = self;
        let (settled, match_time) = (sequencer.settled(), sequencer.match_time(clock.now));
        for (&id, guest) in guests.iter_mut() {
            if !guest.is_live(clock, &terms.settings) {
                continue;
            }
            if let Some((echo_ms, arrived_ms)) = guest.echo(match_time) {
                let pong = Pong {
                    echo_ms,
                    arrived_ms,
                    settled: sequencer.has_started().then_some(settled),
                    is_over: self.ending.is_some(),
                    polling: if let Judge::Relay(relay) = judge {
                        Some(relay.poll.needs())
                    } else {
                        None
                    },
                };
                outbox.send(id, &Message::Pong(pong));
            }
            let Some((next, agreed)) = guest.position else { continue };
            outbox.send_rows(id, sequencer.log(), next, settled);
            match judge {
                Judge::Referee(referee) => {
                    outbox.send_checksums(id, Message::Agreed, referee.hashes_after(agreed))
                }
                Judge::Relay(relay) => {
                    outbox.send_checksums(id, Message::Agreed, relay.poll.agreed_after(agreed))
                }
            }
        }
    }

    fn end(&mut self, outcome: Result<Anchor, Error>) {
        self.ending.get_or_insert((outcome, self.hub.clock.now));
    }

    /// The phase, if the match is ending. It closes once all know the result, or after a time-out.
    fn close(&mut self) -> Option<Phase> {
        let ((outcome, began_at), hub) = (self.ending.as_ref()?, &self.hub);
        let end = outcome.as_ref().map_or(Frame::NEVER, |anchor| anchor.frame);
        let mut live =
            hub.guests.values().filter(|guest| guest.is_live(&hub.clock, hub.settings()));
        let all_know = live.all(|guest| guest.position.is_some_and(|(_, agreed)| agreed >= end));
        self.is_closed |= all_know || hub.clock.now - *began_at >= hub.settings().timeout;
        Some(match *outcome {
            Ok(anchor) if self.is_closed => Phase::Finished(anchor),
            _ => Phase::Closing,
        })
    }
}
