//! Playing one match: doing what the referee says is next, until it is over.

use std::pin::pin;
use std::time::{Duration, SystemTime};

use arena_core::{Seat, SeatSet, Seed};
use arena_engine::{BotLimit, Setup};
use arena_protocol::ServerMessage;
use arena_referee::replay::BOT_BATCH;
use arena_referee::{
    Effect, Incoming, Input, Log, MatchHeader, Next, OnFault, Record, Referee, SeatInput,
    SeatRecord, Session, Stall,
};
use futures_util::FutureExt;
use futures_util::future::{OptionFuture, join_all};
use tokio::sync::{Semaphore, SetOnce};
use tokio::time::Instant;
use uuid::Uuid;

use super::listener::{Listener, Participant, Wake};
use super::{Gate, Journal, MatchError};
use crate::llm::Models;
use crate::{CannotStart, SeatedAgent};

/// How many moves built-in bots make on a shared runtime before other matches get their turn.
const SHARED_BOT_MOVES: u64 = 64;
/// A plug-in's bots may think long, so Ctrl-C is looked for after this many of their moves.
const PLUGIN_BOT_MOVES: u64 = 8;
/// Bots whose last moves took less than this stay on the runtime's thread, since leaving it costs as much.
const QUICK_THINKING: Duration = Duration::from_micros(200);

/// What happens when an agent cannot play, for a reason that says nothing of its skill.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum OnOutage {
    /// A random move is played while a provider is down. An agent that cannot start fails the match.
    #[default]
    PlayOn,
    /// The match stops, to be played again later.
    Suspend,
    /// The journal pauses the match for the operator, even if the agent cannot start.
    Pause,
}

#[derive(Default)]
pub struct Options<'a> {
    pub on_fault: OnFault,
    /// Whether a match among built-in bots may go without a log, which is far quicker.
    pub skip_log: bool,
    /// Whether its summary is to hold its luck and breakdowns.
    pub is_analysed: bool,
    pub on_outage: OnOutage,
    /// Where the usage that agents report is counted, and held to a budget.
    pub models: Option<&'a Models>,
    pub gate: Option<Gate>,
    pub journal: Option<&'a mut dyn Journal>,
    /// Each seat's own id for the match, where others must know them beforehand.
    pub session_ids: Option<&'a [Uuid]>,
    /// What the journal took of a match that was cut short, to resume it from there.
    pub so_far: Option<Log>,
    /// Where the runtime's threads serve others too, built-in bots leave them to think, each with one of
    /// these permits.
    pub thinking_permits: Option<&'a Semaphore>,
    /// The one processor that its jailed programs share.
    pub core: Option<usize>,
    /// Once this has a reason, the match stops, unless its last move has been played.
    pub abandoned: Option<&'a SetOnce<&'static str>>,
}

/// The header of a match that starts now.
pub fn new_header(setup: &Setup, seed: Seed, seats: Vec<SeatRecord>) -> MatchHeader {
    // It is stored to the millisecond, and the times of events must not shift when it is read back.
    let since_1970 = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    MatchHeader {
        match_id: Uuid::now_v7(),
        game: setup.game().name().into(),
        revision: setup.game().manifest().revision,
        plugin_version: setup.game().manifest().plugin_version.clone(),
        config: setup.config().clone(),
        seed,
        started_at: SystemTime::UNIX_EPOCH + Duration::from_millis(since_1970.as_millis() as u64),
        seats,
    }
}

/// Plays the match with this header, whose seats `agents` take in order.
pub async fn play(
    setup: &Setup,
    header: MatchHeader,
    agents: &mut [&mut SeatedAgent],
    mut options: Options<'_>,
) -> Result<Record, MatchError> {
    let played = async {
        let is_resumed = options.so_far.is_some();
        let referee = start_referee(setup, &header, agents, &mut options).await?;
        let abandoned = OptionFuture::from(options.abandoned.map(SetOnce::wait));
        let mut match_loop = MatchLoop::begin(referee, agents, options, is_resumed)?;
        tokio::select! {
            biased;
            Some(reason) = abandoned => return Err(MatchError::Abandoned(reason)),
            ran = match_loop.run(is_resumed) => ran?,
        }
        match_loop.finish().await
    };
    let played = played.await;
    if played.is_err() {
        for agent in agents.iter_mut().filter_map(|seated| seated.agent.as_mut()) {
            // The first error is the one to report.
            let _ = agent.end(false).await;
        }
    }
    played
}

async fn start_referee(
    setup: &Setup,
    header: &MatchHeader,
    agents: &mut [&mut SeatedAgent],
    options: &mut Options<'_>,
) -> Result<Referee, MatchError> {
    let session = |(seat, seated): (Seat, &&mut SeatedAgent)| {
        let id = || options.session_ids.map_or_else(Uuid::new_v4, |ids| ids[seat.index()]);
        seated.agent.as_ref().map(|_| Session::new(seat, id(), seated.time))
    };
    let sessions: Vec<_> =
        SeatSet::all(agents.len()).iter().zip(&*agents).filter_map(session).collect();
    let is_logged = !options.skip_log || !sessions.is_empty();
    let failed = |error| MatchError::of_game(header, error);
    let referee =
        Referee::new(setup.clone(), header.clone(), sessions, options.on_fault, is_logged)
            .and_then(|referee| if options.is_analysed { referee.analysed() } else { Ok(referee) })
            .map_err(failed)?;
    let Some(log) = options.so_far.take() else { return Ok(referee) };
    let last_request_id = (u64::from(rand::random::<u32>()) + 1) * 1_000_000;
    think(options.thinking_permits, || referee.resume(log, last_request_id)).await.map_err(failed)
}

/// Does work that may take long, such as built-in bots' thinking. With `permits`, the runtime goes on without this
/// thread, so that no other match's agent is kept waiting.
async fn think<T>(permits: Option<&Semaphore>, work: impl FnOnce() -> T) -> T {
    let Some(permits) = permits else { return work() };
    let _permit = permits.acquire().await;
    tokio::task::block_in_place(work)
}

struct MatchLoop<'a, 'o> {
    referee: Referee,
    listener: Listener<'a>,
    options: Options<'o>,
    /// A reading of the monotonic clock, and how far into the match it was taken.
    epoch: (Instant, Duration),
    are_bots_quick: bool,
}

impl<'a, 'o> MatchLoop<'a, 'o> {
    fn begin(
        referee: Referee,
        agents: &'a mut [&mut SeatedAgent],
        options: Options<'o>,
        is_resumed: bool,
    ) -> Result<Self, MatchError> {
        let header = referee.header();
        let mut participants = Vec::new();
        for (seat, seated) in SeatSet::all(agents.len()).iter().zip(agents) {
            let Some(agent) = seated.agent.as_deref_mut() else { continue };
            options.core.into_iter().for_each(|core| agent.assign_core(core));
            let begun = agent.begin(&header.seed.derive("agent", seat.index() as u64));
            // It will fail again when it is asked to move.
            if options.on_outage != OnOutage::Pause {
                begun.map_err(|reason| cannot_start(header, seat, reason))?;
            }
            participants.push(Participant::new(seat, agent));
        }
        let elapsed = is_resumed.then(|| header.started_at.elapsed().ok()).flatten();
        let epoch = (Instant::now(), elapsed.unwrap_or_default().max(referee.log().now()));
        Ok(Self {
            referee,
            listener: Listener::new(participants),
            options,
            epoch,
            are_bots_quick: false,
        })
    }

    async fn run(&mut self, is_resumed: bool) -> Result<(), MatchError> {
        let gate = self.options.gate.take();
        // The turn that the gate has let through. A resumed match may have been paused.
        let mut open_turn = (!is_resumed).then(|| self.referee.table().turn());
        loop {
            let turn = self.referee.table().turn();
            match (self.referee.next(), &gate) {
                (Next::Finish, _) => return self.commit().await,
                (Next::Listen, _) => drop(self.listen(std::future::pending()).await?),
                (Next::Settle, _) => self.settle()?,
                (_, Some(gate)) if open_turn != Some(turn) => {
                    open_turn = Some(turn);
                    let mut opening = pin!(gate.pass());
                    while !self.listen(opening.as_mut()).await? {}
                }
                (Next::PlayBots, gate) => self.play_bots(gate.as_ref().map(|_| turn + 1)).await?,
                (Next::Ask, _) => self.ask().await?,
            }
        }
    }

    fn now(&self) -> Duration {
        self.epoch.0.elapsed() + self.epoch.1
    }

    fn handle(&mut self, input: Input<'_>) -> Result<(), MatchError> {
        let handled = self.referee.handle(self.now(), input);
        handled.map_err(|failure| MatchError::of_game(self.referee.header(), failure))
    }

    async fn play_bots(&mut self, until_turn: Option<u32>) -> Result<(), MatchError> {
        let permits = self.options.thinking_permits;
        let permits_needed = permits.filter(|_| !self.are_bots_quick);
        let is_plugin = self.referee.table().game().is_plugin();
        let usual_moves = permits.map_or(BOT_BATCH.max_moves, |_| SHARED_BOT_MOVES);
        let limit = BotLimit {
            until_turn: until_turn.unwrap_or(u32::MAX),
            max_moves: if is_plugin { PLUGIN_BOT_MOVES } else { usual_moves },
        };
        let play = || {
            let began = std::time::Instant::now();
            self.handle(Input::PlayBots(limit)).map(|()| began.elapsed() < QUICK_THINKING)
        };
        self.are_bots_quick = think(permits_needed, play).await?;
        if self.referee.next() == Next::PlayBots {
            self.commit().await?;
            if is_plugin {
                tokio::task::yield_now().await;
            }
        }
        Ok(())
    }

    async fn ask(&mut self) -> Result<(), MatchError> {
        if self.referee.sessions().iter().any(|it| it.is_away() || !it.is_listened_to()) {
            // Nothing else may wait in this match, so this is the absent seats' chance to be heard.
            self.listen(tokio::task::yield_now()).await?;
        }
        self.handle(Input::Ask)?;
        if self.referee.next() != Next::Listen {
            self.commit().await?;
        }
        Ok(())
    }

    fn settle(&mut self) -> Result<(), MatchError> {
        let now = self.now();
        let mut stderr_of = |seat| {
            let participant = self.listener.participants.iter_mut().find(|it| it.seat == seat);
            participant.map(|participant| participant.agent.recent_stderr()).unwrap_or_default()
        };
        let settled = self.referee.handle(now, Input::Settle(&mut stderr_of));
        settled.map_err(|failure| MatchError::of_game(self.referee.header(), failure))
    }

    /// Has the journal take what has happened, and only then lets the agents know.
    async fn commit(&mut self) -> Result<(), MatchError> {
        if let Some(journal) = &mut self.options.journal {
            let (table, log) = self.referee.table_and_log();
            journal.update(table, log).await?;
            if let Some(archive) = journal.archive() {
                self.referee.leave_log_to(archive);
            }
        }
        self.deliver()
    }

    fn deliver(&mut self) -> Result<(), MatchError> {
        for (index, participant) in self.listener.participants.iter_mut().enumerate() {
            for effect in self.referee.take_effects(index) {
                let is_request = matches!(effect, Effect::Send(ServerMessage::ActionRequest(_)));
                if is_request && participant.agent.wants_advice() {
                    let advice = self.referee.advice(participant.seat);
                    let advice =
                        advice.map_err(|it| MatchError::of_game(self.referee.header(), it))?;
                    advice.into_iter().for_each(|advice| participant.agent.advise(advice));
                }
                participant.deliver(effect);
            }
        }
        Ok(())
    }

    /// Commits, and then waits for one thing to happen. Returns whether that was the end of `until`.
    async fn listen(&mut self, until: impl Future<Output = ()>) -> Result<bool, MatchError> {
        self.commit().await?;
        let update = OptionFuture::from(self.options.journal.as_mut().map(|it| it.wanted()));
        let other = async {
            tokio::select! {
                biased;
                () = until => true,
                Some(()) = update => false,
            }
        };
        let mut clock_inputs = Vec::new();
        let wake = self.listener.listen(self.referee.sessions(), other, &mut clock_inputs).await;
        for (seat, input) in clock_inputs {
            self.handle(Input::Seat(seat, input))?;
        }
        match wake {
            Wake::Message(seat, message) => self.hear(seat, message).await.map(|()| false),
            Wake::Other(has_ended) => Ok(has_ended),
            Wake::Alarm => Ok(false),
        }
    }

    async fn hear(
        &mut self,
        seat: Seat,
        message: Result<Incoming, CannotStart>,
    ) -> Result<(), MatchError> {
        let Options { on_outage, journal, models, .. } = &mut self.options;
        let header = self.referee.header();
        let message = match (message, journal) {
            (Err(CannotStart(why)), Some(journal)) if *on_outage == OnOutage::Pause => {
                journal.pause().await?;
                Incoming::Stalled(Stall::Outage(why))
            }
            (message, _) => message.map_err(|reason| cannot_start(header, seat, reason))?,
        };
        let suspended = |stall| MatchError::Suspended {
            agent: header.seats[seat.index()].agent.clone(),
            stall,
        };
        models.map_or(Ok(()), |models| models.count_reported(&message)).map_err(suspended)?;
        match message {
            Incoming::Stalled(stall)
                if *on_outage == OnOutage::Suspend || matches!(stall, Stall::Budget) =>
            {
                Err(suspended(stall))
            }
            message => self.handle(Input::Seat(seat, SeatInput::Message(message))),
        }
    }

    async fn finish(mut self) -> Result<Record, MatchError> {
        // A seat that left long ago is owed events that must be read back from the journal.
        let summary = think(self.options.thinking_permits, || self.referee.finish()).await;
        if let Some(journal) = &mut self.options.journal {
            journal.finish(&summary).await?;
        }
        self.deliver()?;
        let participants = self.listener.participants.iter_mut().zip(self.referee.sessions());
        let endings = participants.map(|(participant, session)| {
            let is_responsive = session.is_listened_to() && !session.is_away();
            participant.agent.end(is_responsive).map(|ended| (session.seat, ended))
        });
        let endings = join_all(endings).await;
        let mut record = Record::new(summary, self.referee.into_log());
        for (seat, ended) in endings {
            record.stderr[seat.index()] =
                ended.map_err(|reason| cannot_start(&record.summary.header, seat, reason))?;
        }
        Ok(record)
    }
}

fn cannot_start(header: &MatchHeader, seat: Seat, reason: CannotStart) -> MatchError {
    MatchError::CannotStart { agent: header.seats[seat.index()].agent.clone(), reason }
}
