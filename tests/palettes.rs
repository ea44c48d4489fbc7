//! Palettes, GR colour tables, and the transfer functions made from them.

use serde_json::{Value, json};
use skybrick_viewer::{Palette, Scene, Transfer};

fn transfer(layer: Value) -> Transfer {
    let scene = Scene::from_json(&json!({ "projection": "data", "layers": [layer] }).to_string()).unwrap();
    assert_eq!(Scene::from_link(&format!("#{}", scene.to_fragment())), Some(Ok(scene.clone())));
    let layer = &scene.layers()[0];
    layer.transfer(layer.fixed_range().unwrap()).unwrap()
}

/// As the shaders read it.
fn color(transfer: &Transfer, value: f64) -> String {
    let share = (value - transfer.range[0]) / (transfer.range[1] - transfer.range[0]);
    let [red, green, blue, _] = transfer.colors()[((share * 2048.0 + 0.02) as usize).min(2047)];
    format!("{red:02x}{green:02x}{blue:02x}")
}

fn imported(text: &str) -> Value {
    json!(Palette::from_pal(text).unwrap())
}

#[test]
fn colours_stand_for_their_values() {
    let own = json!([[0, "#000000"], [3, "#f0f0f0"], [3, "#ff0000"], [7, "#ff0000"], [7, "#0000ff"]]);
    let cases = [
        (
            json!("nws_reflectivity"),
            vec![(5.0, "00ecec"), (49.99, "ff9000"), (50.0, "ff0000"), (99.0, "ebebeb")],
        ),
        (
            json!("cma_reflectivity"),
            vec![(10.0, "01a0f6"), (29.99, "019000"), (30.0, "ffff00"), (70.0, "ad90f0")],
        ),
        (json!("chase_spectral"), vec![(-10.0, "010003"), (80.0, "41004c")]),
        (json!("velocity"), vec![(-40.0, "00ff00"), (-0.01, "779777"), (40.0, "ff0000")]),
        (json!("cc"), vec![(0.0, "646464"), (0.2, "646464")]),
        (own, vec![(-1.0, "000000"), (1.5, "787878"), (3.0, "ff0000"), (6.99, "ff0000"), (7.0, "0000ff")]),
    ];
    for (palette, colors) in cases {
        let transfer = transfer(json!({ "type": "slice", "palette": palette }));
        for (value, expected) in colors {
            assert_eq!(color(&transfer, value), expected, "{palette} at {value}");
        }
    }
    let stretched = transfer(json!({ "type": "slice", "palette": "nws_reflectivity", "range": [0, 160] }));
    assert_eq!([99.9, 100.0].map(|value| color(&stretched, value)), ["ff9000", "ff0000"]);
}

#[test]
fn a_legend_keeps_the_steps() {
    let legend = Palette::named("nws_reflectivity").unwrap().legend();
    assert_eq!(json!(legend[19..21]), json!([[0.625, "#ff9000"], [0.625, "#ff0000"]]));
    for palette in Palette::names().map(|name| Palette::named(name).unwrap()) {
        let legend = palette.legend();
        assert!(legend.is_sorted_by(|a, b| a.0 <= b.0));
        assert_eq!([legend[0], legend[legend.len() - 1]], [0.0, 1.0].map(|share| (share, palette.at(share))));
    }
    let cyclic = Palette::named("twilight").unwrap();
    assert_eq!((cyclic.at(0.0), cyclic.own_range()), (cyclic.at(1.0), None));
}

#[test]
fn a_bad_palette_is_refused_with_its_cause() {
    let many: Vec<_> = (0..257).map(|value| json!([value, "#000"])).collect();
    let cases = [
        (json!("jet"), "no palette is named \"jet\"; the names are viridis"),
        (json!(3), "a palette's name, or a list"),
        (json!([]), "2 to 256"),
        (json!(many), "2 to 256"),
        (json!([[1, "#000"], [0, "#fff"]]), "must ascend"),
        (json!([[1, "#000"], [1, "#fff"]]), "two different values"),
        (json!([[-1e308, "#000"], [1e308, "#fff"]]), "too large"),
        (json!([[0, null], [1, "#fff"]]), "only at a step"),
        (json!([[0, "#000"], [1, "red"]]), "not a colour"),
    ];
    for (palette, cause) in cases {
        let error = Scene::from_json(&json!({ "layers": [{ "palette": palette }] }).to_string()).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn a_filter_has_sharp_edges() {
    let filtered = |filter: [f64; 2]| {
        let opacity = json!([[10, 0], [20, 0.5]]);
        transfer(
            json!({ "type": "volume", "palette": "blues", "range": [10, 20], "opacity": opacity, "filter": filter }),
        )
    };
    let band = filtered([15.0, 40.0]);
    let extinctions = [14.99, 15.0, 40.0, 40.01].map(|value| band.medium(value)[3]);
    assert_eq!(extinctions, [0.0, -(0.75f64.ln()) as f32, -(0.5f64.ln()) as f32, 0.0]);
    assert_eq!((band.visible_intervals(), band.span()), (vec![[15.0, 40.0]], [15.0, 40.0]));
    assert!(band.media().split_last().unwrap().1.iter().all(|medium| medium[3] >= 0.287));
    assert_eq!(filtered([15.0, f64::MAX]).span(), [15.0, 20.0]);
    assert_eq!(filtered([f64::MIN, 15.0]).visible_intervals(), [[10.0, 15.0]]);
    assert!(filtered([0.0, 5.0]).visible_intervals().is_empty());
}

#[test]
fn a_gr_table_reads_the_same_however_it_is_written() {
    let clean = "Product: BR\nUnits: DBZ\nStep: 5\nRF: 120 0 130\n\
        Color: 10 0 0 16 0 0 32\nColor4: 20 0 48 0 128\nSolidColor: 30 64 0 0\nSolidColor4: 40 80 0 0 255\n\
        Color4: 50 96 0 0 0 112 0 0 255\nColor: 60 255 255 255\n";
    let expected = json!([
        [10.0, "#000010"],
        [20.0, "#000020"],
        [20.0, "#003000"],
        [30.0, "#400000"],
        [40.0, "#400000"],
        [40.0, "#500000"],
        [50.0, "#500000"],
        [50.0, null],
        [55.0, null],
        [55.0, "#700000"],
        [60.0, "#700000"],
        [60.0, "#ffffff"]
    ]);
    let lines: Vec<_> = clean.lines().collect();
    let reordered = |step: usize| (0..10).map(|n| lines[(9 + n * step) % 10]).collect::<Vec<_>>().join("\n");
    let forms = [
        clean.into(),
        clean.replace("Color4: 20 0 48 0 128", "\"Color4: 20 0 48 0 128\"").replace("Solid", "\u{feff}Solid"),
        reordered(9),
        reordered(3),
        format!("\u{feff}{}", reordered(9)).to_uppercase().replace('\n', "\r\n\r\n"),
        clean.replace('\n', "\r").replace(": ", ":"),
        clean.replace(' ', "\t").replace('\n', " ; r\u{fffd}flectivit\u{fffd}: Color: 1 2\n"),
        clean.replace(": ", " :\u{a0}+").replace('\n', " // note\n# Color: 0 0 0 0\n  "),
    ];
    for text in forms {
        assert_eq!(imported(&text), expected, "{text}");
    }
    // Written downwards, with a step made of two entries.
    let step = imported("Color: 2 0 0 4\nColor: 1 0 0 3\nColor: 1 0 0 2\nColor: 0 0 0 1");
    assert_eq!(step, json!([[0.0, "#000001"], [1.0, "#000002"], [1.0, "#000003"], [2.0, "#000004"]]));
}

#[test]
fn a_gr_tables_transparent_entries_stay_clear_however_long_it_is() {
    let entry =
        |code: u32| format!("SolidColor4: {code} {code} 0 0 {}\n", if code / 20 == 3 { 0 } else { 255 });
    for codes in [50..90, 0..256] {
        let palette = imported(&String::from_iter(codes.map(entry)));
        let volume = transfer(json!({ "type": "volume", "palette": palette, "opacity": [[0, 0.5]] }));
        assert_eq!(
            [59.9, 60.0, 79.9, 80.0].map(|value| volume.medium(value)[3] > 0.0),
            [true, false, false, true]
        );
    }
}

#[test]
fn a_gr_table_comes_in_the_variables_unit() {
    let cases = [
        ("Units: KTS", [0.0, 46.3]),
        ("Units: mph", [0.0, 40.2336]),
        ("Units: KM/H", [0.0, 25.0]),
        ("Scale: 2\nUnits: KTS", [0.0, 45.0]),
        ("Units: F\nScale: 1.8\nOffset: 18", [-10.0, 40.0]),
        ("Units=KM/H", [0.0, 25.0]),
        ("Scale: 4e7", [0.0, 2.25e-6]),
        ("Scale: .5\nOffset: 005.", [-10.0, 170.0]),
        ("Scale: -1", [-90.0, 0.0]),
    ];
    for (head, range) in cases {
        let palette = Palette::from_pal(&format!("Color: 0 0 0 0\nColor: 90 9 9 9\n{head}")).unwrap();
        assert_eq!(palette.own_range(), Some(range), "{head}");
    }
}

#[test]
fn a_long_gr_table_keeps_its_clear_steps() {
    let level = |code: u32| if code < 100 { code } else { 355 - code };
    let text: String = (0..256).map(|code| format!("SolidColor: {code} {} 0 0\n", level(code))).collect();
    let palette = Palette::from_pal(&text).unwrap();
    let [low, high] = palette.own_range().unwrap();
    for (code, within) in (0..256).flat_map(|code| [(code, 0.0), (code, 0.99)]) {
        let red = palette.at((f64::from(code) + within - low) / (high - low)).unwrap().0[0];
        assert!(u32::from(red).abs_diff(level(code)) <= 1, "{red} at {code}");
    }
}

#[test]
fn a_bad_gr_table_is_refused_with_its_cause() {
    let cases = [
        ("JASC-PAL\n0100\n2\n0 0 0\n9 9 9", "no GR colour table"),
        ("Color: 1 0 0 0", "2 to 256"),
        ("; red\r\n\r\nColor: 1 255 0", "in line 3, a value and one or two colours of 3 numbers"),
        ("Color4: 1 255 0 0", "colours of 4 numbers"),
        ("Color: 0,5 255 0 0", "\"0,5\" is not a number"),
        ("Color: NaN 255 0 0", "\"nan\" is not a number"),
        ("Color: 1 256 0 0", "from 0 to 255"),
        ("Colour: 1 255 0 0", "\"colour\" is none of Color"),
        ("Clor: 1 255 0 0", "\"clor\" is none of Color"),
        ("Scale,2", "\"scale,2\" is none of"),
        ("Color:;1;255;0;0", "in line 1, a value and one or two colours"),
        ("Scale: 0", "must not be 0"),
        ("Scale: 1e-300\nColor: 1e300 0 0 0\nColor: 0 0 0 0", "too large"),
        (&"Color: 1 0 0 0\n".repeat(1025), "in line 1025, the table passes 1024"),
        (&" ".repeat(2 << 20), "longer than 1 MB"),
    ];
    for (text, cause) in cases {
        let error = Palette::from_pal(text).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}
