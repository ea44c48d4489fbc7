//! Radar formats that are not read, and what converts them.

use crate::{Error, container::Container};

/// xradar 0.12 reads UF's times in microseconds, and writes only nanoseconds.
const IN_NANOSECONDS: &str =
    ".map_over_datasets(lambda d: d.assign_coords(time=d.time.astype('M8[ns]')) if 'time' in d else d)";

/// For a file that starts with `head`.
pub fn of_head(head: &[u8]) -> Option<Error> {
    let has = |at: usize, word: &[u8]| head.get(at..).is_some_and(|rest| rest.starts_with(word));
    // A UF record may follow its length in two or four bytes. Its third word points past its first header.
    let is_uf = |at: usize| has(at, b"UF") && has(at + 4, &[0]);
    let start = &head[..head.len().min(200)];
    let is_xml = start.trim_ascii_start().starts_with(b"<");
    Some(if is_xml && memchr::memmem::find(start, b"<volume version=").is_some() {
        through_xradar("Rainbow 5", "rainbow", "")
    } else if has(0, &[27, 0]) && has(12, &[26, 0]) {
        // The identifiers of a product's header, and of its configuration.
        through_xradar("IRIS (Sigmet)", "iris", "")
    } else if [0, 2, 4].into_iter().any(is_uf) {
        through_xradar("Universal Format (UF)", "uf", IN_NANOSECONDS)
    } else if has(116, b"CINRAD/CC") {
        Error::Unsupported("it is in CINRAD CC's own format; ask for the standard format's base data".into())
    } else {
        return None;
    })
}

/// GAMIC's files have ODIM's `what`, `where` and `how`, but other groups for their sweeps.
pub fn of_container(container: &Container) -> Option<Error> {
    let sweeps = container.groups.iter().filter(|group| group.name.starts_with("scan"));
    let is_gamic = sweeps.flat_map(|group| &group.variables).any(|own| own.name.starts_with("moment_"));
    is_gamic.then(|| through_xradar("GAMIC HDF5", "gamic", ""))
}

/// Without `optional_how`, xradar leaves out the rays' angles.
fn through_xradar(format: &str, reader: &str, mending: &str) -> Error {
    Error::Unsupported(format!(
        "it is a radar file in {format} format; `python -c \"import sys, xradar; xradar.io.to_odim(\
         xradar.io.open_{reader}_datatree(sys.argv[1]){mending}, sys.argv[2], source='NOD:', optional_how=True)\" \
         IN OUT` makes ODIM_H5 of it"
    ))
}
