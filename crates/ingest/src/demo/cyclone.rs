//! The cyclone's plan: its low, its fronts and the jet above them. Lengths are in km, on the map.

use super::shapes::{bell, hinge, mix, ramp};

/// Of the low, and of the vortex that winds up the fronts.
const RADIUS: f32 = 620.0;
const COLD_FRONT_SLOPE: f32 = 1.0 / 95.0;
const WARM_FRONT_SLOPE: f32 = 1.0 / 200.0;

/// Where a point lies in the cyclone.
pub struct Place {
    /// From 0, an open wave, to 1, occluded.
    pub age: f32,
    /// North of the map's middle.
    north: f32,
    /// East and north of the low.
    pub offset: [f32; 2],
    /// That offset before the vortex turned the air, when the cold front ran south from the low.
    pub unwound: [f32; 2],
    /// Along the cold front and the occlusion, from where they meet towards the low.
    pub along: f32,
    /// From that line towards the warm side.
    pub across: f32,
    behind_cold_front: f32,
    pub ahead_of_warm_front: f32,
}

impl Place {
    pub fn new([east, north]: [f32; 2], age: f32) -> Self {
        let (x, y) = (east - mix(-350.0, 600.0, age), north - mix(-250.0, 550.0, age));
        // Doswell's (1984) vortex, whose speed is sech² r · tanh r.
        let r = (x.hypot(y) / RADIUS).max(1e-3);
        let tanh = r.tanh();
        let (sin, cos) = (mix(1.2, 4.2, age) * (1.0 - tanh * tanh) * tanh / r).sin_cos();
        let unwound = [x * cos + y * sin, y * cos - x * sin];
        // The cold front catches up with the warm one ever further from the low.
        let along = unwound[1] + 480.0 * age;
        // It swings round to the east, and its tail trails to the south-west.
        let tail = hinge(-along, 200.0) / 1150.0;
        let across = unwound[0] + mix(-0.35, 0.25, age) * unwound[1] + 575.0 * tail * tail;
        Self {
            age,
            north,
            offset: [x, y],
            unwound,
            along,
            across,
            behind_cold_front: -across / tail.hypot(1.0),
            ahead_of_warm_front: 0.6 * along + mix(250.0, 330.0, age) * ramp(across / 650.0),
        }
    }

    fn distance_to(&self, [x, y]: [f32; 2]) -> f32 {
        (self.offset[0] - x).hypot(self.offset[1] - y)
    }

    pub fn warm_front_km(&self) -> f32 {
        WARM_FRONT_SLOPE * self.ahead_of_warm_front
    }

    /// The depth of the cold air, negative in the warm sector. The occlusion is a valley in it.
    pub fn front_km(&self) -> f32 {
        let (cold, warm) = (COLD_FRONT_SLOPE * self.behind_cold_front, self.warm_front_km());
        9.0 * ramp((warm + hinge(cold - warm, 0.5)) / 9.0)
    }

    /// The low's depth in m, and the share of it that is left here.
    fn low(&self) -> [f32; 2] {
        [mix(130.0, 390.0, self.age), (1.0 + (self.distance_to([0.0; 2]) / RADIUS).powi(2)).powf(-1.5)]
    }

    /// The height of 1000 hPa: the low between two highs, with troughs where the cold air is shallow.
    pub fn lower_m(&self) -> f32 {
        let [depth, share] = self.low();
        let highs = 82.0 * bell(self.distance_to([-1700.0, 200.0]) / 1000.0)
            + 74.0 * bell(self.distance_to([1900.0, -700.0]) / 1100.0);
        90.0 - depth * share + highs + 74.0 * ramp(hinge(self.front_km(), 0.8) / 4.0)
    }

    /// The low's rise of height with distance, over that distance, in 1/m.
    pub fn low_curvature(&self) -> f32 {
        let [depth, share] = self.low();
        3.0 * depth * share.powf(5.0 / 3.0) / (1e3 * RADIUS).powi(2)
    }

    /// The tropopause level's departure from its mean height: a trough that gains on the low from the
    /// west, a ridge downstream, and a jet whose streak ends beside the low.
    pub fn upper_m(&self) -> f32 {
        let (age, [x, y]) = (self.age, self.offset);
        let from_trough = x + mix(750.0, 380.0, age);
        // How far north a wave takes the jet's axis here, and the axis's slope.
        let wave = |from: f32, width: f32, amplitude: f32| {
            let shift = amplitude * bell(from / width);
            [shift, -2.0 * from / (width * width) * shift]
        };
        let trough = wave(from_trough, 950.0, -mix(750.0, 1000.0, age));
        let ridge = wave(from_trough - 1900.0, 900.0, 350.0);
        let from_axis = (y - 100.0 - trough[0] - ridge[0]) / (0.6 * (trough[1] + ridge[1])).hypot(1.0);
        let streak = bell((x + mix(460.0, 200.0, age)) / 900.0);
        let closed_low =
            mix(20.0, 150.0, age) * bell(self.distance_to([-mix(600.0, 240.0, age), 50.0]) / 650.0);
        -215.0 * ramp(from_axis / mix(620.0, 370.0, streak)) - 190.0 * ramp(self.north / 1400.0) - closed_low
    }
}
