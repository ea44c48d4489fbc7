//! ODIM_H5 and CfRadial.

use skybrick_field::{Blend, Missing};
use skybrick_ingest::assemble::Selection;

use super::{dbz, fixture};
use crate::support::{Dataset, assert_close};

#[test]
fn an_odim_volume_inherits_attributes_and_keeps_each_sweeps_geometry() {
    let dataset = Dataset::of_files([fixture("volume.h5")]);
    assert_eq!(dataset.manifest().title, "Testberg radar");
    assert_eq!(dataset.manifest().variable("reflectivity").unwrap().name, "DBZH");
    assert_eq!(dataset.elevations("DBZH"), [0.5, 2.5, 4.5], "the look at the zenith is left out");
    dataset.assert_reflectivity();
    dataset.assert_folded_velocity();
    assert_eq!(dataset.along("DBZH", [45.0, 1.0, 38.0]), Err(Missing::NoData));
    assert_close(dataset.along("TH", [45.0, 5.4, 20.0]), dbz([45.0, 4.5, 20.0]), 0.3);
    assert_eq!(dataset.field("TH").blend, Blend::Echo);
    assert_eq!([19.9, 20.1].map(|km| dataset.along("CLASS", [45.0, 0.5, km])), [Ok(1.0), Ok(7.0)]);
}

#[test]
fn single_scans_are_joined_into_their_cycles() {
    let times = ["120700", "120040", "120200", "120420", "120540"];
    let dataset = Dataset::of_files(times.map(|time| fixture(&format!("scan_{time}.h5"))));
    assert_eq!(dataset.times(), ["2020-03-01T12:00:40Z", "2020-03-01T12:05:40Z"]);
    assert_eq!(dataset.elevations("DBZH"), [0.5, 1.5, 4.5]);
    dataset.assert_reflectivity();
}

#[test]
fn cfradial_is_read_ragged_or_not() {
    for (name, beyond_short_rays) in
        [("cfradial.nc", Missing::NoEcho), ("cfradial_ragged.nc", Missing::NoData)]
    {
        let dataset = Dataset::of_files([fixture(name)]);
        assert_eq!(dataset.times(), ["2020-03-01T12:00:00Z"]);
        assert_eq!(dataset.elevations("DBZ"), [0.5, 2.5]);
        dataset.assert_reflectivity();
        dataset.assert_folded_velocity();
        assert_close(dataset.along("DBZ", [208.0, 2.5, 20.0]), dbz([208.0, 2.5, 20.0]), 0.1);
        assert_eq!(dataset.along("DBZ", [45.0, 2.5, 37.0]), Err(beyond_short_rays));

        assert_eq!(dataset.field("V_FIXED").blend, Blend::Moment, "it exceeds the Nyquist velocity");
        assert!(!dataset.manifest().variable("V_FIXED").unwrap().long_name.contains("not dealiased"));
        assert_close(dataset.along("V_FIXED", [45.0, 1.0, 27.2]), 27.2, 0.01);
        for (km, degrees) in [(9.8, 178.2), (10.2, 1.8)] {
            assert_close(dataset.along("differential_phase", [45.0, 1.0, km]), degrees, 0.05);
        }
    }
}

#[test]
fn cfradial_2_is_read_as_specified_and_as_xradar_writes_it() {
    for (name, title) in [("cfradial2.nc", "Testberg radar"), ("cfradial2_xradar.nc.gz", "Radar")] {
        let dataset = Dataset::of_files([fixture(name)]);
        assert_eq!(
            (dataset.times(), dataset.manifest().title),
            (vec!["2020-03-01T12:00:00Z".into()], title.into())
        );
        assert_eq!(dataset.elevations("reflectivity"), [0.5, 2.5]);
        dataset.assert_reflectivity();
    }
    let dataset = Dataset::of_files([fixture("cfradial2.nc")]);
    dataset.assert_folded_velocity();
    assert_eq!(dataset.field("DBZH").levels.sweeps().unwrap().sweeps[0].beam_width_deg, 2.0);
}

/// It dates the file by its end, and has no code for no echo.
#[test]
fn odim_is_read_as_xradar_writes_it() {
    let dataset = Dataset::of_files([fixture("odim_xradar.h5.gz")]);
    assert_eq!(dataset.times(), ["2020-03-01T12:00:00Z"]);
    dataset.assert_reflectivity();
}

#[test]
fn two_turns_that_a_file_calls_one_sweep_are_two() {
    for name in ["two_turns.nc", "two_turns.h5.gz"] {
        let dataset = Dataset::of_files([fixture(name)]);
        assert_eq!(dataset.elevations("reflectivity"), [1.0, 2.0], "{name}");
        for beam in [[45.0, 1.0, 20.0], [205.0, 1.0, 20.0], [205.0, 2.0, 10.0], [300.0, 1.5, 5.0]] {
            assert_close(dataset.along("reflectivity", beam), dbz(beam), 0.3);
        }
    }
}

#[test]
fn what_a_malfunctioning_radar_measured_is_no_data_and_is_named() {
    let dataset = Dataset::new();
    let files = ["malfunc_part.h5.gz", "malfunc_all.h5.gz"].map(fixture);
    let report = dataset.add_files(files, &Selection::default()).unwrap();
    let named = |time: &str| {
        let failed =
            report.skipped.iter().filter(|own| own.reason.contains(time) && own.reason.contains("malfunc"));
        Vec::from_iter(failed.map(|own| &*own.name))
    };
    assert_eq!(named("12:00:00"), ["DBZH at 1.5°", "TH at 1.5°", "TH at 2.5°"]);
    assert_eq!(named("12:05:00").len(), 6);
    assert_eq!(dataset.times(), ["2020-03-01T12:00:00Z"]);
    for (name, elevation) in [("DBZH", 1.5), ("TH", 2.5)] {
        assert_eq!(
            [20.0, 35.0].map(|km| dataset.along(name, [45.0, elevation, km])),
            [Err(Missing::NoData); 2]
        );
    }
    assert_close(dataset.along("DBZH", [45.0, 2.5, 20.0]), dbz([45.0, 2.5, 20.0]), 0.3);
}
