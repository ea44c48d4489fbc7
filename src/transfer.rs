//! Transfer functions: from a value to a colour and to how much light 1 km of air takes away.

use crate::scene::Palette;

/// Entries along each side of the table of means.
pub const TABLE_SIZE: usize = 128;

/// Per km. Full opacity would make it infinite.
fn extinction(opacity: f64) -> f64 {
    -(1.0 - opacity.min(0.9999)).ln()
}

#[derive(Clone, Debug, PartialEq)]
pub struct Transfer {
    pub palette: Palette,
    /// The values at the palette's ends.
    pub range: [f64; 2],
    /// `[value, opacity]`, ascending and not empty. Opacity is linear between them, and level beyond.
    pub curve: Vec<[f64; 2]>,
}

impl Transfer {
    fn opacity(&self, value: f64) -> f64 {
        let next = self.curve.partition_point(|point| point[0] <= value);
        match (self.curve.get(next.wrapping_sub(1)), self.curve.get(next)) {
            (Some(a), Some(b)) => a[1] + (b[1] - a[1]) * (value - a[0]) / (b[0] - a[0]),
            (a, b) => a.or(b).map_or(0.0, |point| point[1]),
        }
    }

    pub fn peak_extinction(&self) -> f64 {
        self.curve.iter().map(|point| extinction(point[1])).fold(0.0, f64::max)
    }

    /// The colour times the extinction per km, and that extinction.
    pub fn medium(&self, value: f64) -> [f32; 4] {
        let extinction = extinction(self.opacity(value)) as f32;
        let color = self.palette.at((value - self.range[0]) / (self.range[1] - self.range[0]));
        color.with_alpha(1.0).map(|channel| channel * extinction)
    }

    /// The stretches of values that are not clear.
    pub fn visible_intervals(&self) -> Vec<[f64; 2]> {
        let ends = [[f64::MIN, self.opacity(f64::MIN)], [f64::MAX, self.opacity(f64::MAX)]];
        let points = [&ends[..1], &self.curve, &ends[1..]].concat();
        let mut intervals: Vec<[f64; 2]> = Vec::new();
        for pair in points.windows(2).filter(|pair| pair[0][1] > 0.0 || pair[1][1] > 0.0) {
            match intervals.last_mut() {
                Some(last) if last[1] >= pair[0][0] => last[1] = pair[1][0],
                _ => intervals.push([pair[0][0], pair[1][0]]),
            }
        }
        intervals
    }

    /// The values outside which nothing that shows changes.
    pub fn span(&self) -> [f64; 2] {
        let visible = self.visible_intervals();
        let (Some(first), Some(last)) = (visible.first(), visible.last()) else { return self.range };
        let low = self.range[0].min(self.curve[0][0]).max(first[0]);
        let high = self.range[1].max(self.curve[self.curve.len() - 1][0]).min(last[1]);
        if low < high { [low, high] } else { [low, low + (self.range[1] - self.range[0])] }
    }

    /// The least change of value over which colour or opacity runs through its whole range.
    pub fn finest_feature(&self) -> f64 {
        let peak = self.curve.iter().map(|point| point[1]).fold(0.0, f64::max);
        let widths = self
            .curve
            .windows(2)
            .map(|pair| (pair[1][0] - pair[0][0]) * peak / (pair[1][1] - pair[0][1]).abs());
        widths.fold(self.range[1] - self.range[0], f64::min)
    }

    /// The mean [`Self::medium`] between each two of [`TABLE_SIZE`] even steps over the span.
    pub fn table(&self) -> Vec<[f32; 4]> {
        const PARTS: usize = 8;
        let [low, high] = self.span();
        let at =
            |steps: f64| glam::Vec4::from(self.medium(low + (high - low) * steps / (TABLE_SIZE - 1) as f64));
        let mut sums = vec![glam::Vec4::ZERO];
        for step in 0..TABLE_SIZE - 1 {
            let parts = (0..PARTS).map(|part| at(step as f64 + (part as f64 + 0.5) / PARTS as f64));
            sums.push(sums[step] + parts.sum::<glam::Vec4>() / PARTS as f32);
        }
        let mean = |a: usize, b: usize| {
            if a == b { at(a as f64) } else { (sums[b] - sums[a]) / (b as f32 - a as f32) }
        };
        (0..TABLE_SIZE * TABLE_SIZE).map(|n| mean(n % TABLE_SIZE, n / TABLE_SIZE).into()).collect()
    }
}
