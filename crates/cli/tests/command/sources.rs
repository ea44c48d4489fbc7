//! Forecasts and radars by name, from a stand-in for their providers.

use std::{fs, io::Write, path::Path};

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::{
    provider::{Fault, MESSAGE_BYTES, Provider, cycle},
    serve::Server,
    support::{Outcome, Scratch},
};

impl Scratch {
    pub fn fetch(&self, provider: &Provider, words: &str) -> Outcome {
        self.run(&format!("{words} --mirror {}", provider.url))
    }

    /// At 0°E 0°N and 500 hPa.
    #[track_caller]
    pub fn value(&self, dataset_and_options: &str, variable: &str) -> f64 {
        let value =
            self.run(&format!("probe {dataset_and_options} --variable {variable} --at 0,0,500hPa")).ok();
        value.trim().parse::<f64>().unwrap().round()
    }

    fn times(&self, dataset: &str) -> Value {
        self.json(&format!("{dataset}/skybrick.json"))["times"].take()
    }
}

pub fn radar_fixture(name: &str) -> Vec<u8> {
    fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("../convert/tests/convert/radar/fixtures").join(name))
        .unwrap()
}

/// Under the key of a volume that began so many minutes ago.
pub fn publish_scan(provider: &Provider, minutes: i64, ending: &str, bytes: Vec<u8>) {
    let key =
        (Timestamp::now() - SignedDuration::from_mins(minutes)).strftime("%Y/%m/%d/KTLX/KTLX%Y%m%d_%H%M%S");
    provider.bucket().files.insert(format!("{key}{ending}"), bytes);
}

#[test]
fn each_forecast_gives_its_newest_run_that_has_all_steps() {
    for (layout, credit) in
        [("gfs", "NOAA"), ("gfs 17", "NOAA"), ("hrrr", "NOAA"), ("ifs", "ECMWF"), ("aifs", "ECMWF")]
    {
        let (scratch, provider) = (Scratch::new(), Provider::new());
        for (back, step) in [(1, 0), (2, 0), (2, 6), (3, 0), (3, 6)] {
            provider.publish(layout, cycle(back), step, None);
        }
        let source = layout.split(' ').next().unwrap();
        let outcome = scratch.fetch(&provider, &format!("convert {source} -o out --steps 0..6/6"));
        assert!(outcome.stderr.contains("2 steps, about 0 MB"), "{}", outcome.stderr);
        outcome.ok();
        assert_eq!(scratch.times("out"), json!([cycle(2).to_string(), cycle(1).to_string()]), "{layout}");
        assert_eq!([scratch.value("out", "u"), scratch.value("out --time-index 1", "t")], [15.0, 211.0]);
        assert!(scratch.json("out/skybrick.json")["provider"]["credit"].as_str().unwrap().contains(credit));
        scratch.run("render out --size 32x32 -o out.png").ok();
    }
}

#[test]
fn icon_comes_in_a_file_a_level_and_its_mesh_only_once() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../ingest/tests/grib/meshes.grib");
    let mut rest = &fs::read(path).unwrap()[..];
    let [clon, clat, u] = [(); 3].map(|()| {
        let length = u64::from_be_bytes(rest[8..16].try_into().unwrap());
        rest.split_off(..length as usize).unwrap().to_vec()
    });
    for source in ["icon-eu", "icon-d2"] {
        let (scratch, provider) = (Scratch::new(), Provider::new());
        let publish = |back, field: &str, step: u8, bytes: &[u8]| {
            let run = cycle(back).strftime("%FT%H:00");
            provider
                .bucket()
                .files
                .insert(format!("v1/m/{source}/p/{field}/r/{run}/s/PT00{step}H00M.grib2"), bytes.into());
        };
        for (field, bytes) in [("CLON", &clon), ("CLAT", &clat)] {
            publish(2, field, 0, bytes);
        }
        // The wind stands in for the surface pressure too. The newer run lacks that.
        for step in [0, 3] {
            [1, 2].into_iter().for_each(|back| publish(back, "U/lvt1/100/lv1/50000", step, &u));
            publish(2, "PS", step, &u);
        }
        scratch
            .fetch(&provider, &format!("convert {source} -o out --steps 0,3 --variables u --levels 500"))
            .ok();
        let title = scratch.json("out/skybrick.json")["title"].to_string();
        assert!(title.contains(&source.to_uppercase()) && title.contains("mesh remapped"), "{title}");
        // The formula's, on a mesh of 300 cells.
        let value: f64 =
            scratch.run("probe out --variable u@isobaricInhPa --at 0,0").ok().trim().parse().unwrap();
        assert!((value - 100.0).abs() < 5.0, "{value}");
        assert_eq!(provider.bucket().sent.len(), 6);
        assert_eq!(provider.most_repeats(), 1);
    }
}

#[test]
fn an_ensemble_waits_for_all_its_members_and_gets_its_mean() {
    let (scratch, provider) = (Scratch::new(), Provider::new());
    (0..31).for_each(|member| drop(provider.publish("gefs", cycle(2), 0, Some(member))));
    (0..30).for_each(|member| drop(provider.publish("gefs", cycle(1), 0, Some(member))));
    scratch.fetch(&provider, "convert gefs -o out --steps 0 --variables t").ok();
    assert_eq!(scratch.times("out"), json!([cycle(2).to_string()]));
    assert_eq!(scratch.value("out --member-index 30", "t"), 235.0);
    assert!(scratch.json("out/skybrick.json")["variables"][0]["means"].is_string());
}

#[test]
fn only_what_is_wanted_is_fetched_and_nothing_twice() {
    for (options, messages) in
        [("", 6), (" --variables wind_speed", 4), (" --variables t --levels 10,500", 2)]
    {
        let (scratch, provider) = (Scratch::new(), Provider::new());
        let key = provider.publish("gfs", cycle(1), 0, None);
        let job = format!("convert gfs -o out --steps 0{options}");
        scratch.fetch(&provider, &job).ok();
        assert!(scratch.fetch(&provider, &job).stderr.contains("is unchanged"));
        let sent = provider.bucket().sent.iter().filter(|it| it.0 == key).map(|it| it.1.len()).sum::<usize>();
        assert_eq!((sent, provider.most_repeats()), (messages * MESSAGE_BYTES, 1), "{options}");
    }
}

#[test]
fn faults_that_pass_cost_no_byte_twice() {
    let faults = [Fault::Status(429), Fault::Status(503), Fault::Cut, Fault::IgnoresRange, Fault::Unfinished];
    for fault in faults {
        let (scratch, provider) = (Scratch::new(), Provider::new());
        let (key, mut count) = (provider.publish("gfs", cycle(1), 0, None), 0);
        provider.fail(move |asked| {
            count += usize::from(asked == key);
            if asked == key && count != 3 && count < 5 { fault } else { Fault::None }
        });
        scratch.fetch(&provider, "convert gfs -o out --steps 0").ok();
        assert_eq!(["u", "v", "t"].map(|name| scratch.value("out", name)), [15.0, -5.0, 205.0]);
        assert_eq!(provider.most_repeats(), 1);
    }
}

#[test]
fn a_failure_names_the_url_and_leaves_nothing() {
    let (scratch, provider) = (Scratch::new(), Provider::new());
    let job = format!("convert gfs -o out --steps 0 --run {}", cycle(1));
    scratch.fetch(&provider, "convert gfs -o out").fails(1, &["no run", &provider.url, "f048.idx"]);
    scratch.fetch(&provider, &job).fails(1, &["there is no", &provider.url, "f000.idx"]);
    let key = provider.publish("gfs", cycle(1), 0, None);
    let (url, index) = (format!("{}{key}", provider.url), format!("{key}.idx"));
    provider.fail(|_| Fault::Status(503));
    scratch.fetch(&provider, &job).fails(1, &[&url, "HTTP 503"]);
    provider.fail(|_| Fault::None);
    for (text, cause) in [
        ("<html>Log in</html>", "line 1 is of no index"),
        ("1:7:d=:UGRD:500 mb:anl:\n2:203:d=:O3MR:500 mb:anl:", "its index is wrong"),
        ("1:0:d=:O3MR:500 mb:anl:", "none of the fields"),
    ] {
        provider.bucket().files.insert(index.clone(), text.into());
        scratch.fetch(&provider, &job).fails(1, &[&url, cause]);
    }
    assert!(!scratch.path("out").exists());

    for (words, cause) in [
        ("gfs --variables nonsense", "no variable \"nonsense\""),
        ("gfs ifs", "give it alone"),
        ("gfs:KTLX", "no stations"),
        ("nexrad", "nexrad:KTLX"),
        ("nexrad:../x", "nexrad:KTLX"),
        ("nexrad:KTLX", "no scan"),
        ("gfs --times 2020-01-01", "--steps"),
        ("gfx", "for a source"),
    ] {
        scratch.fetch(&provider, &format!("convert {words} -o out")).fails(1, &[cause]);
    }
    scratch.fetch(&provider, "convert gfs -o out --steps 6..0").fails(2, &["0..48/3"]);
}

#[test]
fn a_file_comes_before_a_source_of_its_name() {
    let scratch = Scratch::new();
    scratch.write("gfs", &crate::support::forecast(0, 4));
    scratch.run("convert gfs -o out").ok();
    assert_eq!(scratch.value("out", "t"), 200.0);
}

#[test]
fn a_file_changes_the_table_however_it_is_saved() {
    let (scratch, provider) = (Scratch::new(), Provider::new());
    provider.publish("gfs", cycle(1), 3, None);
    let text = format!(
        "{:#}",
        json!({"gfs": {"title": "Ours °", "root": provider.url, "forecast": {"steps": "3"}}})
    );
    let utf_16 = Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes));
    for bytes in [text.clone().into(), format!("\u{feff}{}", text.replace('\n', "\r\n")).into(), utf_16] {
        scratch.write("mine.json", &bytes);
        let listed = scratch.run("sources --sources mine.json").ok();
        assert!(listed.contains("gfs: Ours ° · NOAA") && listed.contains("nexrad:STATION"), "{listed}");
    }
    scratch.run("convert gfs -o out --sources mine.json").ok();
    assert_eq!(scratch.value("out", "t"), 208.0);
    scratch.write("mine.json", br#"{"gfs": {"forecast": {"step": "3"}}}"#);
    scratch.run("sources --sources mine.json").fails(1, &["mine.json", "gfs", "unknown field `step`"]);
}

#[test]
fn a_radar_gives_its_last_hour_or_the_times_that_are_named() {
    let (scratch, provider) = (Scratch::new(), Provider::new());
    let junk = || b"not to be fetched".to_vec();
    for (minutes, ending, bytes) in [
        (70, "_V06", junk()),
        (50, "_V06", radar_fixture("scan_120040.h5")),
        (49, "_V06_MDM", junk()),
        (5, "_V06", radar_fixture("scan_120540.h5")),
    ] {
        publish_scan(&provider, minutes, ending, bytes);
    }
    scratch.fetch(&provider, "convert nexrad:ktlx -o out").ok();
    assert_eq!(scratch.times("out").as_array().unwrap().len(), 2);
    assert_eq!(scratch.json("out/skybrick.json")["title"], "KTLX radar");

    for (key, name) in
        [("20/KTLX/KTLX20130520_235900", "scan_120040.h5"), ("21/KTLX/KTLX20130521_000400", "scan_120540.h5")]
    {
        provider.bucket().files.insert(format!("2013/05/{key}_V06.gz"), radar_fixture(name));
    }
    scratch.fetch(&provider, "convert nexrad:KTLX -o old --times 2013-05-20T23:30..2013-05-21T00:04").ok();
    assert_eq!(scratch.times("old"), scratch.times("out"));
}

#[test]
fn a_mosaic_waits_for_all_its_levels() {
    let (scratch, provider) = (Scratch::new(), Provider::new());
    scratch.write("two.json", br#"{"mrms": {"scans": {"levels": ["00.50", "01.50"]}}}"#);
    for (level, seconds, bytes) in [
        ("00.50", 240, radar_fixture("mrms_0500.grib2.gz")),
        ("01.50", 236, radar_fixture("mrms_1500.grib2.gz")),
        ("00.50", 120, b"its other level has not come".into()),
    ] {
        let time = Timestamp::now() - SignedDuration::from_secs(seconds);
        let key = time.strftime(
            "CONUS/MergedReflectivityQC_L/%Y%m%d/MRMS_MergedReflectivityQC_L_%Y%m%d-%H%M%S.grib2.gz",
        );
        provider.bucket().files.insert(key.to_string().replace("_L", &format!("_{level}")), bytes);
    }
    scratch.fetch(&provider, "convert mrms -o out --sources two.json").ok();
    let info: Value = serde_json::from_str(&scratch.run("info out --json").ok()).unwrap();
    assert_eq!((&info["variables"][0]["levels"], &info["variables"][0]["fields"]), (&json!(2), &json!(1)));
}

#[test]
fn view_opens_on_the_winds_of_the_first_step_while_the_rest_arrive() {
    let (scratch, provider) = (Scratch::new(), Provider::new());
    let [first, _] = [0, 6].map(|step| provider.publish("gfs", cycle(1), step, None));
    // Its third request, the first for the other fields, waits until the page has been looked at.
    let ((go_on, gate), mut count) = (std::sync::mpsc::channel::<()>(), 0);
    provider.fail(move |key| {
        count += usize::from(key == first);
        (count == 3).then(|| gate.recv());
        Fault::None
    });
    let server = Server::start(
        &scratch,
        &format!("view gfs --steps 0,6 --no-open --port 0 --mirror {}", provider.url),
    );
    let has =
        |name: &str| server.manifest()["variables"].as_array().unwrap().iter().any(|it| it["name"] == name);
    assert!(has("wind_speed") && !has("t"));
    assert!(String::from_utf8_lossy(&server.get("/").1).contains(r#"poll-seconds="5""#));
    drop(go_on);
    let is_whole = || has("t") && server.manifest()["times"].as_array().unwrap().len() == 2;
    assert!((0..3000).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(20));
        is_whole()
    }));
    assert_eq!(provider.most_repeats(), 1);
}

/// The providers' own indexes decide the size that is told. Their files are not there.
#[test]
fn real_indexes_give_the_sizes_of_their_messages() {
    let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/open-data/samples");
    if !samples.is_dir() {
        // The harness hides what `eprintln!` writes.
        return writeln!(std::io::stderr(), "skipped: {} is absent", samples.display()).unwrap();
    }
    // The sums are awk's and jq's.
    for (source, sample, options, size) in [
        ("gfs", "gfs.t00z.pgrb2.0p25.f007.idx", "", 89),
        ("gfs", "gfs.t00z.pgrb2.0p25.f007.idx", " --variables wind_speed", 35),
        ("ifs", "20261106_0p25_oper_0_oper-fc.index", "", 30),
        ("aifs", "aifs_single_20250301_00z_0h.index", "", 46),
    ] {
        let (scratch, provider) = (Scratch::new(), Provider::new());
        let key = provider.publish(source, cycle(1), 0, None);
        provider.bucket().files.remove(&key);
        provider
            .bucket()
            .files
            .values_mut()
            .for_each(|index| *index = fs::read(samples.join(sample)).unwrap());
        let outcome = scratch.fetch(&provider, &format!("convert {source} -o out --steps 0{options}"));
        outcome.fails(1, &[&format!("about {size} MB"), "has an index, but is not there"]);
    }
}
