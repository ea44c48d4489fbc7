//! Folders, and hosts that make one mistake each. `tests/browser/hosting.test.js` has real servers.

use std::fs;

use crate::{
    host::{CACHE, CORS, Mistake, Reply, TYPE, host},
    support::Scratch,
};

impl Scratch {
    #[track_caller]
    pub fn verify(&self, words: &str, status: i32, expected: &[&str]) -> String {
        let outcome = self.run(&format!("verify {words}"));
        let said = outcome.stdout + &outcome.stderr;
        assert_eq!(outcome.status, Some(status), "{said}");
        assert!(expected.iter().all(|text| said.contains(text)), "{expected:?} should be in: {said}");
        said
    }
}

#[test]
fn any_damaged_or_missing_object_is_named() {
    let scratch = Scratch::with_dataset();
    let objects: Vec<_> =
        scratch.files("bricks").into_iter().filter(|name| name.starts_with("objects/")).collect();
    scratch.verify("bricks/skybrick.json", 0, &[&format!("{} objects", objects.len())]);
    for name in objects {
        let (path, bytes) = (format!("bricks/{name}"), scratch.read(&format!("bricks/{name}")));
        scratch.write(&path, &[&bytes[..], b" "].concat());
        scratch.verify("bricks", 1, &[&name, "checksum", "Convert the same input"]);
        fs::remove_file(scratch.path(&path)).unwrap();
        scratch.verify("bricks", 1, &[&name[11..33]]);
        scratch.write(&path, &bytes);
    }
    scratch.verify("nowhere", 1, &["nowhere"]);
    scratch.verify("t.nc", 1, &["t.nc", "neither"]);
}

#[test]
fn the_remedy_for_a_site_mends_it() {
    let scratch = Scratch::with_dataset();
    scratch.site("bricks").ok();
    let brick =
        scratch.files("out").into_iter().find(|name| name.starts_with("data/") && name.ends_with(".bin"));
    for name in ["skybrick.js".into(), brick.unwrap()] {
        let mut bytes = scratch.read(&format!("out/{name}"));
        bytes[9] ^= 1;
        scratch.write(&format!("out/{name}"), &bytes);
        scratch.verify("out", 1, &[name.rsplit('/').next().unwrap(), "Delete the file"]);
        fs::remove_file(scratch.path(&format!("out/{name}"))).unwrap();
        scratch.site("bricks").ok();
        scratch.verify("out", 0, &["of the viewer"]);
    }
    scratch.write("out/catalogue.json", br#"{"skybrick_catalogue": 2}"#);
    scratch.verify("out", 1, &["upgrade"]);
    scratch.write("out/catalogue.json", br#"{"skybrick_catalogue": 1, "datasets": []}"#);
    scratch.verify("out", 1, &["nothing to show"]);
}

#[test]
fn each_mistake_of_a_host_is_explained_with_its_remedy() {
    let scratch = Scratch::with_dataset();
    scratch.site("bricks").ok();
    let check = |words: &str, mistake: Mistake, status, expected: &[&str]| {
        scratch.verify(&format!("{}{words}", host(scratch.path(""), mistake)), status, expected)
    };
    let said = check("out/index.html#scene=1.x", |_, _| {}, 0, &["uncompressed", "all whole"]);
    assert_eq!(said.matches("Remedy").count(), 1, "{said}");

    let portal = "bricks --origin https://Portal.example:443/page";
    check(
        "bricks",
        |_, reply| reply.set(CORS, ""),
        0,
        &["warning", "CORS", "Access-Control-Allow-Origin: *"],
    );
    check(portal, |_, reply| reply.set(CORS, ""), 1, &["error", "pages of https://portal.example."]);
    check(portal, |_, reply| reply.set(CORS, "https://portal.example"), 0, &["Vary: Origin"]);
    check(portal, |_, reply| reply.set(CORS, "https://portal.example/"), 1, &["CORS"]);
    check("bricks", |_, reply| reply.headers.push((CORS, "*")), 1, &["\"*, *\"", "once"]);

    let typed =
        ["refuse to run", "Content-Type: text/javascript", "Content-Type: application/wasm", "as a page"];
    check("out", |_, reply| reply.set(TYPE, "binary/octet-stream"), 1, &typed);
    check(
        "out",
        |_, reply| reply.set("Content-Security-Policy", "default-src 'self'"),
        1,
        &["'wasm-unsafe-eval'"],
    );
    check(
        "bricks",
        |_, reply| reply.set(CACHE, "max-age=0, s-maxage=86400"),
        1,
        &["miss new times", "no-cache", "a 404"],
    );
    check("bricks", |_, reply| reply.set(CACHE, ""), 0, &["caches guess", "immutable"]);
    check("bricks", |_, reply| reply.status = 403, 1, &["forbidden"]);
    check("bricks", |_, reply| reply.status = 503, 1, &["503"]);

    let on_bricks: Mistake =
        |path, reply| reply.set("Content-Encoding", if path.ends_with(".bin") { "gzip" } else { "" });
    check("bricks", on_bricks, 1, &["it is not gzip"]);
    let fallback: Mistake = |path, reply| {
        if reply.status == 404 || path.ends_with(".bin") {
            *reply =
                Reply { status: 200, headers: vec![(TYPE, "text/html")], body: b"<!doctype html>".into() };
        }
    };
    check("bricks", fallback, 1, &["a web page came in its place", "a page of its own", "Answer 404"]);
    check("nowhere", fallback, 1, &["answers with a web page"]);
    let stale: Mistake = |path, reply| {
        if path.ends_with("skybrick.json") {
            reply.body = String::from_utf8_lossy(&reply.body).replace("2020-", "2019-").into();
        }
    };
    check("out --quick", stale, 1, &["out of date", "empty any cache"]);
}

#[test]
fn a_cache_is_a_delay_up_to_an_hour_and_a_fault_beyond() {
    let scratch = Scratch::with_dataset();
    scratch.site("bricks").ok();
    let check = |mistake: Mistake, status, expected: &[&str]| {
        scratch.verify(&format!("{}out", host(scratch.path(""), mistake)), status, expected)
    };
    // What GitHub Pages sends with every file.
    let said =
        check(|_, reply| reply.set(CACHE, "max-age=600"), 0, &["600 s", "that much later", "all whole"]);
    assert!(!said.contains("error") && !said.contains("old viewer"), "{said}");
    check(|_, reply| reply.set(CACHE, "max-age=3600"), 0, &["that much later"]);
    check(|_, reply| reply.set(CACHE, "max-age=3601"), 1, &["miss new times", "old viewer"]);
    let said = check(|_, reply| reply.set(CACHE, "Private, max-age=86400"), 0, &["old viewer"]);
    assert!(!said.contains("new times"), "{said}");
}
