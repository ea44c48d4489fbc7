//! Coefficients, pressures and heights under names that nothing lists.

use super::*;

const COLUMNS: usize = 12;

#[test]
fn coefficients_are_found_by_their_units_and_values() {
    for (name, levels, pair) in [
        ("unnamed_full", 3, "a_model and b_model"),
        ("unnamed_half", 3, "a_half and b_half"),
        ("unnamed_no_coordinate", 4, "a_model and b_model"),
        ("unnamed_shares", 4, "c2 and c1"),
    ] {
        assert_right(name, "t", levels * COLUMNS);
        assert_inferred(&open(name), "the levels of lev", pair);
    }
}

#[test]
fn pressures_and_heights_are_found_by_their_units_and_values() {
    for (name, variable, meaning) in [
        ("unnamed_pressure", "PL", "each point's pressure"),
        ("unnamed_height", "ZZ", "above sea level"),
        ("unnamed_orography", "HGT", "the ground's height"),
    ] {
        assert_right(name, "t", 3 * COLUMNS);
        assert_inferred(&open(name), &format!("the meaning of {variable}"), meaning);
    }
    assert_inferred(&open("unnamed_shares"), "the meaning of p2d", "the surface pressure");
}

#[test]
fn a_part_is_not_taken_for_the_whole() {
    assert_skipped("unread_perturbation", "t", &["not known as a level"]);
    assert_inferred(&open("unread_perturbation"), "the meaning of P", "a perturbation");
    assert_skipped("unread_height_over_ground", "t", &["not known as a level"]);
}
