//! Scenes in links.

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use fastrand::Rng;
use miniz_oxide::deflate::compress_to_vec;
use serde_json::{Value, json};
use skybrick_viewer::{MapProjection, Palette, Scene};

/// Links of format 1, each with its scene.
const LINKS: &str = include_str!("fixtures/links-1.jsonl");

const OFF_BY_DEFAULT: &str =
    "latest terrain tropopause hidden lit chart spaghetti moist all_times all_members sharp follow";

/// As the viewer completes it, with clips, units and a section.
const BRIEFING: &str = r##"{
  "time": "2031-11-15T18:00:00Z", "member": 3, "projection": "globe",
  "vertical": { "axis": "pressure", "range": [1050, 100], "exaggeration": 170 },
  "camera": { "lon": -5.123, "lat": 50.456, "distance_km": 6012.5, "heading": 312.34, "pitch": 40.56 },
  "terrain": true, "units": { "speed": "kt", "temperature": "C" },
  "path": [[-20.37, 44.12], [3.81, 51.66], [18.25, 47.93]], "sounding": { "lon": 8.57, "lat": 50.03 },
  "layers": [
    { "type": "isosurface", "variable": "potential_vorticity", "tropopause": true, "value": 2, "color": "#e69632",
      "opacity": 0.8, "color_by": "potential_temperature", "palette": "spectral", "range": [290, 350],
      "clip": { "plane": { "lon": 4.2, "lat": 49.7, "facing": 132 } } },
    { "type": "volume", "variable": "relative_humidity", "statistic": "mean", "palette": "blues",
      "opacity": [[80, 0], [92, 0.15], [100, 0.6]], "where": { "variable": "t", "range": [253.15, 273.15] } },
    { "type": "slice", "variable": "wind_speed", "palette": "plasma", "axis": "path", "interval": 5 }
  ]
}"##;

#[test]
fn a_busy_link_is_short_and_survives_chat_and_mail() {
    let scene = Scene::from_json(BRIEFING).unwrap();
    let fragment = scene.to_fragment();
    let link = format!("https://weather.example.org/3d/#{fragment}&data=1x9k2ab.1x9k2ab&run=203111150000");
    assert!(link.len() < 500, "{} characters", link.len());
    let (start, end) = fragment.split_at(76);
    let amid = format!("https://example.org/a?b=c#tab=2&{fragment}\n");
    for pasted in
        [link, amid, format!("#/map?{fragment}"), format!("#{fragment})."), format!("#{start}\r\n {end}")]
    {
        assert_eq!(Scene::from_link(&pasted), Some(Ok(scene.clone())), "{pasted}");
    }
    for member in 0..500 {
        let fragment = Scene { member, ..scene.clone() }.to_fragment();
        assert!(fragment.ends_with(|letter: char| letter.is_ascii_alphanumeric()), "{fragment}");
    }
    for length in "scene=1.".len()..fragment.len() - 2 {
        assert_eq!(Scene::from_link(&fragment[..length]).unwrap().unwrap_err().code(), "bad_link");
    }
    for own in ["#scene=harbour", "#scene=0.5", "#top"] {
        assert_eq!(Scene::from_link(&format!("https://example.org/{own}")), None);
    }
}

#[test]
fn the_first_encoding_is_read_for_ever() {
    let dictionary = include_bytes!("../src/scene/link-dictionary-1.txt");
    let sum = dictionary.iter().fold(0u32, |sum, &byte| sum.wrapping_mul(31).wrapping_add(byte.into()));
    assert_eq!(sum, 1993945306, "links that people have saved need the dictionary as it was");
    // Packed by Python's zlib. No line of the file may change.
    for line in LINKS.lines() {
        let saved: Value = serde_json::from_str(line).unwrap();
        let scene = Scene::from_link(saved["link"].as_str().unwrap()).unwrap().unwrap();
        assert!(holds(&json!(scene), &saved["scene"]), "{line}");
    }
}

/// Whether `scene` has all that `given` has.
fn holds(scene: &Value, given: &Value) -> bool {
    match (scene, given) {
        (_, Value::Object(given)) => given.iter().all(|(name, given)| holds(&scene[name], given)),
        (Value::Array(own), Value::Array(given)) => {
            own.len() == given.len() && own.iter().zip(given).all(|(own, given)| holds(own, given))
        }
        (_, Value::Number(given)) => scene.as_f64() == given.as_f64(),
        _ => scene == given,
    }
}

#[test]
fn the_saved_links_have_every_member_and_every_name() {
    let in_layer = |member: Value| json!({ "layers": [member] });
    let unknown = json!({ "?": 0 });
    let mut scenes = vec![unknown.clone(), in_layer(unknown.clone())];
    scenes.extend(
        ["vertical", "camera", "units", "sounding", "flight", "storm"].map(|name| json!({ name: unknown })),
    );
    scenes.extend(["clip", "where", "normals", "seeds"].map(|name| in_layer(json!({ name: unknown }))));
    scenes.extend(["type", "axis", "method", "statistic"].map(|name| in_layer(json!({ name: "?" }))));
    scenes.push(json!({ "projection": "?" }));
    scenes.extend([&unknown, &json!({ "type": "?" })].map(|note| json!({ "notes": [note] })));
    scenes.extend(["speed", "temperature", "altitude"].map(|name| json!({ "units": { name: "?" } })));
    scenes
        .extend([in_layer(json!({ "clip": { "plane": unknown } })), json!({ "vertical": { "axis": "?" } })]);
    // A refusal lists what could have stood there.
    let refusals = scenes.iter().map(|scene| Scene::from_json(&scene.to_string()).unwrap_err().to_string());
    let refusals: Vec<String> = refusals.collect();
    let names: Vec<&str> = refusals.iter().flat_map(|text| text.split('`').skip(3).step_by(2)).collect();
    assert!(names.len() > 80);
    for name in names.into_iter().chain(Palette::names().map(|name| -> &str { name })) {
        assert!(LINKS.contains(&format!("\"{name}\"")), "add a link with {name} to the fixture");
    }
}

/// Leaves out members, and changes numbers and names, at random.
fn vary(value: &mut Value, random: &mut Rng) {
    match value {
        Value::Object(members) => {
            members.retain(|name, _| random.u8(..8) > 0 || ["lon", "lat", "facing"].contains(&name.as_str()));
            for (name, member) in members {
                match name.as_str() {
                    "version" => {}
                    "member" => *member = random.u32(..).into(),
                    "variable" | "color_by" => {
                        let last = *random.choice(&['\u{7f}', char::MAX]).unwrap();
                        *member =
                            String::from_iter((0..random.u8(..20)).map(|_| random.char(..=last))).into();
                    }
                    "color" => *member = format!("#{:06x}", random.u32(..1 << 24)).into(),
                    _ => vary(member, random),
                }
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| vary(item, random)),
        Value::Number(number) => {
            let power = if random.u8(..16) == 0 { random.i32(-320..40) } else { 0 };
            *value = (number.as_f64().unwrap() * (1.0 - random.f64() * 1e-3) * 10f64.powi(power)).into();
        }
        Value::Bool(flag) => *flag &= random.u8(..4) > 0,
        _ => {}
    }
}

#[test]
fn any_scene_comes_back_from_its_link_to_the_last_bit() {
    let saved: Vec<Value> = LINKS.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let (mut random, mut accepted) = (Rng::with_seed(1), 0);
    for saved in saved.iter().cycle().take(3000) {
        let mut given = saved["scene"].clone();
        vary(&mut given, &mut random);
        let Ok(scene) = Scene::from_json(&given.to_string()) else { continue };
        accepted += 1;
        let back = Scene::from_link(&scene.to_fragment()).unwrap().unwrap();
        // A link without a projection is on the data's own.
        assert_eq!(back, Scene { projection: scene.projection.or(Some(MapProjection::Data)), ..scene });
        // A flag that is off by default is left out.
        let mut written = json!(back);
        let layers = (0..back.layers().len()).map(|n| format!("/layers/{n}"));
        for object in layers.chain(["", "/camera", "/sounding", "/storm"].map(String::from)) {
            let Some(Value::Object(members)) = written.pointer_mut(&object) else { continue };
            for flag in OFF_BY_DEFAULT.split(' ') {
                members.entry(flag).or_insert(false.into());
            }
        }
        assert!(holds(&written, &given), "{given}");
    }
    assert!(accepted > 1500, "{accepted}");
}

#[test]
fn the_largest_scene_has_a_link() {
    let mut random = Rng::with_seed(2);
    // They ascend, and take all the digits that a number can.
    let mut long = |n: usize| -1e-9 * (300.0 - n as f64 - random.f64());
    let layers = Vec::from_iter((0..8).map(|_| {
        json!({
            "type": "volume",
            "palette": Vec::from_iter((0..256).map(|n| json!([long(n), "#123"]))),
            "opacity": Vec::from_iter((0..64).map(|n| [long(n), -long(n)])),
            "values": Vec::from_iter((0..64).map(&mut long)),
        })
    }));
    let path = Vec::from_iter((0..64).map(|n| [long(n); 2]));
    // JSON spends six bytes on a control character.
    let datasets: Value = (10..74).map(|id| (id.to_string(), "\u{1}".repeat(510))).collect();
    let mut note =
        |_| json!({ "points": Vec::from_iter((0..16).map(|n| [long(n); 3])), "text": "\u{1}".repeat(120) });
    let notes = Vec::from_iter((0..64).map(&mut note));
    let caption = "\u{1}".repeat(600);
    let story = vec![json!({ "caption": caption }); 16];
    let scene = json!({ "projection": "data", "layers": layers, "path": path, "datasets": datasets, "notes": notes, "caption": caption, "story": story });
    let scene = Scene::from_json(&scene.to_string()).unwrap();
    assert_eq!(Scene::from_link(&scene.to_fragment()), Some(Ok(scene)));
}

#[test]
fn a_bomb_and_a_newer_link_are_refused_with_their_causes() {
    let link = |json: &[u8]| format!("#scene=1.{}", URL_SAFE_NO_PAD.encode(compress_to_vec(json, 1)));
    for (link, code, cause) in [
        (link(&vec![b' '; 32 << 20]), "bad_link", "longer than 512 KB"),
        (format!("#scene=1.{}", "A".repeat(1 << 20)), "bad_link", "longer than 512 KB"),
        (link(b"{\"time\":\"\xff\"}"), "bad_link", "altered"),
        (link(br#"{"version":2,"novelty":1}"#), "bad_scene", "upgrade"),
        ("#scene=2.abc".into(), "bad_link", "upgrade"),
    ] {
        let error = Scene::from_link(&link).unwrap().unwrap_err();
        assert!(error.code() == code && error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn notes_and_stories_beyond_their_limits_are_refused_with_the_cause() {
    let note = |points: Value| json!({ "notes": [{ "points": points }] });
    for (scene, cause) in [
        (note(json!([])), "in note 0, points is empty"),
        (note(json!([[1]])), "[lon, lat] or [lon, lat, level]"),
        (note(json!([[0, 91]])), "a latitude must be from -90 to 90"),
        (note(json!(vec![[0, 0]; 1025])), "more than 1024 points"),
        (json!({ "caption": "é".repeat(601) }), "more than 600 letters"),
        (json!({ "story": [{}], "step": 1 }), "step must count"),
        (json!({ "story": vec![json!({}); 17] }), "more than 16 steps"),
        (json!({ "story": [{}, { "story": [{}] }] }), "in step 1, there is another story"),
        (json!({ "story": [{ "repeat": 10 }] }), "in step 0, repeat must be"),
    ] {
        let error = Scene::from_json(&scene.to_string()).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
