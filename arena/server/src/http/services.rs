//! The router's state. No handler sees it whole: each names the parts that it needs as arguments.

use std::convert::Infallible;
use std::sync::Arc;

use arena_pages::Site;
use arena_store::SharedStore;
use axum::extract::FromRequestParts;
use axum::http::request::Parts;

use super::poll::Dialects;
use super::{Documented, Guard};
use crate::hosting::Host;
use crate::lobby::Queue;
use crate::metrics::Metrics;
use crate::tournaments::Tournaments;
use crate::{Accounts, Catalogue, Config, Exhibitions, MatchReader};

/// Declares the parts, and makes each an argument that a handler may take.
macro_rules! services {
    ($($part:ident: $kind:ty,)*) => {
        pub(crate) struct Services {
            pub(crate) guard: Guard,
            $(pub(crate) $part: $kind,)*
        }
        $(
            impl FromRequestParts<State> for $kind {
                type Rejection = Infallible;

                async fn from_request_parts(_: &mut Parts, state: &State) -> Result<Self, Infallible> {
                    Ok(state.0.$part.clone())
                }
            }

            impl Documented for $kind {}
        )*
    };
}

/// The parts as axum clones them for each request.
#[derive(Clone)]
pub struct State(pub(super) Arc<Services>);

services! {
    store: SharedStore,
    config: Arc<Config>,
    metrics: Arc<Metrics>,
    catalogue: Arc<Catalogue>,
    accounts: Arc<Accounts>,
    host: Arc<Host>,
    reader: Arc<MatchReader>,
    exhibitions: Arc<Exhibitions>,
    queue: Arc<Queue>,
    tournaments: Arc<Tournaments>,
    site: Arc<Site>,
    dialects: Arc<Dialects>,
}
