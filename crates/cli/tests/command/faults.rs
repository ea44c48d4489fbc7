//! Jobs that are killed, or find the disk full, at each of their changes to it in turn.

use std::fs;

use serde_json::{Value, json};

use crate::{
    site::FIRST,
    support::{Outcome, Scratch, forecast},
};

const FAULTS: [&str; 2] = ["kill", "full"];
const RECORD: &str = "out/.skybrick-site/record.json";

impl Scratch {
    /// With `faults.c` compiled.
    fn with_faults() -> Self {
        let scratch = Self::with_dataset();
        scratch.compile("faults", include_bytes!("faults.c"));
        scratch
    }

    /// Whether the job got as far as the fault.
    fn meets(&self, words: &str, fault: &str, after: usize) -> bool {
        let mut command = self.command(words);
        command.env("LD_PRELOAD", self.path("faults.so")).env("RAYON_NUM_THREADS", "1");
        let outcome = Outcome::of(command.env("FAULT", fault).env("FAULT_AFTER", after.to_string()), b"");
        match (outcome.status, fault) {
            (Some(0), _) => return false,
            (status, "kill") => assert_eq!(status, None, "{}", outcome.stderr),
            _ => outcome.fails(1, &["No space left"]),
        }
        true
    }

    /// Puts the fault at each moment of a job that starts from `out` as it is now, and calls `check`.
    fn at_each_moment(&self, words: &str, fault: &str, check: impl Fn()) {
        fs::rename(self.path("out"), self.path("start")).ok();
        let start = self.files("start");
        let restore = || {
            fs::remove_dir_all(self.path("out")).ok();
            // Links are enough, since a file that was changed in place would fail the checks.
            for name in &start {
                let copy = self.path("out").join(name);
                fs::create_dir_all(copy.parent().unwrap()).unwrap();
                fs::hard_link(self.path("start").join(name), copy).unwrap();
            }
        };
        let meets = |&after: &usize| {
            restore();
            self.meets(words, fault, after)
        };
        let moments = (0..).take_while(meets).inspect(|_| check()).count();
        // The least job writes three packs and a manifest.
        assert!(moments >= 4, "{fault} was met only {moments} times");
        restore();
        fs::remove_dir_all(self.path("start")).ok();
    }

    fn manifest(&self, folder: &str) -> Option<Vec<u8>> {
        fs::read(self.path(folder).join("skybrick.json")).ok()
    }
}

#[test]
fn a_conversion_leaves_the_old_state_or_the_new_and_a_rerun_finishes_it() {
    let scratch = Scratch::with_faults();
    scratch.write("later.nc", &forecast(6, 4));
    // First into a new folder, then into the dataset that this gives.
    for input in ["t.nc", "later.nc"] {
        scratch.run(&format!("convert {input} -o whole")).ok();
        let job = format!("convert {input} -o out");
        let (states, objects) = (["out", "whole"].map(|name| scratch.manifest(name)), scratch.objects("out"));
        for fault in FAULTS {
            scratch.at_each_moment(&job, fault, || {
                assert!(states.contains(&scratch.manifest("out")));
                if scratch.manifest("out").is_some() {
                    scratch.run("verify out").ok();
                }
                if fault == "full" {
                    assert_eq!(scratch.objects("out"), objects, "the job should give the space back");
                }
                scratch.run(&job).ok();
                assert_eq!(scratch.manifest("out"), states[1]);
                assert_eq!(scratch.objects("out"), scratch.objects("whole"));
                assert!(!scratch.files("out").iter().any(|name| name.contains("job-")));
            });
        }
        scratch.run(&job).ok();
    }
}

#[test]
fn a_migration_that_is_interrupted_loses_nothing() {
    let (scratch, job) = (Scratch::with_faults(), "convert next.nc -o out");
    scratch.copy_stored("version-1");
    for fault in FAULTS {
        scratch.at_each_moment(job, fault, || {
            scratch.run("verify out").ok();
            scratch.assert_stored("u", &[0, 1], |speed| 0.6 * speed);
            scratch.run(job).ok();
            scratch.assert_stored("wind_speed", &[1, 2], |speed| speed);
        });
    }
}

#[test]
fn a_site_always_lists_whole_runs_and_a_rerun_finishes_it() {
    let scratch = Scratch::with_faults();
    scratch.convert("next", 6, 4, 0.0);
    scratch.site("bricks").ok();
    let job = "site next --keep 1 -o out --no-poster";
    let count = scratch.objects("out").len();
    for fault in FAULTS {
        scratch.at_each_moment(job, fault, || {
            let listed = scratch.listed();
            assert!(listed == ["R 00 200"] || listed == ["R 06 206"], "{listed:?}");
            scratch.run(job).ok();
            assert_eq!(scratch.listed(), ["R 06 206"]);
            assert_eq!(scratch.objects("out").len(), count);
        });
    }
}

#[test]
fn a_copy_that_gains_a_member_and_its_mean_stays_whole_and_a_rerun_finishes_it() {
    let scratch = Scratch::with_faults();
    let job = "site ensemble -o out --no-poster";
    for number in [0, 1, 2] {
        if number == 2 {
            scratch.run(job).ok();
        }
        scratch.add_member(0, number);
    }
    // As a copy that is too large to go through.
    scratch.edit_json(RECORD, |record| record["entries"][0]["tally"]["size"] = 1_000_000.into());
    for fault in FAULTS {
        scratch.at_each_moment(job, fault, || {
            scratch.run(&format!("verify out/{FIRST}")).ok();
            scratch.run(job).ok();
            scratch.assert_mean(0, &[0, 1, 2]);
        });
    }
}

impl Scratch {
    /// Publishes noisy runs of about 1 MB each, and makes one more, `next`. Gives the size of the site.
    fn with_runs(&self, hours: &[u8]) -> usize {
        for &hour in hours.iter().chain(&[18]) {
            let (mut file, mut noise) = (forecast(hour, 600), u32::from(hour) + 1);
            // The third byte of each temperature.
            for byte in file.iter_mut().rev().skip(1).step_by(4).take(2 * 600 * 600) {
                noise = noise.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
                *byte = (noise >> 24) as u8;
            }
            self.write("run.nc", &file);
            let folder = if hour == 18 { "next".into() } else { format!("run-{hour}") };
            self.run(&format!("convert run.nc -o {folder} --variables t")).ok();
        }
        hours.iter().for_each(|hour| drop(self.site(&format!("run-{hour} --title R")).ok()));
        self.files("out").iter().map(|name| self.read(&format!("out/{name}")).len()).sum()
    }

    fn hours(&self) -> Vec<String> {
        self.run("verify out").ok();
        self.listed().iter().map(|run| run[2..4].into()).collect()
    }
}

#[test]
fn a_full_site_retires_its_oldest_run_early_to_take_the_new_one() {
    let scratch = Scratch::with_faults();
    let size = scratch.with_runs(&[0, 6, 12]);
    // Without --keep, no run is the job's to delete.
    assert!(scratch.meets("site next --title R -o out --no-poster", "small", size));
    assert_eq!(scratch.hours(), ["12", "06", "00"]);
    assert!(!scratch.meets("site next --title R --keep 3 -o out --no-poster", "small", size));
    assert_eq!(scratch.hours(), ["18", "12", "06"]);
}

#[test]
fn a_full_site_keeps_its_last_run_and_gives_back_what_did_not_fit() {
    let scratch = Scratch::with_faults();
    let size = scratch.with_runs(&[12]);
    let objects = scratch.objects("out");
    // As a new run, and then as a further time of the one that is there.
    scratch.run("convert run.nc -o run-12 --variables t").ok();
    for source in ["next", "run-12"] {
        let job = format!("site {source} --title R --keep 1 -o out --no-poster");
        assert!(scratch.meets(&job, "small", size + 100_000));
        assert_eq!((scratch.hours(), scratch.objects("out")), (vec!["12".into()], objects.clone()));
    }
}

/// The folder that a script at the top of the site points into.
fn version(scratch: &Scratch, entry: &str) -> String {
    let script = String::from_utf8(scratch.read(&format!("out/{entry}"))).unwrap();
    format!("out/{}", script.split('"').nth(1).unwrap().strip_suffix(entry).unwrap())
}

#[test]
fn an_upgrade_never_mixes_two_viewers_and_keeps_the_old_one_for_open_pages() {
    const ENTRIES: [&str; 3] = ["skybrick.js", "client.js", "iframe.js"];
    let scratch = Scratch::with_faults();
    scratch.site("bricks").ok();
    let new = version(&scratch, ENTRIES[0]);
    let sizes = |folder: &str| -> Vec<_> {
        let size = |name: String| (scratch.path(folder).join(&name).metadata().unwrap().len(), name);
        scratch.files(folder).into_iter().map(size).collect()
    };
    let whole = sizes(&new);

    // As an earlier release would have written it.
    let (id, old) = (new.split('/').nth_back(1).unwrap(), "out/viewer/earlier");
    fs::rename(scratch.path(&new), scratch.path(old)).unwrap();
    for name in ENTRIES.map(|name| format!("out/{name}")).iter().map(String::as_str).chain([RECORD]) {
        scratch.write(name, String::from_utf8_lossy(&scratch.read(name)).replace(id, "earlier").as_bytes());
    }
    scratch.at_each_moment("site bricks -o out --no-poster", "kill", || {
        assert!(ENTRIES.iter().all(|entry| sizes(&version(&scratch, entry)) == whole));
    });

    assert!(scratch.meets("site bricks -o out --no-poster", "full", 5));
    scratch.site("bricks").ok();
    scratch.run("verify out").ok();
    assert_eq!((version(&scratch, ENTRIES[0]), sizes(old)), (new, whole));
    scratch.edit_json(RECORD, |record| {
        let ended =
            record["viewer"].as_object_mut().unwrap().values_mut().filter(|ended| **ended != Value::Null);
        ended.for_each(|ended| ended["secs_since_epoch"] = json!(0));
    });
    scratch.site("bricks").ok();
    assert!(!scratch.path(old).exists());
    scratch.run("verify out").ok();
}

#[test]
fn a_picture_is_replaced_whole_or_not_at_all_and_nothing_else_is() {
    let scratch = Scratch::with_faults();
    let (job, old) = ("render bricks --size 16x16 -o link.png", b"\x89PNG of yesterday");
    scratch.write("picture.png", old);
    std::os::unix::fs::symlink("picture.png", scratch.path("link.png")).unwrap();
    assert!(scratch.meets(job, "full", 0));
    assert_eq!(scratch.read("picture.png"), old);
    scratch.run(job).ok();
    assert!(scratch.read("picture.png").ends_with(b"IEND\xae\x42\x60\x82"));
    assert!(!scratch.files("").iter().any(|name| name.starts_with('.')));

    scratch.run("render bricks -o bricks/skybrick.json").fails(1, &["skybrick.json", "left as it is"]);
    scratch.run("verify bricks").ok();
}

#[test]
fn a_log_on_a_full_disk_fails_no_job_but_a_result_there_does() {
    let scratch = Scratch::with_dataset();
    let full = || fs::File::create("/dev/full").unwrap();
    Outcome::of(scratch.command("convert t.nc -o out").stderr(full()), b"").ok();
    let mut probe = scratch.command("probe out --variable t --at 0,0,500hPa");
    Outcome::of(probe.stdout(full()), b"").fails(1, &["No space left"]);
}
