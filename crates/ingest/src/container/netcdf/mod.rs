//! NetCDF-3 and NetCDF-4 files as a [`Container`].

mod chunk_index;
mod filters;

use std::{
    ops::Range,
    sync::{Arc, OnceLock},
};

use chunk_index::ChunkIndex;

use hdf5_reader::{
    Dataset, Hdf5File, SliceInfo, SliceInfoElem, Storage, StorageBuffer, superblock::Superblock,
};
use netcdf_reader::{
    NcAttrValue, NcAttribute, NcFile, NcOpenOptions, NcReadable, NcSliceInfo, NcSliceInfoElem, NcType,
    NcVariable,
};

use super::{
    Array, Attribute, Attributes, Container, Dimension, Kind, Numbers, Variable, attributes::decimal,
};
use crate::{Error, Input, Skipped};

const HDF5_SIGNATURE: &[u8] = b"\x89HDF\r\n\x1a\n";
/// NetCDF-4 puts this before a variable that has a dimension's name but is not its coordinate.
const NON_COORDINATE: &str = "_nc4_non_coord_";

pub fn recognises(head: &[u8]) -> bool {
    matches!(head, [b'C', b'D', b'F', 1 | 2 | 5, ..]) || head.starts_with(HDF5_SIGNATURE)
}

pub fn open(input: &Input) -> Result<Container, Error> {
    let is_hdf5 = input.read_up_to(0, HDF5_SIGNATURE.len())? == HDF5_SIGNATURE;
    let storage = Arc::new(input.clone());
    let options = || NcOpenOptions {
        chunk_cache_bytes: 0,
        chunk_cache_slots: 1,
        filter_registry: Some(filters::registry()),
        ..Default::default()
    };
    let bad_header = |error| match error {
        netcdf_reader::Error::UnexpectedEof { .. } => cut_off(input, "inside its header"),
        error => Error::Damaged(format!("its NetCDF header cannot be read: {error}")),
    };
    if is_hdf5 {
        check_hdf5_length(input)?;
    }
    let header = Arc::new(NcFile::from_storage_with_options(storage.clone(), options()).map_err(bad_header)?);
    let root = header.root_group().map_err(bad_header)?;
    let file = if is_hdf5 {
        // A second handle, so that the parsed header need not stay in memory for every open file.
        let file = Hdf5File::from_storage_with_options(storage, options().into());
        File::Hdf5(Arc::new(file.map_err(|error| bad_header(error.into()))?))
    } else {
        check_classic_length(input, &root.variables)?;
        File::Classic(header.clone())
    };
    let nested = |group: &netcdf_reader::NcGroup| Skipped {
        name: group.name.clone(),
        reason: "a nested group; `ncks -G : -g GROUP IN OUT` makes a file of it".into(),
    };
    Ok(Container {
        attributes: attributes(&root.attributes),
        variables: root.variables.iter().map(|own| variable(&file, own)).collect(),
        unread: root.groups.iter().map(nested).collect(),
    })
}

fn cut_off(input: &Input, place: &str) -> Error {
    Error::Damaged(format!("it is cut off: it ends at byte {}, {place}", input.len()))
}

fn check_hdf5_length(input: &Input) -> Result<(), Error> {
    match Superblock::parse_from_storage(input) {
        Ok(block) if block.eof_address > input.len() => {
            Err(cut_off(input, &format!("but should have {} bytes", block.eof_address)))
        }
        Err(hdf5_reader::error::Error::UnexpectedEof { .. }) => Err(cut_off(input, "inside its header")),
        _ => Ok(()),
    }
}

/// Finds the first variable, and record, that the file does not hold in full.
fn check_classic_length(input: &Input, variables: &[NcVariable]) -> Result<(), Error> {
    let piece_bytes = |variable: &NcVariable| {
        let lengths = variable.dimensions.iter().skip(variable.is_record_var.into()).map(|own| own.size);
        lengths.fold(variable.dtype.size().unwrap_or(1) as u64, u64::saturating_mul)
    };
    let in_records: Vec<u64> = variables.iter().filter(|own| own.is_record_var).map(piece_bytes).collect();
    // Pieces are padded to four bytes, unless there is only one in a record.
    let record_bytes = match in_records[..] {
        [only] => only,
        _ => in_records.iter().map(|bytes| bytes.saturating_add(3) & !3).fold(0, u64::saturating_add),
    };
    let first_lost = |variable: &NcVariable| {
        let spare = input.len().checked_sub(variable.data_offset.saturating_add(piece_bytes(variable)));
        let held = spare.map_or(0, |spare| spare / record_bytes.max(1) + 1);
        let count = if variable.is_record_var { variable.dimensions.first()?.size } else { 1 };
        (held < count).then_some((held, variable.data_offset, count))
    };
    let lost = variables.iter().filter_map(|own| Some((first_lost(own)?, own))).min_by_key(|lost| lost.0);
    lost.map_or(Ok(()), |((record, _, count), variable)| {
        let within = if count > 1 { format!(" in record {} of {count}", record + 1) } else { String::new() };
        Err(cut_off(input, &format!("before the end of {}{within}", variable.name)))
    })
}

impl Storage for Input {
    fn len(&self) -> u64 {
        Input::len(self)
    }

    fn read_range(&self, offset: u64, len: usize) -> hdf5_reader::error::Result<StorageBuffer> {
        use hdf5_reader::error::Error::{Io, UnexpectedEof};
        self.read_at(offset, len).map(StorageBuffer::from_vec).map_err(|error| match error {
            Error::Io(error) => Io(error),
            _ => UnexpectedEof { offset, needed: len as u64, available: self.len().saturating_sub(offset) },
        })
    }
}

fn attributes(own: &[NcAttribute]) -> Attributes {
    let convert = |value: &NcAttrValue| match value {
        NcAttrValue::Chars(text) => Some(Attribute::Text(text.clone())),
        NcAttrValue::Strings(words) => Some(Attribute::Text(words.join(" "))),
        NcAttrValue::Floats(values) => Some(Attribute::Reals(values.iter().copied().map(decimal).collect())),
        NcAttrValue::Doubles(values) => Some(Attribute::Reals(values.clone())),
        other => other.as_f64_vec().map(Attribute::Integers),
    };
    Attributes(own.iter().filter_map(|own| Some((own.name.clone(), convert(&own.value)?))).collect())
}

fn variable(file: &File, own: &NcVariable) -> Arc<Variable> {
    let kind = match own.dtype {
        NcType::Byte | NcType::UByte => Kind::Integer { bits: 8 },
        NcType::Short | NcType::UShort => Kind::Integer { bits: 16 },
        NcType::Int | NcType::UInt => Kind::Integer { bits: 32 },
        NcType::Int64 | NcType::UInt64 => Kind::Integer { bits: 64 },
        NcType::Float => Kind::Float32,
        NcType::Double => Kind::Float64,
        _ => Kind::Other,
    };
    let dimension = |own: &netcdf_reader::NcDimension| Dimension {
        name: own.name.clone(),
        len: own.size.try_into().unwrap_or(usize::MAX),
    };
    Variable::new(
        own.name.trim_start_matches(NON_COORDINATE).into(),
        own.dimensions.iter().map(dimension).collect(),
        attributes(&own.attributes),
        kind,
        Stored {
            file: file.clone(),
            name: own.name.clone(),
            shape: own.shape(),
            element: own.dtype.clone(),
            chunk_index: OnceLock::new(),
        },
    )
}

#[derive(Clone)]
enum File {
    Classic(Arc<NcFile>),
    Hdf5(Arc<Hdf5File>),
}

struct Stored {
    file: File,
    name: String,
    shape: Vec<u64>,
    element: NcType,
    chunk_index: OnceLock<Option<ChunkIndex>>,
}

impl Stored {
    fn unreadable(&self, error: impl Into<netcdf_reader::Error>) -> Error {
        use hdf5_reader::error::Error::{ResourceLimit, UnsupportedFilter};
        let name = &self.name;
        match error.into() {
            netcdf_reader::Error::Hdf5(UnsupportedFilter(filter)) => Error::Unsupported(format!(
                "the compression of {name} ({filter}) is not read; `nccopy -F none -d1 IN OUT` changes it"
            )),
            netcdf_reader::Error::Hdf5(ResourceLimit(limit)) => Error::Unsupported(format!(
                "the chunks of {name} are too large ({limit}); `nccopy -k cdf5 IN OUT` removes them"
            )),
            error => Error::Damaged(format!("the values of {name} cannot be read: {error}")),
        }
    }

    /// A variable may be stored shorter than its unlimited dimension.
    fn dataset(&self, file: &Hdf5File) -> Result<Dataset, Error> {
        let dataset = file.dataset(&self.name).and_then(|dataset| dataset.with_padded_shape(&self.shape));
        dataset.map_err(|error| self.unreadable(error))
    }

    /// `None` where the library's general way is needed, which also reports any fault in the index.
    fn read_chunk<T: NcReadable>(&self, ranges: &[Range<usize>]) -> Result<Option<Vec<T>>, Error> {
        let File::Hdf5(file) = &self.file else { return Ok(None) };
        let index = self.chunk_index.get_or_init(|| {
            let dataset = file.dataset(&self.name).ok().filter(|dataset| dataset.shape() == self.shape)?;
            ChunkIndex::new(file, &dataset).ok()?
        });
        index
            .as_ref()
            .map_or(Ok(None), |index| index.read(file, ranges))
            .map_err(|error| self.unreadable(error))
    }

    fn read<T: NcReadable, U>(
        &self,
        ranges: &[Range<usize>],
        widen: impl Fn(T) -> U,
    ) -> Result<Vec<U>, Error> {
        if let Some(stored) = self.read_chunk(ranges)? {
            return Ok(stored.into_iter().map(widen).collect());
        }
        let bounds = ranges.iter().map(|range| (range.start as u64, range.end as u64));
        let array = match &self.file {
            File::Classic(file) => {
                let selections =
                    bounds.map(|(start, end)| NcSliceInfoElem::Slice { start, end, step: 1 }).collect();
                file.read_variable_slice(&self.name, &NcSliceInfo { selections })
            }
            File::Hdf5(file) => {
                let selections =
                    bounds.map(|(start, end)| SliceInfoElem::Slice { start, end, step: 1 }).collect();
                self.dataset(file)?.read_slice(&SliceInfo { selections }).map_err(Into::into)
            }
        };
        let stored = array.map_err(|error| self.unreadable(error))?.into_raw_vec_and_offset().0;
        Ok(stored.into_iter().map(widen).collect())
    }
}

impl Array for Stored {
    fn numbers(&self, ranges: &[Range<usize>]) -> Result<Numbers, Error> {
        use Numbers::{Double, Single};
        Ok(match self.element {
            NcType::Byte => Single(self.read::<i8, _>(ranges, f32::from)?),
            NcType::UByte => Single(self.read::<u8, _>(ranges, f32::from)?),
            NcType::Short => Single(self.read::<i16, _>(ranges, f32::from)?),
            NcType::UShort => Single(self.read::<u16, _>(ranges, f32::from)?),
            NcType::Float => Single(self.read::<f32, _>(ranges, f32::from)?),
            NcType::Int => Double(self.read::<i32, _>(ranges, f64::from)?),
            NcType::UInt => Double(self.read::<u32, _>(ranges, f64::from)?),
            NcType::Int64 => Double(self.read(ranges, |number: i64| number as f64)?),
            NcType::UInt64 => Double(self.read(ranges, |number: u64| number as f64)?),
            NcType::Double => Double(self.read::<f64, _>(ranges, f64::from)?),
            _ => return Err(Error::Unsupported(format!("{} does not hold numbers", self.name))),
        })
    }

    fn strings(&self) -> Result<Vec<String>, Error> {
        match &self.file {
            File::Classic(file) => {
                file.read_variable_as_strings(&self.name).map_err(|error| self.unreadable(error))
            }
            File::Hdf5(file) if self.element == NcType::Char => {
                let bytes = self.dataset(file)?.read_raw_bytes().map_err(|error| self.unreadable(error))?;
                let width = self.shape.last().map_or(1, |&width| width.max(1) as usize);
                Ok(bytes.chunks(width).map(|text| String::from_utf8_lossy(text).into_owned()).collect())
            }
            File::Hdf5(file) => self.dataset(file)?.read_strings().map_err(|error| self.unreadable(error)),
        }
    }

    fn chunk_shape(&self) -> Result<Option<Vec<usize>>, Error> {
        let File::Hdf5(file) = &self.file else { return Ok(None) };
        let sides = self.dataset(file)?.chunks().filter(|sides| sides.len() == self.shape.len());
        Ok(sides.map(|sides| sides.into_iter().map(|side| side as usize).collect()))
    }

    /// The defaults of `netcdf.h`. Bytes have none that counts as missing.
    fn implicit_fill(&self) -> Option<f64> {
        match self.element {
            NcType::Short => Some(-32_767.0),
            NcType::UShort => Some(65_535.0),
            NcType::Int => Some(-2_147_483_647.0),
            NcType::UInt => Some(4_294_967_295.0),
            NcType::Int64 => Some(i64::MIN as f64),
            NcType::Float | NcType::Double => Some(9.969_209_968_386_869e36),
            _ => None,
        }
    }
}
