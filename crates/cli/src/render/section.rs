//! Paints the flat section that the viewer has laid out, as web/ui/section-chart.js does in the page.

use skybrick_viewer::{Image, Section, Theme};

use super::pen::{Pen, covered_by_line};

/// Around the plot: left, top, right and bottom.
const MARGINS: [usize; 4] = [52, 28, 20, 40];
const GROUND: [f32; 4] = [0.55, 0.51, 0.45, 1.0];
const DASH: f32 = 4.0;
const SIZE: f32 = 12.5;

/// Of a picture that has room for one, as in the page.
pub fn height_in([width, height]: [usize; 2]) -> usize {
    if width < 320 || height < 480 { 0 } else { height * 3 / 8 }
}

pub fn picture(section: Option<&Section>, size: [usize; 2], theme: Theme) -> Image {
    let paper = theme.background().map(|channel| (255.0 * channel).round() as u8);
    let mut image = Image { size, pixels: vec![paper; size[0] * size[1]] };
    if let Some(section) = section {
        let plot = [0, 1].map(|axis| size[axis] - MARGINS[axis] - MARGINS[axis + 2]);
        paint(&mut Pen::new(&mut image, theme), section, plot);
    }
    image
}

fn paint(pen: &mut Pen, section: &Section, plot: [usize; 2]) {
    let (chart, theme) = (section.chart(plot.map(|side| side as f64).into()), pen.theme);
    let [width, height] = plot.map(|side| side as f32);
    let at = |[x, y]: [f32; 2]| [x + MARGINS[0] as f32, y + MARGINS[1] as f32];
    for (n, color) in section.fill(plot, 1.0).into_iter().enumerate() {
        pen.blend(at([(n % plot[0]) as f32, (n / plot[0]) as f32]), color.map(|it| f32::from(it) / 255.0));
    }
    for line in &chart.lines {
        let covered = line.segments.iter().flat_map(|&[[x, y, _], [to_x, to_y, _]]| {
            let along = usize::from((to_y - y).abs() > (to_x - x).abs());
            covered_by_line(&[[x, y], [to_x, to_y]], 0.9 * line.stroke.width).into_iter().filter(
                move |(pixel, _)| {
                    let is_within = (0.0..width).contains(&pixel[0]) && (0.0..height).contains(&pixel[1]);
                    is_within && !(line.stroke.dashed && pixel[along] % (2.0 * DASH) >= DASH)
                },
            )
        });
        let [r, g, b, alpha] = line.stroke.rgba(theme);
        covered.for_each(|(pixel, cover)| pen.blend(at(pixel), [r, g, b, alpha * cover]));
    }
    for x in (0..plot[0]).filter(|_| !chart.ground.is_empty()) {
        let top = chart.ground[(x * (chart.ground.len() - 1) + plot[0] / 2) / plot[0]];
        (top.round() as usize..plot[1]).for_each(|y| pen.blend(at([x as f32, y as f32]), GROUND));
    }
    for label in &chart.labels {
        pen.color = label.color;
        pen.write(&label.text, at(label.at.map(|it| it as f32)), 0.5, SIZE, 1.0);
    }
    pen.color = None;

    let rule = |pen: &mut Pen, corners: &[[f32; 2]]| {
        for ends in corners.windows(2) {
            let covered = covered_by_line(&[ends[0], ends[1]].map(|end| at(end).map(f32::round)), 1.0);
            covered.into_iter().for_each(|(pixel, cover)| pen.blend(pixel, theme.ink(0.5 * cover)));
        }
    };
    rule(pen, &[[0.0, 0.0], [width, 0.0], [width, height], [0.0, height], [0.0, 0.0]]);
    for (y, text) in &chart.levels {
        rule(pen, &[[-4.0, *y], [0.0, *y]]);
        pen.write(text, at([-7.0, *y]), 1.0, SIZE, 1.0);
    }
    for (x, text) in &chart.distances {
        rule(pen, &[[*x, height], [*x, height + 4.0]]);
        pen.write(text, at([*x, height + 13.0]), 0.5, SIZE, 1.0);
    }
    for (n, (x, text)) in chart.waypoints.iter().enumerate() {
        rule(pen, &[[*x, -4.0], [*x, height]]);
        // Only the ends are sure to have room for their places.
        let is_end = n == 0 || n + 1 == chart.waypoints.len();
        let text = if is_end { text } else { text.split(' ').next().unwrap_or_default() };
        pen.write(text, at([*x, -12.0]), if is_end { x / width } else { 0.5 }, SIZE, 1.0);
    }
    pen.write(chart.level_unit, at([-7.0, -14.0]), 1.0, SIZE, 0.75);
    pen.write("Distance (km)", at([width, height + 29.0]), 1.0, SIZE, 0.75);
}
