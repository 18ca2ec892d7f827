//! What every request passes first: who sent it, from where, and how many they have sent.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use arena_runtime::http::is_loopback;
use axum::Json;
use axum::extract::{ConnectInfo, Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use serde_json::Value;

use super::allowance::Allowances;
use super::{Address, Allowance, ApiError, Me, connection_token};
use crate::Arena;
use crate::config::Config;
use crate::db::agents::Fingerprint;

pub(super) const SUBPROTOCOL: &str = "arena";

/// A proxy sets at least one of these.
const PROXY_HEADERS: [&str; 6] =
    ["forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip"];

/// A health check or a scraper may address the server by its IP address, or name no host at all.
const PROBES: [&str; 2] = ["/api/health", "/metrics"];

const PREFLIGHT: [(&str, &str); 3] = [
    ("access-control-allow-methods", "GET, POST, PATCH, DELETE"),
    ("access-control-allow-headers", "Authorization, Content-Type, Last-Event-ID, X-API-Key"),
    ("access-control-max-age", "600"),
];

/// Routes that follow another product's conventions.
#[derive(Clone, Copy)]
pub struct Section {
    pub prefix: &'static str,
    /// The sites whose pages may use them, beside those of the config.
    pub origins: &'static [&'static str],
    pub error_body: fn(&ApiError) -> Value,
}

pub(crate) struct Guard {
    on_loopback: bool,
    /// Whether a request from this machine may start and steer matches of built-in bots.
    trusts_loopback: bool,
    admin_token: Fingerprint,
    requests: Allowances,
    registrations: Allowances,
}

impl Guard {
    pub(crate) fn new(
        config: &Config,
        on_loopback: bool,
        trusts_loopback: bool,
        admin_token: &str,
    ) -> Self {
        Self {
            on_loopback,
            trusts_loopback: trusts_loopback && on_loopback && !config.behind_proxy,
            admin_token: Fingerprint::of(admin_token),
            requests: Allowances::new(Allowance::per_second(config.limits.requests_per_second)),
            registrations: Allowances::new(Allowance::per_hour(
                config.limits.registrations_per_hour,
            )),
        }
    }

    pub(crate) fn charge_registration(&self, Address(address): Address) -> Result<(), Duration> {
        self.registrations.spend(address)
    }
}

pub(super) fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

/// The key and the admin token, as far as a request carries them. A browser cannot set the headers
/// of a WebSocket, so it offers its key as a subprotocol.
pub(super) fn secrets(headers: &HeaderMap) -> impl Iterator<Item = Fingerprint> {
    let bearer = text(headers, "authorization").and_then(|value| value.split_once(' '));
    let bearer = bearer.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    let offered = text(headers, "sec-websocket-protocol").and_then(|list| list.split_once(','));
    let offered = offered.filter(|(first, _)| *first == SUBPROTOCOL);
    let after_scheme = bearer.into_iter().chain(offered).map(|(_, secret)| secret);
    let secrets = text(headers, "x-api-key").into_iter().chain(after_scheme);
    secrets.map(|secret| Fingerprint::of(&connection_token::key_in(secret)))
}

fn host(headers: &HeaderMap) -> Option<Authority> {
    text(headers, "host")?.parse().ok()
}

pub(super) fn check_admin(arena: &Arena, headers: &HeaderMap) -> Result<(), ApiError> {
    // Hashes are compared, so the time taken tells nothing about the token.
    if secrets(headers).any(|secret| secret == arena.guard.admin_token) {
        return Ok(());
    }
    let message = "send the admin token as a bearer token: the server's ARENA_ADMIN_TOKEN, or else \
        the file admin-token in its data folder";
    Err(ApiError::new(StatusCode::UNAUTHORIZED, "admin_only", message))
}

/// Whether the request seems to come from this machine. That is no proof, since a proxy may add no
/// header, so it never opens keys, invitations or tournaments.
pub(super) fn seems_local(arena: &Arena, headers: &HeaderMap) -> bool {
    arena.guard.trusts_loopback
        && host(headers).is_some_and(|host| is_loopback(host.host()))
        && !PROXY_HEADERS.iter().any(|name| headers.contains_key(*name))
}

/// A web page can reach loopback through its reader's browser: by a name of its own that resolves
/// to 127.0.0.1, which `Host` gives away, or directly, which `Origin` does.
fn check_site(arena: &Arena, invited: &[&str], request: &Request) -> Result<(), ApiError> {
    let headers = request.headers();
    let Config { hosts, origins, .. } = &arena.config;
    let is_among =
        |names: &[String], name: &str| names.iter().any(|known| known.eq_ignore_ascii_case(name));
    let host = host(headers);
    let is_known = |host: &Authority| is_loopback(host.host()) || is_among(hosts, host.host());
    let is_address =
        |host: &Authority| host.host().trim_matches(['[', ']']).parse::<IpAddr>().is_ok();
    let is_probe = PROBES.contains(&request.uri().path())
        && (host.as_ref().is_some_and(is_address) || !headers.contains_key(header::HOST));
    let is_welcome = is_probe || host.as_ref().is_some_and(is_known);
    if (arena.guard.on_loopback || !hosts.is_empty()) && !is_welcome {
        let message = "the server is not known by that name; its operator can list it in `hosts`";
        return Err(ApiError::new(StatusCode::FORBIDDEN, "wrong_host", message));
    }
    let is_own = |origin: &str| {
        let site = origin.split_once("://").and_then(|(_, site)| site.parse::<Authority>().ok());
        site.is_some_and(|site| Some(&site) == host.as_ref() || is_among(hosts, site.as_str()))
    };
    match headers.get(header::ORIGIN).map(|origin| origin.to_str().unwrap_or_default()) {
        Some(origin)
            if !is_own(origin) && !is_among(origins, origin) && !invited.contains(&origin) =>
        {
            let message = "pages of that origin may not use this server; its operator can list \
                it in `origins`";
            Err(ApiError::new(StatusCode::FORBIDDEN, "wrong_origin", message))
        }
        _ => Ok(()),
    }
}

fn admit(arena: &Arena, peer: IpAddr, request: &mut Request) -> Result<(), ApiError> {
    let headers = request.headers();
    // Only the last entry is the proxy's own word.
    let forwarded =
        headers.get_all("x-forwarded-for").iter().next_back().filter(|_| arena.config.behind_proxy);
    let forwarded =
        forwarded.and_then(|list| list.to_str().ok()?.rsplit(',').next()?.trim().parse().ok());
    let address = forwarded.unwrap_or(peer);
    let me = secrets(headers).find_map(|key| Some(Me { member: arena.lobby.holder_of(key)?, key }));
    // An agent answers for itself alone, so that its neighbours cannot lock it out.
    let charged =
        me.as_ref().map_or_else(|| arena.guard.requests.spend(address), |me| me.member.charge(1));
    charged.map_err(|wait| ApiError::rate_limited("requests", wait))?;
    request.extensions_mut().insert(me);
    request.extensions_mut().insert(Address(address));
    Ok(())
}

pub(super) async fn layer(
    State((arena, sections)): State<(Arena, Arc<[Section]>)>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    mut request: Request,
    next: Next,
) -> Response {
    let section = sections.iter().find(|section| request.uri().path().starts_with(section.prefix));
    let site = check_site(&arena, section.map_or(&[], |section| section.origins), &request);
    let origin = request.headers().get(header::ORIGIN).filter(|_| site.is_ok()).cloned();
    let mut response = match site.and_then(|()| admit(&arena, peer.ip(), &mut request)) {
        Ok(()) if request.method() == Method::OPTIONS && origin.is_some() => {
            PREFLIGHT.into_response()
        }
        Ok(()) => next.run(request).await,
        Err(refusal) => refusal.into_response(),
    };
    if let Some(error) = response.extensions_mut().remove::<ApiError>() {
        arena.metrics.count_refusal(&error.code);
        if let Some(section) = section {
            *response.body_mut() = Json((section.error_body)(&error)).into_response().into_body();
            response.headers_mut().remove(header::CONTENT_LENGTH);
        }
    }
    let headers = response.headers_mut();
    headers.extend(origin.map(|origin| (header::ACCESS_CONTROL_ALLOW_ORIGIN, origin)));
    headers.insert(header::VARY, HeaderValue::from_static("Origin"));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    response
}
