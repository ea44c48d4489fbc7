//! Small files that describe far too much are refused by their headers.

use std::io::Read;

use skybrick_ingest::open_input;

use super::{PACKINGS, assert_refused, messages, open, sections::*};

/// A field that takes no room, whatever its size.
fn constant(shape: [u32; 2]) -> [Vec<u8>; 8] {
    let all = messages(PACKINGS);
    let mut parts = sections(all[all.len() - 2]);
    resize(&mut parts, shape);
    parts
}

#[test]
fn an_absurd_grid_is_skipped_with_the_limit() {
    for shape in [[70_000, 2], [60_000, 60_000]] {
        let source = open(&joined(&constant(shape)));
        assert!(source.stacks.is_empty() && source.skipped[0].reason.contains("the limits are"));
    }
}

#[test]
fn values_are_limited_by_the_size_of_the_file_as_it_was_given() {
    let field = joined(&constant([8192, 4096]));
    assert_eq!(open(&field.repeat(64)).stacks.len(), 64);
    assert_refused(open_input(field.repeat(65).into()), "over 2147483648 values");

    let (padded, mut packed) = ([field.repeat(65), vec![0; 300_000]].concat(), Vec::new());
    assert_eq!(open(&padded).stacks.len(), 65);
    flate2::read::GzEncoder::new(&padded[..], flate2::Compression::fast()).read_to_end(&mut packed).unwrap();
    assert_refused(open_input(packed.into()), "over 2147483648 values");
}

#[test]
fn grids_are_limited() {
    let file = |count: u32| (0..count).flat_map(|more| joined(&constant([2 + more, 2]))).collect::<Vec<_>>();
    assert_eq!(open(&file(256)).stacks.len(), 256);
    assert_refused(open_input(file(257).into()), "over 256 different grids");
}

#[test]
fn variables_are_limited() {
    let mut parts = constant([2, 2]);
    // At the tropopause, where each repeat is a variable of its own.
    parts[4][22] = 7;
    assert_eq!(open(&joined(&parts).repeat(4096)).stacks.len(), 4096);
    assert_refused(open_input(joined(&parts).repeat(4097).into()), "over 4096 variables");
}

#[test]
fn fields_are_limited_even_if_none_is_read() {
    let mut parts = constant([2, 2]);
    parts[4][8] = 5;
    let fields = parts[4..].concat().repeat((1 << 20) + 1);
    assert_refused(open_input(message(&[&parts[1], &parts[3], &fields]).into()), "over 1048576 fields");
}
