//! Files and Zarr stores by their URLs, from a stand-in for a web host and for S3.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    hash::{DefaultHasher, Hash, Hasher},
    io::Write,
    ops::Range,
    path::Path,
    sync::{Arc, Mutex, MutexGuard},
};

use serde_json::json;

use crate::{
    host::serve,
    serve::Server,
    support::{Outcome, Scratch, forecast, warmer_forecast},
};

type Meddling = Box<dyn FnMut(&str, &mut Answer) + Send>;

/// What will be answered.
pub struct Answer {
    pub status: u16,
    file: Vec<u8>,
    has_tag: bool,
    has_ranges: bool,
    /// Only half the body comes.
    is_cut: bool,
}

#[derive(Default)]
pub struct Disk {
    pub files: BTreeMap<String, Vec<u8>>,
    meddling: Option<Meddling>,
    /// The bytes of each key that have been sent, but for those of a mere glance.
    sent: Vec<(String, Range<usize>)>,
    heads: Vec<String>,
}

pub struct Host {
    pub url: String,
    disk: Arc<Mutex<Disk>>,
}

impl Disk {
    /// Two entries a page.
    fn listing(&self, bucket: &str, query: &BTreeMap<String, String>) -> Vec<u8> {
        let prefix = &query["prefix"];
        let folder = |key: &String| {
            Some(key.strip_prefix(&format!("{bucket}{prefix}"))?.split_once('/')?.0.to_owned())
        };
        let names = BTreeSet::from_iter(self.files.keys().filter_map(folder));
        let start = query.get("continuation-token").map_or(0, |token| token.parse().unwrap());
        let entry = |name| format!("<CommonPrefixes><Prefix>{prefix}{name}/</Prefix></CommonPrefixes>");
        let entries = String::from_iter(names.iter().skip(start).take(2).map(entry));
        let (is_cut, next) = (start + 2 < names.len(), start + 2);
        let more = format!(
            "<IsTruncated>{is_cut}</IsTruncated><NextContinuationToken>{next}</NextContinuationToken>"
        );
        format!("<ListBucketResult>{more}{entries}</ListBucketResult>").into()
    }

    fn respond(&mut self, target: &str, head: &[String]) -> Vec<u8> {
        self.heads.push(head.join("\n"));
        let (key, query) = target.split_once('?').unwrap_or((target, ""));
        let query = BTreeMap::from_iter(form_urlencoded::parse(query.as_bytes()).into_owned());
        let file = if query.contains_key("list-type") {
            Some(self.listing(key, &query))
        } else {
            self.files.get(key).cloned()
        };
        let status = if file.is_some() { 200 } else { 404 };
        let mut answer =
            Answer { status, file: file.unwrap_or_default(), has_tag: true, has_ranges: true, is_cut: false };
        let range =
            head.iter().find_map(|line| Some(line.to_lowercase().strip_prefix("range: bytes=")?.to_owned()));
        let is_glance = range.as_deref() == Some("0-0");
        self.meddling.iter_mut().for_each(|meddle| meddle(if is_glance { "" } else { key }, &mut answer));
        let Answer { mut status, file, has_tag, has_ranges, is_cut } = answer;
        let (mut hasher, size) = (DefaultHasher::new(), file.len());
        file.hash(&mut hasher);
        let mut headers = if has_tag { format!("ETag: \"{}\"\r\n", hasher.finish()) } else { String::new() };
        if status == 301 {
            headers += "x-amz-bucket-region: eu-west-1\r\n";
        }
        let mut part = 0..if status == 200 { size } else { 0 };
        if let Some((first, last)) =
            range.as_ref().and_then(|own| own.split_once('-')).filter(|_| has_ranges && status == 200)
        {
            part = match (first.parse(), last.parse::<usize>()) {
                (Ok(first), last) => first..last.map_or(size, |last| size.min(last + 1)),
                (_, count) => size - count.unwrap()..size,
            };
            headers += &format!("Content-Range: bytes {}-{}/{size}\r\n", part.start, part.end - 1);
            status = 206;
        }
        let head = format!(
            "HTTP/1.0 {status} -\r\n{headers}Retry-After: 0\r\nContent-Length: {}\r\n\r\n",
            part.len()
        );
        part.end -= if is_cut { part.len() / 2 } else { 0 };
        self.sent.extend(
            (!is_glance && !part.is_empty() && !query.contains_key("list-type"))
                .then(|| (key.into(), part.clone())),
        );
        [head.as_bytes(), &file[part]].concat()
    }
}

impl Host {
    pub fn new() -> Self {
        let disk = Arc::<Mutex<Disk>>::default();
        let own = disk.clone();
        let url = serve(move |target, head, stream| {
            _ = stream.write_all(&own.lock().unwrap().respond(target, head))
        });
        Self { url, disk }
    }

    /// With a fixture, by its path from this crate, under `prefix`.
    pub fn with_store(fixture: &str, prefix: &str) -> Self {
        let (host, root) = (Self::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join(fixture));
        for file in walkdir::WalkDir::new(&root).into_iter().flatten().filter(|own| own.path().is_file()) {
            let key = format!("{prefix}/{}", file.path().strip_prefix(&root).unwrap().display());
            host.put(&key, fs::read(file.path()).unwrap());
        }
        host
    }

    pub fn disk(&self) -> MutexGuard<'_, Disk> {
        self.disk.lock().unwrap()
    }

    fn put(&self, key: &str, bytes: Vec<u8>) {
        self.disk().files.insert(key.into(), bytes);
    }

    /// `meddling` is told each key that is fetched; for a glance, none.
    pub fn meddle(&self, meddling: impl FnMut(&str, &mut Answer) + Send + 'static) {
        self.disk().meddling = Some(Box::new(meddling));
    }

    /// The keys that have been sent since the last call, and how many bytes. None may have been sent twice.
    #[track_caller]
    pub fn sent(&self) -> BTreeMap<String, usize> {
        let (mut bytes, mut counts) = (BTreeSet::new(), BTreeMap::new());
        let sent = std::mem::take(&mut self.disk().sent);
        for (key, part) in &sent {
            assert!(part.clone().all(|byte| bytes.insert((key, byte))), "{key} has been sent twice");
            *counts.entry(key.clone()).or_default() += part.len();
        }
        counts
    }

    fn as_s3(&self, scratch: &Scratch, words: &str, keys: &[(&str, &str)]) -> Outcome {
        let mut command = scratch.command(words);
        command
            .env_remove("AWS_ACCESS_KEY_ID")
            .env_remove("AWS_SESSION_TOKEN")
            .env("AWS_ENDPOINT_URL", &self.url);
        Outcome::of(command.envs(keys.iter().copied()), b"")
    }
}

fn tiles(version: u8) -> Host {
    Host::with_store(&format!("tests/command/fixtures/tiles{version}.zarr"), "s.zarr")
}

/// The temperature of the first time at 0°E 0°N in the dataset that `view` opens.
fn viewed(scratch: &Scratch, words: &str) -> f64 {
    let shown = Server::start(scratch, &format!("view {words} --no-open --port 0")).manifest();
    let manifests =
        scratch.files("cache/skybrick/views").into_iter().filter(|own| own.ends_with("/skybrick.json"));
    let mut manifests = manifests.map(|own| format!("cache/skybrick/views/{own}"));
    scratch.value(
        manifests.find(|own| scratch.json(own) == shown).unwrap().trim_end_matches("/skybrick.json"),
        "t",
    )
}

#[test]
fn a_file_comes_beside_a_local_one_through_cuts_and_refusals_and_leaves_nothing() {
    let (scratch, host) = (Scratch::new(), Host::new());
    scratch.write("a.nc", &forecast(0, 4));
    host.put("my%20run/b.nc", forecast(6, 4));
    let mut count = 0;
    host.meddle(move |key, answer| {
        count += usize::from(!key.is_empty());
        answer.status = [200, 503, 200, 429].get(count).copied().unwrap_or(200);
        answer.is_cut = count < 6;
    });
    scratch.run(&format!("convert a.nc {}my%20run/b.nc -o out", host.url)).ok();
    assert_eq!([scratch.value("out", "t"), scratch.value("out --time-index 1", "t")], [200.0, 206.0]);
    assert_eq!(host.sent(), [("my%20run/b.nc".into(), forecast(6, 4).len())].into());
    assert!(scratch.run(&format!("info {}my%20run/b.nc", host.url)).ok().contains("2020-01-01T06"));
    assert_eq!(scratch.files("cache"), [""; 0]);
}

#[test]
fn a_cut_file_is_finished_without_ranges_but_never_from_another_version() {
    for is_replaced in [false, true] {
        let (scratch, host, mut count) = (Scratch::new(), Host::new(), 0);
        host.put("t.nc", forecast(0, 4));
        host.meddle(move |key, answer| {
            count += usize::from(!key.is_empty());
            (answer.is_cut, answer.has_ranges) = (count == 1, is_replaced);
            if count > 1 && is_replaced {
                answer.file = warmer_forecast(0, 4, 9.0);
            }
        });
        let outcome = scratch.run(&format!("convert {}t.nc -o out", host.url));
        if is_replaced {
            outcome.fails(1, &["t.nc: it changed while it was being fetched"]);
        } else {
            outcome.ok();
            assert_eq!(scratch.value("out", "t"), 200.0);
        }
    }
}

#[test]
fn view_fetches_a_file_again_only_if_it_has_changed_or_may_have() {
    let (scratch, host) = (Scratch::new(), Host::new());
    let url = format!("{}t.nc", host.url);
    let look = |options: &str| (viewed(&scratch, &format!("{url}{options}")), host.sent().len());
    host.put("t.nc", forecast(0, 4));
    assert_eq!([look(""), look(""), look(" --variables t")], [(200.0, 1), (200.0, 0), (200.0, 0)]);
    host.put("t.nc", warmer_forecast(0, 4, 9.0));
    assert_eq!([look(""), look("")], [(209.0, 1), (209.0, 0)]);
    assert_eq!(scratch.files("cache/skybrick/downloads").len(), 1);
    host.meddle(|_, answer| answer.has_tag = false);
    assert_eq!(look(""), (209.0, 1));
    host.put("t.nc", warmer_forecast(0, 4, 3.0));
    assert_eq!(look(""), (203.0, 1));
}

#[test]
fn secrets_reach_the_host_and_nothing_else() {
    let (scratch, host) = (Scratch::new(), tiles(2));
    host.put("t.nc", forecast(0, 4));
    host.put("junk.nc", b"junk".into());
    let url = |name| format!("{}{name}?sig=SECRET", host.url.replace("//", "//me:SECRET@"));
    for name in ["t.nc", "s.zarr"] {
        viewed(&scratch, &url(name));
    }
    let is_told = |head: &String| head.contains("?sig=SECRET HTTP") && head.contains("Basic bWU6U0VDUkVU");
    assert!(host.disk().heads.iter().all(is_told));
    for file in scratch.files("cache") {
        let text = String::from_utf8_lossy(&scratch.read(&format!("cache/{file}"))).into_owned();
        assert!(!(file + &text).contains("SECRET"));
    }
    let cases = [
        (url("junk.nc"), format!("{}junk.nc: it is not GRIB", host.url)),
        (url("none.nc"), format!("{}none.nc: there is no such file", host.url)),
        (host.url.replace("//", "//me:SECRET/SECRET@"), "a URL cannot be understood".into()),
    ];
    for (url, words) in cases {
        let outcome = scratch.run(&format!("convert {url} -o out"));
        assert!(!outcome.stderr.contains("SECRET"), "{}", outcome.stderr);
        outcome.fails(1, &[&words]);
    }
}

#[test]
fn a_dataset_is_no_input() {
    let (scratch, host) = (Scratch::with_dataset(), Host::new());
    host.put("bricks/skybrick.json", scratch.read("bricks/skybrick.json"));
    for path in ["bricks", "bricks/", "bricks/skybrick.json"] {
        scratch.run(&format!("convert {}{path} -o out", host.url)).fails(1, &["is a dataset already"]);
    }
}

#[test]
fn a_store_gives_only_the_chunks_that_are_wanted() {
    let part = "--variables t --times 2020-01-01T03 --levels 500 --bbox -45,10,45,30";
    for version in [2, 3] {
        let (scratch, host) = (Scratch::new(), tiles(version));
        let probe = |options: &str, at: &str| {
            let value = scratch.run(&format!("probe {options} --at {at}")).ok();
            (value.trim().parse::<f64>().unwrap() * 10.0).round() / 10.0
        };
        let fields = || {
            Vec::from_iter(
                host.sent().into_iter().filter(|(key, _)| key.contains("/t/") || key.contains("other")),
            )
        };
        assert!(scratch.run(&format!("info {}s.zarr", host.url)).ok().contains("8 × 4"));
        assert_eq!(fields(), []);
        scratch.run(&format!("convert {}s.zarr -o part {part}", host.url)).ok();
        let sent = fields();
        if version == 2 {
            assert!(sent.iter().map(|(key, _)| key).eq(["s.zarr/t/1.1.0.0", "s.zarr/t/1.1.0.3"]), "{sent:?}");
        } else {
            // The index of 16 chunks, and two of them.
            let (key, index) = ("s.zarr/t/c/1/0/0/0", 16 * 16 + 4);
            let chunk = (host.disk().files[key].len() - index) / 16;
            assert!(sent.len() == 1 && (index + chunk..index + 3 * chunk).contains(&sent[0].1), "{sent:?}");
        }
        assert_eq!(
            ["45,10", "-45,30"].map(|at| probe("part --variable t@isobaricInhPa:500", at)),
            [260.0, 268.0]
        );

        host.meddle(move |_, answer| answer.has_ranges = version == 2);
        scratch
            .run(&format!(
                "convert {}s.zarr/ -o ends --times 2020-01-01T00,2020-01-01T02..2020-01-01T09",
                host.url
            ))
            .ok();
        host.sent();
        let values =
            [0, 1, 2].map(|at| probe(&format!("ends --variable t --time-index {at}"), "180,-30,850hPa"));
        assert_eq!(values, [259.5, 261.5, 262.5]);
        let outcome = scratch.run(&format!("convert {}s.zarr -o none --times 2021-01-01", host.url));
        outcome.fails(1, &["has 2020-01-01T00:00:00Z to 2020-01-01T03:00:00Z"]);
    }
}

#[test]
fn only_a_chunk_that_is_not_found_is_missing() {
    let (scratch, host, key) = (Scratch::new(), tiles(2), "s.zarr/t/0.1.0.1");
    let convert = |status| {
        host.meddle(move |own, answer| answer.status = if own == key { status } else { answer.status });
        scratch.run(&format!("convert {}s.zarr -o out{status}", host.url))
    };
    for status in [401, 403, 410, 500] {
        convert(status).fails(1, &[&format!("{}{key}: HTTP {status}", host.url)]);
    }
    convert(404).ok();
    assert_eq!(scratch.value("out404", "t"), 255.0);
    assert_eq!(scratch.run("probe out404 --variable t --at 90,30,500hPa").ok().trim(), "nan");
}

#[test]
fn view_looks_whether_the_chunks_of_a_store_have_changed() {
    let (scratch, host) = (Scratch::new(), tiles(2));
    let look =
        || (viewed(&scratch, &format!("{}s.zarr", host.url)), host.sent().contains_key("s.zarr/t/0.0.0.0"));
    assert_eq!([look(), look()], [(255.0, true), (255.0, false)]);
    for row in 0..2 {
        let later = host.disk().files[&format!("s.zarr/t/1.1.{row}.0")].clone();
        host.put(&format!("s.zarr/t/0.1.{row}.0"), later);
    }
    assert_eq!(look(), (257.0, true));
}

#[test]
fn a_store_without_consolidated_metadata_is_listed_in_a_bucket() {
    for name in ["v2", "v3", "codecs3", "tree", "wrf2"] {
        let fixture = format!("../ingest/tests/netcdf/fixtures/{name}.zarr");
        let (scratch, host) = (Scratch::new(), Host::with_store(&fixture, "bucket/a/s"));
        host.as_s3(&scratch, "convert s3://bucket/a/s -o far", &[]).ok();
        host.sent();
        assert!(host.disk().heads.iter().all(|head| !head.contains("X-Amz")));
        let mut local = scratch.command("convert -o near");
        Outcome::of(local.arg(Path::new(env!("CARGO_MANIFEST_DIR")).join(fixture)), b"").ok();
        assert_eq!(scratch.json("far/skybrick.json"), scratch.json("near/skybrick.json"), "{name}");
        scratch.run(&format!("info {}bucket/a/s", host.url)).fails(1, &["without consolidated metadata"]);
    }
}

#[test]
fn keys_sign_the_requests_to_a_bucket_in_the_region_that_it_names() {
    let (scratch, host) = (Scratch::new(), Host::new());
    host.put("bucket/t.nc", forecast(0, 4));
    let keys = [("AWS_ACCESS_KEY_ID", "NAME"), ("AWS_SECRET_ACCESS_KEY", "SECRET")];
    let mut status = [301].into_iter();
    host.meddle(move |_, answer| answer.status = status.next().unwrap_or(answer.status));
    host.as_s3(&scratch, "convert s3://bucket/t.nc -o out", &keys).ok();
    assert!(host.disk().heads.last().unwrap().contains("eu-west-1"));
    assert_eq!(scratch.json("out/skybrick.json")["times"], json!(["2020-01-01T00:00:00Z"]));
    assert!(host.disk().heads.iter().all(|head| head.contains("X-Amz-Credential=NAME")));
    host.meddle(|_, answer| answer.status = 403);
    let outcome = host.as_s3(&scratch, "info s3://bucket/t.nc", &keys);
    assert!(!outcome.stderr.contains("X-Amz"));
    outcome.fails(1, &["s3://bucket/t.nc: HTTP 403"]);
}
