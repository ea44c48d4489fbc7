//! Reads a dataset's indexes as `docs/reference/format.md` has them, with nothing of the product's own code.

use std::{collections::BTreeSet, io::Read};

use flate2::read::DeflateDecoder;
use serde_json::Value;

use crate::support::Scratch;

const MAGIC: &[u8] = b"SKYI";

/// The JSON and the places of the record with which `bytes` begin.
fn record(bytes: &[u8]) -> Option<[Value; 2]> {
    let length = u32::from_le_bytes(*bytes.strip_prefix(MAGIC)?.first_chunk()?) as usize;
    let mut text = Vec::new();
    DeflateDecoder::new(&bytes[24..]).read_to_end(&mut text).ok()?;
    Some([&text[..length], &text[length..]].map(|json| serde_json::from_slice(json).unwrap()))
}

pub fn pack_path(id: &str) -> String {
    format!("objects/{}/{}.bin", &id[..2], &id[2..])
}

impl Scratch {
    /// The packs that a manifest of version 2 leads to. Each must have all that is placed in it.
    pub fn reachable(&self, dataset: &str, manifest: &Value) -> BTreeSet<String> {
        let (mut packs, mut tables) = (BTreeSet::new(), vec![(String::new(), manifest["places"].clone())]);
        while let Some((own, places)) = tables.pop() {
            for place in places.as_array().unwrap() {
                let path = place["pack"].as_str().map_or(own.clone(), pack_path);
                let pack = self.read(&format!("{dataset}/{path}"));
                for object in place["objects"].as_array().unwrap() {
                    let [offset, length] = [1, 2].map(|at| object[at].as_u64().unwrap() as usize);
                    tables
                        .extend(record(&pack[offset..][..length]).map(|[_, places]| (path.clone(), places)));
                }
                packs.insert(path);
            }
        }
        packs
    }

    /// The JSON of every index in a folder's packs, whether anything leads to it or not.
    pub fn records(&self, folder: &str) -> Vec<Value> {
        let packs = self.objects(folder).into_iter().map(|name| self.read(&format!("{folder}/{name}")));
        let all = |pack: Vec<u8>| Vec::from_iter((0..pack.len()).filter_map(|at| record(&pack[at..])));
        packs.flat_map(all).map(|[json, _]| json).collect()
    }

    pub fn objects(&self, folder: &str) -> Vec<String> {
        self.files(folder).into_iter().filter(|name| name.contains("objects/")).collect()
    }

    /// Changes one bit of a file, at that share of its length.
    pub fn damage(&self, name: &str, share: f64) {
        let mut bytes = self.read(name);
        let at = (share * (bytes.len() - 1) as f64) as usize;
        bytes[at] ^= 1;
        self.write(name, &bytes);
    }
}
