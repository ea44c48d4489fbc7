//! Loops, turntables and flat sections from `render`.

use std::io::Cursor;

use serde_json::{Value, json};

use crate::support::{Scratch, series};

fn with_scene(scene: Value) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("run.nc", &series("t", "K", 0..3));
    scratch.run("convert run.nc -o out").ok();
    scratch.write("scene.json", scene.to_string().as_bytes());
    scratch
}

fn png(scratch: &Scratch, name: &str) -> Vec<[u8; 3]> {
    let mut reader = png::Decoder::new(Cursor::new(scratch.read(name))).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut bytes).unwrap();
    bytes.as_chunks().0.into()
}

/// Each as a player shows it, with its hundredths of a second.
fn frames(scratch: &Scratch, name: &str) -> Vec<(Vec<[u8; 3]>, u16)> {
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let mut decoder = options.read_info(Cursor::new(scratch.read(name))).unwrap();
    let (mut screen, mut frames) =
        (vec![[0; 3]; usize::from(decoder.width() * decoder.height())], Vec::new());
    while let Some(frame) = decoder.read_next_frame().unwrap() {
        let pixels = screen.iter_mut().zip(frame.buffer.as_chunks::<4>().0);
        pixels.filter(|(_, new)| new[3] > 0).for_each(|(old, new)| old.copy_from_slice(&new[..3]));
        frames.push((screen.clone(), frame.delay));
    }
    frames
}

fn slice(axis: &str) -> Value {
    json!({ "type": "slice", "variable": "t", "axis": axis, "palette": [[198, "#000000"], [210, "#f00000"]] })
}

fn greatest_difference(a: &[[u8; 3]], b: &[[u8; 3]]) -> u8 {
    a.as_flattened().iter().zip(b.as_flattened()).map(|(a, b)| a.abs_diff(*b)).max().unwrap()
}

#[test]
fn each_frame_of_a_loop_is_the_picture_of_its_own_time() {
    let mut scene =
        json!({ "layers": [slice("level")], "caption": "Warmer", "time": "2020-01-01T01:00:00Z" });
    let scratch = with_scene(scene.clone());
    scratch.run("render out --scene scene.json --size 300x120 -o loop.GIF").ok();
    let frames = frames(&scratch, "loop.GIF");
    assert_eq!(Vec::from_iter(frames.iter().map(|frame| frame.1)), [45, 45, 135]);
    for hour in [0, 2] {
        scene["time"] = json!(format!("2020-01-01T0{hour}:00:00Z"));
        scratch.write("one.json", scene.to_string().as_bytes());
        scratch.run("render out --scene one.json --size 300x120 -o one.png").ok();
        let [own, other] = [hour, 1].map(|n| greatest_difference(&frames[n].0, &png(&scratch, "one.png")));
        assert!(own < 30 && other > 100, "{hour}: {own} {other}");
    }
}

#[test]
fn a_turntable_goes_once_around() {
    let scene = |heading| json!({ "layers": [slice("level")], "map": false, "camera": { "lon": 0, "lat": 1, "distance_km": 900, "heading": heading } });
    let scratch = with_scene(scene(10));
    let job = "render out --scene scene.json --size 48x32 --no-text";
    scratch.run(&format!("{job} --turntable -o turn.gif")).ok();
    scratch.run(&format!("{job} --turntable -o turn.png")).fails(1, &[".gif"]);
    scratch.write("scene.json", scene(100).to_string().as_bytes());
    scratch.run(&format!("{job} -o quarter.png")).ok();
    let (frames, quarter) = (frames(&scratch, "turn.gif"), png(&scratch, "quarter.png"));
    assert_eq!(frames.len(), 60);
    assert!(
        greatest_difference(&frames[15].0, &quarter) < 10
            && greatest_difference(&frames[0].0, &quarter) > 100
    );
}

#[test]
fn a_section_lies_flat_under_the_picture() {
    let scratch = with_scene(json!({
        "layers": [slice("path")], "path": [[-1.5, 1], [0.5, 1]], "vertical": { "range": [1000, 500] }, "map": false,
    }));
    scratch.run("render out --scene scene.json --size 472x480 -o out.png").ok();
    let pixels = png(&scratch, "out.png");
    // Its plot reaches from x = 52 to 452. The data are 200 + lon + 2 lat, and a kelvin is 20 levels of red.
    for (x, lon) in [(102, -1.25), (252, -0.5), (402, 0.25)] {
        let [red, green, _] = pixels[380 * 472 + x];
        assert!((f64::from(red) - 20.0 * (4.0 + lon)).abs() < 1.5 && green == 0, "{x}: {red} {green}");
    }
}
