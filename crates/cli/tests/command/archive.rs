//! ERA5 by name, from a stand-in with the layout of ARCO-ERA5.

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::{
    remote::Host,
    serve::Server,
    support::{Outcome, Scratch},
};

const STORE: &str = "ar/full_37-1h-0p25deg-chunk-1.zarr-v3";
/// 15 December 2011, in hours since 1900.
const DAY: u32 = 981_360;

/// With as many variables as the real one.
fn arco() -> Host {
    let (host, key) =
        (Host::with_store("tests/command/fixtures/arco.zarr", STORE), format!("{STORE}/.zmetadata"));
    let mut all: Value = serde_json::from_slice(&host.disk().files[&key]).unwrap();
    for (number, file) in (0..265).flat_map(|number| [(number, ".zarray"), (number, ".zattrs")]) {
        all["metadata"][format!("more{number}x/{file}")] =
            all["metadata"][format!("2m_temperature/{file}")].clone();
    }
    host.disk().files.insert(key, all.to_string().into());
    host
}

fn run(scratch: &Scratch, host: &Host, words: &str) -> Outcome {
    scratch.run(&format!("{words} --mirror {}", host.url))
}

/// Those of fields that have been sent.
fn chunks(host: &Host) -> Vec<String> {
    let keys = host.sent().into_keys().map(|key| key[STORE.len() + 1..].to_owned());
    keys.filter(|key| key.ends_with(".0.0")).collect()
}

#[test]
fn a_period_comes_by_its_stride_and_only_once() {
    let (scratch, host) = (Scratch::new(), arco());
    let outcome = run(&scratch, &host, "convert era5 -o out --times 2011-12-15T00..2011-12-15T06");
    assert!(outcome.stderr.contains("2 times, about 0 MB"), "{}", outcome.stderr);
    outcome.ok();
    assert_eq!(chunks(&host).len(), 2 * 7);
    assert_eq!([scratch.value("out", "u"), scratch.value("out --time-index 1", "t")], [15.0, 261.0]);
    assert_eq!(scratch.value("out", "wind_speed"), 15f64.hypot(25.0).round());
    let manifest = scratch.json("out/skybrick.json");
    let credit = Timestamp::now().strftime("modified Copernicus Climate Change Service information %Y");
    assert!(manifest["provider"]["credit"].as_str().unwrap().ends_with(&credit.to_string()));
    assert!(scratch.run("info out").ok().contains("3 pressure levels"));
    scratch.run("render out --size 32x32 -o out.png").ok();

    run(&scratch, &host, "convert era5 -o out --times 2011-12-15T00..2011-12-15T07").ok();
    let later = chunks(&host);
    assert!(later.len() == 7 && later.iter().all(|key| key.contains(&format!("/{}.", DAY + 7))), "{later:?}");
    assert_eq!(scratch.value("out --time-index 2", "t"), 262.0);
}

#[test]
fn variables_go_by_either_name_and_steps_count_from_the_time() {
    let (scratch, host) = (Scratch::new(), arco());
    let options =
        "--times 2011-12-15 --steps 7 --variables u_component_of_wind,t,2m_temperature --levels 500..850";
    run(&scratch, &host, &format!("convert era5 -o out {options}")).ok();
    let names = Vec::from_iter(chunks(&host).iter().map(|key| key.split('/').next().unwrap().to_owned()));
    assert_eq!(names, ["2m_temperature", "surface_pressure", "temperature", "u_component_of_wind"]);
    assert_eq!([scratch.value("out", "u"), scratch.value("out", "t")], [22.0, 262.0]);
}

#[test]
fn view_and_info_take_the_newest_hour() {
    let (scratch, host) = (Scratch::new(), arco());
    assert!(run(&scratch, &host, "info era5").ok().contains("2011-12-31T23:00:00Z"));
    assert_eq!(chunks(&host), [""; 0]);
    let server = Server::start(&scratch, &format!("view era5 --no-open --port 0 --mirror {}", host.url));
    assert_eq!(server.manifest()["times"], json!(["2011-12-31T23:00:00Z"]));
}

#[test]
fn what_it_cannot_give_is_refused() {
    let (scratch, host) = (Scratch::new(), arco());
    let span = "it has 1940-01-01T00:00:00Z to 2011-12-31T23:00:00Z";
    let absent = format!("/{}.0.0", DAY + 1);
    let cases = [
        ("convert era5 --times 1939-12-31T23", &[span][..]),
        ("convert era5 --times 2011-12-31..2012-01-01", &[span, "not 2012-01-01T00"]),
        ("convert era5 --times 2011-12-15T01", &[&host.url, &absent, "it is not there"]),
        ("convert era5 --times 2011-12-15T00:30", &["whole hours"]),
        ("convert era5 --times 1950-01-01..2010-01-01", &["at most 4000 times"]),
        ("convert era5 --run 2011-12-15", &["give --times"]),
        ("convert era5 --variables snark", &["no variable \"snark\""]),
        ("follow era5", &["nothing to follow"]),
    ];
    for (words, said) in cases {
        run(&scratch, &host, &format!("{words} -o out")).fails(1, said);
    }
    assert!(!scratch.path("out").exists());
    // A later hour that lacks its chunks does not count as fetched.
    for _ in 0..2 {
        run(&scratch, &host, "convert era5 -o out --times 2011-12-15T00..2011-12-15T01").fails(1, &[&absent]);
        assert_eq!(scratch.json("out/skybrick.json")["times"], json!(["2011-12-15T00:00:00Z"]));
    }
}

#[test]
fn its_url_is_an_input_given_times() {
    let (scratch, host) = (Scratch::new(), arco());
    let url = format!("{}{STORE}", host.url);
    scratch.run(&format!("convert {url} -o out")).fails(1, &["1323648 times, from 1900-01-01", "--times"]);
    assert_eq!(chunks(&host), [""; 0]);
    assert!(scratch.run(&format!("info {url}")).ok().contains("more264x"));
    assert_eq!(chunks(&host), [""; 0]);
    scratch.run(&format!("convert {url} -o out --times 2011-12-15T06 --variables temperature")).ok();
    assert_eq!(
        chunks(&host),
        [format!("surface_pressure/{}.0.0", DAY + 6), format!("temperature/{}.0.0.0", DAY + 6)]
    );
    assert_eq!(scratch.value("out", "temperature"), 261.0);
}
