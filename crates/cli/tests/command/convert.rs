use std::{thread::sleep, time::Duration};

use serde_json::{Value, json};

use crate::support::{Scratch, forecast};

#[test]
fn a_folder_is_one_run_whatever_else_lies_in_it() {
    let scratch = Scratch::new();
    scratch.write("run/a/006", &forecast(6, 4));
    scratch.write("run/000.nc", &forecast(0, 4));
    scratch.write("run/README", b"The run of today.");
    scratch.write("run/done", b"");
    scratch.write("run/.000.nc.partial", &forecast(12, 4)[..200]);
    let outcome = scratch.run("convert run -o run/bricks");
    assert!(outcome.stderr.contains("README"), "{}", outcome.stderr);
    assert_eq!(outcome.ok(), "");
    assert!(scratch.run("convert run -o run/bricks").stderr.contains("unchanged"));

    for path in ["run", "run/bricks"] {
        let info: Value = serde_json::from_str(&scratch.run(&format!("info {path} --json")).ok()).unwrap();
        assert_eq!(info["times"], json!(["2020-01-01T00:00:00Z", "2020-01-01T06:00:00Z"]));
        let t =
            info["variables"].as_array().unwrap().iter().find(|variable| variable["name"] == "t").unwrap();
        assert_eq!(
            [&t["units"], &t["levels"], &t["shape"], &t["fields"]],
            [&json!("K"), &json!(2), &json!([4, 4]), &json!(2)]
        );
        assert!(scratch.run(&format!("info {path}")).ok().contains("2 pressure levels"));
    }
}

#[test]
fn a_bad_file_is_named_and_leaves_nothing() {
    let (scratch, whole) = (Scratch::new(), forecast(0, 4));
    scratch.write("good.nc", &whole);
    scratch.write("run/cut.nc", &forecast(6, 4)[..whole.len() - 9]);
    scratch.write("page.grib", b"<html>404</html>");
    scratch.write("empty.nc", b"");
    for (input, named) in [
        ("run/cut.nc", "cut.nc"),
        ("run", "cut.nc"),
        ("page.grib", "page.grib"),
        ("empty.nc", "empty.nc"),
        ("absent.nc", "absent.nc"),
    ] {
        scratch.run(&format!("convert good.nc {input} -o bricks")).fails(1, &[named]);
        assert!(!scratch.path("bricks").exists());
    }
    scratch.run("convert good.nc -o good.nc").fails(1, &["good.nc", "left as it is"]);
    assert_eq!(scratch.read("good.nc"), whole);
}

#[test]
fn bad_usage_has_status_2() {
    let scratch = Scratch::new();
    scratch.run("convert t.nc").fails(2, &["--output"]);
    scratch.run("convert t.nc -o bricks --bbox -10,60,10,40").fails(2, &["latitudes must ascend"]);
    scratch.run("convert t.nc -o bricks --times noon").fails(2, &["UTC time"]);
    scratch.run("probe bricks --variable t").fails(2, &["--points"]);
    scratch.run("probe bricks --variable t --at 5,50,500").fails(2, &["500hPa"]);
}

#[test]
fn a_killed_job_leaves_the_dataset_whole_and_a_rerun_finishes_it() {
    let scratch = Scratch::new();
    for hour in 0..12 {
        scratch.write(&format!("run/{hour}.nc"), &forecast(hour, 300));
    }
    scratch.run("convert run -o whole").ok();
    scratch.run("convert run/0.nc -o bricks").ok();
    let states = ["bricks", "whole"].map(|folder| scratch.read(&format!("{folder}/skybrick.json")));
    for milliseconds in [1, 5, 10, 20, 40, 80] {
        let mut job = scratch.command("convert run -o bricks").spawn().unwrap();
        sleep(Duration::from_millis(milliseconds));
        job.kill().unwrap();
        job.wait().unwrap();
        assert!(states.contains(&scratch.read("bricks/skybrick.json")));
        assert_eq!(scratch.run("probe bricks --variable t --at -2,0,500hPa").ok(), "198.0\n");
    }
    scratch.run("convert run -o bricks").ok();
    assert_eq!(scratch.read("bricks/skybrick.json"), states[1]);
    let mut work = scratch.path("bricks/.skybrick").read_dir().unwrap().flatten();
    assert!(!work.any(|entry| entry.path().is_dir()), "the killed jobs' drafts should be gone");
}
