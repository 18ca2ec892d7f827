//! The server that `arena connect` talks to.

use std::time::Duration;

use anyhow::{Result, anyhow};
use arena_runtime::http;
use reqwest::{Client, RequestBuilder, Response, StatusCode, Upgraded, Url};
use serde_json::Value;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::handshake::client::generate_key;
use tokio_tungstenite::tungstenite::protocol::Role;

const PATIENCE: Duration = Duration::from_secs(20);
const MAX_REPLY_BYTES: usize = 64 * 1024;

pub(super) type Socket = WebSocketStream<Upgraded>;

pub(super) enum Failure {
    /// Trying again may help.
    Passing(String),
    Lasting(anyhow::Error),
}

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        Self::Passing(http::explain(error))
    }
}

/// Takes the address of the server or of its WebSocket, with or without a scheme.
pub(super) fn base_url(text: &str) -> Result<Url, String> {
    let (scheme, rest) = text.trim().split_once("://").unwrap_or(("http", text.trim()));
    let scheme = match scheme.to_lowercase().as_str() {
        "http" | "ws" => "http",
        "https" | "wss" => "https",
        _ => return Err("write it as http://HOST:PORT".into()),
    };
    let rest = rest.trim_end_matches('/').trim_end_matches("/api/ws");
    Url::parse(&format!("{scheme}://{rest}/")).map_err(|error| error.to_string())
}

pub(super) struct Remote {
    pub(super) url: Url,
    client: Client,
}

impl Remote {
    pub(super) fn new(url: Url) -> Result<Self> {
        Ok(Self { client: http::client(&url).map_err(anyhow::Error::msg)?, url })
    }

    /// Returns the server's reply.
    pub(super) async fn register(&self, form: &Value) -> Result<Value> {
        let request = self.client.post(format!("{}api/agents/register", self.url)).json(form);
        match send(request, StatusCode::CREATED).await {
            Ok(response) => Ok(json(response).await),
            Err(Failure::Passing(why)) => Err(anyhow!(why)),
            Err(Failure::Lasting(error)) => Err(error),
        }
    }

    pub(super) async fn socket(&self, key: &str) -> Result<Socket, Failure> {
        let request =
            self.client.get(format!("{}api/ws", self.url)).header("X-API-Key", key.trim());
        let upgrade =
            [("Connection", "Upgrade"), ("Upgrade", "websocket"), ("Sec-WebSocket-Version", "13")];
        let request =
            upgrade.into_iter().fold(request, |request, (name, value)| request.header(name, value));
        let response = send(
            request.header("Sec-WebSocket-Key", generate_key()),
            StatusCode::SWITCHING_PROTOCOLS,
        )
        .await?;
        Ok(Socket::from_raw_socket(response.upgrade().await?, Role::Client, None).await)
    }
}

async fn send(request: RequestBuilder, expected: StatusCode) -> Result<Response, Failure> {
    let response = match request.timeout(PATIENCE).send().await {
        Err(error) if error.is_builder() => {
            return Err(Failure::Lasting(anyhow!(http::explain(error))));
        }
        response => response?,
    };
    let status = response.status();
    if status == expected {
        return Ok(response);
    }
    let why = match json(response).await["error"].as_str() {
        Some(error) => error.to_owned(),
        None => format!("it answered {status}; is it an arena?"),
    };
    let may_pass = status.is_server_error() || matches!(status.as_u16(), 408 | 429);
    Err(if may_pass { Failure::Passing(why) } else { Failure::Lasting(anyhow!(why)) })
}

/// Null unless the body is JSON.
async fn json(response: Response) -> Value {
    let body = http::body(response, MAX_REPLY_BYTES).await.unwrap_or_default();
    serde_json::from_slice(&body).unwrap_or_default()
}
