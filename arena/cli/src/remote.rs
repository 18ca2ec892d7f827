//! The server that a command talks to.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, anyhow};
use arena_agents::http::{self, BodyError};
use arena_server::admin_token;
use reqwest::{Client, Method, RequestBuilder, Response, StatusCode, Upgraded, Url};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::handshake::client::generate_key;
use tokio_tungstenite::tungstenite::protocol::Role;

const PATIENCE: Duration = Duration::from_secs(20);
const UPLOAD_PATIENCE: Duration = Duration::from_secs(600);
/// A tool may wait for 30 s.
const TOOL_PATIENCE: Duration = Duration::from_secs(50);
/// In this version a call needs no more than its name and arguments.
const MCP_VERSION: &str = "2025-06-18";
const MAX_REPLY_BYTES: usize = 64 << 20;

pub(crate) type Socket = WebSocketStream<Upgraded>;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    /// Trying again may help.
    #[error("{0}")]
    Passing(String),
    /// The server found fault with what was asked.
    #[error("{0}")]
    Refused(String),
    #[error(transparent)]
    Lasting(anyhow::Error),
}

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        Self::Passing(http::explain(error))
    }
}

impl From<BodyError> for Failure {
    fn from(error: BodyError) -> Self {
        match error {
            BodyError::TooLong => Self::Lasting(anyhow!("the server's reply is too long")),
            BodyError::Broken(error) => error.into(),
        }
    }
}

/// Takes the address of the server, of its WebSocket or of its MCP, with or without a scheme.
pub(crate) fn base_url(text: &str) -> Result<Url, String> {
    let (scheme, rest) = text.trim().split_once("://").unwrap_or(("http", text.trim()));
    let scheme = match scheme.to_lowercase().as_str() {
        "http" | "ws" => "http",
        "https" | "wss" => "https",
        _ => return Err("write it as http://HOST:PORT".into()),
    };
    let rest = rest.trim_end_matches('/').trim_end_matches("/api/ws").trim_end_matches("/mcp");
    Url::parse(&format!("{scheme}://{rest}/")).map_err(|error| error.to_string())
}

pub(crate) fn admin_token_from_environment() -> Option<String> {
    let token = std::env::var("ARENA_ADMIN_TOKEN").ok()?.trim().to_owned();
    (!token.is_empty()).then_some(token)
}

pub(crate) struct Remote {
    pub(crate) url: Url,
    client: Client,
    /// The key or the admin token that its calls carry.
    pub(crate) secret: Option<String>,
}

/// A request that has not been sent yet.
pub(crate) struct Call<'a> {
    remote: &'a Remote,
    method: Method,
    url: Url,
    body: Option<Vec<u8>>,
    patience: Duration,
}

impl Call<'_> {
    /// Adds a key to the query, unless it has no value.
    pub(crate) fn with(mut self, key: &str, value: Option<impl ToString>) -> Self {
        if let Some(value) = value {
            self.url.query_pairs_mut().append_pair(key, &value.to_string());
        }
        self
    }

    pub(crate) fn with_json(self, body: &impl Serialize) -> Self {
        Self { body: Some(arena_referee::to_json(body).into()), ..self }
    }

    pub(crate) fn with_archive(self, archive: Vec<u8>) -> Self {
        Self { body: Some(archive), patience: UPLOAD_PATIENCE, ..self }
    }

    pub(crate) async fn bytes(self) -> Result<Vec<u8>, Failure> {
        let request = self.remote.client.request(self.method, self.url);
        let request = self.body.into_iter().fold(request, RequestBuilder::body);
        let request = self
            .remote
            .secret
            .iter()
            .map(|secret| secret.trim())
            .fold(request, RequestBuilder::bearer_auth);
        Ok(http::body(send_within(request, self.patience).await?, MAX_REPLY_BYTES).await?)
    }

    pub(crate) async fn json<T: DeserializeOwned>(self) -> Result<T, Failure> {
        serde_json::from_slice(&self.bytes().await?).map_err(unreadable)
    }

    /// One field of the reply.
    pub(crate) async fn field<T: DeserializeOwned>(self, name: &str) -> Result<T, Failure> {
        serde_json::from_value(
            self.json::<Value>().await?.get_mut(name).map(Value::take).unwrap_or_default(),
        )
        .map_err(unreadable)
    }
}

fn unreadable(error: serde_json::Error) -> Failure {
    Failure::Lasting(anyhow!("the server's reply cannot be read: {error}"))
}

impl Remote {
    pub(crate) fn new(url: Url) -> Result<Self> {
        Ok(Self { client: http::client(&url).map_err(anyhow::Error::msg)?, url, secret: None })
    }

    /// Returns the server's reply.
    pub(crate) async fn register(&self, form: &Value) -> Result<Value> {
        Ok(self.post(&["agents", "register"], form).json().await?)
    }

    /// Has its calls carry the token in the environment or, for a server on this machine, the one in `data_folder`.
    pub(crate) fn into_admin(self, data_folder: &Path) -> Self {
        let is_here = self.url.host_str().is_some_and(http::is_loopback);
        let kept = || admin_token::read(data_folder).ok().flatten().filter(|_| is_here);
        Self { secret: admin_token_from_environment().or_else(kept), ..self }
    }

    /// `segments` follow `/api`, and may hold any text.
    pub(crate) fn call(&self, method: Method, segments: &[&str]) -> Call<'_> {
        let mut url = self.url.clone();
        url.path_segments_mut().expect("it is HTTP").pop_if_empty().push("api").extend(segments);
        Call { remote: self, method, url, body: None, patience: PATIENCE }
    }

    pub(crate) fn get(&self, segments: &[&str]) -> Call<'_> {
        self.call(Method::GET, segments)
    }

    pub(crate) fn post(&self, segments: &[&str], body: &impl Serialize) -> Call<'_> {
        self.call(Method::POST, segments).with_json(body)
    }

    /// Returns the JSON-RPC response of the server's MCP tool.
    pub(crate) async fn call_tool(
        &self,
        key: &str,
        name: &str,
        arguments: Value,
    ) -> Result<Value, Failure> {
        let params = json!({"name": name, "arguments": arguments});
        let request = self
            .client
            .post(format!("{}mcp", self.url))
            .bearer_auth(key.trim())
            .header("Accept", "application/json, text/event-stream")
            .header("MCP-Protocol-Version", MCP_VERSION)
            .json(&json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}));
        Ok(json(send_within(request, TOOL_PATIENCE).await?).await)
    }

    pub(crate) async fn socket(&self, key: &str) -> Result<Socket, Failure> {
        let request =
            self.client.get(format!("{}api/ws", self.url)).header("X-API-Key", key.trim());
        let upgrade =
            [("Connection", "Upgrade"), ("Upgrade", "websocket"), ("Sec-WebSocket-Version", "13")];
        let request =
            upgrade.into_iter().fold(request, |request, (name, value)| request.header(name, value));
        let response =
            send_within(request.header("Sec-WebSocket-Key", generate_key()), PATIENCE).await?;
        if response.status() != StatusCode::SWITCHING_PROTOCOLS {
            return Err(Failure::Lasting(anyhow!(
                "it answered {}; is it an arena?",
                response.status()
            )));
        }
        Ok(Socket::from_raw_socket(response.upgrade().await?, Role::Client, None).await)
    }
}

async fn send_within(request: RequestBuilder, patience: Duration) -> Result<Response, Failure> {
    let response = match request.timeout(patience).send().await {
        Err(error) if error.is_builder() => {
            return Err(Failure::Lasting(anyhow!(http::explain(error))));
        }
        Err(error) if error.is_connect() => {
            let server =
                error.url().map(|url| url.origin().ascii_serialization()).unwrap_or_default();
            let why = http::explain(error);
            return Err(Failure::Passing(format!("{why}; is `arena serve` running at {server}?")));
        }
        response => response?,
    };
    let status = response.status();
    if status.is_success() || status.is_informational() {
        return Ok(response);
    }
    let refusal = json(response).await;
    let why = match (refusal["error"].as_str(), refusal["code"].as_str()) {
        (Some(_), Some("admin_only")) => {
            "that needs the server's admin token; set ARENA_ADMIN_TOKEN or, on the server's machine, \
             give its folder with --data".into()
        }
        (Some(error), Some("name_taken")) => {
            format!("{error}; choose another name, or set ARENA_API_KEY if it is yours")
        }
        (Some(error), Some("invitation_needed")) => format!("{error}; give it with --invitation"),
        (Some(error), _) => error.to_owned(),
        (None, _) => format!("it answered {status}; is it an arena?"),
    };
    Err(match status.as_u16() {
        408 | 429 | 500.. => Failure::Passing(why),
        400 => Failure::Refused(why),
        _ => Failure::Lasting(anyhow!(why)),
    })
}

/// Null unless the body is JSON.
async fn json(response: Response) -> Value {
    let body = http::body(response, MAX_REPLY_BYTES).await.unwrap_or_default();
    serde_json::from_slice(&body).unwrap_or_default()
}
