//! What `verify` and `render` fetch of a host's packs, and hosts that get ranges wrong.

use std::{collections::BTreeSet, io::Write};

use flate2::{Compression, write::GzEncoder};

use crate::{
    host::{Mistake, Reply, host, logging_host},
    support::Scratch,
};

const RIGHT: Mistake = |_, _| {};
const IGNORES_RANGES: Mistake = |_, reply| reply.range = None;

impl Scratch {
    /// The requests for packs that a command makes to a host of `bricks`, each with the bytes that were sent.
    fn requests(&self, mistake: Mistake, words: &str) -> Vec<(String, usize)> {
        let (url, log) = logging_host(self.path("bricks"), mistake);
        self.run(&words.replace("URL", &url)).ok();
        let log = log.lock().unwrap();
        log.iter().filter(|(path, bytes)| path.ends_with(".bin") && *bytes > 0).cloned().collect()
    }

    fn is_whole(&self, (path, bytes): &(String, usize)) -> bool {
        self.read(&format!("bricks/{path}")).len() == *bytes
    }
}

fn compress(reply: &mut Reply) {
    let mut packer = GzEncoder::new(Vec::new(), Compression::none());
    packer.write_all(&reply.body).unwrap();
    reply.body = packer.finish().unwrap();
    reply.set("Content-Encoding", "gzip");
}

#[test]
fn verify_fetches_each_pack_once_and_quick_only_a_few_ranges() {
    let scratch = Scratch::new();
    (0..6).for_each(|hour| scratch.convert("bricks", hour, 200, 0.0));
    let mut manifest = scratch.json("bricks/skybrick.json");
    let ledger = manifest["ledger"].take();
    manifest["places"].as_array_mut().unwrap().retain(|place| place["objects"][0][0] != ledger);
    let packs = Vec::from_iter(scratch.reachable("bricks", &manifest));

    for (mistake, ranges) in [(RIGHT, 1), (IGNORES_RANGES, 0)] {
        let (mut whole, parts): (Vec<_>, Vec<_>) =
            scratch.requests(mistake, "verify URL").into_iter().partition(|it| scratch.is_whole(it));
        whole.sort();
        assert_eq!((Vec::from_iter(whole.into_iter().map(|it| it.0)), parts.len()), (packs.clone(), ranges));
    }
    let quick = scratch.requests(RIGHT, "verify URL --quick");
    assert!(quick.len() <= 14 && !quick.iter().any(|it| scratch.is_whole(it)), "{quick:?}");
}

#[test]
fn render_fetches_ranges_or_else_each_pack_once() {
    let scratch = Scratch::new();
    scratch.convert("bricks", 0, 200, 0.0);
    let job = "render URL --size 48x32 --no-text -o";
    scratch.run(&format!("{} folder.png", job.replace("URL", "bricks"))).ok();
    let parts = scratch.requests(RIGHT, &format!("{job} parts.png"));
    assert!(parts.len() > 2 && !parts.iter().any(|it| scratch.is_whole(it)), "{parts:?}");
    let whole = scratch.requests(IGNORES_RANGES, &format!("{job} whole.png"));
    assert_eq!(whole.len(), BTreeSet::from_iter(parts.iter().map(|(path, _)| path)).len());
    assert!(["parts.png", "whole.png"].iter().all(|name| scratch.read(name) == scratch.read("folder.png")));
}

#[test]
fn each_mistake_with_ranges_is_explained_with_its_remedy() {
    let scratch = Scratch::with_dataset();
    let check = |mistake: Mistake, status, expected: &[&str]| {
        let said = scratch.verify(&host(scratch.path("bricks"), mistake), status, expected);
        assert_eq!(said.matches("Remedy").count(), 1, "{said}");
    };
    check(IGNORES_RANGES, 0, &["warning", "ignores ranges", "status 206", "all whole"]);
    let compresses_whole: Mistake = |_, reply| {
        reply.range = None;
        compress(reply);
    };
    check(compresses_whole, 0, &["warning", "ignores ranges", "Turn off compression for .bin"]);
    check(|_, reply| compress(reply), 1, &["range of the compressed file", "Turn off compression for .bin"]);
    let compresses_range: Mistake = |_, reply| {
        if let Some([first, last]) = reply.range.take() {
            (reply.status, reply.body) = (206, reply.body[first..=last].into());
            compress(reply);
        }
    };
    check(compresses_range, 0, &["warning", "compresses ranges", "all whole"]);
    let shifts: Mistake = |_, reply| reply.range = reply.range.map(|range| range.map(|byte| byte + 1));
    check(shifts, 1, &["other bytes", "unchanged"]);
    check(|_, reply| reply.status = reply.range.map_or(reply.status, |_| 400), 1, &["HTTP 400", "`Range`"]);

    // A damaged file is not the fault of its ranges.
    for name in scratch.objects("bricks") {
        scratch.write(&format!("bricks/{name}"), b"rot");
    }
    check(RIGHT, 1, &["checksum", "upload it again"]);
}
