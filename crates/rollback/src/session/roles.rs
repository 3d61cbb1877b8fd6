//! How a session moves between its roles: it greets, plays, catches up when it must, and closes.

use std::time::Duration;

use super::Session;
use crate::catch_up::{Follower, Purpose};
use crate::client::Client;
use crate::greeting::{Entry, Greeting, answer_hello};
use crate::input::Source;
use crate::inquiry::Inquiry;
use crate::player::{Count, Player, Verdict};
use crate::roster::Roster;
use crate::wire::{Message, Reply, Status};
use crate::{Anchor, Error, Event, Frame, PeerId, Phase, Players, Settings, Simulation};

/// A hosted player that has finished says so for this long, so that its host can finish too.
const HOSTED_LINGER: Duration = Duration::from_millis(50);

pub(super) enum Role {
    Greeting(Greeting),
    Playing(Player),
    Hosted(Client),
    Following(Follower),
}

/// How a session ends. It lingers first, since its last words may have been lost.
pub(super) struct Ending {
    pub(super) outcome: Result<Anchor, Error>,
    began_at: Duration,
    pub(super) is_closed: bool,
}

impl<S: Simulation> Session<S> {
    pub(super) fn take(&mut self, from: PeerId, message: Message) -> Result<(), Error> {
        let is_source = match &self.role {
            Role::Playing(player) => !player.is_outvoted(),
            Role::Hosted(client) => client.desync.is_none(),
            Role::Greeting(_) | Role::Following(_) => false,
        };
        self.server.answer(&mut self.node, from, &message, is_source)?;
        match message {
            // To a session that has closed, a status may be of the next match.
            Message::Status(_) if self.is_closed() => return Ok(()),
            Message::Status(Status { epoch, .. }) | Message::Outside { epoch, .. }
                if epoch < self.node.roster().epoch =>
            {
                self.send_roster(from);
            }
            _ => {}
        }
        if !self.is_partner(from) {
            return Ok(());
        } else if let Message::Roster(roster) = &message
            && self.is_rival(roster)
        {
            return self.meet_rival(from, roster);
        }

        let Self { node, role, .. } = self;
        if matches!(message, Message::Ask | Message::Fetch { .. } | Message::Follow { .. }) {
            self.needed_at = node.clock.now;
        }
        for inquiry in &mut self.inquiries {
            inquiry.download.receive(from, &message, node.clock.now);
        }
        match (role, message) {
            (Role::Greeting(greeting), message) => greeting.receive(node, from, &message)?,
            (_, Message::Hello(_)) => answer_hello(node, from, self.missing, self.ending.is_some()),
            (Role::Playing(player), message) => player.receive(node, from, message),
            (Role::Hosted(client), message) => client.receive(node, message),
            (Role::Following(follower), message) => follower.receive(node, from, message)?,
        }
        if self.ending.is_none() { self.change_role() } else { Ok(()) }
    }

    fn send_roster(&mut self, to: PeerId) {
        if self.node.outbox.may_reply(to, Reply::Roster) {
            let roster = Message::Roster(self.node.roster().clone());
            self.node.outbox.send(to, &roster);
        }
    }

    /// Whether a roster is of a match that began apart from this one. A first roster has no origin
    /// to go by, but no successor to it can reopen frames that a quorum has settled.
    fn is_rival(&self, theirs: &Roster) -> bool {
        let (ours, node) = (self.node.roster(), &self.node);
        let reopens = ours.epoch < theirs.epoch && theirs.floor < node.timeline.settled();
        matches!(self.role, Role::Playing(_))
            && (ours.is_rival_of(theirs) || (reopens && node.settings().needs_majority))
    }

    fn meet_rival(&mut self, peer: PeerId, theirs: &Roster) -> Result<(), Error> {
        let ours = self.node.roster();
        if !ours.is_rival_of(theirs) || ours.gives_way_to(theirs) {
            return Err(Error::Rival { peer });
        }
        if self.ending.is_none() {
            self.send_roster(peer);
        }
        Ok(())
    }

    pub(super) fn change_role(&mut self) -> Result<(), Error> {
        let (node, me) = (&self.node, self.me);
        let play = |missing| Role::Playing(Player::new(node, me, self.incarnation, missing));
        let follow = || Role::Following(Follower::new(Purpose::Play(me), self.partners()));
        self.role = match &self.role {
            Role::Greeting(greeting) => match greeting.entry(node)? {
                Some(Entry::AtTheStart) => {
                    self.missing = greeting.unheard;
                    play(greeting.unheard)
                }
                Some(Entry::Late) => follow(),
                None => return Ok(()),
            },
            Role::Playing(player) if player.must_leave(node) => follow(),
            Role::Hosted(client) if client.must_leave(node) => follow(),
            Role::Following(follower) if follower.is_seated && node.is_hosted() => {
                Role::Hosted(Client::new(node, me, true))
            }
            Role::Following(follower) if follower.is_seated => play(Players::default()),
            _ => return Ok(()),
        };
        self.node.note_progress();
        Ok(())
    }

    pub(super) fn work(&mut self, input: &mut Source<S>) -> Result<Phase, Error> {
        let (phase, is_sound) = match &mut self.role {
            Role::Greeting(_) => (Phase::Starting, false),
            Role::Following(follower) => (follower.tick(&mut self.node)?, follower.is_playing()),
            Role::Playing(player) => {
                let advanced = player.play(&mut self.node, input)?;
                (if advanced { Phase::Playing } else { Phase::Waiting }, true)
            }
            Role::Hosted(client) => (client.play(&mut self.node, input)?, client.desync.is_none()),
        };
        while let Role::Playing(player) = &mut self.role
            && let Some(count) = player.count_votes(&self.node)
        {
            self.act_on(&count)?;
        }
        if let Role::Hosted(Client { desync: Some(frame), .. }) = self.role {
            self.report_desync(frame, self.me.into(), PeerId::HOST)?;
            Purpose::Play(self.me).strike(&mut self.node, frame)?;
        }
        if let Some(anchor) = self.node.ledger.anchor().filter(|_| is_sound) {
            self.finish(anchor)?;
        }
        Ok(phase)
    }

    fn act_on(&mut self, count: &Count) -> Result<(), Error> {
        let Count { frame, verdict, minority, opponent } = *count;
        opponent.map_or(Ok(()), |opponent| self.report_desync(frame, minority, opponent))?;
        match verdict {
            Verdict::Unanimous | Verdict::WithMajority => {
                (self.node.ledger.agreed, self.node.strikes) = (frame, 0)
            }
            Verdict::Outvoted => Purpose::Play(self.me).strike(&mut self.node, frame)?,
            Verdict::Tied => return Err(Error::Tied { frame }),
        }
        Ok(())
    }

    fn report_desync(
        &mut self,
        frame: Frame,
        minority: Players,
        opponent: PeerId,
    ) -> Result<(), Error> {
        self.inquiries.push(Inquiry::open(&self.node, &mut self.server, frame, opponent)?);
        self.node.tick.events.push(Event::Desync { frame, minority: minority.iter().collect() });
        self.node.stats.desyncs += 1;
        Ok(())
    }

    /// A result that was only fetched is not this session's, and may be that of an earlier match.
    fn finish(&mut self, anchor: Anchor) -> Result<(), Error> {
        if let Some(&peer) = self.partners().first()
            && anchor.frame > Frame(0)
            && !self.node.has_delivered()
        {
            return Err(Error::MatchOver { peer });
        }
        self.node.finish_recording()?;
        self.end(Ok(anchor));
        Ok(())
    }

    /// Says what its role has to say, until it has closed. Returns how many frames it is ahead.
    pub(super) fn speak(&mut self) -> f32 {
        match &self.role {
            _ if self.is_closed() => {}
            Role::Greeting(greeting) => greeting.speak(&mut self.node),
            Role::Playing(player) => {
                player.speak(&mut self.node, self.ending.is_some());
                return player.frames_ahead(&self.node);
            }
            Role::Hosted(client) => {
                client.speak(&mut self.node);
                return client.connection(&self.node).frames_ahead.max(0.0);
            }
            Role::Following(_) => {}
        }
        0.0
    }

    pub(super) fn end(&mut self, outcome: Result<Anchor, Error>) {
        self.ending.get_or_insert(Ending {
            outcome,
            began_at: self.node.clock.now,
            is_closed: false,
        });
    }

    fn is_closed(&self) -> bool {
        self.ending.as_ref().is_some_and(|ending| ending.is_closed)
    }

    /// The phase, if the session is ending. It closes once nobody has needed it for a while.
    pub(super) fn close(&mut self) -> Option<Phase> {
        let (ending, node) = (self.ending.as_mut()?, &self.node);
        let Settings { timeout, patience, .. } = *node.settings();
        let linger = if node.is_hosted() { HOSTED_LINGER } else { timeout / 4 };
        let is_heard = !matches!(&self.role, Role::Playing(player) if !player.is_heard(node));
        let is_quiet = node.clock.now - ending.began_at.max(self.needed_at) >= linger;
        ending.is_closed |= (is_heard && is_quiet && self.inquiries.is_empty())
            || node.clock.now - ending.began_at >= patience;
        Some(match ending.outcome {
            Ok(anchor) if ending.is_closed => Phase::Finished(anchor),
            _ => Phase::Closing,
        })
    }
}
