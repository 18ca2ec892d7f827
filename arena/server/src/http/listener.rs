//! Accepting connections. `axum::serve` has no limit on their number or on how long they may stall.

use std::collections::HashMap;
use std::net::{IpAddr, SocketAddr};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use axum::Router;
use axum::extract::ConnectInfo;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::{TcpListener, TcpStream};
use tokio_io_timeout::TimeoutWriter;

use crate::Config;
use crate::allowance::address_prefix;
use crate::metrics::Metrics;

const MAX_HEADER_BYTES: usize = 16 * 1024;
const TOO_MANY: &[u8] = b"HTTP/1.1 429 Too Many Requests\r\nContent-Type: application/json\r\nConnection: close\r\n\r\n\
    {\"error\": \"too many connections from your address\", \"code\": \"too_many_connections\"}";

pub(crate) async fn accept(
    listener: TcpListener,
    router: Router,
    config: &Arc<Config>,
    metrics: &Metrics,
) {
    // Each connection holds a clone of its address's entry.
    let mut open: HashMap<IpAddr, Arc<()>> = HashMap::new();
    loop {
        let (stream, peer) = match listener.accept().await {
            Ok(accepted) => accepted,
            Err(error) => {
                tracing::warn!(%error, "a connection cannot be accepted");
                tokio::time::sleep(Duration::from_millis(100)).await;
                continue;
            }
        };
        if open.len() == open.capacity() {
            open.retain(|_, entry| Arc::strong_count(entry) > 1);
            open.reserve(open.len() + 1);
        }
        let entry = open.entry(address_prefix(peer.ip())).or_default();
        let most = config.limits.connections_per_address.get() as usize;
        if Arc::strong_count(entry) <= most || config.behind_proxy {
            tokio::spawn(serve(
                Counted { stream, _entry: entry.clone() },
                peer,
                router.clone(),
                config.clone(),
            ));
        } else {
            metrics.count_refusal("too_many_connections");
            let _ = stream
                .into_std()
                .and_then(|mut stream| std::io::Write::write(&mut stream, TOO_MANY));
        }
    }
}

async fn serve(stream: Counted, peer: SocketAddr, router: Router, config: Arc<Config>) {
    let _ = stream.stream.set_nodelay(true);
    let mut stream = TimeoutWriter::new(stream);
    stream.set_timeout(Some(config.limits.stall.0));
    let router = TowerToHyperService::new(router);
    let service = service_fn(|mut request| {
        request.extensions_mut().insert(ConnectInfo(peer));
        router.call(request)
    });
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new())
        .header_read_timeout(config.limits.silence.0)
        .max_buf_size(MAX_HEADER_BYTES);
    // What goes wrong with a connection is its client's concern.
    let _ =
        Box::pin(http.serve_connection(TokioIo::new(Box::pin(stream)), service).with_upgrades())
            .await;
}

/// A stream that counts towards its address for as long as it lives, as a WebSocket too.
struct Counted {
    stream: TcpStream,
    _entry: Arc<()>,
}

type Polled<T> = Poll<std::io::Result<T>>;

impl AsyncRead for Counted {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Polled<()> {
        Pin::new(&mut self.stream).poll_read(context, buffer)
    }
}

impl AsyncWrite for Counted {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Polled<usize> {
        Pin::new(&mut self.stream).poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Polled<()> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Polled<()> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}
