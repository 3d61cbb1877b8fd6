//! A settled state that others can catch up from.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Digest, Error, Frame, Simulation};

/// Names a checkpoint. Peers that agree on its frame and hash may still encode it differently.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Offer {
    pub(crate) frame: Frame,
    /// Of the state, by [`Simulation::hash`].
    pub(crate) hash: Digest,
    /// In this source's encoding.
    pub(crate) bytes: u64,
    /// Of those bytes.
    pub(crate) digest: Digest,
}

impl Offer {
    /// Says why some bytes are not the ones that it names.
    pub(crate) fn check(&self, bytes: &[u8]) -> Result<(), String> {
        if bytes.len() as u64 != self.bytes {
            Err(format!("it has {} bytes, and not {}", bytes.len(), self.bytes))
        } else if Digest::of(bytes) != self.digest {
            Err("its digest is not the one that its source named".into())
        } else {
            Ok(())
        }
    }
}

/// It is encoded only if someone asks.
pub(crate) struct Checkpoint<S: Simulation> {
    pub(crate) frame: Frame,
    hash: Digest,
    state: Arc<S::State>,
    encoded: Option<(Offer, Arc<[u8]>)>,
}

impl<S: Simulation> Checkpoint<S> {
    pub(crate) fn new(frame: Frame, hash: Digest, state: Arc<S::State>) -> Self {
        Self { frame, hash, state, encoded: None }
    }

    pub(crate) fn encoded(&mut self, simulation: &S) -> Result<&(Offer, Arc<[u8]>), Error> {
        let encoded = match self.encoded.take() {
            Some(encoded) => encoded,
            None => {
                let state = simulation.encode(&self.state).map_err(Error::simulation)?;
                let (bytes, digest) = (state.len() as u64, Digest::of(&state));
                (Offer { frame: self.frame, hash: self.hash, bytes, digest }, state.into())
            }
        };
        Ok(self.encoded.insert(encoded))
    }
}
