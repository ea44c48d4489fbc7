//! What a dataset says of its provider, and where that goes.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::{
    provider::{Provider, cycle},
    sources::{publish_scan, radar_fixture},
    support::Scratch,
};

impl Scratch {
    /// Of the newest dataset of the site `out`.
    fn published_provider(&self) -> Value {
        let url = self.json("out/catalogue.json")["datasets"][0]["url"].take();
        self.json(&format!("out/{}skybrick.json", url.as_str().unwrap()))["provider"].take()
    }

    /// Its pixels, and its notice of copyright.
    fn picture(&self, name: &str) -> (Vec<u8>, String) {
        let mut reader = png::Decoder::new(std::io::Cursor::new(self.read(name))).read_info().unwrap();
        let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
        reader.next_frame(&mut pixels).unwrap();
        let notices = reader.info().utf8_text.iter().filter(|chunk| chunk.keyword == "Copyright");
        (pixels, notices.map(|chunk| chunk.get_text().unwrap()).collect())
    }
}

#[test]
fn the_credit_outlasts_later_jobs_and_reaches_sites_and_pictures() {
    let (scratch, provider) = (Scratch::new(), Provider::new());
    let [_, later] = [0, 6].map(|step| provider.publish("ifs", cycle(1), step, None));
    provider.publish("gfs", cycle(1), 0, None);
    let job = format!("convert ifs -o ifs --steps 0,3 --run {}", cycle(1));
    scratch.fetch(&provider, &job).fails(1, &["3h-oper"]);
    let own = scratch.json("ifs/skybrick.json")["provider"].take();
    assert_eq!([&own["credit"], &own["planned_times"]], [&json!("© ECMWF, CC BY 4.0"), &json!(2)]);
    assert!(own["terms"].as_str().unwrap().contains("www.ecmwf.int") && own.get("stale_after").is_none());

    scratch.write("later.grib2", &provider.bucket().files[&later]);
    scratch.run("convert later.grib2 -o ifs --variables t").ok();
    let manifest = scratch.json("ifs/skybrick.json");
    assert_eq!((manifest["times"].as_array().unwrap().len(), &manifest["provider"]), (2, &own));
    scratch.run("site ifs -o out --no-poster").ok();
    assert_eq!(scratch.published_provider(), own);

    scratch.fetch(&provider, "convert gfs -o gfs --steps 0").ok();
    let layer = json!({"type": "slice", "variable": "t", "minus": "b"});
    scratch.write("scene.json", json!({"datasets": {"b": "gfs"}, "layers": [layer]}).to_string().as_bytes());
    let draw = || {
        scratch.run("render ifs --scene scene.json --size 400x80 -o both.png").ok();
        scratch.picture("both.png")
    };
    let (both, notice) = draw();
    assert!(notice.contains("www.ecmwf.int") && notice.contains("NOAA does not endorse"), "{notice}");
    scratch.edit_json("gfs/skybrick.json", |manifest| manifest["provider"] = Value::Null);
    let (one, notice) = draw();
    assert!(one != both && !notice.contains("NOAA"), "{notice}");
}

#[test]
fn what_is_followed_says_when_newer_data_are_due() {
    let (scratch, provider) = (Scratch::new(), Provider::new());
    scratch.write("late.json", br#"{"gfs": {"late_minutes": 100}, "nexrad": {"late_minutes": 20}}"#);
    let follow = |words| {
        scratch
            .fetch(&provider, &format!("follow {words} -o out --once --no-poster --sources late.json"))
            .ok();
        scratch.published_provider()
    };
    let before = Timestamp::now();
    publish_scan(&provider, 50, "_V06", radar_fixture("scan_120040.h5"));
    publish_scan(&provider, 5, "_V06", radar_fixture("scan_120540.h5"));
    let after = Timestamp::now();
    // The older scan comes last.
    let own = follow("nexrad:KTLX");
    let due: Timestamp = own["stale_after"].as_str().unwrap().parse().unwrap();
    let began = due - SignedDuration::from_mins(20 - 5);
    assert!((before.as_second()..=after.as_second()).contains(&began.as_second()), "{own}");
    assert!(own.get("planned_times").is_none());

    provider.publish("gfs", cycle(1), 0, None);
    let own = follow("gfs");
    let due = cycle(0) + SignedDuration::from_mins(100);
    assert_eq!([&own["stale_after"], &own["planned_times"]], [&json!(due.to_string()), &json!(17)]);
}
