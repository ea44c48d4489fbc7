//! CINRAD's three formats, and bzip2 around a file.

#![no_main]

use skybrick_fuzz::{radar::*, start, weather_file};

fn seeds() -> [Vec<u8>; 4] {
    let standard = cinrad_standard(&SMALL_VOLUME);
    [bzip2(&standard), standard, cinrad_legacy(&SMALL_VOLUME, 12, 600), cinrad_sc(&SMALL_VOLUME[1..])]
}

libfuzzer_sys::fuzz_target!(init: start(seeds), |bytes: &[u8]| weather_file(bytes));
