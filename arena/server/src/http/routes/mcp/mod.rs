//! The Model Context Protocol, through which an assistant plays with no code. Its tools poll, so they have the
//! secrecy and the limits of any other polling agent.

mod calls;
mod handler;
mod tools;
mod wording;

use std::sync::{Arc, LazyLock};

use arena_protocol::ClientMessage;
use arena_store::SharedStore;
use axum::body::Body;
use axum::extract::Request;
use axum::response::Response;
use rmcp::ErrorData;
use rmcp::model::{CallToolResult, JsonObject};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};

use crate::http::poll::{Dialects, Poller};
use crate::http::{Api, Me};
use crate::lobby::Queue;
use crate::metrics::Metrics;
use crate::{Accounts, Catalogue, MatchReader};
use calls::Assistant;
pub use handler::{ToolRunner, ToolServer};

/// An assistant gets every game in its own terms.
static NO_DIALECTS: LazyLock<Arc<Dialects>> = LazyLock::new(Arc::default);

pub(super) fn add_routes(api: Api) -> Api {
    api.protocol("/mcp", serve)
}

#[expect(clippy::too_many_arguments, reason = "a handler names each part that it needs")]
async fn serve(
    store: SharedStore,
    metrics: Arc<Metrics>,
    catalogue: Arc<Catalogue>,
    accounts: Arc<Accounts>,
    reader: Arc<MatchReader>,
    queue: Arc<Queue>,
    me: Me,
    request: Request,
) -> Response {
    let poller = Poller { metrics, accounts, dialects: NO_DIALECTS.clone(), me };
    let assistant = Assistant { store, catalogue, reader, queue, poller };
    // The key says who is calling, so there are no sessions. Our own site check has seen the host.
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(ClientMessage::MAX_BYTES)
        .disable_allowed_hosts();
    let sessions = Arc::new(NeverSessionManager::default());
    let service =
        StreamableHttpService::new(move || Ok(ToolServer(assistant.clone())), sessions, config);
    service.handle(request).await.map(Body::new)
}

impl ToolRunner for Assistant {
    async fn run_tool(
        &self,
        tool: &str,
        arguments: JsonObject,
    ) -> Result<CallToolResult, ErrorData> {
        match self.call(tool, arguments).await {
            Ok(Some(answer)) => Ok(CallToolResult::structured(answer)),
            Ok(None) => {
                Err(ErrorData::invalid_params(format!("there is no tool {tool:.64}"), None))
            }
            Err(error) => Ok(CallToolResult::structured_error(wording::refusal(&error))),
        }
    }
}
