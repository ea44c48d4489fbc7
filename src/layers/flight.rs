//! With a `flight`, the layers on the path are valid when the aircraft is there.

use skybrick_field::{Time, VerticalAxis};

use super::{
    resolve::Resolver,
    text::{Text, phrase},
};
use crate::{
    data::{Field, derived::EnRoute, together},
    error::{Wait, absent},
    scene::{Flight, Layer, Scene, SliceAxis},
    world::path,
};

/// So long before the first time of the data and after the last, that time stands in.
const SLACK_S: f64 = 3.0 * 3600.0;
const MOST_TIMES: usize = 48;

impl Scene {
    /// The one that decides a layer's times.
    pub(crate) fn flight_of(&self, layer: &Layer) -> Option<Flight> {
        let is_on_path = layer.axis == Some(SliceAxis::Path) && super::kind_of(layer).options().surface;
        self.flight.filter(|_| is_on_path && self.path.len() > 1)
    }
}

impl Resolver {
    /// For the legend of a layer that [`Self::en_route`] has given `field`.
    pub(super) fn flight_remark(
        &mut self,
        scene: &Scene,
        layer: &Layer,
        field: &Field,
    ) -> Result<Text, Wait> {
        let (dataset, variable) = self.variable_of(scene, layer)?;
        Ok(match self.times_of(dataset, &variable)?.len() {
            1 => phrase("flight.lone", "All at {}", [Text::Time { time: field.time }]),
            _ => phrase("flight.valid", "En route", []),
        })
    }

    /// It counts as a field of the scene's `time`, whose picture it is part of. A lone time stands for all.
    pub(super) fn en_route(
        &mut self,
        scene: &Scene,
        (layer, flight): (&Layer, Flight),
        time: Time,
        axis: Option<VerticalAxis>,
    ) -> Result<Field, Wait> {
        let (dataset, variable) = self.variable_of(scene, layer)?;
        let (times, length) = (self.times_of(dataset, &variable)?, path::length_km(&scene.path));
        let plain = Layer { axis: None, ..layer.clone() };
        if times.len() == 1 {
            return self.field_on(scene, &plain, time, axis);
        }
        let km = |time: &Time| (time.seconds() - flight.departure.seconds()) as f64 * flight.km_a_second();
        let first = times.iter().rposition(|time| km(time) <= 0.0).unwrap_or(0);
        let end = times.iter().position(|time| km(time) >= length).map_or(times.len(), |last| last + 1);
        let (times, slack_km) = (&times[first..end], SLACK_S * flight.km_a_second());
        let Some((first, last)) = times.first().zip(times.last()) else {
            return absent("the layer has no data");
        };
        if km(first) > length + slack_km || km(last) < -slack_km {
            return absent(format!(
                "the data have no time within 3 h of the flight; the nearest is at {first}"
            ));
        }
        if times.len() > MOST_TIMES {
            return absent(format!("a flight may pass {MOST_TIMES} times of the data"));
        }
        let fields = together(times.iter().map(|&time| self.field_on(scene, &plain, time, axis)))?;
        let route =
            EnRoute { path: scene.path.clone(), fields, km: times.iter().map(km).collect(), slack_km };
        Ok(Field { time, ..self.cache.derived.en_route(route) })
    }
}
