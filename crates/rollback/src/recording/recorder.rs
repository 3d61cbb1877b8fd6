//! Turns frames into records as they settle.

use super::framing;
use super::v1::{Input, Record};
use crate::input::{InputLog, Packed};
use crate::ledger::Ledger;
use crate::settings::Terms;
use crate::timeline::Timeline;
use crate::{Digest, Error, Event, Frame, Settled, Simulation, Tick};

/// A state is written at each multiple of this, so a seek replays at most ten seconds.
const STATE_INTERVAL: u32 = 600;

#[derive(Default)]
pub(crate) enum Recorder {
    #[default]
    Off,
    /// With the frame and the hash that its records have led to, once it has any.
    On(Option<(Frame, Digest)>),
    Finished,
}

impl Recorder {
    pub(crate) fn start<S: Simulation>(&mut self, terms: &Terms, tick: &mut Tick<S>) {
        if let Self::Off = self {
            *self = Self::On(None);
            let header = Record::Header {
                players: terms.settings.players,
                frame_time_ns: terms.settings.frame_time.as_nanos() as u64,
                simulation_version: terms.version.clone(),
            };
            framing::write_preamble(&mut tick.recording);
            framing::write(&mut tick.recording, &header);
        }
    }

    /// Writes the last settled state, if one is due or the records do not lead to it.
    pub(crate) fn before_frame<S: Simulation>(
        &mut self,
        timeline: &Timeline<S>,
        ledger: &Ledger<S>,
        tick: &mut Tick<S>,
    ) -> Result<(), Error> {
        let frame = timeline.settled();
        let (Self::On(reached), Some(hash)) = (self, ledger.hash(frame)) else { return Ok(()) };
        if let Some((from, _)) = reached.filter(|&(from, _)| from < frame) {
            tick.events.push(Event::RecordingGap { from, until: frame });
        }
        if reached.replace((frame, hash)) != Some((frame, hash))
            || frame.0.is_multiple_of(STATE_INTERVAL)
        {
            let bytes = timeline.simulation().encode(&timeline.base().state);
            let bytes = bytes.map_err(Error::simulation)?;
            framing::write(
                &mut tick.recording,
                &Record::State { frame: frame.0, hash: hash.0, bytes },
            );
        }
        Ok(())
    }

    pub(crate) fn frame<S: Simulation>(
        &mut self,
        log: &InputLog,
        settled: &Settled<S>,
        tick: &mut Tick<S>,
    ) {
        let Self::On(reached) = self else { return };
        let Settled { frame, hash, .. } = *settled;
        let inputs = log.row(frame).into_iter().flatten().map(|input| match input {
            Packed::Absent => Input::Absent,
            Packed::Idle => Input::Default,
            Packed::Bytes(bytes) => Input::Bytes(bytes),
        });
        let record = Record::Frame { frame: frame.0, inputs: inputs.collect(), hash: hash.0 };
        framing::write(&mut tick.recording, &record);
        *reached = Some((frame + 1, hash));
    }

    /// Call it when the last settled state is the agreed end.
    pub(crate) fn finish<S: Simulation>(
        &mut self,
        timeline: &Timeline<S>,
        ledger: &Ledger<S>,
        tick: &mut Tick<S>,
    ) -> Result<(), Error> {
        // A peer that went wrong may have recorded past the end. Its recording just stops.
        if matches!(*self, Self::On(reached) if reached.is_none_or(|(at, _)| at <= timeline.settled()))
        {
            self.before_frame(timeline, ledger, tick)?;
            framing::write(&mut tick.recording, &Record::End { frame: timeline.settled().0 });
            *self = Self::Finished;
        }
        Ok(())
    }
}
