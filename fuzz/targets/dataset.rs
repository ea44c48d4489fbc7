//! A dataset's manifest, indexes and bricks, down to a probe.
//!
//! No mutation would keep an object's checksum. So an input is a list of objects that ends with the
//! manifest, in which `"@3"` stands for the id of the fourth.

#![no_main]

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;
use skybrick_bricks::{
    BrickList, Fetch, FieldIndex, Kind, LoadedField, MANIFEST_PATH, Manifest, ObjectId, Page, Reference,
    Region, Store, Stored, Variable, Wait, probe, to_json,
};
use skybrick_field::{Altitude, Place};
use skybrick_fuzz::{NETCDF_FIXTURES, convert, fixtures, radar, start};

const SEPARATOR: &[u8] = b"\n====\n";
const MOST_OBJECTS: usize = 64;

fn seeds() -> Vec<Vec<u8>> {
    let mut files = fixtures(NETCDF_FIXTURES, &[".nc"]);
    files.push(radar::cinrad_standard(&radar::SMALL_VOLUME));
    let seed = |files: BTreeMap<String, Vec<u8>>| {
        let (mut manifest, mut objects) = (Manifest::parse(&files[MANIFEST_PATH]).unwrap(), Vec::new());
        manifest.ledger = None;
        let (mut unpacked, mut indexes) = (HashMap::new(), Vec::new());
        for variable in &mut manifest.variables {
            variable.means = None;
            indexes.push(variable.index);
        }
        let fields = unpack::<Page>(&files, indexes, &mut unpacked)?;
        let lists = unpack::<FieldIndex>(&files, fields, &mut unpacked)?;
        for brick in unpack::<BrickList>(&files, lists, &mut unpacked)? {
            unpacked.insert(brick.id, stored(&files, brick).into());
        }
        list(&unpacked, to_json(&manifest).as_bytes(), &mut objects);
        (objects.len() <= MOST_OBJECTS).then(|| objects.join(SEPARATOR))
    };
    files.iter().filter_map(|file| seed(convert(file)?.files)).collect()
}

fn stored(files: &BTreeMap<String, Vec<u8>>, object: Reference) -> &[u8] {
    let range = object.extent.unwrap().range();
    &files[&object.path(Kind::Pack)][range.start as usize..range.end as usize]
}

/// Adds the JSON of `indexes` to `unpacked`, and gives what they name.
fn unpack<T: Stored + Serialize>(
    files: &BTreeMap<String, Vec<u8>>,
    indexes: Vec<Reference>,
    unpacked: &mut HashMap<ObjectId, Vec<u8>>,
) -> Option<Vec<Reference>> {
    let mut named = Vec::new();
    for index in indexes {
        let (mut object, _) = index.open::<T>(stored(files, index)).ok()?;
        unpacked.insert(index.id, to_json(&object).into());
        named.extend(object.references().into_iter().map(|reference| *reference));
    }
    Some(named)
}

/// Appends `object` after those that it names, and gives its place.
fn list(files: &HashMap<ObjectId, Vec<u8>>, object: &[u8], objects: &mut Vec<Vec<u8>>) -> usize {
    let listed = replace_strings(object, |text| {
        let id = ObjectId::try_from(text.to_owned()).ok()?;
        Some(format!("@{}", list(files, files.get(&id)?, objects)))
    });
    objects.iter().position(|known| *known == listed).unwrap_or_else(|| {
        objects.push(listed);
        objects.len() - 1
    })
}

fn replace_strings(object: &[u8], mut new: impl FnMut(&str) -> Option<String>) -> Vec<u8> {
    let replaced =
        |part: &[u8]| str::from_utf8(part).ok().and_then(&mut new).map_or(part.into(), String::into_bytes);
    object.split(|&byte| byte == b'"').map(replaced).collect::<Vec<_>>().join(&b'"')
}

/// The manifest, and the objects by their paths.
fn dataset(mut rest: &[u8]) -> (Vec<u8>, HashMap<String, Vec<u8>>) {
    let (mut ids, mut files) = (Vec::<ObjectId>::new(), HashMap::new());
    loop {
        let end = rest.windows(SEPARATOR.len()).position(|window| window == SEPARATOR);
        let id_of = |text: &str| Some(ids.get(text.strip_prefix('@')?.parse::<usize>().ok()?)?.to_string());
        let object = replace_strings(&rest[..end.unwrap_or(rest.len())], id_of);
        let Some(end) = end else { return (object, files) };
        let id = ObjectId::of(&object);
        files.extend([Kind::Index, Kind::Brick].map(|kind| (id.path(kind), object.clone())));
        ids.push(id);
        rest = &rest[end + SEPARATOR.len()..];
    }
}

fn explore(store: &mut Store, variable: &Variable) -> Result<(), Wait> {
    let Some(id) = store.fields_of(variable)?.fields.first().map(|entry| entry.field) else {
        return Ok(());
    };
    let field = store.get::<FieldIndex>(id)?;
    let (footprint, levels) = (field.footprint(), field.levels.count());
    let [nx, ny] = footprint.shape();
    let [low, high] = (0..levels).rev().find_map(|level| field.level_extent(level)).unwrap_or_default();
    let coarsest =
        LoadedField::load(store, &field, Region::whole(&field, field.values.tiers.len() - 1, 0..levels))?;
    for column in [[0, 0], [nx / 2, ny / 3], [nx - 1, ny - 1]] {
        let [lon, lat] = footprint.lon_lat(column);
        _ = coarsest.sample([lon, lat], low.midpoint(high));
        for altitude in
            [Altitude::new(field.levels.axis(), 600.0), Altitude::new(field.levels.axis(), high / 100.0)]
        {
            _ = probe(store, id, Place { lon, lat, altitude })?;
        }
    }
    Ok(())
}

libfuzzer_sys::fuzz_target!(init: start(seeds), |bytes: &[u8]| {
    let ((manifest, files), mut store) = (dataset(bytes), Store::default());
    for variable in Manifest::parse(&manifest).iter().flat_map(|manifest| &manifest.variables) {
        let read = |request: &Fetch| files.get(&request.path).cloned().ok_or(std::io::ErrorKind::NotFound.into());
        _ = store.resolve(read, |store| explore(store, variable));
    }
});
