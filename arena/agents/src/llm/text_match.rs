//! A match whose caller plays the models, for training them. It has the referee, the prompts and the
//! reading of replies that an `llm:` agent has, so a model meets in a tournament what it was trained on.

use std::time::Duration;

use arena_core::{Seat, Seed};
use arena_engine::{BotLimit, GameFailure, Registry, Setup, Table};
use arena_protocol::{ActionRequest, ServerMessage};
use arena_referee::{
    Effect, Incoming, Input, Next, OnFault, Referee, SeatInput, SeatRecord, Session, TimeControl,
};
use uuid::Uuid;

use super::ModelSettings;
use super::prompt::{Briefing, Prompt};
use crate::match_loop::new_header;

pub struct TextMatch {
    referee: Referee,
    registry: Registry,
    /// One for each session of the referee.
    seats: Vec<TextSeat>,
}

struct TextSeat {
    seat: Seat,
    briefing: Option<Briefing>,
    /// The request that awaits a reply.
    request: Option<ActionRequest>,
    /// Why its last reply was refused, if it was.
    refusal: Option<String>,
}

impl TextMatch {
    /// `bots` names the built-in bot of each seat that has one.
    pub fn new(setup: &Setup, seed: Seed, bots: &[Option<String>]) -> Result<Self, GameFailure> {
        let records =
            bots.iter().map(|bot| SeatRecord { bot: bot.clone(), ..SeatRecord::default() });
        let header = new_header(setup, seed, records.collect());
        let played = || (0..bots.len()).filter(|&seat| bots[seat].is_none()).map(Seat::new);
        let sessions =
            played().map(|seat| Session::new(seat, Uuid::nil(), TimeControl::UNTIMED)).collect();
        let referee = Referee::new(setup.clone(), header, sessions, OnFault::Default, true);
        let mut started = Self {
            referee: referee.map_err(|error| GameFailure(error.to_string()))?,
            registry: Registry::default().with(setup.game().clone()),
            seats: played()
                .map(|seat| TextSeat { seat, briefing: None, request: None, refusal: None })
                .collect(),
        };
        started.advance()?;
        Ok(started)
    }

    pub fn table(&self) -> &Table {
        self.referee.table()
    }

    /// The seat whose reply is awaited, or `None` once the match is over.
    pub fn asked(&self) -> Option<Seat> {
        self.seats.iter().find(|it| it.request.is_some()).map(|it| it.seat)
    }

    /// What `seat` is asked, if it is.
    pub fn prompt(&self, seat: Seat) -> Option<Prompt> {
        let seat = self.seats.iter().find(|it| it.seat == seat)?;
        Some(seat.briefing.as_ref()?.prompt(seat.request.as_ref()?))
    }

    /// Takes the reply of the seat that is asked. Returns why it was refused, if it was.
    pub fn reply(&mut self, text: &str) -> Result<Option<String>, GameFailure> {
        let Some(index) = self.seats.iter().position(|it| it.request.is_some()) else {
            return Ok(None);
        };
        let TextSeat { seat, briefing, request, .. } = &mut self.seats[index];
        let (briefing, request) =
            briefing.as_mut().zip(request.take()).expect("it was briefed and asked");
        let answer = briefing.read(&request, text, false).unwrap_or_else(Incoming::Malformed);
        self.referee.handle(Duration::ZERO, Input::Seat(*seat, SeatInput::Message(answer)))?;
        self.advance()?;
        Ok(self.seats[index].refusal.take())
    }

    /// Plays until a reply is needed or the match is over.
    fn advance(&mut self) -> Result<(), GameFailure> {
        loop {
            for index in 0..self.seats.len() {
                self.deliver(index)?;
            }
            let input = match self.referee.next() {
                Next::PlayBots => Input::PlayBots(BotLimit::NONE),
                Next::Ask => Input::Ask,
                Next::Settle => Input::Settle(&mut |_| String::new()),
                Next::Listen | Next::Finish => return Ok(()),
            };
            self.referee.handle(Duration::ZERO, input)?;
        }
    }

    fn deliver(&mut self, index: usize) -> Result<(), GameFailure> {
        let seat = &mut self.seats[index];
        for effect in self.referee.take_effects(index) {
            match effect {
                Effect::Send(ServerMessage::GameStart(start)) => {
                    seat.briefing =
                        Some(Briefing::new(&start, &self.registry, &ModelSettings::default()));
                }
                Effect::Send(ServerMessage::Error(error)) => seat.refusal = Some(error.message),
                Effect::Send(ServerMessage::ActionRequest(request)) => {
                    match seat.briefing.as_mut().and_then(|briefing| briefing.hear(&request)) {
                        Some(forced) => {
                            self.referee.handle(
                                Duration::ZERO,
                                Input::Seat(seat.seat, SeatInput::Message(forced)),
                            )?;
                        }
                        None => seat.request = Some(request),
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }
}
