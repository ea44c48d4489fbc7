//! What contours and barbs on a level read under a pointer, which could hardly hit their lines.

use std::rc::Rc;

use glam::{DVec2, Vec3Swizzles};
use serde::Serialize;
use skybrick_field::{Altitude, Place};

use super::marks::Marks;
use crate::{
    data::section_samples::SectionSamples,
    world::{camera::Camera, sheet::Sheet},
};

/// The samples that one of the scene's layers is drawn from: those of a field, or of a wind's two components.
#[derive(PartialEq)]
pub struct Gauge {
    pub layer: usize,
    pub components: Vec<Vec<Rc<SectionSamples>>>,
    /// Into the unit that the layer describes.
    pub scale: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Reading {
    /// Its index among the scene's layers.
    pub layer: usize,
    #[serde(flatten)]
    pub place: Place,
    pub value: f64,
    /// Where a wind comes from, in degrees.
    pub direction: Option<f64>,
}

impl Marks {
    /// `camera` is sized in CSS pixels.
    pub fn readings(&self, camera: &Camera, pixel: [f64; 2]) -> Vec<Reading> {
        let height = self.section.height;
        let read = |gauge: &Gauge| {
            let Sheet::Level { level, .. } = gauge.components[0].first()?.key.sheet else { return None };
            let level = level.unwrap_or(height.range[0]);
            let point = camera.hit(pixel, height.z(level))?.xy();
            let value = |sample_sets: &Vec<Rc<SectionSamples>>| {
                let values =
                    sample_sets.iter().rev().map(|it| it.at(it.key.sheet.position_at(&self.space, point)));
                values.map(|value| value * gauge.scale).find(|value| !value.is_nan())
            };
            let (value, direction) = match gauge.components.iter().map(value).collect::<Option<Vec<_>>>()?[..]
            {
                [east, north] => (
                    DVec2::new(east, north).length(),
                    Some((-east).atan2(-north).to_degrees().rem_euclid(360.0)),
                ),
                ref values => (values[0], None),
            };
            let [lon, lat] = self.space.lon_lat(point);
            let place = Place { lon, lat, altitude: Altitude::new(height.axis, level) };
            self.space.shown_around(camera.target.xy()).contains(point).then_some(Reading {
                layer: gauge.layer,
                place,
                value,
                direction,
            })
        };
        self.gauges.iter().filter_map(read).collect()
    }
}
