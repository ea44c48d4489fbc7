//! What a host shows beside the picture. All of it describes the picture on screen, which may lag
//! behind the scene, so that no picture ever stands under the wrong label.

use serde::Serialize;
use skybrick_field::{Place, Time};

use super::{Findings, Handle, Viewer};
use crate::{
    Error,
    error::Wait,
    layers::{legend::Legend, radar::arrow::Arrival, status::LayerStatus, text::Text},
    scene::Scene,
    world::{
        map::Label,
        space::{Reach, Rect},
    },
};

/// In CSS pixels: a caption's rise from the foot of its panel, and the room that it leaves for the scale bar.
const CAPTION_RISE: f64 = 24.0;
const SCALE_BAR_ROOM: f64 = 150.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    #[default]
    Loading,
    /// The scene is on screen at full quality.
    Settled,
    Failed,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Status {
    pub state: State,
    /// Why the state is failed.
    pub error: Option<Error>,
    /// What differs from the scene, or from the usual, though the picture is drawn.
    pub notices: Vec<Error>,
    /// Files still to come.
    pub pending: usize,
    /// False while any layer is drawn from thinned data where the camera looks.
    pub full_resolution: bool,
    pub time: Option<Time>,
    pub run: Option<Time>,
    pub member: usize,
    /// For an idealised run, whose places are lengths and only addressed by degrees.
    pub km_per_degree: Option<f64>,
    /// One for each of the scene's layers.
    pub layers: Vec<LayerStatus>,
    /// How often the radar has scanned the sweeps on show within their volume.
    pub scans: usize,
    pub gpu_bytes: usize,
}

/// All that the controls show.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Snapshot {
    #[serde(flatten)]
    pub status: Status,
    #[serde(flatten)]
    pub findings: Findings,
    /// Whether all data that the scene needs are at hand.
    pub is_loaded: bool,
    /// The pixel of the place that is watched, if the picture has it.
    pub pin: Option<[f64; 2]>,
    /// The one that the picture came from, with its defaults.
    pub scene: Scene,
    /// Of the layers that are not hidden.
    pub legends: Vec<Legend>,
    /// The text that belongs over the last frame.
    pub labels: Vec<Label>,
    /// If there are several.
    pub panels: Vec<Panel>,
    /// The towns ahead of the scene's storm.
    pub arrivals: Vec<Arrival>,
    /// They follow the latest scene at once, even while its data are on their way.
    pub handles: Vec<Handle>,
    /// It changes whenever [`Viewer::section`] does, and is 0 while there is none.
    pub section_edition: u32,
    /// The west and east, then the south and north limit of the data on the map.
    pub lon_lat_limits: Option<[[f64; 2]; 2]>,
    pub reach: Reach,
}

/// One of several parts of the screen, in CSS pixels.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Panel {
    pub origin: [f64; 2],
    pub size: [f64; 2],
    /// Names the layers that only it has.
    pub caption: Text,
    /// The middle of that.
    pub caption_at: [f64; 2],
}

/// What is drawn at a pixel.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Pick {
    /// Its index among the scene's layers.
    pub layer: usize,
    #[serde(flatten)]
    pub place: Place,
    pub value: f64,
}

impl Viewer {
    pub fn snapshot(&self) -> Snapshot {
        let (status, scene) = (self.status(), self.shown.as_ref().map_or(&self.resolved, |(_, scene)| scene));
        let visible = status.layers.iter().enumerate().filter(|(_, it)| !it.layer.hidden);
        let legends = Vec::from_iter(
            visible.map(|(index, layer)| Legend::new(index, layer, scene, status.time, status.run)),
        );
        let panel = |(n, rect): (usize, Rect)| {
            let mut caption = Text::default();
            let own = legends.iter().filter(|legend| status.layers[legend.layer].layer.panel == Some(n));
            own.for_each(|legend| caption.push(legend.name.clone()));
            let foot = rect.high.y.min(self.screen.size[1] - self.screen.covered_bottom) - CAPTION_RISE;
            Panel {
                origin: rect.low.into(),
                size: rect.size().into(),
                caption,
                caption_at: [rect.centre().x + SCALE_BAR_ROOM.min(rect.size().x / 3.0) / 2.0, foot],
            }
        };
        Snapshot {
            panels: self
                .panels()
                .rects()
                .enumerate()
                .filter(|_| self.panels().count > 1)
                .map(panel)
                .collect(),
            arrivals: self.arrivals(),
            legends,
            status,
            findings: self.findings.clone(),
            is_loaded: self.is_loaded(),
            pin: self.watch.pin.and_then(|place| self.pixel_of(place)),
            scene: scene.0.clone(),
            labels: self.labels.clone(),
            handles: self.handles(),
            section_edition: if self.section.0.is_some() { self.section.1 } else { 0 },
            lon_lat_limits: self.resolver.space.as_ref().map(|space| space.lon_lat_limits()),
            reach: self.resolver.space.as_ref().map(|space| space.reach).unwrap_or_default(),
        }
    }

    /// That part of the snapshot alone.
    pub fn status(&self) -> Status {
        let error = match &self.shortfall {
            Some(Wait::Failed(error)) => Some(error.clone()),
            _ => None,
        };
        let error = self.device().check().err().or(error);
        let is_settled = self.is_loaded() && !self.needs_draw() && !self.quality.is_dragged();
        let state = match error {
            Some(_) => State::Failed,
            None if is_settled => State::Settled,
            None => State::Loading,
        };
        let (notices, pending) = (self.notices.clone(), self.resolver.cache.pending());
        let mut status =
            Status { state, error, notices, pending, gpu_bytes: self.renderer.bytes(), ..Status::default() };
        if let Some((shown, _)) = &self.shown {
            status.full_resolution = shown.layers.iter().all(|layer| layer.thinning[0] <= 1);
            (status.time, status.run, status.member) = (Some(shown.time), shown.run, shown.member);
            status.km_per_degree = shown.marks.space.km_per_degree();
            status.layers.clone_from(&shown.layers);
            let sweeps = shown.layers.iter().filter_map(|layer| layer.sweep.as_ref());
            status.scans = sweeps.map(|sweep| sweep.scans.len()).max().unwrap_or(0);
            self.shown_camera().inspect(|camera| shown.marks.explain_blanks(camera, &mut status.layers));
        }
        status
    }
}
