//! Packs, the requests that read them, and indexes in pages.

use std::{
    collections::BTreeMap,
    io::{self, Write},
    sync::{Arc, Mutex},
};

use fastrand::Rng;
use flate2::{Compression, write::DeflateEncoder};
use serde::Serialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use skybrick_bricks::{
    ArrayWriter, BrickList, Error, Extent, Fetch, FieldEntry, FieldIndex, Kind, LoadedField, ObjectId,
    PACK_BYTES, Pack, Packer, Page, Precision, Priority, Reference, Region, Sink, Store, Stored, Variable,
};
use skybrick_field::{Axis, Earth, Grid, Levels, Plane, Projection, Time};

use crate::untrusted::assert_refused;

#[derive(Clone, Default)]
pub struct Memory(Arc<Mutex<BTreeMap<String, Vec<u8>>>>);

impl Sink for Memory {
    fn write(&self, pack: Pack) -> io::Result<()> {
        self.0.lock().unwrap().insert(pack.id.path(Kind::Pack), pack.bytes);
        Ok(())
    }
}

impl Memory {
    pub fn packer(&self) -> Packer {
        Packer::new(Arc::new(self.clone()))
    }

    pub fn save(&self, index: impl Stored + Serialize) -> Reference {
        let packer = self.packer();
        let mut reference = packer.put(index).unwrap();
        packer.seal([&mut reference]).unwrap();
        reference
    }

    fn file(&self, path: &str) -> Vec<u8> {
        self.0.lock().unwrap()[path].clone()
    }

    pub fn read(&self, Fetch { path, range, .. }: &Fetch) -> io::Result<Vec<u8>> {
        let range = range.clone().unwrap();
        Ok(self.0.lock().unwrap()[path][range.start as usize..range.end as usize].into())
    }

    pub fn open<T: Stored>(&self, reference: Reference) -> Result<Arc<T>, Error> {
        Store::default().resolve(|request| self.read(request), |store| store.get(reference))
    }

    /// Noise, which takes about two bytes a value.
    fn noise(&self, side: usize, levels: usize) -> (Arc<FieldIndex>, Vec<Plane>) {
        let axis = Axis::Regular { start: 0.0, step: 0.01, count: side };
        let (grid, mut rng) =
            (Grid::new(Projection::LonLat, Earth::sphere(6e6), axis.clone(), axis), Rng::with_seed(1));
        let plane = |_| Plane {
            values: (0..side * side).map(|_| rng.u16(..60_000).into()).collect(),
            step: Some(1.0),
        };
        let (planes, packer) = (Vec::from_iter((0..levels).map(plane)), self.packer());
        let mut writer = ArrayWriter::new(&packer, &grid, Precision::Coordinate);
        writer.push(&planes).unwrap();
        let (values, levels) =
            (writer.finish().unwrap(), Levels::Height { m: (0..levels).map(|k| k as f64).collect() });
        let field =
            FieldIndex { grid, levels, blend: Default::default(), values, coordinate: None, ground: None };
        let mut field = packer.put(field).unwrap();
        packer.seal([&mut field]).unwrap();
        (self.open(field).unwrap(), planes)
    }
}

#[test]
fn a_large_array_fills_few_packs_and_is_read_by_range_or_whole_alike() {
    let memory = Memory::default();
    let (field, planes) = memory.noise(640, 20);
    let files = memory.0.lock().unwrap().clone();
    assert!(files.iter().all(|(path, bytes)| *path == ObjectId::of(bytes).path(Kind::Pack)));
    assert!(files.values().all(|bytes| bytes.len() <= PACK_BYTES));
    // 16.4 MB of tier 0, 4.1 MB of tier 1, and one for the rest.
    assert!((4..=5).contains(&files.len()), "{}", files.len());

    for ignores_ranges in [false, true] {
        let count = Mutex::new(0);
        let read = |request: &Fetch| {
            *count.lock().unwrap() += 1;
            if ignores_ranges { Ok(memory.file(&request.path)) } else { memory.read(request) }
        };
        let load = |store: &mut Store| LoadedField::load(store, &field, Region::whole(&field, 0, 0..20));
        let loaded = Store::default().resolve(read, load).unwrap();
        for (level, at) in (0..20).flat_map(|level| (0..640 * 640).step_by(997).map(move |at| (level, at))) {
            assert_eq!(loaded.values.at([at % 640, at / 640], level), f64::from(planes[level].values[at]));
        }
        // The list, and 200 bricks in ranges of up to 2 MB.
        assert!(*count.lock().unwrap() <= 12);
    }
}

#[test]
fn a_damaged_brick_spoils_no_other_of_its_range() {
    let memory = Memory::default();
    let (field, _) = memory.noise(128, 1);
    let bricks = memory.open::<BrickList>(field.values.tiers[0]).unwrap().bricks.clone();
    let (path, at) = (bricks[1].0.path(Kind::Brick), bricks[1].0.extent.unwrap().offset as usize + 99);
    memory.0.lock().unwrap().get_mut(&path).unwrap()[at] ^= 1;
    let mut store = Store::default();
    let mut load = |region: Region| {
        store
            .resolve(|request| memory.read(request), |store| LoadedField::load(store, &field, region.clone()))
    };
    assert_refused(
        load(Region::whole(&field, 0, 0..1)),
        &format!("{path} is damaged: its checksum is wrong"),
    );
    assert!(load(Region::around(0, [[0, 0], [0, 64], [64, 64]], 0..1)).is_ok());
}

#[test]
fn requests_cover_each_object_once_and_waste_little() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..200 {
        let (mut wanted, share) = (Vec::new(), rng.f32());
        for pack in (0..rng.u8(1..4)).map(|n| ObjectId::of(&[n])) {
            let mut offset = 0;
            while offset < 4 << 20 {
                let extent = Extent { pack, offset, length: rng.u32(100..60_000) };
                let id = ObjectId::of(format!("{extent:?}").as_bytes());
                wanted.extend(
                    (rng.f32() < share).then_some((Reference { id, extent: Some(extent) }, Kind::Brick)),
                );
                offset += extent.length;
            }
        }
        wanted.push((ObjectId::of(b"of version 1").into(), Kind::Index));
        rng.shuffle(&mut wanted);
        let requests = Fetch::all(&wanted);
        assert!(requests[0].objects.contains(&wanted[0]), "the most urgent comes first");
        let (mut fetched, mut needed, mut objects) = (0, 0, Vec::new());
        for Fetch { path, range, objects: own } in requests {
            let range = range.unwrap_or(0..0);
            for (object, kind) in &own {
                let part = object.extent.map_or(0..0, |extent| extent.range());
                assert!(object.path(*kind) == path && range.start <= part.start && part.end <= range.end);
                needed += part.len();
            }
            fetched += range.len();
            objects.extend(own);
        }
        assert!(fetched as f64 <= 1.2 * needed as f64, "{fetched} for {needed}");
        objects.sort();
        wanted.sort();
        assert_eq!(objects, wanted);
    }
}

fn day(day: u8) -> Time {
    Time { year: 2020, month: 1, day, hour: 0, minute: 0, second: 0 }
}

fn steps_of(memory: &Memory, root: Page) -> Result<Vec<(u8, u32)>, Error> {
    let variable =
        json!({"name": "", "long_name": "", "units": "", "axis": "height", "index": ObjectId::of(b"")});
    let variable = Variable { index: memory.save(root), ..serde_json::from_value(variable).unwrap() };
    let index =
        Store::default().resolve(|request| memory.read(request), |store| store.fields_of(&variable))?;
    Ok(index.fields.iter().map(|entry| (entry.time.day, entry.member)).collect())
}

#[test]
fn pages_come_in_any_order_and_a_field_may_hold_for_all() {
    let memory = Memory::default();
    let page = |time, member| {
        let entry = FieldEntry { time: day(time), member, run: None, field: ObjectId::of(b"").into() };
        memory.save(Page { fields: vec![entry], ..Page::default() })
    };
    let root = Page { pages: vec![page(2, 0), page(1, 7)], ..Page::default() };
    assert_eq!(steps_of(&memory, root.clone()).unwrap(), [(1, 7), (2, 0)]);
    let shared = Page { members: vec![1, 2], ..root.clone() };
    assert_eq!(steps_of(&memory, shared).unwrap(), [(1, 1), (1, 2), (2, 1), (2, 2)]);
    let bomb = Page { members: (0..10_000).collect(), times: vec![day(1); 10_000], ..root };
    assert_refused(steps_of(&memory, bomb), "200000000 fields");
}

#[test]
fn a_bad_record_is_refused_with_the_cause() {
    let (brick, pack) = (ObjectId::of(b"brick"), ObjectId::of(b"pack"));
    let json = json!({"bricks": [[brick, null]]}).to_string();
    let record = |places: Value, stated: Option<u32>| {
        let places = places.to_string();
        let lengths = [json.len() as u32, stated.unwrap_or(places.len() as u32)].map(u32::to_le_bytes);
        let header = [b"SKYI", lengths.as_flattened(), &Sha256::digest(&places)[..12]].concat();
        let mut stream = DeflateEncoder::new(header, Compression::best());
        write!(stream, "{json}{places}").unwrap();
        stream.finish().unwrap()
    };
    let open = |bytes: &[u8]| {
        let extent = Some(Extent { pack, offset: 0, length: bytes.len() as u32 });
        Reference { id: ObjectId::of(json.as_bytes()), extent }.open::<BrickList>(bytes)
    };
    let sound = record(json!([{"objects": [[brick, 7, 9]]}]), None);
    assert_eq!(open(&sound).unwrap().0.bricks[0].0.extent, Some(Extent { pack, offset: 7, length: 9 }));
    for at in 0..sound.len() {
        let mut bytes = sound.clone();
        bytes[at] ^= 0x10;
        assert!(open(&bytes).is_err() || open(&bytes) == open(&sound), "byte {at}");
        assert!(open(&sound[..at]).is_err());
    }
    for (places, stated, cause) in [
        (json!([{"objects": [[brick, u32::MAX, 9]]}]), None, "where no pack reaches"),
        (json!([{"objects": [[brick, 0, 0]]}]), None, "where no pack reaches"),
        (json!([{"pack": "../../../../../../../abc", "objects": []}]), None, "hexadecimal"),
        (json!([]), Some(u32::MAX), "the limit is 33554432"),
    ] {
        assert_refused(open(&record(places, stated)), cause);
    }
}

#[test]
fn requests_go_by_priority_and_then_in_the_order_of_asking() {
    let objects = [0, 1, 2, 3].map(|n| ObjectId::of(&[n]));
    let mut store = Store::default();
    let asked =
        [(0, Priority::Prefetch), (1, Priority::Prefetch), (2, Priority::Query), (3, Priority::Visible)];
    // The highest priority of a round counts.
    for (n, priority) in asked.into_iter().chain([(1, Priority::Visible), (3, Priority::Prefetch)]) {
        store.priority = priority;
        assert!(store.get::<BrickList>(objects[n]).is_err());
    }
    let mut take = |limit| Vec::from_iter(store.take_requests(limit).iter().map(|it| it.objects[0].0.id));
    assert_eq!(take(3), [3, 1, 2].map(|n| objects[n]));
    assert_eq!(store.most_urgent(), Some(Priority::Prefetch));
    assert_eq!((store.take_requests(9).len(), store.most_urgent(), store.pending()), (1, None, 4));
}
