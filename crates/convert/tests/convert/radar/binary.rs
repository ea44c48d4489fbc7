//! NEXRAD and CINRAD.

use skybrick_bricks::{LoadedField, Region, Store};
use skybrick_field::{Blend, Missing};
use skybrick_ingest::{Site, assemble::Selection};

use super::{File, write::*};
use crate::support::{Dataset, assert_close, assert_refused};

const NOON: &str = "2020-03-01T12:00:00Z";

fn at_site() -> Selection {
    Selection { site: Some(SITE), ..Selection::default() }
}

fn volume(minute: u32) -> File {
    (format!("scan{minute}"), nexrad(b"KTST", &messages_31(&VOLUME, minute).concat()))
}

fn all_formats() -> Vec<File> {
    let (new, old) = (messages_31(&VOLUME, 0), nexrad(b"", &messages_1(&VOLUME).concat()));
    let files = [
        ("plain", nexrad(b"KTST", &new.concat())),
        ("records", nexrad(b"KTST", &records(&new))),
        ("legacy.gz", read_all(flate2::read::GzEncoder::new(&old[..], flate2::Compression::fast()))),
        ("sa", cinrad_legacy(&VOLUME, 12, 2432)),
        ("Z_RADR_I_Z0000_20200301120500_O_DOR_CB_CAP.bin", cinrad_legacy(&VOLUME, 20, 4132)),
        ("sc.bz2", bzip2(&cinrad_legacy(&VOLUME, 20, 3132))),
        ("standard", cinrad_standard(&VOLUME)),
        ("own_sc", cinrad_sc(&[VOLUME[0], VOLUME[2], VOLUME[4]])),
    ];
    files.map(|(name, bytes)| (name.into(), bytes)).into()
}

/// The volume has a split cut, a repeated low sweep, rays past 360°, and spacings that differ.
#[test]
fn every_format_gives_one_sweep_for_each_elevation_and_moment() {
    for file in all_formats() {
        println!("{}", file.0);
        let has_site = matches!(&*file.0, "plain" | "records" | "standard" | "own_sc");
        let (dataset, has_folding) = (Dataset::new(), file.0 != "own_sc");
        dataset.add_files([file], &if has_site { Selection::default() } else { at_site() }).unwrap();
        assert_eq!(dataset.times(), [NOON]);
        assert_eq!(dataset.elevations("reflectivity"), [0.5, 1.5, 2.5]);
        assert_eq!(dataset.elevations("radial_velocity").len(), 3);
        dataset.assert_reflectivity();
        dataset.assert_folded_velocity();
        assert_close(dataset.along("reflectivity", [204.5, 0.5, 10.0]), dbz([204.5, 0.5, 10.0]), 0.3);
        let beyond = if has_folding { Missing::RangeFolded } else { Missing::NoEcho };
        assert_eq!(dataset.along("radial_velocity", [10.0, 1.0, 35.0]), Err(beyond));
        if dataset.manifest().variable("differential_phase").is_ok() {
            for (km, degrees) in [(23.7, 355.5), (24.3, 4.5)] {
                assert_close(dataset.along("differential_phase", [10.0, 0.5, km]), degrees, 0.2);
            }
        }
    }
}

#[test]
fn a_volume_that_ends_early_is_shown_as_far_as_it_goes() {
    // It ends 30 rays into the sweep at 1.5°, which has turned from 203° to 17°.
    let messages = messages_31(&VOLUME[..3], 0);
    let whole = &messages[..1 + 2 * 74 + 30];
    let cut_inside = |before: Vec<u8>, next: Vec<u8>| [&before[..], &next[..next.len() / 2]].concat();
    let rest = &messages[whole.len()..];
    for (body, is_cut_off) in [
        (records(whole), false),
        (cut_inside(records(whole), records(rest)), true),
        (cut_inside(whole.concat(), rest[0].clone()), true),
    ] {
        let dataset = Dataset::new();
        let report =
            dataset.add_files([("early".into(), nexrad(b"KTST", &body))], &Selection::default()).unwrap();
        assert_eq!(report.skipped.iter().any(|skipped| skipped.reason.contains("cut off")), is_cut_off);
        assert_close(dataset.along("REF", [350.0, 1.2, 20.0]), dbz([350.0, 1.2, 20.0]), 0.3);
        assert_close(dataset.along("REF", [100.0, 0.8, 20.0]), dbz([100.0, 0.5, 20.0]), 0.3);
        assert_eq!(dataset.along("REF", [100.0, 1.2, 20.0]), Err(Missing::NoData));
    }
}

#[test]
fn the_site_is_the_option_else_the_file_else_the_station() {
    let site = |name: &str, bytes: Vec<u8>, selection: &Selection| {
        let dataset = Dataset::new();
        dataset.add_files([(name.into(), bytes)], selection).map(|_| {
            let field = dataset.field("reflectivity");
            Site::of(&field.grid, field.levels.sweeps().unwrap())
                .map(|site| [site.lon, site.lat].map(f64::round))
        })
    };
    let (plain, old) = (Selection::default(), messages_1(&VOLUME[..1]).concat());
    let new = || nexrad(b"KTLX", &messages_31(&VOLUME[..1], 0).concat());
    let given = Selection { site: Some("-3,-20,15".parse().unwrap()), ..Selection::default() };
    assert_eq!(site("a", new(), &given).unwrap(), Some([-3.0, -20.0]));
    assert_eq!(site("a", new(), &plain).unwrap(), Some([10.0, 50.0]));
    // Oklahoma City, New Orleans and Guangzhou.
    assert_eq!(site("KLIX", nexrad(b"KTLX", &old), &plain).unwrap(), Some([-97.0, 35.0]));
    assert_eq!(site("KTLX/klix20050828", nexrad(b"", &old), &plain).unwrap(), Some([-90.0, 30.0]));
    let sa = || cinrad_legacy(&VOLUME[..1], 12, 2432);
    assert_eq!(site("Z_RADR_I_Z9200_O_DOR_SA_CAP.bin", sa(), &plain).unwrap(), Some([113.0, 23.0]));
    assert_refused(Dataset::new().add_files([("storm.bin".into(), sa())], &plain), &["storm.bin", "--site"]);
}

#[test]
fn scans_are_a_loop_however_they_arrive() {
    let together = Dataset::of_files([volume(6), volume(0), volume(0)]);
    assert_eq!(together.times(), [NOON, "2020-03-01T12:06:00Z"]);
    assert_eq!(together.manifest().title, "KTST radar");
    let apart = Dataset::of_files([volume(0)]);
    apart.add_files([volume(6)], &Selection::default()).unwrap();
    apart.assert_equals(&together);

    let elsewhere = ("KLIX".to_owned(), nexrad(b"", &messages_1(&VOLUME).concat()));
    assert_refused(apart.add_files([elsewhere.clone()], &Selection::default()), &["another radar"]);
    assert_refused(
        Dataset::new().add_files([volume(6), elsewhere], &Selection::default()),
        &["different radars"],
    );
}

#[test]
fn thinning_keeps_every_nth_ray_and_gate_as_a_tier_does() {
    let (full, thin) = (Dataset::of_files([volume(0)]), Dataset::new());
    thin.add_files([volume(0)], &Selection { thin: Some(2), ..Selection::default() }).unwrap();
    assert_eq!([&full, &thin].map(|dataset| dataset.field("REF").grid.shape()), [[160, 72], [80, 36]]);
    assert_close(thin.along("REF", [33.0, 1.2, 14.3]), dbz([33.0, 1.2, 14.3]), 0.4);
    thin.assert_folded_velocity();

    let field = full.field("REF");
    assert_eq!((field.blend, field.footprint().shape()), (Blend::Echo, [325, 325]));
    let load = |store: &mut Store| LoadedField::load(store, &field, Region::whole(&field, 1, 0..3));
    let tier = full.ask(load);
    for (lon_lat, m) in [([10.1, 50.1], 600.0), ([9.54, 50.0], 1000.0)] {
        assert_eq!(tier.sample(lon_lat, m), thin.at_height("REF", lon_lat, m));
    }
    assert_eq!(tier.sample([9.54, 50.0], 1000.0), Err(Missing::NoEcho));
    let needed = Region::over(&field, [10.1, 50.1], [500.0; 2]);
    assert_eq!((needed.stacks.len(), needed.levels), (1, 0..2));
}

#[test]
fn sweeps_are_chosen_by_elevation_and_not_by_area() {
    let dataset = Dataset::new();
    let levels = |span: &str| Selection { levels: vec![span.parse().unwrap()], ..Selection::default() };
    assert_refused(dataset.add_files([volume(0)], &levels("500")), &["degrees"]);
    let area = Selection { area: Some("9,49,11,51".parse().unwrap()), ..Selection::default() };
    assert_refused(dataset.add_files([volume(0)], &area), &["--bbox", "polar"]);
    dataset.add_files([volume(0)], &levels("1.5..3")).unwrap();
    assert_eq!(dataset.elevations("VEL"), [1.5, 2.5]);
}

#[test]
fn a_sector_where_the_transmitter_is_off_is_not_clear_air() {
    // Rays 10 to 19 point from 253° to 298°.
    let blank = |mut rays: Vec<Vec<u8>>, at: usize| {
        rays[10..20].iter_mut().for_each(|ray| ray[at] = 1);
        rays.concat()
    };
    let standard = cinrad_standard(&VOLUME[..1]);
    let (header, rays) = standard.split_at(416 + 256);
    for bytes in [
        nexrad(b"KTST", &blank(messages_31(&VOLUME[..1], 0).split_off(1), 28 + 28)),
        nexrad(b"KTST", &blank(messages_1(&VOLUME[..1]), 28 + 67)),
        [header, &blank(rays.chunks(rays.len() / 74).map(Into::into).collect(), 4)].concat(),
    ] {
        let dataset = Dataset::new();
        dataset.add_files([("blanked".into(), bytes)], &at_site()).unwrap();
        assert_eq!(dataset.along("reflectivity", [275.0, 0.5, 35.0]), Err(Missing::NoData));
        assert_eq!(dataset.along("reflectivity", [240.0, 0.5, 35.0]), Err(Missing::NoEcho));
    }
}

#[test]
fn a_year_of_two_digits_is_in_this_century() {
    let mut bytes = cinrad_sc(&SMALL_VOLUME);
    bytes[202..204].copy_from_slice(&[20, 0]);
    assert_eq!(Dataset::of_files([("own_sc".into(), bytes)]).times(), [NOON]);
}

#[test]
fn tdwr_gives_its_altitude_twice_and_may_give_thousandths_of_a_degree() {
    for (altitude_m, per_degree) in [(197_u16, 1.0), (30, 1000.0)] {
        let mut rays = messages_31(&SMALL_VOLUME, 0).split_off(1);
        for ray in &mut rays {
            let at = ray.windows(4).position(|name| name == b"RVOL").unwrap();
            let place = [38.5, -90.25].map(|degrees: f32| (degrees * per_degree).to_be_bytes());
            ray[28..32].copy_from_slice(b"TSTL");
            ray[at + 8..at + 16].copy_from_slice(&place.concat());
            ray[at + 16..at + 20].copy_from_slice(&altitude_m.to_be_bytes().repeat(2));
        }
        let field = Dataset::of_files([("tdwr".into(), nexrad(b"TSTL", &rays.concat()))]).field("REF");
        let sweeps = field.levels.sweeps().unwrap();
        let site = Site { lon: -90.25, lat: 38.5, altitude_m: altitude_m.into() };
        assert_eq!((Site::of(&field.grid, sweeps), sweeps.sweeps[0].beam_width_deg), (Some(site), 0.55));
    }
}

#[test]
fn rays_that_the_radar_marks_as_bad_have_no_data_and_are_named() {
    let cuts = [VOLUME[0], VOLUME[2], VOLUME[4]];
    // All of the sweep at 1.5°.
    let marked = |mut rays: Vec<Vec<u8>>, at: usize| {
        rays[74..74 + 62].iter_mut().for_each(|ray| ray[at] |= 0x80);
        nexrad(b"KTST", &rays.concat())
    };
    for bytes in [marked(messages_31(&cuts, 0).split_off(1), 28 + 21), marked(messages_1(&cuts), 28 + 13)] {
        let dataset = Dataset::new();
        let report = dataset.add_files([("bad".into(), bytes)], &at_site()).unwrap();
        assert_eq!(Vec::from_iter(report.skipped.iter().map(|own| &own.name)), ["rays of sweep 2"]);
        assert_eq!(dataset.along("REF", [45.0, 1.5, 20.0]), Err(Missing::NoData));
        assert_close(dataset.along("REF", [45.0, 2.5, 20.0]), dbz([45.0, 2.5, 20.0]), 0.3);
    }
}

/// CINRAD's records of `cuts`, each changed.
fn changed_records(cuts: &[Cut], change: impl Fn(&mut [u8])) -> Dataset {
    let (dataset, mut bytes) = (Dataset::new(), cinrad_legacy(cuts, 12, 700));
    bytes.chunks_exact_mut(700).for_each(|record| change(&mut record[28..]));
    dataset.add_files([("sb".into(), bytes)], &at_site()).unwrap();
    dataset
}

#[test]
fn cinrad_may_count_from_0_and_leave_out_its_pointers() {
    let from_0 = changed_records(&VOLUME, |radial| (radial[10], radial[16]) = (0, radial[16] - 1));
    from_0.assert_equals(&changed_records(&VOLUME, |_| {}));
    let without_pointers = changed_records(&VOLUME, |radial| {
        let gates = usize::from(radial[26]);
        radial.copy_within(300..300 + gates, 100 + gates);
        radial[36..42].fill(0);
    });
    without_pointers.assert_reflectivity();
    without_pointers.assert_folded_velocity();

    let mut standard = cinrad_standard(&VOLUME[..1]);
    let rays = &mut standard[416 + 256..];
    rays.chunks_exact_mut(rays.len() / 74).for_each(|ray| ray[16] = 0);
    assert_close(
        Dataset::of_files([("std".into(), standard)]).along("dBZ", [45.0, 0.5, 20.0]),
        dbz([45.0, 0.5, 20.0]),
        0.3,
    );
}

#[test]
fn cinrad_cd_is_read_as_sc_with_its_beam_width() {
    let mut bytes = cinrad_sc(&SMALL_VOLUME);
    (bytes[107], bytes[108], bytes[174]) = (b'C', b'D', 150);
    let field = Dataset::of_files([("cd".into(), bytes)]).field("dBZ");
    assert_eq!(field.levels.sweeps().unwrap().sweeps[0].beam_width_deg, 1.5);
}

#[test]
fn a_turn_at_another_elevation_is_another_sweep() {
    for elevations in [&[1.0, 2.0][..], &[0.5, 0.8], &[0.5, 1.2, 1.9, 9.0]] {
        let cuts = Vec::from_iter(elevations.iter().map(|&elevation| Cut { elevation, ..VOLUME[0] }));
        let dataset = changed_records(&cuts, |radial| radial[16] = 1);
        assert_eq!(dataset.elevations("dBZ"), elevations);
        for &elevation in elevations {
            assert_close(dataset.along("dBZ", [203.0, elevation, 20.0]), dbz([203.0, elevation, 20.0]), 0.3);
        }
    }
}

#[test]
fn an_antenna_that_wobbles_makes_one_sweep() {
    let dataset = changed_records(&[Cut { elevation: 1.5, rays_per_turn: 360, ..VOLUME[0] }], |radial| {
        let azimuth = f64::from(u16::from_le_bytes([radial[8], radial[9]])) / 65_536.0 * 360.0;
        let elevation = 1.5 + 0.35 * azimuth.to_radians().sin();
        radial[14..16].copy_from_slice(&((elevation / 360.0 * 65_536.0) as u16).to_le_bytes());
    });
    assert_eq!((dataset.elevations("dBZ"), dataset.field("dBZ").grid.shape()[1]), (vec![1.5], 360));
}
