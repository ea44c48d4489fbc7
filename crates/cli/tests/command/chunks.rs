//! A NEXRAD's volumes while they are scanned.

use std::ops::RangeBounds;

use serde_json::{Value, json};

use crate::{
    clock::minute,
    provider::{Fault, Provider},
    support::{Outcome, Scratch},
    volumes::{VOLUME, chunks},
};

/// Those of the 12 chunks, counted from 1, of the volume that begins at `start`.
pub fn publish_chunks(provider: &Provider, folder: u32, start: u32, numbers: impl RangeBounds<usize>) {
    let stamp = minute(start).strftime("%Y%m%d-%H%M%S");
    for (bytes, number) in chunks(&VOLUME, start).into_iter().zip(1..).filter(|it| numbers.contains(&it.1)) {
        let kind = [(1, 'S'), (12, 'E')].iter().find(|it| it.0 == number).map_or('I', |it| it.1);
        provider.bucket().files.insert(format!("KTST/{folder}/{stamp}-{number:03}-{kind}"), bytes);
    }
}

pub fn archive(provider: &Provider, start: u32) {
    let key = minute(start).strftime("%Y/%m/%d/KTST/KTST%Y%m%d_%H%M%S_V06").to_string();
    provider.bucket().files.insert(key, chunks(&VOLUME, start).concat());
}

impl Scratch {
    fn take(&self, provider: &Provider, now: u32) -> Outcome {
        self.set_clock(minute(now));
        Outcome::of(&mut self.clocked(provider, "convert nexrad:KTST -o out"), b"")
    }

    /// How high each volume of the loop reaches, in degrees.
    fn tops(&self) -> Vec<f64> {
        let top = |time: usize| {
            let is_scanned = |degrees: &f64| {
                // 20 km north of the antenna, which is 300 m up.
                let height = 300.0 + 20e3 * degrees.to_radians().tan() + 20.0;
                let point = format!("lon,lat,height_m,time_index\n10,50.18,{height},{time}\n");
                let row = self.run_with("probe out --variable reflectivity --points -", point.as_bytes());
                !row.ok().contains("nan")
            };
            [0.5, 1.5, 2.5].into_iter().filter(is_scanned).fold(0.0, f64::max)
        };
        (0..self.json("out/skybrick.json")["times"].as_array().unwrap().len()).map(top).collect()
    }
}

#[test]
fn a_loop_gains_each_sweep_and_no_byte_comes_twice() {
    let (scratch, provider) = (Scratch::with_clock(), Provider::new());
    archive(&provider, 0);
    publish_chunks(&provider, 998, 0, ..);
    publish_chunks(&provider, 999, 6, ..);
    publish_chunks(&provider, 1, 12, ..=1);
    scratch.take(&provider, 12).ok();
    assert_eq!(scratch.tops(), [2.5, 2.5]);

    publish_chunks(&provider, 1, 12, ..=4);
    let outcome = scratch.take(&provider, 13);
    assert!(outcome.stderr.contains("12:12:00Z, 4 chunks") && !outcome.stderr.contains("Skipped"));
    assert_eq!(scratch.tops(), [2.5, 2.5, 0.5]);

    archive(&provider, 6);
    publish_chunks(&provider, 1, 12, ..);
    scratch.take(&provider, 17).ok();
    archive(&provider, 12);
    assert!(scratch.take(&provider, 22).stderr.contains("is unchanged"));
    assert_eq!(scratch.tops(), [2.5; 3]);
    let archived = Vec::from_iter(provider.bucket().sent.iter().filter(|it| it.0.ends_with("V06")).cloned());
    assert_eq!((provider.most_repeats(), archived.len()), (1, 1));
    assert!(scratch.files("out/.skybrick/chunks").is_empty());
}

#[test]
fn the_archive_mends_a_volume_that_lacks_a_chunk_and_outlasts_the_chunks() {
    let (scratch, provider) = (Scratch::with_clock(), Provider::new());
    publish_chunks(&provider, 5, 0, ..=1);
    publish_chunks(&provider, 5, 0, 3..);
    scratch.take(&provider, 6).ok();
    // Its first 30 rays point west.
    let west = || scratch.run("probe out --variable reflectivity --at 9.72,50,490m").stdout;
    assert!(west().contains("nan"), "{}", west());

    archive(&provider, 0);
    publish_chunks(&provider, 6, 6, ..);
    provider.fail(|key| if key.starts_with("KTST/") { Fault::Status(503) } else { Fault::None });
    scratch.take(&provider, 12).fails(1, &["KTST/6/20200301-120600-", "503"]);
    assert!((west().trim().parse::<f64>().unwrap() - 21.0).abs() < 0.5, "{}", west());
}

#[test]
fn the_newest_folder_is_found_in_few_requests_among_gaps_and_leftovers() {
    const NOW: u32 = 7000;
    // The folder of the newest volume, and how many volumes are kept.
    for (newest, kept) in [(602, 240), (100, 240), (1, 999), (999, 999), (431, 999), (7, 1)] {
        let (scratch, provider) = (Scratch::with_clock(), Provider::new());
        provider.bucket().page_length = Some(1000);
        let leave = |folder: u32, start: u32| {
            let key = format!("KTST/{folder}/{}-001-S", minute(start).strftime("%Y%m%d-%H%M%S"));
            provider.bucket().files.insert(key, b"not to be fetched".into());
        };
        for back in (1..kept).filter(|back| back % 50 != 1) {
            leave((newest + 998 - back) % 999 + 1, NOW - 60 - 6 * back);
        }
        [(3, 10), (800, 20), (newest, 30)].into_iter().for_each(|(folder, start)| leave(folder, start));
        publish_chunks(&provider, newest, NOW, ..);
        scratch.take(&provider, NOW + 6).ok();
        assert_eq!(scratch.json("out/skybrick.json")["times"], json!([minute(NOW).to_string()]));
        assert!(provider.bucket().listings <= 32, "{}", provider.bucket().listings);
    }
}

#[test]
fn info_tells_all_times_of_a_source_and_fetches_one() {
    let (scratch, provider) = (Scratch::with_clock(), Provider::new());
    scratch.set_clock(minute(30));
    let [first, _] = [0, 6].map(|step| provider.publish("gfs", minute(0), step, None));
    [0, 6].into_iter().for_each(|start| archive(&provider, start));
    for (words, last, variable) in [("gfs --steps 0,6", 360, "t"), ("nexrad:KTST", 6, "REF")] {
        let json = Outcome::of(&mut scratch.clocked(&provider, &format!("info {words} --json")), b"").ok();
        let info: Value = serde_json::from_str(&json).unwrap();
        assert_eq!(info["times"], json!([0, last].map(|number| minute(number).to_string())));
        assert!(info["variables"].as_array().unwrap().iter().any(|it| it["name"] == variable), "{json}");
    }
    let is_foreseen = |key: &str| key.ends_with("idx") || key == first || key.ends_with("120600_V06");
    assert!(provider.bucket().sent.iter().all(|(key, _)| is_foreseen(key)));
}
