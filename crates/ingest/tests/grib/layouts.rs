//! Arrangements that ecCodes does not write, put together from the WMO's manual.

use std::sync::Arc;

use super::{PACKINGS, messages, open, plane, sections::*};

fn all_bits(bytes: &[u8]) -> Vec<Vec<u32>> {
    open(bytes)
        .stacks
        .iter()
        .map(|stack| plane(stack).values.into_iter().map(f32::to_bits).collect())
        .collect()
}

#[test]
fn bulletin_headers_and_padding_change_nothing() {
    let header = b"\x01\r\r\n123\r\r\nHTRA50 KWBC 281200 GRIB bulletin\r\r\n";
    let wrap = |message| [&header[..], message, b"\r\r\n\x03", &[0; 70_000]].concat();
    let wrapped: Vec<u8> = messages(PACKINGS).into_iter().flat_map(wrap).collect();
    assert_eq!(all_bits(&wrapped), all_bits(PACKINGS));
}

/// libaec ends every stream on a whole byte, so its streams of one interval each, end to end, are padded.
#[test]
fn ccsds_intervals_may_be_padded_to_whole_bytes() {
    let intervals = messages(include_bytes!("intervals.grib"));
    let mut parts = sections(intervals[0]);
    let data: Vec<u8> = intervals[1..].iter().flat_map(|one| sections(one)[7].split_off(5)).collect();
    assert!(data != parts[7][5..], "padding should make a difference");
    parts[5][21] |= 32;
    let padded = message(&[&parts[1], &parts[3], &parts[4], &parts[5], &parts[6], &section(7, &data)]);
    assert_eq!(all_bits(&padded), [all_bits(&intervals[1..].concat()).concat()]);
}

/// ecCodes and pygrib hand out 9999 for what is missing; in the file it is a number like any other.
#[test]
fn a_real_9999_is_a_value_also_beside_a_bitmap() {
    let mut parts = sections(messages(PACKINGS)[7]);
    parts[5][11..15].copy_from_slice(&9999_f32.to_be_bytes());
    let raised = message(&[&parts[1], &parts[3], &parts[4], &parts[5], &parts[6], &parts[7]]);
    let values = plane(&open(&raised).stacks[0]).values;
    assert_eq!((&values[..3], values[3].is_nan()), (&[9999.0; 3][..], true));
}

#[test]
fn the_fields_of_one_message_share_its_grid_and_bitmap() {
    let singles = [5, 7].map(|index| messages(PACKINGS)[index]);
    let [a, b] = singles.map(sections);
    let same_bitmap = section(6, &[254]);
    let both = message(&[&a[1], &a[3], &a[4], &a[5], &a[6], &a[7], &b[4], &b[5], &same_bitmap, &b[7]]);
    assert_eq!(all_bits(&both), all_bits(&singles.concat()));
    let stacks = open(&both).stacks;
    assert!(
        Arc::ptr_eq(&stacks[0].grid, &stacks[1].grid)
            && Arc::ptr_eq(&stacks[0].variable, &stacks[1].variable)
    );
}

#[test]
fn integer_fields_are_read() {
    let original = messages(PACKINGS)[6];
    let mut parts = sections(original);
    parts[5][20] = 1;
    assert_eq!(all_bits(&joined(&parts)), all_bits(original));
}

#[test]
fn complex_packing_passes_over_its_own_missing_values() {
    let parts = sections(messages(PACKINGS)[4]);
    let representation = [
        &630u32.to_be_bytes()[..],
        &[0, 3],
        &20f32.to_be_bytes(),
        &[0, 0, 0, 1, 4, 0, 1, 2], // One decimal; references of 4 bits; two kinds of missing value.
        &[0; 8],
        &[0, 0, 0, 3, 0, 2],      // Three groups, whose widths take 2 bits,
        &[0, 0, 0, 1, 1],         // and whose lengths count from 1,
        &[0, 0, 2, 111, 3, 1, 1], // but for the last, of 623. First differences, from one octet.
    ];
    let data = [
        &[50, 0x82][..],             // The first value, and the least difference: -2.
        &[0x12, 0xf0],               // References: 1, 2, missing.
        &[0b1100_0000],              // Widths: 3, 0, 0.
        &[0b1000_0100, 0],           // Lengths: 5, 2.
        &[0b0001_1110, 0b0110_0000], // 0, missing, 4, missing of the second kind, 0.
    ];
    let [representation, data] = [section(5, &representation.concat()), section(7, &data.concat())];
    let file = message(&[&parts[1], &parts[3], &parts[4], &representation, &parts[6], &data]);
    let values = plane(&open(&file).stacks[0]).values;
    let present: Vec<_> = values.into_iter().enumerate().filter(|(_, value)| !value.is_nan()).collect();
    assert_eq!(present, [(0, 7.0), (2, 7.3), (4, 7.2), (5, 7.2), (6, 7.2)]);
}

#[test]
fn grib1_lengths_may_count_in_units_of_120() {
    let original = messages(PACKINGS)[2];
    let length_at = |at: usize| usize::from(original[at + 1]) << 8 | usize::from(original[at + 2]);
    let data_at = 8 + length_at(8) + length_at(8 + length_at(8));
    let units = (original.len() - 4).div_ceil(120);
    let mut long = original.to_vec();
    long[4..7].copy_from_slice(&[0x80, 0, units as u8]);
    long[data_at..data_at + 3].copy_from_slice(&[0, 0, (units * 120 + 4 - original.len()) as u8]);
    assert_eq!(all_bits(&long), all_bits(original));
}
