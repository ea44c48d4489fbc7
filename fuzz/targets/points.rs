//! Point lists, and the values of the command's options.

#![no_main]

#[allow(dead_code)]
#[path = "../../crates/cli/src/points.rs"]
mod points;

use skybrick_field::Time;
use skybrick_ingest::{
    Site,
    assemble::{BoundingBox, Span},
};

const SEEDS: [&[u8]; 8] = [
    b"lon,lat,pressure_hpa,time_index,member_index\n5,50,500,0,1\n\n# note\n-3.5,\"48\",850,,\n",
    b"\xef\xbb\xbfStations\r\nName;Longitude;LAT;Height m\r\n\"A;B\";5,25;50,5;1500\r\n",
    b"\xff\xfel\0o\0n\0\t\0l\0a\0t\0\n\x005\0\t\x006\0",
    b"5,50,500hPa",
    b"-89.825,30.337,7",
    b"-10,40,20,60",
    b"200..850",
    b"2018-11-15T12:00:00Z..2018-11-16",
];

libfuzzer_sys::fuzz_target!(init: skybrick_fuzz::start(|| SEEDS), |bytes: &[u8]| {
    for needs_level in [false, true] {
        _ = points::Table::read(bytes, needs_level);
    }
    let text = String::from_utf8_lossy(bytes);
    _ = points::parse_point(&text);
    _ = (text.parse::<Site>(), text.parse::<BoundingBox>(), text.parse::<Span<f64>>(), text.parse::<Span<Time>>());
    if let Ok(time) = text.parse::<Time>() {
        assert_eq!(time.to_string().parse(), Ok(time));
    }
});
