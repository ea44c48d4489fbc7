//! What stands over one place: a profile, and a storm's read-outs.

use serde::Serialize;
use skybrick_field::{Altitude, Levels, Missing, Place, Time, VerticalAxis, radar::ECHO_TOP_DBZ};

use crate::{
    data::{
        derived::{Heights, Relation, is_underground, profile},
        weighted,
    },
    error::{Wait, absent},
    layers::{description::Quantity, resolve::Resolver},
    scene::{Layer, Scene},
};

/// A field over a place, on its own levels from the lowest up, without those under the ground.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Profile {
    pub variable: Quantity,
    pub time: Time,
    /// The field's own. `relation` gives the other.
    pub axis: VerticalAxis,
    pub relation: Relation,
    /// Each level's hPa, its m and its value, which is NaN where missing.
    pub points: Vec<[f64; 3]>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Storm {
    /// For a polar volume: along the beam, degrees from north, and degrees above the horizon.
    pub range_km: Option<f64>,
    pub azimuth: Option<f64>,
    pub elevation: Option<f64>,
    /// Of the place, above sea level.
    pub height_m: f64,
    /// For reflectivity.
    pub column_max: Option<f64>,
    pub echo_top_m: Option<f64>,
    /// The echo goes on to where the data end, so its real top is higher.
    pub echo_top_is_cut: bool,
}

impl Resolver {
    pub fn profile(&mut self, scene: &Scene, layer: &Layer, lon_lat: [f64; 2]) -> Result<Profile, Wait> {
        let (_, variable) = self.variable_of(scene, layer)?;
        if variable.surface {
            return absent(format!("{} is a 2-D field, which has no profile", variable.name));
        }
        let field = self.field_on(scene, layer, self.time_of(scene)?, None)?;
        let model = self.model_for(scene, layer, &field, lon_lat)?;
        let column = profile(&mut self.cache, &field, lon_lat);
        let heights = Heights::over(&mut self.cache, model.as_ref(), lon_lat);
        let (column, heights, axis) = (column?, heights?, field.index.levels.axis());
        let around = Vec::from_iter(weighted(&column.field.grid, lon_lat));
        let is_hidden = |position| around.iter().any(|&(at, _)| is_underground(&column.field, at, position));
        let point = |&(position, value): &(f64, Result<f64, Missing>)| {
            let other = heights.leaving(axis, position);
            let [pa, m] = if axis == VerticalAxis::Pressure { [position, other] } else { [other, position] };
            [pa / 100.0, m, value.unwrap_or(f64::NAN)]
        };
        Ok(Profile {
            variable: Quantity::of_layer(layer, &variable, scene.units),
            time: field.time,
            axis,
            relation: heights.relation(),
            points: column.points.iter().filter(|point| !is_hidden(point.0)).map(point).collect(),
        })
    }

    pub fn storm(&mut self, scene: &Scene, layer: &Layer, place: Place) -> Result<Storm, Wait> {
        let (time, lon_lat) = (self.time_of(scene)?, [place.lon, place.lat]);
        let field = self.field_on(scene, layer, time, Some(VerticalAxis::Height))?;
        let height_m = match place.altitude {
            Altitude::HeightM(m) => m,
            Altitude::PressureHpa(hpa) if field.index.levels.sweeps().is_some() => {
                self.field_on(scene, layer, time, Some(VerticalAxis::Pressure))?.own_position(100.0 * hpa)
            }
            Altitude::PressureHpa(hpa) => {
                let model = self.model_for(scene, layer, &field, lon_lat)?;
                Heights::over(&mut self.cache, model.as_ref(), lon_lat)?.height_m(100.0 * hpa)
            }
        };
        let sweeps = field.index.levels.sweeps();
        let beam = sweeps.map(|volume| volume.beam_coordinates(&field.index.grid, lon_lat, height_m));
        let mut storm = Storm {
            range_km: beam.map(|beam| beam.range_m / 1000.0),
            azimuth: beam.map(|beam| beam.azimuth_deg),
            elevation: beam.map(|beam| beam.elevation_deg),
            height_m,
            ..Storm::default()
        };
        let is_dbz = self.variable_of(scene, layer)?.1.units.eq_ignore_ascii_case("dbz");
        if !is_dbz || layer.is_probability() || layer.is_difference() || field.index.levels == Levels::Surface
        {
            return Ok(storm);
        }
        let column = profile(&mut self.cache, &field, lon_lat)?;
        storm.column_max = column.points.iter().filter_map(|point| point.1.ok()).reduce(f64::max);
        let is_echo = |value: Result<f64, Missing>| value.is_ok_and(|dbz| dbz >= ECHO_TOP_DBZ);
        if let Some(last) = column.points.iter().rposition(|point| is_echo(point.1)) {
            let mut low = column.points[last].0;
            // The top of the highest beam is less than this above its middle.
            let mut high = column.points.get(last + 1).map_or(low + 1e4, |point| point.0);
            while high - low > 1.0 {
                let middle = (low + high) / 2.0;
                if is_echo(column.sample(middle)) { low = middle } else { high = middle }
            }
            storm.echo_top_m = Some(low);
            storm.echo_top_is_cut = !matches!(column.sample(high), Ok(_) | Err(Missing::NoEcho));
        }
        Ok(storm)
    }
}
