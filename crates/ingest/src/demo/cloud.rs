//! The comma cloud, its dry slot and its rain. Heights are log-pressure heights in km.

use super::{
    cyclone::Place,
    shapes::{bell, hinge, mix, ramp, step, texture},
};

pub struct Cloud {
    /// From 0 to 1.
    cover: f32,
    base_km: f32,
    top_km: f32,
    /// In %, of the clear air near the ground and aloft.
    clear: [f32; 2],
    pub rain_mm_h: f32,
    rain_dbz: f32,
}

impl Cloud {
    pub fn new(place: &Place) -> Self {
        let &Place { age, offset: [x, y], unwound: [u, v], along, ahead_of_warm_front: ahead, .. } = place;
        // Streaks are drawn out by the vortex; cells are too young for that.
        let streaks = texture(u / 130.0, v / 130.0);
        let cells = texture(x / 55.0 + 3.0 * age, y / 55.0 - 5.0 * age);
        let across = place.across + 22.0 * streaks;
        let (warm_side, tail) = (step(across / 45.0), step((v + 1750.0) / 250.0));

        let band = bell((across - 90.0) / mix(110.0, 230.0, tail))
            * step((across + 40.0) / 30.0)
            * tail
            * step((240.0 * age - along) / 150.0);
        let shield = warm_side
            * step((ahead + 170.0 + 40.0 * streaks) / 80.0)
            * bell(((u - 200.0).hypot(1.15 * (v + 150.0 * age)) / mix(900.0, 1000.0, age)).powi(2));
        let head = bell(((u - 60.0).hypot(v - 170.0) / mix(330.0, 430.0, age)).powi(2))
            * step((across + 1.6 * hinge(v, 60.0)) / 45.0);
        let cover = (band.powi(3) + shield.powi(3) + head.powi(3)).cbrt().min(1.0);
        let dry_slot = bell((across + 190.0) / 170.0) * step((30.0 - v) / 70.0) * tail;

        let cold_front = 16.0 * bell((across - 25.0) / 60.0) * tail * step(-along / 100.0);
        let warm_front = 6.0 * bell((ahead - 150.0) / 150.0) * warm_side * bell(across / 900.0);
        let occlusion = 6.0 * bell((across - 90.0) / 90.0) * step(along / 100.0);
        let rain_mm_h = cold_front * (1.0 + 0.7 * cells) * cover
            + (0.5 + warm_front + occlusion) * (1.0 + 0.35 * streaks + 0.3 * cells) * cover.powi(3);

        // The warm conveyor belt climbs along the cold front, and the head comes out from under it.
        let conveyor = step((across + hinge(-v, 100.0) + 20.0) / 160.0);
        let deepest_km = 3.6 + mix(3.2 * head, 6.2 * step((along + 750.0) / 380.0), conveyor);
        Self {
            cover,
            // Ahead of the warm front it lies on the cold air, and thins to cirrus.
            base_km: 0.6
                + 0.9 * hinge(place.warm_front_km().min(9.0) - 1.5, 1.0) * step((across - 250.0) / 120.0),
            top_km: deepest_km * mix(0.55, 1.0, cover) + 0.5 * streaks + (0.35 + 0.06 * cold_front) * cells,
            clear: [
                66.0 - 8.0 * ramp(place.front_km()) + 6.0 * streaks,
                (45.0 + 8.0 * streaks) * (1.0 - 0.8 * dry_slot),
            ],
            rain_mm_h,
            // Marshall and Palmer's Z = 200 R^1.6.
            rain_dbz: 23.0 + 16.0 * rain_mm_h.max(1e-3).log10(),
        }
    }

    pub fn humidity(&self, km: f32) -> f32 {
        let cloud = self.cover * step((self.top_km - km) / 0.35) * step((km - self.base_km) / 0.4);
        let clear = mix(self.clear[0], self.clear[1], step(km - 2.5)) * step((11.5 - km) / 0.7);
        // Approaches 100 % smoothly, so that cloud has no flat shell.
        mix(clear, 100.0, ramp(3.6 * cloud))
    }

    pub fn dbz(&self, km: f32) -> f32 {
        self.rain_dbz - 45.0 * hinge(km / self.top_km - 0.35, 0.1)
    }
}
