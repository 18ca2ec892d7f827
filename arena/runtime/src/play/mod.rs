//! The one match loop.

mod gate;
mod log;
mod notices;
mod session;

use std::panic::AssertUnwindSafe;
use std::pin::pin;

use arena_core::{Entry, Seat, SeatSet, Seed, Setup, SetupError, Table};
use arena_protocol::{EventBatch, ServerMessage};
use futures_util::FutureExt;
use futures_util::future::{join_all, select_all};
use serde::{Deserialize, Serialize};
use tokio::time::sleep_until;
use uuid::Uuid;

use crate::agent::{Agent, AgentSpec, CannotStart};
use crate::record::{FORMAT, Occupant, Record, Summary};
pub use gate::{Gate, GateState};
use log::Log;
pub use log::Watcher;
use session::{Session, Verdict};

/// Who takes a seat.
pub struct Player {
    pub spec: AgentSpec,
    /// `None` for a built-in bot.
    pub agent: Option<Box<dyn Agent>>,
}

impl Player {
    pub fn new(spec: AgentSpec) -> Self {
        Self { agent: spec.connect(), spec }
    }

    /// Ends an agent that outlives its matches.
    pub async fn close(&mut self) {
        if let Some(agent) = &mut self.agent {
            agent.close().await;
        }
    }
}

/// What is played for a seat that is at fault.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OnFault {
    /// The game's default action.
    #[default]
    Default,
    /// One of the offers, at random.
    Random,
}

#[derive(Default)]
pub struct Options<'a> {
    pub on_fault: OnFault,
    /// Whether a match among built-in bots may go without a log, which is far quicker.
    pub skip_log: bool,
    pub gate: Option<Gate>,
    pub watcher: Option<Watcher<'a>>,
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

struct Match<'a, 'w> {
    table: Box<dyn Table>,
    occupants: Vec<Occupant>,
    sessions: Vec<Session<'a>>,
    log: Log<'w>,
    on_fault: OnFault,
}

impl<'a, 'w> Match<'a, 'w> {
    async fn play(
        setup: &Setup,
        seed: Seed,
        players: &'a mut [&mut Player],
        options: Options<'w>,
    ) -> Result<Record, MatchError> {
        let bots = players
            .iter()
            .map(|player| player.spec.bot_name().map(|name| setup.game().bot(name)).transpose());
        let bots = bots.collect::<Result<Vec<_>, _>>()?;
        let logged = !options.skip_log || bots.contains(&None);
        let mut this = Self {
            table: setup.start(&seed, &bots, logged),
            occupants: Vec::new(),
            sessions: Vec::new(),
            log: Log::new(options.watcher),
            on_fault: options.on_fault,
        };
        let seats = SeatSet::all(players.len());
        for (seat, player) in seats.iter().zip(players) {
            let bot = bots[seat.index()].map(str::to_owned);
            this.occupants.push(Occupant { agent: player.spec.name(), bot, faults: 0 });
            if let Some(agent) = &mut player.agent {
                let begun = agent.begin(&seed.derive("agent", seat.index() as u64));
                begun.map_err(|reason| this.cannot_start(seat, reason))?;
                let session = Session::new(seat, seats, agent.as_mut(), player.spec.move_time());
                session.agent.send(notices::game_start(setup, &seed, seat, session.id));
                this.sessions.push(session);
            }
        }
        this.run(options.gate).await?;
        this.finish(setup, seed).await
    }

    async fn run(&mut self, gate: Option<Gate>) -> Result<(), MatchError> {
        let mut turn = self.table.turn();
        loop {
            self.table.play_bots(if gate.is_some() { turn + 1 } else { u32::MAX });
            self.log.append(self.table.take_log());
            if self.table.to_act().is_empty() {
                return Ok(());
            }
            match &gate {
                Some(gate) if self.table.turn() != turn => {
                    turn = self.table.turn();
                    let mut opening = pin!(gate.pass());
                    while self.listen(opening.as_mut()).await? {}
                }
                _ => self.ask_agents().await?,
            }
        }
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
            if let Some(verdict) = self.sessions[index].verdict.take() {
                self.carry_out(self.sessions[index].seat, verdict);
            }
        }
        Ok(())
    }

    /// Handles one message from any seat, asked or not, and returns true; or returns false when
    /// `until` comes first.
    async fn listen(&mut self, until: impl Future<Output = ()>) -> Result<bool, MatchError> {
        let listeners =
            self.sessions.iter_mut().enumerate().filter(|(_, session)| session.is_listened_to());
        let messages: Vec<_> = listeners
            .map(|(index, session)| session.agent.receive().map(move |message| (index, message)))
            .collect();
        let (index, message) = tokio::select! {
            biased;
            Some(heard) = async { (!messages.is_empty()).then(|| select_all(messages))?.await.0.into() } => heard,
            () = until => return Ok(false),
        };
        let message =
            message.map_err(|reason| self.cannot_start(self.sessions[index].seat, reason))?;
        self.sessions[index].hear(message, &mut *self.table, &mut self.log);
        Ok(true)
    }

    fn carry_out(&mut self, seat: Seat, verdict: Verdict) {
        let turn = self.table.turn();
        match verdict {
            // An earlier seat's move may have overtaken this one. That is no fault; if the seat
            // must still act, it is asked again.
            _ if !self.table.to_act().contains(seat) => {}
            Verdict::Move(action, remark) => {
                if self.table.apply(seat, &action).is_ok() {
                    self.log.append(Entry::from_remark(seat, remark).map(|entry| (turn, entry)));
                }
            }
            Verdict::Fault { code, message } => {
                self.log.append([(turn, Entry::Fault { seat, code: code.into(), message })]);
                let action = match self.on_fault {
                    OnFault::Default => self.table.default_action(seat),
                    OnFault::Random => self.table.random_action(seat),
                };
                self.table.apply(seat, &action).expect("the game's own action is legal");
            }
        }
        self.log.append(self.table.take_log());
    }

    async fn finish(mut self, setup: &Setup, seed: Seed) -> Result<Record, MatchError> {
        for (index, occupant) in self.occupants.iter_mut().enumerate() {
            occupant.faults = self.log.faults(Seat::new(index));
        }
        let summary = Summary {
            format: FORMAT,
            match_id: Uuid::now_v7(),
            game: setup.game().name().into(),
            revision: setup.game().revision(),
            config: setup.config(),
            seed,
            started_at: self.log.time(0),
            seats: self.occupants.clone(),
            result: self.table.outcome().expect("a match in which nobody must act has an outcome"),
        };
        let endings = self.sessions.iter_mut().map(|session| {
            let events = self.log.news(session.seat, &mut session.cursor);
            session.agent.send(ServerMessage::Event(EventBatch { match_id: session.id, events }));
            session.agent.send(notices::game_over(&summary, session.id));
            let seat = session.seat;
            session
                .agent
                .end(session.is_listened_to() && !session.is_away())
                .map(move |ended| (seat, ended))
        });
        let mut stderr = vec![String::new(); summary.seats.len()];
        for (seat, ended) in join_all(endings).await {
            stderr[seat.index()] = ended.map_err(|reason| self.cannot_start(seat, reason))?;
        }
        Ok(Record { summary, log: self.log.lines, stderr })
    }

    fn cannot_start(&self, seat: Seat, reason: CannotStart) -> MatchError {
        MatchError::CannotStart { agent: self.occupants[seat.index()].agent.clone(), reason }
    }
}
