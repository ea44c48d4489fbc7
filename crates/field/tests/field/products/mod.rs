//! What is derived from a radar's moments, against formulas and pyhail.

mod clutter;
mod columns;
mod dealias;
mod shear;

use skybrick_field::{Sweep, radar::Ppi};

/// Each ray is followed by so many values that are no gates.
const PADDING: usize = 3;

/// A full turn, with gates at 250 m, 500 m, and so on.
fn sweep(elevation_deg: f64, rays: u32, gates: usize) -> Sweep {
    Sweep {
        elevation_deg,
        beam_width_deg: 1.0,
        first_gate_m: 250.0,
        gate_spacing_m: 250.0,
        gates,
        ray_spacing_deg: 360.0 / f64::from(rays),
        azimuths: (0..rays).map(|ray| (ray * 36_000 / rays) as u16).collect(),
        wrap: None,
        time: None,
    }
}

#[derive(Clone, Copy, Debug)]
struct Gate {
    azimuth_deg: f64,
    km: f64,
}

impl Gate {
    /// East and north, in km.
    fn place(self) -> [f64; 2] {
        let (sin, cos) = self.azimuth_deg.to_radians().sin_cos();
        [self.km * sin, self.km * cos]
    }

    fn km_from(self, [east, north]: [f64; 2]) -> f64 {
        (self.place()[0] - east).hypot(self.place()[1] - north)
    }

    /// The part of a wind that blows away from the radar.
    fn radial(self, [u, v]: [f64; 2]) -> f64 {
        (u * self.place()[0] + v * self.place()[1]) / self.km
    }

    /// The wind of a counter-clockwise Rankine vortex.
    fn in_vortex(self, centre: [f64; 2], radius_km: f64, speed: f64) -> [f64; 2] {
        let per_km = speed * radius_km / self.km_from(centre).max(radius_km).powi(2);
        [per_km * (centre[1] - self.place()[1]), per_km * (self.place()[0] - centre[0])]
    }
}

/// One moment on a sweep.
struct Scan {
    sweep: Sweep,
    values: Vec<f32>,
}

impl Scan {
    fn new(sweep: &Sweep, mut value: impl FnMut(Gate) -> f32) -> Self {
        let values = vec![f32::NAN; (sweep.gates + PADDING) * sweep.azimuths.len()];
        let mut scan = Self { sweep: sweep.clone(), values };
        scan.gates().into_iter().for_each(|(at, gate)| scan.values[at] = value(gate));
        scan
    }

    /// Each with its place among the values.
    fn gates(&self) -> Vec<(usize, Gate)> {
        let Sweep { azimuths, gates, first_gate_m, gate_spacing_m, .. } = &self.sweep;
        let gate = |ray: usize, gate: usize| {
            let km = (first_gate_m + gate_spacing_m * gate as f64) / 1e3;
            (ray * (gates + PADDING) + gate, Gate { azimuth_deg: f64::from(azimuths[ray]) / 100.0, km })
        };
        (0..azimuths.len()).flat_map(|ray| (0..*gates).map(move |at| gate(ray, at))).collect()
    }

    fn ppi(&self) -> Ppi<'_> {
        Ppi { sweep: &self.sweep, values: &self.values, width: self.sweep.gates + PADDING }
    }
}
