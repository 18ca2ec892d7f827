//! `arena mcp`

use anyhow::{Context as _, Result};
use arena_server::http::routes::mcp::{ToolRunner, ToolServer};
use clap::Args;
use reqwest::Url;
use rmcp::model::{CallToolResult, JsonObject};
use rmcp::{ErrorData, ServiceExt};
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
            let running = ToolServer(bridge).serve(rmcp::transport::stdio()).await;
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

impl ToolRunner for Bridge {
    async fn run_tool(
        &self,
        tool: &str,
        arguments: JsonObject,
    ) -> Result<CallToolResult, ErrorData> {
        Ok(match self.remote.call_tool(&self.key, tool, arguments.into()).await {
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
        })
    }
}
