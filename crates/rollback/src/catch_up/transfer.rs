//! Large values in chunks. The receiver asks for those that it lacks, until it has them all.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use crate::wire::{Blob, Message, Outbox, Reply};
use crate::{Error, PeerId};

const CHUNK_BYTES: usize = 1136;
/// At 60 ticks a second, this is about 1 MB/s.
const CHUNKS_PER_REQUEST: usize = 16;
/// A chunk that has not come by then is asked for again.
const RETRY_AFTER: Duration = Duration::from_millis(200);
/// One requester gets another checkpoint, or a fresh allowance of chunks, no sooner than this.
const UPLOAD_INTERVAL_TICKS: u32 = 120;
/// An allowance is this many times the whole, which is ample for losses and for a long round trip.
const ALLOWED_COPIES: usize = 8;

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

    pub(crate) fn bytes_received(&self) -> usize {
        let bytes = |chunk: &Chunk| if let Chunk::Here(bytes) = chunk { bytes.len() } else { 0 };
        self.chunks.iter().map(bytes).sum()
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

/// Holds a blob for one requester, for as long as it is being fetched.
struct Upload {
    blob: Blob,
    bytes: Arc<[u8]>,
    chunks_left: usize,
    age_ticks: u32,
    idle_ticks: u32,
}

/// Each requester may fetch one checkpoint and one piece of evidence at a time.
#[derive(Default)]
pub(crate) struct Uploads(BTreeMap<(PeerId, bool), Upload>);

impl Uploads {
    pub(crate) fn tick(&mut self) {
        self.0.retain(|_, upload| {
            upload.age_ticks += 1;
            upload.idle_ticks += 1;
            upload.idle_ticks < UPLOAD_INTERVAL_TICKS
        });
    }

    /// Answers a request for chunks. `find` is called only if the requester may start on this blob.
    pub(crate) fn serve(
        &mut self,
        outbox: &mut Outbox,
        to: PeerId,
        blob: Blob,
        wanted: &[u16],
        find: impl FnOnce() -> Result<Option<Arc<[u8]>>, Error>,
    ) -> Result<(), Error> {
        if !outbox.may_reply(to, Reply::Chunks) {
            return Ok(());
        }
        let key = (to, matches!(blob, Blob::Evidence(_)));
        let fresh = match self.0.get(&key) {
            Some(running) if running.age_ticks < UPLOAD_INTERVAL_TICKS => None,
            Some(running) if running.blob == blob => Some(Arc::clone(&running.bytes)),
            _ => find()?,
        };
        if let Some(bytes) = fresh {
            let chunks_left = ALLOWED_COPIES * chunk_count(&bytes);
            self.0.insert(key, Upload { blob, bytes, chunks_left, age_ticks: 0, idle_ticks: 0 });
        }
        if let Some(upload) = self.0.get_mut(&key).filter(|running| running.blob == blob) {
            upload.send(outbox, to, wanted);
        }
        Ok(())
    }
}

impl Upload {
    fn send(&mut self, outbox: &mut Outbox, to: PeerId, wanted: &[u16]) {
        self.idle_ticks = 0;
        let Ok(count) = u16::try_from(chunk_count(&self.bytes)) else { return };
        let wanted = wanted.iter().filter(|&&index| index < count);
        for &index in wanted.take(CHUNKS_PER_REQUEST.min(self.chunks_left)) {
            let bytes =
                self.bytes.chunks(CHUNK_BYTES).nth(index.into()).unwrap_or_default().to_vec();
            outbox.send(to, &Message::Chunk { blob: self.blob, index, count, bytes });
            self.chunks_left -= 1;
        }
    }
}

fn chunk_count(bytes: &[u8]) -> usize {
    bytes.len().div_ceil(CHUNK_BYTES).max(1)
}
