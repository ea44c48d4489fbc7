//! Bricks written from the text of `docs/reference/format.md` alone, bit by bit and with another deflater.

use std::io::Write;

use fastrand::Rng;
use flate2::{Compression, write::DeflateEncoder};
use skybrick_bricks::{BRICK_SHAPE, Brick, Stored};

/// Parts 1 to 6 before they are deflated, and the raw bits.
type Body = [Vec<u8>; 7];

fn deflated(bytes: &[u8]) -> Vec<u8> {
    let mut stream = DeflateEncoder::new(Vec::new(), Compression::fast());
    stream.write_all(bytes).unwrap();
    stream.finish().unwrap()
}

fn file(shape: [usize; 3], predictor: u8, [parts @ .., raw]: &Body) -> Vec<u8> {
    let mut bytes = [&b"SKY2"[..], &shape.map(|side| side as u8), &[predictor]].concat();
    for part in parts {
        let stream = if part.is_empty() { Vec::new() } else { deflated(part) };
        bytes.extend((stream.len() as u32).to_le_bytes());
        bytes.extend(stream);
    }
    [bytes, raw.clone()].concat()
}

fn numbers(Brick { shape: [nx, ny, nz], codes }: &Brick, predictor: u8, version: u8) -> Vec<u16> {
    let mut numbers: Vec<u16> = codes.iter().map(|code| code.rotate_right((predictor / 16).into())).collect();
    for (bit, stride, side) in [(1, 1, nx), (2, *nx, ny), (4, nx * ny, nz)] {
        for at in (0..numbers.len()).rev().filter(|at| predictor & bit != 0 && at / stride % side > 0) {
            numbers[at] = numbers[at].wrapping_sub(numbers[at - stride]);
        }
    }
    if version == 2 && predictor.is_multiple_of(16) {
        return numbers;
    }
    let signed = numbers.into_iter().map(|number| i32::from(number as i16));
    signed.map(|number| if number >= 0 { 2 * number } else { -2 * number - 1 } as u16).collect()
}

/// Each group gets any kind that can hold it.
fn body(rng: &mut Rng, mut numbers: Vec<u16>) -> Body {
    numbers.resize(numbers.len().next_multiple_of(128), 0);
    let mut bits: [Vec<u8>; 7] = Default::default();
    let mut put = |part: usize, field: u16, width: u16| {
        bits[part - 1].extend((0..width).map(|bit| (field >> bit & 1) as u8));
    };
    for group in numbers.chunks(128) {
        if group == [0; 128] && rng.bool() {
            put(1, 0, 8);
            continue;
        }
        let ((part, w), k) = ([(2, 2), (3, 4), (4, 8)][rng.usize(..3)], rng.u16(..=8));
        put(1, 16 * w + k, 8);
        for &number in group {
            let (quotient, escape) = (number >> k, (1 << w) - 1);
            put(part, quotient.min(escape), w);
            if quotient >= escape {
                put(5, quotient % 256, 8);
                put(6, quotient / 256, 8);
            }
            put(7, number, k);
        }
    }
    bits.map(|bits| {
        bits.chunks(8).map(|bits| bits.iter().rev().fold(0, |byte, bit| 2 * byte + bit)).collect()
    })
}

/// Rows of zeros, and rows of noise of any size.
fn random_brick(rng: &mut Rng, shape: [usize; 3]) -> Brick {
    let (mut codes, count) = (Vec::new(), shape.iter().product());
    while codes.len() < count {
        let most = u16::MAX.unbounded_shr(rng.u32(..24));
        codes.extend((0..rng.usize(..400)).map(|_| rng.u16(..=most)));
    }
    codes.truncate(count);
    Brick { shape, codes }
}

#[test]
fn a_brick_worked_by_hand_has_its_codes() {
    // Quotients 1, 3 (escaped to 258), 0 and 2; raw bits 0b010, 0b001, 0b101 and 0b000.
    let field = |start: &[u8], len: usize| [start, &vec![0; len - start.len()]].concat();
    let (twos, raw) = (field(&[0b10_00_11_01], 32), field(&[0b0100_1010, 0b1], 48));
    let body = [vec![16 * 2 + 3], twos, vec![], vec![], vec![2], vec![1], raw];
    // The numbers 10, 2065, 5 and 16 unfold to 5, -1033, -3 and 8. Their sums along x are 5,
    // 0xfbfc, 0xfffd and 5, which are rotated by 4.
    let codes = vec![0x0050, 0xbfcf, 0xffdf, 0x0050];
    assert_eq!(Brick::decode(&file([2, 2, 1], 16 * 4 + 1, &body)), Ok(Brick { shape: [2, 2, 1], codes }));
}

#[test]
fn bricks_of_both_versions_decode_with_every_predictor_and_kind() {
    let mut rng = Rng::with_seed(1);
    for predictor in (0..=255).filter(|predictor| predictor & 8 == 0) {
        let shape = if predictor == 7 { BRICK_SHAPE } else { [64, 20, 5].map(|most| rng.usize(1..=most)) };
        let brick = random_brick(&mut rng, shape);
        let [old, new] = [1, 2].map(|version| numbers(&brick, predictor, version));
        let planes: Vec<u8> =
            [0, 1].iter().flat_map(|&at| old.iter().map(move |f| f.to_le_bytes()[at])).collect();
        let version_1 =
            [&b"SKYB"[..], &shape.map(|side| side as u8), &[predictor], &deflated(&planes)].concat();
        assert!(Brick::decode(&version_1).ok().as_ref() == (predictor < 8).then_some(&brick), "{predictor}");
        assert!(Brick::decode(&file(shape, predictor, &body(&mut rng, new))) == Ok(brick), "{predictor}");
    }
}

#[test]
fn a_brick_whose_parts_disagree_is_refused() {
    let (mut rng, shape) = (Rng::with_seed(2), [64, 64, 2]);
    let numbers = numbers(&random_brick(&mut rng, shape), 0, 2);
    let sound = body(&mut rng, numbers);
    assert!(Brick::unpack(&file(shape, 0, &sound)).is_ok());
    let assert_refused = |bytes: &[u8], cause: &str| {
        assert!(Brick::unpack(bytes).is_err_and(|error| error.contains(cause)), "{cause}");
    };
    // One byte short, one over, and a bomb.
    for (part, len) in
        (0..7).flat_map(|part| [0, 2, 1 << 20].map(|more| (part, sound[part].len() - 1 + more)))
    {
        let mut body = sound.clone();
        body[part].resize(len, 0);
        assert_refused(&file(shape, 0, &body), "stated size");
    }
    let mut spare_escape = sound.clone();
    spare_escape[4..6].iter_mut().for_each(|part| part.push(0));
    assert_refused(&file(shape, 0, &spare_escape), "stated size");

    for kind in 1..=255_u8 {
        let (w, k) = (usize::from(kind / 16), usize::from(kind % 16));
        let [twos, fours, eights] = [2, 4, 8].map(|width| vec![0; if w == width { 16 * w } else { 0 }]);
        let body = [vec![kind], twos, fours, eights, vec![], vec![], vec![0; 16 * k]];
        assert_eq!(
            Brick::unpack(&file([1; 3], 0, &body)).is_ok(),
            [2, 4, 8].contains(&w) && k <= 8,
            "{kind}"
        );
    }

    let mut endless = file(shape, 0, &sound);
    endless[8..12].fill(255);
    assert_refused(&endless, "stated size");
    assert_refused(b"SKY3\x01\x01\x01\x00", "does not start");
    for (shape, predictor) in [(shape, 8), ([0, 64, 2], 0), ([65, 64, 2], 0), ([64, 64, 17], 0)] {
        assert_refused(&file(shape, predictor, &sound), "impossible");
    }
}
