//! A set of routes, each of which describes itself.

use std::sync::Arc;

use arena_pages::Site;
use axum::Router;
use axum::handler::Handler;
use axum::http::{HeaderMap, Method, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{self, MethodFilter};

use super::openapi::{Document, Signature};
use super::services::State;
use super::{Section, Services, guard, layers, serve_page};
use crate::ApiError;

pub struct Api {
    router: Router<State>,
    sections: Vec<Section>,
    document: Document,
}

impl Api {
    pub(crate) fn new() -> Self {
        Self { router: Router::new(), sections: Vec::new(), document: Document::new() }
    }

    #[must_use]
    pub fn section(mut self, section: Section) -> Self {
        self.sections.push(section);
        self
    }

    /// Adds something for browsers, which is no part of the API.
    #[must_use]
    pub fn page<T: 'static>(mut self, path: &str, handler: impl Handler<T, State>) -> Self {
        self.router = self.router.route(path, routing::get(handler));
        self
    }

    /// Adds a path at which another protocol is spoken, with its own methods and description.
    #[must_use]
    pub(crate) fn protocol<T: 'static>(
        mut self,
        path: &str,
        handler: impl Handler<T, State>,
    ) -> Self {
        self.router = self.router.route(path, routing::any(handler));
        self
    }

    /// Adds a route, written as `GET /path/{variable}`. Generated clients name their methods by `id`.
    #[must_use]
    pub fn route<H, T: 'static, Arguments>(
        mut self,
        route: &str,
        id: &str,
        summary: &str,
        handler: H,
    ) -> Self
    where
        H: Handler<T, State> + Signature<Arguments>,
    {
        let (method, path) = route.split_once(' ').expect("a route has a method");
        let filter =
            method.parse::<Method>().ok().and_then(|method| MethodFilter::try_from(method).ok());
        self.router =
            self.router.route(path, routing::on(filter.expect("the method exists"), handler));
        self.document.add(method, path, id, summary, H::document);
        self
    }

    pub(crate) fn into_router(self, services: Arc<Services>) -> Router {
        let document = self.document.into_json().to_string();
        let router = self
            .router
            .route(
                "/api/openapi.json",
                routing::get(([(header::CONTENT_TYPE, "application/json")], document)),
            )
            .fallback(not_found)
            .method_not_allowed_fallback(async |method: Method, uri: Uri| {
                lost(StatusCode::METHOD_NOT_ALLOWED, "wrong_method", &method, &uri)
            });
        layers::wrap(router.with_state(State(services.clone())), services, self.sections)
    }
}

fn lost(status: StatusCode, code: &'static str, method: &Method, uri: &Uri) -> ApiError {
    let message = format!(
        "the route {method} {:.200} is unknown; /api/openapi.json lists the routes, and those under \
         /api/v1 end in a slash",
        uri.path()
    );
    ApiError::new(status, code, message)
}

/// A browser gets a page that says so.
async fn not_found(site: Arc<Site>, method: Method, uri: Uri, headers: HeaderMap) -> Response {
    match guard::text(&headers, "accept").is_some_and(|types| types.starts_with("text/html")) {
        true => (StatusCode::NOT_FOUND, serve_page(site.page())).into_response(),
        false => lost(StatusCode::NOT_FOUND, "unknown_route", &method, &uri).into_response(),
    }
}
