//! The storm that a scene is about, and how the scene moves along with it.

use std::ops::Not;

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use skybrick_field::Time;

use super::{Scene, SliceAxis, round::round_to_step};

/// A cell or a cyclone, by where it was at one time.
#[skip_serializing_none]
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Storm {
    pub lon: f64,
    pub lat: f64,
    pub time: Option<Time>,
    /// Of the pattern by which it is known again at other times.
    pub radius_km: Option<f64>,
    /// Eastward and northward, in m/s.
    pub motion: Option<[f64; 2]>,
    /// How far ahead its arrow reaches.
    pub minutes: Option<f64>,
    /// Whether the camera, the cuts and the sections go with it.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub follow: bool,
    /// Its longitude and latitude at the scene's time.
    pub now: Option<[f64; 2]>,
}

impl Storm {
    pub fn place(&self) -> [f64; 2] {
        self.now.unwrap_or([self.lon, self.lat])
    }
}

impl Scene {
    /// Moves all that is placed on the map by these degrees of longitude and latitude.
    pub fn shift(&mut self, [east, north]: [f64; 2]) {
        let lon = |lon: &mut f64| *lon = round_to_step(*lon + east, 1e-5);
        let lat = |lat: &mut f64| *lat = round_to_step(*lat + north, 1e-5).clamp(-90.0, 90.0);
        let mut places = Vec::from_iter(self.camera.lon.as_mut().zip(self.camera.lat.as_mut()));
        places.extend(self.path.iter_mut().map(|[lon, lat]| (lon, lat)));
        places.extend(self.sounding.as_mut().map(|at| (&mut at.lon, &mut at.lat)));
        for layer in self.layers.iter_mut().flatten() {
            match layer.axis.zip(layer.at.as_mut()) {
                Some((SliceAxis::Lon, at)) => lon(at),
                Some((SliceAxis::Lat, at)) => lat(at),
                _ => {}
            }
            let Some(clip) = &mut layer.clip else { continue };
            clip.lon.iter_mut().flatten().for_each(lon);
            clip.lat.iter_mut().flatten().for_each(lat);
            places
                .extend(clip.plane.iter_mut().chain(&mut clip.quadrant).map(|at| (&mut at.lon, &mut at.lat)));
        }
        for place in places {
            lon(place.0);
            lat(place.1);
        }
    }
}
