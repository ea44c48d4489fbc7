use serde_json::{Value, json};

use crate::{
    support::{Scratch, forecast, warmer_forecast},
    volumes::{VOLUME, chunks},
};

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
fn info_tells_when_each_sweep_and_repeat_was_scanned() {
    let scratch = Scratch::new();
    scratch.write("volume", &chunks(&VOLUME, 0).concat());
    scratch.run("convert volume -o bricks").ok();
    for path in ["volume", "bricks"] {
        let text = scratch.run(&format!("info {path}")).ok();
        let lines =
            "Sweeps   0.5° at 12:00:00, 1.5° at 12:00:40, 2.5° at 12:01:20\nRepeats  0.6° at 12:01:00\n";
        assert!(text.contains(lines) && text.contains("echo_top") && !text.contains('@'), "{text}");
        let info: Value = serde_json::from_str(&scratch.run(&format!("info {path} --json")).ok()).unwrap();
        let repeat = info["variables"].as_array().unwrap().iter().find(|own| own["name"] == "VEL@repeat1");
        assert_eq!(repeat.unwrap()["sweeps"][0]["time"], "2020-03-01T12:01:00Z");
    }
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
fn eight_jobs_into_a_new_folder_give_the_dataset_of_one() {
    let scratch = Scratch::new();
    (0..8).for_each(|hour| scratch.write(&format!("run/{hour}.nc"), &forecast(hour, 70)));
    let jobs = [0, 1, 2, 3, 4, 5, 6, 7]
        .map(|hour| scratch.command(&format!("convert run/{hour}.nc -o bricks")).spawn());
    for job in jobs {
        let output = job.unwrap().wait_with_output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
    scratch.run("convert run -o whole").ok();
    assert_eq!(scratch.json("bricks/skybrick.json"), scratch.json("whole/skybrick.json"));
    scratch.run("verify bricks").ok();
}

#[test]
fn impossible_values_are_named_by_info_and_by_convert() {
    let scratch = Scratch::new();
    scratch.write("celsius.nc", &warmer_forecast(0, 4, -220.0));
    let described = scratch.run("info celsius.nc").ok();
    assert!(described.contains("the value -22.0 K") && !described.contains("Derived"), "{described}");
    let said = scratch.run("convert celsius.nc -o bricks").stderr;
    assert!(said.contains("Skipped all that depends on t") && !said.contains("potential"), "{said}");
}

#[test]
fn a_window_rolls_and_a_time_is_corrected() {
    let scratch = Scratch::with_dataset();
    scratch.write("6.nc", &forecast(6, 4));
    scratch.write("warmer.nc", &warmer_forecast(6, 4, 9.0));
    let said = |words| scratch.run(&format!("convert {words} -o bricks")).stderr;
    assert!(said("6.nc --keep 3h").contains("Dropped 2020-01-01T00:00:00Z"));
    assert!(said("t.nc --keep 3h").contains("Skipped t.nc at 2020-01-01T00:00:00Z"));
    scratch.run("convert warmer.nc -o bricks").fails(1, &["different values", "--replace"]);
    assert!(said("warmer.nc --replace").contains("Replaced t at 2020-01-01T06:00:00Z"));
    scratch.run("convert warmer.nc -o alone").ok();
    assert_eq!(scratch.json("bricks/skybrick.json"), scratch.json("alone/skybrick.json"));
    scratch.run("convert t.nc -o bricks --keep 4").fails(2, &["90m, 3h or 2d"]);
}
