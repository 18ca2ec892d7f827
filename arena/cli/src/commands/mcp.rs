//! `arena mcp`

use anyhow::{Context as _, Result};
use arena_server::http::routes::mcp::{introduction, tools};
use clap::Args;
use reqwest::Url;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ListToolsResult,
    PaginatedRequestParams, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::json;

use crate::remote::{self, Remote};
use crate::wrong_usage;

/// Let an assistant play on a server: speak MCP on stdin and stdout, as the agent whose key is ARENA_API_KEY
#[derive(Args)]
#[command(after_help = "Example:
  ARENA_API_KEY=KEY arena mcp http://localhost:8000")]
pub(crate) struct Mcp {
    /// The server
    #[arg(value_parser = remote::base_url)]
    url: Url,
}

/// Passes each call of a tool on to the server.
struct Bridge {
    remote: Remote,
    key: String,
}

impl Mcp {
    pub(super) fn run(self) -> Result<()> {
        let key = std::env::var("ARENA_API_KEY").ok().filter(|key| !key.trim().is_empty());
        let key = key.ok_or_else(|| {
            wrong_usage(format!(
                "set ARENA_API_KEY to an agent's key. To get one: curl {}api/agents/register -d '{{\"name\": \"NAME\"}}'",
                self.url
            ))
        })?;
        let bridge = Bridge { remote: Remote::new(self.url)?, key };
        let serving = async {
            let running = bridge.serve(rmcp::transport::stdio()).await;
            running.context("no MCP client spoke on stdin")?.waiting().await?;
            Ok(())
        };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let served = runtime.block_on(serving);
        // A read of stdin cannot be cancelled, so it is not waited for.
        runtime.shutdown_background();
        served
    }
}

impl ServerHandler for Bridge {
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
        let arguments = request.arguments.unwrap_or_default().into();
        let called = self.remote.call_tool(&self.key, &request.name, arguments);
        let called = context.ct.run_until_cancelled(called).await;
        let result = match called
            .ok_or_else(|| ErrorData::internal_error("the call was cancelled", None))?
        {
            Ok(reply) if reply["result"]["isError"] == false => {
                CallToolResult::structured(reply["result"]["structuredContent"].clone())
            }
            Ok(reply) => {
                let refusal = reply["result"].get("structuredContent").cloned();
                CallToolResult::structured_error(
                    refusal.unwrap_or(json!({"error": reply["error"]["message"]})),
                )
            }
            Err(failure) => CallToolResult::structured_error(json!({"error": failure.to_string()})),
        };
        Ok(result.into())
    }
}
