//! Levels that do not fit into memory together are read in pieces, by way of a scratch file.

use skybrick_ingest::memory::{Lease, Scratch};

use super::*;

#[test]
fn values_are_the_same_with_no_memory_to_spare() {
    let names = ["chunked", "levels_fastest", "lon_before_lat", "reversed", "time_expver", "wrf_lambert"];
    let stores = ["v2.zarr", "v3.zarr", "wrf3.zarr"].into_iter().filter(|_| cfg!(feature = "zarr"));
    let stacks = Vec::from_iter(names.into_iter().chain(stores).flat_map(|name| open(name).stacks));
    // From the second level, so that a read begins inside a chunk.
    let bits = |stack: &Stack| {
        let planes = stack.planes(usize::from(stack.levels.len() > 1)..stack.levels.len()).unwrap();
        Vec::from_iter(planes.into_iter().flat_map(|plane| plane.values).map(f32::to_bits))
    };
    let expected = Vec::from_iter(stacks.iter().map(bits));

    let spend_all = || Vec::from_iter((0..31).rev().filter_map(|bit| Lease::if_free(1 << bit)));
    // Other tests run meanwhile and may use it too, so it must outlast them.
    let _scratch = Scratch::new(Path::new(env!("CARGO_TARGET_TMPDIR")));
    for (stack, expected) in stacks.iter().zip(expected) {
        let _spent = spend_all();
        assert_eq!(bits(stack), expected, "{}", stack.variable.name);
    }
}
