//! Other ways to trace the viewer's rays, and how far their pictures are apart. The tests use
//! them too; nothing here is shipped.

mod classic;
mod classic_sweeps;

use std::rc::Rc;

pub use classic::Classic;
use skybrick_viewer::{Image, Passes, Texture, Tracer};

/// The exact sampler at a tiny step, with no skipping.
pub fn brute_force() -> Tracer {
    instead_of_trace(include_str!("brute_force.wgsl").into(), Vec::new())
}

/// The product's own tracing, with a ray for every pixel even while the camera moves.
pub fn every_pixel() -> Tracer {
    Tracer {
        wgsl: Rc::new(|shared, trace| format!("{shared}{trace}")),
        textures: Vec::new(),
        passes: Passes::Both,
    }
}

/// The product's own tracing, as if every cell were occupied.
pub fn without_skipping() -> Tracer {
    let wgsl = |shared: &str, trace: &str| {
        let unskipped = [
            ("f32(textureLoad(skip, vec3i(cell), 0).x)", "0.0"),
            (".occupied_low", ".low"),
            (".occupied_high", ".high"),
        ];
        unskipped.into_iter().fold(format!("{shared}{trace}"), |wgsl, (old, new)| {
            assert!(wgsl.contains(old), "the shaders no longer have {old}");
            wgsl.replace(old, new)
        })
    };
    Tracer { wgsl: Rc::new(wgsl), textures: Vec::new(), passes: Passes::BothEverywhere }
}

fn instead_of_trace(wgsl: String, textures: Vec<Texture>) -> Tracer {
    Tracer { wgsl: Rc::new(move |shared, _| format!("{shared}{wgsl}")), textures, passes: Passes::Exact }
}

/// The product's own tracing, with two 16-bit counts as each pixel: the texture reads and the samples
/// of the field, in the quick or the `exact` pass.
pub fn counting_reads(exact: bool) -> Tracer {
    let wgsl = move |shared: &str, trace: &str| {
        let count = |line: &str| {
            let reads = line.matches("textureLoad(").count() + line.matches("textureSampleLevel(").count();
            let samples = usize::from(line.starts_with("fn sample_at("));
            match (reads, samples) {
                (0, 0) => format!("{line}\n"),
                (0, _) => format!("{line} counts.y += 1u;\n"),
                _ => format!("counts.x += {reads}u; {line}\n"),
            }
        };
        let counted = shared
            .lines()
            .chain(trace.lines())
            .map(count)
            .collect::<String>()
            .replace("fn trace_ray(", "fn counted_trace(");
        format!(
            "{counted} var<private> counts: vec2u;
            fn trace_ray(ray: Ray, end: f32) -> Traced {{
                _ = counted_trace(ray, end);
                needs_refinement &= {exact};
                let packed = select(0u, min(counts.x, 65535u) | (counts.y << 16u), EXACT == {exact});
                return Traced(unpack4x8unorm(packed), -1, 0.0);
            }}"
        )
    };
    Tracer { wgsl: Rc::new(wgsl), textures: Vec::new(), passes: Passes::Both }
}

/// In 8-bit levels, over the pixels that a layer covers in either picture.
#[derive(Clone, Copy, Debug)]
pub struct PictureError {
    pub mean: f64,
    pub percentile_99: f64,
    /// The share of all pixels that are counted.
    pub covered: f64,
}

impl PictureError {
    /// Of two pictures of the layers alone. A pixel's error is the mean over its four channels.
    pub fn between(image: &Image, reference: &Image) -> Self {
        let covered = image.pixels.iter().zip(&reference.pixels).filter(|(a, b)| a[3] > 0 || b[3] > 0);
        let error = |(a, b): (&[u8; 4], &[u8; 4])| {
            a.iter().zip(b).map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>() / 4.0
        };
        Self::of(covered.map(error).collect(), image)
    }

    /// Of two whole frames, over the pixels that `layers` cover. A pixel's error is the mean over its colours.
    pub fn on_screen(image: &Image, reference: &Image, layers: &Image) -> Self {
        let pixels = image.pixels.iter().zip(&reference.pixels).zip(&layers.pixels);
        let covered = pixels.filter(|((a, b), layers)| layers[3] > 0 || a != b);
        let error = |((a, b), _): ((&[u8; 4], &[u8; 4]), _)| {
            (0..3).map(|n| f64::from(a[n].abs_diff(b[n]))).sum::<f64>() / 3.0
        };
        Self::of(covered.map(error).collect(), image)
    }

    fn of(mut errors: Vec<f64>, image: &Image) -> Self {
        errors.sort_by(f64::total_cmp);
        Self {
            mean: errors.iter().sum::<f64>() / errors.len().max(1) as f64,
            percentile_99: errors.get(errors.len() * 99 / 100).copied().unwrap_or(0.0),
            covered: errors.len() as f64 / image.pixels.len() as f64,
        }
    }

    /// The greater of the ratios of the means and of the percentiles. Errors too small to see count
    /// as a mean of 0.25 and a percentile of 2.
    pub fn over(self, other: Self) -> f64 {
        (self.mean.max(0.25) / other.mean.max(0.25))
            .max(self.percentile_99.max(2.0) / other.percentile_99.max(2.0))
    }
}
