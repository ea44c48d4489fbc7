//! What a layer's legend says, in the scene's units.

use skybrick_field::{Time, VerticalAxis};
use skybrick_viewer::{
    Layer, LayerKind, LayerStatus, Relation, Scene, ShownUnit, SliceAxis, Statistic, Status, coordinate_name,
};

/// A range's end beyond this is open.
const UNBOUNDED: f64 = 1e20;

pub struct Legend {
    pub heading: String,
    /// What the palette's ends stand for, if the layer has one.
    pub ends: Option<[String; 2]>,
    pub notes: Vec<String>,
}

pub fn utc(time: Time) -> String {
    format!("{} UTC", time.to_string()[..16].replace('T', " "))
}

impl Legend {
    pub fn new(status: &LayerStatus, picture: &Status, scene: &Scene) -> Self {
        let LayerStatus { layer, shown, .. } = status;
        let altitude = scene.units.altitude(scene.vertical.axis.unwrap_or(VerticalAxis::Pressure));
        let place = match (
            layer.axis.filter(|_| !matches!(layer.kind, LayerKind::Isosurface | LayerKind::Volume)),
            layer.at,
        ) {
            (Some(SliceAxis::Level), Some(at)) => format!(" at {}", altitude.label(at)),
            (Some(axis @ (SliceAxis::Lon | SliceAxis::Lat)), Some(at)) => {
                format!(" at {}", coordinate_name(picture.km_per_degree, at, axis == SliceAxis::Lon))
            }
            _ => String::new(),
        };
        let name = name(status) + &place;
        let mut ends = status.range.map(|range| range.map(|end| number(shown.shown(end))));
        let heading = match (layer.kind, &layer.values, layer.interval) {
            (LayerKind::Isosurface, ..) => {
                let heading =
                    format!("{name} {}", layer.value.map_or(String::new(), |value| label(value, shown)));
                if let Some(quantity) = &status.color_by {
                    ends = status.range.map(|range| range.map(|end| number(quantity.shown.shown(end))));
                    format!("{heading}, by {}", with_unit(&quantity.long_name, &quantity.shown))
                } else if layer.color_by.as_deref() == Some(Layer::ALTITUDE) {
                    ends = status.range.map(|range| range.map(|end| altitude.label(end)));
                    format!("{heading}, by altitude")
                } else {
                    ends = None;
                    heading
                }
            }
            (LayerKind::Barbs, ..) => format!("Wind{place} (kt)"),
            (LayerKind::Contours, Some(values), _) => {
                let values: Vec<_> = values.iter().map(|&value| number(shown.shown(value))).collect();
                format!("{name}: {} {}", values.join(", "), shown.name)
            }
            (LayerKind::Contours, _, Some(step)) => {
                format!("{name}, every {} {}", number(step * shown.scale), shown.name)
            }
            _ => with_unit(&name, shown),
        };
        let has_palette = !matches!(layer.kind, LayerKind::Barbs | LayerKind::Contours);
        Self { heading, ends: ends.filter(|_| has_palette), notes: notes(status, picture) }
    }
}

fn name(LayerStatus { layer, long_name, variable, .. }: &LayerStatus) -> String {
    let name = if layer.tropopause { "Dynamic tropopause" } else { long_name };
    let name = if layer.minus.is_some() { format!("{name} difference") } else { name.into() };
    let threshold = layer.threshold.zip(variable.as_ref()).map_or(String::new(), |(threshold, variable)| {
        let offset = if layer.minus.is_some() { 0.0 } else { variable.shown.offset };
        label(threshold, &ShownUnit { offset, ..variable.shown.clone() })
    });
    match layer.statistic {
        None => name,
        Some(Statistic::Above) => format!("Probability of {name} > {threshold}"),
        Some(Statistic::Below) => format!("Probability of {name} < {threshold}"),
        Some(other) => format!("{name}, ensemble {}", format!("{other:?}").to_lowercase()),
    }
}

/// How a layer differs from what the title leads one to expect.
fn notes(status: &LayerStatus, picture: &Status) -> Vec<String> {
    let layer = &status.layer;
    let condition = layer.condition.as_ref().zip(status.condition.as_ref());
    let is_filtered = matches!(layer.kind, LayerKind::Volume | LayerKind::Slice);
    let notes = [
        condition.map(|(condition, quantity)| {
            format!("where {} is {}", quantity.long_name, between(condition.range, &quantity.shown))
        }),
        layer.filter.filter(|_| is_filtered).map(|range| format!("only {}", between(range, &status.shown))),
        status.members.map(|count| format!("{count} members")),
        layer.member.filter(|_| layer.statistic.is_none()).map(|member| format!("member {member}")),
        layer.dataset.as_ref().map(|id| format!("from dataset {id}")),
        layer.minus.as_ref().map(|id| format!("minus dataset {id}")),
        status.run.filter(|_| status.run != picture.run).map(|run| format!("run {}", utc(run))),
        status.time.filter(|_| status.time != picture.time).map(|time| format!("valid {}", utc(time))),
        (status.relation == Some(Relation::StandardAtmosphere))
            .then(|| "placed by the standard atmosphere".into()),
    ];
    notes.into_iter().flatten().collect()
}

fn between([low, high]: [f64; 2], unit: &ShownUnit) -> String {
    match (low <= -UNBOUNDED, high >= UNBOUNDED) {
        (_, true) => format!("≥ {}", label(low, unit)),
        (true, _) => format!("≤ {}", label(high, unit)),
        _ => format!("{} to {}", number(unit.shown(low)), label(high, unit)),
    }
}

fn with_unit(name: &str, unit: &ShownUnit) -> String {
    if unit.name.is_empty() { name.into() } else { format!("{name} ({})", unit.name) }
}

fn label(value: f64, unit: &ShownUnit) -> String {
    format!("{} {}", number(unit.shown(value)), unit.name)
}

/// Five significant digits at most.
fn number(value: f64) -> String {
    let rounded: f64 = format!("{value:.4e}").parse().unwrap_or(value);
    if rounded == 0.0 || (1e-4..1e7).contains(&rounded.abs()) {
        rounded.to_string()
    } else {
        format!("{rounded:e}")
    }
}
