//! What a decoder makes of a loop.

use skybrick_gif::Gif;

#[test]
fn a_core_of_one_pixel_keeps_its_colour_among_thousands() {
    let shades = (0..128 * 128).map(|n| [(n % 128) as u8, (n / 128) as u8 + 100, 60, 255]);
    let mut frames = vec![Vec::from_iter(shades); 2];
    (frames[0][500], frames[1][900]) = ([255, 0, 255, 255], [255, 0, 0, 255]);
    let mut gif = Gif::new([128, 128]).unwrap();
    frames.iter().for_each(|frame| gif.add(frame, 450).unwrap());
    let bytes = gif.finish().unwrap();

    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let (mut decoder, mut screen) = (options.read_info(&bytes[..]).unwrap(), vec![[0; 4]; 128 * 128]);
    for (expected, (changed, core)) in frames.iter().zip([(128 * 128, 500), (2, 900)]) {
        let frame = decoder.read_next_frame().unwrap().unwrap();
        let painted = frame.buffer.as_chunks::<4>().0.iter().enumerate().filter(|(_, pixel)| pixel[3] > 0);
        assert_eq!((painted.clone().count(), frame.delay), (changed, 45));
        painted.for_each(|(n, pixel)| screen[n] = *pixel);
        assert_eq!(screen[core], expected[core]);
        // 254 colours over 128 × 128 shades lie 8 apart.
        let mut errors = screen.concat().into_iter().zip(expected.concat()).map(|(a, b)| a.abs_diff(b));
        assert!(errors.all(|error| error <= 8));
    }
}
