//! The one match loop.

mod archive;
mod gate;
mod journal;
mod log;
mod notices;
mod player;
mod review;
mod session;

use std::panic::AssertUnwindSafe;
use std::pin::pin;
use std::time::SystemTime;

use arena_core::{Entry, Seat, SeatSet, Seed, Setup, SetupError, Table};
use arena_protocol::{EventBatch, ServerMessage};
use futures_util::FutureExt;
use futures_util::future::{OptionFuture, join_all, select_all};
use serde::{Deserialize, Serialize};
use tokio::time::sleep_until;
use uuid::Uuid;

use crate::agent::{CannotStart, Incoming, Stall};
use crate::record::{FORMAT, Line, Occupant, Record, Summary};
use crate::replay::{ReplayError, redo};
pub use archive::Archive;
pub use gate::{Gate, GateState};
pub use journal::{Journal, Unrecorded};
pub use log::{Cursor, Log, Sight};
pub use notices::game_over;
pub use player::Player;
pub use review::{ReviewedMove, review};
pub use session::{MAX_CHATS, OUTAGE};
use session::{Ruling, Session};

/// What is played for a seat that is at fault.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum OnFault {
    /// The game's default action.
    #[default]
    Default,
    /// One of the offers, at random.
    Random,
}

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
    pub on_outage: OnOutage,
    pub gate: Option<Gate>,
    pub journal: Option<&'a mut dyn Journal>,
    /// Given where others must know it beforehand; otherwise it is made.
    pub identity: Option<Identity>,
    /// What the journal took of a match that was cut short, to resume it from there.
    pub so_far: Option<Vec<Line>>,
}

/// What tells a match from every other, even one with the same seed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Identity {
    pub match_id: Uuid,
    #[serde(with = "humantime_serde")]
    pub started_at: SystemTime,
    /// Each seat's own id for the match, so that agents cannot find each other by it.
    pub session_ids: Vec<Uuid>,
}

impl Identity {
    pub fn new(seats: usize) -> Self {
        let session_ids = std::iter::repeat_with(Uuid::new_v4).take(seats).collect();
        Self { match_id: Uuid::now_v7(), started_at: SystemTime::now(), session_ids }
    }
}

/// Why a match has no result.
#[derive(Debug, thiserror::Error)]
pub enum MatchError {
    #[error(transparent)]
    Setup(#[from] SetupError),
    #[error("{agent} cannot start: {reason}")]
    CannotStart { agent: String, reason: CannotStart },
    #[error("{game} failed in the match with seed {seed}: {message}")]
    GamePanicked { game: &'static str, seed: Seed, message: String },
    #[error("{agent} could not go on: {stall}")]
    Suspended { agent: String, stall: Stall },
    #[error("the rules refuse a move that was played before")]
    CannotResume(#[from] ReplayError),
    #[error(transparent)]
    Unrecorded(#[from] Unrecorded),
}

/// Plays one match, with `players` in seat order.
pub async fn play(
    setup: &Setup,
    seed: Seed,
    players: &mut [&mut Player],
    options: Options<'_>,
) -> Result<Record, MatchError> {
    let played = AssertUnwindSafe(Match::play(setup, seed, players, options)).catch_unwind().await;
    let played = played.unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str);
        let message = message.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic").into();
        Err(MatchError::GamePanicked { game: setup.game().name(), seed, message })
    });
    if played.is_err() {
        for agent in players.iter_mut().filter_map(|player| player.agent.as_mut()) {
            // The first error is the one to report.
            let _ = agent.end(false).await;
        }
    }
    played
}

struct Match<'a, 'j> {
    setup: &'a Setup,
    seed: Seed,
    id: Uuid,
    table: Box<dyn Table>,
    occupants: Vec<Occupant>,
    sessions: Vec<Session<'a>>,
    log: Log,
    /// The lines of the log whose faults, spending and thinking the occupants have.
    lines_counted: usize,
    journal: Option<&'j mut dyn Journal>,
    on_fault: OnFault,
    on_outage: OnOutage,
}

impl<'a, 'j> Match<'a, 'j> {
    async fn play(
        setup: &'a Setup,
        seed: Seed,
        players: &'a mut [&mut Player],
        options: Options<'j>,
    ) -> Result<Record, MatchError> {
        let Options { on_fault, skip_log, on_outage, gate, journal, identity, so_far } = options;
        let bot = |name: &String| setup.game().bot(name);
        let bots = players.iter().map(|player| player.occupant.bot.as_ref().map(bot).transpose());
        let bots = bots.collect::<Result<Vec<_>, _>>()?;
        let mut table = setup.start(&seed, &bots, !skip_log || bots.contains(&None));
        if let Some(lines) = so_far.as_ref().filter(|lines| !lines.is_empty()) {
            redo(&mut *table, lines)?;
            // The lines hold all that, with its times.
            table.take_log();
        }
        let is_resumed = so_far.is_some();
        let identity = identity.unwrap_or_else(|| Identity::new(players.len()));
        let mut this = Self {
            setup,
            seed,
            id: identity.match_id,
            table,
            occupants: players.iter().map(|player| player.occupant.clone()).collect(),
            sessions: Vec::new(),
            log: Log::new(identity.started_at, so_far),
            lines_counted: 0,
            journal,
            on_fault,
            on_outage,
        };
        let seats = SeatSet::all(players.len());
        for ((seat, player), id) in seats.iter().zip(players).zip(identity.session_ids) {
            if let Some(agent) = &mut player.agent {
                let begun = agent.begin(&seed.derive("agent", seat.index() as u64));
                // It will fail again when it is asked to move.
                if on_outage != OnOutage::Pause {
                    begun.map_err(|reason| this.cannot_start(seat, reason))?;
                }
                agent.send(notices::game_start(setup, &seed, seat, id));
                let session = Session::new(seat, seats, id, agent.as_mut(), player.move_time);
                this.sessions.push(if is_resumed { session.resumed() } else { session });
            }
        }
        this.run(gate, is_resumed).await?;
        this.finish().await
    }

    async fn run(&mut self, gate: Option<Gate>, is_resumed: bool) -> Result<(), MatchError> {
        // The turn that the gate has let through. A resumed match may have been paused.
        let mut turn = (!is_resumed).then(|| self.table.turn());
        loop {
            let next_turn = turn.map_or(0, |turn| turn + 1);
            self.table.play_bots(if gate.is_some() { next_turn } else { u32::MAX });
            self.log.append(self.table.take_log());
            self.commit().await?;
            if self.table.to_act().is_empty() {
                return Ok(());
            }
            match &gate {
                Some(gate) if Some(self.table.turn()) != turn => {
                    turn = Some(self.table.turn());
                    let mut opening = pin!(gate.pass());
                    while self.listen(opening.as_mut()).await? {}
                }
                _ => self.ask_agents().await?,
            }
        }
    }

    /// Has the journal take what has happened, and only then lets the agents know.
    async fn commit(&mut self) -> Result<(), Unrecorded> {
        for line in self.log.since(std::mem::replace(&mut self.lines_counted, self.log.end())) {
            if let Some(seat) = line.entry.author() {
                self.occupants[seat.index()].count(&line.entry);
            }
        }
        if let Some(journal) = &mut self.journal {
            journal.update(&mut *self.table, &self.log).await?;
            if let Some(archive) = journal.archive() {
                self.log.leave_to(archive);
            }
        }
        self.sessions.iter_mut().for_each(|session| session.follow_up(&mut *self.table, &self.log));
        Ok(())
    }

    /// Asks every seat that must act, all at once, and plays their moves in seat order so that the
    /// match does not depend on who was quicker.
    async fn ask_agents(&mut self) -> Result<(), MatchError> {
        if self.sessions.iter().any(Session::is_away) {
            // Nothing else may wait in this match, so this is the absent seats' chance to be heard.
            self.listen(tokio::task::yield_now()).await?;
        }
        let to_act = self.table.to_act();
        for session in self.sessions.iter_mut().filter(|session| to_act.contains(session.seat)) {
            session.ask(&mut *self.table, &self.log);
        }
        while let Some(deadline) = self.sessions.iter().filter_map(Session::deadline).min() {
            self.listen(sleep_until(deadline)).await?;
            self.sessions.iter_mut().for_each(Session::check_deadline);
        }
        for index in 0..self.sessions.len() {
            if let Some((ruling, answer)) = self.sessions[index].take_ruling() {
                self.log.append([(self.table.turn(), answer)]);
                let own_move = self.carry_out(self.sessions[index].seat, ruling);
                self.sessions[index].decided(own_move);
            }
        }
        Ok(())
    }

    /// Handles one message from any seat, asked or not, or one wish of the journal, and returns
    /// true; or returns false when `until` comes first.
    async fn listen(&mut self, until: impl Future<Output = ()>) -> Result<bool, MatchError> {
        let listeners =
            self.sessions.iter_mut().enumerate().filter(|(_, session)| session.is_listened_to());
        let messages: Vec<_> = listeners
            .map(|(index, session)| session.agent.receive().map(move |message| (index, message)))
            .collect();
        let first_message =
            OptionFuture::from((!messages.is_empty()).then(|| select_all(messages)));
        let wish = OptionFuture::from(self.journal.as_mut().map(|journal| journal.wanted()));
        let heard = tokio::select! {
            biased;
            Some((heard, ..)) = first_message => Some(heard),
            () = until => return Ok(false),
            Some(()) = wish => None,
        };
        if let Some((index, message)) = heard {
            let seat = self.sessions[index].seat;
            let message = match (message, &mut self.journal) {
                (Err(CannotStart(why)), Some(journal)) if self.on_outage == OnOutage::Pause => {
                    journal.pause().await?;
                    Incoming::Stalled(Stall::Outage(why))
                }
                (message, _) => message.map_err(|reason| self.cannot_start(seat, reason))?,
            };
            let session = &mut self.sessions[index];
            match message {
                Incoming::Stalled(stall)
                    if self.on_outage == OnOutage::Suspend || matches!(stall, Stall::Budget) =>
                {
                    return Err(MatchError::Suspended {
                        agent: self.occupants[seat.index()].agent.clone(),
                        stall,
                    });
                }
                Incoming::Reconnected => session
                    .agent
                    .send(notices::game_start(self.setup, &self.seed, seat, session.id)),
                _ => {}
            }
            session.hear(message, &mut *self.table, &mut self.log);
        }
        self.commit().await?;
        Ok(true)
    }

    /// Returns whether the seat's own move was played.
    fn carry_out(&mut self, seat: Seat, ruling: Ruling) -> bool {
        let (turn, mut own_move) = (self.table.turn(), false);
        match ruling {
            // An earlier seat's move may have overtaken this one. That is no fault; if the seat
            // must still act, it is asked again.
            _ if !self.table.to_act().contains(seat) => {}
            Ruling::Move(action, remark) => {
                own_move = self.table.apply(seat, &action).is_ok();
                if own_move {
                    self.log.append(Entry::from_remark(seat, remark).map(|entry| (turn, entry)));
                }
            }
            Ruling::Fault { code, message } => {
                self.log.append([(turn, Entry::Fault { seat, code: code.into(), message })]);
                let action = match self.on_fault {
                    OnFault::Default if code != OUTAGE => self.table.default_action(seat),
                    _ => self.table.bot_action(seat),
                };
                self.table.apply(seat, &action).expect("the game's own action is legal");
            }
        }
        self.log.append(self.table.take_log());
        own_move
    }

    async fn finish(mut self) -> Result<Record, MatchError> {
        let game = self.setup.game();
        let summary = Summary {
            format: FORMAT,
            match_id: self.id,
            game: game.name().into(),
            revision: game.revision(),
            config: self.setup.config(),
            seed: self.seed,
            started_at: self.log.time(0),
            seats: self.occupants.clone(),
            result: self.table.outcome().expect("a match in which nobody must act has an outcome"),
        };
        let news: Vec<_> =
            self.sessions.iter_mut().map(|session| session.news(&self.log)).collect();
        if let Some(journal) = &mut self.journal {
            journal.finish(&summary).await?;
        }
        let stderr = vec![String::new(); summary.seats.len()];
        let mut record = Record { summary, log: self.log.take_lines(), stderr };
        let Summary { match_id, seats, result, .. } = &record.summary;
        let endings = self.sessions.iter_mut().zip(news).map(|(session, events)| {
            let seat = session.seat;
            session.agent.send(ServerMessage::Event(EventBatch::new(session.id, events)));
            let over = notices::game_over(*match_id, session.id, seats, Ok(result));
            session.agent.send(ServerMessage::GameOver(over));
            let is_responsive = session.is_listened_to() && !session.is_away();
            session.agent.end(is_responsive).map(move |ended| (seat, ended))
        });
        for (seat, ended) in join_all(endings).await {
            record.stderr[seat.index()] =
                ended.map_err(|reason| self.cannot_start(seat, reason))?;
        }
        Ok(record)
    }

    fn cannot_start(&self, seat: Seat, reason: CannotStart) -> MatchError {
        MatchError::CannotStart { agent: self.occupants[seat.index()].agent.clone(), reason }
    }
}
