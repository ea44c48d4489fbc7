//! The metadata of an array or a group, as xarray, zarr-python and netCDF-C (NCZarr) write it.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::Value;
use zarrs::array::ArrayMetadata;

use super::store::{Object, Store, inside};
use crate::{
    Error,
    container::{Attribute, Attributes},
};

#[derive(Default)]
pub struct Node {
    /// Within the store.
    pub path: String,
    metadata: Object,
    attributes: Object,
}

impl Node {
    pub fn read(store: &dyn Store, path: String) -> Result<Option<Self>, Error> {
        let json = |file| store.json(&inside(&path, file));
        if let Some(mut metadata) = json("zarr.json")? {
            let attributes = metadata.remove("attributes").and_then(|own| own.as_object().cloned());
            return Ok(Some(Self { path, metadata, attributes: attributes.unwrap_or_default() }));
        }
        let (metadata, attributes) = (json(".zarray")?.or(json(".zgroup")?), json(".zattrs")?);
        Ok(metadata.map(|metadata| Self { path, metadata, attributes: attributes.unwrap_or_default() }))
    }

    pub fn name(&self) -> &str {
        self.path.rsplit_once('/').map_or(&self.path, |(_, name)| name)
    }

    /// `None` for a group.
    pub fn rank(&self) -> Option<usize> {
        Some(self.metadata.get("shape")?.as_array().map_or(0, Vec::len))
    }

    /// Whether its files each hold several chunks.
    pub fn has_shards(&self) -> bool {
        let at = |key, pointer| self.metadata.get(key)?.pointer(pointer);
        let outer = at("chunk_grid", "/configuration/chunk_shape");
        let codecs = self.metadata.get("codecs").and_then(Value::as_array).into_iter().flatten();
        codecs
            .filter_map(|codec| codec.pointer("/configuration/chunk_shape"))
            .any(|inner| Some(inner) != outer)
    }

    /// NCZarr's are paths.
    pub fn dimension_names(&self) -> Vec<String> {
        let of_nczarr = (self.attributes.iter().chain(&self.metadata))
            .filter(|(key, _)| key.eq_ignore_ascii_case("_nczarr_array"))
            .map(|(_, own)| own.get("dimension_references").or(own.get("dimrefs")));
        let lists = [self.metadata.get("dimension_names"), self.attributes.get("_ARRAY_DIMENSIONS")];
        let mut lists = lists.into_iter().chain(of_nczarr).flatten();
        let names: Vec<String> =
            lists.find_map(|names| serde_json::from_value(names.clone()).ok()).unwrap_or_default();
        names.iter().filter_map(|name| name.rsplit('/').next()).map(String::from).collect()
    }

    /// With what NetCDF would state in attributes: the unit of NumPy's times, and the fill value.
    ///
    /// Zarr's fill value is what chunks hold that were not written, and is 0 unless the writer chose
    /// another. xarray also keeps `_FillValue` there in version 2. So 0 marks missing values only in a
    /// field of integers, where `zero_is_chosen`. In version 3, a mask's 1 does not either.
    pub fn attributes(&self, zero_is_chosen: bool) -> Attributes {
        let mut attributes = convert(&self.attributes);
        // xarray keeps that of a float as the Base64 of a little-endian double.
        let encoded = BASE64_STANDARD.decode(attributes.text("_FillValue")).ok();
        let encoded = encoded.and_then(|bytes| bytes.try_into().ok()).map(f64::from_le_bytes);
        let marks_missing = |&fill: &f64| match self.dtype() {
            Some(dtype) if fill == 0.0 => {
                zero_is_chosen && self.rank() > Some(1) && dtype.contains(['i', 'u'])
            }
            Some(_) => true,
            None => fill != 0.0 && fill != 1.0,
        };
        let stated = encoded.or(attributes.number("_FillValue"));
        let fills: Vec<f64> = stated.into_iter().chain(self.fill().filter(marks_missing)).collect();
        if !fills.is_empty() {
            attributes.set("_FillValue", Attribute::Reals(fills));
        }
        if let Some(NumpyTime { is_date, unit }) = self.numpy_time() {
            let origin = if is_date { " since 1970-01-01" } else { "" };
            attributes.set("units", Attribute::Text(format!("{unit}{origin}")));
            // As xarray marks durations.
            attributes.0.extend((!is_date).then(|| ("dtype".into(), Attribute::Text("timedelta64".into()))));
        }
        attributes
    }

    /// Version 3 may give a float's bits.
    pub fn fill(&self) -> Option<f64> {
        let fill = self.metadata.get("fill_value")?;
        let Some(digits) = fill.as_str().and_then(|text| text.strip_prefix("0x")) else {
            return fill.as_f64();
        };
        match digits.len() {
            8 => Some(f32::from_bits(u32::from_str_radix(digits, 16).ok()?).into()),
            16 => Some(f64::from_bits(u64::from_str_radix(digits, 16).ok()?)),
            _ => None,
        }
    }

    /// Only version 2 has one.
    fn dtype(&self) -> Option<&str> {
        self.metadata.get("dtype")?.as_str()
    }

    fn numpy_time(&self) -> Option<NumpyTime> {
        let (is_date, count, unit) = if let Some(dtype) = self.dtype() {
            let (code, step) = dtype.strip_suffix(']')?.split_once("8[")?;
            let (count, unit) = step.split_at(step.find(|c: char| !c.is_ascii_digit())?);
            (code.ends_with('M'), count.parse().unwrap_or(1), unit)
        } else {
            let data_type = self.metadata.get("data_type")?;
            let (name, step) = (data_type.get("name")?.as_str()?, data_type.get("configuration")?);
            (name == "numpy.datetime64", step.get("scale_factor")?.as_u64()?, step.get("unit")?.as_str()?)
        };
        let unit = match unit {
            "Y" => "years",
            "M" => "months",
            "W" => "weeks",
            "D" => "days",
            "h" => "hours",
            "m" => "minutes",
            "s" => "seconds",
            "ms" => "milliseconds",
            "us" | "μs" => "microseconds",
            "ns" => "nanoseconds",
            _ => return None,
        };
        Some(NumpyTime { is_date, unit: if count == 1 { unit.into() } else { format!("{count} {unit}") } })
    }

    /// An array's metadata, in the terms that `zarrs` knows.
    pub fn for_zarrs(&self) -> serde_json::Result<ArrayMetadata> {
        let mut metadata = self.metadata.clone();
        metadata.retain(|key, _| !key.to_lowercase().starts_with("_nczarr"));
        if let Some((data_type, fill)) = self.plain_type() {
            let key = if self.dtype().is_some() { "dtype" } else { "data_type" };
            metadata.extend([(key.into(), data_type.into()), ("fill_value".into(), fill)]);
        }
        if self.dtype().is_some() {
            // The compressor means the same as a last filter, and only so is Blosc left to our codecs.
            let mut filters = metadata.get("filters").and_then(Value::as_array).cloned().unwrap_or_default();
            filters.extend(metadata.insert("compressor".into(), Value::Null).filter(|own| !own.is_null()));
            filters.retain(|filter| !only_rounds(filter));
            metadata.insert("filters".into(), if filters.is_empty() { Value::Null } else { filters.into() });
        }
        serde_json::from_value(metadata.into())
    }

    /// The type and the fill value as which to read the elements: times as integers, and strings of a
    /// fixed width as raw bytes.
    fn plain_type(&self) -> Option<(String, Value)> {
        let fill = self.metadata.get("fill_value").cloned().unwrap_or_default();
        let time_fill = || if fill == "NaT" { i64::MIN.into() } else { fill.clone() };
        let blank = |bytes: u16| Value::from(vec![0; bytes.into()]);
        let Some(dtype) = self.dtype() else {
            if self.numpy_time().is_some() {
                return Some(("int64".into(), time_fill()));
            }
            let bytes = self.metadata.get("data_type")?.pointer("/configuration/length_bytes")?;
            let bytes = u16::try_from(bytes.as_u64()?).ok()?;
            return Some((format!("r{}", 8 * u32::from(bytes)), blank(bytes)));
        };
        let (order, code) = dtype.split_at_checked(1)?;
        if self.numpy_time().is_some() {
            return Some((format!("{order}i8"), time_fill()));
        }
        // NCZarr gives single bytes an order.
        if matches!(code, "i1" | "u1") {
            return Some((format!("|{code}"), fill));
        }
        let width =
            |letter, bytes_each| code.strip_prefix(letter)?.parse::<u16>().ok()?.checked_mul(bytes_each);
        width('S', 1).or(width('U', 4)).map(|bytes| (format!("|V{bytes}"), blank(bytes)))
    }
}

/// NumPy's `datetime64` or `timedelta64`.
struct NumpyTime {
    is_date: bool,
    unit: String,
}

/// Whether a filter leaves nothing to undo.
fn only_rounds(filter: &Value) -> bool {
    filter["id"] == "bitround" || filter["id"] == "quantize" && super::codecs::keeps_type(filter)
}

fn convert(object: &Object) -> Attributes {
    let convert = |value: &Value| {
        let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        if let Some(flag) = value.as_bool() {
            return Some(Attribute::Text(flag.to_string()));
        }
        if let Some(words) = items.iter().map(Value::as_str).collect::<Option<Vec<_>>>() {
            return Some(Attribute::Text(words.join(" ")));
        }
        let numbers = items.iter().map(Value::as_f64).collect::<Option<_>>()?;
        Some(if items.iter().any(Value::is_f64) {
            Attribute::Reals(numbers)
        } else {
            Attribute::Integers(numbers)
        })
    };
    Attributes(object.iter().filter_map(|(name, value)| Some((name.clone(), convert(value)?))).collect())
}
