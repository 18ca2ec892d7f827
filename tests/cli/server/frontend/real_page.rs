//! What the unmodified Next.js frontend needs.

use tokio_tungstenite::tungstenite::client::IntoClientRequest;

use super::*;

const ORIGIN: &str = "http://localhost:3000";

fn page(server: &Server, game: &str) -> Agent {
    let url = format!("ws://{}{}", server.address(), game.replace("/api", "/ws"));
    let mut request = url.into_client_request().unwrap();
    request.headers_mut().insert("Origin", ORIGIN.parse().unwrap());
    let socket = client(request, server.open().unwrap()).unwrap().0;
    Agent { key: String::new(), socket, heard: Vec::new() }
}

#[test]
fn the_log_names_the_flag_when_the_page_connects_without_it() {
    let server = Server::start("");
    let game = start(&server, Value::Null);
    until(&mut viewer(&server, "", &game), "dice_rolled");
    assert!(!server.arena.read("log").contains("--frontend"));
    until(&mut page(&server, &game), "dice_rolled");
    assert!(server.arena.read("log").contains("arena serve --frontend"));
}

#[test]
fn with_the_flag_the_page_gets_its_dialect_and_ten_frames_for_each_poll() {
    let server = Server::stopped("");
    let mut command = server.command();
    command.arg("--frontend").env("ARENA_ADMIN_TOKEN", "sesame");
    server.launch(command);
    let game = start(&server, json!({"speed": 5}));
    let mut page = page(&server, &game);
    until(&mut page, "DICE_ROLLED");

    let poll =
        || server.exchange(&format!("GET {game}/state"), &format!("Origin: {ORIGIN}\r\n"), "");
    page.socket.get_ref().set_read_timeout(Some(Duration::from_secs(3))).unwrap();
    poll();
    // Frames may have been on their way before the first poll.
    assert!(std::iter::from_fn(|| page.next().ok()).take(50).count() < 50);
    poll();
    assert_eq!(std::iter::from_fn(|| page.next().ok()).take(50).count(), 10);
}

#[test]
fn a_game_has_the_servers_settings() {
    let server = Server::start("games.monopoly.config = { starting_cash = 700, max_turns = 3 }");
    let started = server.ok("POST /api/game/start", "", Value::Null);
    assert_eq!(column(&started["players"], "cash"), [700; 4]);
    let events = finished(&server, &format!("/api/game/{}", text(&started["game_id"])));
    assert_eq!(events.last().unwrap()["data"]["total_turns"], 3);
}
