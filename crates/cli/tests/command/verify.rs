//! Folders, and hosts that make one mistake each. `tests/browser/hosting.test.js` has real servers.

use std::fs;

use crate::{
    host::{CACHE, CORS, Mistake, Reply, TYPE, host},
    site::FIRST,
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
fn any_damaged_or_missing_file_is_named_once_and_the_remedy_mends_it() {
    let scratch = Scratch::with_dataset();
    let objects = scratch.objects("bricks");
    scratch.verify("bricks/skybrick.json", 0, &[&format!("in {} files", objects.len())]);
    let harms: [fn(&Scratch, &str); 5] = [
        |scratch, path| scratch.damage(path, 0.0),
        |scratch, path| scratch.damage(path, 0.9),
        |scratch, path| scratch.write(path, &[&scratch.read(path)[..], b" "].concat()),
        |scratch, path| scratch.write(path, &scratch.read(path)[..20]),
        |scratch, path| fs::remove_file(scratch.path(path)).unwrap(),
    ];
    for name in &objects {
        for (harm, cause) in harms.iter().zip(["checksum", "checksum", "checksum", "checksum", "not be read"])
        {
            let scratch = Scratch::with_dataset();
            harm(&scratch, &format!("bricks/{name}"));
            let said = scratch.verify("bricks", 1, &[name, cause, "Convert the same input"]);
            assert_eq!(said.matches("objects/").count(), 1, "{said}");
            scratch.run("convert t.nc -o bricks").ok();
            scratch.verify("bricks", 0, &[]);
        }
    }
    scratch.verify("nowhere", 1, &["nowhere"]);
    scratch.verify("t.nc", 1, &["t.nc", "neither"]);
}

#[test]
fn the_remedies_mend_a_dataset_of_several_jobs() {
    let build = || {
        let scratch = Scratch::new();
        [0, 6].into_iter().for_each(|hour| scratch.convert("bricks", hour, 4, 0.0));
        scratch
    };
    let mut remedies = Vec::new();
    for name in build().objects("bricks") {
        let (scratch, path) = (build(), format!("bricks/{name}"));
        scratch.damage(&path, 0.99);
        let is_unused = scratch.run("verify bricks").stdout.contains("Delete it");
        scratch.verify("bricks", i32::from(!is_unused), &[&name]);
        if is_unused {
            fs::remove_file(scratch.path(&path)).unwrap();
        } else {
            scratch.run("convert bricks-0.nc bricks-6.nc -o bricks").ok();
        }
        scratch.verify("bricks", 0, &[]);
        remedies.push(is_unused);
    }
    assert!(remedies.contains(&true) && remedies.contains(&false));
}

#[test]
fn the_remedy_for_a_site_mends_it() {
    let scratch = Scratch::with_dataset();
    scratch.site("bricks").ok();
    for name in
        scratch.objects("out").into_iter().chain(["skybrick.js".into(), format!("{FIRST}skybrick.json")])
    {
        scratch.damage(&format!("out/{name}"), 0.0);
        scratch.verify("out", 1, &[name.rsplit('/').next().unwrap(), "`--repair`"]);
        scratch.site("bricks --repair").ok();
        scratch.verify("out", 0, &["of the viewer"]);
    }
    // A small copy gets a missing file back from any job.
    fs::remove_file(scratch.path(&format!("out/{}", scratch.objects("out")[0]))).unwrap();
    scratch.site("bricks").ok();
    scratch.verify("out", 0, &[]);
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
            let (headers, body) = (vec![(TYPE, "text/html")], b"<!doctype html>".into());
            *reply = Reply { status: 200, headers, body, range: None };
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
