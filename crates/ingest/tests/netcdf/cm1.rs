//! CM1's idealised runs. Each value is x + 2 y + 3 z in km, plus the minutes.

use skybrick_field::Projection;
use skybrick_ingest::Quantity;

use super::{grids::assert_inferred, *};

/// 2 times, 3 levels, 3 rows and 4 columns.
const ALL: usize = 72;

/// How many values are present, after checking them.
fn count_right(name: &str, variable: &str) -> usize {
    let mut count = 0;
    for field in fields([open(name)], variable) {
        let (time, grid) = (field.label.time.unwrap(), &field.label.grid);
        assert_eq!((time.year, time.month, time.day), (1, 1, 1), "{name}");
        for level in 0..field.levels.count() {
            let [values, heights] =
                [&field.values, &field.positions()].map(|own| own.read_one(level).unwrap().values);
            for (at, (value, z)) in
                values.into_iter().zip(heights).enumerate().filter(|(_, own)| !own.0.is_nan())
            {
                let [x, y] = grid.position([at % 4, at / 4]);
                let minutes = f64::from(60 * time.hour + time.minute);
                let expected = minutes + (x + 2.0 * y + 3.0 * f64::from(z)) / 1000.0;
                assert!(
                    (f64::from(value) - expected).abs() < 1e-4,
                    "{name}: {variable} is {value}, not {expected}"
                );
                count += 1;
            }
        }
    }
    count
}

#[test]
fn staggered_fields_meet_at_their_distances() {
    for name in ["cm1_flat", "cm1_older", "cm1_terrain", "cm1_heights"] {
        for variable in ["th", "u", "v", "w"] {
            assert_eq!(count_right(name, variable), ALL, "{name}: {variable}");
        }
    }
    assert_eq!(count_right("cm1_one_wind", "u"), ALL);
}

#[test]
fn interpolated_output_is_missing_below_the_ground() {
    // The lowest level lies below it everywhere.
    assert_eq!(count_right("cm1_interpolated", "th"), ALL * 2 / 3);
}

#[test]
fn the_plane_turns_and_moves_only_as_the_file_says() {
    for (name, coriolis, motion) in [("cm1_flat", 5e-5, 12.5), ("cm1_terrain", 0.0, 0.0)] {
        let source = open(name);
        let wind = &stacks(&source, "u")[0];
        assert_eq!(wind.grid.projection, Projection::Cartesian { coriolis, beta: 0.0 });
        assert_eq!(wind.variable.quantity, Some((Quantity::GridXWind, [1.0, motion])));
        assert_eq!(stacks(&source, "th")[0].variable.standard_name(), Some("potential_temperature"));
        assert_inferred(&source, "the place", "idealised");
    }
}
