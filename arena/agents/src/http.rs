//! The HTTP client of webhooks and of `arena connect`.

use std::error::Error;
use std::net::IpAddr;

use reqwest::redirect::Policy;
use reqwest::{Client, Response, Url};

/// A client for `url`. It follows no redirect, since a key or a seat's cards would go along.
pub fn client(url: &Url) -> Result<Client, String> {
    // An error only means that a provider is installed already.
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds in seconds")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let mut builder = Client::builder().redirect(Policy::none());
    if url.host_str().is_some_and(is_loopback) {
        builder = builder.no_proxy();
    }
    if url.scheme() == "http" {
        // Loading the system's certificates is slow, and fails where it has none.
        builder = builder.tls_certs_only([]);
    }
    builder.build().map_err(explain)
}

/// Whether `host`, as a URL writes it, names this machine.
pub fn is_loopback(host: &str) -> bool {
    host.eq_ignore_ascii_case("localhost")
        || host.trim_matches(['[', ']']).parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

/// The root cause of `error`, without the URL, which may hold a secret.
pub fn explain(error: reqwest::Error) -> String {
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn Error), |&cause| cause.source());
    causes.last().unwrap_or(&error).to_string()
}

pub enum BodyError {
    TooLong,
    Broken(reqwest::Error),
}

/// Reads a body of at most `limit` bytes.
pub async fn body(mut response: Response, limit: usize) -> Result<Vec<u8>, BodyError> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(BodyError::Broken)? {
        if body.len() + chunk.len() > limit {
            return Err(BodyError::TooLong);
        }
        body.extend_from_slice(&chunk);
    }
    Ok(body)
}
