//! The exact sample, on fields that it must reproduce exactly.

use skybrick_field::{Axis, Column, Columns, Earth, Grid, Levels, Missing, Projection, VerticalAxis, sample};

/// Linear in ln p, or in height, and bilinear across.
fn truth(axis: VerticalAxis, [x, y]: [f64; 2], position: f64) -> f64 {
    let vertical = if axis == VerticalAxis::Pressure { 30.0 * position.ln() } else { 0.01 * position };
    vertical + 2.0 * x - 3.0 * y + x * y
}

/// Three levels on 3 × 2 columns, one degree apart, over ground that rises eastward.
struct Slope {
    levels: Levels,
    /// A grid point without a value.
    hole: Option<(Column, usize)>,
}

impl Slope {
    fn position(&self, column: Column, level: usize) -> f64 {
        match &self.levels {
            Levels::Pressure { pa: list } | Levels::Height { m: list } => list[level],
            Levels::Hybrid { a_pa, b } => a_pa[level] + b[level] * self.coordinate(column, 0),
            _ => self.coordinate(column, level),
        }
    }

    fn at(&self, lon_lat: [f64; 2], position: f64) -> Result<f64, Missing> {
        let axis = |count| Axis::Regular { start: 0.0, step: 1.0, count };
        sample(
            &Grid::new(Projection::LonLat, Earth::sphere(6e6), axis(3), axis(2)),
            &self.levels,
            skybrick_field::Blend::Linear,
            self,
            lon_lat,
            position,
        )
    }
}

impl Columns for Slope {
    fn value(&self, column: Column, level: usize) -> f64 {
        let value = truth(self.levels.axis(), column.map(|index| index as f64), self.position(column, level));
        if self.hole == Some((column, level)) { f64::NAN } else { value }
    }

    fn coordinate(&self, [i, _]: Column, level: usize) -> f64 {
        match self.levels.axis() {
            VerticalAxis::Pressure => [100_000.0, 80_000.0, 50_000.0][i] / [1.0, 2.0, 5.0][level],
            VerticalAxis::Height => 1000.0 * i as f64 + 4000.0 * level as f64,
        }
    }
}

fn whole(levels: Levels) -> Slope {
    Slope { levels, hole: None }
}

fn isobaric() -> Levels {
    Levels::Pressure { pa: vec![85_000.0, 50_000.0, 20_000.0] }
}

fn hybrid() -> Levels {
    Levels::Hybrid { a_pa: vec![0.0, 10_000.0, 15_000.0], b: vec![0.99, 0.5, 0.0] }
}

#[test]
fn each_kind_of_level_is_exact() {
    for (levels, positions) in [
        (isobaric(), [85_000.0, 61_234.0, 20_000.0]),
        (hybrid(), [49_000.0, 30_000.0, 15_000.0]),
        (Levels::AuxiliaryPressure { count: 3 }, [50_000.0, 33_333.0, 20_000.0]),
        (Levels::Height { m: vec![-50.0, 0.0, 9000.0] }, [-50.0, 0.0, 4321.0]),
        (Levels::AuxiliaryHeight { count: 3 }, [2000.0, 4500.0, 8000.0]),
    ] {
        assert_eq!(levels.check(), Ok(()));
        let field = whole(levels);
        for (place, position) in [[0.0, 0.0], [0.3, 0.8], [1.5, 0.25], [2.0, 1.0]]
            .into_iter()
            .flat_map(|place| positions.map(|own| (place, own)))
        {
            let error = field.at(place, position).unwrap() - truth(field.levels.axis(), place, position);
            assert!(error.abs() < 1e-9, "{:?} at {place:?}, {position}", field.levels);
        }
    }
}

#[test]
fn nothing_is_extrapolated() {
    let field = whole(isobaric());
    assert_eq!(field.at([1.0, 0.5], 85_001.0), Err(Missing::BelowBottom));
    assert_eq!(field.at([1.0, 0.5], 19_999.0), Err(Missing::AboveTop));
    assert_eq!(field.at([2.01, 0.5], 50_000.0), Err(Missing::OutsideDomain));
}

#[test]
fn a_mountain_counts_only_where_its_column_has_weight() {
    let field = whole(hybrid());
    assert!(field.at([1.0, 0.5], 70_000.0).is_ok());
    assert_eq!(field.at([1.001, 0.5], 70_000.0), Err(Missing::BelowBottom));
}

#[test]
fn a_hole_reaches_to_the_next_points_and_no_further() {
    let field = Slope { levels: isobaric(), hole: Some(([0, 0], 0)) };
    assert_eq!(field.at([0.99, 0.99], 50_100.0), Err(Missing::NoData));
    for (place, position) in [([1.0, 0.5], 70_000.0), ([0.5, 1.0], 70_000.0), ([0.0, 0.0], 50_000.0)] {
        assert!(field.at(place, position).is_ok(), "{place:?}, {position}");
    }
}

#[test]
fn levels_must_rise() {
    for levels in [
        Levels::Pressure { pa: vec![50_000.0, 85_000.0] },
        Levels::Pressure { pa: vec![50_000.0, 0.0] },
        Levels::Height { m: vec![100.0, 100.0] },
        Levels::Hybrid { a_pa: vec![0.0], b: vec![1.0, 0.5] },
        Levels::AuxiliaryHeight { count: 0 },
    ] {
        assert!(levels.check().is_err(), "{levels:?}");
    }
}
