//! `cargo xtask race --record`, and `cargo xtask replay`.

use std::process::Command;

use serde_cbor::Value as Cbor;
use tempfile::TempDir;

use crate::{json, outcome, xtask};

const NAME: &str = "<script>alert(1)</script>";

/// A folder with `a.race`: 90 frames of two cars called [`NAME`].
struct Recorded {
    folder: TempDir,
    exact_hash: serde_json::Value,
}

impl Recorded {
    fn new() -> Self {
        let mut recorded = Self { folder: tempfile::tempdir().unwrap(), exact_hash: ().into() };
        let [car, file] = ["car.json", "a.race"].map(|name| recorded.path(name));
        let light = include_str!("../../../fixtures/cars/light.json");
        std::fs::write(&car, light.replacen("light", NAME, 1)).unwrap();
        let track = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/tracks/example.gltf");
        let race =
            ["race", track, "--cars", "2", "--frames", "90", "--fleet", &car, "--record", &file];
        recorded.exact_hash = json(&race, &[])["exact_hash"].take();
        recorded
    }

    fn path(&self, name: &str) -> String {
        self.folder.path().join(name).to_str().unwrap().into()
    }

    fn replay_after(&self, edit: impl FnOnce(Vec<u8>) -> Vec<u8>) -> Result<String, String> {
        let edited = self.path("b.race");
        std::fs::write(&edited, edit(std::fs::read(self.path("a.race")).unwrap())).unwrap();
        xtask(&["replay", &edited])
    }

    fn page(&self) -> String {
        xtask(&["replay", &self.path("a.race"), "--html", &self.path("a.html")]).unwrap();
        std::fs::read_to_string(self.path("a.html")).unwrap()
    }
}

fn field<'a>(map: &'a mut Cbor, name: &str) -> &'a mut Cbor {
    let Cbor::Map(map) = map else { panic!("{name} is not in a map") };
    map.get_mut(&Cbor::Text(name.into())).unwrap()
}

#[test]
fn a_recorded_race_verifies_and_leaves_no_other_file() {
    let recorded = Recorded::new();
    let report = json(&["replay", &recorded.path("a.race")], &["standings/1/place"]);
    assert_eq!((&report["verified"], &report["frames"]), (&true.into(), &90.into()));
    assert_eq!(report["exact_hash"], recorded.exact_hash);
    assert_eq!(recorded.folder.path().read_dir().unwrap().count(), 2);
}

#[test]
fn a_command_that_fails_leaves_the_old_recording_whole() {
    let recorded = Recorded::new();
    let file = recorded.path("a.race");
    let before = std::fs::read(&file).unwrap();
    xtask(&["race", "oval", "--scale", "0.15", "--record", &file]).unwrap_err();
    assert!(xtask(&["replay", &file, "--html", &file]).unwrap_err().contains("two jobs"));
    assert!(
        xtask(&["race", "oval", "--record", &file, "--save", &file])
            .unwrap_err()
            .contains("two jobs")
    );
    assert!(std::fs::read(&file).unwrap() == before);
    assert_eq!(recorded.folder.path().read_dir().unwrap().count(), 2);
}

#[test]
fn an_added_input_or_a_cut_file_is_named() {
    let recorded = Recorded::new();
    let with_a_brake = |bytes: Vec<u8>| {
        let mut file = serde_cbor::from_slice(&bytes).unwrap();
        let inputs =
            serde_json::json!([{ "frame": 40, "slot": 1, "events": [{ "Skill": "brake" }] }]);
        *field(field(&mut file, "race"), "inputs") = serde_cbor::value::to_value(inputs).unwrap();
        serde_cbor::to_vec(&file).unwrap()
    };
    let error = recorded.replay_after(with_a_brake).unwrap_err();
    assert!(error.contains("the hash first differs at frame 41"), "{error}");
    let error = recorded.replay_after(|bytes| bytes[..5000].into()).unwrap_err();
    assert!(error.contains("b.race: the recording is cut short: it ends after 5000 bytes"));
}

#[test]
fn a_name_adds_no_element_to_the_page() {
    let page = Recorded::new().page();
    assert!(page.contains("alert(1)") && page.contains("default-src 'none'"));
    assert_eq!([page.matches("<script").count(), page.matches("</script").count()], [2, 2]);
}

/// Works the controls, and writes down what the page shows after each.
const VISITOR: &str = r#"<script>
const seen = [];
const work = (control, event, value) => {
  control.value = value;
  control.dispatchEvent(new Event(event));
  seen.push(`${ui.play.textContent} ${ui.clock.textContent} ${document.querySelectorAll(".followed").length}`);
};
work(ui.scrub, "input", 60);
work(ui.follow, "change", 1);
work(ui.play, "click");
work(ui.play, "click");
document.title = seen.join("; ");
</script></body>"#;

#[test]
#[ignore = "it needs Chromium"]
fn in_a_browser_the_controls_work_and_a_name_is_text() {
    let recorded = Recorded::new();
    std::fs::write(recorded.path("b.html"), recorded.page().replace("</body>", VISITOR)).unwrap();
    let mut chromium = Command::new(std::env::var_os("CHROMIUM").unwrap_or("chromium".into()));
    chromium.args(["--headless", "--no-sandbox", "--disable-background-networking", "--dump-dom"]);
    chromium.arg(format!("--user-data-dir={}", recorded.path("profile")));
    let shown = outcome(chromium.arg(recorded.path("b.html"))).unwrap();

    let steps = [("Play", 0), ("Play", 1), ("Pause", 1), ("Play", 1)];
    let steps = steps.map(|(button, followed)| format!("{button} 1.00 s, frame 60 {followed}"));
    assert!(shown.contains(&format!("<title>{}</title>", steps.join("; "))));
    assert!(shown.contains("<td>&lt;script&gt;alert(1)&lt;/script&gt; (1)</td>"));
    assert!(shown.contains(">Verified: "));
}
