//! NEXRAD Level II: messages 31 and 1, plain and in bzip2 records, and real-time chunks.

#![no_main]

use skybrick_fuzz::{radar::*, start, weather_file};

fn seeds() -> Vec<Vec<u8>> {
    let messages = messages_31(&SMALL_VOLUME, 0);
    let bodies =
        [messages.concat(), messages[1..].concat(), records(&messages), messages_1(&SMALL_VOLUME).concat()];
    [&bodies.map(|body| nexrad(b"KTST", &body))[..], &chunks(&SMALL_VOLUME, 0)].concat()
}

libfuzzer_sys::fuzz_target!(init: start(seeds), |bytes: &[u8]| weather_file(bytes));
