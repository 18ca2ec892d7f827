//! A contest: code that is handed in, its jail, and what the host and the entrants can do.

mod handing_in;
mod hosting;
mod jail;

use super::*;

/// Only Liar's Dice is offered, so that a check is quick. The ladder rests unless a test wakes it.
const DICE: &str = "timeout = '60s'
    games.texas_holdem.offered = false
    games.monopoly.offered = false
    games.clawpoly.offered = false
    games.liars_dice.config.dice = 1\n";
const BOT: &str = "--run 'python3 bot.py'";

impl Server {
    /// `more` may set `limits.ladder_matches`.
    fn for_code(more: &str) -> Self {
        let server = Self::stopped_for_code(more);
        server.launch(server.command());
        server
    }

    fn stopped_for_code(more: &str) -> Self {
        let ladder = if more.contains("ladder_matches") { "" } else { "limits.ladder_matches = 0" };
        Self::stopped(&format!("submissions = true\n{DICE}{ladder}\n{more}"))
    }

    /// A server whose tournaments go to the workers of the broker at `address`.
    pub(crate) fn for_workers(address: &str, more: &str) -> Self {
        let server = Self::stopped_for_code(more);
        let mut command = server.command();
        command.args(["--nats", address]);
        server.launch(command);
        server
    }

    /// Runs a command in the server's folder. `URL` stands for its address.
    fn run(&self, line: &str) -> Run {
        self.arena.run_here(&line.replace("URL", &self.address()))
    }

    /// Starts a command as `run` does, and discards what it prints.
    fn spawn(&self, line: &str) -> std::process::Child {
        let mut command = self.arena.command_here(&line.replace("URL", &self.address()));
        command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
    }

    #[track_caller]
    fn stdout(&self, line: &str) -> String {
        let run = self.run(line);
        assert_eq!(run.code, 0, "arena {line}\n{}{}", run.stdout, run.stderr);
        run.stdout
    }

    #[track_caller]
    pub(crate) fn json(&self, line: &str) -> Value {
        self.stdout(&format!("{line} --json")).parse().unwrap()
    }

    fn invite(&self, entrant: &str) -> String {
        text(
            &self.ok("POST /api/invitations", &self.token(), json!({"entrant": entrant}))["invitation"],
        )
    }

    /// Registers an agent with `invitation`, and returns its key.
    fn register_with(&self, name: &str, invitation: &str) -> String {
        let form = json!({"name": name, "invitation": invitation});
        text(&self.ok("POST /api/agents/register", "", form)["agent"]["api_key"])
    }

    /// Hands in `path` for the agent `name`, which is its own entrant.
    fn submit(&self, name: &str, path: &str, flags: &str) -> Run {
        self.run(&format!(
            "submit URL {path} --name {name} --invitation {} {flags}",
            self.invite(name)
        ))
    }

    /// Hands in the example bot, with `prelude` before it.
    #[track_caller]
    pub(crate) fn hand_in(&self, name: &str, prelude: &str) {
        self.arena.write_bot(&format!("{name}/bot.py"), prelude);
        let run = self.submit(name, name, BOT);
        assert_eq!(run.code, 0, "{}{}", run.stdout, run.stderr);
    }

    fn key_of(&self, name: &str) -> String {
        self.stdout(&format!("agent URL --name {name} key")).trim().into()
    }

    fn active_version(&self, name: &str) -> Value {
        self.get(&format!("/api/agents/{name}"))["active_version"].take()
    }

    /// The standings of a tournament, once it has ended.
    fn ending_of(&self, standings: &Value) -> Value {
        let path = format!("/api/tournaments/{}", text(&standings["tournament_id"]));
        assert!((0..4).any(|_| eventually(|| self.get(&path)["ending"] != "unfinished")));
        self.get(&path)
    }

    /// All that the routes show to a stranger of an agent and its latest match.
    fn public_texts(&self, agent: &str, key: &str) -> String {
        let latest = text(
            &self.get(&format!("/api/matches?agent={agent}&status=over"))["matches"][0]["match_id"],
        );
        let of_match = ["", "/record", "/timeline", "/events", "/summary"]
            .map(|end| format!("/api/matches/{latest}{end}"));
        let of_agent =
            ["", "/versions", "/logs", "/source"].map(|end| format!("/api/agents/{agent}{end}"));
        let read = |path: &String| {
            self.exchange(&format!("GET {path}"), &format!("X-API-Key: {key}\r\n"), "").unwrap().1
        };
        of_match.iter().chain(&of_agent).map(read).collect()
    }
}
