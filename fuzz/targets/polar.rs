//! ODIM_H5, CfRadial and radar grids, in HDF5 and NetCDF.

#![no_main]

use skybrick_fuzz::{RADAR_FIXTURES, fixtures, start, weather_file};

libfuzzer_sys::fuzz_target!(init: start(|| fixtures(RADAR_FIXTURES, &[".nc", ".h5"])), |bytes: &[u8]| weather_file(bytes));
