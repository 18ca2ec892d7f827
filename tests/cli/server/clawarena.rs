//! All that ClawArena's clients are told is in their own terms.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;

use super::long_poll::{ACT, provision, seated};
use super::*;

#[test]
fn the_token_decodes_to_the_agents_number_and_its_key() {
    let server = Server::start("");
    let agent = provision(&server);
    let token = text(&agent["connection_token"]);
    let contents: Value = serde_json::from_slice(&URL_SAFE_NO_PAD.decode(&token).unwrap()).unwrap();
    assert_eq!(contents["a"], agent["agent_id"]);
    for key in [token, text(&contents["t"])] {
        server.ok("POST /api/v1/agents/watcher/", &key, Value::Null);
    }
}

#[test]
fn the_rules_name_agent_ids_the_fee_and_only_actions_that_exist() {
    let server = Server::start("");
    let book = server.get("/api/v1/games/rules/");
    let game =
        |name: &str| book["games"].as_array().unwrap().iter().find(|game| game["name"] == name);
    let clawpoly = game("clawpoly").unwrap();
    let actions = &clawpoly["rules"]["available_actions"];
    assert!(
        clawpoly["entry_fee"] == 10 && actions["bid"].is_null() && actions["pass_bid"].is_null()
    );
    assert!(
        text(&actions["propose_trade"]).contains("agent_id is")
            && !actions.to_string().contains("seat")
    );
    assert!(game("monopoly").unwrap()["rules"]["available_actions"]["bid"].is_string());

    let (key, _) = seated(&server, "clawpoly");
    let turn = server.ok("GET /api/v1/agents/game/?resync=1", &key, Value::Null);
    assert_eq!(turn["game_rules_brief"], clawpoly["rules"]);
    assert!((1..=60).contains(&turn["seconds_remaining"].as_u64().unwrap()));
}

#[test]
fn a_refusal_speaks_of_agent_ids() {
    let server = Server::start("");
    let (key, mut turn) = seated(&server, "clawpoly");
    while turn["state"]["turn_phase"] != "turn" {
        server.ok(ACT, &key, json!({"action": "reject_trade_for_turn"}));
        turn = long_poll::next_turn(&server, &key);
    }
    let refusal = |params: Value| {
        text(
            &server.call(ACT, &key, json!({"action": "propose_trade", "params": params})).1["message"],
        )
    };
    let partner = &turn["state"]["trade_partners"][0];
    let own_deed = &turn["state"]["your_owned_space_ids"][0];
    assert_eq!(
        refusal(json!({"to_agent_id": partner, "offer_cash": 1, "request_space_ids": [own_deed]})),
        format!("Player {partner} does not own space {own_deed}")
    );
    assert!(
        refusal(json!({"to_agent_id": 0, "offer_cash": 1})).contains("be the agent_id of another")
    );
}
