//! Zarr's compressors, stopped at the size of their chunk. Those of `zarrs` unpack whatever a
//! stream holds, or reserve whatever it claims.

use std::{
    any::Any,
    borrow::Cow,
    sync::{Arc, Once},
};

use flate2::bufread::{MultiGzDecoder, ZlibDecoder};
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
    plugin::{ExtensionName, ZarrVersion},
};

use super::MAX_CHUNK_BYTES;
use crate::container::{
    chunks::{too_long, unpack_within},
    limits::MAX_HEADER_BYTES,
};

/// All four describe themselves in their streams, so reading needs no configuration.
#[derive(Clone, Copy, Debug)]
enum Compressor {
    Blosc,
    Gzip,
    Zlib,
    Zstd,
}

/// Puts them in the place of the library's own.
pub fn register() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        for own in [Compressor::Blosc, Compressor::Gzip, Compressor::Zlib, Compressor::Zstd] {
            let is_named = move |name: &str| name.trim_start_matches("numcodecs.") == own.id();
            let codec = move || Ok(Codec::BytesToBytes(Arc::new(own)));
            register_codec_v2(CodecRuntimePluginV2::new(is_named, move |_| codec()));
            register_codec_v3(CodecRuntimePluginV3::new(is_named, move |_| codec()));
        }
    });
}

impl Compressor {
    fn id(self) -> &'static str {
        match self {
            Self::Blosc => "blosc",
            Self::Gzip => "gzip",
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
