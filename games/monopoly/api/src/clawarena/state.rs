//! A seat's view under ClawArena's names. Its clients hand it to their models.

use arena_protocol::Event;
use arena_server::http::poll::{LegalAction, Turn};
use itertools::Itertools;
use serde_json::{Map, Value, json};

use super::agent_id::agent_id;

const RECENT_EVENTS: usize = 40;

/// The view as the game's state schema has it.
struct View(Value);

pub(super) fn of(turn: &Turn, legal_actions: &[LegalAction], advice: Value) -> Value {
    let view = View(with_agent_ids(turn.request.state.parse().unwrap_or_default()));
    let state = &view.0;
    let me = view.player(&view.0["you"]["id"]);
    let you = &state["you"];
    let pending = &state["pending"];
    let when = |kind: &str, value: &Value| {
        if pending["type"] == kind { value.clone() } else { Value::Null }
    };
    let on_sale = view.space(&pending["space_id"]);
    let events = |kind: Option<&str>| {
        let chosen = turn.events.iter().filter(|event| kind.is_none_or(|kind| event.kind == kind));
        chosen.tail(RECENT_EVENTS).map(flat_event).collect_vec()
    };
    let is_legal = |action: &str| legal_actions.iter().any(|legal| legal.action == action);
    json!({
        "game_type": "monopoly",
        "turn_phase": pending["type"],
        "current_turn": state["current_player_id"],
        "turn_number": state["turn_number"].as_u64().map(|number| number + 1),
        "max_turns": state["max_turns"],
        "is_your_turn": true,
        "is_trade_response_turn": pending["type"] == "trade_response",
        "has_rolled_this_turn": !is_legal("roll") && state["turn_phase"] != "PRE_ROLL",
        "extra_roll_pending": is_legal("roll") && state["turn_phase"] == "ROLL",
        "last_roll": state["last_roll"],
        "pass_go_cash": 200,
        "jail_bail": 50,
        "players": items(&state["players"]).map(player).collect_vec(),
        "your_agent_id": you["id"],
        "your_cash": you["cash"],
        "your_position": you["position"],
        "your_space": view.space(&you["position"]),
        "your_owned_space_ids": me["owned_space_ids"],
        "your_get_out_of_jail_cards": me["jail_cards"],
        "your_assets": view.assets(me),
        "your_liquid_value": you["liquid_value"],
        "liabilities": you["liabilities"],
        "rent_exposure": you["rent_exposure"],
        "roll_outlook": view.roll_outlook(),
        "asset_summary": items(&state["players"]).map(|player| {
            json!({"agent_id": player["id"], "name": name(player), "owned_assets": view.assets(player)})
        }).collect_vec(),
        "available_space_ids": state["available_space_ids"],
        "bank": state["bank"],
        "pending_space": when("buy", on_sale),
        "pending_rent": when("debt", pending),
        "pending_trade": when("trade_response", pending),
        "auction_state": when("auction", pending),
        "auction_space": when("auction", on_sale),
        "trade_partners": pending["trade_partners"],
        "recent_events": events(None),
        "chat_log": events(Some("chat")),
        "heuristic_advice": {"recommended_action": advice},
    })
}

impl View {
    fn player(&self, id: &Value) -> &Value {
        items(&self.0["players"]).find(|player| player["id"] == *id).unwrap_or(&Value::Null)
    }

    fn space(&self, id: &Value) -> &Value {
        id.as_u64().map_or(&Value::Null, |index| &self.0["board"][index as usize])
    }

    fn assets(&self, player: &Value) -> Vec<Value> {
        let asset = |space: &Value| {
            let houses = space["houses"].as_u64().unwrap_or(0);
            json!({
                "space_id": space["space_id"],
                "name": space["name"],
                "space_type": space["space_type"],
                "color_group": space["color_group"],
                "price": space["price"],
                "rent": space["rent"],
                "mortgaged": space["mortgaged"],
                "houses": houses % 5,
                "hotel": houses == 5,
            })
        };
        items(&player["owned_space_ids"]).map(|id| asset(self.space(id))).collect()
    }

    fn roll_outlook(&self) -> Value {
        let you = &self.0["you"];
        let landing = |total: u64| {
            let space = self.space(&json!((you["position"].as_u64().unwrap_or(0) + total) % 40));
            let is_for_sale = space["owner"].is_null() && !space["price"].is_null();
            let is_others = !space["owner"].is_null() && space["owner"] != you["id"];
            // The view quotes a utility's rent after a roll of 7.
            let rent = space["rent"]
                .as_u64()
                .map(|rent| if space["space_type"] == "utility" { rent / 7 * total } else { rent });
            let mut landing = json!({
                "roll_total": total,
                "probability": format!("{}/36", 6 - total.abs_diff(7)),
                "position": space["space_id"],
                "name": space["name"],
                "space_type": space["space_type"],
                "owner_id": space["owner"],
                "purchase_price": is_for_sale.then_some(&space["price"]),
                "rent_due": rent.filter(|_| is_others),
                "tax_due": space["tax_amount"],
            });
            if let Some(fields) = landing.as_object_mut() {
                fields.retain(|_, value| !value.is_null());
            }
            landing
        };
        json!({
            "current_position": you["position"],
            "possible_landings": (2..=12).map(landing).collect_vec(),
        })
    }
}

fn items(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().into_iter().flatten()
}

fn name(player: &Value) -> String {
    format!("Player {}", player["id"])
}

fn player(player: &Value) -> Value {
    json!({
        "agent_id": player["id"],
        "name": name(player),
        "cash": player["cash"],
        "net_worth": player["net_worth"],
        "position": player["position"],
        "in_jail": player["in_jail"],
        "bankrupt": player["bankrupt"],
        "get_out_of_jail_cards": player["jail_cards"],
    })
}

fn flat_event(event: &Event) -> Value {
    let data: Value = event.data.as_ref().and_then(|data| data.parse().ok()).unwrap_or(json!({}));
    let mut flat = if event.kind == "chat" { data } else { with_agent_ids(data) };
    flat["type"] = event.kind.clone().into();
    flat["agent_id"] = event.player.map(agent_id).into();
    flat
}

/// Replaces every player id, as a value or as a key.
fn with_agent_ids(value: Value) -> Value {
    let id = |text: &str| text.parse().ok().map(agent_id);
    match value {
        Value::String(text) => id(&text).map_or(text.into(), Value::from),
        Value::Array(items) => items.into_iter().map(with_agent_ids).collect(),
        Value::Object(fields) => {
            let field = |(key, value): (String, _)| {
                (id(&key).map_or(key, |id| id.to_string()), with_agent_ids(value))
            };
            fields.into_iter().map(field).collect::<Map<_, _>>().into()
        }
        other => other,
    }
}
