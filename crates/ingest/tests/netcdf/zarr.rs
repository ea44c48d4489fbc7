//! Zarr stores that are damaged or hostile, and each compressor.

use std::{fs, io::Read};

use tempfile::TempDir;

use super::{
    containers::gzip,
    limits::{assert_says, refusal_to_read},
    *,
};

/// A copy of a fixture, to damage.
struct Store(TempDir);

impl Store {
    fn of(name: &str) -> Self {
        fn copy(from: &Path, to: &Path) {
            if from.is_file() {
                fs::copy(from, to).unwrap();
                return;
            }
            fs::create_dir(to).unwrap();
            for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
                copy(&entry.path(), &to.join(entry.file_name()));
            }
        }
        let store = Self(tempfile::tempdir().unwrap());
        copy(&path(name), &store.at(""));
        store
    }

    fn at(&self, key: &str) -> PathBuf {
        self.0.path().join("store").join(key)
    }

    /// Sets what `pointer` leads to in a file of metadata.
    fn set(&self, key: &str, pointer: &str, json: &str) {
        let mut metadata: serde_json::Value =
            serde_json::from_slice(&fs::read(self.at(key)).unwrap()).unwrap();
        *metadata.pointer_mut(pointer).unwrap() = serde_json::from_str(json).unwrap();
        fs::write(self.at(key), metadata.to_string()).unwrap();
    }

    fn open(&self) -> Source {
        skybrick_ingest::open(&self.at("")).unwrap()
    }

    fn refusal(&self) -> String {
        skybrick_ingest::open(&self.at("")).err().expect("a refusal").to_string()
    }
}

fn zlib(bytes: &[u8]) -> Vec<u8> {
    let mut packed = Vec::new();
    flate2::read::ZlibEncoder::new(bytes, Default::default()).read_to_end(&mut packed).unwrap();
    packed
}

fn zstandard(bytes: &[u8]) -> Vec<u8> {
    zstd::bulk::compress(bytes, 1).unwrap()
}

fn blosc(bytes: &[u8]) -> Vec<u8> {
    use zarrs::array::codec::{BloscCompressor, BloscShuffleMode, blosc_compress_bytes};
    let level = 5u8.try_into().unwrap();
    blosc_compress_bytes(bytes, level, BloscShuffleMode::Shuffle, 2, BloscCompressor::LZ4, 0, 1).unwrap()
}

#[test]
fn each_compressor_unpacks_a_chunk_and_no_more() {
    let sevens = [7i16; 72].map(i16::to_le_bytes).concat();
    for (id, pack) in
        [("gzip", gzip as fn(&[u8]) -> Vec<u8>), ("zlib", zlib), ("zstd", zstandard), ("blosc", blosc)]
    {
        let store = Store::of("v2.zarr");
        store.set("packed/.zarray", "/compressor", &format!(r#"{{"id": "{id}"}}"#));
        fs::write(store.at("packed/0.0.0.0"), pack(&sevens)).unwrap();
        assert_eq!(stacks(&store.open(), "packed")[1].planes(2..3).unwrap()[0].values, [100.07; 12], "{id}");

        fs::write(store.at("packed/0.0.0.0"), pack(&vec![0; 1 << 20])).unwrap();
        assert_says(refusal_to_read(&store.open(), "packed"), "a chunk does not unpack to its size");
    }
}

#[test]
fn a_shard_cannot_claim_more_than_it_holds() {
    let store = Store::of("v3.zarr");
    // Without its checksum, the index ends the shard: an offset and a length for each of 8 chunks.
    let bytes = r#"[{"name": "bytes", "configuration": {"endian": "little"}}]"#;
    store.set("t/zarr.json", "/codecs/0/configuration/index_codecs", bytes);
    for (len, words) in [(1u64 << 40, "claims 1099511627776 bytes"), (1 << 28, "cut off")] {
        fs::write(store.at("t/c/0/0/0/0"), [0, len].map(u64::to_le_bytes).concat().repeat(8)).unwrap();
        assert_says(refusal_to_read(&store.open(), "t"), words);
    }
}

#[test]
fn vast_shapes_are_refused() {
    for (name, key, pointer, json, words) in [
        ("v2.zarr", "t/.zarray", "/chunks", "[1, 1000, 1000, 1000]", "chunks of over 320 MiB"),
        (
            "v3.zarr",
            "t/zarr.json",
            "/chunk_grid/configuration/chunk_shape",
            "[2000, 4000, 4000, 4]",
            "shards of over",
        ),
    ] {
        let store = Store::of(name);
        store.set(key, pointer, json);
        assert_says(&store.open().skipped[0].reason, words);
    }
    let store = Store::of("v2.zarr");
    store.set("t/.zattrs", "/_ARRAY_DIMENSIONS", r#"["a", "b", "c", "d"]"#);
    store.set("t/.zarray", "/shape", "[1000, 1000, 1000, 1000]");
    assert_says(store.refusal(), "the limit is 16384 for each byte");
    store.set("t/.zarray", "/shape", "[1, 1, 1, 18446744073709551615]");
    assert_says(&store.open().skipped[0].reason, "the dimension d is longer than");
}

#[test]
fn metadata_has_limits_of_size_and_depth() {
    let store = Store::of("v2.zarr");
    fs::write(store.at(".zattrs"), format!(r#"{{"a": {}"#, "[".repeat(1 << 20))).unwrap();
    assert_says(store.refusal(), ".zattrs is damaged: recursion limit");
    fs::File::create(store.at(".zattrs")).unwrap().set_len(17 << 20).unwrap();
    assert_says(store.refusal(), ".zattrs has over 16 MiB");
}

#[test]
fn bare_numbers_are_read_and_text_is_kept() {
    let store = Store::of("v2.zarr");
    fs::write(store.at(".zattrs"), r#"{"a": [NaN, -Infinity], "title": "\"NaN\\", "b": Infinity}"#).unwrap();
    assert_eq!(store.open().title.as_deref(), Some(r#""NaN\"#));
}

#[cfg(unix)]
#[test]
fn links_may_not_leave_the_store() {
    let moved = |key: &str, to: &str| {
        let store = Store::of("v2.zarr");
        fs::rename(store.at(key), store.at(to)).unwrap();
        std::os::unix::fs::symlink(store.at(to), store.at(key)).unwrap();
        store
    };
    assert_says(moved("t", "../t").refusal(), "is a link out of the store");
    assert_says(moved("t/.zattrs", "../attributes").refusal(), "t/.zattrs is a link out of the store");
    assert_says(refusal_to_read(&moved("t/0.0.0.0", "../chunk").open(), "t"), "is a link out of the store");

    let store = moved("t/0.0.0.0", "chunk");
    assert_eq!(verify(&fields([store.open()], "t"), "linked"), [71, 1]);
    fs::remove_file(store.at("chunk")).unwrap();
    assert_says(refusal_to_read(&store.open(), "t"), "t/0.0.0.0 is a link to nothing");
}

#[test]
fn each_layout_codec_and_type_gives_the_same_field() {
    for (name, variables) in [
        ("codecs2.zarr", "fortran nested lz4 bz2 delta rounded scaled shuffled big_endian"),
        ("codecs3.zarr", "transposed checked dotted old_keys index_first lz4 delta big_endian"),
    ] {
        for variable in variables.split(' ') {
            assert_right(name, variable, 36);
        }
        assert_eq!(first_values(name, "half"), "[0.5, -2.0, 0.5]");
        assert_eq!(first_values(name, "mask"), "[1.0, 0.0, 1.0]");
        assert_skipped(name, "lzma", &["not read", "lzma"]);
    }
}

#[test]
fn the_one_group_of_a_store_inherits_its_coordinates() {
    assert_right("tree.zarr", "t", 36);
}

#[test]
fn what_netcdf_c_writes_is_read() {
    assert_right("nczarr.zarr", "t", 36);
    assert_eq!(times::labels("nczarr.zarr"), ["- 03-01T06 None"]);
}

fn first_values(name: &str, variable: &str) -> String {
    format!("{:?}", &stacks(&open(name), variable)[0].planes(0..1).unwrap()[0].values[..3])
}

#[test]
fn the_default_fill_of_zero_is_a_value() {
    for name in ["zeros2.zarr", "zeros3.zarr"] {
        // It has the longitude 0.
        assert_right(name, "t", 36);
        for (variable, expected) in [
            ("floats", "[0.0, 7.0, 0.0]"),
            ("integers", "[0.0, 7.0, 0.0]"),
            ("unwritten", "[0.0, 0.0, 0.0]"),
            ("marked", "[NaN, 7.0, NaN]"),
            ("unwritten_marker", "[NaN, NaN, NaN]"),
        ] {
            assert_eq!(first_values(name, variable), expected, "{name}: {variable}");
        }
    }
}

#[test]
fn integers_that_xarray_packs_may_mark_gaps_with_zero() {
    assert_eq!(first_values("codecs2.zarr", "gaps"), "[NaN, 7.0, NaN]");
    assert_eq!(first_values("codecs3.zarr", "gaps"), "[NaN, 7.0, NaN]");
}

#[test]
fn a_store_is_advised_no_command_for_netcdf() {
    let store = Store::of("v2.zarr");
    store.set("level/.zattrs", "/units", r#""m""#);
    let reason = &store.open().skipped[0].reason;
    assert!(reason.ends_with("set its standard_name to altitude for the sea, or to height"), "{reason}");
}
