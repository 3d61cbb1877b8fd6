//! Decides each frame's inputs.
//!
//! Frame `f` is *due* at `f` frame times on the match's clock, and never settles sooner. It then
//! settles as soon as every expected input is there. Its *deadline* is `grace_frames` later, when a
//! stand-in takes the place of each that is not. So no player can hurry the match, or slow it.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use crate::input::{InputLog, Packed};
use crate::limits::{HISTORY_FRAMES, MAX_LEAD_FRAMES};
use crate::{Frame, PeerId, Players, Settings, Simulation, Stats};

/// The clock starts with everyone's first input, or this long after the players were told to start.
const MAX_START_WAIT: Duration = Duration::from_secs(1);
/// A host that is this far past a deadline cannot keep up. Its clock then waits for it.
const MAX_ARREARS_FRAMES: u32 = 16;
/// Inputs for this many frames ahead may be on their way when their player says goodbye.
const IN_FLIGHT_FRAMES: u32 = 4;

#[derive(Clone, Default)]
struct Seat {
    /// The first input given for each frame that has not settled.
    given: BTreeMap<Frame, Packed>,
    /// The frames in which the player is waited for: from its first input to a time-out past its last.
    expected: Range<Frame>,
    /// Its inputs for earlier frames are not taken.
    barred_until: Frame,
}

#[derive(Clone, Copy)]
enum Stage {
    Lobby,
    /// Since this time.
    AwaitingFirstInputs(Duration),
    /// Frame 0 was due at this time.
    Running(Duration),
}

pub(super) struct Sequencer {
    settings: Settings,
    stage: Stage,
    seats: Vec<Seat>,
    log: InputLog,
    settled: Frame,
    /// The latest frame that is due.
    due: Frame,
}

impl Sequencer {
    pub(super) fn new(settings: Settings) -> Self {
        Self {
            settings,
            stage: Stage::Lobby,
            seats: vec![Seat::default(); settings.players.into()],
            log: InputLog::new(settings.players, Frame(0)),
            settled: Frame(0),
            due: Frame(0),
        }
    }

    /// The first frame that is not settled.
    pub(super) fn settled(&self) -> Frame {
        self.settled
    }

    pub(super) fn log(&self) -> &InputLog {
        &self.log
    }

    pub(super) fn inputs_held(&self) -> usize {
        self.log.len() + self.seats.iter().map(|seat| seat.given.len()).sum::<usize>()
    }

    /// The players who are waited for in the next frame.
    pub(super) fn expected(&self) -> Players {
        let is_expected =
            |player: PeerId| self.seats[player.index()].expected.contains(&self.settled);
        Players::all(self.settings.players).that(is_expected)
    }

    pub(super) fn has_started(&self) -> bool {
        !matches!(self.stage, Stage::Lobby)
    }

    pub(super) fn start(&mut self, players: Players, now: Duration) {
        self.stage = Stage::AwaitingFirstInputs(now);
        for player in players.iter() {
            self.seats[player.index()].expected = Frame(0)..Frame(self.settings.timeout_frames());
        }
    }

    pub(super) fn match_time(&self, now: Duration) -> Option<Duration> {
        let Stage::Running(zero) = self.stage else { return None };
        Some(now - zero)
    }

    pub(super) fn set_time(&mut self, now: Duration) {
        if let Stage::AwaitingFirstInputs(since) = self.stage
            && (self.lacking().is_empty() || now - since >= MAX_START_WAIT)
        {
            self.stage = Stage::Running(now);
        }
        let Settings { frame_time, grace_frames, .. } = self.settings;
        if let Stage::Running(zero) = &mut self.stage {
            let latest = self.settled + grace_frames + MAX_ARREARS_FRAMES;
            *zero = (*zero).max(now.saturating_sub(frame_time * latest.0));
            // Rounded, so that ticks that come a frame apart are far from where it changes.
            self.due = Frame((now - *zero).div_duration_f64(frame_time).round() as u32);
        }
    }

    /// Takes a run of a player's inputs. The first for each frame stands.
    pub(super) fn take(
        &mut self,
        player: PeerId,
        first: Frame,
        run: Vec<Packed>,
        stats: &mut Stats,
    ) {
        let (timeout, grace) = (self.settings.timeout_frames(), self.settings.grace_frames);
        let (settled, seat) = (self.settled, &mut self.seats[player.index()]);
        for (frame, input) in first.until(Frame::NEVER).zip(run) {
            let is_seated = settled < seat.expected.end;
            if frame > settled + 2 * MAX_LEAD_FRAMES {
                stats.ignored.far_future += 1;
                break;
            } else if input == Packed::Absent || frame < seat.barred_until {
                continue;
            } else if frame >= settled {
                seat.given.entry(frame).or_insert(input);
                let start = if is_seated { seat.expected.start.min(frame) } else { frame };
                seat.expected = start..seat.expected.end.max(frame + timeout);
            } else if !is_seated && frame + grace >= settled {
                // It would have been in time if it had been waited for, so from now on it is.
                seat.expected = settled..settled + timeout;
            }
        }
    }

    /// Stops waiting for a machine's players. What they have given still counts.
    pub(super) fn vacate(&mut self, machine: PeerId) {
        for player in self.settings.players_on(machine).iter() {
            let seat = &mut self.seats[player.index()];
            if self.settled < seat.expected.end {
                seat.expected = Range::default();
                seat.barred_until = seat.barred_until.max(self.due + IN_FLIGHT_FRAMES);
            }
        }
    }

    /// Vacates a machine's seats, and forgets what its players have given.
    pub(super) fn evict(&mut self, machine: PeerId) {
        self.vacate(machine);
        for player in self.settings.players_on(machine).iter() {
            self.seats[player.index()].given.clear();
        }
    }

    /// Takes no input from a player for a time-out.
    pub(super) fn bar(&mut self, player: PeerId) {
        let barred_until = self.settled + self.settings.timeout_frames();
        self.seats[player.index()] = Seat { barred_until, ..Seat::default() };
    }

    /// Those of the expected players whose input for the next frame has not come.
    pub(super) fn lacking(&self) -> Players {
        self.expected().that(|player| !self.seats[player.index()].given.contains_key(&self.settled))
    }

    /// The inputs of the next frame, if it is time to settle it.
    pub(super) fn next_row<S: Simulation>(&self) -> Option<Vec<Packed>> {
        let (frame, lacking) = (self.settled, self.lacking());
        let ready = if lacking.is_empty() { frame } else { frame + self.settings.grace_frames };
        let is_over = self.settings.frames.is_some_and(|frames| frame.0 >= frames);
        if !matches!(self.stage, Stage::Running(_)) || self.due < ready || is_over {
            return None;
        }
        let input = |player: PeerId| match self.seats[player.index()].given.get(&frame) {
            Some(given) => given.clone(),
            None if lacking.contains(player) => {
                let last =
                    self.log.of(player).get(frame - 1).filter(|&last| *last != Packed::Absent);
                last.map_or(Packed::Idle, Packed::predict::<S>)
            }
            None => Packed::Absent,
        };
        Some(Players::all(self.settings.players).iter().map(input).collect())
    }

    /// Makes a row the next frame's, for good.
    pub(super) fn commit(&mut self, row: Vec<Packed>, stats: &mut Stats) {
        stats.late_inputs += self.lacking().len() as u64;
        self.seats.iter_mut().for_each(|seat| drop(seat.given.remove(&self.settled)));
        self.log.push_row(row);
        self.settled = self.settled + 1;
        self.log.keep(self.settled - HISTORY_FRAMES, self.settled);
    }
}
