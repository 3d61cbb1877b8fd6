//! What peers must have in common.

use std::fmt::Debug;
use std::ops::RangeInclusive;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::limits::CHECKPOINT_INTERVAL;
use crate::{Digest, Error, Frame, MAX_PLAYERS, PeerId, Players, Simulation};

/// With the rest of the terms, it must fit in a datagram.
const MAX_VERSION_BYTES: u128 = 256;

/// How a match is played. All who take part must have the same, but for `input_delay` and `nonce`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Settings {
    /// How many seats there are, from 2 to 8.
    pub players: u8,
    /// An input applies this many frames after it is taken: 0 to 6, by default 2. A delay of 6 with
    /// a window of 2 suits slow devices. Each player has its own, and may
    /// [change](crate::Session::set_input_delay) it.
    pub input_delay: u32,
    /// How many frames may be predicted: 0 to 60, by default 8. With 0 it is plain lockstep.
    pub rollback_window: u32,
    /// States are compared at each multiple of this, and of 120: 1 to 600, by default 120.
    pub checksum_interval: u32,
    /// The match ends after this many frames, if the simulation has not ended it. By default never.
    pub frames: Option<u32>,
    /// A player who is silent for this long is dropped: 0.1 s to a minute, by default 2 s.
    pub timeout: Duration,
    /// A peer that cannot start, play on or catch up for this long gives up. At least twice the
    /// time-out, and by default 30 s.
    pub patience: Duration,
    /// Between peers, by default only a quorum plays on when the network splits, so there is one
    /// history. That is a majority of the machines or, of two equal halves, the one with the lowest id.
    ///
    /// Without it, whoever is left plays on, and frames settle sooner. A split then gives each side
    /// its own history, and the last frames that a dropped player settled may not count.
    pub needs_majority: bool,
    /// Datagrams with another are ignored. Change it for each match between the same addresses.
    pub match_id: u32,
    /// The time that a frame stands for: 1 to 100 ms, by default a sixtieth of a second. A host keeps
    /// to it, and no peer can hurry another past it.
    #[serde(default = "default::frame_time")]
    pub frame_time: Duration,
    /// A match waits this long for all its players, and then starts as soon as
    /// [`min_players`](Self::min_players) are there. The others may join later. By default 10 s.
    #[serde(default = "default::start_within")]
    pub start_within: Duration,
    /// How many players a match needs to start. By default a host needs one, and peers need more
    /// than half of the machines.
    ///
    /// If peers need fewer, they first listen for a running match, for at least half the time-out. Two
    /// groups that cannot hear each other may each start one. When they meet, the smaller ends with
    /// [`Error::Rival`].
    #[serde(default)]
    pub min_players: Option<u8>,
    /// A host's deadline for an input is this many frames after it is due: 0 to 60, by default 8.
    /// The wait is only spent on inputs that are late.
    #[serde(default = "default::grace_frames")]
    pub grace_frames: u32,
    /// By player, the lowest player on the same machine, which gives that machine its id. By default
    /// each has its own. Players on one machine have one session, and come and go together.
    #[serde(default = "default::machines")]
    pub machines: [PeerId; MAX_PLAYERS as usize],
    /// Tells this process from an earlier one in its place, so it must differ after each restart. By
    /// default the system draws it at random.
    #[serde(skip)]
    pub nonce: Option<u32>,
}

/// These also fill in settings that were stored without them.
mod default {
    use super::*;

    pub(super) fn frame_time() -> Duration {
        Duration::from_nanos(16_666_667)
    }

    pub(super) fn start_within() -> Duration {
        Duration::from_secs(10)
    }

    pub(super) fn grace_frames() -> u32 {
        8
    }

    pub(super) fn machines() -> [PeerId; MAX_PLAYERS as usize] {
        std::array::from_fn(|player| PeerId(player as u8))
    }
}

impl Settings {
    /// The defaults, for this many players.
    pub fn new(players: u8) -> Self {
        Self {
            players,
            input_delay: 2,
            rollback_window: 8,
            checksum_interval: 120,
            frames: None,
            timeout: Duration::from_secs(2),
            patience: Duration::from_secs(30),
            needs_majority: true,
            match_id: 0,
            frame_time: default::frame_time(),
            start_within: default::start_within(),
            min_players: None,
            grace_frames: default::grace_frames(),
            machines: default::machines(),
            nonce: None,
        }
    }

    /// Sets [`frames`](Self::frames).
    pub fn with_frames(self, frames: u32) -> Self {
        Self { frames: Some(frames), ..self }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let timeout_ms = self.timeout.as_millis();
        within("players", self.players, 2..=MAX_PLAYERS.into())?;
        check_input_delay(self.input_delay)?;
        within("rollback_window", self.rollback_window, 0..=60)?;
        within("checksum_interval", self.checksum_interval, 1..=600)?;
        within("timeout, in milliseconds,", timeout_ms, 100..=60_000)?;
        let patience_ms = self.patience.as_millis();
        within("patience, in milliseconds,", patience_ms, 2 * timeout_ms..=86_400_000)?;
        within("frame_time, in microseconds,", self.frame_time.as_micros(), 1000..=100_000)?;
        within("min_players", self.min_players.unwrap_or(1), 1..=self.players.into())?;
        within("grace_frames", self.grace_frames, 0..=60)?;
        for player in Players::all(self.players).iter() {
            let machine = self.machine_of(player);
            if machine > player || self.machine_of(machine) != machine {
                return Err(Error::NotAMachine(machine));
            }
        }
        Ok(())
    }

    pub(crate) fn machine_of(&self, player: PeerId) -> PeerId {
        self.machines[player.index()]
    }

    pub(crate) fn check_machine(&self, id: PeerId) -> Result<(), Error> {
        within("a player's id", id.0, 0..=u128::from(self.players - 1))?;
        if self.machine_of(id) == id { Ok(()) } else { Err(Error::NotAMachine(id)) }
    }

    pub(crate) fn all_machines(&self) -> Players {
        Players::all(self.players).that(|player| self.machine_of(player) == player)
    }

    pub(crate) fn players_on(&self, machines: impl Into<Players>) -> Players {
        let machines = machines.into();
        Players::all(self.players).that(|player| machines.contains(self.machine_of(player)))
    }

    /// Whether a match may start, with these machines there after this long. `by_default` says if
    /// they are enough where [`min_players`](Self::min_players) does not.
    pub(crate) fn may_start(&self, there: Players, waited: Duration, by_default: bool) -> bool {
        let players = self.players_on(there).len();
        let are_enough = self.min_players.map_or(by_default, |least| players >= least.into());
        there == self.all_machines()
            || (are_enough && waited >= self.start_within.min(self.patience))
    }

    /// The first frame after this one whose state is compared, unless the match ends sooner.
    pub(crate) fn next_checksum(&self, frame: Frame) -> Frame {
        let next = |interval| frame - frame.0 % interval + interval;
        next(self.checksum_interval).min(next(CHECKPOINT_INTERVAL))
    }

    pub(crate) fn timeout_frames(&self) -> u32 {
        self.timeout.div_duration_f64(self.frame_time).round() as u32
    }
}

pub(crate) fn check_input_delay(frames: u32) -> Result<(), Error> {
    within("input_delay", frames, 0..=6)
}

/// All that is compared before frame 0.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Terms {
    pub(crate) settings: Settings,
    pub(crate) version: String,
    pub(crate) start: Digest,
}

impl Terms {
    /// For a simulation in its starting state.
    pub(crate) fn new(settings: Settings, simulation: &impl Simulation) -> Result<Self, Error> {
        let version = simulation.version();
        settings.check()?;
        within("the version's length", version.len() as u64, 0..=MAX_VERSION_BYTES)?;
        let start = simulation.hash(&simulation.save()).map_err(Error::simulation)?;
        Ok(Self { settings, version, start })
    }

    /// Names the first difference.
    pub(crate) fn compare(&self, peer: PeerId, other: &Self) -> Result<(), Error> {
        let differs = self.fields().into_iter().zip(other.fields()).find(|(a, b)| a != b);
        differs.map_or(Ok(()), |((what, ours), (_, theirs))| {
            Err(Error::Mismatch { peer, what, ours, theirs })
        })
    }

    fn fields(&self) -> [(&'static str, String); 14] {
        let Self { settings, version, start } = self;
        let fields: [(_, &dyn Debug); 14] = [
            ("version", version),
            ("players", &settings.players),
            ("rollback_window", &settings.rollback_window),
            ("checksum_interval", &settings.checksum_interval),
            ("frames", &settings.frames),
            ("timeout", &settings.timeout),
            ("patience", &settings.patience),
            ("needs_majority", &settings.needs_majority),
            ("frame_time", &settings.frame_time),
            ("start_within", &settings.start_within),
            ("min_players", &settings.min_players),
            ("grace_frames", &settings.grace_frames),
            ("machines", &settings.machines),
            ("starting state", start),
        ];
        fields.map(|(name, value)| (name, format!("{value:?}")))
    }
}

pub(crate) fn within(
    name: &'static str,
    value: impl Into<u128>,
    range: RangeInclusive<u128>,
) -> Result<(), Error> {
    let value = value.into();
    if range.contains(&value) { Ok(()) } else { Err(Error::OutOfRange { name, value, range }) }
}
