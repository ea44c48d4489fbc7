//! One `follow` through a week, on a clock that leaps.

use std::{
    fs::{self, File},
    thread::sleep,
    time::Duration,
};

use jiff::Timestamp;

use crate::{
    chunks::{archive, publish_chunks},
    clock::minute,
    follow::Running,
    provider::{Fault, Provider},
    support::Scratch,
};

const HOURS_A_LEAP: usize = 3;
const OUTAGE: std::ops::Range<u32> = 99..108;
const RESTARTS: [u32; 2] = [30, 51];

impl Scratch {
    fn start(&self, provider: &Provider) -> Running {
        let words = "follow gfs nexrad:KTST -o out --steps 0..12/6 --keep 4 --no-poster";
        let log = File::options().create(true).append(true).open(self.path("log")).unwrap();
        Running(self.clocked(provider, words).stderr(log).spawn().unwrap())
    }

    /// Of each dataset of the site: its run, or else its first time, and its last time.
    fn published(&self) -> Option<Vec<[Timestamp; 2]>> {
        let catalogue: serde_json::Value =
            serde_json::from_slice(&fs::read(self.path("out/catalogue.json")).ok()?).ok()?;
        let ends = |entry: &serde_json::Value| {
            [0, 1].map(|end| entry["times"][end].as_str().unwrap().parse().unwrap())
        };
        Some(catalogue["datasets"].as_array()?.iter().map(ends).collect())
    }

    fn log(&self) -> String {
        String::from_utf8(self.read("log")).unwrap()
    }

    #[track_caller]
    fn wait_for(&self, is_met: impl Fn() -> bool) {
        let met = (0..12_000).any(|_| is_met() || (sleep(Duration::from_millis(10)), false).1);
        assert!(met, "{:?}\n{}", self.published(), self.log());
    }

    fn bytes(&self, folder: &str) -> u64 {
        let files = walkdir::WalkDir::new(self.path(folder)).into_iter().flatten();
        files.filter_map(|file| file.metadata().ok()).filter(|it| it.is_file()).map(|it| it.len()).sum()
    }
}

/// In kB.
fn resident(running: &Running) -> u64 {
    let status = fs::read_to_string(format!("/proc/{}/status", running.0.id())).unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("RssAnon:")).unwrap();
    line.trim_end_matches("kB").trim().parse().unwrap()
}

#[test]
fn follow_keeps_a_site_current_for_a_week_of_faults_and_stays_level() {
    let (scratch, provider) = (Scratch::with_clock(), Provider::new());
    scratch.set_clock(minute(0));
    let (mut running, mut levels) = (scratch.start(&provider), Vec::new());
    for hour in (0..7 * 24).step_by(HOURS_A_LEAP) {
        let (now, run) = (60 * hour, 60 * (hour - hour % 6));
        let mut faults = [Fault::Status(429), Fault::Cut, Fault::None, Fault::Unfinished, Fault::Status(503)]
            .into_iter()
            .chain([Fault::None; 6])
            .cycle();
        provider.fail(move |key| match faults.next().unwrap() {
            _ if OUTAGE.contains(&hour) => Fault::Status(503),
            // Only a file with an index appears before it is whole.
            Fault::Unfinished if !key.contains("pgrb2") || key.ends_with("idx") => Fault::None,
            fault => fault,
        });
        let steps: &[u8] = if now == run { &[0] } else { &[6, 12] };
        steps.iter().for_each(|&step| drop(provider.publish("gfs", minute(run), step, None)));
        provider.bucket().files.retain(|key, _| !key.contains("KTST"));
        archive(&provider, now);
        publish_chunks(&provider, hour * 10 % 999 + 1, now + 6, ..=5);
        scratch.set_clock(minute(now + 10));
        if RESTARTS.contains(&hour) {
            drop(running);
            running = scratch.start(&provider);
        }
        if OUTAGE.contains(&hour) {
            scratch
                .wait_for(|| scratch.log().lines().any(|it| it.contains("gfs: ") && it.contains("HTTP 503")));
            continue;
        }
        let ends = [[now, now + 6], [run, run + 60 * u32::from(steps[steps.len() - 1])]];
        let runs = (hour as usize / 6 + 1).min(4);
        scratch.wait_for(|| {
            let site = scratch.published().unwrap_or_default();
            ends.iter().all(|ends| site.contains(&ends.map(minute))) && site.len() == 1 + runs
        });
        levels.push((hour / 24, [scratch.bytes("cache"), scratch.bytes("out/data"), resident(&running)]));
    }
    drop(running);

    let peak = |day, at: usize| levels.iter().filter(|it| it.0 == day).map(|it| it.1[at]).max().unwrap();
    for (at, what) in ["the work folder", "the site", "memory"].into_iter().enumerate() {
        assert!(peak(6, at) < peak(3, at) * 5 / 4, "{what} grows: {levels:?}");
    }
    scratch.run("verify out").ok();
    let log = scratch.log();
    assert!(log.lines().all(|line| line.starts_with("2020-03-")), "{log}");
    assert!(log.contains("gfs: it works again"), "{log}");
}
