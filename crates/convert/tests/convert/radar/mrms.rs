//! The levels of an MRMS scan, which are stamped some seconds apart.

use skybrick_ingest::assemble::Selection;

use super::{File, fixture, write::read_all};
use crate::support::Dataset;

/// A level of the 3-D product with this `number`, some seconds after 12:00.
fn level(number: u8, m: u32, seconds: u8) -> File {
    let mut bytes = read_all(flate2::read::GzDecoder::new(&fixture("mrms_0500.grib2.gz").1[..]));
    let mut at = 16;
    while bytes[at + 4] != 4 {
        at += u32::from_be_bytes(bytes[at..at + 4].try_into().unwrap()) as usize;
    }
    bytes[28..35].copy_from_slice(&[7, 228, 3, 1, 12, seconds / 60, seconds % 60]);
    bytes[at + 10] = number;
    bytes[at + 24..at + 28].copy_from_slice(&m.to_be_bytes());
    (format!("{number} at {m} m"), bytes)
}

/// Reflectivity over the turn of a minute, ZDR a little later, and the next scan.
fn files() -> Vec<File> {
    let first = [(0, 500, 63), (0, 1000, 55), (0, 1500, 59), (4, 500, 64), (4, 1000, 65)];
    first
        .into_iter()
        .chain([(0, 500, 177), (0, 1000, 176)])
        .map(|(number, m, at)| level(number, m, at))
        .collect()
}

#[test]
fn the_levels_of_a_scan_are_one_volume_however_they_arrive() {
    let together = Dataset::of_files(files());
    assert_eq!(together.times(), ["2020-03-01T12:00:55Z", "2020-03-01T12:02:56Z"]);
    let levels = |name| (together.index(name).fields.len(), together.field(name).levels.count());
    assert_eq!(["reflectivity", "differential_reflectivity"].map(levels), [(2, 3), (1, 2)]);

    for order in [[0, 1, 2, 3, 4, 5, 6], [6, 5, 4, 3, 2, 1, 0], [4, 0, 5, 3, 2, 6, 1]] {
        let apart = Dataset::new();
        for at in order {
            apart.add_files([files().remove(at)], &Selection::default()).unwrap();
        }
        apart.assert_equals(&together);
    }
    let at_once = Dataset::new();
    std::thread::scope(|scope| {
        for file in files() {
            scope.spawn(|| at_once.add_files([file], &Selection::default()).unwrap());
        }
    });
    at_once.assert_equals(&together);
}

#[test]
fn a_scan_is_selected_by_its_time() {
    let (dataset, times) = (Dataset::new(), vec!["2020-03-01T12:00:55".parse().unwrap()]);
    dataset.add_files(files(), &Selection { times, ..Selection::default() }).unwrap();
    assert_eq!((dataset.times().len(), dataset.field("reflectivity").levels.count()), (1, 3));
}
