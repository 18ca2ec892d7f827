//! The routes that every server has. docs/protocol.md lists them.

mod agents;
mod challenges;
mod exhibitions;
mod games;
mod health;
mod invitations;
mod logs;
mod matches;
pub mod mcp;
mod me;
mod pages;
mod paging;
mod practice;
mod profile;
mod registration;
mod roster;
mod schedules;
mod skill;
mod snapshot;
mod spectating;
mod summary;
mod timeline;
mod tournaments;
mod versions;

use super::{Api, poll, socket};
pub use games::Game;
pub use logs::{LogLine, MatchLog};
pub use roster::RosterAgent;
pub use snapshot::{Snapshot, snapshot};

pub(crate) fn standard() -> Api {
    let modules = [
        health::add_routes,
        socket::add_routes,
        registration::add_routes,
        me::add_routes,
        poll::add_routes,
        mcp::add_routes,
        skill::add_routes,
        games::add_routes,
        agents::add_routes,
        profile::add_routes,
        matches::add_routes,
        exhibitions::add_routes,
        spectating::add_routes,
        summary::add_routes,
        timeline::add_routes,
        practice::add_routes,
        invitations::add_routes,
        roster::add_routes,
        versions::add_routes,
        logs::add_routes,
        challenges::add_routes,
        schedules::add_routes,
        tournaments::add_routes,
        pages::add_routes,
    ];
    modules.into_iter().fold(Api::new(), |api, add_routes| add_routes(api))
}
