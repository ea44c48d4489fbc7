//! An index as a pack holds it: its JSON and its places, compressed, since no host compresses a range.

use crate::{Kind, from_json, places::Places, untrusted::check_count, zlib};

const MAGIC: [u8; 4] = *b"SKYI";

/// The JSON and its places; `None` if `bytes` are no record.
pub(crate) fn decode(bytes: &[u8]) -> Result<Option<(Vec<u8>, Places)>, String> {
    let Some(rest) = bytes.strip_prefix(&MAGIC) else { return Ok(None) };
    let ([json_length, places_length], stream) = match rest.split_first_chunk::<8>() {
        Some((lengths, stream)) => ([0, 1].map(|at| u32::from_le_bytes(lengths.as_chunks().0[at])), stream),
        None => return Err("an index in it is cut off".into()),
    };
    check_count(json_length.max(places_length).into(), "bytes", Kind::Index.max_bytes())?;
    let mut json = zlib::inflate(stream, (json_length + places_length) as usize)
        .ok_or("an index in it does not unpack, so its checksum is wrong")?;
    let places = from_json(&json[json_length as usize..])?;
    json.truncate(json_length as usize);
    Ok(Some((json, places)))
}

#[cfg(feature = "write")]
pub(crate) fn encode(json: &[u8], places: &Places) -> Vec<u8> {
    let places = crate::to_json(places);
    let lengths = [json.len(), places.len()].map(|length| (length as u32).to_le_bytes());
    [&MAGIC, lengths.as_flattened(), &zlib::deflate(&[json, places.as_bytes()].concat())].concat()
}
