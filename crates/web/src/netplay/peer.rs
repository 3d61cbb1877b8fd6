//! What the sessions of a race and of a game share.

use std::cell::{Cell, RefCell, RefMut};
use std::time::Duration;

use js_sys::Function;
use rollback::{Frame, MAX_DATAGRAM_BYTES, PeerId, Secret, Session, Settings};
use wasm_bindgen::prelude::*;

use super::tick::{Datagram, Playable, write_tick};
use crate::boundary::{
    self, JsBytes, JsNumber, Result, duration, read, refusal, unconverted, write,
};

unconverted!(JsPeerId: "PeerId", JsDatagrams: "Datagram[]", JsPeerIds: "PeerId[]");

/// A session that JavaScript may call at any time, even from its callbacks.
pub(super) struct Peer<S: Playable> {
    /// None once it has left.
    session: RefCell<Option<Session<S>>>,
    frame_time: Duration,
    /// The tick in which the input's callback threw, for the next call to return.
    undelivered: Cell<Option<JsValue>>,
}

impl<S: Playable> Peer<S> {
    pub(super) fn new(
        simulation: S,
        settings: Settings,
        me: JsPeerId,
        secret: Option<JsBytes>,
    ) -> Result<Self> {
        let me = read("me", me)?;
        let session = match secret {
            Some(secret) => {
                let secret = boundary::bytes("secret", &secret, size_of::<Secret>())?.try_into();
                let secret = Secret(secret.map_err(|_| refusal("secret", "it needs 32 bytes"))?);
                Session::hosted(simulation, settings, me, &secret)?
            }
            None => Session::new(simulation, settings, me)?,
        };
        Ok(Self {
            session: Some(session).into(),
            frame_time: settings.frame_time,
            undelivered: None.into(),
        })
    }

    fn slot(&self) -> Result<RefMut<'_, Option<Session<S>>>> {
        self.session
            .try_borrow_mut()
            .map_err(|_| JsError::new("a session cannot be used from inside its own tick"))
    }

    pub(super) fn session(&self) -> Result<RefMut<'_, Session<S>>> {
        RefMut::filter_map(self.slot()?, Option::as_mut)
            .map_err(|_| JsError::new("the session has left its match"))
    }

    pub(super) fn receive(&self, from: JsPeerId, datagram: JsBytes) -> Result<()> {
        let from = read("from", from)?;
        // What a stranger sends must not throw. One that is too long is counted like any other that is malformed.
        let bytes = boundary::bytes_up_to("datagram", &datagram, MAX_DATAGRAM_BYTES + 1)?;
        self.session()?.receive(from, &bytes);
        Ok(())
    }

    pub(super) fn tick(&self, now_ms: JsNumber, input: &JsValue) -> Result<JsValue, JsValue> {
        let now = duration("nowMs", read("nowMs", now_ms)?)?;
        let input =
            input.dyn_ref::<Function>().ok_or_else(|| refusal("input", "it is not a function"))?;
        let mut session = self.session()?;
        if let Some(tick) = self.undelivered.take() {
            return Ok(tick);
        }
        let mut thrown = None;
        let ask = |player: PeerId, frame: Frame| -> Result<_, JsValue> {
            Ok(S::read_input(input.call2(
                &JsValue::UNDEFINED,
                &frame.0.into(),
                &player.0.into(),
            )?)?)
        };
        let tick = session.tick_shared(now, |player, frame| {
            ask(player, frame).map_err(|error| thrown = Some(error)).unwrap_or_default()
        });
        let tick = write_tick(&session, tick.map_err(JsError::from)?, self.frame_time)?;
        let Some(thrown) = thrown else { return Ok(tick) };
        self.undelivered.set(Some(tick));
        Err(thrown)
    }

    pub(super) fn leave(&self) -> Result<JsDatagrams> {
        let goodbyes = self.slot()?.take().into_iter().flat_map(Session::leave);
        write(&Vec::from_iter(goodbyes.map(Datagram::of)))
    }
}

/// Gives a class that wraps a [`Peer`] the methods that do not depend on its simulation. A class cannot be
/// generic.
macro_rules! session_methods {
    ($class:ident, input: $input:ident, tick: $tick:ident) => {
        const _: () = {
            use $crate::boundary::{JsBytes, JsNumber, Result, read, typed, write};
            use $crate::netplay::peer::{JsDatagrams, JsPeerId, JsPeerIds};
            use $crate::netplay::tick::Stats;

            #[wasm_bindgen]
            impl $class {
                /// Takes a datagram. Among peers, your transport vouches for who sent it. With a host, all are from
                /// `HOST`. What cannot be used is dropped.
                pub fn receive(&self, from: JsPeerId, datagram: JsBytes) -> Result<()> {
                    self.0.receive(from, datagram)
                }

                /// Does one frame's work: corrects wrong predictions, advances if it can, and settles. `nowMs` is from
                /// any steady clock.
                ///
                /// `input` is called for each frame that needs the input of a player on this machine: once in most
                /// ticks, but not while waiting. If it throws, that player is idle in that frame, `tick` throws the same,
                /// and the next call returns the tick that was held back. Any other error ends the match.
                pub fn tick(
                    &self,
                    #[wasm_bindgen(js_name = nowMs)] now_ms: JsNumber,
                    input: $input,
                ) -> Result<$tick, JsValue> {
                    self.0.tick(now_ms, &input).map(JsCast::unchecked_into)
                }

                /// Leaves the match. Send what this returns, and the others play on without a time-out.
                pub fn leave(&self) -> Result<JsDatagrams> {
                    self.0.leave()
                }

                /// Records from the next frame that settles. Each tick's `recording` then has bytes to append.
                pub fn record(&self) -> Result<()> {
                    self.0.session().map(|mut session| session.record())
                }

                /// For a player on this machine, from 0 to 6 frames.
                #[wasm_bindgen(js_name = setInputDelay)]
                pub fn set_input_delay(&self, player: JsPeerId, frames: JsNumber) -> Result<()> {
                    let (player, frames) = (read("player", player)?, read("frames", frames)?);
                    Ok(self.0.session()?.set_input_delay(player, frames)?)
                }

                /// The next frame to simulate.
                #[wasm_bindgen(getter, js_name = currentFrame)]
                pub fn current_frame(&self) -> Result<u32> {
                    Ok(self.0.session()?.current_frame().0)
                }

                /// The first frame that is not settled.
                #[wasm_bindgen(getter, js_name = settledFrame)]
                pub fn settled_frame(&self) -> Result<u32> {
                    Ok(self.0.session()?.settled_frame().0)
                }

                /// Those whose input counts.
                #[wasm_bindgen(js_name = playersPresent)]
                pub fn players_present(&self) -> Result<JsPeerIds> {
                    write(&Vec::from_iter(self.0.session()?.players_present()))
                }

                /// To another machine or the host, while both are playing.
                #[wasm_bindgen(js_name = roundTripMs)]
                pub fn round_trip_ms(&self, peer: JsPeerId) -> Result<Option<f64>> {
                    let peer = read("peer", peer)?;
                    Ok(self
                        .0
                        .session()?
                        .connection(peer)
                        .map(|path| path.round_trip.as_secs_f64() * 1e3))
                }

                /// Counts since it began.
                pub fn stats(&self) -> Result<tsify::Ts<Stats>> {
                    typed(Stats::of(self.0.session()?.stats()))
                }
            }
        };
    };
}
pub(super) use session_methods;
