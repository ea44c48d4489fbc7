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

#[test]
fn seconds_are_gregorian_and_come_back() {
    let time = |text: &str| text.parse::<Time>().unwrap();
    // `date -u +%s` gives these 1709247600 and 946684800.
    assert_eq!(time("2024-02-29T23:00").seconds() - time("2000-01-01").seconds(), 762_562_800);
    for (from, hours, to) in
        [("2024-02-28T23:00", 25.5, "2024-03-01T00:30"), ("2100-03-01", -1.0, "2100-02-28T23:00")]
    {
        assert_eq!(time(from).after(3600.0 * hours), time(to));
    }
    for days in (0..3_000_000).step_by(7) {
        let start = time("0001-01-01T05:06:07");
        assert_eq!(
            start.after(86_400.0 * f64::from(days)).seconds() - start.seconds(),
            86_400 * i64::from(days)
        );
    }
    assert_eq!(time("2020-01-01").after(1e30).year, 9999);
}
