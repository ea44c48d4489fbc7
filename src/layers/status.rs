//! What is known of a layer on screen.

use std::rc::Rc;

use serde::Serialize;
use skybrick_field::Time;

use super::{description::Description, radar::sweep::ShownSweep, text::Text};
use crate::{
    Error,
    data::{derived::Relation, section_samples::SectionSamples},
    scene::Layer,
};

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct LayerStatus {
    pub layer: Layer,
    #[serde(flatten)]
    pub about: Description,
    /// Of its data, which need not be the scene's.
    pub time: Option<Time>,
    pub run: Option<Time>,
    /// If it shows what a total has gained: from when.
    pub since: Option<Time>,
    /// Of a slice on a sweep.
    pub sweep: Option<ShownSweep>,
    /// How many members a statistic rests on.
    pub members: Option<usize>,
    /// What puts it on the scene's vertical axis, if that is not its own.
    pub relation: Option<Relation>,
    /// The least and the greatest hPa or m at which most of its columns have data, if its levels tell.
    pub extent: Option<[f64; 2]>,
    /// The values at the ends of its palette.
    pub range: Option<[f64; 2]>,
    /// The values at the ends of its normal curves' palette, from the isovalue on.
    pub normals: Option<[f64; 2]>,
    /// It is drawn from every nth row and column: where the camera looks, and far from there.
    pub thinning: [usize; 2],
    /// What its legend says of how it was made.
    #[serde(skip)]
    pub remark: Text,
    /// Why it is not drawn.
    pub problem: Option<Error>,
    /// Why nothing of it shows, though it is drawn.
    pub blank: Option<&'static str>,
}

impl LayerStatus {
    pub(crate) fn note_thinning(&mut self, sample_sets: &[Rc<SectionSamples>]) {
        self.thinning =
            [sample_sets.last(), sample_sets.first()].map(|it| it.map_or(1, |samples| 1 << samples.key.tier));
    }
}
