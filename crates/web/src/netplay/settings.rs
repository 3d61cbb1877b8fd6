//! What peers must have in common.

use rollback::{PeerId, Settings};
use serde::Deserialize;
use tsify::Tsify;

use crate::boundary::{Result, duration, refusal, set};

/// How a match is played. All who take part must have the same, but for `inputDelay` and `nonce`. The
/// defaults are those of `rollback::Settings` in Rust.
#[derive(Deserialize, Tsify)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct MatchSettings {
    /// How many seats there are, from 2 to 8.
    players: u8,
    /// An input applies this many frames after it is taken: 0 to 6, by default 2.
    #[tsify(optional)]
    input_delay: Option<u32>,
    /// How many frames may be predicted: 0 to 60, by default 8.
    #[tsify(optional)]
    rollback_window: Option<u32>,
    /// States are compared at each multiple of this, by default 120.
    #[tsify(optional)]
    checksum_interval: Option<u32>,
    /// The match ends after this many frames, if the game has not ended it.
    #[tsify(optional)]
    frames: Option<u32>,
    /// A player who is silent for this long is dropped. By default 2,000.
    #[tsify(optional)]
    timeout_ms: Option<f64>,
    /// A peer that cannot start, play on or catch up for this long gives up. By default 30,000.
    #[tsify(optional)]
    patience_ms: Option<f64>,
    /// Whether only a quorum of peers plays on when the network splits. By default so.
    #[tsify(optional)]
    needs_majority: Option<bool>,
    /// Datagrams with another are ignored.
    #[tsify(optional)]
    match_id: Option<u32>,
    /// The time that a frame stands for. By default a sixtieth of a second.
    #[tsify(optional)]
    frame_time_ms: Option<f64>,
    /// How long a match waits for all its players. By default 10,000.
    #[tsify(optional)]
    start_within_ms: Option<f64>,
    /// How many it needs after that. By default a host needs one, and peers a majority.
    #[tsify(optional)]
    min_players: Option<u8>,
    /// A host's deadline for an input is this many frames after it is due. By default 8.
    #[tsify(optional)]
    grace_frames: Option<u32>,
    /// By player, the lowest player on the same machine. By default each has its own.
    #[tsify(optional, type = "readonly number[]")]
    machines: Option<Vec<PeerId>>,
    /// Tells this page from an earlier one in its place. By default it is drawn at random.
    #[tsify(optional)]
    nonce: Option<u32>,
}

impl MatchSettings {
    pub(super) fn build(self) -> Result<Settings> {
        let time = |name, ms: Option<f64>| ms.map(|ms| duration(name, ms)).transpose();
        let mut settings = Settings::new(self.players);
        (settings.frames, settings.min_players, settings.nonce) =
            (self.frames, self.min_players, self.nonce);
        set(&mut settings.input_delay, self.input_delay);
        set(&mut settings.rollback_window, self.rollback_window);
        set(&mut settings.checksum_interval, self.checksum_interval);
        set(&mut settings.timeout, time("settings.timeoutMs", self.timeout_ms)?);
        set(&mut settings.patience, time("settings.patienceMs", self.patience_ms)?);
        set(&mut settings.needs_majority, self.needs_majority);
        set(&mut settings.match_id, self.match_id);
        set(&mut settings.frame_time, time("settings.frameTimeMs", self.frame_time_ms)?);
        set(&mut settings.start_within, time("settings.startWithinMs", self.start_within_ms)?);
        set(&mut settings.grace_frames, self.grace_frames);
        if let Some(machines) = self.machines {
            if machines.len() != usize::from(self.players) {
                return Err(refusal("settings.machines", "it needs one number for each player"));
            }
            settings.machines.iter_mut().zip(machines).for_each(|(own, given)| *own = given);
        }
        Ok(settings)
    }
}
