//! A dataset's manifest, indexes and bricks, down to a probe.
//!
//! No mutation would keep an object's checksum. So an input is a list of objects that ends with the
//! manifest, in which `"@3"` stands for the id of the fourth.

#![no_main]

use std::collections::{BTreeMap, HashMap};

use skybrick_bricks::{
    FieldIndex, Kind, LoadedField, MANIFEST_PATH, Manifest, ObjectId, Region, Store, VariableIndex, Wait,
    probe,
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
        let ledger = manifest.ledger.take().map(|id| format!("\"{id}\"")).unwrap_or_default();
        let manifest = String::from_utf8_lossy(&files[MANIFEST_PATH]).replace(&ledger, "null");
        list(&files, manifest.as_bytes(), &mut objects);
        (objects.len() <= MOST_OBJECTS).then(|| objects.join(SEPARATOR))
    };
    files.iter().filter_map(|file| seed(convert(file)?.files)).collect()
}

/// Appends `object` after those that it names, and gives its place.
fn list(files: &BTreeMap<String, Vec<u8>>, object: &[u8], objects: &mut Vec<Vec<u8>>) -> usize {
    let listed = replace_strings(object, |text| {
        let id = ObjectId::try_from(text.to_owned()).ok()?;
        let named = [Kind::Json, Kind::Brick].into_iter().find_map(|kind| files.get(&id.path(kind)))?;
        Some(format!("@{}", list(files, named, objects)))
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
        files.extend([Kind::Json, Kind::Brick].map(|kind| (id.path(kind), object.clone())));
        ids.push(id);
        rest = &rest[end + SEPARATOR.len()..];
    }
}

fn explore(store: &mut Store, variable: ObjectId) -> Result<(), Wait> {
    let Some(id) = store.get::<VariableIndex>(variable)?.fields.first().map(|entry| entry.field) else {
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
        let read = |path: &str| files.get(path).cloned().ok_or(std::io::ErrorKind::NotFound.into());
        _ = store.resolve(read, |store| explore(store, variable.index));
    }
});
