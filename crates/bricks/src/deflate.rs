//! Raw deflate streams (RFC 1951). libdeflate is twice as fast as `miniz_oxide`, but in C.

/// `None` if it is damaged, or gives more than `most` bytes.
#[cfg(target_arch = "wasm32")]
pub(crate) fn inflate(stream: &[u8], most: usize) -> Option<Vec<u8>> {
    miniz_oxide::inflate::decompress_to_vec_with_limit(stream, most).ok()
}

#[cfg(not(target_arch = "wasm32"))]
pub(crate) fn inflate(stream: &[u8], most: usize) -> Option<Vec<u8>> {
    let mut bytes = vec![0; most];
    let len = libdeflater::Decompressor::new().deflate_decompress(stream, &mut bytes).ok()?;
    bytes.truncate(len);
    Some(bytes)
}

#[cfg(all(feature = "write", target_arch = "wasm32"))]
pub(crate) fn deflate(bytes: &[u8]) -> Vec<u8> {
    miniz_oxide::deflate::compress_to_vec(bytes, 1)
}

#[cfg(all(feature = "write", not(target_arch = "wasm32")))]
pub(crate) fn deflate(bytes: &[u8]) -> Vec<u8> {
    let level = libdeflater::CompressionLvl::new(1).expect("1 is a level");
    let mut compressor = libdeflater::Compressor::new(level);
    let mut stream = vec![0; compressor.deflate_compress_bound(bytes.len())];
    let len = compressor.deflate_compress(bytes, &mut stream).expect("the bound is enough");
    stream.truncate(len);
    stream
}
