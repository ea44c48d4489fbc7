//! NEXRAD's real-time chunks.

use skybrick_convert::{Limits, convert_in_memory};
use skybrick_field::Missing;
use skybrick_ingest::assemble::Selection;

use super::{File, contents, write::*};
use crate::{
    replace::REPLACING,
    support::{Dataset, assert_close, assert_refused},
    window::keeping,
};

/// The header's, and 11 of rays.
fn named_chunks(minute: u32) -> Vec<File> {
    let named = |(bytes, number)| (format!("KTST/7/20200301-12{minute:02}00-{number:03}-I"), bytes);
    chunks(&VOLUME, minute).into_iter().zip(1..).map(named).collect()
}

fn archived(minute: u32) -> File {
    (format!("scan{minute}"), chunks(&VOLUME, minute).concat())
}

#[test]
fn chunks_make_the_volumes_of_the_archive_whatever_their_order_and_names() {
    let archive = Dataset::of_files([archived(0), archived(6)]);
    archive.assert_reflectivity();
    let mut files = [named_chunks(0), named_chunks(6), named_chunks(0)[3..5].into()].concat();
    files.reverse();
    let renamed = files.iter().enumerate().map(|(at, file)| (format!("download {at}"), file.1.clone()));
    for files in [renamed.collect(), files] {
        let dataset = Dataset::new();
        assert_eq!(dataset.add_files(files.clone(), &Selection::default()).unwrap().skipped, [].into());
        dataset.assert_equals(&archive);
        let limits = Limits { unpacked_bytes: 1 << 24, values: 1 << 24 };
        let dropped = convert_in_memory(files, limits, &|_| {}).unwrap();
        assert_eq!(
            dropped.files["skybrick.json"],
            std::fs::read(archive.root.join("skybrick.json")).unwrap()
        );
    }
}

#[test]
fn missing_chunks_are_named_and_leave_no_data() {
    let (dataset, mut files) = (Dataset::new(), named_chunks(0));
    // Without the header, the first 30 rays, which point from 203° to 348°, and the last 22.
    files.drain(..2);
    files.pop();
    let report = dataset.add_files(files, &Selection::default()).unwrap();
    assert_eq!(
        Vec::from_iter(report.skipped.iter().map(|own| &own.reason)),
        [
            "chunks are missing from ray 1 of sweep 1 until ray 31 of sweep 1",
            "its last chunks are missing, from ray 17 of sweep 5 on"
        ]
    );
    assert_eq!(dataset.times(), ["2020-03-01T12:00:00Z"]);
    assert_eq!(dataset.along("REF", [270.0, 0.5, 20.0]), Err(Missing::NoData));
    assert_close(dataset.along("REF", [90.0, 0.5, 20.0]), dbz([90.0, 0.5, 20.0]), 0.3);
}

#[test]
fn a_volume_that_was_converted_early_is_completed_later() {
    let (files, whole) = (named_chunks(0), Dataset::of_files([archived(0)]));
    let dataset = Dataset::new();
    for count in [2, 7, 12, 4] {
        dataset.add_files(files[..count].to_vec(), &Selection::default()).unwrap();
    }
    dataset.assert_equals(&whole);
}

#[test]
fn chunks_that_would_displace_others_are_refused() {
    let files = named_chunks(0);
    let dataset = Dataset::of_files(files[..2].to_vec());
    assert_refused(
        dataset.add_files(files[2..5].to_vec(), &Selection::default()),
        &["all files of a volume"],
    );
}

#[test]
fn a_volume_with_other_sweeps_replaces_the_old_when_asked() {
    let (dataset, all) = (Dataset::of_files([archived(0)]), Selection::default());
    let corrected = || [("corrected".into(), chunks(&VOLUME[..3], 0).concat())];
    skybrick_convert::update(contents(corrected()).unwrap(), &all, REPLACING, &dataset.root, &|_| {})
        .unwrap();
    assert_eq!(dataset.elevations("reflectivity"), [0.5, 1.5]);
    dataset.assert_equals(&Dataset::of_files(corrected()));
}

#[test]
fn a_loop_keeps_its_last_scans() {
    let (dataset, all) = (Dataset::new(), Selection::default());
    for minute in [6, 0, 18, 12] {
        let scan = contents([archived(minute)]).unwrap();
        skybrick_convert::update(scan, &all, keeping("10m"), &dataset.root, &|_| {}).unwrap();
    }
    dataset.assert_reflectivity();
    dataset.assert_equals(&Dataset::of_files([archived(12), archived(18)]));
}
