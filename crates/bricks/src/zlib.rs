//! Streams of RFC 1950. libdeflate is twice as fast as `miniz_oxide`, but in C.

/// `None` unless it gives just `len` bytes.
#[cfg(target_arch = "wasm32")]
pub(crate) fn inflate(stream: &[u8], len: usize) -> Option<Vec<u8>> {
    let bytes = miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(stream, len).ok()?;
    (bytes.len() == len).then_some(bytes)
}

#[cfg(not(target_arch = "wasm32"))]
pub(crate) fn inflate(stream: &[u8], len: usize) -> Option<Vec<u8>> {
    let mut bytes = vec![0; len];
    (libdeflater::Decompressor::new().zlib_decompress(stream, &mut bytes).ok()? == len).then_some(bytes)
}

#[cfg(all(feature = "write", target_arch = "wasm32"))]
pub(crate) fn deflate(bytes: &[u8]) -> Vec<u8> {
    miniz_oxide::deflate::compress_to_vec_zlib(bytes, 1)
}

#[cfg(all(feature = "write", not(target_arch = "wasm32")))]
pub(crate) fn deflate(bytes: &[u8]) -> Vec<u8> {
    let level = libdeflater::CompressionLvl::new(1).expect("1 is a level");
    let mut compressor = libdeflater::Compressor::new(level);
    let mut stream = vec![0; compressor.zlib_compress_bound(bytes.len())];
    let len = compressor.zlib_compress(bytes, &mut stream).expect("the bound is enough");
    stream.truncate(len);
    stream
}
