//! Server-sent events.

use std::convert::Infallible;
use std::marker::PhantomData;

use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use futures_util::{Stream, StreamExt};
use schemars::JsonSchema;

use super::{Documented, Operation};

/// The data of its events are `T`s, but for the last.
pub(crate) struct EventStream<T>(Response, PhantomData<fn() -> T>);

impl<T> EventStream<T> {
    pub(crate) fn new(events: impl Stream<Item = Event> + Send + 'static) -> Self {
        let stream = Sse::new(events.map(Ok::<_, Infallible>)).keep_alive(KeepAlive::default());
        Self(stream.into_response(), PhantomData)
    }
}

impl<T> IntoResponse for EventStream<T> {
    fn into_response(self) -> Response {
        self.0
    }
}

impl<T: JsonSchema> Documented for EventStream<T> {
    fn document(operation: &mut Operation<'_>) {
        let description = "Server-sent events with this data, then `over` with the match.";
        operation.response::<T>("200", "text/event-stream", description);
    }
}
