//! Turns predicted and cancelled outputs into sounds and effects that each start once.

use crate::Frame;

/// What to start and stop after a tick. It comes from [`Session::cues`](crate::Session::cues).
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cues<K> {
    /// These are new, each with the frame that gave it.
    pub start: Vec<(Frame, K)>,
    /// These were started on a wrong prediction, and did not happen after all.
    pub stop: Vec<(Frame, K)>,
}

impl<K: PartialEq> Cues<K> {
    /// A cue that was cancelled and comes again, even in another frame, is in neither list.
    pub(crate) fn net(
        predicted: impl Iterator<Item = (Frame, K)>,
        cancelled: impl Iterator<Item = (Frame, K)>,
    ) -> Self {
        let mut cues = Self { start: Vec::new(), stop: cancelled.collect() };
        for (frame, cue) in predicted {
            match cues.stop.iter().position(|(_, undone)| *undone == cue) {
                Some(at) => drop(cues.stop.remove(at)),
                None => cues.start.push((frame, cue)),
            }
        }
        cues
    }
}
