//! What an operator's monitoring asks.

use std::sync::Arc;

use axum::Json;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use schemars::JsonSchema;
use serde::Serialize;

use crate::hosting::Host;
use crate::http::{Api, Documented, Operation};
use crate::metrics::Metrics;

pub(super) fn add_routes(api: Api) -> Api {
    let figures = async |metrics: Arc<Metrics>| OpenMetrics(metrics.render());
    api.route("GET /api/health", "getHealth", "Whether the server is up", health).route(
        "GET /metrics",
        "getMetrics",
        "Counts and latencies for Prometheus",
        figures,
    )
}

#[derive(Serialize, JsonSchema)]
struct Health {
    /// Always `ok`. A server whose store fails stops.
    status: &'static str,
    version: &'static str,
    live_matches: usize,
}

async fn health(host: Arc<Host>) -> Json<Health> {
    Json(Health {
        status: "ok",
        version: env!("CARGO_PKG_VERSION"),
        live_matches: host.live_count(),
    })
}

struct OpenMetrics(String);

impl IntoResponse for OpenMetrics {
    fn into_response(self) -> Response {
        ([(CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], self.0)
            .into_response()
    }
}

impl Documented for OpenMetrics {
    fn document(operation: &mut Operation<'_>) {
        operation.response::<String>("200", "application/openmetrics-text", "Success.");
    }
}
