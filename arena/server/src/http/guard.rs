//! The checks on a request: who sent it, from where, and how many they have sent.

use std::net::IpAddr;
use std::sync::Arc;

use arena_agents::http::is_loopback;
use arena_store::Fingerprint;
use axum::extract::Request;
use axum::http::uri::Authority;
use axum::http::{HeaderMap, StatusCode, header};

use super::connection_token;
use crate::accounts::Account;
use crate::allowance::Allowances;
use crate::{Accounts, Allowance, ApiError, Config};

pub(super) const SUBPROTOCOL: &str = "arena";

/// A proxy sets at least one of these.
const PROXY_HEADERS: [&str; 6] =
    ["forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip"];

/// A health check or a scraper may address the server by its IP address, or name no host at all.
const PROBES: [&str; 2] = ["/api/health", "/metrics"];

pub(crate) struct Guard {
    on_loopback: bool,
    /// Whether a request from this machine may start and steer matches of built-in bots.
    trusts_loopback: bool,
    admin_token: Fingerprint,
    requests: Allowances,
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
        }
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

pub(super) fn check_admin(guard: &Guard, headers: &HeaderMap) -> Result<(), ApiError> {
    // Hashes are compared, so the time taken tells nothing about the token.
    if secrets(headers).any(|secret| secret == guard.admin_token) {
        return Ok(());
    }
    let message = "send the admin token as a bearer token: the server's ARENA_ADMIN_TOKEN, or else \
        the file admin-token in its data folder";
    Err(ApiError::new(StatusCode::UNAUTHORIZED, "admin_only", message))
}

/// Whether the request seems to come from this machine. That is no proof, since a proxy may add no
/// header, so it never opens keys, invitations or tournaments.
pub(super) fn seems_local(guard: &Guard, headers: &HeaderMap) -> bool {
    guard.trusts_loopback
        && host(headers).is_some_and(|host| is_loopback(host.host()))
        && !PROXY_HEADERS.iter().any(|name| headers.contains_key(*name))
}

/// A web page can reach loopback through its reader's browser: by a name of its own that resolves
/// to 127.0.0.1, which `Host` gives away, or directly, which `Origin` does.
pub(super) fn check_site(
    guard: &Guard,
    config: &Config,
    invited: &[&str],
    request: &Request,
) -> Result<(), ApiError> {
    let headers = request.headers();
    let Config { hosts, origins, .. } = config;
    let is_among =
        |names: &[String], name: &str| names.iter().any(|known| known.eq_ignore_ascii_case(name));
    let host = host(headers);
    let is_known = |host: &Authority| is_loopback(host.host()) || is_among(hosts, host.host());
    let is_address =
        |host: &Authority| host.host().trim_matches(['[', ']']).parse::<IpAddr>().is_ok();
    let is_probe = PROBES.contains(&request.uri().path())
        && (host.as_ref().is_some_and(is_address) || !headers.contains_key(header::HOST));
    let is_welcome = is_probe || host.as_ref().is_some_and(is_known);
    if (guard.on_loopback || !hosts.is_empty()) && !is_welcome {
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

/// Who a request is from.
#[derive(Clone)]
pub(super) struct Sender {
    pub(super) address: IpAddr,
    /// The account whose key it carries, and that key.
    pub(super) account: Option<(Arc<Account>, Fingerprint)>,
}

/// Finds out who has sent a request, and charges them for it.
pub(super) fn admit(
    guard: &Guard,
    config: &Config,
    accounts: &Accounts,
    peer: IpAddr,
    headers: &HeaderMap,
) -> Result<Sender, ApiError> {
    // Only the last entry is the proxy's own word.
    let forwarded =
        headers.get_all("x-forwarded-for").iter().next_back().filter(|_| config.behind_proxy);
    let forwarded =
        forwarded.and_then(|list| list.to_str().ok()?.rsplit(',').next()?.trim().parse().ok());
    let address = forwarded.unwrap_or(peer);
    let account = secrets(headers).find_map(|key| Some((accounts.with_key(key)?, key)));
    // An agent answers for itself alone, so that its neighbours cannot lock it out.
    let charged = match &account {
        Some((account, _)) => account.charge(1),
        None => guard.requests.spend(address),
    };
    charged.map_err(|wait| ApiError::rate_limited("requests", wait))?;
    Ok(Sender { address, account })
}
