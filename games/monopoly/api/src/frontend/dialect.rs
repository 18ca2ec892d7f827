//! The real frontend departs from its specification: it wants other names, and dies of a quick stream.

use std::collections::VecDeque;
use std::time::Duration;

use serde::Deserialize;
use serde_json::json;

use super::events::Message;
use super::pacing::FRAME_TIME;

const MAX_BACKLOG: usize = 24;

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Dialect {
    Spec,
    Ui,
}

fn translate(Message(mut message): Message) -> Message {
    let event = message["event"].as_str().unwrap_or_default().to_uppercase();
    let data = &mut message["data"];
    let copies: &[(&str, &str)] = match &*event {
        "DICE_ROLLED" => &[("is_doubles", "doubles")],
        "PLAYER_MOVED" => &[("position", "new_position")],
        "TRADE_PROPOSED" => &[("player_id", "proposer_id"), ("to_player", "receiver_id")],
        "TRADE_ACCEPTED" => &[("player_id", "proposer_id")],
        "TRADE_REJECTED" => &[("player_id", "receiver_id"), ("from_player", "proposer_id")],
        "GAME_OVER" => &[("turns", "total_turns")],
        _ => &[],
    };
    for (new, old) in copies {
        data[new] = data[old].clone();
    }
    match &*event {
        "CARD_DRAWN" => {
            data["card_type"] =
                json!(if data["deck"] == "CHANCE" { "Chance" } else { "Community Chest" })
        }
        "PLAYER_FREED" if data["method"] == "used_card" => data["method"] = json!("card"),
        "PLAYER_FREED" if data["method"] != "rolled_doubles" => data["method"] = json!("payment"),
        "GAME_OVER" => data["winner"] = data["final_standings"][0].clone(),
        _ => {}
    }
    message["event"] = event.into();
    Message(message)
}

/// The frames that wait for their turn.
#[derive(Default)]
pub(super) struct Backlog(VecDeque<Message>);

impl Backlog {
    /// Where there are too many, the newest of the commonest kind gives way, so every panel still fills.
    pub(super) fn push(&mut self, message: Message) {
        self.0.push_back(translate(message));
        if self.0.len() > MAX_BACKLOG {
            let is_minor =
                |message: &&Message| !matches!(message.event(), "GAME_OVER" | "PLAYER_BANKRUPT");
            let peers = |message: &Message| {
                self.0
                    .iter()
                    .filter(is_minor)
                    .filter(|other| other.event() == message.event())
                    .count()
            };
            let commonest = self.0.iter().enumerate().max_by_key(|(_, message)| peers(message));
            if let Some((index, _)) = commonest {
                self.0.remove(index);
            }
        }
    }

    pub(super) fn pop(&mut self) -> Option<Message> {
        self.0.pop_front()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// How long the next turn should wait. Up to speed 1 that is until all has been shown; above it
    /// the wait shrinks fast, since the viewer has asked for speed.
    pub(super) fn hold(&self, speed: f64) -> Duration {
        (FRAME_TIME * self.0.len() as u32).div_f64(speed.max(1.0).powi(3))
    }
}
