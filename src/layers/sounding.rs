//! The air over one place, and what forecasters read off it.

use serde::Serialize;
use skybrick_field::{
    Time, VerticalAxis,
    sounding::{Diagnosis, Level},
    thermodynamics,
};

use crate::{
    data::{
        derived::{Relation, profile},
        together,
    },
    error::{Wait, absent},
    layers::{if_present, resolve::Resolver},
    scene::{Layer, Scene},
};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Sounding {
    pub time: Time,
    /// Those of the temperature, from the lowest above the ground.
    pub levels: Vec<Level>,
    #[serde(flatten)]
    pub diagnosis: Diagnosis,
}

impl Resolver {
    /// Of the layer's dataset and member.
    pub fn sounding(&mut self, scene: &Scene, layer: &Layer, lon_lat: [f64; 2]) -> Result<Sounding, Wait> {
        let temperature = self.profile(scene, &layer.with_variable("temperature"), lon_lat);
        let time = self.time_of(scene)?;
        let others = together(
            ["dew_point", "eastward_wind", "northward_wind", "potential_temperature"].iter().map(|name| {
                let layer = layer.with_variable(name);
                let (_, variable) = match if_present(self.variable_of(scene, &layer))? {
                    // It gives the pressure of levels that are heights, and else need not be fetched.
                    Some((_, it))
                        if *name == "potential_temperature" && it.axis == VerticalAxis::Pressure =>
                    {
                        return Ok(None);
                    }
                    Some(found) if !found.1.surface => found,
                    _ => return Ok(None),
                };
                let field = if_present(self.field_on(scene, &layer, time, Some(variable.axis)))?;
                field.map(|field| profile(&mut self.cache, &field, lon_lat)).transpose()
            }),
        );
        let (temperature, others) = (temperature?, others?);
        let mut levels: Vec<Level> = Vec::new();
        for &[hpa, m, kelvin] in temperature.points.iter().filter(|point| !point[2].is_nan()) {
            let position = if temperature.axis == VerticalAxis::Pressure { 100.0 * hpa } else { m };
            let [dew_point, east, north, theta] = [0, 1, 2, 3]
                .map(|n| others[n].as_ref().and_then(|it| it.sample(position).ok()).unwrap_or(f64::NAN));
            let pa = if theta.is_nan() {
                100.0 * hpa
            } else {
                thermodynamics::pressure(kelvin as f32, theta as f32).into()
            };
            let mut level = Level { pa, m, temperature: kelvin, dew_point, wind: [east, north] };
            if temperature.axis == VerticalAxis::Pressure
                && temperature.relation == Relation::StandardAtmosphere
                && let Some(below) = levels.last()
            {
                let mean = below.virtual_temperature().midpoint(level.virtual_temperature());
                level.m =
                    below.m + f64::from(thermodynamics::thickness(mean as f32, [below.pa as f32, pa as f32]));
            }
            levels.push(level);
        }
        if levels.len() < 2 {
            return absent("the place has no column of temperatures; it may lie outside the domain");
        }
        Ok(Sounding { time: temperature.time, diagnosis: Diagnosis::of(&levels), levels })
    }
}
