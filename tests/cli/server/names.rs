//! Names, which must not pass for each other.

use super::*;

#[test]
fn names_are_unique_and_plain() {
    let server = Server::start("");
    let register =
        |name: &str| server.refusal("POST /api/agents/register", "", json!({"name": name})).1;
    for name in ["Ada Lovelace", "Åsa's \"bot\" <b>", "नमस्ते", "ポーカー"] {
        assert_eq!(register(name), "accepted", "{name}");
    }
    assert_eq!([" ada  LOVELACE ", "åSA'S \"BOT\" <b>"].map(register), ["name_taken"; 2]);
    assert_eq!(
        ["two\nlines", "Ada\u{200b}", "\u{202e}adA", "   ", "Bot:house", "bo\u{34f}t:house"]
            .map(register),
        ["invalid_name"; 6]
    );
    assert_eq!(["me", "Filler", "player 2"].map(register), ["invalid_name"; 3]);
    assert_eq!(["x", &"x".repeat(51)].map(register), ["invalid_request"; 2]);

    let first = server.get("/api/agents?limit=3");
    let rest =
        server.get("/api/agents?after=%E0%A4%A8%E0%A4%AE%E0%A4%B8%E0%A5%8D%E0%A4%A4%E0%A5%87");
    assert_eq!(
        (&first["next"], column(&rest["agents"], "name"), &rest["next"]),
        (&json!("नमस्ते"), vec![json!("ポーカー")], &Value::Null)
    );
}

#[test]
fn a_name_that_looks_like_another_is_refused_across_a_restart() {
    let server = Server::start("");
    let register =
        |name: &str| server.refusal("POST /api/agents/register", "", json!({"name": name})).1;
    let originals = ["ada", "Bob", "Ren\u{e9}", "Paul", "bot-I", "bot-L", "m1", "m2"];
    assert_eq!(originals.map(register), ["accepted"; 8]);
    server.stop("-TERM");
    server.revive();
    // Cyrillic twice, a decomposed accent, a capital I, and full width.
    let forgeries = ["\u{430}da", "\u{412}OB", "Rene\u{301}", "PauI", "\u{ff41}da"];
    assert_eq!(forgeries.map(register), ["name_taken"; 5]);
    let ours = ["b\u{3bf}t:house", "bot\u{a789}house", "fi11er", "P1ayer 1", "cmd:python3 x.py"];
    assert_eq!(ours.map(register), ["invalid_name"; 5]);
    let turned = ["eve\u{200f}", "\u{61c}eve", "\u{2067}eve", "eve\u{200e}"];
    assert_eq!(turned.map(register), ["invalid_name"; 4]);
}

#[test]
fn no_seat_can_borrow_a_registered_name() {
    let server = Server::start("");
    let key = server.register("ada");
    server.register("The Shark");
    let practice = json!({"game": "texas_holdem", "opponents": ["ada=bot:random"]});
    assert_eq!(
        server.refusal("POST /api/agents/me/matches", &key, practice),
        refused(400, "invalid_name")
    );
    for name in ["\u{430}da", "eve\u{200f}"] {
        let agents = json!([format!("{name}=bot:random"), "bot:house"]);
        let exhibition = json!({"game": "texas_holdem", "agents": agents});
        assert_eq!(server.refusal("POST /api/matches", "", exhibition).0, 400);
        let tournament = json!({"agents": agents});
        assert_eq!(server.refusal("POST /api/tournaments", &server.token(), tournament).0, 400);
        let role = json!({"name": name, "model": "gpt-4o", "personality": "aggressive"});
        assert_eq!(
            server.refusal("POST /api/game/start", "", json!({"agents": vec![role; 4]})).0,
            400
        );
    }
    server.ok("POST /api/game/start", "", Value::Null);
}
