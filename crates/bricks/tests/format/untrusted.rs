//! Files that no sound writer made. Their checksums prove nothing, since anyone can compute them.

use std::io::Write;

use flate2::{Compression, write::DeflateEncoder};
use serde_json::{Value, json};
use skybrick_bricks::{
    Brick, BrickList, Error, Fetch, FieldIndex, Kind, LoadedField, MANIFEST_PATH, Manifest, ObjectId, Page,
    Region, Store, Stored, probe,
};
use skybrick_field::{Altitude, Place};

use crate::version_1::{fields, manifest, read};

fn json_at(path: &str) -> Value {
    serde_json::from_slice(&read(path).unwrap()).unwrap()
}

fn field_json(name: &str) -> Value {
    json_at(&fields(name)[0].0.field.path(Kind::Index))
}

fn with(json: &Value, pointer: &str, value: Value) -> Vec<u8> {
    let mut json = json.clone();
    *json.pointer_mut(pointer).unwrap() = value;
    json.to_string().into()
}

#[track_caller]
pub fn assert_refused<T>(outcome: Result<T, impl ToString>, cause: &str) {
    let message = outcome.err().map(|error| error.to_string()).unwrap_or_default();
    assert!(message.contains(cause), "\"{cause}\" should be in \"{message}\"");
}

fn open<T: Stored>(bytes: &[u8]) -> Result<std::sync::Arc<T>, Error> {
    let id = ObjectId::of(bytes);
    Store::default().resolve(|_| Ok(bytes.into()), |store| store.get(id))
}

#[test]
fn a_newer_version_asks_for_an_upgrade_whatever_follows_it() {
    let long = format!(r#"{{"skybrick": 3, "times": "{}"}}"#, " ".repeat(Manifest::MAX_BYTES));
    for text in [
        r#"{"skybrick": 3}"#,
        r#"{"times": {"from": 0}, "variables": 7, "skybrick": 99999999999}"#,
        r#"{"skybrick": 3, /* no longer JSON */"#,
        &long,
    ] {
        assert_refused(Manifest::parse(text.as_bytes()), "upgrade");
    }
}

#[test]
fn a_bad_manifest_is_refused_with_the_cause() {
    let sound = json_at(MANIFEST_PATH);
    let cases = [
        (b"".to_vec(), "not a Skybrick dataset"),
        (b"[1]".to_vec(), "not a Skybrick dataset"),
        (b"{}".to_vec(), "no format version"),
        (b"\n<!doctype html>".to_vec(), "a web page"),
        (read(MANIFEST_PATH).unwrap()[..99].to_vec(), "damaged"),
        (with(&sound, "/skybrick", json!(0)), "version 0"),
        (with(&sound, "/title", " ".repeat(8 << 20).into()), "the limit is 8388608"),
        (with(&sound, "/times", vec![sound["times"][0].clone(); 250_001].into()), "250001 times"),
        (with(&sound, "/members", (0..10_001).collect()), "10001 members"),
        (with(&sound, "/variables", vec![sound["variables"][0].clone(); 10_001].into()), "10001 variables"),
        (with(&sound, "/members", json!([])), "no member"),
        (with(&sound, "/members", json!([1, 1])), "ascend"),
    ];
    cases.iter().for_each(|(bytes, cause)| assert_refused(Manifest::parse(bytes), cause));
    for id in ["../../../../../../../abc", "//example.org/0123456789a", "+00000000000000000000000", "00"] {
        assert_refused(Manifest::parse(&with(&sound, "/variables/0/index", id.into())), "hexadecimal");
    }
}

#[test]
fn nesting_costs_no_stack() {
    let deep = format!("{}{}", "[".repeat(1 << 20), "]".repeat(1 << 20));
    let manifest = format!(
        r#"{{"x": {deep}, "skybrick": 1, "title": "", "times": [], "members": [], "variables": []}}"#
    );
    assert!(Manifest::parse(manifest.as_bytes()).is_ok());
    assert_refused(open::<FieldIndex>(format!(r#"{{"grid": {deep}}}"#).as_bytes()), "damaged");
}

#[test]
fn a_bad_object_is_refused_with_the_cause() {
    let id = ObjectId::of(b"another");
    assert_refused(id.check(Kind::Brick, b"<html>Please log in"), "a web page");
    assert_refused(id.check(Kind::Brick, b"SKYB"), "checksum");
    assert_refused(open::<Page>(&vec![b' '; (32 << 20) + 1]), "the limit is 33554432");
    assert_refused(open::<FieldIndex>(&vec![b' '; (8 << 20) + 1]), "the limit is 8388608");
    assert_refused(open::<Brick>(&vec![0; (256 << 10) + 1]), "the limit is 262144");
    for (bounds, cause) in [(json!([2, 1]), "bounds"), (json!([0, 1e300]), "out of range")] {
        assert_refused(open::<BrickList>(json!({"bricks": [[id, bounds]]}).to_string().as_bytes()), cause);
    }
    let mut field = field_json("mercator");
    for scale in [json!([0, -1, 9]), json!([0, 1, 65535]), json!([1e300, 1, 9]), json!([0, 1e300, 0])] {
        assert_refused(open::<FieldIndex>(&with(&field, "/values/scales/0", scale)), "scale");
    }

    let axis = json!({"regular": {"start": 0, "step": 1, "count": 8192}});
    (field["grid"]["x"], field["grid"]["y"]) = (axis.clone(), axis);
    field["levels"] = json!({"height": {"m": Vec::from_iter(0..1024)}});
    field["values"] = json!({"scales": vec![(); 1024], "tiers": vec![id; 8]});
    assert_refused(open::<FieldIndex>(field.to_string().as_bytes()), "1048576 bricks");

    let mut bomb = DeflateEncoder::new(b"SKYB\x40\x40\x10\x00".to_vec(), Compression::default());
    bomb.write_all(&vec![0; 16 << 20]).unwrap();
    assert_refused(open::<Brick>(&bomb.finish().unwrap()), "stated size");
}

#[test]
fn only_an_objects_own_path_is_taken_for_one() {
    let id = ObjectId::of(b"");
    assert_eq!(ObjectId::at_path("objects/e3/b0c44298fc1c149afbf4c8.bin"), Some(id));
    for path in [
        "objects/e3b/0c44298fc1c149afbf4c8.bin",
        "objects/E3/b0c44298fc1c149afbf4c8.bin",
        "objects/e3/b0c44298fc1c149afbf4c8.bin/..",
    ] {
        assert_eq!(ObjectId::at_path(path), None);
    }
}

/// The pointers of all numbers, but of a list only its first two and its last.
fn numbers(json: &Value, at: String) -> Vec<String> {
    match json {
        Value::Number(_) => vec![at],
        Value::Object(members) => {
            members.iter().flat_map(|(key, json)| numbers(json, format!("{at}/{key}"))).collect()
        }
        Value::Array(items) => (items.iter().enumerate().filter(|(n, _)| *n < 2 || n + 1 == items.len()))
            .flat_map(|(n, json)| numbers(json, format!("{at}/{n}")))
            .collect(),
        _ => Vec::new(),
    }
}

#[test]
fn no_number_in_a_field_makes_its_reader_panic() {
    let extremes =
        json!([0, 1, -1, 90, -90, 65536, 4294967296_u64, u64::MAX, 1e-300, 1e9, -1e9, 1e300, -1e300]);
    let (mut store, mut accepted) = (Store::default(), 0);
    for variable in manifest().variables {
        let (sound, grid) = (field_json(&variable.name), fields(&variable.name)[0].1.footprint());
        let places = [[0, 0], grid.shape().map(|count| count / 2 + 1)].map(|column| grid.lon_lat(column));
        for pointer in numbers(&sound, String::new()) {
            for extreme in extremes.as_array().unwrap() {
                let bytes = with(&sound, &pointer, extreme.clone());
                let Ok(field) = open::<FieldIndex>(&bytes) else { continue };
                accepted += 1;
                let (id, count) = (ObjectId::of(&bytes), field.levels.count());
                let read = |Fetch { path, .. }: &Fetch| {
                    if *path == id.path(Kind::Index) { Ok(bytes.clone()) } else { read(path) }
                };
                let mut regions = vec![Region::whole(&field, field.values.tiers.len() - 1, 0..count)];
                for [lon, lat] in places.into_iter().chain([[-170.0, 0.0], [0.0, 90.0]]) {
                    let place = Place { lon, lat, altitude: Altitude::new(field.levels.axis(), 950.0) };
                    store.resolve(read, |store| probe(store, id.into(), place)).ok();
                    regions.push(Region::over(&field, [lon, lat], [1.0, 1e5]));
                }
                for region in regions {
                    let levels = &region.levels;
                    assert!(
                        levels.start <= levels.end && levels.end <= count,
                        "{pointer} = {extreme}: {levels:?}"
                    );
                    store.resolve(read, |store| LoadedField::load(store, &field, region.clone())).ok();
                }
                store.trim(1 << 20);
            }
        }
    }
    assert!(accepted > 1000, "only {accepted} got past the checks");
}
