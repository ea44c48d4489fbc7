//! Which of a dataset's times stands for another dataset's.

use skybrick_bricks::UNDATED;
use skybrick_field::Time;

const HOUR: i64 = 3600;

/// The nearest of ascending `times`, the earlier of two. It is an error if that is further away than the
/// mean step between them, which counts as 30 minutes to 12 hours, and as 3 hours for a single time.
pub fn nearest(times: &[Time], wanted: Time) -> Option<Result<Time, Time>> {
    let gap = |time: Time| (time.seconds() - wanted.seconds()).abs();
    let nearest = times.iter().copied().min_by_key(|&time| gap(time))?;
    let span = times.last()?.seconds() - times[0].seconds();
    let step =
        span.checked_div(times.len() as i64 - 1).map_or(3 * HOUR, |step| step.clamp(HOUR / 2, 12 * HOUR));
    Some(if gap(nearest) <= step || [nearest, wanted].contains(&UNDATED) {
        Ok(nearest)
    } else {
        Err(nearest)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nearest_time_stands_in_unless_it_is_far() {
        let time = |text: &str| text.parse::<Time>().unwrap();
        let hourly = ["2019-12-31T23:00", "2020-01-01T00:00", "2020-01-01T01:00"].map(time);
        for (wanted, expected) in [
            ("2019-12-31T23:31", Ok(1)),
            ("2020-01-01T00:30", Ok(1)),
            ("2020-01-01T02:00", Ok(2)),
            ("2020-01-01T02:01", Err(2)),
            ("2019-12-30T23:00", Err(0)),
        ] {
            assert_eq!(
                nearest(&hourly, time(wanted)),
                Some(expected.map(|n| hourly[n]).map_err(|n| hourly[n]))
            );
        }
        assert_eq!(nearest(&hourly[..1], time("2020-01-01T02:00")), Some(Ok(hourly[0])));
        assert_eq!(nearest(&[UNDATED], hourly[0]), Some(Ok(UNDATED)));
        assert_eq!(nearest(&[], hourly[0]), None);
    }
}
