//! Times, runs and members.

use super::*;

/// 2 levels, 3 rows and 4 columns.
const EACH: usize = 24;

/// The run, the valid time and the member of each stack of `t`.
pub fn labels(name: &str) -> Vec<String> {
    let text = |time: Option<skybrick_field::Time>| {
        time.map_or("-".into(), |time| time.to_string()[5..13].to_string())
    };
    let label = |stack: &Stack| format!("{} {} {:?}", text(stack.run), text(stack.time), stack.member);
    let mut labels: Vec<String> = stacks(&open(name), "t").iter().map(label).collect();
    labels.sort();
    labels
}

#[test]
fn a_run_and_a_step_make_the_valid_time() {
    let times = ["03-01T00 03-01T03", "03-01T00 03-01T06", "03-01T12 03-01T15", "03-01T12 03-01T18"];
    let expected: Vec<String> =
        times.iter().flat_map(|times| [1, 3].map(|n| format!("{times} Some({n})"))).collect();
    for name in ["time_run_and_step", "time_unlabelled_run", "time_valid"] {
        assert_eq!(labels(name), expected, "{name}");
        assert_right(name, "t", 8 * EACH);
    }
}

#[test]
fn scalar_coordinates_label_the_one_stack() {
    assert_eq!(labels("time_scalars"), ["03-01T12 03-01T18 Some(3)"]);
    assert_right("time_scalars", "t", EACH);
}

#[test]
fn a_lone_lead_counts_under_an_abbreviation() {
    for name in ["time_tau", "time_fcst_hr"] {
        assert_eq!(labels(name), ["03-01T00 03-01T18 None"], "{name}");
    }
}

#[test]
fn named_members_are_counted() {
    assert_eq!(labels("members_named"), ["- 03-01T06 Some(0)", "- 03-01T06 Some(1)"]);
    assert_right("members_named", "t", 2 * EACH);
}

#[test]
fn a_member_may_be_an_attribute() {
    assert_eq!(labels("members_cmip"), ["- 03-01T06 Some(2)"]);
}

#[test]
fn times_stay_in_their_calendar() {
    assert_eq!(labels("time_360_day"), ["- 02-30T06 None"]);
    assert_eq!(labels("time_absolute"), ["- 03-01T00 None", "- 03-01T06 None"]);
    assert_skipped("unread_months", "t", &["months of its own"]);
}

#[test]
fn only_several_times_need_a_date() {
    assert_eq!(labels("time_undated"), ["- - None"]);
    assert_skipped("unread_times", "t", &["has no start", "ncatted -a units,time"]);
}

#[test]
fn final_and_preliminary_era5_are_joined() {
    assert_right("time_expver", "t", 72);
}
