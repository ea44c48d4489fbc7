//! The sources that the demo's page offers, and who may start them.

use std::{sync::mpsc, thread::sleep, time::Duration};

use serde_json::{Value, json};

use crate::{
    provider::{Fault, Provider, cycle},
    serve::Server,
    support::Scratch,
};

fn demo(scratch: &Scratch, provider: &Provider) -> Server {
    let options = "--no-open --port 0 --variables t --steps 0,6";
    Server::start(scratch, &format!("view {options} --mirror {}", provider.url))
}

impl Server {
    fn secret(&self) -> Option<String> {
        let page = String::from_utf8(self.get("/").1).unwrap();
        Some(page.split_once("data-sources=\"")?.1.split_once('"')?.0.into())
    }

    /// As a browser sends them for the page itself.
    fn own_headers(&self) -> String {
        let (address, secret) = (&self.address, self.secret().unwrap_or_default());
        format!(
            "Host: {address}\r\nOrigin: http://{address}\r\nSec-Fetch-Site: same-origin\r\nSkybrick-Secret: {secret}"
        )
    }

    fn pick(&self, name: &str) -> Value {
        serde_json::from_slice(&self.send("POST", &format!("/sources?name={name}"), &self.own_headers()).1)
            .unwrap()
    }

    fn json(&self, path: &str) -> Value {
        serde_json::from_slice(&self.get(path).1).unwrap()
    }

    /// The state of the source of a `page`, once it has `key`.
    fn until(&self, page: &str, key: &str) -> Value {
        let look = |_| {
            sleep(Duration::from_millis(20));
            Some(self.json(&format!("{page}sources"))["own"].take()).filter(|own| own[key] == true)
        };
        (0..6000).find_map(look).unwrap()
    }
}

#[test]
fn only_the_served_page_starts_a_fetch_and_only_one() {
    let (scratch, provider) = (Scratch::new(), Provider::new());
    let [_, last] = [0, 6].map(|step| provider.publish("gfs", cycle(1), step, None));
    let server = demo(&scratch, &provider);
    let (own, secret, path) = (server.own_headers(), server.secret().unwrap(), "/sources?name=gfs");
    let origin = format!("Origin: http://{}\r\n", server.address);
    for (method, headers, status) in [
        ("POST", own.replace(&secret, &"0".repeat(secret.len())), 403),
        ("POST", own.replace(&secret, ""), 403),
        ("POST", own.replace("Skybrick-Secret", "Other"), 403),
        ("POST", own.replace(&origin, "Origin: http://127.0.0.1:1\r\n"), 403),
        ("POST", own.replace(&origin, "Origin: null\r\n"), 403),
        ("POST", own.replace(&origin, ""), 403),
        ("POST", own.replace("same-origin", "same-site"), 403),
        ("POST", own.replace("127.0.0.1", "rebound.example"), 421),
        ("OPTIONS", own.clone(), 405),
        ("GET", own.clone(), 200),
    ] {
        let (head, body) = server.send(method, path, &headers);
        assert!(head.starts_with(&format!("http/1.1 {status}")), "{method} {headers}: {head}");
        assert!(!head.contains("access-control") && !String::from_utf8_lossy(&body).contains(&secret));
    }
    for path in ["/", "/iframe.html"] {
        assert!(server.get(path).0.contains("frame-ancestors 'none'"));
    }
    assert!(server.get("/picked/gfs/").0.starts_with("http/1.1 303"));
    scratch.write("t.nc", &crate::support::forecast(0, 4));
    for name in ["t.nc", &format!("{}t.nc", provider.url), "gfs:KTLX", "nexrad", "nexrad:../x", ""] {
        assert!(server.pick(name)["error"].is_string(), "{name}");
    }
    assert!(provider.bucket().sent.is_empty());

    let (go_on, gate) = mpsc::channel::<()>();
    provider.fail(move |key| {
        (key == last).then(|| gate.recv());
        Fault::None
    });
    for name in ["gfs", "GFS", "gfs:"] {
        assert_eq!(server.pick(name), json!({"page": "/picked/gfs/"}));
    }
    let times = || server.json("/picked/gfs/data/skybrick.json")["times"].as_array().unwrap().len();
    assert!(server.until("/picked/gfs/", "is_open")["total_mb"].as_f64() > Some(0.0));
    assert_eq!(times(), 1);
    drop(go_on);
    assert!(server.until("/picked/gfs/", "has_ended")["error"].is_null());
    assert_eq!((times(), provider.most_repeats()), (2, 1));
    assert!(server.manifest().get("provider").is_none(), "the demo stays");

    let other = demo(&scratch, &provider);
    assert_ne!(other.secret(), Some(secret));
}

#[test]
fn a_page_is_told_a_late_failure_but_only_the_demos_has_a_picker() {
    let (scratch, provider) = (Scratch::with_dataset(), Provider::new());
    let [_, last] = [0, 6].map(|step| provider.publish("gfs", cycle(1), step, None));
    let url = format!("{}{last}", provider.url);
    provider.fail(move |key| if key == last { Fault::Status(503) } else { Fault::None });
    let viewed = Server::start(
        &scratch,
        &format!("view gfs --steps 0,6 --no-open --port 0 --mirror {}", provider.url),
    );
    assert!(viewed.until("/", "has_ended")["error"].as_str().unwrap().contains(&url));
    assert_eq!(viewed.json("/sources")["offers"], json!([]));

    let served = Server::start(&scratch, "serve bricks --port 0");
    assert!(served.secret().is_none() && served.get("/sources").0.starts_with("http/1.1 404"));
    for server in [viewed, served] {
        assert!(
            server.send("POST", "/sources?name=gfs", &server.own_headers()).0.starts_with("http/1.1 405")
        );
    }
    scratch.run("site bricks -o out --no-poster").ok();
    assert!(!String::from_utf8_lossy(&scratch.read("out/index.html")).contains("data-sources"));
}
