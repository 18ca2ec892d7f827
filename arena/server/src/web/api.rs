//! Routes, and the OpenAPI document that their handlers' types add up to.

use axum::handler::Handler;
use axum::http::{HeaderMap, Method, StatusCode, Uri, header};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{self, MethodFilter};
use axum::{Json, Router, middleware};
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, SchemaGenerator};
use serde::Serialize;
use serde_json::{Value, json};

use super::error::ErrorBody;
use super::{ApiError, Section, guard};
use crate::Arena;
use crate::routes::serve_page;

pub struct Api {
    router: Router<Arena>,
    sections: Vec<Section>,
    paths: Value,
    schemas: SchemaGenerator,
}

impl Api {
    pub(crate) fn new() -> Self {
        let settings = SchemaSettings::draft2020_12().with(|settings| {
            settings.definitions_path = "/components/schemas".into();
        });
        Self {
            router: Router::new(),
            sections: Vec::new(),
            paths: json!({}),
            schemas: settings.into_generator(),
        }
    }

    #[must_use]
    pub fn section(mut self, section: Section) -> Self {
        self.sections.push(section);
        self
    }

    /// Adds something for browsers, which is no part of the API.
    #[must_use]
    pub fn page<T: 'static>(mut self, path: &str, handler: impl Handler<T, Arena>) -> Self {
        self.router = self.router.route(path, routing::get(handler));
        self
    }

    /// Adds a route, written as `GET /path/{variable}`.
    #[must_use]
    pub fn route<H, T: 'static, Arguments>(mut self, route: &str, summary: &str, handler: H) -> Self
    where
        H: Handler<T, Arena> + Signature<Arguments>,
    {
        let (method, path) = route.split_once(' ').expect("a route has a method");
        let filter =
            method.parse::<Method>().ok().and_then(|method| MethodFilter::try_from(method).ok());
        self.router =
            self.router.route(path, routing::on(filter.expect("the method exists"), handler));

        let variables =
            path.split('/').filter_map(|part| part.strip_prefix('{')?.strip_suffix('}'));
        let variable = |name| {
            json!({
                "name": name,
                "in": "path",
                "required": true,
                "schema": {"type": "string"},
            })
        };
        let json = &mut self.paths[path][method.to_lowercase()];
        *json =
            json!({"summary": summary, "parameters": variables.map(variable).collect::<Value>()});
        let mut operation = Operation { json, schemas: &mut self.schemas };
        H::document(&mut operation);
        operation.json_response::<ErrorBody<'_>>("default");
        self
    }

    pub(crate) fn into_router(mut self, arena: Arena) -> Router {
        let document = json!({
            "openapi": "3.1.0",
            "info": {"title": "Arena", "version": env!("CARGO_PKG_VERSION")},
            "paths": self.paths,
            "components": {
                "schemas": self.schemas.take_definitions(true),
                "securitySchemes": {
                    "key": {"type": "apiKey", "in": "header", "name": "X-API-Key"},
                    "bearer": {"type": "http", "scheme": "bearer", "description": "An agent's key."},
                    "admin": {
                        "type": "http",
                        "scheme": "bearer",
                        "description": "ARENA_ADMIN_TOKEN, or else the file admin-token in the data folder.",
                    },
                },
            },
        });
        let document = ([(header::CONTENT_TYPE, "application/json")], document.to_string());
        self.router
            .route("/api/openapi.json", routing::get(document))
            .fallback(not_found)
            .method_not_allowed_fallback(async |method: Method, uri: Uri| {
                lost(StatusCode::METHOD_NOT_ALLOWED, "wrong_method", &method, &uri)
            })
            .layer(middleware::from_fn_with_state(
                (arena.clone(), self.sections.into()),
                guard::layer,
            ))
            .with_state(arena)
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
async fn not_found(arena: Arena, method: Method, uri: Uri, headers: HeaderMap) -> Response {
    match guard::text(&headers, "accept").is_some_and(|types| types.starts_with("text/html")) {
        true => (StatusCode::NOT_FOUND, serve_page(arena.site.page())).into_response(),
        false => lost(StatusCode::NOT_FOUND, "unknown_route", &method, &uri).into_response(),
    }
}

/// One route's entry in the document.
pub struct Operation<'a> {
    json: &'a mut Value,
    schemas: &'a mut SchemaGenerator,
}

impl Operation<'_> {
    pub(super) fn secured_by(&mut self, schemes: &[&str]) {
        self.json["security"] = schemes.iter().map(|scheme| json!({*scheme: []})).collect();
    }

    pub(super) fn also_without_login(&mut self) {
        self.json["security"].as_array_mut().expect("it is secured").push(json!({}));
    }

    pub(super) fn query<T: JsonSchema>(&mut self) {
        let mut fields = T::json_schema(self.schemas).to_value()["properties"].take();
        let parameters = self.json["parameters"].as_array_mut().expect("it starts as an array");
        for (name, schema) in fields.as_object_mut().into_iter().flatten() {
            if schema["format"] == "uint32" {
                schema["maximum"] = u32::MAX.into();
            }
            parameters.push(json!({"name": name, "in": "query", "schema": schema}));
        }
    }

    pub(super) fn body<T: JsonSchema>(&mut self) {
        let schema = self.schemas.subschema_for::<T>();
        // No body reads as `{}`.
        let required = T::json_schema(self.schemas).get("required").is_some();
        self.json["requestBody"] =
            json!({"required": required, "content": {"application/json": {"schema": schema}}});
    }

    fn json_response<T: JsonSchema>(&mut self, status: &str) {
        let description = if status == "default" { "A refusal." } else { "Success." };
        self.response::<T>(status, "application/json", description);
    }

    pub fn response<T: JsonSchema>(&mut self, status: &str, media_type: &str, description: &str) {
        let content = json!({media_type: {"schema": self.schemas.subschema_for::<T>()}});
        self.json["responses"][status] = json!({"description": description, "content": content});
    }
}

/// An argument or the result of a handler, which may have something to say in the document.
pub trait Documented {
    fn document(_operation: &mut Operation<'_>) {}
}

impl Documented for HeaderMap {}

impl Documented for String {
    fn document(operation: &mut Operation<'_>) {
        operation.response::<Self>("200", "text/plain", "Success.");
    }
}

impl Documented for Html<String> {
    fn document(operation: &mut Operation<'_>) {
        operation.response::<String>("200", "text/html", "Success.");
    }
}

impl<T: JsonSchema> Documented for Json<T> {
    fn document(operation: &mut Operation<'_>) {
        operation.json_response::<T>("200");
    }
}

impl<T: Documented, E> Documented for Result<T, E> {
    fn document(operation: &mut Operation<'_>) {
        T::document(operation);
    }
}

/// JSON with the status 201.
pub struct Created<T>(pub T);

impl<T: Serialize> IntoResponse for Created<T> {
    fn into_response(self) -> Response {
        (StatusCode::CREATED, Json(self.0)).into_response()
    }
}

impl<T: JsonSchema> Documented for Created<T> {
    fn document(operation: &mut Operation<'_>) {
        operation.json_response::<T>("201");
    }
}

/// A handler all of whose arguments, and whose result, are [`Documented`].
pub trait Signature<Arguments> {
    fn document(operation: &mut Operation<'_>);
}

macro_rules! signature {
    ($($argument:ident),*) => {
        impl<H, F, $($argument: Documented),*> Signature<($($argument,)*)> for H
        where
            H: FnOnce($($argument),*) -> F,
            F: Future<Output: Documented>,
        {
            fn document(operation: &mut Operation<'_>) {
                $($argument::document(operation);)*
                F::Output::document(operation);
            }
        }
    };
}

signature!(A);
signature!(A, B);
signature!(A, B, C);
signature!(A, B, C, D);
signature!(A, B, C, D, E);

/// The request was carried out.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Done {
    /// Always `ok`.
    status: &'static str,
}

pub(crate) const DONE: Json<Done> = Json(Done { status: "ok" });
