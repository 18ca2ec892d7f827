//! The side of the protocol that is the same whether a call is answered here or passed on by `arena mcp`.

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, JsonObject, ListToolsResult,
    PaginatedRequestParams, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};

use super::tools::{introduction, tools};

/// Answers the calls of Arena's tools.
pub trait ToolRunner: Send + Sync + 'static {
    /// What `tool` answers, or an error of the protocol.
    fn run_tool(
        &self,
        tool: &str,
        arguments: JsonObject,
    ) -> impl Future<Output = Result<CallToolResult, ErrorData>> + Send;
}

/// Offers Arena's tools to a client, and gives their calls to the runner.
pub struct ToolServer<R>(pub R);

impl<R: ToolRunner> ServerHandler for ToolServer<R> {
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
        let called = self.0.run_tool(&request.name, request.arguments.unwrap_or_default());
        // A wait that nobody hears the end of must not count as having shown a turn.
        let called = context.ct.run_until_cancelled(called).await;
        let called =
            called.ok_or_else(|| ErrorData::internal_error("the call was cancelled", None))?;
        called.map(Into::into)
    }
}
