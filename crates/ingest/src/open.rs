//! Recognises a file's format by its content, and hands it to that reader.

use std::path::Path;

use crate::{Error, Input, Source, grib};

/// Describes the file at `path`. Values are read later, so it must stay in place.
pub fn open(path: &Path) -> Result<Source, Error> {
    open_input(Input::file(path)?)
}

/// Describes a file that may be in memory.
pub fn open_input(input: Input) -> Result<Source, Error> {
    if input.is_empty() {
        return Err(Error::Damaged("it is empty".into()));
    }
    if grib::recognises(&input)? {
        return grib::read(input);
    }
    Err(Error::Unsupported("it is not GRIB, NetCDF or Zarr".into()))
}
