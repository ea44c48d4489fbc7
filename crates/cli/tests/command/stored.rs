//! Datasets that releases have written, with the converter's own records, are read and added to.
//!
//! Each is of `first.nc` in `tests/fixtures/converted`, and is never written again.

use std::{fs, path::Path};

use crate::support::Scratch;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures/converted");
const VERSIONS: [&str; 2] = ["version-1", "version-2"];

impl Scratch {
    /// Copies one of those datasets to `out`, and the inputs beside it.
    pub fn copy_stored(&self, version: &str) {
        let root = Path::new(FIXTURES).join(version);
        for file in walkdir::WalkDir::new(&root).into_iter().flatten().filter(|it| it.file_type().is_file()) {
            let name = Path::new("out").join(file.path().strip_prefix(&root).unwrap());
            self.write(name.to_str().unwrap(), &fs::read(file.path()).unwrap());
        }
        for name in ["first.nc", "next.nc"] {
            self.write(name, &fs::read(Path::new(FIXTURES).join(name)).unwrap());
        }
    }

    /// Compares a variable of `out` with `formula` of the wind's speed, at those of its 6-hourly times.
    #[track_caller]
    pub fn assert_stored(&self, variable: &str, times: &[u8], formula: fn(f64) -> f64) {
        let steps = || times.iter().flat_map(|time| [0, 1].map(|member| (time, member)));
        let rows = String::from_iter(steps().map(|(time, member)| format!("1.5,41.5,500,{time},{member}\n")));
        let table = format!("lon,lat,pressure_hpa,time_index,member_index\n{rows}");
        let answers =
            self.run_with(&format!("probe out --variable {variable} --points -"), table.as_bytes()).ok();
        assert_eq!(answers.lines().count(), table.lines().count());
        for (line, (time, member)) in answers.lines().skip(1).zip(steps()) {
            let speed = f64::from(6 * time + member + 1) + 0.5 + 1.5 / 2.0 + 1.5 / 4.0;
            let got: f64 = line.rsplit(',').nth(1).unwrap().parse().unwrap();
            assert!((got - formula(speed)).abs() < 1e-3, "{variable}: {line}");
        }
    }
}

#[test]
fn each_is_read_by_every_command_and_takes_more() {
    for version in VERSIONS {
        let scratch = Scratch::new();
        scratch.copy_stored(version);
        let before = scratch.files("out");
        scratch.assert_stored("u", &[0, 1], |speed| 0.6 * speed);
        for words in
            ["info out", "verify out", "render out --size 32x32 -o out.png", "site out -o site --no-poster"]
        {
            scratch.run(words).ok();
        }
        assert_eq!(scratch.files("out"), before);

        let bricks = || scratch.records("out").iter().filter(|index| index.get("bricks").is_some()).count();
        let held = bricks();
        scratch.run("convert first.nc -o out").ok();
        // A repeat stores no field again, but only the two means that version 1 lacks.
        assert_eq!(bricks(), held + if version == VERSIONS[0] { 2 } else { 0 });

        scratch.run("convert next.nc -o out").ok();
        scratch.assert_stored("u", &[0, 1, 2], |speed| 0.6 * speed);
        scratch.assert_stored("wind_speed", &[1, 2], |speed| speed);
        scratch.assert_stored("lsm", &[0, 1, 2], |_| 1.5 / 4.0);
        assert_eq!(scratch.json("out/skybrick.json")["skybrick"], 2);
        // Pages that are open go on.
        assert!(before.iter().all(|name| scratch.path("out").join(name).exists()));
        for words in ["verify out", "site out -o site --no-poster", "verify site"] {
            scratch.run(words).ok();
        }
        assert_eq!(scratch.json("site/catalogue.json")["datasets"].as_array().unwrap().len(), 1);
    }
}

#[test]
fn what_only_version_1_needed_is_swept_a_day_later() {
    let scratch = Scratch::new();
    scratch.copy_stored(VERSIONS[0]);
    let ledger = scratch.json("out/skybrick.json")["ledger"].as_str().unwrap().to_owned();
    let ledger = scratch.path(&format!("out/objects/{}/{}.json", &ledger[..2], &ledger[2..]));
    scratch.run("convert next.nc -o out").ok();
    assert!(ledger.exists());
    let age = |since: &mut serde_json::Value| since["secs_since_epoch"] = 0.into();
    scratch.edit_json("out/.skybrick/garbage.json", |garbage| age(&mut garbage["enough_since"]));
    scratch
        .edit_json("out/.skybrick/unused.json", |it| it.as_object_mut().unwrap().values_mut().for_each(age));
    scratch.run("convert next.nc -o out").ok();
    assert!(!ledger.exists());
    scratch.run("verify out").ok();
    scratch.assert_stored("u", &[0, 1, 2], |speed| 0.6 * speed);
}
