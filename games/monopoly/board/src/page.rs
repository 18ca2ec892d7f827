//! The board page, as a file and on a port of its own.

use std::net::{SocketAddr, TcpListener};
use std::path::Path;

use anyhow::{Context, Result};
use arena_cli::note;
use arena_pages::Page;
use arena_server::http::serve_page;
use axum::Router;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::routing::get;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use tokio::sync::watch;

use crate::files;

pub(crate) const STATE_FILE: &str = "game-state.json";
pub(crate) const PAGE_FILE: &str = "index.html";
const TITLE: &str = "Monopoly board";

/// A page that polls the file called `state` in its own folder.
pub(crate) fn page(state: &str) -> Page {
    let mut entry = include_str!("../page/board.js").to_owned();
    if state != STATE_FILE {
        let url = utf8_percent_encode(state, NON_ALPHANUMERIC);
        entry = entry.replace(&format!("\"{STATE_FILE}\""), &format!("\"{url}\""));
    }
    let game = arena_monopoly::monopoly().into();
    arena_pages::single_file(TITLE, &game, &entry, include_str!("../page/board.css"))
}

/// Replaces an earlier board page, but no other page.
pub(crate) fn write_beside(state: &Path, name: &str) -> Result<()> {
    let is_free = |path: &Path| {
        let title = format!("<title>{TITLE}</title>");
        files::read(path)
            .is_ok_and(|old| old.is_empty() || String::from_utf8_lossy(&old).contains(&title))
    };
    let choices = [state.with_file_name(PAGE_FILE), state.with_file_name(format!("{name}.html"))];
    let path = choices.iter().find(|path| is_free(path)).with_context(|| {
        format!("{} is another page; choose another folder for --out", choices[0].display())
    })?;
    files::replace(path, &page(name).html)
        .with_context(|| format!("{} cannot be written", path.display()))?;
    note(&format!("The state is in {}, and its board in {}.", state.display(), path.display()));
    Ok(())
}

pub(crate) fn bind(address: SocketAddr) -> Result<TcpListener> {
    let listener =
        TcpListener::bind(address).with_context(|| format!("{address} cannot be used"))?;
    listener.set_nonblocking(true)?;
    println!("The board is on http://{}", listener.local_addr()?);
    Ok(listener)
}

/// Serves the page and the state from memory, so no other file can be asked for.
pub(crate) async fn serve(listener: TcpListener, state: watch::Receiver<String>) -> Result<()> {
    let board = get(async || serve_page(page(STATE_FILE)));
    let headers = [(CONTENT_TYPE, "application/json"), (CACHE_CONTROL, "no-store")];
    let routes = Router::new()
        .route("/", board.clone())
        .route(&format!("/{PAGE_FILE}"), board)
        .route(&format!("/{STATE_FILE}"), get(async move || (headers, state.borrow().clone())));
    Ok(axum::serve(tokio::net::TcpListener::from_std(listener)?, routes).await?)
}
