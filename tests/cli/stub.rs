//! An HTTP server on loopback that answers as a test tells it to.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::Value;

#[derive(Clone)]
pub(crate) struct Request {
    /// How many came before it.
    pub(crate) number: usize,
    pub(crate) path: String,
    pub(crate) headers: HashMap<String, String>,
    pub(crate) body: Value,
}

/// A status with any headers after it, and a body.
pub(crate) type Reply = (&'static str, String);

pub(crate) struct Stub {
    pub(crate) url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Stub {
    pub(crate) fn new(respond: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let requests = Arc::<Mutex<Vec<_>>>::default();
        let stub = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            requests: requests.clone(),
        };
        let serve = move |stream: TcpStream| {
            let mut stream = BufReader::new(stream);
            let head: Vec<_> = (&mut stream)
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty())
                .collect();
            let headers: HashMap<String, String> = head
                .iter()
                .filter_map(|line| line.split_once(": "))
                .map(|(name, value)| (name.into(), value.into()))
                .collect();
            let body = serde_json::from_reader(
                (&mut stream).take(headers.get("content-length")?.parse().ok()?),
            )
            .ok()?;
            let mut all = requests.lock().unwrap();
            let request = Request {
                number: all.len(),
                path: head[0].split(' ').nth(1)?.into(),
                headers,
                body,
            };
            all.push(request.clone());
            drop(all);
            let (status, body) = respond(&request);
            stream.get_mut().write_all(format!("HTTP/1.0 {status}\r\n\r\n{body}").as_bytes()).ok()
        };
        std::thread::spawn(move || {
            std::thread::scope(|scope| {
                listener.incoming().flatten().for_each(|stream| drop(scope.spawn(|| serve(stream))))
            })
        });
        stub
    }

    pub(crate) fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

/// An address at which nothing listens.
pub(crate) fn nowhere() -> String {
    format!("http://{}", TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap())
}
