//! Recordings by hosts, players and spectators, whole and harmed.

use std::ops::Range;

use fastrand::Rng;
use rollback::*;

use crate::toy::*;

const PREAMBLE_BYTES: usize = 17;

/// A match in which player 2 leaves, and a spectator comes. All but a relay record it.
fn recorded(mode: Mode, frames: u32) -> Testbed<Toy> {
    let mut testbed = mode.testbed(Settings::new(3).with_frames(frames));
    testbed.record(PeerId(0)).unwrap();
    assert_eq!(testbed.record(PeerId::HOST).is_err(), mode == Mode::Relayed);
    testbed.run(frames / 4, script);
    testbed.record(PeerId(1)).unwrap();
    testbed.leave(PeerId(2));
    testbed.start(PeerId(3), Toy::default()).unwrap();
    testbed.record(PeerId(3)).unwrap();
    finish(&mut testbed, &[0, 1, 3]);
    testbed
}

fn file(frames: u32) -> Vec<u8> {
    recorded(Mode::Hosted, frames).log(PeerId::HOST).recording.clone()
}

/// Where each record is, with its length and its two checksums.
fn records(file: &[u8]) -> Vec<Range<usize>> {
    let record = |at: usize| {
        let length = u32::from_le_bytes(*file.get(at..)?.first_chunk()?);
        Some(at..at + 12 + length as usize)
    };
    std::iter::successors(record(PREAMBLE_BYTES), |last| record(last.end)).collect()
}

/// The place of a frame's record, after the header's and the states'.
fn record_of(file: &[u8], frame: usize) -> Range<usize> {
    records(file)[2 + frame + frame / 600].clone()
}

/// Changes a byte of a record, counted from its end, and gives the record the right checksum.
fn edit(file: &mut [u8], record: Range<usize>, from_end: usize) {
    let (bytes, checksum) = file[record.start + 8..record.end].split_last_chunk_mut().unwrap();
    bytes[bytes.len() - from_end] ^= 1;
    *checksum = crc32fast::hash(bytes).to_le_bytes();
}

fn verdict(file: &[u8]) -> String {
    let verified =
        MatchRecording::open(file).and_then(|recording| recording.verify(&mut Toy::default()));
    verified.map_or_else(|error| error.to_string(), |()| "sound".into())
}

#[test]
fn a_host_a_player_and_a_spectator_each_record_what_they_settled() {
    for mode in Mode::ALL {
        let testbed = recorded(mode, 1300);
        let logs = Vec::from_iter(testbed.logs().filter(|(_, log)| !log.recording.is_empty()));
        assert_eq!(logs.len(), if mode == Mode::Hosted { 4 } else { 3 });
        for (id, log) in logs {
            let recording = MatchRecording::open(&log.recording).unwrap();
            let Range { start, end } = recording.frames();
            assert_eq!((start == Frame(0), end), (id.0 == 0 || id.0 == HOST, Frame(1300)));
            assert_eq!(
                recording.end(),
                RecordingEnd::Finished(log.outcome.clone().unwrap().unwrap())
            );
            assert_eq!((recording.players(), recording.frame_time()), (3, at(1)));
            assert_eq!(verdict(&log.recording), "sound");
            for settled in log.settled.iter().filter(|settled| settled.frame >= start) {
                assert_eq!(
                    recording.inputs(settled.frame).unwrap(),
                    (settled.inputs.clone(), settled.present)
                );
            }
        }
    }
}

#[test]
fn a_seek_goes_either_way_from_the_nearest_state() {
    let testbed = recorded(Mode::Hosted, 1300);
    let log = testbed.log(PeerId::HOST);
    let recording = MatchRecording::open(&log.recording).unwrap();
    // It would go wrong if it played any of the frames before the second state.
    let mut toy = Toy::faulty(1..600);
    for frame in [1299, 600, 1200, 0, 1199] {
        recording.seek(&mut toy, Frame(frame)).unwrap();
        assert_eq!(
            recording.step(&mut toy, Frame(frame)).unwrap(),
            log.settled[frame as usize].output
        );
    }
    recording.seek(&mut toy, Frame(1300)).unwrap();
    let error = recording.seek(&mut toy, Frame(1301)).unwrap_err();
    assert_eq!(
        error.to_string(),
        "frame 1301 is outside the recording, which runs from 0 up to 1300"
    );
    assert!(matches!(recording.step(&mut toy, Frame(1300)), Err(RecordingError::Outside { .. })));
}

#[test]
fn one_changed_input_names_its_frame() {
    for frame in [2, 170, 599, 600, 699] {
        let mut file = file(700);
        let record = record_of(&file, frame);
        // Before the hash comes the last player's input, which is one byte once it has left.
        edit(&mut file, record.clone(), if frame < 175 { 33 } else { 34 });
        assert_eq!(
            verdict(&file),
            format!("frame {frame} is the first whose step differs from the recording")
        );

        file[record.start + 14] ^= 1;
        assert_eq!(
            verdict(&file),
            format!(
                "the recording is damaged at byte {}, where frame {frame} should be",
                record.start
            )
        );
    }
}

#[test]
fn a_changed_state_or_another_simulation_is_named() {
    let mut file = file(700);
    let recording = MatchRecording::open(&file).unwrap();
    let other = recording.verify(&mut Toy { version: "2", ..Toy::default() }).unwrap_err();
    assert_eq!(other.to_string(), r#"the recording is of version "", and the simulation of "2""#);
    assert!(matches!(
        recording.verify(&mut Toy::faulty(77..78)),
        Err(RecordingError::Differs { frame: Frame(77) })
    ));

    let state = records(&file)[602].clone();
    edit(&mut file, state, 1);
    assert_eq!(verdict(&file), "the recording's state of frame 600 is not the one that was played");
}

#[test]
fn a_file_cut_short_at_any_byte_opens_up_to_its_last_whole_frame_and_says_so() {
    let file = file(80);
    let ends = Vec::from_iter(records(&file).into_iter().map(|record| record.end));
    for length in 0..file.len() {
        let opened = MatchRecording::open(&file[..length]);
        let whole = ends.iter().filter(|&&end| end <= length).count();
        if whole < 2 {
            assert!(matches!(opened, Err(RecordingError::Empty)));
            continue;
        }
        let recording = opened.unwrap();
        assert_eq!(recording.frames(), Frame(0)..Frame(whole as u32 - 2));
        assert_eq!(
            recording.end(),
            RecordingEnd::CutShort { lost_bytes: length - ends[whole - 1] }
        );
        recording.verify(&mut Toy::default()).unwrap();

        // After a power cut, the rest may be there as zeros.
        let padded = [&file[..length], &[0; 4096]].concat();
        assert!(MatchRecording::open(&padded).unwrap().frames().end >= recording.frames().end);
    }
}

#[test]
fn a_gap_is_an_error() {
    let mut file = file(700);
    file.drain(record_of(&file, 690).start..record_of(&file, 699).end);
    assert_eq!(verdict(&file), "the recording lacks the frames from 690 up to 700");
    file.drain(record_of(&file, 100).start..record_of(&file, 103).start);
    assert_eq!(verdict(&file), "the recording lacks the frames from 100 up to 103");

    for mode in Mode::ALL {
        let mut testbed = mode.testbed(Settings::new(3).with_frames(900));
        testbed.record(PeerId(2)).unwrap();
        testbed.run(100, script);
        testbed.freeze(PeerId(2), 400);
        finish(&mut testbed, &[0, 1, 2]);
        let log = testbed.log(PeerId(2));
        let gap = log.events.iter().find(|event| matches!(event, Event::RecordingGap { .. }));
        let Some(&Event::RecordingGap { from, until }) = gap else { panic!("{:?}", log.events) };
        let message = format!("the recording lacks the frames from {} up to {}", from.0, until.0);
        assert_eq!(verdict(&log.recording), message);

        // What it has on either side can still be played.
        let (recording, mut toy) = (MatchRecording::open(&log.recording).unwrap(), Toy::default());
        assert!(
            [from, until, Frame(900)].iter().all(|&frame| recording.seek(&mut toy, frame).is_ok())
        );
        assert_eq!(recording.seek(&mut toy, until - 1).unwrap_err().to_string(), message);
    }
}

#[test]
fn other_files_and_later_versions_are_named() {
    assert_eq!(verdict(b"{\"format\": 1}"), "it is not a match recording");
    assert_eq!(
        verdict(b"backtrack-match\x02\0"),
        "the recording has format version 2, and this build reads version 1"
    );
}

#[test]
fn no_forged_record_causes_a_panic() {
    let (whole, mut random) = (file(40), Rng::with_seed(1));
    let records = records(&whole);
    let sound = (0..5000).filter(|_| {
        let (mut file, record) = (whole.clone(), random.choice(&records).unwrap().clone());
        let (bytes, checksum) = file[record.start + 8..record.end].split_last_chunk_mut().unwrap();
        let at = random.usize(..bytes.len());
        bytes[at] ^= random.u8(1..);
        *checksum = crc32fast::hash(bytes).to_le_bytes();
        verdict(&file) == "sound"
    });
    // Only a change to the header's frame time goes unnoticed.
    assert!(sound.count() < 100);
}

/// The bytes are spelled out from the manual, so that the format cannot change unnoticed.
#[test]
fn version_1_has_the_documented_layout() {
    let hash = |toy: &Toy| toy.hash(&toy.save()).unwrap().0;
    let (mut toy, mut file) = (Toy::default(), b"backtrack-match\x01\0".to_vec());
    let state = [&[1, 0][..], &hash(&toy), &[12], &[0; 12]].concat();
    toy.step_with_presence(&[vec![], vec![], vec![9]], Players::all(3) - PeerId(0)).unwrap();
    let frame = [&[2, 0, 3, 0, 1, 2, 2, 1, 9][..], &hash(&toy)].concat();
    for record in [&[0, 3, 251, 0xe8, 3, 0][..], &state, &frame, &[3, 1]] {
        for part in [&(record.len() as u32).to_le_bytes()[..], record] {
            file.extend(part.iter().chain(&crc32fast::hash(part).to_le_bytes()));
        }
    }
    let recording = MatchRecording::open(&file).unwrap();
    assert!(matches!(recording.end(), RecordingEnd::Finished(anchor) if anchor.frame == Frame(1)));
    assert_eq!((recording.frame_time().as_nanos(), verdict(&file)), (1000, "sound".into()));
}
