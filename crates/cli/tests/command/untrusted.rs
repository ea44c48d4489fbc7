//! Folders and hosts that would keep the command reading for ever, or lead it elsewhere.

use std::{
    fs::{self, File},
    io::{Read, Write},
    net::TcpStream,
    sync::atomic::{AtomicUsize, Ordering},
};

use flate2::{Compression, write::GzEncoder};
use serde_json::{Value, json};

use crate::{
    host::{host, listen},
    packs::pack_path,
    support::{Outcome, Scratch},
};

fn send(stream: &mut TcpStream, headers: &str, body: &[u8]) {
    stream.write_all(&[format!("HTTP/1.0 200 OK\r\n{headers}\r\n").as_bytes(), body].concat()).ok();
}

/// Until the client gives up.
fn stall(stream: &mut TcpStream) {
    stream.read_to_end(&mut Vec::new()).ok();
}

#[test]
fn a_bad_answer_ends_with_its_cause() {
    type Answer = fn(&mut TcpStream);
    let scratch = Scratch::new();
    let answers: [(&str, Answer); 6] = [
        ("larger than 64 MB", |stream| {
            send(stream, "", b"");
            while stream.write_all(&[b' '; 1 << 16]).is_ok() {}
        }),
        ("larger than 64 MB", |stream| send(stream, "Content-Length: 999999999999\r\n", b"{")),
        ("larger than 64 MB", |stream| {
            let mut member = GzEncoder::new(Vec::new(), Compression::fast());
            member.write_all(&vec![0; 1 << 20]).unwrap();
            send(stream, "Content-Encoding: gzip\r\n", &member.finish().unwrap().repeat(200));
        }),
        ("cut its answer off", |stream| send(stream, "Content-Length: 99\r\n", b"{")),
        ("a web page", |stream| send(stream, "", b"\xef\xbb\xbf\n<!doctype html>Please log in")),
        ("upgrade", |stream| send(stream, "", br#"{"skybrick": 3, "skybrick_catalogue": 2}"#)),
    ];
    for (cause, answer) in answers {
        let url = listen(move |_, stream| answer(stream));
        scratch.verify(&url, 1, &[&url, cause]);
        scratch.run(&format!("render {url} -o out.png")).fails(1, &[&url, cause]);
    }
}

#[test]
fn a_host_that_stalls_is_waited_for_once() {
    static REQUESTS: AtomicUsize = AtomicUsize::new(0);
    let scratch = Scratch::new();
    for has_begun in [false, true] {
        let url = listen(move |_, stream| {
            REQUESTS.fetch_add(1, Ordering::Relaxed);
            if has_begun {
                send(stream, "Content-Length: 99\r\n", b"{");
            }
            stall(stream);
        });
        let mut render = scratch.command(&format!("render {url} -o out.png"));
        Outcome::of(render.env("SKYBRICK_HTTP_SECONDS", "0.1"), b"").fails(1, &[&url, "stalled"]);
    }
    assert!(REQUESTS.load(Ordering::Relaxed) <= 2);
}

#[test]
fn a_hosts_passing_failure_is_retried() {
    static REQUESTS: AtomicUsize = AtomicUsize::new(0);
    let scratch = Scratch::with_dataset();
    let url = host(scratch.path("bricks"), |_, reply| {
        if REQUESTS.fetch_add(1, Ordering::Relaxed) < 2 {
            reply.status = 503;
        }
    });
    assert!(scratch.run(&format!("verify {url}")).ok().contains("all whole"));
}

#[test]
#[cfg(unix)]
fn a_file_without_end_is_not_read() {
    let scratch = Scratch::with_dataset();
    let manifest = scratch.json("bricks/skybrick.json");
    let has_index =
        |place: &&Value| place.to_string().contains(manifest["variables"][0]["index"].as_str().unwrap());
    let pack = &manifest["places"].as_array().unwrap().iter().find(has_index).unwrap()["pack"];
    let path = scratch.path(&format!("bricks/{}", pack_path(pack.as_str().unwrap())));
    // Only `verify` reads more than an index's range.
    let assert_refused = |cause, cause_of_whole| {
        scratch.run("info bricks").fails(1, &[cause]);
        scratch.site("bricks").fails(1, &[cause]);
        assert!(scratch.run("verify bricks").stdout.contains(cause_of_whole));
    };
    File::create(&path).unwrap().set_len(1 << 30).unwrap();
    assert_refused("checksum", "larger than 64 MB");
    fs::remove_file(&path).unwrap();
    std::os::unix::fs::symlink("/dev/zero", &path).unwrap();
    assert_refused("not a plain file", "not a plain file");
}

#[test]
fn a_sites_lists_lead_to_no_file_outside_it() {
    let scratch = Scratch::with_dataset();
    scratch.site("bricks").ok();
    let checksums = scratch.read("out/checksums.json");
    scratch.write("out/checksums.json", json!({"../t.nc": "0".repeat(24)}).to_string().as_bytes());
    scratch.run("verify out").fails(1, &["../t.nc", "outside the site"]);
    scratch.write("out/checksums.json", &checksums);

    let local = format!("file://{}", scratch.path("bricks").display());
    scratch.edit_json("out/catalogue.json", |catalogue| catalogue["datasets"][0]["url"] = local.into());
    let url = host(scratch.path("out"), |_, _| {});
    scratch.run(&format!("render {url} -o out.png")).fails(1, &["not an http or https URL"]);
}
