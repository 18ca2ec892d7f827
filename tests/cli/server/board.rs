//! Matches in the format of `arena monop track`.

use super::*;

#[test]
fn a_finished_match_has_the_state_that_spectators_see() {
    let server = Server::start("");
    for (game, boardwalk) in [("monopoly", "Boardwalk"), ("clawpoly", "Apex Walk")] {
        let agents = "a=bot:random b=bot:house c=bot:random d=bot:house";
        let played = server.arena.json(&format!("play {game} {agents} --seed 1"));
        let path = format!("/api/matches/{}", id(&played));
        let [board, view] =
            ["game-state.json", "state"].map(|it| server.get(&format!("{path}/{it}")));
        let players = view["state"]["players"].as_array().unwrap().iter();
        let left: Value = players.filter(|player| player["bankrupt"] == false).cloned().collect();
        for (ours, theirs) in
            [("money", "cash"), ("location", "position"), ("properties", "owned_space_ids")]
        {
            assert_eq!(column(&board["players"], ours), column(&left, theirs));
        }
        let squares = board["squares"].as_array().unwrap();
        for (square, space) in squares.iter().zip(view["state"]["board"].as_array().unwrap()) {
            let owner = square["owner"].as_u64().map(|index| &left[index as usize]["id"]);
            assert_eq!(json!(owner), space["owner"]);
            assert_eq!(square["houses"], space["houses"].as_u64().unwrap_or(0));
        }
        assert_eq!(squares[39]["name"], boardwalk);
        assert_eq!(board["log"].as_array().unwrap().len(), 100);
    }
    let poker = server.arena.json("play texas_holdem bot:random bot:random");
    let route = format!("GET /api/matches/{}/game-state.json", id(&poker));
    assert_eq!(server.refusal(&route, "", Value::Null).0, 404);
}

#[test]
fn a_live_ranked_match_names_nobody() {
    let server = Server::start(SHORT);
    let _agents = server.table::<4>("clawpoly");
    let live = server.get("/api/matches?status=live")["matches"][0].take();
    let board = server.get(&format!("/api/matches/{}/game-state.json", id(&live)));
    assert_eq!(board["players"].as_array().unwrap().len(), 4);
    assert!(!board.to_string().contains("clawpoly-"), "{board}");
}
