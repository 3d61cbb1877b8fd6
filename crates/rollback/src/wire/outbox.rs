//! Packs a tick's messages into as few datagrams as hold them.

use std::collections::BTreeMap;

use super::{MAX_BODY_BYTES, Message};
use crate::input::{InputLog, Packed};
use crate::limits::MAX_OPEN_POLLS;
use crate::roster::Epoch;
use crate::{Digest, Frame, PeerId, codec};

/// What a message's list may take, to leave room for the header and the message's other fields.
const MAX_RUN_BYTES: usize = 1100;
/// Of one player, to one peer, in one tick. It is more than any window and delay can leave unsent.
const MAX_INPUTS_SENT: usize = 140;
/// To one peer in one tick: a second's worth, which is more than a round trip that can be played.
const MAX_ROWS_SENT: usize = 64;
/// A frame and a digest.
const CHECKSUM_BYTES: usize = 37;

/// The kinds of request that are answered at once.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reply {
    Started,
    Roster,
    Offers,
    Chunks,
    Rows,
}

#[derive(Default)]
pub(crate) struct Outbox {
    bodies: BTreeMap<PeerId, Vec<Vec<u8>>>,
    replies: BTreeMap<(PeerId, Reply), u8>,
}

impl Outbox {
    /// Rations answers, so that no flood of requests can fill the outbox.
    pub(crate) fn may_reply(&mut self, to: PeerId, kind: Reply) -> bool {
        // Requests for chunks each ask for something else, and jitter bunches them up.
        let most = if kind == Reply::Chunks { 3 } else { 1 };
        let given = self.replies.entry((to, kind)).or_default();
        *given = given.saturating_add(1);
        *given <= most
    }

    pub(crate) fn send(&mut self, to: PeerId, message: &Message) {
        let bytes = codec::plain_bytes(message);
        debug_assert!(bytes.len() <= MAX_BODY_BYTES);
        let bodies = self.bodies.entry(to).or_default();
        match bodies.last_mut().filter(|open| open.len() + bytes.len() <= MAX_BODY_BYTES) {
            Some(open) => open.extend(bytes),
            None => bodies.push(bytes),
        }
    }

    /// Sends a player's inputs from `first` on.
    pub(crate) fn send_inputs(
        &mut self,
        to: PeerId,
        epoch: Epoch,
        log: &InputLog,
        (player, first): (PeerId, Frame),
    ) {
        let owed = log.of(player).from(first).take(MAX_INPUTS_SENT).cloned();
        for (first, inputs) in runs(first, owed, Packed::wire_bytes) {
            self.send(to, &Message::Inputs { epoch, player, first, inputs });
        }
    }

    /// Sends the settled inputs from `next` on, or says that they are gone.
    pub(crate) fn send_rows(&mut self, to: PeerId, log: &InputLog, next: Frame, settled: Frame) {
        if next < log.first() {
            return self.send(to, &Message::Gone(next));
        } else if next >= settled {
            return self.send(to, &Message::Rows { first: next, rows: Vec::new(), settled });
        }
        let rows = next.until(settled).take(MAX_ROWS_SENT).map_while(|frame| log.row(frame));
        let row_bytes = |row: &Vec<Packed>| 1 + row.iter().map(Packed::wire_bytes).sum::<usize>();
        for (first, rows) in runs(next, rows, row_bytes) {
            self.send(to, &Message::Rows { first, rows, settled });
        }
    }

    /// Sends the first of some hashes, as [`Message::Votes`] or [`Message::Agreed`].
    pub(crate) fn send_checksums(
        &mut self,
        to: PeerId,
        message: fn(Vec<(Frame, Digest)>) -> Message,
        checksums: impl Iterator<Item = (Frame, Digest)>,
    ) {
        for (_, run) in runs(Frame(0), checksums.take(MAX_OPEN_POLLS), |_| CHECKSUM_BYTES) {
            self.send(to, &message(run));
        }
    }

    /// Each datagram's body, and who it is for.
    pub(crate) fn flush(&mut self) -> Vec<(PeerId, Vec<u8>)> {
        self.replies.clear();
        let addressed = std::mem::take(&mut self.bodies).into_iter();
        addressed.flat_map(|(to, all)| all.into_iter().map(move |body| (to, body))).collect()
    }
}

/// Splits items into runs that each fit in a message. If the items are those of consecutive frames
/// from `first`, each run comes with its own first frame.
fn runs<T>(
    first: Frame,
    items: impl Iterator<Item = T>,
    wire_bytes: impl Fn(&T) -> usize,
) -> Vec<(Frame, Vec<T>)> {
    let (mut runs, mut room): (Vec<(_, Vec<_>)>, _) = (Vec::new(), 0);
    for (frame, item) in first.until(Frame::NEVER).zip(items) {
        let bytes = wire_bytes(&item);
        match runs.last_mut().filter(|_| bytes <= room) {
            Some((_, run)) => run.push(item),
            None => {
                runs.push((frame, vec![item]));
                room = MAX_RUN_BYTES;
            }
        }
        room -= bytes;
    }
    runs
}
