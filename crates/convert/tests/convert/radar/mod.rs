//! Radar files, from their bytes to a probe. `write.rs` and `make_fixtures.py` write them.
//!
//! Each gate holds a formula of its own azimuth, elevation and range, so a probe is right only if the
//! site, the geometry and the coding are all read right.

mod binary;
mod chunks;
mod damage;
mod grids;
mod mrms;
mod products;
mod self_describing;
pub mod write;

use std::path::Path;

use skybrick_convert::{Error, Report};
use skybrick_field::{Altitude, Missing};
use skybrick_ingest::{
    assemble::{Contents, Selection},
    open_input,
};

use self::write::{Beam, SITE, dbz, velocity};
use crate::support::{Dataset, assert_close};

/// A name and the content.
pub type File = (String, Vec<u8>);

pub fn fixture(name: &str) -> File {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/convert/radar/fixtures").join(name);
    (name.into(), std::fs::read(path).unwrap())
}

fn contents(files: impl IntoIterator<Item = File>) -> Result<Contents, skybrick_ingest::Error> {
    let mut contents = Contents::default();
    for (name, bytes) in files {
        contents.add(&name, open_input(bytes.into())?);
    }
    contents.complete()?;
    Ok(contents)
}

impl Dataset {
    pub fn add_files(
        &self,
        files: impl IntoIterator<Item = File>,
        selection: &Selection,
    ) -> Result<Report, Error> {
        skybrick_convert::convert(contents(files)?, selection, &self.root, &|_| {})
    }

    pub fn of_files(files: impl IntoIterator<Item = File>) -> Self {
        let dataset = Self::new();
        dataset.add_files(files, &Selection::default()).unwrap();
        dataset
    }

    fn at_height(&self, name: &str, lon_lat: [f64; 2], m: f64) -> Result<f64, Missing> {
        self.probe_field(self.index(name).fields[0].field, lon_lat, Altitude::HeightM(m))
    }

    /// From [`SITE`], by equation 2.28 of Doviak and Zrnić (1993) and along a great circle.
    fn along(&self, name: &str, [azimuth, elevation, km]: Beam) -> Result<f64, Missing> {
        let (radius, range, (sin, cos)) = (6_371e3 * 4.0 / 3.0, km * 1e3, elevation.to_radians().sin_cos());
        let height = (range * range + radius * radius + 2.0 * range * radius * sin).sqrt() - radius;
        let arc = (range * cos / (radius + height)).asin() * 4.0 / 3.0;
        let (start, bearing) = (SITE.lat.to_radians(), azimuth.to_radians());
        let lat = (start.sin() * arc.cos() + start.cos() * arc.sin() * bearing.cos()).asin();
        let east = (bearing.sin() * arc.sin() * start.cos()).atan2(arc.cos() - start.sin() * lat.sin());
        self.at_height(name, [SITE.lon + east.to_degrees(), lat.to_degrees()], SITE.altitude_m + height)
    }

    fn elevations(&self, name: &str) -> Vec<f64> {
        let field = self.field(name);
        field
            .levels
            .sweeps()
            .unwrap()
            .sweeps
            .iter()
            .map(|sweep| (sweep.elevation_deg * 10.0).round() / 10.0)
            .collect()
    }

    fn times(&self) -> Vec<String> {
        self.manifest().times.iter().map(ToString::to_string).collect()
    }

    /// All around, and on and between the sweeps from 0.5° to 2.5°. Codes are 0.5 dB apart.
    #[track_caller]
    fn assert_reflectivity(&self) {
        for step in 0..=20 {
            let beam = [f64::from(step) * 73.0 % 360.0, 0.5 + f64::from(step) / 10.0, 26.3 - f64::from(step)];
            assert_close(self.along("reflectivity", beam), dbz(beam), 0.3);
        }
        assert_eq!(self.along("reflectivity", [45.0, 1.0, 32.5]), Err(Missing::NoEcho));
        assert_eq!(self.along("reflectivity", [45.0, 12.0, 20.0]), Err(Missing::ConeOfSilence));
    }

    /// On both sides of the fold at 12 m/s.
    #[track_caller]
    fn assert_folded_velocity(&self) {
        for km in [6.0, 11.7, 12.3, 19.0] {
            assert_close(self.along("radial_velocity", [200.0, 0.5, km]), velocity(km, 12.0), 0.26);
        }
        assert!(self.manifest().variable("radial_velocity").unwrap().long_name.ends_with("not dealiased"));
    }
}
