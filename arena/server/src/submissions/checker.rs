//! The task that builds and checks each hand-in, and makes it active if it is good.

use std::collections::HashMap;
use std::sync::Arc;

use arena_agents::AgentSpec;
use arena_agents::check::{Findings, examine};
use arena_store::{Store, StoreError};
use itertools::Itertools;
use tokio::task::JoinSet;
use tracing::{error, info};

use super::Submissions;
use crate::Catalogue;
use crate::accounts::Account;

/// How many moves it is asked for in each game.
const MOVES: u32 = 60;

#[derive(Clone)]
pub(crate) struct Checker {
    pub(crate) submissions: Arc<Submissions>,
    pub(crate) catalogue: Arc<Catalogue>,
}

#[derive(Default)]
struct Verdict {
    /// The games in which it passed.
    games: Vec<String>,
    report: Vec<String>,
}

impl Checker {
    /// It begins with those that a crash left waiting. Each entrant has one checked at a time, so a build that
    /// never ends holds one core at most.
    pub(crate) async fn run(self) {
        let Submissions { store, accounts, cores, arrivals, .. } = &*self.submissions;
        let mut checks = JoinSet::new();
        let mut entrants = HashMap::new();
        // Only the writer has surely stored each version that has been announced.
        while let Ok(waiting) = store.write(|store| store.waiting_versions()).await {
            for (account, number) in
                waiting.into_iter().filter_map(|(id, number)| Some((accounts.with_id(id)?, number)))
            {
                let entrant = account.invitation;
                if checks.len() < cores.count() && !entrants.values().contains(&entrant) {
                    entrants
                        .insert(checks.spawn(self.clone().settle(account, number)).id(), entrant);
                }
            }
            tokio::select! {
                () = arrivals.notified() => {}
                Some(ended) = checks.join_next_with_id() => {
                    entrants.remove(&ended.map_or_else(|error| error.id(), |(id, ())| id));
                }
            }
        }
    }

    async fn settle(self, account: Arc<Account>, number: u32) {
        let verdict = self.check(&account, number).await.unwrap_or_else(|why| {
            error!(name = account.name(), number, why, "a version cannot be checked");
            let report =
                "The server failed while checking it, and its log says why. Hand it in again.";
            Verdict { games: Vec::new(), report: vec![report.into()] }
        });
        info!(name = account.name(), number, passed = ?verdict.games, "version checked");
        let store = self.submissions.store.clone();
        let accounts = self.submissions.accounts.clone();
        // If it cannot be stored, the server stops and says why.
        let _ = store.write(move |store| self.conclude(store, &account, number, verdict)).await;
        // The ladder may have waited for its core.
        accounts.changes.notify_one();
    }

    /// The error is the machine's, and not the entrant's.
    async fn check(&self, account: &Account, number: u32) -> Result<Verdict, String> {
        let mut request = self.submissions.cores.request();
        let core = request.granted().await;
        let build = self.submissions.builds.get(account.id, number, core).await?;
        if let Err(why) = build.program {
            return Ok(Verdict { games: Vec::new(), report: vec![why] });
        }
        let (timeout, clock) = self.submissions.config.time_limits(None, None);
        let spec = AgentSpec {
            submission: Some(number),
            built: Some(build.program),
            timeout,
            clock,
            ..account.spec(false)
        };
        let mut verdict = Verdict::default();
        verdict.report.extend(Some(build.output).filter(|output| !output.is_empty()));
        for (game, findings) in self.catalogue.offered.iter().zip(self.examine(spec, core).await?) {
            verdict.games.extend(findings.is_ok().then(|| game.name().to_owned()));
            verdict.report.extend(findings.lines());
        }
        Ok(verdict)
    }

    /// Its opponents think on a thread of their own, where they hold up no other match.
    async fn examine(&self, spec: AgentSpec, core: usize) -> Result<Vec<Findings>, String> {
        let catalogue = self.catalogue.clone();
        let examining = tokio::task::spawn_blocking(move || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
            let runtime = runtime.map_err(|error| error.to_string())?;
            let games = catalogue.offered.iter();
            let all = games.map(|game| {
                runtime.block_on(examine(&spec, &game.setup, &catalogue.models, MOVES, Some(core)))
            });
            all.try_collect().map_err(|error| error.to_string())
        });
        examining.await.map_err(|error| error.to_string())?
    }

    /// A version replaces the active one only if it passes in all the games in which that did.
    fn conclude(
        &self,
        store: &Store,
        account: &Arc<Account>,
        number: u32,
        Verdict { games, mut report }: Verdict,
    ) -> Result<(), StoreError> {
        let active = match account
            .active_version()
            .map(|active| store.version(account.id, active))
            .transpose()
        {
            Err(StoreError::Damaged(_)) => None,
            active => active?.flatten(),
        };
        let is_lost = |game: &&String| !games.contains(game) && self.catalogue.game(game).is_ok();
        let lost = active.iter().flat_map(|active| &active.games).filter(is_lost).join(", ");
        if !games.is_empty() && !lost.is_empty() {
            report.push(format!(
                "It does not replace the active version, which passed in {lost} too."
            ));
        }
        let is_wanted = store.finish_check(account.id, number, &games, &report.join("\n"))?;
        if is_wanted && !games.is_empty() && lost.is_empty() {
            self.submissions.set_active(store, account, Some(number))?;
        }
        Ok(())
    }
}
