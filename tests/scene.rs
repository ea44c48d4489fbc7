//! Scenes as text.

use skybrick_viewer::Scene;

const THREE_LAYERS: &str = r##"{
  "version": 1, "time": "2018-11-15T12:00:00Z", "member": 0,
  "vertical": { "axis": "pressure", "range": [1050, 100], "exaggeration": 150 },
  "camera": { "lon": 5.123, "lat": 50.456, "distance_km": 6012.5, "heading": 12.34, "pitch": 40.56 },
  "layers": [
    { "type": "isosurface", "variable": "wind_speed", "value": 45, "color": "#e69632", "opacity": 1 },
    { "type": "volume", "variable": "relative_humidity", "palette": "blues", "opacity": [[80, 0], [100, 0.6]] },
    { "type": "slice", "variable": "t", "axis": "level", "at": 500 }
  ]
}"##;

#[test]
fn a_scene_reads_the_same_however_it_is_saved() {
    let forms = [
        format!("\u{feff}\r\n\r\n{}\r\n", THREE_LAYERS.replace('\n', "\r\n\r\n")),
        THREE_LAYERS.replace('\n', "\r").replace("  ", "\t"),
        THREE_LAYERS.replace("#e69632", "#E69632").replace("blues", "Blues").replace("T12:00:00Z", " 12:00"),
    ];
    for text in forms {
        assert_eq!(Scene::from_json(&text), Ok(Scene::from_json(THREE_LAYERS).unwrap()), "{text}");
    }
}

#[test]
fn a_bad_scene_is_refused_with_its_cause() {
    let cases = [
        (r#"{"version": 2, "novelty": 1}"#, "upgrade"),
        (r#"{"camra": {}}"#, "unknown field `camra`"),
        (r#"{"time": "noon"}"#, "not a UTC time"),
        (r#"{"camera": {"pitch": 120}}"#, "camera.pitch"),
        (r#"{"vertical": {"range": [500, 500]}}"#, "vertical.range"),
        (r#"{"layers": [{"type": "cloud"}]}"#, "unknown variant `cloud`"),
        (r#"{"layers": [{}, {"color": "orange"}]}"#, "not a colour"),
        (r#"{"layers": [{}, {"opacity": 2}]}"#, "in layer 1, opacity"),
        (r#"{"layers": [{"type": "volume", "opacity": [[2, 0], [1, 1]]}]}"#, "must ascend"),
        (r#"{"layers": [{"dataset": "other"}]}"#, "not in datasets"),
        (r#"{"layers": [{}, {}, {}, {}, {}, {}, {}, {}, {}]}"#, "more than 8"),
        (r#"{"version": 0}"#, "version must be 1"),
        (r#"{"Camera": {}}"#, "unknown field `Camera`"),
        (r#"{"map": true; "rings": true}"#, "line 1 column 13"),
        (r#"{"map": true, "map": false}"#, "duplicate field `map`"),
        ("", "must be a JSON object"),
        ("[1]", "must be a JSON object"),
        (r#"{"camera": {"heading": 1e999}}"#, "out of range"),
        (
            r#"{"vertical": {"axis": "pressure", "range": [100000, 10000]}}"#,
            "in hPa, must be from 1e-12 to 10000",
        ),
        (r#"{"vertical": {"axis": "pressure", "range": [1000, 0]}}"#, "in hPa"),
        (r#"{"vertical": {"axis": "height", "range": [0, 1e-9]}}"#, "heights by 1 m"),
        (r#"{"path": [[0, 0], [1e300, 0]]}"#, "a longitude in path must be from -720 to 720"),
        (r#"{"layers": [{"range": [-1e308, 1e308]}]}"#, "range must be from"),
        (r#"{"layers": [{"range": [0, 1e-320]}]}"#, "must ascend"),
        (r#"{"layers": [{"interval": 0}]}"#, "interval must be from 1e-30"),
        (r#"{"layers": [{"opacity": "half"}]}"#, "a number, or a list of [value, opacity] pairs"),
        (
            &format!(r#"{{"layers": [{{"opacity": {}}}]}}"#, "[".repeat(99_999) + &"]".repeat(99_999)),
            "expected f64",
        ),
        (&format!(r#"{{"datasets": {{"a": "{}"}}}}"#, "a".repeat(32 << 10)), "longer than 32 KB"),
        (&format!(r#"{{"{}": 1}}"#, "a".repeat(500_000)), "unknown field `aaa"),
        (&format!("{{{}}}", " ".repeat(512 << 10)), "longer than 512 KB"),
    ];
    for (json, cause) in cases {
        let error = Scene::from_json(json).unwrap_err();
        assert!(error.code() == "bad_scene" && error.to_string().contains(cause), "{json:.99}: {error}");
        assert!(error.to_string().len() < 700);
    }
}
