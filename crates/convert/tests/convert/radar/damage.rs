//! Damaged files, and those past a limit.

use skybrick_ingest::Error;

use super::{contents, fixture, write::*};

fn read(bytes: Vec<u8>) -> Result<(), Error> {
    let mut contents = contents([("damaged".into(), bytes)])?;
    contents.join_volumes(Some(SITE), |_| true)?;
    contents.parts.iter().try_for_each(|part| part.planes.read(0..part.planes.count()).map(drop))
}

#[track_caller]
fn assert_refused(bytes: Vec<u8>, words: &str) {
    let refusal = read(bytes).unwrap_err().to_string();
    assert!(refusal.contains(words), "{refusal}");
}

#[test]
fn damage_gives_a_message_or_values_but_no_panic() {
    let cuts = [Cut { rays_per_turn: 4, ..VOLUME[3] }];
    let messages = messages_31(&cuts, 0);
    let files = [
        nexrad(b"KTST", &messages[1..].concat()),
        nexrad(b"KTST", &records(&messages)),
        nexrad(b"KTST", &messages_1(&cuts).concat()),
        records(&messages),
        cinrad_legacy(&cuts, 12, 600),
        cinrad_standard(&cuts),
        cinrad_sc(&cuts),
    ];
    for file in files {
        read(file.clone()).unwrap();
        for at in (0..file.len().min(900)).step_by(3) {
            let mut damaged = file.clone();
            damaged[at] ^= 0xff;
            for cause in [damaged, file[..at].into()].into_iter().filter_map(|bytes| read(bytes).err()) {
                assert!(!cause.to_string().contains("cannot be decoded"), "at {at}: {cause}");
            }
        }
    }
}

/// Its sweeps would be dropped as repeats, or shown under the first one's time.
#[test]
fn a_second_volume_in_one_file_is_refused() {
    let messages = messages_31(&SMALL_VOLUME, 0);
    for file in [
        nexrad(b"KTST", &messages.concat()),
        nexrad(b"KTST", &records(&messages)),
        cinrad_legacy(&SMALL_VOLUME, 12, 600),
        cinrad_standard(&SMALL_VOLUME),
        cinrad_sc(&SMALL_VOLUME),
    ] {
        assert_refused(file.repeat(2), "must hold one volume");
    }
    assert_refused(nexrad(b"KTST", &records(&messages).repeat(2)), "must hold one volume");
}

#[test]
fn absurd_nexrad_is_refused_with_the_limit() {
    let ray = &messages_31(&SMALL_VOLUME, 0)[1];
    let changed = |changes: &[(usize, &[u8])]| {
        let mut ray = ray.clone();
        changes.iter().for_each(|(at, bytes)| ray[*at..][..bytes.len()].copy_from_slice(bytes));
        ray
    };
    let scale_at = ray.windows(4).position(|name| name == b"DREF").unwrap() + 20;
    let of_scale = |scale: u8| changed(&[(scale_at, &f32::from(scale).to_be_bytes())]);
    for (body, words) in [
        (records(&[vec![0; 33 << 20]]), "unpacks to over 32 MiB"),
        (records(&[vec![]]).repeat(65_537), "over 65536 records"),
        (changed(&[(12, &[255; 2]), (24, &[255; 4])]), "one of its messages claims"),
        (changed(&[(28 + 16, &[2])]), "each compressed"),
        (ray.repeat(16_385), "the limit is 16384"),
        ((1..=64).flat_map(of_scale).collect(), "do not make sweeps"),
        (
            (0..2049_u16).flat_map(|at| changed(&[(28 + 22, &[2 + (at % 2) as u8])])).collect(),
            "over 4096 sweeps",
        ),
    ] {
        assert_refused(nexrad(b"KTST", &body), words);
    }
}

#[test]
fn sweeps_that_were_never_written_count_towards_the_limit() {
    assert_refused(fixture("unwritten.h5.gz").1, "the limit is 1073741824 values");
}

#[test]
fn other_radar_formats_are_named_with_what_converts_them() {
    let rainbow = b"<volume version=\"5.36.5\" datetime=\"2020-03-01T12:00:00\" type=\"vol\">\n";
    let iris = [27, 0, 8, 0, 0, 24, 0, 0, 0, 0, 0, 0, 26, 0, 6, 0];
    let uf = b"\0\0\x41\0UF\x20\x80\0\x2e";
    for (bytes, name, reader) in [
        (&rainbow[..], "Rainbow", "open_rainbow_datatree"),
        (&iris, "IRIS", "open_iris_datatree"),
        (uf, "(UF)", "open_uf_datatree"),
        (&uf[4..], "(UF)", "open_uf_datatree"),
        (&fixture("gamic.h5").1, "GAMIC", "open_gamic_datatree"),
    ] {
        [name, reader, "xradar.io.to_odim"].into_iter().for_each(|words| assert_refused(bytes.into(), words));
    }
    assert_refused(b"UFO sightings".into(), "it is not GRIB");
}
