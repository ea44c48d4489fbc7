//! The scenes that are timed: isosurface and volume, sparse and dense, overview and close-up.

use serde::Deserialize;
use serde_json::json;
use skybrick_field::VerticalAxis;
use skybrick_viewer::{Histogram, LayerKind, Method, Scene};

use crate::Result;

/// `cases.json`, which the browser's benchmark reads too.
#[derive(Deserialize)]
struct Rules {
    /// The shares of the air in view that lie below them.
    thresholds: Vec<(String, f64)>,
    /// Distances, as shares of the one at which the whole domain is in the frame.
    views: Vec<(String, f64)>,
    pitch: f64,
}

pub struct Case {
    pub name: String,
    pub scene: Scene,
    /// For an overview: its distance, as a share of that at which the whole domain is in the frame.
    pub nearness: Option<f64>,
    /// The same with another threshold.
    pub changed: Scene,
}

impl Case {
    /// A storm's volume with the paper's method.
    pub fn as_slices(&self) -> Option<Scene> {
        let mut scene = self.scene.clone();
        let is_storm = scene.vertical.axis == Some(VerticalAxis::Height);
        let layer =
            scene.layers.as_mut()?.first_mut().filter(|layer| is_storm && layer.kind == LayerKind::Volume)?;
        layer.method = Some(Method::Slices);
        Some(scene)
    }
}

fn quantile(Histogram { range: [low, high], counts }: &Histogram, share: f64) -> f64 {
    let mut left = share * f64::from(counts.iter().sum::<u32>());
    let filled = counts.iter().map(|&count| {
        let part = (left / f64::from(count).max(1e-9)).clamp(0.0, 1.0);
        left -= f64::from(count);
        part
    });
    low + (high - low) * filled.sum::<f64>() / counts.len() as f64
}

/// `first_view` has a dataset's default camera and main variable. Close-ups look at `core`, where the field is strongest.
pub fn cases(dataset: &str, first_view: &Scene, histogram: &Histogram, core: [f64; 2]) -> Result<Vec<Case>> {
    let variable = &first_view.layers()[0].variable;
    let mut cases = Vec::new();
    let Rules { thresholds, views, pitch } = serde_json::from_str(include_str!("../cases.json"))?;
    for (view, nearness) in views {
        let mut camera = first_view.camera;
        (camera.distance_km, camera.pitch) = (camera.distance_km.map(|km| km * nearness), Some(pitch));
        let mut vertical = first_view.vertical;
        if view == "close-up" {
            [camera.lon, camera.lat] = core.map(Some);
            // As a user would, so that the camera is not inside the jet.
            vertical.exaggeration = vertical.exaggeration.map(|times| times / 2.0);
        }
        for (kind, (threshold, share)) in ["isosurface", "volume"]
            .into_iter()
            .flat_map(|kind| thresholds.iter().map(move |threshold| (kind, threshold)))
        {
            let scene = |share: f64| {
                let (value, top) = (quantile(histogram, share), quantile(histogram, 0.999));
                // The baselines have no shade.
                let layer = match kind {
                    "isosurface" => {
                        json!({ "type": kind, "variable": variable, "value": value, "color": "#e69632", "lit": false })
                    }
                    _ => {
                        json!({ "type": kind, "variable": variable, "palette": "viridis", "opacity": [[value, 0], [top, 0.6]], "lit": false })
                    }
                };
                Scene::from_json(
                    &json!({ "map": false, "vertical": vertical, "camera": camera, "layers": [layer] })
                        .to_string(),
                )
            };
            cases.push(Case {
                name: format!("{dataset} {kind} {threshold} {view}"),
                scene: scene(*share)?,
                nearness: (view != "close-up").then_some(nearness),
                changed: scene(share - 0.01)?,
            });
        }
    }
    Ok(cases)
}
