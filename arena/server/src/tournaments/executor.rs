//! The server as an executor: which blocks can be played now, and which must go without someone.

use std::collections::{HashMap, VecDeque};
use std::io;
use std::sync::Arc;
use std::time::Duration;

use arena_agents::AgentSpec;
use arena_referee::Summary;
use arena_store::{MatchKind, StoreError};
use arena_tournament::{Assignment, Block, Executor, Plan, Setback, Task, Tasks};
use futures_util::future::OptionFuture;
use parking_lot::Mutex;
use tokio::runtime::Handle;
use tokio::task::JoinSet;
use tokio::time::sleep;

use super::block::{HostedBlock, HostedTournament};
use crate::Accounts;
use crate::accounts::Entrant;
use crate::hosting::LiveMatch;

/// How often entrants are looked at, when nothing else has happened.
const TICK: Duration = Duration::from_millis(100);
/// How many blocks the quick entrants may get ahead of the slow, unless two rounds are more.
const WINDOW: usize = 4096;
const MAX_TABLES: usize = 256;

#[derive(Clone, Copy, PartialEq)]
enum Presence {
    Here,
    /// It is at as many tables as it plays at once.
    Busy,
    /// It is being waited for.
    Away,
    Absent,
}

/// A block that has ended, with those of its legs that the coordinator lacks.
type Ended = (Block, Result<Vec<Summary>, String>);

pub(super) struct ServerExecutor {
    runtime: Handle,
    tournament: Arc<HostedTournament>,
    /// By agent; a built-in bot has none.
    entrants: Vec<Option<Entrant>>,
    /// The tasks that have not begun, in the order of the schedule.
    pending: VecDeque<Task>,
    playing: JoinSet<Result<Ended, StoreError>>,
    /// The latest round of which a block has begun.
    front: u32,
    /// The matches that the last server left unfinished, by block.
    resumed: HashMap<u32, Arc<LiveMatch>>,
    /// The names of the entrants who are not there to play.
    pub(super) away: Arc<Mutex<Vec<String>>>,
}

impl Executor for ServerExecutor {
    fn capacity(&self, plan: &Plan) -> usize {
        WINDOW.max(2 * plan.blocks_per_round() as usize) + MAX_TABLES
    }

    fn run(mut self: Box<Self>, assignment: Assignment<'_>, tasks: Tasks) -> io::Result<()> {
        self.runtime.clone().block_on(self.play(&assignment, tasks)).map_err(io::Error::other)
    }
}

impl ServerExecutor {
    /// `last_block` is the latest of which anything is stored.
    pub(super) fn new(
        tournament: HostedTournament,
        accounts: &Arc<Accounts>,
        last_block: Option<u32>,
    ) -> Self {
        let agents = tournament.plan.terms.agents.iter();
        let entrant = |agent: &AgentSpec| {
            let by_name = || accounts.named(agent.remote_name()?);
            let account = agent.agent_id.map_or_else(by_name, |id| accounts.with_id(id))?;
            // Another agent's challenge does not take a hand-in off the ladder.
            let is_reserved =
                agent.submission.is_none() || tournament.plan.terms.challenged_by.is_none();
            Some(Entrant::new(accounts.clone(), account, is_reserved))
        };
        Self {
            runtime: Handle::current(),
            entrants: agents.map(entrant).collect(),
            pending: VecDeque::new(),
            playing: JoinSet::new(),
            front: last_block.map_or(0, |index| tournament.plan.block_at(index).round),
            resumed: tournament.host.legs_of(tournament.id),
            away: Arc::default(),
            tournament: tournament.into(),
        }
    }

    async fn play(
        &mut self,
        assignment: &Assignment<'_>,
        mut tasks: Tasks,
    ) -> Result<(), StoreError> {
        let mut arrived = Vec::new();
        while !assignment.stop.is_stopped() {
            self.seat(assignment, false);
            tokio::select! {
                count = tasks.recv_many(&mut arrived, usize::MAX) => match count {
                    0 => break,
                    _ => arrived.drain(..).for_each(|task| self.accept(task)),
                },
                Some(ended) = self.playing.join_next() => report(assignment, ended.map_err(io::Error::from)??),
                () = assignment.stop.stopped() => {}
                () = sleep(TICK) => {}
            }
        }
        while let Some(ended) = self.playing.try_join_next() {
            report(assignment, ended.map_err(io::Error::from)??);
        }
        self.playing.shutdown().await;
        if assignment.stop.is_time_up() {
            self.seat(assignment, true);
            for live in self.tournament.host.legs_of(assignment.id).values() {
                live.abandon("its tournament ended first").await;
            }
        }
        Ok(())
    }

    /// A block that an earlier server began goes on at once, as it was seated then.
    fn accept(&mut self, task: Task) {
        match self.resumed.remove(&task.block.index) {
            Some(live) if task.first_leg == 0 => {
                let block = self.tournament.plan.as_seated(&task.block, &live.hosted.lock().header);
                self.begin(block, 0, Some(live));
            }
            None if task.first_leg == 0 => self.pending.push_back(task),
            live => self.begin(task.block, task.first_leg, live),
        }
    }

    fn is_challenge(&self) -> bool {
        self.tournament.plan.terms.challenged_by.is_some()
    }

    fn presence(&self, agent: usize) -> Presence {
        let Some(entrant) = &self.entrants[agent] else { return Presence::Here };
        if !entrant.account.may_play() {
            return Presence::Absent;
        }
        if self.tournament.plan.terms.agents[agent].submission.is_some() {
            let cores = self.tournament.host.submissions.as_ref().map(|it| it.cores.count());
            return match cores {
                Some(_) if self.is_challenge() && !self.playing.is_empty() => Presence::Busy,
                // One more block waits, so that a core is not idle between two.
                Some(cores) if self.playing.len() <= cores => Presence::Here,
                Some(_) => Presence::Busy,
                None => Presence::Absent,
            };
        }
        let wait = self.tournament.plan.terms.wait.map_or(Duration::MAX, |wait| wait.0);
        match entrant.account.away_for() {
            Some(away) if away >= wait => Presence::Absent,
            Some(_) => Presence::Away,
            None if entrant.has_room() => Presence::Here,
            None => Presence::Busy,
        }
    }

    /// Begins every block that can be played, unless the tournament `is_over`. One that its absentees leave
    /// without a purpose is kept for them until play has moved on, and is then reported as deserted.
    fn seat(&mut self, assignment: &Assignment<'_>, is_over: bool) {
        let mut presences: Vec<_> =
            (0..self.entrants.len()).map(|agent| self.presence(agent)).collect();
        let is_away =
            |agent: &usize| matches!(presences[*agent], Presence::Away | Presence::Absent);
        let agents = &self.tournament.plan.terms.agents;
        *self.away.lock() =
            (0..agents.len()).filter(is_away).map(|agent| agents[agent].name()).collect();
        let mut deserted = Vec::new();
        for task in std::mem::take(&mut self.pending) {
            let block = task.block.without(|agent, _| presences[agent] == Presence::Absent);
            let is_short = block.entrants().count() < task.block.entrants().count();
            let has_room = || {
                self.playing.len() < MAX_TABLES
                    && self.tournament.host.has_room(MatchKind::Tournament)
            };
            if is_short && !task.is_wanted_among(&block) {
                deserted.push((self.pending.len(), block));
                self.pending.push_back(task);
            } else if !is_over
                && block.entrants().all(|agent| presences[agent] == Presence::Here)
                && has_room()
            {
                self.begin(block.clone(), 0, None);
                // A hand-in is kept waiting by any block that takes a core.
                let has_code =
                    |agent: &usize| self.tournament.plan.terms.agents[*agent].submission.is_some();
                for agent in block.entrants().chain((0..self.entrants.len()).filter(has_code)) {
                    presences[agent] = self.presence(agent);
                }
            } else {
                self.pending.push_back(task);
            }
        }
        let is_idle = self.playing.is_empty() && deserted.len() == self.pending.len();
        // Without a deadline, an idle tournament gives up all deserted blocks. With one, it keeps later
        // rounds for absentees who return.
        let first_kept_round = match self.tournament.plan.terms.until {
            None if is_idle => u32::MAX,
            _ => self.front + u32::from(is_over || is_idle),
        };
        deserted.retain(|(_, block)| block.round < first_kept_round);
        for (position, block) in deserted.into_iter().rev() {
            self.pending.remove(position);
            assignment.report_end(block, Err(Setback::Deserted));
        }
    }

    fn begin(&mut self, block: Block, first_leg: usize, resumed: Option<Arc<LiveMatch>>) {
        self.front = self.front.max(block.round);
        let entrants =
            || block.entrants().filter_map(|agent| Some((agent, self.entrants[agent].as_ref()?)));
        let hosted = HostedBlock {
            tournament: self.tournament.clone(),
            accounts: entrants().map(|(agent, entrant)| (agent, entrant.account.clone())).collect(),
            _claims: entrants().map(|(_, entrant)| entrant.claim()).collect(),
            block,
        };
        let has_code = self.tournament.plan.terms.agents.iter().any(|it| it.submission.is_some());
        let rationed =
            self.tournament.host.submissions.clone().filter(|_| has_code && self.is_challenge());
        self.playing.spawn(async move {
            let permit = rationed.as_ref().map(|it| it.cores.for_challenges.acquire());
            let _permit = OptionFuture::from(permit).await;
            let legs = hosted.play(resumed).await?;
            Ok((hosted.block.clone(), legs.map(|mut legs| legs.split_off(first_leg))))
        });
    }
}

fn report(assignment: &Assignment<'_>, (block, legs): Ended) {
    let report_legs = |legs: Vec<Summary>| {
        legs.into_iter().for_each(|leg| assignment.report_stored_match(&block, leg))
    };
    let ending = legs.map(report_legs).map_err(Setback::Failed);
    assignment.report_end(block, ending);
}
