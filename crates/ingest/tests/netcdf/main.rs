//! NetCDF, Zarr and WRF, on the files that `make/` writes with xarray, CDO and PROJ.
//!
//! Each value in them is a formula of its own place, time and member. So a value is right only if
//! the grid, the levels, the time and the member are all read right, and it is put where it belongs.

mod cm1;
mod containers;
mod damage;
mod forecasts;
mod grids;
mod levels;
mod limits;
mod memory;
mod meshes;
mod times;
mod unnamed;
mod winds;
mod wrf;
#[cfg(feature = "zarr")]
mod zarr;

use std::path::{Path, PathBuf};

use skybrick_ingest::{
    Source, Stack,
    assemble::{Contents, Field, gather, place},
};

/// Packed fixtures are rounded to 0.01.
const TOLERANCE: f64 = 0.006;

fn path(name: &str) -> PathBuf {
    let extension = if name.contains('.') { "" } else { ".nc" };
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/netcdf/fixtures/{name}{extension}"))
}

fn open(name: &str) -> Source {
    skybrick_ingest::open(&path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
}

fn stacks(source: &Source, variable: &str) -> Vec<Stack> {
    source.stacks.iter().filter(|stack| stack.variable.name == variable).cloned().collect()
}

/// A variable at each time and for each member, placed as a conversion would place it.
fn fields(sources: impl IntoIterator<Item = Source>, variable: &str) -> Vec<Field> {
    let mut contents = Contents::default();
    sources.into_iter().for_each(|source| contents.add("the fixture", source));
    let parts = gather(contents.parts, &[]).unwrap();
    let field_at = |own: &skybrick_ingest::assemble::Label| {
        let same_time = parts.iter().filter(|part| part.label.time.is_none_or(|time| Some(time) == own.time));
        let same_member =
            same_time.filter(|part| part.label.member.is_none_or(|member| Some(member) == own.member));
        let (fields, waiting) = place(&same_member.cloned().collect::<Vec<_>>(), &[]).unwrap();
        fields
            .into_iter()
            .find(|field| field.label.variable.name == variable)
            .unwrap_or_else(|| panic!("{waiting:?}"))
    };
    let labels = parts.iter().map(|part| &part.label).filter(|label| label.variable.name == variable);
    let fields: Vec<Field> = labels.map(field_at).collect();
    assert!(!fields.is_empty(), "no {variable}: {:?}", contents.skipped);
    fields
}

/// Checks every value against the formula, and counts those that are present and missing.
fn verify(fields: &[Field], what: &str) -> [usize; 2] {
    let mut counts = [0, 0];
    for field in fields {
        let (label, positions) = (&field.label, field.positions());
        let base =
            label.time.map_or(0.0, |time| time.hour.into()) + 100.0 * f64::from(label.member.unwrap_or(0));
        let (nx, count) = (label.grid.x.count(), field.levels.count());
        for (level, plane) in field.values.read(0..count).unwrap().iter().enumerate() {
            let alone = field.values.read_one(level).unwrap();
            assert_eq!(format!("{alone:?}"), format!("{plane:?}"), "{what}: level {level} read alone");
            let positions = positions.read_one(level).unwrap().values;
            for (index, (&value, position)) in plane.values.iter().zip(positions).enumerate() {
                let [lon, lat] = label.grid.lon_lat([index % nx, index / nx]);
                let (sin, cos) = lon.to_radians().sin_cos();
                let expected = base + 1e-3 * f64::from(position) + lat + 50.0 * sin + 30.0 * cos;
                counts[usize::from(value.is_nan())] += 1;
                assert!(
                    value.is_nan() || (f64::from(value) - expected).abs() < TOLERANCE,
                    "{what}: {label} is {value} at {lon}, {lat}, {position}, and should be {expected}"
                );
            }
        }
    }
    counts
}

/// Checks that a variable has `count` values, all of them right.
fn assert_right(name: &str, variable: &str, count: usize) {
    assert_eq!(verify(&fields([open(name)], variable), name), [count, 0], "{name}: {variable}");
}

/// Checks that something is said to be inferred, for a reason that has these words.
fn assert_inferred(source: &Source, name: &str, words: &str) {
    let is_said = source.inferred.iter().any(|own| own.name == name && own.reason.contains(words));
    assert!(is_said, "{name}: {:?}", source.inferred);
}

/// Checks that a variable is not read, for a reason that has all these words.
fn assert_skipped(name: &str, variable: &str, words: &[&str]) {
    let source = open(name);
    assert!(stacks(&source, variable).is_empty(), "{name}: {variable} is read");
    let skipped = source.skipped.iter().find(|own| own.name == variable);
    let reason = &skipped.unwrap_or_else(|| panic!("{name}: {:?}", source.skipped)).reason;
    assert!(words.iter().all(|word| reason.contains(word)), "{name}: {reason}");
}
