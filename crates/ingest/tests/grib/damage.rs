//! Damaged files get an error that says where.

use skybrick_ingest::{Error, grib};

use super::{GRIDS, PACKINGS, PRODUCTS, messages};

fn read_all(bytes: Vec<u8>) -> Result<(), Error> {
    grib::read(bytes.into())?.stacks.iter().try_for_each(|stack| (stack.read)(0..1).map(drop))
}

#[test]
fn a_file_cut_off_anywhere_names_the_place() {
    for pair in [[0, 4], [4, 0]] {
        let [first, second] = pair.map(|index| messages(PACKINGS)[index]);
        for kept in 1..second.len() {
            let error = read_all([first, &second[..kept]].concat()).unwrap_err().to_string();
            let (start, end) = (first.len(), first.len() + kept);
            assert!(error.contains(&format!("message 2, from byte {start}")), "{error}");
            assert!(error.contains(&format!("cut off: it ends at byte {end}")), "{error}");
        }
    }
}

#[test]
fn a_cut_off_message_with_another_after_it_is_refused() {
    let all = messages(PACKINGS);
    for index in [0, 4] {
        let error = read_all([&all[index][..200], all[6], all[7]].concat()).unwrap_err().to_string();
        assert!(error.contains("message 1, from byte 0"), "{error}");
    }
}

#[test]
fn no_changed_byte_causes_a_panic() {
    let mut refused = 0;
    let some =
        [(GRIDS, 5), (PACKINGS, 3), (PRODUCTS, 2)].map(|(file, nth)| messages(file).into_iter().step_by(nth));
    for message in some.into_iter().flatten() {
        for (at, flipped) in (0..message.len().min(330)).flat_map(|at| [(at, 0xff), (at, 0x04)]) {
            let mut damaged = message.to_vec();
            damaged[at] ^= flipped;
            refused += usize::from(read_all(damaged).is_err());
        }
    }
    assert!(refused > 1000, "only {refused} were noticed");
}
