//! A player's input, as a list of words.

use race::{Input, InputEvent, Skill};
use serde::de::IntoDeserializer;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use wasm_bindgen::prelude::*;

use crate::boundary::{Result, read, refusal, unconverted, write};

const LEAVE: &str = "leave";
/// In a session. Each takes two bytes, and their count one.
const MAX_WORDS: usize = (rollback::MAX_INPUT_BYTES - 1) / 2;

unconverted!(JsInput: "Input", JsInputs: "readonly Input[]");

#[wasm_bindgen(typescript_custom_section)]
const NAMES: &str = r#"
/** All that one player does in one frame, in order. `"leave"` quits the race. */
export type Input = readonly (Skill | "leave")[];
"#;

struct Word(InputEvent);

impl Serialize for Word {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            InputEvent::Skill(skill) => skill.serialize(serializer),
            _ => LEAVE.serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Word {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match String::deserialize(deserializer)?.as_str() {
            LEAVE => Ok(Self(InputEvent::Leave)),
            skill => Skill::deserialize(skill.into_deserializer()).map(InputEvent::Skill).map(Self),
        }
    }
}

pub(crate) fn read_input(input: JsValue) -> Result<Input> {
    match read::<Vec<_>>("input", input)? {
        words if words.len() <= MAX_WORDS => Ok(input_of(words)),
        words => Err(refusal(
            "input",
            format_args!("it has {} words, and the limit is {MAX_WORDS}", words.len()),
        )),
    }
}

pub(super) fn read_inputs(inputs: Option<JsInputs>) -> Result<Vec<Input>> {
    let inputs: Option<Vec<_>> = read("inputs", inputs)?;
    Ok(inputs.into_iter().flatten().map(input_of).collect())
}

pub(crate) fn write_input<T: JsCast>(input: &Input) -> Result<T> {
    write(&words_of(input))
}

pub(super) fn write_inputs(inputs: &[Input]) -> Result<JsInputs> {
    write(&Vec::from_iter(inputs.iter().map(words_of)))
}

fn input_of(words: Vec<Word>) -> Input {
    let mut input = Input::default();
    input.events.extend(words.into_iter().map(|Word(event)| event));
    input
}

fn words_of(input: &Input) -> Vec<Word> {
    input.events.iter().copied().map(Word).collect()
}
