//! NetCDF 3 and 4, with the conventions of CF and WRF.

#![no_main]

use skybrick_fuzz::{NETCDF_FIXTURES, fixtures, start, weather_file};

libfuzzer_sys::fuzz_target!(init: start(|| fixtures(NETCDF_FIXTURES, &[".nc"])), |bytes: &[u8]| weather_file(bytes));
