//! `follow`, on a stand-in for the providers.

use std::{
    io::{BufRead, BufReader},
    process::Child,
};

use crate::{
    provider::{Fault, Provider, cycle},
    sources::{publish_scan, radar_fixture},
    support::Scratch,
};

const FOLLOW: &str = "follow gfs -o out --steps 0..12/6 --no-poster";

impl Scratch {
    /// Of each run of the site, the newest first: how many cycles ago it began, and its number of times.
    fn runs(&self) -> Vec<(i32, usize)> {
        let describe = |entry: &serde_json::Value| {
            let manifest = self.json(&format!("out/{}skybrick.json", entry["url"].as_str().unwrap()));
            let back = (0..9).find(|&back| entry["run"] == cycle(back).to_string());
            (back.unwrap_or(-1), manifest["times"].as_array().unwrap().len())
        };
        self.json("out/catalogue.json")["datasets"].as_array().unwrap().iter().map(describe).collect()
    }
}

#[test]
fn runs_come_and_go_through_restarts_and_the_disk_stays_level() {
    let (scratch, provider, mut counts) = (Scratch::new(), Provider::new(), Vec::new());
    let poll = || scratch.fetch(&provider, &format!("{FOLLOW} --once")).ok();
    poll();
    for back in (1..=7).rev() {
        provider.publish("gfs", cycle(back), 0, None);
        poll();
        // The middle step of each run comes only once the next has begun.
        provider.publish("gfs", cycle(back), 12, None);
        provider.publish("gfs", cycle(back + 1), 6, None);
        poll();
        let before = if back < 7 { &[(back + 1, 3)][..] } else { &[] };
        assert_eq!(scratch.runs(), [&[(back, 2)], before].concat());
        counts.push([scratch.files("cache").len(), scratch.files("out").len()]);
    }
    assert!(counts[2..].iter().all(|count| *count == counts[1]), "{counts:?}");
    assert_eq!(provider.most_repeats(), 1);
    scratch.run("verify out").ok();
}

#[test]
fn one_source_or_step_that_fails_holds_back_no_other() {
    let (scratch, provider) = (Scratch::new(), Provider::new());
    let keys = [0, 6, 12].map(|step| provider.publish("gfs", cycle(1), step, None));
    provider.publish("ifs", cycle(1), 0, None);
    publish_scan(&provider, 9, "_V06", radar_fixture("scan_120040.h5"));
    publish_scan(&provider, 3, "_V06", b"damaged".into());
    let failing = keys[1].clone();
    provider.fail(
        move |key| if key == failing || key.contains("/ifs/") { Fault::Status(500) } else { Fault::None },
    );
    let job = format!("{FOLLOW} ifs nexrad:KTLX --once");
    scratch.fetch(&provider, &job).fails(1, &["3 sources failed", &keys[1], "error: ifs", "_V06"]);
    assert_eq!(scratch.runs(), [(1, 2), (-1, 1)]);

    provider.fail(|_| Fault::None);
    publish_scan(&provider, 3, "_V06", radar_fixture("scan_120540.h5"));
    provider.bucket().files.retain(|_, bytes| bytes != b"damaged");
    scratch.fetch(&provider, &job).ok();
    assert_eq!(scratch.runs(), [(1, 3), (1, 1), (-1, 2)]);
}

pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

#[test]
fn it_goes_on_through_an_outage_which_it_logs_once() {
    let (scratch, provider) = (Scratch::new(), Provider::new());
    provider.publish("gfs", cycle(1), 0, None);
    let job = format!("{FOLLOW} --poll-seconds 1 --mirror {}", provider.url);
    let mut running = Running(scratch.command(&job).spawn().unwrap());
    let mut log = BufReader::new(running.0.stderr.take().unwrap()).lines().map(Result::unwrap);
    let mut until = |text: &str| Vec::from_iter(log.by_ref().take_while(|line| !line.contains(text)));
    until("Published");

    let (sender, failures) = std::sync::mpsc::channel();
    provider.fail(move |_| sender.send(()).map_or(Fault::None, |()| Fault::Status(503)));
    provider.publish("gfs", cycle(1), 6, None);
    // Those of three polls.
    assert_eq!(failures.into_iter().take(18).count(), 18);
    let lines = until("it works again");
    assert_eq!(lines.iter().filter(|line| line.contains("HTTP 503")).count(), 1, "{lines:?}");
    assert_eq!(scratch.runs(), [(1, 2)]);
}
