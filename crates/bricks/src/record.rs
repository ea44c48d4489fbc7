//! An index as a pack holds it: its JSON and its places, compressed, since no host compresses a range.

use crate::{Kind, ObjectId, deflate::inflate, from_json, places::Places, untrusted::check_count};

const MAGIC: [u8; 4] = *b"SKYI";

/// The JSON and its places; `None` if `bytes` are no record.
pub(crate) fn decode(bytes: &[u8]) -> Result<Option<(Vec<u8>, Places)>, String> {
    let Some(rest) = bytes.strip_prefix(&MAGIC) else { return Ok(None) };
    let (header, stream) = rest.split_first_chunk::<20>().ok_or("it is cut off")?;
    let [json_length, places_length] = [0, 1].map(|at| u32::from_le_bytes(header.as_chunks().0[at]));
    check_count(json_length.max(places_length).into(), "bytes", Kind::Index.max_bytes())?;
    let [split, length] = [json_length, json_length + places_length].map(|length| length as usize);
    let is_sound = |both: &Vec<u8>| both.len() == length && ObjectId::of(&both[split..]).0 == header[8..];
    let mut json = inflate(stream, length).filter(is_sound).ok_or("its checksum is wrong")?;
    let places = from_json(&json.split_off(split))?;
    Ok(Some((json, places)))
}

#[cfg(feature = "write")]
pub(crate) fn encode(json: &[u8], places: &Places) -> Vec<u8> {
    let places = crate::to_json(places).into_bytes();
    let lengths = [json.len(), places.len()].map(|length| (length as u32).to_le_bytes());
    let stream = crate::deflate::deflate(&[json, &places].concat());
    [&MAGIC, lengths.as_flattened(), &ObjectId::of(&places).0, &stream].concat()
}
