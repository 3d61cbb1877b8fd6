//! A simulated network.

use rollback::{Conditions, Datagram, MAX_DATAGRAM_BYTES, PeerId};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use super::peer::{JsDatagrams, JsPeerId};

use crate::boundary::{
    JsNumber, Result, bytes, duration, entries, fields, read, refusal, unconverted, write,
};

unconverted!(JsArrivals: "Arrival[]");

/// How bad a link is. What is left out is perfect.
#[derive(Deserialize, Tsify)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct LinkConditions {
    /// The mean time that a datagram takes, one way.
    #[tsify(optional)]
    latency_ms: Option<f64>,
    /// It takes up to this much more or less.
    #[tsify(optional)]
    jitter_ms: Option<f64>,
    /// The chance that it is lost, from 0 to 1.
    #[tsify(optional)]
    loss: Option<f64>,
}

/// A datagram that has come.
#[derive(Serialize, Tsify)]
struct Arrival {
    from: PeerId,
    #[tsify(type = "Uint8Array<ArrayBuffer>")]
    bytes: ByteBuf,
}

/// A simulated network between any peers. The same seed and calls give the same deliveries.
#[wasm_bindgen]
pub struct Link(rollback::Link);

#[wasm_bindgen]
impl Link {
    /// One with nothing in flight.
    #[wasm_bindgen(constructor)]
    pub fn new(conditions: Ts<LinkConditions>, seed: Option<JsNumber>) -> Result<Self> {
        Ok(Self(rollback::Link::new(
            build(conditions)?,
            read::<Option<u64>>("seed", seed)?.unwrap_or_default(),
        )))
    }

    /// They hold for what is sent from now on.
    #[wasm_bindgen(js_name = setConditions)]
    pub fn set_conditions(&mut self, conditions: Ts<LinkConditions>) -> Result<()> {
        self.0.conditions = build(conditions)?;
        Ok(())
    }

    /// Sends a tick's datagrams.
    pub fn send(
        &mut self,
        #[wasm_bindgen(js_name = nowMs)] now_ms: JsNumber,
        from: JsPeerId,
        datagrams: JsDatagrams,
    ) -> Result<()> {
        let datagrams = entries("datagrams", &datagrams)?
            .into_iter()
            .map(|(_, datagram)| read_datagram(&datagram));
        let datagrams: Vec<_> = datagrams.collect::<Result<_>>()?;
        self.0.send(duration("nowMs", read("nowMs", now_ms)?)?, read("from", from)?, datagrams);
        Ok(())
    }

    /// All that has reached a peer by now, in order.
    pub fn receive(
        &mut self,
        #[wasm_bindgen(js_name = nowMs)] now_ms: JsNumber,
        to: JsPeerId,
    ) -> Result<JsArrivals> {
        let (now, to) = (duration("nowMs", read("nowMs", now_ms)?)?, read("to", to)?);
        let arrivals = std::iter::from_fn(|| self.0.receive(now, to));
        write(&Vec::from_iter(arrivals.map(|(from, bytes)| Arrival { from, bytes: bytes.into() })))
    }
}

fn build(conditions: Ts<LinkConditions>) -> Result<Conditions> {
    let LinkConditions { latency_ms, jitter_ms, loss } = fields("conditions", conditions)?;
    let loss = loss.unwrap_or_default();
    if !(0.0..=1.0).contains(&loss) {
        return Err(refusal("conditions.loss", format_args!("{loss} is not a chance from 0 to 1")));
    }
    let latency = duration("conditions.latencyMs", latency_ms.unwrap_or_default())?;
    Ok(Conditions::new(
        latency,
        duration("conditions.jitterMs", jitter_ms.unwrap_or_default())?,
        loss,
    ))
}

fn read_datagram(datagram: &JsValue) -> Result<Datagram> {
    let fields = entries("datagram", datagram)?;
    let field = |name| {
        fields
            .iter()
            .find(|(key, _)| key == name)
            .map(|(_, value)| value.clone())
            .unwrap_or_default()
    };
    Ok(Datagram {
        to: read("datagram.to", field("to"))?,
        bytes: bytes("datagram.bytes", &field("bytes"), MAX_DATAGRAM_BYTES)?,
    })
}
