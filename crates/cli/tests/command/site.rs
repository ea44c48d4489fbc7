use std::{
    fs,
    sync::atomic::{AtomicBool, Ordering},
    thread,
};

use serde_json::{Value, json};

use crate::{
    packs::pack_path,
    support::{Outcome, Scratch, warmer_forecast},
};

/// The title that the converter gives to a forecast of 4 points a side, and its first folder.
const TITLE: &str = "Regional data at 1°";
pub const FIRST: &str = "data/regional-data-at-1-20200101-0000/";

impl Scratch {
    pub fn convert(&self, folder: &str, hour: u8, side: u16, kelvins: f32) {
        let file = format!("{}-{hour}.nc", folder.replace('/', "-"));
        self.write(&file, &warmer_forecast(hour, side, kelvins));
        self.run(&format!("convert {file} -o {folder}")).ok();
    }

    pub fn site(&self, words: &str) -> Outcome {
        self.run(&format!("site {words} -o out --no-poster"))
    }

    /// Each dataset's title and first hour, with its value at 0°E 0°N.
    pub fn listed(&self) -> Vec<String> {
        let describe = |entry: &Value| {
            let [url, title, time] =
                [&entry["url"], &entry["title"], &entry["times"][0]].map(|text| text.as_str().unwrap());
            let value: f64 = self
                .run(&format!("probe out/{url} --variable t --at 0,0,500hPa"))
                .ok()
                .trim()
                .parse()
                .unwrap();
            format!("{} {} {value:.0}", title.replace(TITLE, "R"), &time[11..13])
        };
        self.json("out/catalogue.json")["datasets"].as_array().unwrap().iter().map(describe).collect()
    }

    /// The pack with the bricks of a dataset that has one small step.
    pub fn step_pack(&self, dataset: &str) -> String {
        let has_bricks = |name: &String| !self.read(&format!("{dataset}/{name}")).starts_with(b"SKYI");
        self.objects(dataset).into_iter().find(has_bricks).unwrap()
    }

    /// For the files that the newest dataset no longer uses.
    pub fn let_a_day_pass(&self) {
        self.edit_json("out/.skybrick-site/record.json", |record| {
            for since in record["entries"][0]["unused"].as_object_mut().unwrap().values_mut() {
                since["secs_since_epoch"] = (since["secs_since_epoch"].as_u64().unwrap() - 25 * 3600).into();
            }
        });
    }

    pub fn contents(&self, folder: &str) -> Vec<(String, std::time::SystemTime)> {
        let dated = |name: String| {
            (name.clone(), self.path(folder).join(name).metadata().unwrap().modified().unwrap())
        };
        self.files(folder).into_iter().filter(|name| !name.starts_with('.')).map(dated).collect()
    }
}

#[test]
fn a_site_has_the_viewer_a_catalogue_and_nothing_private() {
    let scratch = Scratch::with_dataset();
    scratch.write("bricks/notes.txt", b"private");
    scratch.site("bricks").ok();
    let time = "2020-01-01T00:00:00Z";
    assert_eq!(
        scratch.json("out/catalogue.json"),
        json!({"skybrick_catalogue": 1, "datasets": [{"url": FIRST, "title": TITLE, "run": null, "times": [time, time]}]})
    );
    let page = String::from_utf8(scratch.read("out/index.html")).unwrap();
    assert!(page.contains(r#"catalogue="catalogue.json""#), "{page}");
    assert!(!["data/", "poster", "=\"/"].iter().any(|text| page.contains(text)), "{page}");

    let files = scratch.files("out");
    let named = page.split('"').filter(|text| [".js", ".wasm", ".svg"].iter().any(|end| text.ends_with(end)));
    assert_eq!(named.filter(|name| files.contains(&name.to_string())).count(), 4, "{page}");
    assert!(
        !files.iter().any(|name| name.contains(".skybrick/") || name.ends_with("notes.txt")),
        "{files:?}"
    );
    let secret = scratch.path("bricks").canonicalize().unwrap().display().to_string();
    assert!(!String::from_utf8_lossy(&scratch.read("out/.skybrick-site/record.json")).contains(&secret));
    // Packs hold the records of steps too, but not the ledger.
    let records = Value::from(scratch.records("out")).to_string();
    assert!(
        records.contains(r#""parts""#)
            && !["t.nc", "bricks/", &secret, "listings"].iter().any(|it| records.contains(it))
    );
    assert_eq!(scratch.json(&format!("out/{FIRST}skybrick.json")).get("ledger"), None);
    // A web server runs as another user.
    let permissions = |name: &str| scratch.path(name).metadata().unwrap().permissions();
    assert!(files.iter().all(|name| permissions(&format!("out/{name}")) == permissions("t.nc")));

    let before = scratch.contents("out");
    scratch.site("bricks").ok();
    assert_eq!(scratch.contents("out"), before);
}

#[test]
fn new_times_keep_the_address_and_what_open_pages_need() {
    let scratch = Scratch::new();
    scratch.convert("bricks", 6, 4, 0.0);
    scratch.site("bricks").ok();
    let dataset =
        format!("out/{}", scratch.json("out/catalogue.json")["datasets"][0]["url"].as_str().unwrap());
    let old_manifest = scratch.read(&format!("{dataset}skybrick.json"));
    scratch.convert("bricks", 0, 4, 0.0);
    scratch.site("bricks").ok();
    assert_eq!(scratch.listed(), ["R 00 200"]);
    assert_eq!(scratch.json(&format!("{dataset}skybrick.json"))["times"].as_array().unwrap().len(), 2);

    let new_manifest = scratch.read(&format!("{dataset}skybrick.json"));
    let is_whole = |manifest: &[u8]| {
        scratch.write(&format!("{dataset}skybrick.json"), manifest);
        scratch.run(&format!("verify {dataset}")).status == Some(0)
    };
    assert!(is_whole(&old_manifest));

    scratch.let_a_day_pass();
    scratch.site("bricks").ok();
    assert!(!is_whole(&old_manifest) && is_whole(&new_manifest));
}

#[test]
fn a_rolling_window_keeps_its_address_across_a_gap() {
    for (option, expected) in [("--keep 1h", vec!["R 12 212"]), ("", vec!["R 12 212", "R 00 200"])] {
        let scratch = Scratch::new();
        for hour in [0, 12] {
            fs::remove_dir_all(scratch.path("bricks")).ok();
            scratch.write("scan.nc", &warmer_forecast(hour, 4, 0.0));
            scratch.run(format!("convert scan.nc -o bricks {option}").trim()).ok();
            scratch.site("bricks").ok();
        }
        assert_eq!(scratch.listed(), expected);
        let datasets = scratch.json("out/catalogue.json")["datasets"].take();
        assert_eq!(datasets[expected.len() - 1]["url"], FIRST);
    }
}

#[test]
fn a_run_that_is_too_old_is_named_and_a_poster_needs_no_desktop() {
    let scratch = Scratch::new();
    [("a", 0), ("b", 6)].into_iter().for_each(|(name, hour)| scratch.convert(name, hour, 4, 0.0));
    scratch.site("b").ok();
    let mut command = scratch.command("site a -o out --keep 1");
    let Outcome { status, stderr, .. } = Outcome::of(command.env_remove("XDG_RUNTIME_DIR"), b"");
    assert!(
        status == Some(0) && stderr.contains("Skipped a: --keep") && !stderr.contains("error"),
        "{stderr}"
    );
    assert!(scratch.path("out/poster.png").exists());
}

#[test]
fn keep_retires_by_series_and_deletes_only_its_own() {
    let scratch = Scratch::new();
    for (folder, hour, side) in [("a", 0, 4), ("b", 6, 4), ("c", 12, 4), ("fine/0", 0, 7), ("fine/6", 6, 7)] {
        scratch.convert(folder, hour, side, 0.0);
    }
    scratch.site("b a fine/0 fine/6").ok();
    let own = [
        format!("{FIRST}notes.txt"),
        format!("{FIRST}objects/00/mine.bin"),
        "data/mine/x".into(),
        "index.html".into(),
    ];
    own.iter().for_each(|name| scratch.write(&format!("out/{name}"), b"mine"));

    scratch.site("c --keep 2").ok();
    assert_eq!(
        scratch.listed(),
        ["R 12 212", "Regional data at 0.5° 06 206", "R 06 206", "Regional data at 0.5° 00 200"]
    );
    assert!(own.iter().all(|name| scratch.read(&format!("out/{name}")) == b"mine"));
    assert_eq!(scratch.files(&format!("out/{FIRST}")), ["notes.txt", "objects/00/mine.bin"]);

    scratch.site("a b c fine/0 --keep 1").ok();
    assert_eq!(scratch.listed(), ["R 12 212", "Regional data at 0.5° 06 206"]);
    assert_eq!(scratch.path("out/data").read_dir().unwrap().count(), 4);
    scratch.run("verify a").ok();
    scratch.site("a --keep 0").fails(2, &["--keep"]);
}

#[test]
fn experiments_of_one_model_and_run_stay_apart() {
    let scratch = Scratch::new();
    for (folder, hour, kelvins) in
        [("control-0", 0, 0.0), ("warm-0", 0, 50.0), ("control-6", 6, 0.0), ("warm-6", 6, 50.0)]
    {
        scratch.convert(folder, hour, 4, kelvins);
    }
    scratch.site("control-0 warm-0").ok();
    scratch.site("warm-6 --keep 1").ok();
    assert_eq!(scratch.listed(), ["R (warm) 06 256", "R 00 200"]);

    // A dataset that has moved is the same one; a folder that is used again holds another.
    fs::rename(scratch.path("control-0"), scratch.path("moved")).unwrap();
    scratch.site("moved moved/").ok();
    fs::remove_dir_all(scratch.path("moved")).unwrap();
    scratch.convert("moved", 0, 7, 9.0);
    scratch.site("moved").ok();
    assert_eq!(scratch.listed(), ["R (warm) 06 256", "Regional data at 0.5° 00 209", "R 00 200"]);

    let before = scratch.listed();
    scratch.site("control-6 warm-6 --title One").fails(1, &["control-6", "warm-6", "--title"]);
    assert_eq!(scratch.listed(), before);
    scratch.site("control-6 --title ../<模式>").ok();
    assert_eq!(scratch.json("out/data/data-20200101-0600/skybrick.json")["title"], "../<模式>");
}

#[test]
fn a_failed_job_changes_nothing() {
    let scratch = Scratch::with_dataset();
    scratch.write("theirs/index.html", b"theirs");
    for output in ["theirs", "bricks", "t.nc"] {
        let before = scratch.files("");
        scratch.run(&format!("site bricks -o {output}")).fails(1, &[output, "left as it is"]);
        assert_eq!(scratch.files(""), before);
    }
    scratch.site("theirs").fails(1, &["theirs is not a Skybrick dataset"]);
    assert!(!scratch.path("out").exists());

    scratch.site("bricks").ok();
    let before = scratch.contents("out");
    scratch.convert("next", 6, 4, 0.0);
    // Only the copying reads a brick.
    scratch.damage(&format!("next/{}", scratch.step_pack("next")), 0.0);
    scratch.site("next --keep 1").fails(1, &["next", "checksum"]);
    assert_eq!(scratch.contents("out"), before);

    fs::create_dir_all(scratch.path("begun/.skybrick")).unwrap();
    assert!(scratch.site("begun bricks").stderr.contains("Skipped begun"));
    assert_eq!(scratch.contents("out"), before);
}

#[test]
fn a_damaged_dataset_is_named_and_holds_back_no_other() {
    let scratch = Scratch::new();
    for (hour, folder) in (0..).zip(["no-brick", "no-index", "no-manifest"]) {
        scratch.convert(folder, hour, 4, 0.0);
    }
    let places = scratch.json("no-index/skybrick.json")["places"].take();
    let pages = places
        .as_array()
        .unwrap()
        .iter()
        .map(|it| format!("no-index/{}", pack_path(it["pack"].as_str().unwrap())));
    let lost = [format!("no-brick/{}", scratch.step_pack("no-brick")), "no-manifest/skybrick.json".into()];
    pages.chain(lost).for_each(|name| fs::remove_file(scratch.path(&name)).unwrap());
    scratch.convert("sound", 6, 4, 0.0);
    let outcome = scratch.site("no-brick no-index no-manifest sound");
    outcome.fails(1, &["error: no-brick", "error: no-index", "error: no-manifest", "Published"]);
    assert_eq!(scratch.listed(), ["R 06 206"]);
    assert_eq!(scratch.path("out/data").read_dir().unwrap().count(), 1);
    scratch.run("verify out").ok();
}

#[test]
fn a_reader_never_sees_a_half_written_state_while_jobs_run_at_once() {
    let scratch = Scratch::new();
    let is_done = AtomicBool::new(false);
    let read = || {
        let Ok(bytes) = fs::read(scratch.path("out/catalogue.json")) else { return };
        for entry in serde_json::from_slice::<Value>(&bytes).unwrap()["datasets"].as_array().unwrap() {
            let dataset = format!("out/{}", entry["url"].as_str().unwrap());
            let manifest = scratch.json(&format!("{dataset}skybrick.json"));
            assert!(manifest["times"].as_array().unwrap().contains(&entry["times"][1]));
            assert!(scratch.reachable(&dataset, &manifest).len() >= 2);
        }
    };
    thread::scope(|scope| {
        scope.spawn(|| {
            while !is_done.load(Ordering::Relaxed) {
                read();
                thread::sleep(std::time::Duration::from_micros(200));
            }
        });
        let job = |hour: u8| {
            let (scratch, (folder, side)) = (&scratch, [("coarse", 4), ("fine", 70)][usize::from(hour % 2)]);
            scope.spawn(move || {
                scratch.convert(folder, hour, side, 0.0);
                scratch.site(folder).ok();
            })
        };
        let outcomes: Vec<_> =
            (0..8).map(job).collect::<Vec<_>>().into_iter().map(|job| job.join()).collect();
        is_done.store(true, Ordering::Relaxed);
        assert!(outcomes.iter().all(Result::is_ok));
    });
    let catalogue = scratch.json("out/catalogue.json");
    let times: Vec<_> =
        catalogue["datasets"].as_array().unwrap().iter().map(|entry| &entry["times"]).collect();
    let span = |first: u8| json!([first, first + 6].map(|hour| format!("2020-01-01T{hour:02}:00:00Z")));
    assert_eq!(times, [&span(1), &span(0)]);
    read();
}

#[test]
fn the_next_job_tidies_up_after_one_that_was_killed() {
    let scratch = Scratch::with_dataset();
    scratch.convert("next", 6, 4, 0.0);
    scratch.site("bricks next").ok();
    // As if a job with `--keep 1` had been killed before it wrote the catalogue.
    let mut record = scratch.json("out/.skybrick-site/record.json");
    record["unlisted"] = json!([record["entries"].as_array_mut().unwrap().pop().unwrap()["name"]]);
    scratch.write("out/.skybrick-site/record.json", record.to_string().as_bytes());
    let brick =
        scratch.files("out").into_iter().rfind(|name| name.starts_with("data/") && name.ends_with(".bin"));
    scratch.write(&format!("out/{}", brick.unwrap()), b"");
    fs::create_dir_all(scratch.path(&format!("out/{FIRST}objects/00"))).unwrap();

    scratch.site("next").ok();
    assert_eq!(scratch.listed(), ["R 06 206"]);
    assert!(!scratch.path(&format!("out/{FIRST}")).exists());
    scratch.run("verify out").ok();
}

#[test]
fn an_object_that_a_power_cut_left_empty_is_copied_again() {
    let scratch = Scratch::with_dataset();
    scratch.site("bricks").ok();
    scratch.convert("bricks", 6, 4, 0.0);
    // Some file systems keep the size of a file whose bytes were lost.
    scratch.run("site bricks -o whole --no-poster").ok();
    let (held, whole) = (scratch.objects("out"), scratch.objects("whole"));
    for name in whole.iter().filter(|name| !held.contains(name)) {
        scratch.write(&format!("out/{name}"), &vec![0; scratch.read(&format!("whole/{name}")).len()]);
    }
    assert!(scratch.objects("out").len() > held.len());
    scratch.site("bricks").ok();
    scratch.run("verify out").ok();
}

#[test]
fn a_sites_copy_is_not_converted_into() {
    let scratch = Scratch::with_dataset();
    scratch.site("bricks").ok();
    let before = scratch.files("out");
    scratch.run(&format!("convert t.nc -o out/{FIRST}")).fails(1, &["a site's copy"]);
    scratch.run("convert t.nc -o out").fails(1, &["left as it is"]);
    assert_eq!(scratch.files("out"), before);
}
