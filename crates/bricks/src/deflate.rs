//! Deflate (RFC 1951) with Huffman codes and runs only.
//!
//! The differences of a weather field are noise around zero, in which a search for repeats finds
//! only chance. The libraries search anyway, or go byte by byte: `miniz_oxide`, `zlib-rs` and
//! libdeflate each took several times as long as this, for no smaller output. Any of them inflates it.

use std::{cmp::Reverse, collections::BinaryHeap};

/// Runs are found in whole words.
const WORD: usize = 8;
const MAX_RUN_WORDS: usize = 256 / WORD;
const END_OF_BLOCK: usize = 256;
const SYMBOLS: usize = 286;
/// Four codes then fit in the writer's accumulator.
const MAX_CODE_BITS: u8 = 14;
const LENGTH_CODE_ORDER: [usize; 19] = [16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15];
/// Enough for a block's header and for the writer's last store.
const BLOCK_SLACK: usize = 512;

/// Appends one stream to `output`. Each of `blocks`, none empty, gets its own codes.
pub fn deflate(blocks: &[&[u8]], output: &mut Vec<u8>) {
    let at = output.len();
    output.resize(at + blocks.iter().map(|block| 2 * block.len() + BLOCK_SLACK).sum::<usize>(), 0);
    let mut writer = BitWriter { bytes: output, at, pending: 0, count: 0 };
    for (index, block) in blocks.iter().enumerate() {
        writer = write_block(writer, block, index + 1 == blocks.len());
    }
    let end = writer.at + usize::from(writer.count > 0);
    output.truncate(end);
}

/// Bytes as they are, followed by some words that repeat the last of them.
struct Stretch<'a> {
    literals: &'a [u8],
    run_words: usize,
}

fn stretches(block: &[u8]) -> Vec<Stretch<'_>> {
    let words = block.as_chunks::<WORD>().0;
    let repeats = |at: usize| words[at] == [words[at - 1][WORD - 1]; WORD];
    let (mut stretches, mut start) = (Vec::new(), 0);
    while let Some(first) = (start.max(1)..words.len()).find(|&at| repeats(at)) {
        let run_words = (first..words.len()).take(MAX_RUN_WORDS).take_while(|&at| repeats(at)).count();
        stretches.push(Stretch { literals: &block[start * WORD..first * WORD], run_words });
        start = first + run_words;
    }
    stretches.push(Stretch { literals: &block[start * WORD..], run_words: 0 });
    stretches
}

/// The symbol that ends a stretch, and its extra bits.
fn closing_symbol(run_words: usize) -> (usize, Code) {
    let Some(length) = (run_words * WORD).checked_sub(3) else { return (END_OF_BLOCK, Code::default()) };
    let extra = length.ilog2() as usize - 2;
    // One more bit, a zero, is the code for a distance of one.
    (257 + 4 * extra + (length >> extra), Code::new(length % (1 << extra), extra + 1))
}

fn write_block<'a>(mut writer: BitWriter<'a>, block: &[u8], is_last: bool) -> BitWriter<'a> {
    let stretches = stretches(block);
    // Several tables, since counting one value again and again would stall on a single one.
    let mut tables = [[0_u32; SYMBOLS]; 4];
    for stretch in &stretches {
        let (fours, rest) = stretch.literals.as_chunks::<4>();
        for four in fours {
            (0..4).for_each(|lane| tables[lane][usize::from(four[lane])] += 1);
        }
        rest.iter().for_each(|&byte| tables[0][usize::from(byte)] += 1);
        tables[0][closing_symbol(stretch.run_words).0] += 1;
    }
    let counts = std::array::from_fn(|symbol| tables.iter().map(|table| table[symbol]).sum());
    let codes: [Code; SYMBOLS] = huffman_codes(counts, MAX_CODE_BITS);
    write_header(&mut writer, &codes, is_last);

    for stretch in &stretches {
        let (fours, rest) = stretch.literals.as_chunks::<4>();
        for four in fours {
            writer.write(four.map(|byte| codes[usize::from(byte)]));
        }
        rest.iter().for_each(|&byte| writer.write([codes[usize::from(byte)]]));
        let (symbol, extra) = closing_symbol(stretch.run_words);
        writer.write([codes[symbol], extra]);
    }
    writer
}

fn write_header(writer: &mut BitWriter, codes: &[Code], is_last: bool) {
    // Two distance codes of one bit, because some inflaters refuse a single one.
    let lengths = || codes.iter().map(|code| usize::from(code.length)).chain([1, 1]);
    let mut counts = [0; LENGTH_CODE_ORDER.len()];
    lengths().for_each(|length| counts[length] += 1);
    let length_codes = huffman_codes(counts, 7);
    let sizes = [(SYMBOLS - 257, 5), (2 - 1, 5), (LENGTH_CODE_ORDER.len() - 4, 4)];
    writer.write([Code::new(is_last.into(), 1), Code::new(0b10, 2)]);
    writer.write(sizes.map(|(bits, length)| Code::new(bits, length)));
    LENGTH_CODE_ORDER
        .iter()
        .for_each(|&symbol| writer.write([Code::new(length_codes[symbol].length.into(), 3)]));
    lengths().for_each(|length| writer.write([length_codes[length]]));
}

/// Bits in the order in which they are written, the first lowest.
#[derive(Clone, Copy, Default)]
struct Code {
    bits: u16,
    length: u8,
}

impl Code {
    fn new(bits: usize, length: usize) -> Self {
        Self { bits: bits as u16, length: length as u8 }
    }
}

/// Canonical codes for the symbols that occur, which must be at least two.
fn huffman_codes<const N: usize>(counts: [u32; N], max_bits: u8) -> [Code; N] {
    // Counting the rarest symbols as more frequent makes the tree shallower.
    let mut least = counts.iter().sum::<u32>() >> max_bits;
    let lengths = loop {
        let lengths = code_lengths(counts.map(|count| if count == 0 { 0 } else { count.max(least) }));
        if lengths.iter().all(|&length| length <= max_bits) {
            break lengths;
        }
        least = 2 * least + 1;
    };
    let mut next = [0_u16; 17];
    lengths.iter().filter(|&&length| length > 0).for_each(|&length| next[usize::from(length) + 1] += 1);
    (1..=usize::from(max_bits)).for_each(|length| next[length] = (next[length] + next[length - 1]) << 1);
    lengths.map(|length| {
        let code = &mut next[usize::from(length)];
        *code += 1;
        Code { bits: (*code - 1).reverse_bits().unbounded_shr(16 - u32::from(length)), length }
    })
}

fn code_lengths<const N: usize>(counts: [u32; N]) -> [u8; N] {
    let mut heap: BinaryHeap<_> =
        (0..N).filter(|&node| counts[node] > 0).map(|node| Reverse((counts[node], node))).collect();
    let mut parents = vec![None; N];
    while let (Some(Reverse(a)), Some(Reverse(b))) = (heap.pop(), heap.pop()) {
        let parent = parents.len();
        (parents[a.1], parents[b.1]) = (Some(parent), Some(parent));
        parents.push(None);
        heap.push(Reverse((a.0 + b.0, parent)));
    }
    let mut depths = vec![0; parents.len()];
    for (node, parent) in parents.iter().enumerate().rev() {
        depths[node] = parent.map_or(0, |parent| depths[parent] + 1);
    }
    std::array::from_fn(|symbol| depths[symbol])
}

struct BitWriter<'a> {
    bytes: &'a mut [u8],
    at: usize,
    /// The `count` bits of the byte at `at`.
    pending: u64,
    count: u8,
}

impl BitWriter<'_> {
    /// At most 56 bits in all.
    fn write<const N: usize>(&mut self, codes: [Code; N]) {
        for code in codes {
            self.pending |= u64::from(code.bits) << self.count;
            self.count += code.length;
        }
        self.bytes[self.at..][..8].copy_from_slice(&self.pending.to_le_bytes());
        self.at += usize::from(self.count / 8);
        self.pending >>= self.count / 8 * 8;
        self.count %= 8;
    }
}
