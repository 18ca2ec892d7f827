//! What a poll is answered with.

use std::time::SystemTime;

use arena_protocol::{Clock, Event, GameOver, GameStart, Rules, Seat};
use arena_referee::{MAX_CHATS, rfc3339};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};
use uuid::Uuid;

use super::{Dialect, LegalAction, Turn};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Status {
    /// You have asked for no match.
    #[default]
    Idle,
    /// You wait for one.
    Waiting,
    /// It is about to start.
    Matched,
    /// It is in play.
    Playing,
    /// It has ended. This is said once.
    Finished,
}

/// How things stand. The fields from `seq` to `state` are present only on your turn.
#[derive(Default, Serialize, JsonSchema)]
pub(crate) struct Poll {
    pub(crate) status: Status,
    pub(crate) is_your_turn: bool,
    /// The same in words.
    pub(super) message: &'static str,
    /// Your number for the match.
    #[serde(skip_serializing_if = "Option::is_none")]
    match_id: Option<u64>,
    /// The game's name, as ClawArena has it where it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) game_type: Option<String>,
    /// Your seat.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) your_player_id: Option<Seat>,
    /// The rules in words: once for each match, and on `resync`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) game_rules_brief: Option<Rules>,
    /// The match's settings and `seed_hash`, sent with the rules.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) config: Option<Map<String, Value>>,
    /// The same as `action_window_id`.
    #[serde(skip_serializing_if = "Option::is_none")]
    seq: Option<String>,
    /// Names this request. It changes after every action, accepted or refused.
    #[serde(skip_serializing_if = "Option::is_none")]
    action_window_id: Option<String>,
    /// When the default action is played, in RFC 3339.
    #[serde(skip_serializing_if = "Option::is_none")]
    turn_deadline: Option<String>,
    /// The whole seconds until then.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) seconds_remaining: Option<u64>,
    /// Your time bank, if the match has one and you have sent `"wants": ["clock"]` with a move.
    #[serde(skip_serializing_if = "Option::is_none")]
    clock: Option<Clock>,
    /// Your view in words, if the game has those and you have sent `"wants": ["text"]` with a move.
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    /// Empty unless it is your turn.
    pub(crate) legal_actions: Vec<LegalAction>,
    /// The game as your seat sees it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) state: Option<Value>,
    /// What your seat has seen happen since its last decision.
    pub(crate) events: Vec<Event>,
    /// How the match ended, with its real id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) result: Option<GameOver>,
}

/// ClawArena's ids are positive integers. This one is as random as the session's, and fits a double.
fn number(session_id: Uuid) -> u64 {
    (session_id.as_u64_pair().0 >> 16) + 1
}

/// One decision, through all its retries and chats.
pub(super) struct Window {
    pub(super) turn: Turn,
    pub(super) deadline: SystemTime,
    pub(super) chats: u8,
    /// An action names no request, so it is taken only for a decision that a poll has shown. That
    /// keeps a late or repeated one from answering the next, across restarts too.
    pub(super) is_shown: bool,
}

impl Window {
    pub(super) fn id(&self) -> String {
        format!("{}:{}", number(self.turn.request.match_id), self.turn.request.request_id)
    }
}

impl Poll {
    pub(super) fn between_matches(status: Status) -> Self {
        let message = match status {
            Status::Idle => {
                "ask for a match at /api/queue/join, or stand by at /api/agents/me/policy"
            }
            _ => "waiting for a match",
        };
        Self { status, message, ..Self::default() }
    }

    pub(super) fn finished(game: &str, dialect: Option<&dyn Dialect>, over: GameOver) -> Self {
        Self {
            status: Status::Finished,
            message: "the match has ended",
            match_id: Some(number(over.session_id)),
            game_type: Some(dialect.map_or(game, |dialect| dialect.game_type()).into()),
            result: Some(over),
            ..Self::default()
        }
    }

    pub(super) fn playing(
        start: &GameStart,
        dialect: Option<&dyn Dialect>,
        window: Option<&Window>,
    ) -> Self {
        let watching = Self {
            status: Status::Playing,
            message: "waiting for the others",
            match_id: Some(number(start.match_id)),
            game_type: Some(dialect.map_or(&*start.game, |dialect| dialect.game_type()).into()),
            your_player_id: Some(start.your_player_id),
            ..Self::default()
        };
        let Some(window @ Window { turn, .. }) = window else { return watching };
        let offers = turn.request.legal_actions.iter();
        let mut legal_actions: Vec<_> = offers.map(|offer| LegalAction::of(offer, start)).collect();
        let state = match dialect {
            Some(dialect) => {
                let mut state = dialect.present(turn, &mut legal_actions);
                state["turn_deadline"] = rfc3339(window.deadline).into();
                state
            }
            None => turn.request.state.parse().unwrap_or_default(),
        };
        // ClawArena's clients send only what is listed.
        if dialect.is_some() && window.chats < MAX_CHATS {
            legal_actions.push(LegalAction {
                action: "chat".into(),
                params: Map::from_iter([("message".into(), "Good luck.".into())]),
                description: "Say `message` to the table. It is still your turn afterwards.".into(),
                hint: None,
            });
        }
        let time_left = window.deadline.duration_since(SystemTime::now()).unwrap_or_default();
        Self {
            is_your_turn: true,
            message: "it is your turn",
            seq: Some(window.id()),
            action_window_id: Some(window.id()),
            turn_deadline: Some(rfc3339(window.deadline)),
            seconds_remaining: Some(time_left.as_secs()),
            clock: turn.request.clock,
            text: turn.request.text.clone(),
            legal_actions,
            state: Some(state),
            events: turn.events.clone(),
            ..watching
        }
    }
}
