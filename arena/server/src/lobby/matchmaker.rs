//! The one task that turns wishes into matches.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use arena_protocol::QueueMode;
use arena_runtime::store::StoreError;
use itertools::Itertools;
use rusqlite::Connection;
use tokio::time::{Instant, timeout};
use uuid::Uuid;

use super::Member;
use super::member::Wish;
use super::seating::{self, Candidate};
use crate::config::TableRules;
use crate::db::{ladder, ledger, matches};
use crate::host::{self, Kind, MatchTerms};
use crate::{Arena, lock};

/// How often those who wait are looked at again, as their patience runs out.
const TICK: Duration = Duration::from_millis(100);
/// How long a ticket is trusted. Daily limits lapse without anyone saying so.
const TICKET_LIFE: Duration = Duration::from_secs(60);

struct Ticket {
    member: Arc<Member>,
    wish: Wish,
    since: Instant,
    issued: Instant,
    /// The games that it may play now, each with its rating and whether it can pay the stake.
    games: Vec<(&'static str, f64, bool)>,
}

type Tickets = HashMap<Uuid, Ticket>;

pub(crate) async fn make_matches(arena: &Arena) {
    let mut tickets = Tickets::new();
    loop {
        let pause = if tickets.is_empty() { TICKET_LIFE } else { TICK };
        let _ = timeout(pause, arena.lobby.bell.notified()).await;
        if let Err(error) = renew(arena, &mut tickets).await {
            tracing::error!(%error, "the queue cannot be read");
        }
        for table in &arena.tables {
            seat(arena, table, &mut tickets);
        }
        arena.lobby.waiting.store(tickets.len(), Ordering::Relaxed);
    }
}

async fn renew(arena: &Arena, tickets: &mut Tickets) -> Result<(), StoreError> {
    let mut changed = std::mem::take(&mut *lock(&arena.lobby.changed));
    let old = tickets.values().filter(|ticket| ticket.issued.elapsed() > TICKET_LIFE);
    changed.extend(old.map(|ticket| (ticket.member.id, ticket.member.clone())));
    let blank = |member: Arc<Member>| {
        let (old, issued) = (tickets.remove(&member.id), Instant::now());
        let wish = member.wish().filter(|_| member.is_present())?;
        let since = old.filter(|old| old.wish == wish).map_or(issued, |old| old.since);
        Some(Ticket { member, wish, since, issued, games: Vec::new() })
    };
    let mut new = changed.into_values().filter_map(blank).collect_vec();
    if !new.is_empty() {
        let parts = arena.clone();
        // Through the writer, which has stored every match that these agents were seated in.
        let filled = arena.db.write(move |db| {
            new.iter_mut().try_for_each(|ticket| fill_in(&parts, db, ticket)).map(|()| new)
        });
        let new = filled.await.map_err(std::io::Error::other)?;
        tickets.extend(new.into_iter().map(|ticket| (ticket.member.id, ticket)));
    }
    tickets.retain(|_, Ticket { member, wish, .. }| {
        member.is_present() && member.wish().as_ref() == Some(wish)
    });
    Ok(())
}

fn fill_in(arena: &Arena, db: &Connection, ticket: &mut Ticket) -> Result<(), StoreError> {
    let agent = ticket.member.id;
    if let Some(limit) = ticket.wish.daily_limit
        && matches::started_today(db, agent, limit)? == limit
    {
        return Ok(());
    }
    for table in ticket.wish.games.iter().filter_map(|name| arena.table(name).ok()) {
        let can_pay = table.stakes.map_or(Ok(true), |stakes| ledger::can_pay(db, stakes, agent))?;
        ticket.games.push((table.name(), ladder::rating(db, table.name(), agent)?.mean, can_pay));
    }
    Ok(())
}

fn seat(arena: &Arena, table: &TableRules, tickets: &mut Tickets) {
    let (seats, patience) = (table.setup.seats(), arena.config.standby_wait.0);
    let mut round = |kind,
                     is_in: fn(QueueMode, bool, usize) -> bool,
                     tables: &dyn Fn(&[Candidate]) -> Vec<Vec<usize>>| {
        let candidate = |ticket: &Ticket| {
            let (choice, &(_, rating, can_pay)) =
                ticket.games.iter().find_position(|game| game.0 == table.name())?;
            let (waited, invitation) = (ticket.since.elapsed(), ticket.member.invitation);
            is_in(ticket.wish.mode, can_pay, choice)
                .then_some((ticket.member.id, Candidate { rating, waited, invitation }))
        };
        let (agents, candidates): (Vec<_>, Vec<_>) = tickets.values().filter_map(candidate).unzip();
        for chosen in tables(&candidates).into_iter().take_while(|_| arena.has_room(kind)) {
            let seated = chosen.into_iter().filter_map(|index| tickets.remove(&agents[index]));
            start(arena, table, kind, seated.map(|ticket| ticket.member));
        }
    };
    round(Kind::Practice, |mode, _, _| mode == QueueMode::Practice, &|all| {
        (0..all.len()).map(|one| vec![one]).collect()
    });
    round(Kind::Ranked, |mode, can_pay, _| mode != QueueMode::Practice && can_pay, &|all| {
        seating::ranked(all, seats, arena.config.rating_wait.0)
    });
    round(Kind::Practice, |mode, _, choice| mode == QueueMode::Standby && choice == 0, &|all| {
        seating::overdue(all, seats, patience)
    });
}

fn start(
    arena: &Arena,
    table: &TableRules,
    kind: Kind,
    members: impl Iterator<Item = Arc<Member>>,
) {
    let occupant = |member: Arc<Member>| member.occupant();
    let mut seats =
        members.map(occupant).pad_using(table.setup.seats(), |_| host::house()).collect_vec();
    arena_runtime::secret_seed().stream("seats", 0).shuffle(&mut seats);
    // If it cannot be stored, the server stops and says why.
    drop(host::start(arena, table.setup.clone(), MatchTerms::new(kind, &table.setup, seats)));
}
