//! The dataset of format version 2 that every release must open. It is never written again.
//!
//! A separate program made it from the specification, with zlib. It has what version 2 adds.

use std::{collections::BTreeSet, fs, io, sync::Arc};

use skybrick_bricks::{
    BrickList, Fetch, FieldIndex, LoadedField, MANIFEST_PATH, Manifest, Means, ObjectId, Reference, Region,
    Store, VariableIndex, Wait,
};
use skybrick_field::Missing;

fn read(Fetch { path, range, .. }: &Fetch) -> io::Result<Vec<u8>> {
    let file =
        fs::read(format!("{}/../../tests/fixtures/format-2/dataset/{path}", env!("CARGO_MANIFEST_DIR")))?;
    Ok(range.as_ref().map_or(&file[..], |range| &file[range.start as usize..range.end as usize]).into())
}

fn ask<T>(question: impl FnMut(&mut Store) -> Result<T, Wait>) -> T {
    Store::default().resolve(read, question).unwrap()
}

fn manifest() -> Manifest {
    let bytes = read(&Fetch::file(MANIFEST_PATH)).unwrap();
    // Every other file hangs from this checksum.
    assert_eq!(ObjectId::of(&bytes).to_string(), "c5b99c8942de36b4770fcdf6");
    Manifest::parse(&bytes).unwrap()
}

fn index(name: &str) -> Arc<VariableIndex> {
    ask(|store| store.fields_of(manifest().variable(name).unwrap()))
}

/// Compares every point of every tier with the formula, to which each field adds its `own` number.
fn assert_points(field: Reference, own: usize) {
    let field: Arc<FieldIndex> = ask(|store| store.get(field));
    let levels = 0..field.levels.count();
    for tier in 0..2 {
        let loaded =
            ask(|store| LoadedField::load(store, &field, Region::whole(&field, tier, levels.clone())));
        let columns = (0..4).step_by(1 << tier).flat_map(|j| (0..70).step_by(1 << tier).map(move |i| (i, j)));
        for ((i, j), k) in columns.flat_map(|column| levels.clone().map(move |k| (column, k))) {
            let expected = match (i, j, k) {
                (1, 1, 0) => Err(Missing::NoData),
                (.., 2) => Ok(0.0),
                _ => Ok((own + i + 2 * j + 10 * k) as f64 + ((7 * i + 13 * j + 5 * k) % 11) as f64 / 4.0),
            };
            assert_eq!(loaded.values.point([i >> tier, j >> tier], k), expected, "{own}: {i} {j} {k}");
        }
    }
}

#[test]
fn every_variable_has_its_fields_and_the_values_of_the_formula() {
    for (name, expected) in [
        ("paged", &[(1, 0, 0), (1, 3, 300), (2, 0, 1000), (2, 3, 1300)][..]),
        ("shared", &[(1, 0, 0), (1, 3, 0)]),
        ("loose", &[(2, 3, 1300)]),
        ("mask", &[(1, 0, 0), (1, 3, 0), (2, 0, 0), (2, 3, 0)]),
    ] {
        let fields = &index(name).fields;
        assert_eq!(fields.len(), expected.len(), "{name}");
        for (entry, &(day, member, own)) in fields.iter().zip(expected) {
            assert_eq!((entry.time.day, entry.member), (day, member), "{name}");
            assert_points(entry.field, own);
        }
    }
}

#[test]
fn a_mean_is_found_by_its_members() {
    let (manifest, index) = (manifest(), index("paged"));
    let means: Arc<Means> = ask(|store| store.get(manifest.variables[0].means.unwrap()));
    let [first, second] = [0, 1].map(|time| means.find(index.at(manifest.times[time])).unwrap().field);
    assert_points(first.unwrap(), 150);
    assert_eq!((second, means.find(&index.fields[1..3])), (None, None));
}

#[test]
fn its_bricks_have_both_layouts_and_lie_in_packs_and_alone() {
    let mut kinds = BTreeSet::new();
    for entry in manifest().variables.iter().flat_map(|variable| index(&variable.name).fields.clone()) {
        let list = ask(|store| store.get::<FieldIndex>(entry.field)).values.tiers[0];
        let brick = ask(|store| store.get::<BrickList>(list)).bricks[0].0;
        kinds.insert((
            read(&Fetch::one(brick, skybrick_bricks::Kind::Brick)).unwrap()[3],
            brick.extent.is_some(),
        ));
    }
    assert_eq!(kinds, [(b'2', false), (b'2', true), (b'B', false), (b'B', true)].into());
}
