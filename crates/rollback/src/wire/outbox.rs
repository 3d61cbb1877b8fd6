//! Packs a tick's messages into as few datagrams as hold them.

use std::collections::BTreeMap;

use super::{Datagram, MAX_DATAGRAM_BYTES, Message, header, to_bytes};
use crate::{Frame, PeerId};

/// What a message's list may take, to leave room for the header and the message's other fields.
const MAX_RUN_BYTES: usize = 1100;

/// The kinds of request that are answered at once.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reply {
    Started,
    Roster,
    Offers,
    Chunks,
    Rows,
}

pub(crate) struct Outbox {
    header: Vec<u8>,
    datagrams: BTreeMap<PeerId, Vec<Vec<u8>>>,
    replies: BTreeMap<(PeerId, Reply), u8>,
}

impl Outbox {
    pub(crate) fn new(match_id: u32) -> Self {
        Self { header: header(match_id), datagrams: BTreeMap::new(), replies: BTreeMap::new() }
    }

    /// Rations answers, so that no flood of requests can fill the outbox.
    pub(crate) fn may_reply(&mut self, to: PeerId, kind: Reply) -> bool {
        // Requests for chunks each ask for something else, and jitter bunches them up.
        let most = if kind == Reply::Chunks { 3 } else { 1 };
        let given = self.replies.entry((to, kind)).or_default();
        *given = given.saturating_add(1);
        *given <= most
    }

    pub(crate) fn send(&mut self, to: PeerId, message: &Message) {
        let bytes = to_bytes(message).expect("a message holds only plain data");
        debug_assert!(self.header.len() + bytes.len() <= MAX_DATAGRAM_BYTES);
        let datagrams = self.datagrams.entry(to).or_default();
        match datagrams.last_mut().filter(|open| open.len() + bytes.len() <= MAX_DATAGRAM_BYTES) {
            Some(open) => open.extend(bytes),
            None => datagrams.push([&self.header[..], &bytes].concat()),
        }
    }

    pub(crate) fn flush(&mut self) -> Vec<Datagram> {
        self.replies.clear();
        let addressed = std::mem::take(&mut self.datagrams).into_iter();
        addressed
            .flat_map(|(to, all)| all.into_iter().map(move |bytes| Datagram { to, bytes }))
            .collect()
    }
}

/// Splits items into runs that each fit in a message. If the items are those of consecutive frames
/// from `first`, each run comes with its own first frame.
pub(crate) fn runs<T>(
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
