//! Going over one seat's decisions in a finished match, perhaps with another agent in its place.

use std::time::Duration;

use arena_core::{Entry, Seat, SeatSet, Setup, Table};
use arena_protocol::{ActionRequest, ServerMessage, Tagged};
use tokio::time::sleep_until;
use uuid::Uuid;

use super::session::{Ruling, Session};
use super::{Log, MatchError, Player, notices};
use crate::agent::{CannotStart, Elsewhere};
use crate::record::Record;
use crate::replay::ReplayError;

pub struct ReviewedMove {
    pub turn: u32,
    pub request: ActionRequest,
    /// What the log has of it, down to the action.
    pub lines: Vec<Entry>,
    /// How the other agent answered, in the same form.
    pub second_opinion: Vec<Entry>,
}

impl ReviewedMove {
    /// Whether the other agent would have played something else, or failed to play.
    pub fn differs(&self) -> bool {
        fn action(lines: &[Entry]) -> Option<&Tagged> {
            lines.iter().find_map(|line| {
                if let Entry::Action { action, .. } = line { Some(action) } else { None }
            })
        }
        action(&self.lines) != action(&self.second_opinion)
    }
}

/// The decisions of `seat`, in `turn` or in all. The match always goes on as it was recorded, and
/// `other` is asked from the start, since it may remember; a model does not, and costs money.
pub async fn review(
    setup: &Setup,
    record: &Record,
    (seat, turn): (Seat, Option<u32>),
    other: Option<&mut Player>,
) -> Result<Vec<ReviewedMove>, MatchError> {
    let (summary, seats, id) = (&record.summary, SeatSet::all(setup.seats()), Uuid::new_v4());
    let name = other.as_ref().map(|player| player.occupant.clone()).unwrap_or_default();
    let cannot_start = |reason| MatchError::CannotStart { agent: name.agent.clone(), reason };
    let bot = name.bot.as_ref().map(|bot| setup.game().bot(bot)).transpose()?;
    let bots: Vec<_> = seats.iter().map(|each| bot.filter(|_| each == seat)).collect();
    let mut table = setup.start(&summary.seed, &bots, false);

    // The requests are shown as the seat got them, whichever of them the other agent is sent.
    let mut nobody = Elsewhere;
    let mut original = Session::new(seat, seats, id, &mut nobody, Duration::ZERO);
    let mut stand_in = other.and_then(|player| {
        Some(Session::new(seat, seats, id, player.agent.as_deref_mut()?, player.move_time))
    });
    if let Some(Session { agent, .. }) = &mut stand_in {
        agent.begin(&summary.seed.derive("agent", seat.index() as u64)).map_err(cannot_start)?;
        agent.send(notices::game_start(setup, &summary.seed, seat, id));
    }

    let (mut log, mut decisions, mut open) =
        (Log::before(summary), Vec::new(), None::<ReviewedMove>);
    for line in record.log.iter().take_while(|line| turn.is_none_or(|turn| line.turn <= turn)) {
        let is_settled = !matches!(line.entry, Entry::Event { .. });
        if is_settled && open.is_none() && table.to_act().contains(seat) {
            let is_shown = turn.is_none_or(|turn| turn == table.turn());
            let second_opinion = match &mut stand_in {
                Some(session) if is_shown || name.model.is_none() => {
                    ask(session, &mut *table, &log).await.map_err(cannot_start)?
                }
                _ => bot
                    .map(|_| Entry::Action { seat, action: table.bot_action(seat) })
                    .into_iter()
                    .collect(),
            };
            let request = original.next_request(&mut *table, &log);
            open = Some(ReviewedMove {
                turn: table.turn(),
                request,
                lines: Vec::new(),
                second_opinion,
            });
        }
        if let Entry::Action { seat, action } = &line.entry {
            table.apply(*seat, action).map_err(|refusal| diverges(&log, refusal.code))?;
        }
        if let Some(decision) = open.as_mut().filter(|_| line.entry.author() == Some(seat)) {
            decision.lines.push(line.entry.clone());
        }
        let is_played = |decision: &mut ReviewedMove| {
            matches!(decision.lines.last(), Some(Entry::Action { .. }))
        };
        decisions.extend(
            open.take_if(is_played)
                .filter(|decision| turn.is_none_or(|turn| turn == decision.turn)),
        );
        log.push(line.clone());
    }
    if let Some(Session { agent, .. }) = stand_in {
        agent.send(ServerMessage::GameOver(notices::game_over(
            summary.match_id,
            id,
            &summary.seats,
            Ok(&summary.result),
        )));
        agent.end(true).await.map_err(cannot_start)?;
    }
    Ok(decisions)
}

fn diverges(log: &Log, problem: &str) -> ReplayError {
    ReplayError::Diverges { line: log.end() + 1, problem: problem.into() }
}

async fn ask(
    session: &mut Session<'_>,
    table: &mut dyn Table,
    log: &Log,
) -> Result<Vec<Entry>, CannotStart> {
    session.ask(table, log);
    // What the stand-in says is no part of the match.
    let mut aside = log.clone();
    while let Some(deadline) = session.deadline() {
        tokio::select! {
            message = session.agent.receive() => session.hear(message?, table, &mut aside),
            () = sleep_until(deadline) => session.check_deadline(),
        }
        session.follow_up(table, log);
    }
    let (seat, (ruling, answer)) =
        (session.seat, session.take_ruling().expect("the decision is over"));
    Ok(match ruling {
        Ruling::Move(action, remark) => [answer]
            .into_iter()
            .chain(Entry::from_remark(seat, remark))
            .chain([Entry::Action { seat, action }])
            .collect(),
        Ruling::Fault { code, message } => {
            vec![answer, Entry::Fault { seat, code: code.into(), message }]
        }
    })
}
