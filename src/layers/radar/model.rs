//! What a model in the scene tells of a radar's storms: how they move, and where their hail grows.

use skybrick_field::Time;

use crate::{
    data::{Field, derived::Isotherms},
    error::{Wait, absent},
    layers::{if_present, resolve::Resolver},
    scene::{Layer, Scene, conversion, round::round_to_step},
};

impl Resolver {
    /// Of the first of the scene's datasets that has a temperature aloft near that time, with a layer that stands for it.
    fn model_air(&mut self, scene: &Scene, time: Time) -> Result<Option<(Layer, Field)>, Wait> {
        for dataset in [None].into_iter().chain(scene.datasets.keys().cloned().map(Some)) {
            let layer = Layer { dataset, ..Layer::default() }.with_variable("temperature");
            let found = if_present(self.variable_of(scene, &layer))?;
            if found.is_some_and(|(_, variable)| !variable.surface)
                && let Some(field) = if_present(self.field_on(scene, &layer, time, None))?
            {
                return Ok(Some((layer, field)));
            }
        }
        Ok(None)
    }

    /// Those that were typed in come first.
    pub(super) fn isotherms(&mut self, scene: &Scene, time: Time) -> Result<Isotherms, Wait> {
        if let Some(heights) = scene.isotherms {
            return Ok(Isotherms::Given(heights));
        }
        let Some((layer, temperature)) = self.model_air(scene, time)? else {
            return absent("hail needs the heights of 0 and −20 °C; give them, or add a model of that time");
        };
        let units = self.variable_of(scene, &layer)?.1.units;
        let Some(to_kelvin) = conversion(&units, "K") else {
            return absent(format!("the model's temperature is in {units}, and not in K or °C"));
        };
        let inside = temperature.index.grid.lon_lat(temperature.index.grid.shape().map(|count| count / 2));
        let heights = self.model_for(scene, &layer, &temperature, inside)?;
        Ok(Isotherms::Model { temperature, to_kelvin, heights })
    }

    /// Bunkers' right mover, or south of the equator the left one. `None` without a model over the place.
    pub fn model_motion(
        &mut self,
        scene: &Scene,
        lon_lat: [f64; 2],
        time: Time,
    ) -> Result<Option<[f64; 2]>, Wait> {
        let Some((layer, temperature)) = self.model_air(scene, time)? else { return Ok(None) };
        let key = ("motion", temperature.id, lon_lat);
        if !self.mark_cache.has(&key) {
            let sounding =
                if_present(self.sounding(&Scene { time: Some(time), ..scene.clone() }, &layer, lon_lat))?;
            let winds = sounding.and_then(|sounding| sounding.diagnosis.hodograph);
            let mover = winds.map(|it| if lon_lat[1] < 0.0 { it.left_mover } else { it.right_mover });
            self.mark_cache
                .start(key, async move { mover.map(|it| it.map(|part| round_to_step(part, 0.1))) });
        }
        Ok(*self.mark_cache.advance(&key, &mut self.cache)?)
    }
}
