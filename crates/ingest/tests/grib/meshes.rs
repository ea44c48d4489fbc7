//! Fields on unstructured meshes, with their centres in other files.

use skybrick_ingest::{Quantity, assemble::Contents};

use crate::{
    messages, open,
    sections::{joined, sections},
};

/// Two global meshes of 300 cells. Each has CLON, CLAT and then u; the second's centres are in radians.
const MESHES: &[u8] = include_bytes!("meshes.grib");

fn job(files: &[&[u8]]) -> Contents {
    let mut contents = Contents::default();
    files.iter().for_each(|file| contents.add("a file", open(file)));
    contents.complete().unwrap();
    contents
}

#[test]
fn centres_place_the_fields_of_their_own_mesh_from_any_file() {
    let all = messages(MESHES);
    let jobs: [(&[&[u8]], usize); 3] = [
        (&[all[2], all[4], all[3], all[1], all[0]], 1),
        (&[all[0], all[1], all[3], all[5], all[4]], 1),
        (&[MESHES], 2),
    ];
    for (files, count) in jobs {
        let contents = job(files);
        assert_eq!((contents.parts.len(), contents.skipped.len()), (count, 0));
        assert!(contents.title.unwrap().starts_with("DWD, mesh remapped to "));
        for words in ["a mesh of 300 cells", "radians"] {
            assert!(contents.inferred.iter().any(|remark| remark.reason.contains(words)), "{words}");
        }
        for part in contents.parts {
            let (grid, nx) = (&part.label.grid, part.label.grid.x.count());
            assert!(grid.wraps && part.label.variable.measures(Quantity::EastwardWind));
            for (at, found) in part.planes.read_one(0).unwrap().values.into_iter().enumerate() {
                let [lon, lat] = grid.lon_lat([at % nx, at / nx]).map(f64::to_radians);
                let expected = 100.0 * (lat.cos() * (lon.cos() + 2.0 * lon.sin()) + 3.0 * lat.sin());
                // Flat triangles of a radius up to 0.16 lie 1.3 % below the sphere, and the greatest value is 374.
                assert!((f64::from(found) - expected).abs() < 4.9, "{found} for {expected}");
            }
        }
    }
}

#[test]
fn a_field_without_its_centres_is_skipped_with_the_cause() {
    let all = messages(MESHES);
    let changed = |at: usize, bytes: &[u8]| {
        let mut sections = sections(all[2]);
        sections[3][at..at + bytes.len()].copy_from_slice(bytes);
        joined(&sections)
    };
    let cases: [(&[&[u8]], &str); 6] = [
        (&[all[2]], "CLAT and CLON"),
        (&[all[2], all[0]], "CLAT and CLON"),
        (&[all[2], all[3], all[4]], "CLAT and CLON"),
        (&[&changed(6, &301u32.to_be_bytes()), all[0], all[1]], "301 cells"),
        (&[&changed(6, &[255; 4]), all[0], all[1]], "the limit is 4194304"),
        (&[&changed(18, &[3]), all[0], all[1]], "edges or corners"),
    ];
    for (files, words) in cases {
        let Contents { parts, skipped, .. } = job(files);
        let is_told = skipped.iter().any(|own| own.name == "u" && own.reason.contains(words));
        assert!(parts.is_empty() && is_told, "{skipped:?}");
    }
}
