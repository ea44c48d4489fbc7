//! What the fuzzers share. A panic is a finding even where the command would catch it, since the
//! page's converter cannot.

#[allow(dead_code)]
#[path = "../../crates/convert/tests/convert/radar/write.rs"]
pub mod radar;

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use skybrick_convert::{Converted, Limits, convert_in_memory};
use skybrick_ingest::{Room, Source, assemble::Contents, open_input};

pub const GRIB_FIXTURES: &str = "crates/ingest/tests/grib";
pub const NETCDF_FIXTURES: &str = "crates/ingest/tests/netcdf/fixtures";
pub const RADAR_FIXTURES: &str = "crates/convert/tests/convert/radar/fixtures";

/// Far below the product's, so that a sound file is quick too.
const LIMITS: Limits = Limits { unpacked_bytes: 16 << 20, values: 1 << 20 };

/// Writes the first inputs to the folder that `$CORPUS` names, unless it is there.
pub fn start<S: IntoIterator<Item: AsRef<[u8]>>>(seeds: impl FnOnce() -> S) {
    // Coverage repeats only on one thread.
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
    if let Some(corpus) = env::var_os("CORPUS").map(PathBuf::from).filter(|corpus| !corpus.exists()) {
        fs::create_dir_all(&corpus).unwrap();
        for (number, seed) in seeds().into_iter().enumerate() {
            fs::write(corpus.join(format!("seed-{number}")), seed).unwrap();
        }
    }
}

pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// The files in a folder of the repository whose names have one of `endings`.
pub fn fixtures(folder: &str, endings: &[&str]) -> Vec<Vec<u8>> {
    let paths = fs::read_dir(in_repository(folder)).unwrap().map(|entry| entry.unwrap().path());
    let is_wanted = |path: &PathBuf| endings.iter().any(|ending| path.to_string_lossy().ends_with(ending));
    paths.filter(is_wanted).map(|path| fs::read(path).unwrap()).collect()
}

/// Reads a weather file. Converting takes far longer, so it is done for one input in eight.
pub fn weather_file(bytes: &[u8]) {
    if bytes.iter().fold(0_u8, |sum, &byte| sum.wrapping_add(byte)) % 8 == 0 {
        convert(bytes);
    } else if let Ok(source) = open_input(Room::new(LIMITS.unpacked_bytes).input(bytes.into())) {
        read_values(source);
    }
}

pub fn convert(bytes: &[u8]) -> Option<Converted> {
    // The name places a radar whose file does not.
    convert_in_memory(vec![("KTLX".into(), bytes.into())], LIMITS, &|_| {}).ok()
}

pub fn read_values(source: Source) {
    let (mut contents, mut values) = (Contents::default(), 0);
    contents.add("KTLX", source);
    _ = contents.complete();
    _ = contents.join_volumes(None, |_| true);
    for part in contents.parts {
        values += part.label.grid.point_count() as u64 * part.planes.count() as u64;
        if values <= LIMITS.values {
            _ = part.planes.read(0..part.planes.count());
        }
    }
}
