//! All that a layer's legend says. The page, its PNG and `skybrick render` only lay it out.

use serde::Serialize;
use skybrick_field::Time;

use super::{
    description::Quantity,
    kind_of,
    status::LayerStatus,
    text::{Text, phrase},
};
use crate::{
    data::derived::Relation,
    scene::{
        Color, Palette, Scene, ShownUnit, color_at,
        round::{nice_step, number, round_to_step},
    },
};

/// A range's end from this on is open.
pub const UNBOUNDED: f64 = 1e20;

const GUIDANCE: [&str; 3] = ["ellrod_index", "icing_index", "richardson_number"];

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Legend {
    /// Its index among the scene's layers.
    pub layer: usize,
    pub name: Text,
    /// It stands out beside the name: the isovalue, the surface, or the unit of the first bar.
    pub value: Text,
    /// Whether a sample of the layer's colour stands before its name.
    pub has_swatch: bool,
    pub bars: Vec<Bar>,
    /// Marks for missing values, each with its name for a style sheet.
    pub keys: Vec<(&'static str, Text)>,
    pub note: Text,
    pub warning: Text,
    /// It stands under all legends, once for all that have it.
    pub footnote: Text,
}

/// A colour scale. Positions are shares of its length.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Bar {
    /// With `unit`, unless the bar is of the layer's own values.
    pub caption: Text,
    pub unit: String,
    /// It is linear between them; two at one position make a step. `None` is clear.
    pub stops: Vec<(f64, Option<Color>)>,
    pub ticks: Vec<(f64, String)>,
    pub opacity: f64,
}

impl Bar {
    pub fn color_at(&self, share: f64) -> Option<Color> {
        color_at(&self.stops, share)
    }

    pub(super) fn new(palette: &Palette, range: [f64; 2], unit: &ShownUnit) -> Self {
        Self::converted(palette, range, &|own| unit.shown(own), &|shown| unit.own(shown))
    }

    /// Gives each class the same room, and the clear one too. To scale, light rain would have none.
    fn of_classes(palette: &Palette, [low, high]: [f64; 2], unit: &ShownUnit) -> Option<Self> {
        let (classes, [_, end]) = (palette.classes()?, palette.own_range()?);
        let count = classes.len() + 1;
        let edge = |n: usize| n as f64 / count as f64;
        let mut bar = Self { stops: vec![(0.0, None), (edge(1), None)], opacity: 1.0, ..Self::default() };
        for (n, (least, color)) in (1..).zip(classes) {
            bar.stops.extend([n, n + 1].map(|n| (edge(n), Some(color))));
            bar.ticks.push((edge(n), number(unit.shown(low + (high - low) * least / end), 3)));
        }
        Some(bar)
    }

    /// It ascends in the unit that is `shown`, and has round numbers of that. `own` converts back.
    pub(super) fn converted(
        palette: &Palette,
        [low, high]: [f64; 2],
        shown: &dyn Fn(f64) -> f64,
        own: &dyn Fn(f64) -> f64,
    ) -> Self {
        let (a, b, mut stops) = (shown(low), shown(high), palette.legend());
        let is_reversed = (a > b) != (low > high);
        let place = |share: f64| if is_reversed { 1.0 - share } else { share };
        if is_reversed {
            stops = stops.into_iter().rev().map(|(share, color)| (1.0 - share, color)).collect();
        }
        let (least, most) = (a.min(b), a.max(b));
        let is_long = [a, b].iter().any(|&end| number(end, 2).chars().count() > 4);
        // Ends that were typed as round numbers come back with a rounding error.
        let step = nice_step(1.0001 * (most - least) / if is_long { 2.0 } else { 2.5 });
        let values =
            (0..8).map(|n| round_to_step(((least / step - 1e-3).ceil() + f64::from(n)) * step, step));
        let tick = |value| (place((own(value) - low) / (high - low)).clamp(0.0, 1.0), number(value, 6));
        let ticks = values.filter(|value| least < most && *value <= most + 1e-3 * step).map(tick).collect();
        Self { stops, ticks, opacity: 1.0, ..Self::default() }
    }
}

fn range_label([low, high]: [f64; 2], unit: &ShownUnit) -> Text {
    match (low > -UNBOUNDED, high < UNBOUNDED) {
        (true, true) => phrase("between", "{} to {}", [unit.number(low).into(), unit.label(high).into()]),
        (true, false) => format!("≥ {}", unit.label(low)).into(),
        (false, true) => format!("≤ {}", unit.label(high)).into(),
        (false, false) => Text::default(),
    }
}

impl Legend {
    /// `time` and `run` are those that the picture's title names.
    pub(crate) fn new(
        index: usize,
        status: &LayerStatus,
        scene: &Scene,
        time: Option<Time>,
        run: Option<Time>,
    ) -> Self {
        let LayerStatus { layer, about, .. } = status;
        let mut legend = Self { layer: index, name: about.name.clone(), ..Self::default() };
        if status.problem.is_some() {
            return legend;
        }
        (legend.value, legend.has_swatch) = (about.position.clone(), true);
        let kind = kind_of(layer);
        kind.legend(status, scene, &mut legend);
        let note = &mut legend.note;
        if let Some((condition, quantity)) = layer.condition.as_ref().zip(about.condition.as_ref())
            && let range = range_label(condition.range, &quantity.shown)
            && kind.options().cuts
            && !range.is_empty()
        {
            let condition = Text::Run(vec![quantity.caption.clone(), " ".into(), range]);
            note.push(phrase("onlyWhere", "Where: {}", [condition]));
        }
        if let Some(filter) = layer.filter.filter(|_| kind.options().filter) {
            note.push(range_label(filter, &about.shown));
        }
        if let Some(time) = status.since {
            note.push(phrase("since", "Since {}", [Text::Time { time }]));
        }
        if let Some(count) = status.members {
            let english = if count == 1 { "From {} member" } else { "From {} members" };
            note.push(phrase("restsOn", english, [Text::Count(count)]));
        }
        note.push(status.remark.clone());
        note.push(about.source.clone());
        if let Some(time) = status.run.filter(|_| status.run != run) {
            note.push(phrase("run", "Run {}", [Text::Time { time }]));
        }
        if let Some(time) = status.time.filter(|_| status.time != time) {
            legend.warning = phrase("validAt", "Valid {}", [Text::Time { time }]);
        }
        legend
            .warning
            .push(status.blank.map_or(String::new(), |it| it[..1].to_uppercase() + &it[1..]).into());
        legend.footnote = match status.relation {
            None => Text::default(),
            Some(Relation::Geopotential) => phrase(
                "relations.geopotential",
                "Heights and pressures are related by the model's geopotential.",
                [],
            ),
            Some(Relation::StandardAtmosphere) => phrase(
                "relations.standard_atmosphere",
                "Heights and pressures are related by the standard atmosphere.",
                [],
            ),
        };
        if [&layer.variable, &layer.color_by]
            .into_iter()
            .flatten()
            .any(|name| GUIDANCE.contains(&name.as_str()))
        {
            let english = "Turbulence and icing indices are guidance, and no official product.";
            legend.footnote.push(phrase("flight.guidance", english, []));
        }
        legend
    }

    /// Gives it the bar of what colours the layer, if anything does.
    pub(super) fn add_paint_bar(
        &mut self,
        LayerStatus { layer, about, range, .. }: &LayerStatus,
        scene: &Scene,
    ) {
        if let (Some(palette), Some(range), Some(axis)) = (&layer.palette, *range, scene.vertical.axis) {
            let altitude = scene.units.altitude(axis);
            self.has_swatch = false;
            self.bars.push(match &about.color_by {
                Some(Quantity { caption, shown, .. }) => Bar {
                    caption: caption.clone(),
                    unit: shown.name.clone(),
                    ..Bar::new(palette, range, shown)
                },
                None => Bar {
                    caption: phrase("byAltitude", "Altitude", []),
                    unit: altitude.name().into(),
                    ..Bar::converted(palette, range, &|level| altitude.shown(level), &|shown| {
                        altitude.level(shown)
                    })
                },
            });
        }
    }

    /// Gives it the bar of the layer's own values, if the layer has been drawn.
    pub(super) fn add_own_bar(
        &mut self,
        LayerStatus { layer, about, range, .. }: &LayerStatus,
    ) -> Option<&mut Bar> {
        let (palette, range) = (layer.palette.as_ref()?, (*range)?);
        // A slice's own bands take the place of the palette's classes.
        let classed = Bar::of_classes(palette, range, &about.shown).filter(|_| layer.interval.is_none());
        self.bars.push(classed.unwrap_or_else(|| Bar::new(palette, range, &about.shown)));
        self.name.push(std::mem::replace(&mut self.value, about.shown.name.as_str().into()));
        self.has_swatch = false;
        self.bars.last_mut()
    }
}
