//! A player's part in a hosted match: it gives input at the host's pace, predicts the rest, and
//! settles the rows that the host sends.

mod sync;

use crate::catch_up::Feed;
use crate::input::{InputLog, Packed, Source, Stream};
use crate::limits::{CHECKPOINT_INTERVAL, MAX_STEPS_PER_TICK};
use crate::node::Node;
use crate::wire::{Message, Ping, Polling, Pong};
use crate::{Connection, Error, Frame, PeerId, Phase, Players, Simulation};
use sync::ClockSync;

/// A player who is further behind the host than this gives no input until it has caught up.
const LEVEL_FRAMES: usize = 30;
/// When the window holds it back, it stays this far from the edge, so that jitter does not show.
const JITTER_FRAMES: u32 = 3;

pub(crate) struct Client {
    players: Players,
    /// The inputs that it has given. They count only if they reach the host in time.
    own: InputLog,
    /// The frame of the next input of its least delayed player, once it is giving input.
    next: Option<Frame>,
    feed: Feed,
    sync: ClockSync,
    /// How far the host has settled, once the match has started.
    frontier: Option<Frame>,
    polling: Option<Polling>,
    /// It has come from a checkpoint, and is not yet level.
    is_replaying: bool,
    /// The match was over when it first heard of it.
    is_too_late: bool,
    /// The frame whose state was found not to be the host's.
    pub(crate) desync: Option<Frame>,
}

impl Client {
    pub(crate) fn new<S: Simulation>(node: &Node<S>, me: PeerId, is_replaying: bool) -> Self {
        Self {
            players: node.settings().players_on(me),
            own: InputLog::new(node.settings().players, Frame(0)),
            next: None,
            feed: Feed::new(PeerId::HOST, node.clock.now),
            sync: ClockSync::new(node.clock.now),
            frontier: is_replaying.then_some(node.timeline.settled()),
            polling: None,
            is_replaying,
            is_too_late: false,
            desync: None,
        }
    }

    pub(crate) fn receive<S: Simulation>(&mut self, node: &mut Node<S>, message: Message) {
        let Message::Pong(pong) = message else { return self.feed.receive(node, message) };
        self.sync.hear(&pong, &node.clock);
        let Pong { settled, is_over, polling, .. } = pong;
        if self.frontier.is_none() && settled.is_some() {
            self.is_too_late = is_over;
            node.note_progress();
        }
        self.frontier = self.frontier.max(settled);
        let decided = |polling: Option<Polling>| polling.map(|polling| polling.decided);
        if decided(polling) >= decided(self.polling) {
            self.polling = polling;
        }
    }

    /// Corrects wrong predictions, gives input, advances, settles and checks.
    pub(crate) fn play<S: Simulation>(
        &mut self,
        node: &mut Node<S>,
        input: &mut Source<S>,
    ) -> Result<Phase, Error> {
        self.check_prospects(node)?;
        if self.frontier.is_none() {
            return Ok(Phase::Starting);
        }
        node.correct(Some(&self.own))?;
        let is_level = self.is_level(node);
        self.is_replaying &= !(is_level && self.sync.has_heard());
        if is_level && node.ledger.end.is_none() {
            self.give_input(node, input)?;
        } else {
            self.next = None;
        }
        let steps = self.advance(node)?;
        self.settle(node)?;
        Ok(match steps {
            _ if !is_level => Phase::CatchingUp,
            0 => Phase::Waiting,
            _ => Phase::Playing,
        })
    }

    fn check_prospects<S: Simulation>(&self, node: &Node<S>) -> Result<(), Error> {
        let host = vec![PeerId::HOST];
        match self.polling {
            _ if self.is_too_late => Err(Error::MatchOver { peer: PeerId::HOST }),
            Some(Polling { is_tied: true, decided, .. }) => Err(Error::Tied { frame: decided }),
            _ if !node.is_out_of_patience() => Ok(()),
            _ if self.frontier.is_some() => {
                Err(Error::CutOff { frame: node.timeline.settled(), silent: host })
            }
            _ => Err(Error::NoAnswer { peers: if self.sync.has_heard() { vec![] } else { host } }),
        }
    }

    fn frames_behind<S: Simulation>(&self, node: &Node<S>) -> usize {
        self.frontier.unwrap_or_default().since(node.timeline.current())
    }

    /// A relay goes on past the end of the match, until it hears of it.
    fn is_level<S: Simulation>(&self, node: &Node<S>) -> bool {
        self.frames_behind(node) <= LEVEL_FRAMES || node.ledger.end.is_some()
    }

    fn least_delay<S: Simulation>(&self, node: &Node<S>) -> u32 {
        self.players.iter().map(|player| node.input_delays[player.index()]).min().unwrap_or(0)
    }

    /// Takes the inputs that must leave now to reach the host when they are due.
    fn give_input<S: Simulation>(
        &mut self,
        node: &mut Node<S>,
        input: &mut Source<S>,
    ) -> Result<(), Error> {
        let (confirmed, least_delay) = (node.inputs.complete(), self.least_delay(node));
        let due = match (self.sync.due(node, self.next), self.next) {
            (Some(due), _) => due,
            // The match's clock starts with everyone's first input.
            (None, Some(next)) => next..next + 1,
            (None, None) if self.frontier == Some(Frame(0)) => {
                for player in self.players.iter() {
                    let delay = node.input_delays[player.index()];
                    self.own.of_mut(player).pad_until(Frame(delay), Packed::Idle);
                }
                Frame(least_delay)..Frame(least_delay + 1)
            }
            (None, None) => return Ok(()),
        };
        let limit = confirmed + self.sync.max_lead_frames(node.settings());
        let (first, end) = (due.start.max(confirmed), due.end.min(limit));
        if first > end {
            self.next = self.next.map(|next| next.max(confirmed));
            return Ok(());
        }
        for player in self.players.iter() {
            let (own, delay) = (self.own.of_mut(player), node.input_delays[player.index()]);
            if own.end() < first {
                *own = Stream::starting_at(first);
            }
            for frame in own.end().until(end + (delay - least_delay)) {
                own.push(Packed::new(&input(player, frame))?);
            }
        }
        self.next = self.next.max(Some(end));
        Ok(())
    }

    /// Simulates up to the input delay behind its own input, as far as the window allows. If the
    /// round trip is longer than those two together, input is simply shown later.
    fn advance<S: Simulation>(&self, node: &mut Node<S>) -> Result<usize, Error> {
        let confirmed = node.inputs.complete();
        let edge = confirmed + node.settings().rollback_window;
        let goal = (self.next.unwrap_or_default() - self.least_delay(node)).max(confirmed);
        let mut steps = 0;
        while steps < MAX_STEPS_PER_TICK && !node.timeline.head().is_over {
            let room = if steps == 0 { edge } else { edge - JITTER_FRAMES };
            if node.timeline.current() >= goal.min(room)
                || !node.timeline.advance(&[&node.inputs, &self.own])?
            {
                break;
            }
            steps += 1;
        }
        Ok(steps)
    }

    fn settle<S: Simulation>(&mut self, node: &mut Node<S>) -> Result<(), Error> {
        let end = node.inputs.complete().min(node.timeline.current());
        for frame in node.timeline.settled().until(end) {
            let was_late = |player| {
                let given = self.own.of(player).get(frame);
                given.is_some() && given != node.inputs.of(player).get(frame)
            };
            node.stats.late_inputs += self.players.that(was_late).len() as u64;
            node.settle()?;
        }
        self.own.keep(end, end);

        let agreed = node.ledger.agreed;
        self.desync = self.feed.check(node).err();
        if node.ledger.agreed > agreed {
            node.strikes = 0;
        }
        Ok(())
    }

    /// Whether it needs a checkpoint: its state is wrong, or one would be quicker than its rows.
    pub(crate) fn must_leave<S: Simulation>(&self, node: &Node<S>) -> bool {
        let is_far_behind = self.frames_behind(node) > CHECKPOINT_INTERVAL as usize
            && !(self.is_replaying || self.is_too_late || self.is_level(node));
        self.desync.is_some() || self.feed.is_lost || is_far_behind
    }

    /// Tells the host where it stands, with its inputs that have not come back in a row.
    pub(crate) fn speak<S: Simulation>(&self, node: &mut Node<S>) {
        let (host, next) = (PeerId::HOST, node.inputs.complete());
        let sent_ms = node.clock.elapsed.as_millis() as u64;
        let end = node.ledger.end.and_then(|end| Some((end, node.ledger.hash(end)?)));
        let ping = Ping { sent_ms, is_level: self.is_level(node), end };
        node.outbox.send(host, &Message::Ping(ping));
        node.outbox.send(host, &Message::Follow { next, agreed: node.ledger.agreed });
        for player in self.players.iter() {
            let first = next.max(self.own.of(player).first());
            node.outbox.send_inputs(host, 0, &self.own, (player, first));
        }
        if let Some(Polling { decided, .. }) = self.polling {
            // The ping has the vote on the last state.
            let votes = node.ledger.checksums_after(decided, &[]).filter(|&vote| Some(vote) != end);
            node.outbox.send_checksums(host, Message::Votes, votes);
        }
    }

    pub(crate) fn connection<S: Simulation>(&self, node: &Node<S>) -> Connection {
        let silent_for = node.clock.now - self.sync.heard_at;
        let frames_ahead = self.next.map_or(0.0, |next| self.sync.frames_ahead(node, next));
        Connection { round_trip: self.sync.round_trip, silent_for, frames_ahead }
    }
}
