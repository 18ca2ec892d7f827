//! The Model Context Protocol, through which an assistant plays with no code. Its tools poll, so they have the
//! secrecy and the limits of any other polling agent.

mod calls;
mod tools;
mod wording;

use std::sync::{Arc, LazyLock};

use arena_protocol::ClientMessage;
use arena_store::SharedStore;
use axum::body::Body;
use axum::extract::Request;
use axum::response::Response;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ListToolsResult,
    PaginatedRequestParams, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ErrorData, RoleServer, ServerHandler};

use crate::http::poll::{Dialects, Poller};
use crate::http::{Api, Me};
use crate::lobby::Queue;
use crate::metrics::Metrics;
use crate::{Accounts, Catalogue, MatchReader};
use calls::Assistant;
pub use tools::{introduction, tools};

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
    let service = StreamableHttpService::new(move || Ok(assistant.clone()), sessions, config);
    service.handle(request).await.map(Body::new)
}

impl ServerHandler for Assistant {
    fn get_info(&self) -> ServerConfig {
        introduction()
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        if !tools().iter().any(|tool| tool.name == request.name) {
            let message = format!("there is no tool {:.64}", request.name);
            return Err(ErrorData::invalid_params(message, None));
        }
        let called = self.call(&request.name, request.arguments.unwrap_or_default());
        // A wait that nobody hears the end of must not count as having shown a turn.
        let called = context.ct.run_until_cancelled(called).await;
        let called =
            called.ok_or_else(|| ErrorData::internal_error("the call was cancelled", None))?;
        let refused = |error| CallToolResult::structured_error(wording::refusal(&error));
        Ok(called.map_or_else(refused, CallToolResult::structured).into())
    }
}
