//! Named arrays with attributes, as NetCDF and Zarr both hold them.
//!
//! A container only has to list its variables and implement [`Array`]. What the numbers mean is
//! decided once for all containers, in `cf` and `wrf`.

mod attributes;
pub mod chunks;
mod composed;
mod describe;
pub mod limits;
pub mod netcdf;
mod packing;
pub mod parts;
mod pieces;
mod planes;
pub mod remedy;
#[cfg(feature = "zarr")]
pub mod zarr;

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

pub use attributes::{Attribute, Attributes};
use limits::{MAX_COORDINATES, MAX_POINTS};
use packing::Packing;
pub use planes::Planes;

use skybrick_field::Plane;

use crate::{Error, Remark, grib::mrms, radar::moment::is_in_dbz};

#[derive(Clone)]
pub struct Container {
    pub attributes: Attributes,
    pub variables: Vec<Arc<Variable>>,
    /// What else it holds, such as nested groups.
    pub unread: Vec<Remark>,
    /// Only ODIM reads these.
    pub groups: Vec<Group>,
}

#[derive(Clone)]
pub struct Group {
    pub name: String,
    pub attributes: Attributes,
    pub variables: Vec<Arc<Variable>>,
    pub groups: Vec<Self>,
}

impl Container {
    /// Ensures what the conventions rely on: names are unique, and a dimension has one length and
    /// occurs once in a variable.
    fn new(
        attributes: Attributes,
        variables: impl IntoIterator<Item = Arc<Variable>>,
        unread: Vec<Remark>,
    ) -> Result<Self, Error> {
        let mut container = Self { attributes, variables: Vec::new(), unread, groups: Vec::new() };
        let (mut lengths, mut names) = (HashMap::new(), HashSet::new());
        for variable in variables {
            if !names.insert(variable.name.clone()) {
                return Err(Error::Damaged(format!("it has two variables named {}", variable.name)));
            }
            limits::check_members(names.len())?;
            for Dimension { name, len } in &variable.dimensions {
                let known = *lengths.entry(name.clone()).or_insert(*len);
                if known != *len {
                    return Err(Error::Damaged(format!(
                        "its dimension {name} has two lengths, {known} and {len}"
                    )));
                }
            }
            match variable.excess() {
                Some(reason) => container.unread.push(Remark { reason, name: variable.name.clone() }),
                None => container.variables.push(variable),
            }
        }
        Ok(container)
    }

    pub fn variable(&self, name: &str) -> Option<&Arc<Variable>> {
        self.variables.iter().find(|variable| variable.name == name)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Dimension {
    pub name: String,
    pub len: usize,
}

/// How elements are stored.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Integer {
        bits: u8,
    },
    Float32,
    Float64,
    /// Text, or anything else that is no number.
    Other,
}

/// Stored numbers, in the narrower type that holds them exactly.
pub enum Numbers {
    Single(Vec<f32>),
    Double(Vec<f64>),
}

/// The stored elements of a variable.
pub trait Array: Send + Sync {
    /// A box of them, with the last dimension fastest.
    fn numbers(&self, ranges: &[Range<usize>]) -> Result<Numbers, Error>;
    fn strings(&self) -> Result<Vec<String>, Error> {
        Ok(Vec::new())
    }
    /// The shape of the pieces that can only be decoded whole.
    fn chunk_shape(&self) -> Result<Option<Vec<usize>>, Error> {
        Ok(None)
    }
    /// A box of them will soon be read, so what lies on a host may set out.
    fn foresee(&self, _ranges: &[Range<usize>]) {}
    /// What elements that were never written hold, where that marks them as missing.
    fn implicit_fill(&self) -> Option<f64> {
        None
    }
}

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub dimensions: Vec<Dimension>,
    pub attributes: Attributes,
    pub kind: Kind,
    packing: Packing,
    array: Arc<dyn Array>,
    /// Of its values, unique in the process.
    id: u64,
}

impl Variable {
    pub fn new(
        name: String,
        dimensions: Vec<Dimension>,
        attributes: Attributes,
        kind: Kind,
        array: impl Array + 'static,
    ) -> Arc<Self> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let packing = Packing::new(&attributes, kind, array.implicit_fill());
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        Arc::new(Self { name, dimensions, attributes, kind, packing, array: Arc::new(array), id })
    }

    pub fn is_numeric(&self) -> bool {
        self.kind != Kind::Other
    }

    /// The GrADS Data Server has them only at the end of the long name, in brackets.
    pub fn units(&self) -> &str {
        let bracketed = || Some(self.attributes.text("long_name").strip_suffix(']')?.rsplit_once('[')?.1);
        self.attributes.first_text(&["units"]).or_else(bracketed).unwrap_or("")
    }

    pub fn standard_name(&self) -> &str {
        self.attributes.text("standard_name")
    }

    pub fn axis_of(&self, dimension: &str) -> Option<usize> {
        self.dimensions.iter().position(|own| own.name == dimension)
    }

    /// All values of a coordinate, NaN where missing. A `float` counts as the decimal it was written
    /// from, so that 0.1 is on the grid. Stated valid ranges, often stale on coordinates, do not apply.
    pub fn coordinates(&self) -> Result<Vec<f64>, Error> {
        let stored = match self.numbers(&self.whole(MAX_COORDINATES)?)? {
            Numbers::Single(values) => values.into_iter().map(attributes::decimal).collect(),
            Numbers::Double(values) => values,
        };
        Ok(stored.into_iter().map(|value| self.packing.coordinate(value)).collect())
    }

    pub fn strings(&self) -> Result<Vec<String>, Error> {
        self.whole(MAX_COORDINATES)?;
        self.array.strings()
    }

    /// All its numbers as they are stored.
    pub fn stored(&self) -> Result<Vec<f32>, Error> {
        Ok(match self.numbers(&self.whole(MAX_POINTS)?)? {
            Numbers::Single(values) => values,
            Numbers::Double(values) => values.into_iter().map(|value| value as f32).collect(),
        })
    }

    /// A box of values that is no horizontal plane. Large chunks are kept for the next read.
    pub fn part(&self, ranges: &[Range<usize>]) -> Result<Plane, Error> {
        const WORTH_KEEPING: usize = 1 << 16;
        self.check_size(ranges, MAX_POINTS)?;
        self.check_inside(ranges)?;
        let values = match self.chunk_shape()? {
            Some(shape) => {
                chunks::values(self, &shape, ranges, element_count(shape.iter().copied()) > WORTH_KEEPING)
            }
            None => self.values(ranges),
        };
        Ok(Plane { values: values?, step: self.packing.step() })
    }

    /// For some of a radar's `values`: where the file has only one way to be missing, that is no echo.
    pub fn mark_no_echo(&self, values: &mut [f32]) {
        if self.packing.has_no_echo_code() {
            return;
        }
        // Converters leave the flags of MRMS as plain values.
        if values.contains(&mrms::NO_ECHO) && is_in_dbz(self.units()) {
            return mrms::mark_flags(values);
        }
        values.iter_mut().for_each(|value| *value = if value.is_nan() { Plane::NO_ECHO } else { *value });
    }

    /// A box of values: masked, then scaled.
    fn values(&self, ranges: &[Range<usize>]) -> Result<Vec<f32>, Error> {
        Ok(self.packing.unpack(self.numbers(ranges)?))
    }

    fn numbers(&self, ranges: &[Range<usize>]) -> Result<Numbers, Error> {
        self.check_inside(ranges)?;
        self.array.numbers(ranges)
    }

    fn foresee(&self, ranges: &[Range<usize>]) {
        if self.check_inside(ranges).is_ok() {
            self.array.foresee(ranges);
        }
    }

    fn check_inside(&self, ranges: &[Range<usize>]) -> Result<(), Error> {
        if !self.is_numeric()
            || ranges.iter().zip(&self.dimensions).any(|(range, own)| range.is_empty() || range.end > own.len)
        {
            return Err(Error::Unsupported(format!("{} lacks the numbers that are needed of it", self.name)));
        }
        Ok(())
    }

    /// The ranges of all elements, if they are no more than `limit`.
    fn whole(&self, limit: usize) -> Result<Vec<Range<usize>>, Error> {
        let ranges: Vec<_> = self.dimensions.iter().map(|dimension| 0..dimension.len).collect();
        self.check_size(&ranges, limit)?;
        self.chunk_shape().map(|_| ranges)
    }

    fn check_size(&self, ranges: &[Range<usize>], limit: usize) -> Result<(), Error> {
        if element_count(ranges.iter().map(Range::len)) > limit {
            let name = &self.name;
            return Err(Error::Unsupported(format!("{name} has over {limit} points, which is the limit")));
        }
        Ok(())
    }
}

pub fn element_count(lengths: impl IntoIterator<Item = usize>) -> usize {
    lengths.into_iter().fold(1, usize::saturating_mul)
}
