//! Recognises a file's format by its content, and hands it to that reader.

use std::path::Path;

use crate::{
    Error, Input, Source,
    assemble::Claim,
    cf, cm1,
    compressed::Compression,
    container::{Container, netcdf},
    grib, radar, wrf,
};

/// Enough for the signature of any format.
const HEAD_BYTES: usize = 8;

/// Whether a folder is one input, a Zarr store, and no collection of files.
pub fn is_zarr(folder: &Path) -> bool {
    ["zarr.json", ".zgroup", ".zarray"].iter().any(|name| folder.join(name).is_file())
}

/// Describes the file or Zarr store at `path`. Values are read later, so it must stay in place.
pub fn open(path: &Path) -> Result<Source, Error> {
    #[cfg(feature = "zarr")]
    if is_zarr(path) {
        use crate::container::{remedy, zarr};
        return remedy::for_zarr(zarr::open(path).and_then(|store| by_convention(&store)));
    }
    open_input(Input::file(path)?)
}

/// Describes a file that may be in memory.
pub fn open_input(mut input: Input) -> Result<Source, Error> {
    if let Some(compression) = Compression::of(&input.read_up_to(0, HEAD_BYTES)?) {
        input = compression.unpack(&input)?;
    }
    let head = input.read_up_to(0, HEAD_BYTES)?;
    if netcdf::recognises(&head) {
        return by_convention(&netcdf::open(&input)?);
    }
    if let Some(source) = radar::read(&input)? {
        return Ok(source);
    }
    // An archive that only stores its files would pass for the GRIB inside it.
    let cause = match head[..] {
        [] => return Err(Error::Damaged("it is empty".into())),
        [b'P', b'K', 3, 4, ..] => "it is a zip archive; unpack it first, with `unzip FILE`",
        [0xfd, b'7', b'z', b'X', b'Z', ..] => {
            "it is compressed with xz; unpack it first, with `xz -d < IN > OUT`"
        }
        [0x28, 0xb5, 0x2f, 0xfd, ..] => {
            "it is compressed with Zstandard; unpack it first, with `zstd -d < IN > OUT`"
        }
        [0x1f, 0x9d, ..] => "it is compressed with compress (.Z); unpack it first, with `gzip -d < IN > OUT`",
        [0x0e, 0x03, 0x13, 0x01, ..] => "it is HDF4, which is not read; convert it to NetCDF first",
        _ if Compression::of(&head).is_some() => "it is compressed twice; unpack it once first",
        _ if input.read_up_to(257, 5)? == b"ustar" => {
            "it is a tar archive; unpack it first, with `tar -xf FILE`"
        }
        _ if grib::recognises(&input)? => return grib::read(input),
        _ => {
            "it is not GRIB, NetCDF or Zarr, nor a radar volume in NEXRAD Level II, ODIM_H5 or CINRAD format"
        }
    };
    Err(Error::Unsupported(cause.into()))
}

fn by_convention(container: &Container) -> Result<Source, Error> {
    by_convention_or(container, cf::read)
}

/// `by_cf` reads what follows none of the others.
pub(crate) fn by_convention_or(
    container: &Container,
    by_cf: impl FnOnce(&Container) -> Result<Source, Error>,
) -> Result<Source, Error> {
    let source = if let Some(refusal) = radar::foreign::of_container(container) {
        Err(refusal)
    } else if radar::odim::recognises(container) {
        radar::odim::read(container)
    } else if radar::cfradial::recognises(container) {
        radar::cfradial::read(container)
    } else if wrf::recognises(container) {
        wrf::read(container)
    } else if cm1::recognises(container) {
        cm1::read(container)
    } else {
        by_cf(container)
    };
    Ok(Source { claims: Claim::all_in(&container.attributes), ..source? })
}
