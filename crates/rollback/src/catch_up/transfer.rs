//! Large values in chunks. The receiver asks for those that it lacks, until it has them all.

use std::time::Duration;

use crate::PeerId;
use crate::wire::{Blob, Message, Outbox};

const CHUNK_BYTES: usize = 1150;
/// At 60 ticks a second, this is about 1 MB/s.
const CHUNKS_PER_REQUEST: usize = 16;
/// A chunk that has not come by then is asked for again.
const RETRY_AFTER: Duration = Duration::from_millis(200);

#[derive(Clone)]
enum Chunk {
    Missing { asked_at: Option<Duration> },
    Here(Vec<u8>),
}

pub(crate) struct Download {
    pub(crate) source: PeerId,
    blob: Blob,
    max_bytes: usize,
    /// One, until the first to arrive says how many there are.
    chunks: Vec<Chunk>,
    progress_at: Duration,
}

impl Download {
    pub(crate) fn new(source: PeerId, blob: Blob, max_bytes: usize, now: Duration) -> Self {
        let chunks = vec![Chunk::Missing { asked_at: None }];
        Self { source, blob, max_bytes, chunks, progress_at: now }
    }

    /// Takes a message, if it is one of this download's chunks.
    pub(crate) fn receive(&mut self, from: PeerId, message: &Message, now: Duration) {
        let Message::Chunk { blob, index, count, bytes } = message else { return };
        if (from, *blob) != (self.source, self.blob) {
            return;
        }
        if let [Chunk::Missing { .. }] = self.chunks[..] {
            // A longer one is cut short, and then fails its checks.
            let count = usize::from(*count).min(self.max_bytes.div_ceil(CHUNK_BYTES));
            self.chunks.resize(count.max(1), Chunk::Missing { asked_at: None });
        }
        if let Some(chunk @ Chunk::Missing { .. }) = self.chunks.get_mut(usize::from(*index)) {
            (*chunk, self.progress_at) = (Chunk::Here(bytes.clone()), now);
        }
    }

    pub(crate) fn ask(&mut self, outbox: &mut Outbox, now: Duration) {
        let due = self.chunks.iter_mut().zip(0..).filter_map(|(chunk, index)| match chunk {
            Chunk::Missing { asked_at } if asked_at.is_none_or(|at| now - at >= RETRY_AFTER) => {
                *asked_at = Some(now);
                Some(index)
            }
            _ => None,
        });
        let chunks: Vec<_> = due.take(CHUNKS_PER_REQUEST).collect();
        if !chunks.is_empty() {
            outbox.send(self.source, &Message::Fetch { blob: self.blob, chunks });
        }
    }

    pub(crate) fn idle_for(&self, now: Duration) -> Duration {
        now - self.progress_at
    }

    /// The whole, once it has come.
    pub(crate) fn bytes(&self) -> Option<Vec<u8>> {
        let parts = self.chunks.iter().map(|chunk| match chunk {
            Chunk::Here(bytes) => Some(&bytes[..]),
            Chunk::Missing { .. } => None,
        });
        Some(parts.collect::<Option<Vec<_>>>()?.concat())
    }
}

/// Answers a request for some chunks of `whole`.
pub(super) fn upload(outbox: &mut Outbox, to: PeerId, blob: Blob, whole: &[u8], wanted: &[u16]) {
    let Ok(count) = u16::try_from(whole.len().div_ceil(CHUNK_BYTES).max(1)) else { return };
    for &index in wanted.iter().take(CHUNKS_PER_REQUEST).filter(|&&index| index < count) {
        let bytes = whole.chunks(CHUNK_BYTES).nth(index.into()).unwrap_or_default().to_vec();
        outbox.send(to, &Message::Chunk { blob, index, count, bytes });
    }
}
