//! How far a ray steps through a volume, and how carefully a step must be integrated.

use skybrick_field::Blend;

use super::picture::{LayerStyle, ResolvedLayer};

/// The field may bend by this share of the transfer function's finest feature in a step.
const STRAIGHT_WITHIN: f64 = 0.025;
/// The share of that feature that the field may usually rise by in a step, for samples alone to find it.
const SMOOTH_RISE: f64 = 0.2;
/// What reflectivity is taken to rise by in a step through a polar volume.
const ECHO_RISE_DB: f64 = 2.5;

pub struct StepSize {
    /// In native cells, and in levels.
    pub length: [f32; 2],
    /// Whether a feature of the transfer function could fall between two samples; see `absorb.wgsl`.
    pub pre_integrated: bool,
}

impl StepSize {
    /// `None` unless the layer is a volume.
    pub fn of(layer: &ResolvedLayer) -> Option<Self> {
        let LayerStyle::Volume { transfer, .. } = &layer.style else { return None };
        let (region, feature) = (layer.regions.finest(), transfer.finest_feature());
        let samples_suffice = |rise: f64| !transfer.has_steps() && rise <= SMOOTH_RISE * feature;
        // Radar is so noisy that shorter steps would never straighten it, and its errors cancel.
        let least = if region.field.index.blend.is_linear() { 0.6 } else { 1.0 };
        // A mask changes along a ray however straight the field is.
        let most = if layer.mask.is_some() { 0.6 } else { 3.0 };
        let measured = region.polar.is_none().then(|| region.bends().among(&transfer.visible_intervals()));
        let Some(roughness) = measured.flatten() else {
            let is_echo = region.polar.is_some() && region.field.index.blend == Blend::Echo;
            let pre_integrated = !(is_echo && samples_suffice(ECHO_RISE_DB));
            return Some(Self { length: [f64::min(least, most) as f32; 2], pre_integrated });
        };
        // A straight line's error grows with the square of its length.
        let length = roughness
            .bend
            .map(|bend| (STRAIGHT_WITHIN * feature / bend.max(1e-30)).sqrt().max(least).min(most));
        let pre_integrated = !samples_suffice((roughness.rise * length).max_element());
        Some(Self { length: length.as_vec2().into(), pre_integrated })
    }
}
