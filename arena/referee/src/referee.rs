//! One match as a state machine: it says what is due next, and takes inputs with their time.

use std::sync::Arc;
use std::time::Duration;

use arena_core::{Remark, Seat, SeatSet};
use arena_engine::{BotLimit, Entry, GameFailure, Setup, StepError, Table};
use arena_protocol::{EventBatch, ServerMessage};

use crate::record::FORMAT;
use crate::replay::{Replay, ReplayError};
use crate::{
    Archive, Effect, Incoming, Log, MatchHeader, OUTAGE, OnFault, Ruling, SeatInput, Session,
    Summary, notices,
};

/// What a match needs in order to go on.
#[derive(Clone, Copy, PartialEq)]
pub enum Next {
    /// [`Input::PlayBots`]
    PlayBots,
    /// [`Input::Ask`]
    Ask,
    /// [`Input::Seat`], until every seat that was asked has answered or is at fault.
    Listen,
    /// [`Input::Settle`]
    Settle,
    /// [`Referee::finish`]
    Finish,
}

pub enum Input<'a> {
    PlayBots(BotLimit),
    /// Asks every seat that must act, all at once.
    Ask,
    /// It may come at any time, as agents may send what nobody asked for.
    Seat(Seat, SeatInput),
    /// Plays the answers, and the moves of any bots that had to act with them, in seat order. So the
    /// match does not depend on who was quicker, or on who is a bot. The function gives what a seat has written to stderr.
    Settle(&'a mut dyn FnMut(Seat) -> String),
}

pub struct Referee {
    setup: Setup,
    header: MatchHeader,
    table: Table,
    log: Log,
    is_logged: bool,
    /// One for each seat that no built-in bot plays, in seat order.
    sessions: Vec<Session>,
    on_fault: OnFault,
    /// How many lines of the log the header's seats have counted.
    lines_counted: usize,
}

impl Referee {
    /// Starts a match. One that is not `is_logged` is far quicker, and keeps only its faults.
    pub fn new(
        setup: Setup,
        header: MatchHeader,
        mut sessions: Vec<Session>,
        on_fault: OnFault,
        is_logged: bool,
    ) -> Result<Self, ReplayError> {
        let mut table = setup.start(&header.seed, &header.bots(&setup)?, is_logged)?;
        let mut log = Log::new(header.started_at);
        log.append(table.take_log());
        for session in &mut sessions {
            session.send(notices::game_start(&setup, &header.seed, session.seat, session.id));
        }
        Ok(Self { setup, header, table, log, is_logged, sessions, on_fault, lines_counted: 0 })
    }

    /// Has the summary of a new match hold the game's analysis of it.
    pub fn analysed(mut self) -> Result<Self, ReplayError> {
        self.table.begin_analysis(&self.header.seed)?;
        Ok(self)
    }

    /// Takes a new match to where `log` ends. Requests are numbered from after `last_request_id`.
    pub fn resume(mut self, log: Log, last_request_id: u64) -> Result<Self, ReplayError> {
        self.sessions.iter_mut().for_each(|session| session.resume(&log, last_request_id));
        if log.end() == 0 {
            return Ok(self);
        }
        let bot_seats = self.bot_seats();
        let mut replay = Replay::on(self.table);
        for line in log.lines() {
            // A built-in bot thinks each of its moves through again, to go on as it would have.
            if let Entry::Action { seat, .. } = line.entry
                && bot_seats.intersection(replay.table.to_act()).contains(seat)
            {
                replay.table.bot_action(seat)?;
            }
            replay.step(&line)?;
            // Drop the replayed events: the log has them already, with their real times.
            replay.table.take_log();
        }
        let mut resumed = Self { table: replay.table, log, ..self };
        resumed.count_new_lines();
        Ok(resumed)
    }

    pub fn header(&self) -> &MatchHeader {
        &self.header
    }

    pub fn table(&self) -> &Table {
        &self.table
    }

    pub fn log(&self) -> &Log {
        &self.log
    }

    pub fn table_and_log(&mut self) -> (&mut Table, &Log) {
        (&mut self.table, &self.log)
    }

    pub fn sessions(&self) -> &[Session] {
        &self.sessions
    }

    pub fn next(&self) -> Next {
        let to_act = self.table.to_act();
        if self.sessions.iter().any(|session| session.time_left().is_some()) {
            Next::Listen
        } else if self.sessions.iter().any(Session::has_ruling) {
            Next::Settle
        } else if to_act.is_empty() {
            Next::Finish
        } else if to_act.intersection(self.bot_seats()) == to_act {
            Next::PlayBots
        } else {
            Next::Ask
        }
    }

    /// Takes an input that comes `now`, which is counted from the start of the match.
    pub fn handle(&mut self, now: Duration, input: Input<'_>) -> Result<(), GameFailure> {
        self.log.advance_to(now);
        match input {
            Input::PlayBots(limit) => {
                self.table.play_bots(limit)?;
                self.log.append(self.table.take_log());
            }
            Input::Ask => {
                let to_act = self.table.to_act();
                for session in self.sessions.iter_mut().filter(|it| to_act.contains(it.seat)) {
                    session.ask(&mut self.table, &self.log)?;
                }
            }
            Input::Seat(seat, input) => self.hear(seat, input)?,
            Input::Settle(stderr_of) => self.settle(stderr_of)?,
        }
        self.count_new_lines();
        Ok(())
    }

    /// Removes and returns what the agent of session number `index` is to be told. That must wait until
    /// the log so far is stored.
    pub fn take_effects(&mut self, index: usize) -> Vec<Effect> {
        self.sessions[index].take_effects()
    }

    /// What the house bot would play for `seat`, for a transport that passes on advice.
    pub fn advice(&mut self, seat: Seat) -> Result<Option<arena_protocol::Tagged>, GameFailure> {
        self.table.to_act().contains(seat).then(|| self.table.advice(seat, "house")).transpose()
    }

    /// Forgets the older lines of the log. `archive` must have every line.
    pub fn leave_log_to(&mut self, archive: Arc<dyn Archive>) {
        self.log.leave_to(archive);
    }

    /// Returns the result, and makes the agents' last messages.
    ///
    /// # Panics
    /// If the match is not over.
    pub fn finish(&mut self) -> Summary {
        let result = self.table.outcome().expect("the match is over").clone();
        for session in &mut self.sessions {
            let events = session.news(&self.log);
            session.send(ServerMessage::Event(EventBatch::new(session.id, events)));
            let over = notices::game_over(&self.header, session.id, Ok(&result));
            session.send(ServerMessage::GameOver(over));
        }
        let could_repeat = self.setup.game().manifest().abilities.deterministic;
        let moves_digest = (!self.is_logged || could_repeat).then(|| self.table.moves_digest());
        let opening_digest = self.table.opening_digest().map(Into::into);
        let analysis = self.table.take_analysis();
        Summary {
            format: FORMAT,
            header: self.header.clone(),
            result,
            moves_digest,
            opening_digest,
            analysis,
        }
    }

    pub fn into_log(self) -> Log {
        self.log
    }

    fn bot_seats(&self) -> SeatSet {
        self.sessions.iter().fold(self.table.seats(), |seats, session| seats.without(session.seat))
    }

    fn hear(&mut self, seat: Seat, input: SeatInput) -> Result<(), GameFailure> {
        let Some(session) = self.sessions.iter_mut().find(|session| session.seat == seat) else {
            return Ok(());
        };
        if matches!(input, SeatInput::Message(Incoming::Reconnected)) {
            session.send(notices::game_start(&self.setup, &self.header.seed, seat, session.id));
        }
        session.handle(input, &mut self.table, &self.log)?;
        let turn = self.table.turn();
        self.log.append(session.take_entries().into_iter().map(|entry| (turn, entry)));
        session.follow_up(&mut self.table, &self.log)
    }

    fn settle(&mut self, stderr_of: &mut dyn FnMut(Seat) -> String) -> Result<(), GameFailure> {
        let mut bot_moves = Vec::new();
        for seat in self.table.to_act().intersection(self.bot_seats()).iter() {
            bot_moves.push((seat, self.table.bot_action(seat)?));
        }
        for seat in self.table.seats().iter() {
            if let Some((_, action)) = bot_moves.iter().find(|(mover, _)| *mover == seat) {
                self.carry_out(seat, Ruling::Move(action.clone(), Remark::default()))?;
                self.log.append(self.table.take_log());
            }
            let Some(index) = self.sessions.iter().position(|session| session.seat == seat) else {
                continue;
            };
            let session = &mut self.sessions[index];
            let stderr = session.has_ruling().then(|| stderr_of(seat));
            if let Some((ruling, answer)) = stderr.and_then(|stderr| session.take_ruling(stderr)) {
                self.log.append([(self.table.turn(), answer)]);
                let own_move = self.carry_out(seat, ruling)?;
                self.log.append(self.table.take_log());
                self.sessions[index].note_decided(own_move);
            }
        }
        Ok(())
    }

    /// Returns whether the seat's own move was played. An earlier seat's move may have overtaken it.
    /// That is no fault: if the seat must still act, it is asked again.
    fn carry_out(&mut self, seat: Seat, ruling: Ruling) -> Result<bool, GameFailure> {
        if !self.table.to_act().contains(seat) {
            return Ok(false);
        }
        let turn = self.table.turn();
        let listeners = self.table.listeners(seat)?;
        match ruling {
            Ruling::Move(action, remark) => match self.table.apply(seat, &action) {
                Ok(()) => {
                    self.log.append(
                        Entry::from_remark(seat, remark, listeners).map(|entry| (turn, entry)),
                    );
                    Ok(true)
                }
                Err(StepError::Refused { .. }) => Ok(false),
                Err(StepError::Failed(failure)) => Err(failure),
            },
            Ruling::Fault { code, message } => {
                let action = match self.on_fault {
                    OnFault::Default if code != OUTAGE => self.table.default_action(seat)?,
                    _ => self.table.bot_action(seat)?,
                };
                self.log.append([(turn, Entry::Fault { seat, code, message })]);
                let failed = |error| GameFailure(format!("its own action was not played: {error}"));
                self.table.apply(seat, &action).map(|()| false).map_err(failed)
            }
        }
    }

    fn count_new_lines(&mut self) {
        for line in self.log.since(std::mem::replace(&mut self.lines_counted, self.log.end())) {
            let author =
                line.entry.author().and_then(|seat| self.header.seats.get_mut(seat.index()));
            if let Some(seat) = author {
                seat.count(&line.entry);
            }
        }
    }
}
