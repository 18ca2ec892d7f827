//! What every request passes through, from the outside in: the site check, CORS, and the rate limit.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::{ConnectInfo, MatchedPath, Request, State};
use axum::http::{HeaderName, HeaderValue, Method, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::{Json, Router};
use serde_json::Value;
use tokio::time::Instant;
use tower_http::cors::{AllowOrigin, CorsLayer};

use super::{Services, guard};
use crate::ApiError;

/// Routes that follow another product's conventions.
#[derive(Clone, Copy)]
pub struct Section {
    pub prefix: &'static str,
    /// The sites whose pages may use them, beside those of the config.
    pub origins: &'static [&'static str],
    pub error_body: fn(&ApiError) -> Value,
}

pub(super) fn wrap(router: Router, services: Arc<Services>, sections: Vec<Section>) -> Router {
    let own_headers = ["last-event-id", "x-api-key"].map(HeaderName::from_static);
    let cors = CorsLayer::new()
        // Only an origin that has passed the site check gets this far.
        .allow_origin(AllowOrigin::mirror_request())
        .allow_methods([Method::GET, Method::POST, Method::PATCH, Method::DELETE])
        .allow_headers([[header::AUTHORIZATION, header::CONTENT_TYPE], own_headers].concat())
        .max_age(Duration::from_secs(600));
    router.layer((
        from_fn_with_state((services.clone(), Arc::from(sections)), check_site),
        cors,
        from_fn_with_state(services, admit),
    ))
}

/// It also times each response, counts refusals, and words them as the route's section does.
async fn check_site(
    State((services, sections)): State<(Arc<Services>, Arc<[Section]>)>,
    request: Request,
    next: Next,
) -> Response {
    let Services { guard, config, metrics, .. } = &*services;
    let began = Instant::now();
    let route = request.extensions().get::<MatchedPath>().map(|path| path.as_str().to_owned());
    let section = sections.iter().find(|section| request.uri().path().starts_with(section.prefix));
    let invited = section.map_or(&[][..], |section| section.origins);
    let mut response = match guard::check_site(guard, config, invited, &request) {
        Ok(()) => next.run(request).await,
        Err(refusal) => refusal.into_response(),
    };
    if let Some(error) = response.extensions_mut().remove::<ApiError>() {
        metrics.count_refusal(&error.code);
        if let Some(section) = section {
            *response.body_mut() = Json((section.error_body)(&error)).into_response().into_body();
            response.headers_mut().remove(header::CONTENT_LENGTH);
        }
    }
    if let Some(route) = route {
        metrics.time_request(route, began.elapsed().as_secs_f64());
    }
    let headers = response.headers_mut();
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    response
}

async fn admit(
    State(services): State<Arc<Services>>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    mut request: Request,
    next: Next,
) -> Result<Response, ApiError> {
    let Services { guard, config, accounts, .. } = &*services;
    let sender = guard::admit(guard, config, accounts, peer.ip(), request.headers())?;
    request.extensions_mut().insert(sender);
    Ok(next.run(request).await)
}
