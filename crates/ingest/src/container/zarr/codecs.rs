//! Zarr's compressors, stopped at the size of their chunk. Those of `zarrs` unpack whatever a
//! stream holds, or reserve whatever it claims. It also lacks LZ4 and the delta filter.

use std::{
    any::Any,
    borrow::Cow,
    sync::{Arc, Once},
};

use bzip2::bufread::MultiBzDecoder;
use flate2::bufread::{MultiGzDecoder, ZlibDecoder};
use serde_json::Value;
use zarrs::{
    array::{
        ArrayBytesRaw, BytesRepresentation, BytesToBytesCodecTraits, Codec, CodecError, CodecMetadataOptions,
        CodecOptions, CodecTraits, RecommendedConcurrency,
        codec::{
            api::{
                CodecRuntimePluginV2, CodecRuntimePluginV3, PartialDecoderCapability,
                PartialEncoderCapability, register_codec_v2, register_codec_v3,
            },
            blosc_decompress_bytes, blosc_validate,
        },
    },
    metadata::Configuration,
    plugin::{ExtensionName, PluginCreateError, ZarrVersion},
};

use super::{MAX_CHUNK_BYTES, delta::Delta};
use crate::container::{
    chunks::{too_long, unpack_within},
    limits::MAX_HEADER_BYTES,
};

/// But for the delta filter, they describe themselves in their streams.
#[derive(Clone, Copy, Debug)]
enum Compressor {
    Blosc,
    Bzip2,
    Delta(Delta),
    Gzip,
    Lz4,
    Zlib,
    Zstd,
}

/// Puts them in the place of the library's own.
pub fn register() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        use Compressor::{Blosc, Bzip2, Gzip, Lz4, Zlib, Zstd};
        for own in [Blosc, Bzip2, Gzip, Lz4, Zlib, Zstd] {
            let is_named = move |name: &str| name.trim_start_matches("numcodecs.") == own.id();
            let codec = move || Ok(Codec::BytesToBytes(Arc::new(own)));
            register_codec_v2(CodecRuntimePluginV2::new(is_named, move |_| codec()));
            register_codec_v3(CodecRuntimePluginV3::new(is_named, move |_| codec()));
        }
        let is_delta = |name: &str| name.trim_start_matches("numcodecs.") == "delta";
        register_codec_v2(CodecRuntimePluginV2::new(is_delta, |own| delta(Some(own.configuration()))));
        register_codec_v3(CodecRuntimePluginV3::new(is_delta, |own| delta(own.configuration())));
    });
}

fn delta(configuration: Option<&Configuration>) -> Result<Codec, PluginCreateError> {
    let delta = serde_json::to_value(configuration).ok().as_ref().and_then(Delta::new);
    let delta = delta.ok_or("the delta filter on big-endian numbers, or with a change of type")?;
    Ok(Codec::BytesToBytes(Arc::new(Compressor::Delta(delta))))
}

/// Whether a filter of numcodecs stores elements in the type that they have.
pub fn keeps_type(configuration: &Value) -> bool {
    configuration["astype"].is_null() || configuration["astype"] == configuration["dtype"]
}

impl Compressor {
    fn id(self) -> &'static str {
        match self {
            Self::Blosc => "blosc",
            Self::Bzip2 => "bz2",
            Self::Delta(_) => "delta",
            Self::Gzip => "gzip",
            Self::Lz4 => "lz4",
            Self::Zlib => "zlib",
            Self::Zstd => "zstd",
        }
    }
}

impl BytesToBytesCodecTraits for Compressor {
    fn decode<'a>(
        &self,
        packed: ArrayBytesRaw<'a>,
        unpacked: &BytesRepresentation,
        _: &CodecOptions,
    ) -> Result<ArrayBytesRaw<'a>, CodecError> {
        // Only text has no size, and only labels are text.
        let limit =
            unpacked.size().map_or(MAX_HEADER_BYTES, |size| size.min(MAX_CHUNK_BYTES as u64) as usize);
        Ok(Cow::Owned(match self {
            Self::Blosc => match blosc_validate(&packed).ok_or("a chunk is no Blosc stream")? {
                len if len > limit => return Err(too_long(limit).into()),
                len => blosc_decompress_bytes(&packed, len, 1).map_err(|error| error.to_string())?,
            },
            Self::Gzip => unpack_within(MultiGzDecoder::new(&*packed), limit)?,
            Self::Bzip2 => unpack_within(MultiBzDecoder::new(&*packed), limit)?,
            Self::Delta(delta) => delta.undo(packed.into_owned()),
            Self::Lz4 => match lz4_flex::block::uncompressed_size(&packed)
                .map_err(|error| error.to_string())?
            {
                (len, _) if len > limit => return Err(too_long(limit).into()),
                (len, block) => lz4_flex::block::decompress(block, len).map_err(|error| error.to_string())?,
            },
            Self::Zlib => unpack_within(ZlibDecoder::new(&*packed), limit)?,
            Self::Zstd => zstd::bulk::decompress(&packed, limit)
                .map_err(|error| format!("a chunk does not unpack to its size of {limit} bytes: {error}"))?,
        }))
    }

    fn encoded_representation(&self, unpacked: &BytesRepresentation) -> BytesRepresentation {
        let bounded = |size: u64| BytesRepresentation::BoundedSize(size.saturating_add(size / 8 + 1024));
        unpacked.size().map_or(BytesRepresentation::UnboundedSize, bounded)
    }

    fn encode<'a>(&self, _: ArrayBytesRaw<'a>, _: &CodecOptions) -> Result<ArrayBytesRaw<'a>, CodecError> {
        Err("Zarr is only read".into())
    }

    fn recommended_concurrency(&self, _: &BytesRepresentation) -> Result<RecommendedConcurrency, CodecError> {
        Ok(RecommendedConcurrency::new_maximum(1))
    }

    fn into_dyn(self: Arc<Self>) -> Arc<dyn BytesToBytesCodecTraits> {
        self
    }
}

impl CodecTraits for Compressor {
    fn as_any(&self) -> &dyn Any {
        self
    }

    fn configuration(&self, _: ZarrVersion, _: &CodecMetadataOptions) -> Option<Configuration> {
        Some(Configuration::default())
    }

    fn partial_decoder_capability(&self) -> PartialDecoderCapability {
        PartialDecoderCapability { partial_read: false, partial_decode: false }
    }

    fn partial_encoder_capability(&self) -> PartialEncoderCapability {
        PartialEncoderCapability { partial_encode: false }
    }
}

impl ExtensionName for Compressor {
    fn name(&self, _: ZarrVersion) -> Option<Cow<'static, str>> {
        Some(self.id().into())
    }
}
