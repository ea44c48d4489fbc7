//! A dataset is of one model, one mosaic or one radar.

use skybrick_convert::{Error, Limits, Refusal, Report, convert, convert_in_memory};
use skybrick_ingest::{
    Level, Quantity, Source, Stack,
    assemble::{Claim, Contents, Selection},
    open_input,
};

use crate::{radar::fixture, support::*};

type Input = (&'static str, fn() -> Source);

fn levels() -> Vec<Level> {
    pressure_levels(&[1000.0, 500.0])
}

fn of_centre(centre: &str, stack: Stack) -> Source {
    let claims = [Claim::Centre(centre.into())].into();
    Source { title: Some(centre.into()), claims, stacks: vec![stack], ..Source::default() }
}

fn of_source(source: &str, stack: Stack) -> Source {
    Source { claims: [Claim::Source(source.into())].into(), stacks: vec![stack], ..Source::default() }
}

fn coarser(name: &str, levels: &[Level]) -> Stack {
    stack_on(lon_lat_grid([0.0, 30.0], 2.0, [35, 5]), (name, None), levels, |[lon, _], _| lon)
}

fn opened(name: &str) -> Source {
    open_input(fixture(name).1.into()).unwrap()
}

fn add(dataset: &Dataset, inputs: &[Input]) -> Result<Report, Error> {
    let mut contents = Contents::default();
    inputs.iter().for_each(|(name, source)| contents.add(name, source()));
    convert(contents, &Selection::default(), &dataset.root, &|_| {})
}

const MODEL: Input = ("model", || of_centre("NCEP", u(&levels())));
const NETCDF: Input = ("netcdf", || of_source("GEOS 5.12", u(&levels())));

#[test]
fn what_is_not_one_dataset_is_refused_in_one_job_or_two() {
    let radar: Input = ("radar", || opened("volume.h5"));
    let mosaic: Input = ("mosaic", || opened("mrms_0500.grib2.gz"));
    let pairs: [[Input; 2]; 7] = [
        [MODEL, radar],
        [MODEL, mosaic],
        [radar, mosaic],
        [MODEL, ("radar grid", || opened("pyart.nc"))],
        [MODEL, ("other centre", || of_centre("ECMWF", at_hour(6, u(&levels()))))],
        [
            MODEL,
            ("other run and grid", || {
                of_centre("NCEP", Stack { run: Some(hour(6)), ..at_hour(6, coarser("w", &levels())) })
            }),
        ],
        [NETCDF, ("other source", || of_source("Unified Model", v(&levels())))],
    ];
    for [a, b] in pairs.into_iter().flat_map(|[a, b]| [[a, b], [b, a]]) {
        let dataset = Dataset::new();
        assert_refused(add(&dataset, &[a, b]), &[a.0, b.0, "its own dataset"]);
        add(&dataset, &[a]).unwrap();
        let before = dataset.files();
        assert_refused(add(&dataset, &[b]), &[b.0, "dataset of its own"]);
        assert_refused(add(&dataset, &[a, b]), &[a.0, b.0]);
        assert!(dataset.files() == before);
    }
}

#[test]
fn a_run_in_many_files_stays_one_with_its_static_fields() {
    let pairs: [[Input; 2]; 6] = [
        [
            MODEL,
            ("orography", || {
                of_centre("DWD", stack("orog", Quantity::Orography, &[Level::Surface], |_, _| 5.0))
            }),
        ],
        [MODEL, ("mask", || of_source("GLOBE", Stack { time: None, ..coarser("lsm", &[Level::Surface]) }))],
        [MODEL, ("surface", || of_centre("NCEP", coarser("tp", &[Level::Surface])))],
        [MODEL, ("coarser", || of_centre("NCEP", coarser("w", &levels())))],
        [MODEL, ("converted", || of_source("GFS", v(&levels())))],
        [NETCDF, ("later version", || of_source("GEOS 5.29", at_hour(6, u(&levels()))))],
    ];
    for [a, b] in pairs {
        let together = Dataset::new();
        add(&together, &[a, b]).unwrap();
        for order in [[a, b], [b, a]] {
            let apart = Dataset::new();
            order.into_iter().for_each(|input| drop(add(&apart, &[input]).unwrap()));
            apart.assert_equals(&together);
        }
    }
}

#[test]
fn the_page_refuses_them_too() {
    let files = ["volume.h5", "mosaic.nc"].map(fixture).into();
    let outcome = convert_in_memory(files, Limits { unpacked_bytes: 1 << 20, values: 1 << 20 }, &|_| {});
    let Some(Refusal::Failed(cause)) = outcome.err() else { panic!("it should be refused") };
    assert!(cause.starts_with("mosaic.nc and volume.h5 are not of one model or radar"), "{cause}");
}
