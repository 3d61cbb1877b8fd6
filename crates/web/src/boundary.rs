//! Values on their way in from JavaScript, and out.
//!
//! wasm-bindgen would take −1 or 1.5 for some other whole number, and a string for a list of zero bytes.
//! So arguments come in unconverted, under the names that TypeScript shows, and serde reads them.

use std::fmt::{self, Display};
use std::marker::PhantomData;
use std::time::Duration;

use js_sys::{ArrayBuffer, Uint8Array};
use serde::de::value::MapAccessDeserializer;
use serde::de::{DeserializeOwned, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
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

unconverted!(JsNumber: "number", JsText: "string", JsBytes: "Bytes", JsVec3: "Vec3");

/// An error names the argument, and the place in it.
pub(crate) fn read<T: DeserializeOwned>(name: &str, value: impl Into<JsValue>) -> Result<T> {
    let deserializer = serde_wasm_bindgen::Deserializer::from(value.into());
    serde_path_to_error::deserialize(deserializer).map_err(|error| {
        let path = error.path().to_string();
        let dot = if path.starts_with(['.', '[']) { "" } else { "." };
        let place = format!("{name}{dot}{}", path.trim_start_matches('.'));
        refusal(&place, message_of(&error.into_inner().into()))
    })
}

/// The same for what is read by its keys. A list would be taken for one of keys and values, and could throw.
pub(crate) fn object<T: DeserializeOwned>(name: &str, value: impl Into<JsValue>) -> Result<T> {
    match value.into() {
        list if list.is_array() => Err(refusal(name, "it is a list, and not an object")),
        value => read(name, value),
    }
}

/// Reads an object, which may have no field but those of `T`.
pub(crate) fn fields<T: Tsify + DeserializeOwned>(name: &str, value: Ts<T>) -> Result<T> {
    object(name, value).map(|Fields(fields)| fields)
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

/// A struct that is read key by key. Otherwise only its own fields are looked up, and
/// `deny_unknown_fields` never sees a key that is misspelt.
pub(crate) struct Fields<T>(pub(crate) T);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Fields<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(ByKey(PhantomData))
    }
}

struct ByKey<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for ByKey<T> {
    type Value = Fields<T>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Fields<T>, A::Error> {
        T::deserialize(MapAccessDeserializer::new(map)).map(Fields)
    }
}
