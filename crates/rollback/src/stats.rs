use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::Datagram;

/// Counts since a session began.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Stats {
    /// How often a wrong prediction was corrected.
    pub rollbacks: u64,
    /// The frames that those simulated again.
    pub replayed_frames: u64,
    /// The most in one rollback.
    pub deepest_rollback: u32,
    /// Ticks in which play could not advance.
    pub waits: u64,
    /// Checksums on which peers differed.
    pub desyncs: u64,
    /// Inputs that missed a host's deadline: all of them at the host, and its own at a player.
    pub late_inputs: u64,
    /// In datagrams, without the transport's headers.
    pub bytes_sent: u64,
    /// The same, from known senders.
    pub bytes_received: u64,
    /// What was received and thrown away.
    pub ignored: Ignored,
    /// The most saved states held at once.
    pub most_states: usize,
    /// The most inputs held at once, of all players.
    pub most_inputs: usize,
    /// The most hashes held at once, with others' votes.
    pub most_hashes: usize,
}

impl Stats {
    pub(crate) fn note_sent(&mut self, datagrams: &[Datagram]) {
        self.bytes_sent += datagrams.iter().map(|sent| sent.bytes.len() as u64).sum::<u64>();
    }

    pub(crate) fn note_held(&mut self, states: usize, inputs: usize, hashes: usize) {
        self.most_states = self.most_states.max(states);
        self.most_inputs = self.most_inputs.max(inputs);
        self.most_hashes = self.most_hashes.max(hashes);
    }
}

/// Counts of what was received and thrown away.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Ignored {
    /// Datagrams from neither a player nor an admitted spectator.
    pub unknown_sender: u64,
    /// Datagrams of another match, or another version of the protocol.
    pub other_match: u64,
    /// Datagrams that failed their checksum, or their secret's authentication.
    pub damaged: u64,
    /// Authenticated datagrams that had come before, or are too old to tell.
    pub replayed: u64,
    /// Datagrams past what one sender may have handled in a tick.
    pub excess: u64,
    /// Datagrams that could not be read.
    pub malformed: u64,
    /// Messages about frames that no peer can have reached.
    pub far_future: u64,
}

/// How another player, or the host, is doing.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Connection {
    /// Smoothed, and right to within a tick.
    pub round_trip: Duration,
    /// Since its last datagram.
    pub silent_for: Duration,
    /// How far this peer runs ahead of it. Negative if behind.
    pub frames_ahead: f32,
}
