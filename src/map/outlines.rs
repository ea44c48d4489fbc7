//! Coastlines and borders, as `scripts/write-maps.js` writes them.
//!
//! A file is deflated 32-bit little-endian integers. Each line is 0 for a coast or 1 for a border,
//! its number of points, and then each point's step from the one before in thousandths of a degree.

use skybrick_field::wrap_degrees;

const MOST_BYTES: usize = 1 << 25;

#[derive(Debug, Default, PartialEq)]
pub struct Outlines {
    /// Closed rings of longitudes and latitudes.
    pub coasts: Vec<Vec<[f32; 2]>>,
    pub borders: Vec<Vec<[f32; 2]>>,
}

impl Outlines {
    pub fn decode(bytes: &[u8]) -> Result<Self, String> {
        let damaged = || String::from("it is not a map file");
        let bytes =
            miniz_oxide::inflate::decompress_to_vec_with_limit(bytes, MOST_BYTES).map_err(|_| damaged())?;
        let pairs: Vec<[i32; 2]> = bytemuck::pod_collect_to_vec(&bytes);
        let (mut outlines, mut rest) = (Self::default(), pairs.as_slice());
        while let Some((&[kind, count], after)) = rest.split_first() {
            let steps;
            (steps, rest) = after.split_at_checked(count as usize).ok_or_else(damaged)?;
            let mut at = [0i32; 2];
            let line = steps.iter().map(|step| {
                at = [at[0].wrapping_add(step[0]), at[1].wrapping_add(step[1])];
                at.map(|thousandths| thousandths as f32 / 1000.0)
            });
            if kind == 0 { &mut outlines.coasts } else { &mut outlines.borders }.push(line.collect());
        }
        Ok(outlines)
    }

    /// Counts the coasts between a place and the North Pole, which is at sea.
    pub fn is_land(&self, [lon, lat]: [f64; 2]) -> bool {
        let crosses = |pair: &&[[f32; 2]]| {
            let [a, b] = [pair[0], pair[1]].map(|point| point.map(f64::from));
            if a[1].max(b[1]) <= lat {
                return false;
            }
            let (from, to) = (wrap_degrees(a[0] - lon), wrap_degrees(b[0] - lon));
            (from < 0.0) != (to < 0.0)
                && (to - from).abs() < 180.0
                && a[1] + (b[1] - a[1]) * from / (from - to) > lat
        };
        self.coasts.iter().flat_map(|ring| ring.windows(2)).filter(crosses).count() % 2 == 1
    }
}
