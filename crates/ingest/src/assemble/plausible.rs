//! Values that a quantity cannot have. They come from a wrong unit or a fill value that the file does
//! not declare, and would make all that is derived from them wrong too.

use std::sync::Arc;

use skybrick_field::{standard_atmosphere, thermodynamics::potential_temperature};

use super::Label;
use crate::{Level, Quantity, Remark};

/// Above this the thermosphere begins, where little is impossible.
const TOP_PA: f64 = 1.0;
const KELVINS: [f64; 2] = [80.0, 420.0];
/// Air this low is never drier all over than [`FRACTION`], in %.
const LOW_PA: f64 = 70_000.0;
/// The greatest relative humidity of a file that gives it as a fraction.
const FRACTION: [f64; 2] = [0.05, 1.6];

/// A level's pressure, roughly, where the level itself tells it.
fn pressure_pa(level: Level) -> Option<f64> {
    match level {
        Level::Pressure { pa } => Some(pa),
        Level::Hybrid { a_pa, b } => Some(a_pa + b * 1e5),
        Level::Height { m } => Some(standard_atmosphere::pressure_pa(m)),
        _ => None,
    }
}

/// In the quantity's unit. They leave room for records, and for a model's ringing and supersaturation.
fn limits(quantity: Quantity, level: Level) -> Option<[f64; 2]> {
    use Quantity::*;
    let pa = pressure_pa(level);
    Some(match quantity {
        _ if pa.is_some_and(|pa| pa < TOP_PA) => return None,
        Pressure => [0.0, 130_000.0],
        SurfacePressure => [20_000.0, 130_000.0],
        Orography => [-2000.0, 10_000.0],
        GeopotentialHeight if matches!(level, Level::Pressure { .. }) => {
            let usual = standard_atmosphere::height_m(pa?);
            [-1.0, 1.0].map(|side| usual + side * (2000.0 + 0.25 * usual.abs()))
        }
        Height | GeopotentialHeight => [-2000.0, 200_000.0],
        Temperature => KELVINS,
        PotentialTemperature => {
            [150.0, potential_temperature(KELVINS[1] as f32, pa.map_or(0.01, |pa| pa / 4.0) as f32).into()]
        }
        // It overflows where the air is so thin that the vapour's pressure nears its own.
        EquivalentPotentialTemperature => [150.0, f64::MAX],
        // Without any vapour, the usual formula gives 30 K.
        DewPoint => [25.0, KELVINS[1]],
        SpecificHumidity | MixingRatio => [-0.02, 0.2],
        RelativeHumidity => [-100.0, 500.0],
        EastwardWind | NorthwardWind | GridXWind | GridYWind | RadialVelocity => [-400.0, 400.0],
        WindSpeed => [-10.0, 400.0],
        WindDirection => [-361.0, 361.0],
        RelativeVorticity => [-10.0, 10.0],
        PotentialVorticity if pa.is_some_and(|pa| pa >= 10_000.0) => [-1e5, 1e5],
        // Models mark clear air with any low number.
        Reflectivity => [f64::MIN, 150.0],
        _ => return None,
    })
}

impl Label {
    /// If its values are impossible, it no longer counts as its quantity, and the remark says so.
    /// `ranges` are the least and greatest value of each level, in the variable's own unit.
    pub fn vet(&mut self, ranges: impl IntoIterator<Item = Option<[f64; 2]>>) -> Option<Remark> {
        let (quantity, [scale, offset]) = self.variable.quantity?;
        let levels = self.levels.iter().zip(ranges).filter_map(|(&level, range)| Some((level, range?)));
        let levels: Vec<(Level, [f64; 2])> = levels.collect();
        let standard = |value: f64| value * scale + offset;
        let beyond = levels.iter().find_map(|&(level, range)| {
            let [least, most] = limits(quantity, level)?;
            range.into_iter().find(|&value| !(least..=most).contains(&standard(value)))
        });
        let greatest = levels.iter().map(|(_, range)| range[1]).fold(f64::MIN, f64::max);
        let is_fraction = quantity == Quantity::RelativeHumidity
            && (FRACTION[0]..=FRACTION[1]).contains(&standard(greatest))
            && levels.iter().any(|(level, _)| pressure_pa(*level).is_some_and(|pa| pa >= LOW_PA));

        let units = &self.variable.units;
        let amount = |value: f64| format!("{:?} {units}", value as f32);
        let finding = match beyond {
            Some(value) => format!("it has the value {}", amount(value).trim_end()),
            None if is_fraction => format!("it never exceeds {}", amount(greatest).trim_end()),
            None => return None,
        };
        let variable = Arc::make_mut(&mut self.variable);
        let remark = Remark {
            name: format!("all that depends on {}", variable.name),
            reason: format!(
                "{finding}, which is impossible; its unit is wrong, or a fill value is not declared"
            ),
        };
        variable.long_name = format!("{} (impossible values)", variable.long_name);
        variable.quantity = None;
        Some(remark)
    }
}
