//! Names and titles from files stay text wherever they are written.

use serde_json::Value;

use crate::support::{Scratch, forecast};

/// It would clear a terminal in two ways, forge a line, turn the rest round, and run in a page.
const NAME: &str = "a\u{1b}[2J\u{9b}2J\nforged\u{202e}../<script>alert(1)</script>";

#[track_caller]
fn assert_plain(text: &str) {
    assert!(!text.contains(['\u{1b}', '\u{9b}', '\u{202e}']) && !text.contains("\nforged"), "{text:?}");
    assert!(text.contains("forged"), "{text:?}");
}

#[test]
fn a_datasets_names_steer_no_terminal_and_reach_no_page_or_path() {
    let scratch = Scratch::with_dataset();
    scratch.edit_json("bricks/skybrick.json", |manifest| {
        manifest["title"] = NAME.into();
        for key in ["name", "long_name", "units"] {
            manifest["variables"][0][key] = NAME.into();
        }
    });
    let commands = [
        "info bricks",
        "verify bricks",
        "probe bricks --variable q --at 0,0",
        "site bricks -o out --no-poster",
    ];
    for words in commands {
        let outcome = scratch.run(words);
        assert_plain(&(outcome.stdout + &outcome.stderr));
    }
    let json = scratch.run("info bricks --json").ok();
    assert_plain(&json);
    assert_eq!(serde_json::from_str::<Value>(&json).unwrap()["title"], NAME);

    let listing = &scratch.json("out/catalogue.json")["datasets"][0];
    assert_eq!(listing["title"], NAME);
    assert_eq!(listing["url"], "data/a-2j-2j-forged-script-alert-1-script-20200101-0000/");
    assert!(!String::from_utf8_lossy(&scratch.read("out/index.html")).contains("alert"));
}

#[test]
#[cfg(unix)]
fn the_names_of_files_steer_no_terminal() {
    let (scratch, name) = (Scratch::new(), NAME.replace('/', ""));
    scratch.write("run/t.nc", &forecast(0, 4));
    scratch.write(&format!("run/{name}"), b"Notes on the run.");
    assert_plain(&scratch.run("convert run -o bricks").stderr);
    assert_plain(&scratch.run(&format!("convert run/t.nc -o {name}")).stderr);
    assert_plain(&scratch.run(&format!("convert run/{name} -o bricks")).stderr);
}

#[test]
fn the_cells_of_a_table_become_no_formulas() {
    let scratch = Scratch::with_dataset();
    for (cell, repeated) in [
        ("=1+1", "'=1+1"),
        ("+A1", "'+A1"),
        ("-2+A1", "'-2+A1"),
        ("\t@SUM(A1)", "'\t@SUM(A1)"),
        ("\"=F(\"\"a\"\",1)\"", "\"'=F(\"\"a\"\",1)\""),
        ("a\u{1b}[2J", "a\u{fffd}[2J"),
        ("\"two\nlines\"", "\"two\nlines\""),
        ("\"-1,5\"", "\"-1,5\""),
        ("+1e3", "+1e3"),
        ("-", "-"),
    ] {
        let table = format!("lon,lat,pressure_hpa,{cell}\n-2,0,700,{cell}\n");
        assert_eq!(
            scratch.run_with("probe bricks --variable t --points -", table.as_bytes()).ok(),
            format!("lon,lat,pressure_hpa,{repeated},value,status\n-2,0,700,{repeated},198.0,ok\n")
        );
    }
}
