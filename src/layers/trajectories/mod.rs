//! Trajectories: the paths of parcels through the times, or through the winds of one time.

mod curves;
mod journey;

use std::{cell::RefCell, rc::Rc};

use skybrick_field::VerticalAxis;

use self::curves::Look;
use super::{
    Kind, Options,
    barbs::wind_components,
    defaults::Defaults,
    description::Description,
    draw::{Draw, incomplete},
    legend::Legend,
    marks::Marks,
    resolve::Resolver,
    status::LayerStatus,
    text::{Text, phrase},
};
use crate::{
    data::flow::{Journey, Motion, Tracing},
    error::Wait,
    scene::{
        Color, Layer, Palette, Scene,
        round::{number, round_to_step},
    },
};

const COLOR: Color = Color::hex(0xd1452f);
const SEEDS: usize = 300;
const MOST_POINTS: usize = 1_500_000;
const HOURS: f64 = 48.0;
/// Streamlines are as long as it takes a wind of this many km an hour to cross the domain.
const STEADY_KM_H: f64 = 250.0;

pub struct Trajectories;

impl Kind for Trajectories {
    fn options(&self) -> Options {
        Options { surface: false, cuts: false, filter: false }
    }

    fn complete(&self, layer: &mut Layer, defaults: &mut Defaults) -> Result<(), Wait> {
        let Defaults { resolver, scene, space, height, .. } = defaults;
        let (time, (dataset, variable)) = (resolver.time_of(scene)?, resolver.variable_of(scene, layer)?);
        let times = resolver.times_of(dataset, &variable)?;
        if *layer.steady.get_or_insert(times.len() < 2) {
            let hours = (space.extent.size().max_element() / STEADY_KM_H).min(24.0);
            layer.hours.get_or_insert(round_to_step(hours, if hours < 2.0 { 0.1 } else { 1.0 }).max(0.1));
        } else {
            let start = *layer.start.get_or_insert(time);
            layer.hours.get_or_insert(if Some(&start) >= times.last() { -HOURS } else { HOURS });
        }
        let seeds = layer.seeds.get_or_insert_default();
        if seeds.points.is_empty() {
            let [lon, lat] =
                space.lon_lat_limits().map(|ends| ends.map(|degrees| round_to_step(degrees, 0.01)));
            (seeds.lon, seeds.lat) = (seeds.lon.or(Some(lon)), seeds.lat.or(Some(lat)));
            (seeds.level, seeds.count) = (seeds.level.or(Some(height.range)), seeds.count.or(Some(SEEDS)));
        }
        if layer.color.is_none() {
            layer.color = Some(COLOR);
            layer.color_by.get_or_insert(Layer::ALTITUDE.into());
        }
        match layer.painter() {
            Some(painter) => defaults.color(layer, &painter)?,
            None => layer.palette = layer.palette.take().or(Palette::named("turbo")),
        }
        Ok(())
    }

    fn components(
        &self,
        resolver: &mut Resolver,
        scene: &Scene,
        layer: &Layer,
    ) -> Result<(Vec<Layer>, f64), Wait> {
        wind_components(resolver, scene, layer)
    }

    fn mark(&self, draw: &mut Draw, marks: &mut Marks) -> Result<(), Wait> {
        // The rest of the picture does not wait for them.
        match add_paths(draw, marks) {
            Err(Wait::Pending) => _ = draw.resolver.streamer.shortfall.get_or_insert(Wait::Pending),
            other => other?,
        }
        Ok(())
    }

    fn describe(&self, layer: &Layer, about: &mut Description) {
        about.name = match layer.steady {
            Some(true) => phrase("types.streamlines", "Streamlines", []),
            _ => phrase("types.trajectories", "Trajectories", []),
        };
    }

    fn legend(&self, status: &LayerStatus, scene: &Scene, legend: &mut Legend) {
        legend.add_paint_bar(status, scene);
    }
}

fn add_paths(draw: &mut Draw, marks: &mut Marks) -> Result<(), Wait> {
    let (layer, scene, height) = (draw.layer, draw.setting.scene, draw.setting.lod.height);
    let (seeds, is_steady) = (layer.seeds.as_ref().ok_or_else(incomplete)?, layer.steady == Some(true));
    // Those of a later time would be made again when that is shown.
    if is_steady && draw.time != draw.resolver.time_of(scene)? {
        return Ok(());
    }
    let journey = draw.resolver.journey(scene, layer, height.axis)?;
    let (resolver, grid) = (&mut *draw.resolver, &journey.times[0].1[0].index.grid);
    let start = if is_steady { draw.time } else { journey.start };
    let surface =
        seeds.on.as_ref().map(|on| resolver.field_of(scene, &layer.with_variable(&on.variable), start));
    let (surface, tier) = (surface.transpose()?, seeds.tier(grid));
    let fields = journey.times.iter().flat_map(|(_, fields)| fields).chain(&surface);
    let key = (Vec::from_iter(fields.map(|field| field.id)), seeds.clone(), start, journey.seconds);
    if !resolver.mark_cache.has(&key) {
        let tracing = Tracing::new(
            &journey,
            &seeds.places(resolver, height.axis, surface.as_ref())?,
            tier,
            MOST_POINTS,
        )?;
        resolver.mark_cache.start(key.clone(), async { RefCell::new(tracing) });
    }
    let tracing: Rc<RefCell<Tracing>> = resolver.mark_cache.advance(&key, &mut resolver.cache)?;
    tracing.borrow_mut().advance(&mut resolver.cache)?;

    let now = (!is_steady).then(|| (draw.time.seconds() - start.seconds()) as f64);
    let (look, space) = (Look::of(layer, height), marks.space.clone());
    let (own, shared) = (look.clone(), (tracing.clone(), space.clone()));
    let work = async move { own.curves(&shared.0, &shared.1).await };
    let curves = resolver.mark_cache.make((key.clone(), look.clone()), &mut resolver.cache, work)?;
    let own = curves.clone();
    marks.drawings.push(
        resolver.mark_cache.make((key, look, now), &mut resolver.cache, async move { own.heads(now) })?,
    );
    marks.drawings.push(curves.drawing.clone());
    marks.currents.push(curves.currents.clone());

    let status = &mut *draw.status;
    (status.range, status.thinning) = (curves.range, [1 << tier; 2]);
    status.remark = remark(layer, &journey, [curves.currents.lines.len(), curves.started], height.axis);
    status.blank = (curves.started == 0).then_some("no seed lies within the data");
    Ok(())
}

/// How they were made. `counts` are those that are shown, and all.
fn remark(layer: &Layer, journey: &Journey, counts: [usize; 2], axis: VerticalAxis) -> Text {
    let hours = number(journey.seconds.abs() / 3600.0, 3).into();
    let start = Text::Time { time: journey.start };
    let mut remark = match layer.steady {
        Some(true) => phrase("flow.steady", "{} h in the winds of this time", [hours]),
        _ if journey.seconds < 0.0 => phrase("flow.back", "{} h back from {}", [hours, start]),
        _ => phrase("flow.forward", "{} h from {}", [hours, start]),
    };
    if let Some(ascent) = layer.ascent {
        let [shown, all] = counts.map(Text::Count);
        let rise = format!("{ascent} {}", if axis == VerticalAxis::Pressure { "hPa" } else { "m" });
        remark.push(phrase("flow.rising", "{} of {} rise by {}", [shown, all, rise.into()]));
    }
    remark.push(match journey.motion {
        Motion::Kinematic => Text::default(),
        Motion::Isentropic => {
            phrase("flow.isentropic", "On isentropes, since the data have no vertical motion", [])
        }
        Motion::Moist => phrase(
            "flow.moist",
            "On isentropes with the heat of condensation, since the data have no vertical motion",
            [],
        ),
        Motion::Level => phrase("flow.level", "On one level, since the data have no vertical motion", []),
    });
    remark
}
