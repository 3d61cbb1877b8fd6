//! Values on their way in from JavaScript, and out.
//!
//! wasm-bindgen would take −1 or 1.5 for some other whole number, and a string for a list of zero bytes.
//! So arguments come in unconverted, under the names that TypeScript shows. Each is copied as JSON in one call,
//! which is caught, and serde then reads that strictly.

use std::fmt::Display;
use std::time::Duration;

use js_sys::{Array, ArrayBuffer, Uint8Array};
use physics_core::erased;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_path_to_error::Track;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

/// The error becomes an exception.
pub(crate) type Result<T, E = JsError> = std::result::Result<T, E>;

#[wasm_bindgen(typescript_custom_section)]
const ALIASES: &str = r#"
/** Any file or message. Node's `Buffer` is one. */
export type Bytes = Uint8Array | ArrayBuffer;
/** +Y is up. */
export type Vec3 = readonly [x: number, y: number, z: number];
/** Of unit length. */
export type Quat = readonly [x: number, y: number, z: number, w: number];
"#;

/// Declares arguments that are not yet converted, each with its type in TypeScript.
macro_rules! unconverted {
    ($($name:ident: $typescript:literal),* $(,)?) => {
        #[wasm_bindgen::prelude::wasm_bindgen]
        extern "C" {
            $(
                #[wasm_bindgen(typescript_type = $typescript)]
                pub type $name;
            )*
        }
    };
}
pub(crate) use unconverted;

unconverted!(JsNumber: "number",  JsBytes: "Bytes", JsVec3: "Vec3");

#[wasm_bindgen(module = "/src/boundary.js")]
extern "C" {
    #[wasm_bindgen(js_name = toJson, catch)]
    fn to_json(value: &JsValue) -> Result<String, JsValue>;

    #[wasm_bindgen(js_name = entriesOf, catch)]
    fn entries_of(value: &JsValue) -> Result<Array, JsValue>;
}

/// An error names the argument, and the place in it.
pub(crate) fn read<T: DeserializeOwned>(name: &str, value: impl Into<JsValue>) -> Result<T> {
    let json = to_json(&value.into()).map_err(|thrown| refusal(name, message_of(&thrown)))?;
    let (mut parser, mut track) = (serde_json::Deserializer::from_str(&json), Track::new());
    erased::deserialize(serde_path_to_error::Deserializer::new(&mut parser, &mut track))
        .map_err(|cause| misread(name, track, cause))
}

fn misread(name: &str, track: Track, cause: serde_json::Error) -> JsError {
    let (path, cause) = (track.path().to_string(), cause.to_string());
    let dot = if path.starts_with(['.', '[']) { "" } else { "." };
    // The caller never saw the JSON, so its place in that is of no use.
    let cause = match cause.rsplit_once(" at line ").map_or(&*cause, |(cause, _)| cause) {
        "trailing characters" => "it has too many items",
        "expected value" => "it is neither a name nor an object with one key",
        cause => cause,
    };
    refusal(&format!("{name}{dot}{}", path.trim_start_matches('.')), cause)
}

/// The keys and values of an object or a list that holds more than plain data.
pub(crate) fn entries(name: &str, value: &JsValue) -> Result<Vec<(String, JsValue)>> {
    if !value.is_object() {
        return Err(refusal(name, "it is not an object or a list"));
    }
    let pairs = entries_of(value).map_err(|thrown| refusal(name, message_of(&thrown)))?;
    pairs
        .iter()
        .map(Array::unchecked_from_js)
        .map(|pair| Ok((read(name, pair.get(0))?, pair.get(1))))
        .collect()
}

/// The same as [`read`], for the type that TypeScript was told of.
pub(crate) fn fields<T: Tsify + DeserializeOwned>(name: &str, value: Ts<T>) -> Result<T> {
    read(name, value)
}

/// The same for one that may be left out.
pub(crate) fn options<T: Tsify + DeserializeOwned + Default>(
    name: &str,
    value: Option<Ts<T>>,
) -> Result<T> {
    value.map_or_else(|| Ok(T::default()), |value| fields(name, value))
}

/// Copies bytes into the module, unless there are too many: its memory never shrinks.
pub(crate) fn bytes(name: &str, value: &JsValue, limit: usize) -> Result<Vec<u8>> {
    match view_of(name, value)? {
        view if view.length() as usize <= limit => Ok(view.to_vec()),
        view => Err(refusal(
            name,
            format_args!("it has {} bytes, and the limit is {limit}", view.length()),
        )),
    }
}

/// The same, but copies as many as it may.
pub(crate) fn bytes_up_to(name: &str, value: &JsValue, limit: usize) -> Result<Vec<u8>> {
    Ok(view_of(name, value)?.subarray(0, limit as u32).to_vec())
}

/// A saved state's wire form.
pub(crate) fn state(value: &JsValue) -> Result<Vec<u8>> {
    bytes("the state", value, snapshot::MAX_STATE_BYTES)
}

fn view_of(name: &str, value: &JsValue) -> Result<Uint8Array> {
    // A buffer that was transferred has no bytes, and throws if it is read.
    match (value.dyn_ref::<Uint8Array>(), value.dyn_ref::<ArrayBuffer>()) {
        (Some(view), _) if view.length() > 0 => Ok(view.clone()),
        (_, Some(buffer)) if buffer.byte_length() > 0 => Ok(Uint8Array::new(buffer)),
        (None, None) => Err(refusal(name, "it is not a Uint8Array or an ArrayBuffer")),
        _ => Ok(Uint8Array::new_with_length(0)),
    }
}

pub(crate) fn duration(name: &str, milliseconds: f64) -> Result<Duration> {
    Duration::try_from_secs_f64(milliseconds / 1e3)
        .map_err(|_| refusal(name, format_args!("{milliseconds} is not a time in milliseconds")))
}

pub(crate) fn refusal(name: &str, cause: impl Display) -> JsError {
    JsError::new(&format!("{name}: {cause}"))
}

/// What an exception says.
pub(crate) fn message_of(thrown: &JsValue) -> String {
    let message = thrown.dyn_ref::<js_sys::Error>().and_then(|error| error.message().as_string());
    message.or(thrown.as_string()).unwrap_or_else(|| "it threw something that is no Error".into())
}

/// Plain objects, arrays and numbers, which own no memory of the module's.
pub(crate) fn write<T: JsCast>(value: &(impl Serialize + ?Sized)) -> Result<T> {
    Ok(serde_wasm_bindgen::to_value(value)?.unchecked_into())
}

/// The same, as the type that was derived for it.
pub(crate) fn typed<T: Tsify + Serialize>(value: T) -> Result<Ts<T>> {
    write(&value).map(Ts::new_unchecked)
}

/// Replaces a default, if another value was given.
pub(crate) fn set<T>(field: &mut T, given: Option<T>) {
    given.into_iter().for_each(|given| *field = given);
}
