//! A column of air in balance: temperature is the thickness between pressure surfaces, and wind their
//! slope. `km` is a log-pressure height.

use skybrick_field::Earth;

use super::{
    EARTH_RADIUS_M, PROJECTION,
    cloud::Cloud,
    cyclone::Place,
    shapes::{hinge, ramp},
    terrain,
};

const GRAVITY: f32 = 9.806_65;
/// In radians a second.
const EARTH_ROTATION: f64 = 7.292e-5;
const SCALE_HEIGHT_KM: f32 = 7.4;
/// The thickness of one km of log-pressure height for each K of its temperature.
const M_PER_KELVIN: f32 = 287.05 / GRAVITY / SCALE_HEIGHT_KM;
/// Between the points that give a slope.
const NEIGHBOUR_M: f64 = 4e3;

const FRONT_CONTRAST_K: f32 = 9.0;
/// Half the depth of the frontal zone.
const FRONT_ZONE_KM: f32 = 0.8;
const JET_KM: f32 = 9.6;

pub fn log_pressure_km(pa: f32) -> f32 {
    -SCALE_HEIGHT_KM * (pa / 1e5).ln()
}

fn pressure_pa(km: f32) -> f32 {
    1e5 * (-km / SCALE_HEIGHT_KM).exp()
}

/// What does not change with time.
pub struct Site {
    /// In km on the map: itself, and its neighbours to the east and the north.
    points: [[f32; 2]; 3],
    coriolis: f32,
    ground_m: f32,
}

impl Site {
    pub fn new([lon, lat]: [f64; 2]) -> Self {
        let degrees = (NEIGHBOUR_M / EARTH_RADIUS_M).to_degrees();
        let on_map =
            |lon_lat| PROJECTION.forward(Earth::sphere(EARTH_RADIUS_M), lon_lat).map(|m| (m / 1e3) as f32);
        Self {
            points: [[lon, lat], [lon + degrees / lat.to_radians().cos(), lat], [lon, lat + degrees]]
                .map(on_map),
            coriolis: (2.0 * EARTH_ROTATION * lat.to_radians().sin()) as f32,
            ground_m: 1e3 * terrain::ground_km(lon as f32, lat as f32),
        }
    }
}

/// The heights of the pressure surfaces over one point.
pub struct Mass {
    /// The lower pattern, as it is above the cold air.
    over_front_m: f32,
    front_km: f32,
    upper_m: f32,
}

impl Mass {
    fn new(place: &Place) -> Self {
        let front_km = place.front_km();
        Self {
            over_front_m: place.lower_m() - Self::shrinking_m(front_km),
            front_km,
            upper_m: place.upper_m(),
        }
    }

    /// How much thinner a layer of cold air is than one of warm air.
    fn shrinking_m(depth_km: f32) -> f32 {
        FRONT_CONTRAST_K * M_PER_KELVIN * hinge(depth_km, FRONT_ZONE_KM)
    }

    /// From the mean height. The lower pattern fades upward, and the upper one both ways from the jet.
    fn departure_m(&self, km: f32) -> f32 {
        let lower = self.over_front_m + Self::shrinking_m(self.front_km - km);
        let peak = |km: f32| hinge(km - 0.5, 3.0) - 1.9 * hinge(km - JET_KM, 2.8);
        lower * (1.0 - (km / 15.0).min(1.0).powi(2)).powi(3)
            + self.upper_m * (peak(km) - peak(0.0)) / (peak(JET_KM) - peak(0.0))
    }

    pub fn height_m(&self, km: f32) -> f32 {
        // The mean air cools by 5.8 K a km from 286 K, up to the tropopause.
        let mean = 286.0 * km - 2.9 * (km * km - hinge(km - 9.2, 2.0).powi(2));
        M_PER_KELVIN * mean + self.departure_m(km)
    }

    pub fn temperature(&self, km: f32) -> f32 {
        const LAYER_KM: f32 = 0.2;
        (self.height_m(km + LAYER_KM / 2.0) - self.height_m(km - LAYER_KM / 2.0)) / (LAYER_KM * M_PER_KELVIN)
    }

    /// The inverse of `height_m`, for the lowest few km.
    fn km_at(&self, height_m: f32) -> f32 {
        (0..5).fold(0.0, |km, _| km + (height_m - self.height_m(km)) / (275.0 * M_PER_KELVIN))
    }
}

/// What does not change with height.
pub struct Column {
    pub mass: Mass,
    /// To the east and the north.
    neighbours: [Mass; 2],
    /// In m/s, for each m by which a neighbour's pressure surface is higher.
    wind_per_m: f32,
    ground_km: f32,
    pub surface_pa: f32,
    pub cloud: Cloud,
}

impl Column {
    pub fn new(site: &Site, age: f32) -> Self {
        let places = site.points.map(|point| Place::new(point, age));
        let [mass, neighbours @ ..] = places.each_ref().map(Mass::new);
        let ground_km = mass.km_at(site.ground_m);
        // Around the low, the gradient wind is this much weaker than the geostrophic.
        let rossby = GRAVITY * places[0].low_curvature() / site.coriolis.powi(2);
        let slowing = 2.0 / (1.0 + (1.0 + 4.0 * rossby).sqrt());
        Self {
            mass,
            neighbours,
            wind_per_m: slowing * GRAVITY / (site.coriolis * NEIGHBOUR_M as f32),
            ground_km,
            surface_pa: pressure_pa(ground_km),
            cloud: Cloud::new(&places[0]),
        }
    }

    pub fn sea_level_pa(&self) -> f32 {
        pressure_pa(self.mass.km_at(0.0))
    }

    pub fn surface_temperature(&self) -> f32 {
        self.mass.temperature(self.ground_km)
    }

    /// Eastward and northward.
    pub fn wind(&self, km: f32) -> [f32; 2] {
        let own = self.mass.departure_m(km);
        let [east, north] =
            self.neighbours.each_ref().map(|mass| self.wind_per_m * (mass.departure_m(km) - own));
        // Friction slows the lowest air, and turns it towards low pressure.
        let friction = 1.0 - ramp((km - self.ground_km) / 0.6);
        let (kept, inward) = (1.0 - 0.45 * friction, 0.25 * friction);
        [-kept * north - inward * east, kept * east - inward * north]
    }
}
