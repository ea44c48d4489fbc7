//! What a later job on a site does, and what it spares itself.

use std::{fs, ops::Range, path::Path};

use serde_json::{Value, json};
use skybrick_bricks::{Manifest, Means, Store, probe};
use skybrick_convert::files;
use skybrick_field::{Altitude, Place};

use crate::{
    site::FIRST,
    support::{Scratch, member, series},
};

const RECORD: &str = "out/.skybrick-site/record.json";

fn copy() -> String {
    format!("out/{FIRST}")
}

impl Scratch {
    fn add_hours(&self, hours: Range<u16>, options: &str) {
        self.write("hours.nc", &series("t", "K", hours));
        self.run(format!("convert hours.nc -o bricks {options}").trim()).ok();
    }

    /// The files of the copy that its manifest does not lead to.
    fn unused(&self) -> Vec<String> {
        let used = self.reachable(&copy(), &self.json(&format!("{}skybrick.json", copy())));
        self.objects(&copy()).into_iter().filter(|name| !used.contains(name)).collect()
    }

    pub fn add_member(&self, hour: u8, number: u8) {
        self.write("member.nc", &member(hour, number));
        self.run("convert member.nc -o ensemble").ok();
    }

    /// Of `t` at 0°E 0°N, if a dataset holds it.
    fn stored_mean(&self, dataset: &str, hour: u8) -> Option<f64> {
        let manifest = Manifest::parse(&self.read(&format!("{dataset}/skybrick.json"))).unwrap();
        let variable = manifest.variable("t").unwrap();
        let (means, time) = (variable.means?, *manifest.times.iter().find(|time| time.hour == hour)?);
        let place = Place { lon: 0.0, lat: 0.0, altitude: Altitude::PressureHpa(500.0) };
        let question = |store: &mut Store| {
            let (index, means) = (store.fields_of(variable)?, store.get::<Means>(means)?);
            means
                .find(index.at(time))
                .and_then(|mean| mean.field)
                .map(|it| probe(store, it, place))
                .transpose()
        };
        let read = |request: &_| files::fetch(&self.path(dataset), request);
        Store::default().resolve(read, question).unwrap().map(Result::unwrap)
    }

    #[track_caller]
    pub fn assert_mean(&self, hour: u8, members: &[u8]) {
        let squares: f64 = members.iter().map(|&number| f64::from(number).powi(2)).sum();
        let (stored, exact) =
            (self.stored_mean(&copy(), hour), 200.0 + f64::from(hour) + squares / members.len() as f64);
        assert!(stored.is_some_and(|stored| (stored - exact).abs() < 0.01), "{stored:?} is not {exact}");
    }
}

#[test]
fn a_large_copy_is_gone_through_only_when_enough_has_changed_or_for_a_repair() {
    let scratch = Scratch::new();
    scratch.add_hours(0..800, "");
    scratch.site("bricks").ok();
    // Only a job that goes through all can find these two.
    let is_step = |name: &String| !scratch.read(&format!("{}{name}", copy())).starts_with(b"SKYI");
    let lost = format!("{}{}", copy(), scratch.objects(&copy()).into_iter().find(is_step).unwrap());
    let stray = format!("objects/00/{}.bin", "0".repeat(22));
    fs::remove_file(scratch.path(&lost)).unwrap();
    scratch.write(&format!("{}{stray}", copy()), b"left by a job that was killed");
    let found =
        || [scratch.path(&lost).exists(), scratch.json(RECORD)["entries"][0]["unused"].get(&stray).is_some()];

    let before = (scratch.contents("out"), scratch.read(RECORD));
    scratch.site("bricks").ok();
    assert!((scratch.contents("out"), scratch.read(RECORD)) == before);
    let count = scratch.objects("out").len();
    scratch.add_hours(800..801, "");
    scratch.site("bricks").ok();
    // The step, its page and the roots.
    assert_eq!((found(), scratch.objects("out").len()), ([false; 2], count + 3));
    let value = scratch.run(&format!("probe {} --variable t --at 0,0,500hPa --time-index 800", copy())).ok();
    assert_eq!(value.trim().parse::<f64>().unwrap().round(), 1000.0);

    scratch.add_hours(801..1000, "");
    scratch.site("bricks").ok();
    assert_eq!(found(), [true; 2]);
    assert!(scratch.unused().len() >= 5);
    scratch.let_a_day_pass();
    scratch.site("bricks").ok();
    assert_eq!(scratch.unused(), [""; 0]);

    scratch.damage(&lost, 0.0);
    scratch.verify("out", 1, &["`--repair`"]);
    scratch.site("bricks --repair").ok();
    scratch.verify("out", 0, &[]);

    // The copy needs nothing of it, but its owner should know.
    let objects = scratch.objects("bricks");
    objects[..objects.len() / 2]
        .iter()
        .for_each(|name| fs::remove_file(scratch.path("bricks").join(name)).unwrap());
    scratch.site("bricks").fails(1, &["error: bricks", "could not be read"]);
    assert_eq!(scratch.listed(), ["R 00 200"]);
}

#[test]
fn a_rolling_copy_follows_its_source_past_the_index_packs_that_that_has_deleted() {
    let scratch = Scratch::new();
    scratch.add_hours(0..1, "--keep 2h");
    scratch.site("bricks").ok();
    let first = scratch.objects(&copy());
    (1..20).for_each(|hour| scratch.add_hours(hour..hour + 1, "--keep 2h"));
    assert!(first.iter().any(|name| !scratch.path("bricks").join(name).exists()));
    scratch.site("bricks").ok();
    assert_eq!((scratch.listed(), scratch.unused()), (vec!["R 17 217".into()], first));
    scratch.let_a_day_pass();
    scratch.site("bricks").ok();
    assert_eq!(scratch.unused(), [""; 0]);
}

#[test]
fn a_copy_gets_the_means_that_its_source_lacks() {
    let scratch = Scratch::new();
    (0..5).for_each(|number| scratch.add_member(0, number));
    (0..2).for_each(|number| scratch.add_member(6, number));
    let source = scratch.contents("ensemble");
    scratch.site("ensemble").ok();
    scratch.assert_mean(0, &[0, 1, 2, 3, 4]);
    scratch.assert_mean(6, &[0, 1]);
    assert_eq!((scratch.stored_mean("ensemble", 0), scratch.contents("ensemble")), (None, source));

    scratch.add_member(0, 7);
    scratch.site("ensemble").ok();
    let before = (scratch.contents("out"), scratch.read(RECORD));
    scratch.site("ensemble").ok();
    assert_eq!((scratch.contents("out"), scratch.read(RECORD)), before);

    // No source has these to give, so they are made again.
    let (unused, own) = (scratch.unused(), scratch.objects("ensemble"));
    let made =
        scratch.objects(&copy()).into_iter().filter(|name| !own.contains(name) && !unused.contains(name));
    let made = Vec::from_iter(made);
    assert_eq!(made.len(), 3, "a pack for each time, and one for the lists");
    for name in made {
        scratch.assert_mean(0, &[0, 1, 2, 3, 4, 7]);
        scratch.assert_mean(6, &[0, 1]);
        scratch.damage(&format!("{}{name}", copy()), 0.0);
        scratch.verify("out", 1, &[&name]);
        scratch.site("ensemble --repair").ok();
        scratch.verify("out", 0, &[]);
    }
}

#[test]
fn a_site_of_version_1_goes_on_and_its_copy_stays_version_1() {
    let scratch = Scratch::new();
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/format-1/dataset");
    let names = scratch.files(fixture.to_str().unwrap());
    names
        .iter()
        .for_each(|name| scratch.write(&format!("old/{name}"), &fs::read(fixture.join(name)).unwrap()));
    scratch.site("old --title Old").ok();
    let copy = format!("out/{}", scratch.json("out/catalogue.json")["datasets"][0]["url"].as_str().unwrap());
    let manifest = scratch.json(&format!("{copy}skybrick.json"));
    assert_eq!((&manifest["skybrick"], manifest.get("places")), (&json!(1), None));
    assert_eq!(scratch.files(&copy), names);

    // The record as the first release wrote it, with a file that was replaced long ago.
    let replaced = format!("objects/00/{}.json", "0".repeat(22));
    scratch.write(&format!("{copy}{replaced}"), b"{}");
    let keep = |json: &mut Value, keys: &str| {
        json.as_object_mut().unwrap().retain(|key, _| keys.split(' ').any(|known| known == key));
    };
    scratch.edit_json(RECORD, |record| {
        keep(record, "entries unlisted viewer pages poster");
        let entry = &mut record["entries"][0];
        keep(entry, "name title facts");
        keep(&mut entry["facts"], "model grid source label run times");
        entry["facts"]["label"] = "old".into();
        entry["unused"] = json!({replaced: {"secs_since_epoch": 1, "nanos_since_epoch": 0}});
    });
    scratch.convert("new", 0, 4, 0.0);
    let mut before = scratch.contents(&copy);
    before.retain(|(name, _)| names.contains(name));
    scratch.site("old new").ok();
    assert_eq!(scratch.contents(&copy), before);
    assert_eq!(scratch.verify("out", 0, &["of Old"]).matches("all whole").count(), 3);
}

#[test]
fn the_poster_is_drawn_again_only_if_its_picture_may_have_changed() {
    const MARK: &[u8] = b"as it was";
    let scratch = Scratch::new();
    let is_drawn = |hour: u16| {
        scratch.write("wind.nc", &series("u", "m/s", hour..hour + 1));
        scratch.run("convert wind.nc -o bricks").ok();
        scratch.run("site bricks -o out").ok();
        let poster = scratch.read("out/poster.png");
        scratch.write("out/poster.png", MARK);
        poster != MARK
    };
    // It shows the first time.
    assert_eq!([6, 12, 0].map(is_drawn), [true, false, true]);
}

#[test]
#[cfg(target_os = "linux")]
fn no_job_can_sweep_a_dataset_while_it_is_read() {
    let scratch = Scratch::with_dataset();
    for words in ["site bricks -o out --no-poster", "verify bricks", "render bricks --size 8x8 -o out.png"] {
        // As a job holds it while it removes files.
        let lock = fs::File::open(scratch.path("bricks/.skybrick/jobs.lock")).unwrap();
        lock.lock().unwrap();
        let mut child = scratch.command(words).spawn().unwrap();
        let is_waiting = |id: u32| {
            let mut files = fs::read_dir(format!("/proc/{id}/fd")).into_iter().flatten().flatten();
            files.any(|file| file.path().read_link().is_ok_and(|path| path.ends_with("jobs.lock")))
        };
        while !is_waiting(child.id()) {
            assert_eq!(child.try_wait().unwrap(), None, "{words} has not waited");
            std::thread::sleep(std::time::Duration::from_millis(2));
        }
        drop(lock);
        assert!(child.wait().unwrap().success());
    }
}
