//! GRIB 1 and 2 with all their packings, MRMS, and gzip around a file.

#![no_main]

use skybrick_fuzz::{GRIB_FIXTURES, RADAR_FIXTURES, fixtures, start, weather_file};

/// Each message alone.
fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = fixtures(RADAR_FIXTURES, &[".grib2.gz"]);
    for file in fixtures(GRIB_FIXTURES, &[".grib"]) {
        let mut starts: Vec<usize> = (0..file.len()).filter(|&at| file[at..].starts_with(b"GRIB")).collect();
        starts.push(file.len());
        seeds.extend(starts.windows(2).map(|ends| file[ends[0]..ends[1]].to_vec()));
    }
    seeds
}

libfuzzer_sys::fuzz_target!(init: start(seeds), |bytes: &[u8]| weather_file(bytes));
