//! `view` with several sources and datasets.

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use crate::{
    provider::Provider,
    serve::Server,
    sources::{publish_scan, radar_fixture},
    support::Scratch,
};

const HOUR: SignedDuration = SignedDuration::from_hours(1);

fn model_around_the_radar(run: Timestamp) -> Provider {
    let provider = Provider::new();
    provider.bucket().corner = [9, 49];
    (0..9).for_each(|step| drop(provider.publish("hrrr", run, step, None)));
    provider
}

/// Once it has so many.
fn times_of_the_second(server: &Server, count: usize) -> Vec<Timestamp> {
    let times = || {
        std::thread::sleep(std::time::Duration::from_millis(20));
        let manifest: Value = serde_json::from_slice(&server.get("/with/2/data/skybrick.json").1).unwrap();
        Vec::from_iter(
            manifest["times"].as_array().unwrap().iter().map(|it| it.as_str().unwrap().parse().unwrap()),
        )
    };
    (0..3000).map(|_| times()).find(|times| times.len() >= count).unwrap()
}

#[test]
fn a_live_radar_gets_the_models_hours_around_now() {
    let now = Timestamp::now();
    let run = Timestamp::from_second(now.as_second() / 3600 * 3600).unwrap() - 4 * HOUR;
    let (scratch, provider) = (Scratch::new(), model_around_the_radar(run));
    publish_scan(&provider, 5, "_V06", radar_fixture("scan_120540.h5"));
    let server = Server::start(
        &scratch,
        &format!("view nexrad:KTLX hrrr --no-open --port 0 --mirror {}", provider.url),
    );
    assert_eq!(server.manifest()["title"], "KTLX radar");
    assert!(String::from_utf8_lossy(&server.get("/").1).contains("with/2/data/"));
    let times = times_of_the_second(&server, 4);
    assert!(times[0] > now - 2 * HOUR && times[0] < now && times[3] > now + HOUR, "{times:?}");
}

#[test]
fn an_old_scan_gets_the_run_of_its_own_time() {
    let scratch = Scratch::new();
    scratch.write("scan.h5", &radar_fixture("scan_120540.h5"));
    scratch.run("convert scan.h5 -o radar").ok();
    let scan: Timestamp = scratch.json("radar/skybrick.json")["times"][0].as_str().unwrap().parse().unwrap();
    let hour = Timestamp::from_second(scan.as_second() / 3600 * 3600).unwrap();
    let provider = model_around_the_radar(hour - 2 * HOUR);
    let server =
        Server::start(&scratch, &format!("view scan.h5 hrrr --no-open --port 0 --mirror {}", provider.url));
    assert_eq!(times_of_the_second(&server, 2), [hour, hour + HOUR]);
}

#[test]
fn a_model_that_fails_leaves_the_first_dataset_on_show() {
    let (scratch, provider) = (Scratch::with_dataset(), Provider::new());
    let words = format!("view bricks hrrr bricks --no-open --port 0 --mirror {}", provider.url);
    let server = Server::start(&scratch, &words);
    for (path, status) in [("with/2/", 404), ("with/3/", 200), ("with/4/", 404), ("with/1/", 404), ("", 200)]
    {
        let head = server.get(&format!("/{path}data/skybrick.json")).0;
        assert!(head.starts_with(&format!("http/1.1 {status}")), "{path}: {head}");
    }
    assert_eq!(server.manifest()["times"], scratch.json("bricks/skybrick.json")["times"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_newer_run_takes_over_beside_a_live_radar() {
    use crate::clock::minute;
    let (scratch, provider) = (Scratch::with_clock(), model_around_the_radar(minute(0)));
    let key = minute(180).strftime("%Y/%m/%d/KTLX/KTLX%Y%m%d_%H%M%S_V06").to_string();
    provider.bucket().files.insert(key, radar_fixture("scan_120540.h5"));
    scratch.set_clock(minute(190));
    let server = Server::of(scratch.clocked(&provider, "view nexrad:KTLX hrrr --no-open --port 0"));
    assert_eq!(times_of_the_second(&server, 4), [120, 180, 240, 300].map(minute));

    (0..9).for_each(|step| drop(provider.publish("hrrr", minute(180), step, None)));
    scratch.set_clock(minute(250));
    assert_eq!(times_of_the_second(&server, 5), [120, 180, 240, 300, 360].map(minute));
    let manifests = walkdir::WalkDir::new(scratch.path("cache")).into_iter().flatten();
    let values = manifests.filter(|it| it.file_name() == "skybrick.json").map(|it| {
        let folder = it.path().parent().unwrap().display();
        scratch.run(&format!("probe {folder} --variable t --at 9,49,500hPa --time-index 2")).stdout
    });
    // 205 K and the lead time: the newer run's first hour, and not the older one's fourth.
    assert_eq!(values.collect::<String>().trim().parse::<f64>().unwrap().round(), 206.0);
}
