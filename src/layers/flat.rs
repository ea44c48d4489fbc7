//! The vertical section, unrolled. Positions are CSS pixels from the top left of its plot.

use std::rc::Rc;

use glam::{DVec2, DVec3, Vec3Swizzles};
use serde::Serialize;
use skybrick_field::Missing;

use super::{
    barbs::winds::{STAFF, Winds},
    body::Body,
    contours::lines::Contours,
    guides::waypoint_text,
    streamlines::Strokes,
};
use crate::{
    data::{distinct, raster::Raster, section_samples::SectionSamples},
    gpu::picture::LayerStyle,
    scene::{
        AltitudeUnit, Flight, ShownAltitude, Units,
        round::nice_step,
        transfer::{COLOR_COUNT, FOLDED_COLOR},
    },
    work::at_once,
    world::{
        drawing::{Line, Page, StrokeStyle},
        map::{Align, Label, axis},
        path,
        sheet::Sheet,
        space::Height,
    },
};

/// The least distance between two numbers on the axis of distance.
const DISTANCE_ROOM: f64 = 50.0;
/// Between the lines of a hatching.
const HATCH: f64 = 7.0;
/// These show on light and on dark. web/ui/section-chart.js has the same, for the key.
const HATCH_COLOR: [u8; 4] = [128, 136, 148, 150];
const GROUND_COLOR: [u8; 4] = [140, 130, 116, 110];

/// The layers with `axis: "path"`.
#[derive(Clone, PartialEq)]
pub struct Section {
    pub waypoints: Vec<[f64; 2]>,
    /// Off the Earth.
    pub km_per_degree: Option<f64>,
    pub height: Height,
    pub units: Units,
    pub fills: Vec<(Rc<SectionSamples>, Rc<Body>)>,
    pub contours: Vec<(Rc<Contours>, StrokeStyle)>,
    pub winds: Vec<Winds>,
    pub streamlines: Vec<(Rc<SectionSamples>, Rc<Strokes>, StrokeStyle)>,
    pub flight: Option<Flight>,
    /// Of all of these. The first tells where data are missing.
    pub sample_sets: Vec<Rc<SectionSamples>>,
}

/// Shorter segments of contours are merged.
const LEAST_PIXELS: f64 = 1.5;

/// All of a flat section but its fill.
#[derive(Serialize)]
pub struct Chart {
    pub lines: Vec<Line>,
    pub labels: Vec<Label>,
    /// The y of the ground at even steps from the left edge to the right one.
    pub ground: Vec<f32>,
    /// Ticks: their x or y, and their text.
    pub distances: Vec<(f32, String)>,
    pub waypoints: Vec<(f32, String)>,
    pub levels: Vec<(f32, String)>,
    pub level_unit: &'static str,
    /// The kinds of gap that the fill shows.
    pub gaps: Vec<&'static str>,
}

/// As it is painted: a gap that needs no mark has none.
fn marked(gap: Missing) -> Option<Missing> {
    match gap {
        Missing::NoEcho => None,
        Missing::ConeOfSilence | Missing::RangeFolded => Some(gap),
        _ => Some(Missing::NoData),
    }
}

/// Neither is premultiplied.
fn over(front: [u8; 4], behind: [u8; 4]) -> [u8; 4] {
    let (near, far) = (255 * u32::from(front[3]), u32::from(255 - front[3]) * u32::from(behind[3]));
    if far == 0 {
        return front;
    }
    let mix = |n: usize| {
        (near * u32::from(front[n]) + far * u32::from(behind[n]) + (near + far) / 2) / (near + far)
    };
    [mix(0) as u8, mix(1) as u8, mix(2) as u8, ((near + far + 127) / 255) as u8]
}

impl SectionSamples {
    fn nearest(&self, position: DVec2) -> usize {
        let [nx, ny] = self.raster.size;
        ((position.y + 0.5) as usize).min(ny - 1) * nx + ((position.x + 0.5) as usize).min(nx - 1)
    }

    /// Why a point has no value, and whether the ground is the cause.
    fn gap(&self, point: usize) -> Option<(Missing, bool)> {
        let has_ground = !self.ground[point % self.raster.size[0]].is_nan();
        self.gaps[point].map(|gap| (gap, gap == Missing::BelowBottom && has_ground))
    }
}

impl Section {
    fn length_km(&self) -> f64 {
        path::length_km(&self.waypoints)
    }

    /// The longitude, latitude, km along the path, and hPa or m at shares of the plot's width and height.
    pub fn place(&self, shares: DVec2) -> [f64; 4] {
        let km = shares.x * self.length_km();
        let [lon, lat] = path::along(&self.waypoints, km);
        [lon, lat, km, self.height.level((1.0 - shares.y) * self.height.top_z())]
    }

    /// Why the first layer has no value at shares of the plot's width and height, if it has none.
    pub fn gap(&self, shares: DVec2) -> Option<&'static str> {
        let samples = self.sample_sets.first()?;
        let position = samples.key.sheet.position(shares.with_y(1.0 - shares.y));
        match samples.gap(samples.nearest(position)) {
            gap if samples.is_underground(position) || gap.is_some_and(|(_, is_ground)| is_ground) => {
                Some("ground")
            }
            Some((gap, _)) => Some(marked(gap).unwrap_or(gap).status()),
            None => None,
        }
    }

    /// The flight level's line, with its name and the full hours.
    fn track(&self, flight: Flight, size: DVec2) -> (Line, Vec<Label>) {
        let altitude = ShownAltitude { axis: self.height.axis, unit: AltitudeUnit::FlightLevel };
        let level = altitude.level(flight.flight_level);
        let y = size.y * (1.0 - self.height.z(level) / self.height.top_z());
        let mut line = Line::new(StrokeStyle { halo: true, ..StrokeStyle::ink(1.0, 2.2) });
        line.add(&[0.0, size.x].map(|x| DVec3::new(x, y, 0.0)));
        let mut labels = vec![Label::new(altitude.label(level), DVec2::new(24.0, y + 11.0), Align::Centre)];
        let per_second = size.x * flight.km_a_second() / self.length_km();
        let first = (-flight.departure.seconds()).rem_euclid(3600) as f64;
        for seconds in
            (0..100).map(|n| first + 3600.0 * f64::from(n)).take_while(|it| it * per_second <= size.x)
        {
            let (x, hour) = (seconds * per_second, flight.departure.after(seconds).hour);
            line.add(&[-3.0, 3.0].map(|side| DVec3::new(x, y + side, 0.0)));
            let label = Label::new(format!("{hour:02}Z"), DVec2::new(x, y - 11.0), Align::Centre);
            if label.fits(size, &labels, DVec2::new(8.0, 0.0)) {
                labels.push(label);
            }
        }
        (line, labels)
    }

    pub fn chart(&self, size: DVec2) -> Chart {
        let pixel = |sheet: &Sheet, position: DVec2| {
            let shares = sheet.unrolled(position);
            (shares.with_y(1.0 - shares.y) * size).extend(0.0)
        };
        let page =
            Page { size, pixel: 1.0, project: &|point: DVec3| Some(point.xy()), is_hidden: &|_, _| false };
        let (mut lines, mut labels) = (Vec::new(), Vec::new());
        for (contours, stroke) in &self.contours {
            let drawing = at_once(contours.drawing(*stroke, &pixel));
            drawing.add_labels(&page, &mut labels);
            lines.extend(drawing.lines.into_iter().map(|line| line.without_detail(LEAST_PIXELS)));
        }
        for winds in &self.winds {
            let mut line = Line::new(winds.stroke);
            winds.on_wall(size, &mut |position, glyph| {
                let station = pixel(winds.sheet(), position);
                let at = |end: DVec2| station + DVec3::new(end.x, -end.y, 0.0) * 0.9 * STAFF;
                glyph.iter().for_each(|ends| line.add(&ends.map(at)));
            });
            lines.push(line);
        }
        for (samples, strokes, stroke) in &self.streamlines {
            let mut line = Line::new(*stroke);
            for points in strokes.iter() {
                line.add(&Vec::from_iter(points.iter().map(|&at| pixel(&samples.key.sheet, at))));
            }
            lines.push(line);
        }
        if let Some(flight) = self.flight {
            let (line, times) = self.track(flight, size);
            labels.retain(|label| label.fits(size, &times, DVec2::splat(2.0)));
            labels.extend(times);
            lines.push(line);
        }

        let (length, altitude) = (self.length_km(), axis::altitude(self.units, self.height.axis));
        let x = |km: f64| (size.x * km / length) as f32;
        let y = |level: f64| (size.y * (1.0 - self.height.z(level) / self.height.top_z())) as f32;
        let grounded = self.sample_sets.iter().find(|samples| samples.ground.iter().any(|row| !row.is_nan()));
        let ground = grounded.iter().flat_map(|samples| {
            let steps = samples.ground.len() - 1;
            let post =
                move |n: usize| samples.key.sheet.position(DVec2::X * n as f64 / steps as f64).x.round();
            (0..=steps).map(move |n| {
                (size.y * (1.0 - samples.ground[post(n) as usize].max(0.0) / samples.raster.last().y)) as f32
            })
        });
        let precision = nice_step(length / 20_000.0).clamp(0.01, 0.1);
        let waypoints =
            path::divided(&self.waypoints, 1.0).into_iter().filter(|point| point.is_waypoint).enumerate();
        let waypoint = |(n, it): (usize, path::Point)| {
            (x(it.distance_km), waypoint_text(n, self.km_per_degree, it.lon_lat, precision))
        };
        let first = self.sample_sets.iter().take(1);
        let gaps = first.flat_map(|samples| (0..samples.gaps.len()).filter_map(|point| samples.gap(point)));
        let gaps = gaps.filter(|(_, is_ground)| !is_ground).filter_map(|(gap, _)| marked(gap));
        let distances = axis::round_numbers([0.0, length], size.x / DISTANCE_ROOM);
        let levels = axis::ticks(self.height, altitude, size.y).into_iter();
        Chart {
            lines,
            labels,
            ground: ground.collect(),
            distances: distances.map(|km| (x(km), km.to_string())).collect(),
            waypoints: waypoints.map(waypoint).collect(),
            levels: levels.map(|(level, text)| (y(level), text)).collect(),
            level_unit: altitude.name(),
            gaps: distinct(gaps.map(Missing::status)),
        }
    }

    /// Rows of RGBA pixels from the top, `scale` of them to a CSS pixel: the slices, and where data are missing.
    pub fn fill(&self, [width, height]: [usize; 2], scale: f64) -> Vec<[u8; 4]> {
        let mut pixels = vec![[0; 4]; width * height];
        let mut paint = |samples: &SectionSamples, color: &dyn Fn(DVec2, [usize; 2]) -> Option<[u8; 4]>| {
            for x in 0..width {
                let top = samples.key.sheet.position(DVec2::new((x as f64 + 0.5) / width as f64, 1.0));
                for y in 0..height {
                    let position = top.with_y(top.y * (1.0 - (y as f64 + 0.5) / height as f64));
                    let pixel = &mut pixels[y * width + x];
                    color(position, [x, y]).inspect(|&color| *pixel = over(color, *pixel));
                }
            }
        };
        let period = (HATCH * scale).round().max(3.0) as usize;
        let is_hatched = |steps: usize| (steps % period) < (period / 6).max(1);
        for samples in self.sample_sets.iter().take(1) {
            paint(samples, &|position, [x, y]| match samples.gap(samples.nearest(position))? {
                (_, true) => Some(GROUND_COLOR),
                (gap, _) => match marked(gap)? {
                    Missing::RangeFolded => Some(FOLDED_COLOR),
                    Missing::ConeOfSilence if is_hatched(x + height - y) => Some(HATCH_COLOR),
                    _ => is_hatched(x + y).then_some(HATCH_COLOR),
                },
            });
        }
        for (samples, body) in &self.fills {
            let LayerStyle::Slice { transfer, bands, opacity, .. } = &body.drawn.style else { continue };
            let (mut colors, [low, high], sheet) =
                (transfer.banded_colors(*bands), transfer.range, &samples.key.sheet);
            colors.iter_mut().for_each(|color| color[3] = (f32::from(color[3]) * opacity).round() as u8);
            let [least, most] = transfer.passed();
            let shown = at_once(Raster::new(samples.raster.size, f64::MAX, &mut |index| {
                let position = index.map(|i| i as f64).into();
                let has_value = samples.gaps[samples.nearest(position)].is_none();
                f64::from(u8::from(has_value && body.shows_at(sheet.world(position, self.height))))
            }));
            paint(samples, &|position, _| {
                // The fill ends halfway to the points that lack a value.
                let nearest = f64::from(samples.raster.values[samples.nearest(position)]);
                let value = match samples.raster.at(position) {
                    value if value.is_nan() => nearest,
                    // Asking every member for every pixel would block the page.
                    _ if samples.members.is_some()
                        && samples.raster.rise_around(position) > (high - low) / 256.0 =>
                    {
                        samples.at(position)
                    }
                    value => value,
                };
                let is_shown = (least..=most).contains(&value) && shown.at(position) >= 0.5;

                let part = ((value - low) / (high - low) * COLOR_COUNT as f64) as usize;
                is_shown.then(|| colors[part.min(COLOR_COUNT - 1)])
            });
        }
        pixels
    }
}
