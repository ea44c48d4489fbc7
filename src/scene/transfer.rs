//! Transfer functions: from a value to a colour and to how much light 1 km of air takes away.

use glam::{DVec4, Vec4};

use super::{Color, Layer, Opacity, Palette};

/// Entries of [`Transfer::colors`] and of [`Transfer::media`].
pub const COLOR_COUNT: usize = 2048;
/// Of a radar's range-folded gates.
pub const FOLDED_COLOR: [u8; 4] = [122, 63, 157, 255];

/// An isosurface has no holes, so it is as grey there as where its colours are missing.
const CLEAR: [u8; 4] = [153, 153, 153, 0];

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
    /// Outside these values the opacity is zero. An end at `f64::MIN` or `f64::MAX` is open.
    pub filter: Option<[f64; 2]>,
}

impl Layer {
    /// Of a completed layer whose palette spans `range`.
    pub fn transfer(&self, range: [f64; 2]) -> Option<Transfer> {
        let curve = match &self.opacity {
            Some(Opacity::Curve(curve)) => curve.clone(),
            // Only the colour is used then, so any opacity will do.
            _ => vec![[range[0], 0.5]],
        };
        Some(Transfer { palette: self.palette.clone()?, range, curve, filter: self.filter })
    }

    /// The values at the palette's ends, where they do not depend on the data.
    pub fn fixed_range(&self) -> Option<[f64; 2]> {
        self.range.or_else(|| self.palette.as_ref()?.own_range())
    }
}

impl Transfer {
    /// Whether its colours are dark on the whole, unless it leaves some of the map clear.
    pub fn is_dark(&self) -> Option<bool> {
        let is_dark = |n: u8| Some(u8::from(self.palette.at(f64::from(n) / 8.0)?.is_dark()));
        (0..=8).map(is_dark).sum::<Option<u8>>().filter(|_| self.filter.is_none()).map(|count| count > 4)
    }

    /// The values that its filter lets through.
    pub fn passed(&self) -> [f64; 2] {
        self.filter.unwrap_or([f64::MIN, f64::MAX])
    }

    fn unfiltered_opacity(&self, value: f64) -> f64 {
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
        let [least, most] = self.passed();
        let opacity = if (least..=most).contains(&value) { self.unfiltered_opacity(value) } else { 0.0 };
        let extinction = extinction(opacity) as f32;
        let color = self.palette.at((value - self.range[0]) / (self.range[1] - self.range[0]));
        color.map_or([0.0; 4], |color| color.with_alpha(1.0).map(|channel| channel * extinction))
    }

    /// The stretches of values that are not clear.
    pub fn visible_intervals(&self) -> Vec<[f64; 2]> {
        let ends = [f64::MIN, f64::MAX].map(|value| [value, self.unfiltered_opacity(value)]);
        let [least, most] = self.passed();
        let points = [&ends[..1], &self.curve, &ends[1..]].concat();
        let mut intervals: Vec<[f64; 2]> = Vec::new();
        for pair in points.windows(2).filter(|pair| pair[0][1] > 0.0 || pair[1][1] > 0.0) {
            let [low, high] = [pair[0][0].max(least), pair[1][0].min(most)];
            match intervals.last_mut() {
                _ if low > high => {}
                Some(last) if last[1] >= low => last[1] = high,
                _ => intervals.push([low, high]),
            }
        }
        intervals
    }

    /// The values outside which nothing that shows changes.
    pub fn span(&self) -> [f64; 2] {
        let visible = self.visible_intervals();
        let (Some(first), Some(last)) = (visible.first(), visible.last()) else { return self.range };
        let open_low = self.range[0].min(self.curve[0][0]).min(last[1]);
        let open_high = self.range[1].max(self.curve[self.curve.len() - 1][0]).max(first[0]);
        let width = self.range[1] - self.range[0];
        match [first[0], last[1]] {
            [f64::MIN, f64::MAX] => [open_low, open_high],
            [f64::MIN, high] => [if open_low < high { open_low } else { high - width }, high],
            [low, f64::MAX] => [low, if low < open_high { open_high } else { low + width }],
            [low, high] => [low, if low < high { high } else { low + width }],
        }
    }

    /// Whether the colour or the opacity may jump, other than where the curve does.
    pub fn has_steps(&self) -> bool {
        self.filter.is_some() || self.palette.own_range().is_some()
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

    /// The palette in [`COLOR_COUNT`] equal parts of the range, to be read without filtering.
    pub fn colors(&self) -> Vec<[u8; 4]> {
        // A value on a step has the colour above it, so a part has the colour of its upper end.
        let color = |part: usize| self.palette.at((part as f64 + 0.99) / COLOR_COUNT as f64);
        (0..COLOR_COUNT).map(|part| color(part).map_or(CLEAR, |Color([r, g, b])| [r, g, b, 255])).collect()
    }

    /// As [`Self::colors`], but each band has the colour of its middle. `bands` are one edge and the interval.
    pub fn banded_colors(&self, bands: Option<[f64; 2]>) -> Vec<[u8; 4]> {
        let (colors, [low, high]) = (self.colors(), self.range);
        let Some([edge, interval]) = bands else { return colors };
        let part = (high - low) / COLOR_COUNT as f64;
        let color = |n: usize| {
            let middle =
                edge + (((low + (n as f64 + 0.99) * part - edge) / interval).floor() + 0.5) * interval;
            colors[(((middle - low) / part) as usize).min(COLOR_COUNT - 1)]
        };
        (0..COLOR_COUNT).map(color).collect()
    }

    /// [`Self::medium`] at even steps from one end of the span to the other, and last a clear one.
    pub fn media(&self) -> Vec<[f32; 4]> {
        let [low, high] = self.span();
        let value = |step: usize| (low + (high - low) * step as f64 / (COLOR_COUNT - 2) as f64).min(high);
        (0..COLOR_COUNT - 1).map(|step| self.medium(value(step))).chain([[0.0; 4]]).collect()
    }
}

/// The sum of the media before each. Any two give the mean over the values between them.
pub fn running_sums(media: &[[f32; 4]]) -> Vec<[f32; 4]> {
    let add = |sum: &mut DVec4, &medium| {
        Some(std::mem::replace(sum, *sum + Vec4::from(medium).as_dvec4()).as_vec4().into())
    };
    media.iter().scan(DVec4::ZERO, add).collect()
}
