//! What handlers take from a request. Each refuses with a code, and describes itself.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::net::IpAddr;
use std::sync::Arc;

use arena_protocol::Schema;
use arena_store::Fingerprint;
use axum::extract::{FromRequest, FromRequestParts, Path, Query, Request};
use axum::http::StatusCode;
use axum::http::request::Parts;
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use tokio::time::timeout;

use super::guard::{self, Sender};
use super::services::State;
use super::{Documented, Operation};
use crate::ApiError;
use crate::accounts::{Account, Farewell};

fn sender(parts: &Parts) -> &Sender {
    parts.extensions.get().expect("the guard sees every request")
}

/// The agent whose key the request carries.
#[derive(Clone)]
pub(crate) struct Me {
    pub(crate) account: Arc<Account>,
    pub(crate) key: Fingerprint,
}

impl FromRequestParts<State> for Me {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &State) -> Result<Self, ApiError> {
        let (code, message) = match guard::secrets(&parts.headers).next() {
            Some(_) => ("wrong_key", "no agent has that key; it may have been rotated or revoked"),
            None => ("no_key", "send your key as X-API-Key, or as a bearer token"),
        };
        let me = sender(parts).account.clone().map(|(account, key)| Self { account, key });
        let me = me.ok_or_else(|| ApiError::new(StatusCode::UNAUTHORIZED, code, message))?;
        if me.account.may_play() { Ok(me) } else { Err(Farewell::Banned.into()) }
    }
}

impl Documented for Me {
    fn document(operation: &mut Operation<'_>) {
        operation.secured_by(&["key", "bearer"]);
    }
}

/// For a route that anyone may use, and an agent for more.
pub(crate) struct MaybeMe(pub(crate) Option<Me>);

impl FromRequestParts<State> for MaybeMe {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &State) -> Result<Self, ApiError> {
        Ok(Self(Me::from_request_parts(parts, state).await.ok()))
    }
}

impl Documented for MaybeMe {}

/// The agent that the path names, perhaps as `me`.
pub(crate) struct Subject {
    pub(crate) account: Arc<Account>,
    /// Whether the request carries that agent's key, or the admin token.
    pub(crate) is_own: bool,
}

impl Subject {
    /// Refuses anyone but the agent and the operator.
    pub(crate) fn own(self) -> Result<Arc<Account>, ApiError> {
        let refusal = || {
            ApiError::new(
                StatusCode::FORBIDDEN,
                "not_yours",
                "that needs the agent's own key, or the admin token",
            )
        };
        self.is_own.then_some(self.account).ok_or_else(refusal)
    }
}

impl FromRequestParts<State> for Subject {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &State) -> Result<Self, ApiError> {
        let Param(name) = Param::from_request_parts(parts, state).await?;
        let me = Me::from_request_parts(parts, state).await;
        let account =
            if name == "me" { me.clone()?.account } else { state.0.accounts.find(&name)? };
        let is_admin = guard::check_admin(&state.0.guard, &parts.headers).is_ok();
        Ok(Self { is_own: is_admin || me.is_ok_and(|me| me.account.id == account.id), account })
    }
}

impl Documented for Subject {
    fn document(operation: &mut Operation<'_>) {
        operation.secured_by(&["key", "bearer", "admin"]);
        operation.also_without_login();
    }
}

/// Proof that the request carries the admin token.
#[derive(Clone)]
pub struct Admin;

impl FromRequestParts<State> for Admin {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &State) -> Result<Self, ApiError> {
        guard::check_admin(&state.0.guard, &parts.headers).map(|()| Self)
    }
}

impl Documented for Admin {
    fn document(operation: &mut Operation<'_>) {
        operation.secured_by(&["admin"]);
    }
}

/// For a route that anyone may use, and the operator for more.
pub(crate) struct MaybeAdmin(pub(crate) Result<Admin, ApiError>);

impl FromRequestParts<State> for MaybeAdmin {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &State) -> Result<Self, ApiError> {
        Ok(Self(Admin::from_request_parts(parts, state).await))
    }
}

impl Documented for MaybeAdmin {}

/// A request that may start and steer matches of built-in bots: one with the admin token, or one that
/// seems to come from the server's own machine.
#[derive(Clone)]
pub struct LocalOrAdmin {
    /// Models cost money, so a match with one needs this too.
    pub admin: Result<Admin, ApiError>,
}

impl FromRequestParts<State> for LocalOrAdmin {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &State) -> Result<Self, ApiError> {
        match Admin::from_request_parts(parts, state).await {
            Err(refusal) if !guard::seems_local(&state.0.guard, &parts.headers) => Err(refusal),
            admin => Ok(Self { admin }),
        }
    }
}

impl Documented for LocalOrAdmin {
    fn document(operation: &mut Operation<'_>) {
        Admin::document(operation);
        operation.also_without_login();
    }
}

/// Where the request comes from.
#[derive(Clone, Copy)]
pub struct Address(pub IpAddr);

impl FromRequestParts<State> for Address {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &State) -> Result<Self, ApiError> {
        Ok(Self(sender(parts).address))
    }
}

impl Documented for Address {}

/// The server as the client addressed it, such as `http://localhost:8000`.
pub struct BaseUrl(pub String);

impl FromRequestParts<State> for BaseUrl {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &State) -> Result<Self, ApiError> {
        let header = |name| guard::text(&parts.headers, name).unwrap_or_default();
        let scheme = if header("x-forwarded-proto") == "https" { "https" } else { "http" };
        Ok(Self(format!("{scheme}://{}", header("host"))))
    }
}

impl Documented for BaseUrl {}

/// The one variable of the path.
pub struct Param(pub String);

impl FromRequestParts<State> for Param {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &State) -> Result<Self, ApiError> {
        let path = Path::from_request_parts(parts, state).await;
        path.map(|Path(text)| Self(text))
            .map_err(|error| ApiError::bad_request("invalid_request", error.body_text()))
    }
}

impl Documented for Param {}

/// The query string.
pub struct Params<T>(pub T);

impl<T: DeserializeOwned> FromRequestParts<State> for Params<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &State) -> Result<Self, ApiError> {
        let query = Query::try_from_uri(&parts.uri);
        query
            .map(|Query(value)| Self(value))
            .map_err(|error| ApiError::bad_request("invalid_request", error.body_text()))
    }
}

impl<T: JsonSchema> Documented for Params<T> {
    fn document(operation: &mut Operation<'_>) {
        operation.query::<T>();
    }
}

/// A JSON body that satisfies its type's schema. No body counts as `{}`, and the content type is
/// not looked at, so that `curl -d` is enough.
pub struct Body<T>(pub T);

impl<T: DeserializeOwned + JsonSchema + 'static> FromRequest<State> for Body<T> {
    type Rejection = ApiError;

    async fn from_request(request: Request, state: &State) -> Result<Self, ApiError> {
        let limit = state.0.config.limits.message_bytes;
        let patience = state.0.config.limits.stall.0;
        let read =
            timeout(patience, axum::body::to_bytes(request.into_body(), limit.get() as usize))
                .await;
        let stalled = |_| {
            ApiError::new(StatusCode::REQUEST_TIMEOUT, "stalled", "the body did not arrive in time")
        };
        let bytes = read.map_err(stalled)?.map_err(|_| {
            ApiError::new(
                StatusCode::PAYLOAD_TOO_LARGE,
                "message_too_long",
                format!("a body is at most {limit} bytes"),
            )
        })?;
        let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).trim_ascii();
        let value = serde_json::from_slice(if text.is_empty() { b"{}" } else { text });
        let value = value.map_err(|error| {
            ApiError::bad_request("malformed_message", format!("not JSON: {error}"))
        })?;
        schema_of::<T>()
            .parse(value)
            .map(Self)
            .map_err(|violation| ApiError::bad_request("invalid_request", violation))
    }
}

impl<T: JsonSchema> Documented for Body<T> {
    fn document(operation: &mut Operation<'_>) {
        operation.body::<T>();
    }
}

/// A static is shared by every `T`, hence the map.
fn schema_of<T: JsonSchema + 'static>() -> Arc<Schema> {
    static SCHEMAS: Mutex<BTreeMap<TypeId, Arc<Schema>>> = Mutex::new(BTreeMap::new());
    SCHEMAS
        .lock()
        .entry(TypeId::of::<T>())
        .or_insert_with(|| Schema::accepting::<T>().into())
        .clone()
}
