//! Invitations, the roster, schedules, seasons and the static site. None of it needs code to be handed in.

use super::*;

const BOTS: &str = "tournament --server URL --game liars_dice --blocks 20 --agent bot:house --agent bot:hopeful --agent bot:random";

#[test]
fn a_list_from_a_spreadsheet_is_invited_once_and_an_invitation_can_be_withdrawn() {
    let server = Server::start("registration = 'invitation'");
    server.arena.write("class.csv", "\u{feff}Name;Mail\r\nZoë;z@example.com\r\n\r\n=1+1;\r\n");
    let codes = server.stdout("admin URL invite class.csv");
    let lines: Vec<_> = codes.lines().filter_map(|line| line.split_once(',')).collect();
    assert_eq!(lines.iter().map(|line| line.0).collect::<Vec<_>>(), ["entrant", "Zoë", "'=1+1"]);

    server.arena.write("class.csv", "Zoë\nBob\nByron, Ada\n");
    assert!(server.run("admin URL invite class.csv").stderr.contains("line 3"));
    server.arena.write("class.csv", "Zoë\nBob\n");
    assert_eq!(column(&server.json("admin URL invite class.csv"), "entrant"), ["Bob"]);
    server.register_with("first", lines[1].1);

    server.stdout("admin URL withdraw Zoë");
    let form = json!({"name": "second", "invitation": lines[1].1});
    assert_eq!(
        server.refusal("POST /api/agents/register", "", form),
        refused(403, "wrong_invitation")
    );
    assert_eq!(
        server.json("admin URL invitations")[2],
        json!({"entrant": "Zoë", "agents": 1, "withdrawn": true})
    );
}

#[test]
fn the_operators_routes_need_the_token() {
    let server = Server::start("");
    let key = server.register("ada");
    for route in [
        "GET /api/invitations",
        "POST /api/invitation-lists",
        "DELETE /api/invitations/ada",
        "GET /api/roster",
        "PATCH /api/agents/ada",
        "DELETE /api/agents/ada",
        "POST /api/schedules",
        "DELETE /api/schedules/1",
    ] {
        assert_eq!(server.refusal(route, &key, Value::Null), refused(401, "admin_only"), "{route}");
    }
}

#[test]
fn an_entrant_enters_one_agent_of_their_choice_and_a_tournament_says_whom_it_waits_for() {
    let server = Server::start("");
    let invitation = server.invite("Ada");
    let keys = ["first", "second"].map(|name| server.register_with(name, &invitation));
    let _connected = server.agent("bob");
    let roster = |key| column(&server.json("admin URL agents"), key);
    assert_eq!(roster("is_entry"), [true, false, true]);
    assert_eq!(roster("entrant"), [json!("Ada"), json!("Ada"), Value::Null]);
    assert!(eventually(|| roster("connected") == [false, false, true]));

    server.ok("POST /api/agents/me/entry", &keys[1], Value::Null);
    let started = server.ok(
        "POST /api/tournaments",
        &server.token(),
        json!({"games": [{"name": "liars_dice"}]}),
    );
    assert_eq!(
        server.get("/api/tournaments")["tournaments"][0]["agents"],
        json!(["second", "bob"])
    );
    let path = format!("/api/tournaments/{}", text(&started["tournament_id"]));
    assert!(eventually(|| server.get(&path)["waiting_for"] == json!(["second"])));
    assert!(
        server
            .exchange(&format!("GET {path}/report"), "", "")
            .unwrap()
            .1
            .contains("waiting for second")
    );
}

#[test]
fn an_agent_is_renamed_banned_and_removed_across_restarts() {
    let server = Server::start(SHORT);
    let mut agents = server.table::<2>("texas_holdem");
    play_out(&mut agents);
    let [first, second] = agents.map(|agent| agent.key.clone());
    let listed = || column(&server.get("/api/leaderboards/texas_holdem")["agents"], "agent");
    assert!(
        server.run("admin URL rename texas_holdem-0 TEXAS_HOLDEM-1").stderr.contains("is taken")
    );
    server.stdout("admin URL rename texas_holdem-0 ada");
    let mut connected = server.connect(&second);
    server.stdout("admin URL ban texas_holdem-1");
    assert_eq!(connected.until("error")["code"], "banned");
    for _ in 0..2 {
        assert_eq!(server.ok("GET /api/agents/me/status", &first, Value::Null)["name"], "ada");
        assert_eq!(
            server.refusal("GET /api/agents/me/status", &second, Value::Null),
            refused(403, "banned")
        );
        assert_eq!(listed(), ["ada"]);
        server.stop("-KILL");
        server.revive();
    }
    server.stdout("admin URL unban texas_holdem-1");
    server.stdout("admin URL remove ada");
    assert_eq!(listed(), ["texas_holdem-1"]);
    assert_eq!(
        server.refusal("GET /api/agents/me/status", &first, Value::Null),
        refused(401, "wrong_key")
    );
    server.register("Ada");
    server.stop("-KILL");
    server.revive();
    assert_eq!(column(&server.get("/api/agents")["agents"], "name"), ["Ada", "texas_holdem-1"]);
    assert_eq!(server.get("/api/agents/ada")["ratings"], json!([]));
    server.stdout(&format!("replay {} --verify", id(&server.get("/api/matches")["matches"][0])));
}

#[test]
fn a_schedule_starts_its_tournament_after_a_restart_and_again_and_its_season_adds_up() {
    let server = Server::start("");
    assert!(server.run(&format!("{BOTS} --at 2020-01-01T00:00:00Z")).stderr.contains("has passed"));
    let later = server
        .json("tournament --server URL --game liars_dice --at 2099-01-01T00:00:00Z --every 1week");
    let repeating = server.json(&format!("{BOTS} --at 1s --every 2s --season 'Spring 27'"));
    server.stop("-KILL");
    server.revive();
    let season = || server.call("GET /api/seasons/spring%2027", "", Value::Null).1;
    assert!(eventually(|| season()["tournaments"].as_array().is_some_and(|all| all.len() >= 2)));
    server.stdout(&format!("admin URL unschedule {}", repeating["schedule_id"]));
    assert_eq!(server.json("admin URL schedules"), json!([later]));

    let season = server.json("admin URL season 'Spring 27'");
    let weeks = season["tournaments"].as_array().unwrap().len();
    assert_eq!(season["table"][2]["agent"], "bot:random");
    for row in season["table"].as_array().unwrap() {
        let places: u64 = row["places"].as_array().unwrap().iter().flat_map(Value::as_u64).sum();
        assert_eq!(row["points"], 3 * weeks as u64 - places);
    }
}

#[test]
fn a_schedule_that_cannot_start_says_why() {
    let server = Server::start("");
    server.json("tournament --server URL --at 1s");
    assert!(eventually(|| server.stdout("admin URL schedules").contains("none is registered")));
    assert_eq!(server.get("/api/tournaments")["tournaments"], json!([]));
}

#[test]
fn a_static_site_has_no_broken_link_and_no_secret_and_a_report_links_to_the_server() {
    let server = Server::start("");
    let thinker = "import json, sys\nplain = json.dumps\nprint('PRIVATE stderr', file=sys.stderr)\njson.dumps = lambda reply: plain(reply | {'thought': 'PRIVATE thought'})";
    server.arena.write_bot("PRIVATE/bot.py", thinker);
    let program = "'cmd:python3 PRIVATE/bot.py'";
    server.stdout(&format!(
        "tournament --game liars_dice --blocks 1 --timeout 60s --agent {program} --agent bot:house"
    ));
    server.arena.write_bot("entrant/bot.py", &thinker.replace("PRIVATE", "ENTRANTS"));
    let mut entrant = server.spawn("connect URL '<b>ada=cmd:python3 entrant/bot.py' --matches 2");
    assert!(eventually(|| server.get("/api/agents")["agents"] != json!([])));
    let hosted = server.json("tournament --server URL --game liars_dice --blocks 1 --agent 'remote:<b>ada' --agent bot:house --season spring --report report.html");
    assert!(entrant.wait().unwrap().success());
    assert!(
        server
            .arena
            .read("report.html")
            .contains(&format!("href=\"http://{}/matches/", server.address()))
    );

    assert!(server.run("site entrant").stderr.contains("has other files"));
    server.stdout("site public");
    server.stdout("site public");
    server.arena.write(
        "read_site.py",
        r##"import base64, gzip, pathlib, re
pages = list(pathlib.Path("public").rglob("*.html"))
assert {page.parent.name for page in pages} == {"public", "agents", "matches", "tournaments"}
with open("all.txt", "w") as texts:
    for page in pages:
        html = page.read_text()
        for link in re.findall(r'<a href="([^"#]*)', html):
            assert (page.parent / link).is_file(), link
        packed = re.findall(r'data-content="([^"]*)', html)
        texts.write("".join([html, *(gzip.decompress(base64.b64decode(it)).decode() for it in packed)]))"##,
    );
    server.arena.shell("python3 read_site.py");
    let site = server.arena.read("all.txt");
    assert!(
        site.contains("&lt;b&gt;ada")
            && site.contains("Season spring")
            && site.contains("challenges")
    );
    for secret in [
        "PRIVATE stderr",
        "PRIVATE/",
        "ENTRANTS",
        "<bdi><b>",
        &server.token(),
        &text(&hosted["seed"]),
    ] {
        assert!(!site.contains(secret), "{secret}");
    }
}
