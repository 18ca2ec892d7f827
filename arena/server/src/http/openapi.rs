//! The OpenAPI document, which the handlers' types add up to.

use axum::Json;
use axum::http::HeaderMap;
use axum::response::Html;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Value, json};

use crate::error::ErrorBody;

pub(super) struct Document {
    paths: Value,
    schemas: SchemaGenerator,
}

impl Document {
    pub(super) fn new() -> Self {
        let settings = SchemaSettings::draft2020_12().with(|settings| {
            settings.definitions_path = "/components/schemas".into();
        });
        Self { paths: json!({}), schemas: settings.into_generator() }
    }

    /// `describe` adds what the handler's types say.
    pub(super) fn add(
        &mut self,
        method: &str,
        path: &str,
        id: &str,
        summary: &str,
        describe: fn(&mut Operation<'_>),
    ) {
        let variables =
            path.split('/').filter_map(|part| part.strip_prefix('{')?.strip_suffix('}'));
        let variable = |name| json!({"name": name, "in": "path", "required": true, "schema": {"type": "string"}});
        let parameters: Value = variables.map(variable).collect();
        let json = &mut self.paths[path][method.to_lowercase()];
        *json = json!({"operationId": id, "summary": summary, "parameters": parameters});
        let mut operation = Operation { json, schemas: &mut self.schemas };
        describe(&mut operation);
        operation.json_response::<ErrorBody<'_>>("default");
    }

    pub(super) fn into_json(mut self) -> Value {
        json!({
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
        })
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

    pub(super) fn archive_body(&mut self) {
        self.json["requestBody"] =
            json!({"required": true, "content": {"application/octet-stream": {}}});
    }

    pub(super) fn json_response<T: JsonSchema>(&mut self, status: &str) {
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
signature!(A, B, C, D, E, G);
signature!(A, B, C, D, E, G, I);
signature!(A, B, C, D, E, G, I, J);
