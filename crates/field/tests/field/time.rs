//! Times as labels.

use skybrick_field::Time;

fn time(text: &str) -> Time {
    text.parse().unwrap()
}

#[test]
fn every_spelling_prints_alike() {
    for text in
        ["2018-11-15T12:00:00Z", "2018-11-15T12:00:00.000Z", "2018-11-15 12:00:00+00:00", "2018-11-15t12"]
    {
        assert_eq!(time(text).to_string(), "2018-11-15T12:00:00Z");
    }
    assert_eq!(time("49-2-30").to_string(), "0049-02-30T00:00:00Z");
}

#[test]
fn times_are_in_calendar_order() {
    let ascending = ["0999-12-31T23:59:59", "2018-02-30", "2018-03-01", "2018-03-01T00:00:01", "2018-11-01"];
    assert!(ascending.map(time).is_sorted_by(|a, b| a < b));
}

#[test]
fn other_zones_and_impossible_times_are_refused() {
    for text in
        ["", "2018", "2018-13-01", "2018-11-00", "2018-11-15T24", "2018-11-15T12:00+01:00", "2018-11-15-1"]
    {
        assert!(text.parse::<Time>().unwrap_err().contains("like 2018-11-15T12:00:00Z"), "{text}");
    }
}
