//! The text in CF's attributes: units, times, calendars, formula terms and names of other variables.
//! Each line of an input is `VARIABLE NAME TEXT`, for a NetCDF file that is sound otherwise.

#![no_main]

use skybrick_fuzz::{start, weather_file};

/// The first are the dimensions too, each of length 2.
const VARIABLES: [(&str, &[u32]); 8] = [
    ("time", &[0]),
    ("z", &[1]),
    ("y", &[2]),
    ("x", &[3]),
    ("a", &[1]),
    ("b", &[1]),
    ("ps", &[0, 2, 3]),
    ("t", &[0, 1, 2, 3]),
];

fn seeds() -> [String; 4] {
    [
        "time units hours since 1992-10-8 15:15:42.5 -6:00\nz units millibars\nt units K m**2 kg**-1 s**-1",
        "time units months since 0001-01-01T00:00Z\ntime calendar 360_day\nz units km\nz positive up\n\
         z standard_name altitude\nt standard_name eastward_wind\nt units 1e-2 metres per second",
        "time units day as %Y%m%d.%f\nz units hPa\nt coordinates time z\nt cell_methods time: mean\nt units degC",
        "time units days since 20000101\ntime calendar julian\nz formula_terms ap: a b: b ps: ps\nps units hPa\n\
         z standard_name atmosphere_hybrid_sigma_pressure_coordinate\na units Pa\nt grid_mapping a: x y\n\
         a grid_mapping_name latitude_longitude",
    ]
    .map(|seed| format!("y units degrees_north\nx units degrees_east\n{seed}"))
}

/// In the classic format, with floats that count from 1.
fn netcdf(lines: &str) -> Vec<u8> {
    let words = |words: &[u32]| words.iter().flat_map(|word| word.to_be_bytes()).collect::<Vec<_>>();
    let text = |text: &str| {
        [&words(&[text.len() as u32]), text.as_bytes(), &[0; 3][..text.len().wrapping_neg() % 4]].concat()
    };
    let list = |tag: u32, items: Vec<Vec<u8>>| {
        [words(&[if items.is_empty() { 0 } else { tag }, items.len() as u32]), items.concat()].concat()
    };
    let attributes = |owner: &str| {
        let own =
            lines.lines().filter_map(|line| line.strip_prefix(owner)?.strip_prefix(' ')?.split_once(' '));
        list(12, own.map(|(name, value)| [text(name), words(&[2]), text(value)].concat()).collect())
    };
    let header = |mut at: u32| {
        let dimensions = VARIABLES[..4].iter().map(|(name, _)| [text(name), words(&[2])].concat());
        let variables = VARIABLES.map(|(name, axes)| {
            let size = 4 << axes.len();
            at += size;
            [
                text(name),
                words(&[axes.len() as u32]),
                words(axes),
                attributes(name),
                words(&[5, size, at - size]),
            ]
            .concat()
        });
        [
            b"CDF\x01\0\0\0\0".into(),
            list(10, dimensions.collect()),
            attributes(""),
            list(11, variables.into()),
        ]
        .concat()
    };
    let values = VARIABLES.iter().flat_map(|(_, axes)| 1..=1_u8 << axes.len());
    let mut file = header(header(0).len() as u32);
    file.extend(values.flat_map(|value| f32::from(value).to_be_bytes()));
    file
}

libfuzzer_sys::fuzz_target!(init: start(seeds), |bytes: &[u8]| weather_file(&netcdf(&String::from_utf8_lossy(bytes))));
