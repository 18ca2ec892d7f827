//! Waiting for the agents of a match, and timing them.
//!
//! A wait is cut into short stretches, each ended by an alarm. If Arena wakes long after an alarm, it
//! was stopped or busy, and nobody is charged for the excess.

use std::pin::Pin;
use std::time::Duration;

use arena_core::Seat;
use arena_referee::{Effect, Incoming, SeatInput, Session};
use futures_util::FutureExt;
use futures_util::future::{OptionFuture, select_all};
use tokio::time::{Instant, Sleep, sleep_until};

use super::stopwatch::Stopwatch;
use crate::{Agent, CannotStart};

/// The time for a move is waited out in at least this many stretches. A stall costs an agent one at most.
const STRETCHES_PER_MOVE: u32 = 16;
const SHORTEST_STRETCH: Duration = Duration::from_millis(4);
const LONGEST_STRETCH: Duration = Duration::from_secs(1);
/// An alarm may ring this late without a stall, as timers count whole milliseconds.
const TIMER_SLACK: Duration = Duration::from_millis(2);
/// When an agent's time is used up, an answer that is already on its way gets this long to be read.
const LAST_LOOK: Duration = Duration::from_millis(5);

/// An outside agent in its seat.
pub(super) struct Participant<'a> {
    pub(super) seat: Seat,
    pub(super) agent: &'a mut dyn Agent,
    /// Whether it is a program on this machine, whose processor time can be read.
    is_program: bool,
    stopwatch: Stopwatch,
    /// The end of the allowance to start that the referee has been told of.
    ready_by: Option<Instant>,
    last_look_ends: Option<Instant>,
}

impl<'a> Participant<'a> {
    pub(super) fn new(seat: Seat, agent: &'a mut dyn Agent) -> Self {
        Self {
            seat,
            is_program: agent.is_program(),
            agent,
            stopwatch: Stopwatch::default(),
            ready_by: None,
            last_look_ends: None,
        }
    }

    pub(super) fn deliver(&mut self, effect: Effect) {
        match effect {
            Effect::Send(message) => self.agent.send(message),
            Effect::Decided { own_move } => {
                self.stopwatch = Stopwatch::default();
                self.last_look_ends = None;
                self.agent.decided(own_move);
            }
        }
    }

    /// The allowance of a program that has started since the last call.
    fn new_startup(&mut self, now: Instant) -> Option<SeatInput> {
        let ready_by = self.agent.ready_by()?;
        let is_new = self.ready_by.replace(ready_by) != Some(ready_by);
        is_new.then(|| SeatInput::Starting(ready_by - now))
    }

    /// When its clock must next be looked at, or `None` if no answer is awaited.
    fn next_look(&mut self, session: &Session, now: Instant) -> Option<Instant> {
        let time_left = session.time_left()?;
        if time_left.is_zero() {
            return Some(*self.last_look_ends.get_or_insert(now + LAST_LOOK));
        }
        let longest =
            (session.move_time() / STRETCHES_PER_MOVE).clamp(SHORTEST_STRETCH, LONGEST_STRETCH);
        // A program's stretches start short and double, as its first is charged without a reading.
        let stretch = match self.is_program {
            true => self.stopwatch.listened.clamp(SHORTEST_STRETCH, longest),
            false => longest,
        };
        Some(now + stretch.min(time_left))
    }
}

/// What ended a wait.
pub(super) enum Wake<T> {
    Message(Seat, Result<Incoming, CannotStart>),
    /// The caller's own future completed.
    Other(T),
    /// Only time has passed.
    Alarm,
}

pub(super) struct Listener<'a> {
    /// In the order of the referee's sessions.
    pub(super) participants: Vec<Participant<'a>>,
    /// One timer serves many quick moves, since setting it costs about as much as a move.
    alarm: Option<Pin<Box<Sleep>>>,
}

impl<'a> Listener<'a> {
    pub(super) fn new(participants: Vec<Participant<'a>>) -> Self {
        Self { participants, alarm: None }
    }

    /// Waits for a message from any seat, for an alarm or for `other`. The referee must be given the
    /// inputs that are added to `clock_inputs` before it is given the message.
    pub(super) async fn listen<T>(
        &mut self,
        sessions: &[Session],
        other: impl Future<Output = T>,
        clock_inputs: &mut Vec<(Seat, SeatInput)>,
    ) -> Wake<T> {
        let began = Instant::now();
        for participant in &mut self.participants {
            clock_inputs.extend(participant.new_startup(began).map(|it| (participant.seat, it)));
        }
        if !clock_inputs.is_empty() {
            return Wake::Alarm;
        }
        let looks = self.participants.iter_mut().zip(sessions);
        let due = looks.filter_map(|(it, session)| it.next_look(session, began)).min();
        let rings_at = due.map(|due| self.set_alarm(began, due));

        let heard =
            self.participants.iter_mut().zip(sessions).filter(|(_, it)| it.is_listened_to());
        let messages: Vec<_> = heard
            .map(|(Participant { seat, agent, .. }, _)| agent.receive().map(move |it| (*seat, it)))
            .collect();
        let message = OptionFuture::from((!messages.is_empty()).then(|| select_all(messages)));
        let alarm = OptionFuture::from(self.alarm.as_mut().filter(|_| due.is_some()));
        let wake = tokio::select! {
            biased;
            Some(((seat, message), ..)) = message => Wake::Message(seat, message),
            Some(()) = alarm => Wake::Alarm,
            value = other => Wake::Other(value),
        };
        if let Some(rings_at) = rings_at {
            self.time(sessions, began, rings_at, &wake, clock_inputs);
        }
        wake
    }

    /// Returns when the alarm will ring, which is by `due`.
    fn set_alarm(&mut self, now: Instant, due: Instant) -> Instant {
        let alarm = self.alarm.get_or_insert_with(|| Box::pin(sleep_until(due)));
        if alarm.deadline() <= now || due < alarm.deadline() {
            alarm.as_mut().reset(due);
        }
        alarm.deadline()
    }

    /// Charges each seat that was waited for.
    fn time<T>(
        &mut self,
        sessions: &[Session],
        began: Instant,
        rings_at: Instant,
        wake: &Wake<T>,
        clock_inputs: &mut Vec<(Seat, SeatInput)>,
    ) {
        let woke = Instant::now();
        let listened = woke.min(rings_at + TIMER_SLACK) - began;
        let awaited = self.participants.iter_mut().zip(sessions);
        for (participant, _) in awaited.filter(|(_, session)| session.time_left().is_some()) {
            let Participant { seat, agent, stopwatch, .. } = participant;
            let has_spoken = matches!(wake, Wake::Message(speaker, _) if speaker == seat);
            let mut own_time = stopwatch.add_wait(listened, woke - began);
            // Reading `/proc` takes longer than a quick move, so only a slower one is measured.
            let is_slow = participant.is_program && stopwatch.listened >= SHORTEST_STRETCH / 2;
            if is_slow && matches!(wake, Wake::Alarm) || has_spoken && stopwatch.has_reading() {
                own_time += stopwatch.add_reading(agent.processor_time(), has_spoken);
            }
            clock_inputs.push((*seat, SeatInput::Elapsed(own_time)));
            // Messages are polled before the alarm, so at an alarm no answer is waiting.
            let is_late = participant.last_look_ends.is_some_and(|end| end <= woke);
            if is_late && matches!(wake, Wake::Alarm) {
                clock_inputs.push((*seat, SeatInput::TimeUp { hint: agent.explain_silence() }));
            }
        }
    }
}
