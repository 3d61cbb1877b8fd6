//! A page that plays a recording. It holds all that it needs, and may load nothing.

mod plan;

use physics_core::{FRAMES_PER_SECOND, Vec3};
use race::{Mark, MarkKind, Race, Recording, RecordingError};
use serde_json::{Value, json};

/// The page for a recording of the race that begins as `start`, and that verification found this
/// fault in.
///
/// All that comes from the recording is data to the page's script, which sets it only as text.
pub fn page(recording: &Recording, start: &Race, fault: Option<&RecordingError>) -> String {
    let data = json!({
        "framesPerSecond": FRAMES_PER_SECOND,
        "fault": fault.map(ToString::to_string),
        "startsOnGrid": recording.starts_on_grid(),
        "plan": plan::of(start.track()),
        "frames": Vec::from_iter(recording.samples().iter().map(|sample| sample.frame)),
        "cars": Vec::from_iter((0..start.cars().len()).map(|slot| car(recording, start, slot))),
        "end": recording.end().map(|end| json!({ "frame": end.frame, "reason": end.reason.to_string() })),
    });
    // Marks may be many, and take far less memory as text than as values.
    let marks = recording.marks().iter().filter_map(|found| Some(mark(found, start)?.to_string()));
    // With no `<` in it, no name can end the element that holds the data.
    let data = format!("[{data},[{}]]", Vec::from_iter(marks).join(",")).replace('<', "\\u003c");
    let script = [
        include_str!("timeline.js"),
        include_str!("map.js"),
        include_str!("plot.js"),
        include_str!("page.js"),
    ]
    .concat();
    format!(
        include_str!("page.html"),
        style = include_str!("page.css"),
        data = data,
        script = script
    )
}

/// Each list is by sample. Lengths are in millimetres.
fn car(recording: &Recording, start: &Race, slot: usize) -> Value {
    let samples = || recording.samples().iter().map(|sample| sample.cars[slot]);
    let standing = recording.standings().iter().find(|standing| standing.slot == slot);
    let heading = |forward: Vec3| libm::atan2f(forward.x, -forward.z).to_degrees().round() as i32;
    json!({
        "name": start.cars().nth(slot).map(|car| car.spec().name()),
        "status": standing.map(|standing| standing.status),
        "finishedAt": standing.map(|standing| standing.finished_at),
        "x": Vec::from_iter(samples().map(|car| plan::millimetres(car.position)[0])),
        "z": Vec::from_iter(samples().map(|car| plan::millimetres(car.position)[1])),
        "heading": Vec::from_iter(samples().map(|car| heading(car.rotation * Vec3::NEG_Z))),
        "speed": Vec::from_iter(samples().map(|car| (car.speed_mps * 1e3).round() as i32)),
        "place": Vec::from_iter(samples().map(|car| car.place)),
        "laps": Vec::from_iter(samples().map(|car| car.laps)),
        "penalised": Vec::from_iter(samples().map(|car| u8::from(car.is_penalised))),
    })
}

fn mark(Mark { frame, position, kind, .. }: &Mark, race: &Race) -> Option<Value> {
    let (slot, entity, text) = match *kind {
        MarkKind::Hit { slot, speed_mps } => {
            (Some(slot), None, format!("is hit at {speed_mps:.1} m/s"))
        }
        MarkKind::PartBroke { slot, part } => (
            Some(slot),
            None,
            format!("loses its {}", race.cars().nth(slot)?.spec().parts().get(part)?.name()),
        ),
        MarkKind::EntityBroke { index } => (
            None,
            Some(index),
            format!("{} breaks", race.track().course().entities.get(index)?.name),
        ),
        _ => return None,
    };
    let is_break = !matches!(kind, MarkKind::Hit { .. });
    Some(json!({
        "frame": frame,
        "at": plan::millimetres(*position),
        "slot": slot,
        "entity": entity,
        "text": text,
        "isBreak": is_break,
    }))
}
