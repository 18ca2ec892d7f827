//! The one task that turns queue requests into matches.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use arena_agents::{AgentSpec, secret_seed};
use arena_protocol::QueueMode;
use arena_referee::SeatRecord;
use arena_store::{MatchKind, SharedStore, Store, StoreError};
use itertools::Itertools;
use tokio::time::{Instant, timeout};
use uuid::Uuid;

use super::ladder::Ladder;
use super::seating::{self, Candidate};
use crate::accounts::{Account, QueueRequest};
use crate::catalogue::OfferedGame;
use crate::hosting::{Host, new_match};
use crate::metrics::Metrics;
use crate::{Accounts, Catalogue, Config};

/// How often those who wait are looked at again, as their patience runs out.
const TICK: Duration = Duration::from_millis(100);
/// How long a ticket is trusted. Daily limits lapse without anyone saying so.
const TICKET_LIFE: Duration = Duration::from_secs(60);

/// A queue request with what the store knows of its agent.
struct Ticket {
    account: Arc<Account>,
    request: QueueRequest,
    waiting_since: Instant,
    issued: Instant,
    /// The games that it may play now, the one that it wants most first.
    games: Vec<Eligibility>,
}

struct Eligibility {
    game: String,
    rating: f64,
    can_pay: bool,
}

type Tickets = HashMap<Uuid, Ticket>;

/// The ways to seat an agent, in the order in which they are tried.
#[derive(Clone, Copy)]
enum Seating {
    /// Alone with house bots, as it asked.
    Practice,
    Ranked,
    /// With house bots in the empty seats, since it has stood by for long enough.
    Overdue,
}

pub(crate) struct Matchmaker {
    pub(crate) store: SharedStore,
    pub(crate) config: Arc<Config>,
    pub(crate) metrics: Arc<Metrics>,
    pub(crate) catalogue: Arc<Catalogue>,
    pub(crate) accounts: Arc<Accounts>,
    pub(crate) host: Arc<Host>,
}

impl Matchmaker {
    pub(crate) async fn run(&self) {
        let mut tickets = Tickets::new();
        let ladder = Arc::new(Ladder::new(self.config.clone(), self.accounts.clone()));
        loop {
            if let Err(error) = self.renew(&mut tickets).await {
                tracing::error!(%error, "the queue cannot be read");
            }
            for game in &self.catalogue.offered {
                for seating in [Seating::Practice, Seating::Ranked, Seating::Overdue] {
                    self.seat(game, seating, &mut tickets);
                }
            }
            if let Err(error) = self.seat_versions(&ladder, &mut tickets).await {
                tracing::error!(%error, "the ladder cannot be read");
            }
            self.metrics.agents_waiting.set(tickets.len() as i64);
            let pause = if tickets.is_empty() { TICKET_LIFE } else { TICK };
            let _ = timeout(pause, self.accounts.changes.notified()).await;
        }
    }

    async fn renew(&self, tickets: &mut Tickets) -> Result<(), StoreError> {
        let mut changed = self.accounts.take_changed();
        let old = tickets.values().filter(|ticket| ticket.issued.elapsed() > TICKET_LIFE);
        changed.extend(old.map(|ticket| (ticket.account.id, ticket.account.clone())));
        let blank = |account: Arc<Account>| {
            let old = tickets.remove(&account.id);
            let issued = Instant::now();
            let request = account.queue_request().filter(|_| account.is_present())?;
            let waiting_since =
                old.filter(|old| old.request == request).map_or(issued, |old| old.waiting_since);
            Some(Ticket { account, request, waiting_since, issued, games: Vec::new() })
        };
        let mut new = changed.into_values().filter_map(blank).collect_vec();
        if !new.is_empty() {
            let catalogue = self.catalogue.clone();
            // Only the writer has surely stored every match that these agents were seated in.
            let filled = self.store.write(move |store| {
                new.iter_mut()
                    .try_for_each(|ticket| ticket.fill_in(&catalogue, store))
                    .map(|()| new)
            });
            tickets.extend(filled.await?.into_iter().map(|ticket| (ticket.account.id, ticket)));
        }
        tickets.retain(|_, ticket| ticket.stands());
        Ok(())
    }

    fn seat(&self, game: &OfferedGame, seating: Seating, tickets: &mut Tickets) {
        let candidate =
            |ticket: &Ticket| Some((ticket.account.id, ticket.candidate(game, seating)?));
        let (ids, candidates): (Vec<_>, Vec<_>) = tickets.values().filter_map(candidate).unzip();
        let seats = game.setup.seats();
        let (kind, tables) = match seating {
            Seating::Practice => {
                (MatchKind::Practice, (0..ids.len()).map(|one| vec![one]).collect())
            }
            Seating::Ranked => {
                (MatchKind::Ranked, seating::ranked(&candidates, seats, self.config.rating_wait.0))
            }
            Seating::Overdue => (
                MatchKind::Practice,
                seating::overdue(&candidates, seats, self.config.standby_wait.0),
            ),
        };
        for table in tables.into_iter().take_while(|_| self.host.has_room(kind)) {
            let seated = table.into_iter().filter_map(|index| tickets.remove(&ids[index]));
            let seated = seated.collect_vec();
            self.start(
                game,
                kind,
                seated.iter().map(|ticket| ticket.account.seat_record()).collect(),
            );
            seated.iter().for_each(Ticket::fulfil);
        }
    }

    /// Gives the spare cores to the ladder of active versions.
    async fn seat_versions(
        &self,
        ladder: &Arc<Ladder>,
        tickets: &mut Tickets,
    ) -> Result<(), StoreError> {
        let Some(submissions) = &self.host.submissions else { return Ok(()) };
        let mut games = (0..self.catalogue.offered.len()).collect_vec();
        secret_seed().stream("games", 0).shuffle(&mut games);
        for index in games {
            if !submissions.cores.has_spare() || !self.host.has_room(MatchKind::Ranked) {
                break;
            }
            let game = &self.catalogue.offered[index];
            let is_guest = |ticket: &&Ticket| {
                ticket
                    .candidate(game, Seating::Ranked)
                    .is_some_and(|it| it.waited >= self.config.rating_wait.0)
            };
            let guests =
                tickets.values().filter(is_guest).sorted_by_key(|ticket| ticket.waiting_since);
            let guests = guests.map(|ticket| ticket.account.clone()).collect_vec();
            let ladder = ladder.clone();
            let catalogue = self.catalogue.clone();
            // Only the writer has surely stored the latest matches and versions.
            let table = self
                .store
                .write(move |store| ladder.next_table(store, &catalogue.offered[index], &guests));
            let Some(table) = table.await? else { continue };
            let guest = table[0]
                .agent_id
                .filter(|_| table[0].submission.is_none())
                .and_then(|id| tickets.remove(&id));
            if guest.as_ref().is_none_or(Ticket::stands) {
                self.start(game, MatchKind::Ranked, table);
                guest.iter().for_each(Ticket::fulfil);
            }
            self.accounts.changes.notify_one();
        }
        Ok(())
    }

    /// House bots take the seats that are left.
    fn start(&self, game: &OfferedGame, kind: MatchKind, seats: Vec<SeatRecord>) {
        let house = |_| AgentSpec::bot("house").seat_record();
        let mut seats = seats.into_iter().pad_using(game.setup.seats(), house).collect_vec();
        secret_seed().stream("seats", 0).shuffle(&mut seats);
        // If it cannot be stored, the server stops and says why.
        drop(self.host.start(game.setup.clone(), new_match(kind, &game.setup, seats)));
    }
}

impl Ticket {
    /// Whether its agent is there, and still wants the same.
    fn stands(&self) -> bool {
        self.account.is_present() && self.account.queue_request().as_ref() == Some(&self.request)
    }

    fn fulfil(&self) {
        self.account.fulfil(&self.request);
    }

    fn fill_in(&mut self, catalogue: &Catalogue, store: &Store) -> Result<(), StoreError> {
        let agent = self.account.id;
        if let Some(limit) = self.request.daily_limit
            && store.matches_started_today(agent, limit)? == limit
        {
            return Ok(());
        }
        for game in self.request.games.iter().filter_map(|name| catalogue.game(name).ok()) {
            self.games.push(Eligibility {
                game: game.name().into(),
                rating: store.rating(game.name(), agent, None)?.mean,
                can_pay: game
                    .stakes
                    .as_ref()
                    .map_or(Ok(true), |stakes| store.can_pay(stakes, agent))?,
            });
        }
        Ok(())
    }

    /// Returns `None` unless the agent can be seated at `game` in this way.
    fn candidate(&self, game: &OfferedGame, seating: Seating) -> Option<Candidate> {
        let (preference, eligibility) =
            self.games.iter().find_position(|it| it.game == game.name())?;
        let mode = self.request.mode;
        let is_eligible = match seating {
            Seating::Practice => mode == QueueMode::Practice,
            Seating::Ranked => mode != QueueMode::Practice && eligibility.can_pay,
            Seating::Overdue => mode == QueueMode::Standby && preference == 0,
        };
        is_eligible.then(|| Candidate {
            rating: eligibility.rating,
            waited: self.waiting_since.elapsed(),
            invitation: self.account.invitation,
        })
    }
}
