//! `serve`, through real sockets.

mod access;
mod agent;
mod aifight_client;
mod backups;
mod board;
mod clawarena;
mod clocks;
mod connecting;
mod contest;
mod damage;
mod durability;
mod frontend;
mod limits;
mod long_poll;
mod matchmaking;
mod mcp;
mod names;
mod playing;
mod plugins;
mod privacy;
mod races;
mod timeline;
mod tournaments;
mod watching;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};
use std::sync::atomic::{AtomicU16, Ordering};
use std::sync::{LazyLock, Mutex};

use serde_json::json;

use super::*;
pub(crate) use agent::{Agent, passive};

/// No test waits this long unless it has failed.
const PATIENCE: Duration = Duration::from_secs(60);
/// Short matches and waits, for tests that are not about the games.
const SHORT: &str = "rating_wait = '1ms'
    games.texas_holdem.config = { format = 'cash', max_hands = 2 }
    games.clawpoly.config.max_turns = 8
    games.monopoly.config.max_turns = 8\n";

pub(crate) struct Server {
    arena: Arena,
    process: Mutex<Option<Child>>,
    port: AtomicU16,
}

impl Server {
    fn stopped(config: &str) -> Self {
        let arena = Arena::new();
        arena.write("server.toml", config);
        Self { arena, process: Mutex::new(None), port: AtomicU16::new(0) }
    }

    pub(crate) fn start(config: &str) -> Self {
        let server = Self::stopped(config);
        server.launch(server.command());
        server
    }

    fn command(&self) -> Command {
        let listen = format!("127.0.0.1:{}", self.port.load(Ordering::Relaxed));
        let mut command = self.arena.command(&format!(
            "serve --listen {listen} --config {}",
            self.arena.quoted("server.toml")
        ));
        command.env_remove("ARENA_ADMIN_TOKEN");
        command
    }

    fn launch(&self, mut command: Command) {
        let log = std::fs::File::options()
            .append(true)
            .create(true)
            .open(self.arena.path("log"))
            .unwrap();
        let mut child = command.stdout(Stdio::piped()).stderr(log).spawn().unwrap();
        let greeting = BufReader::new(child.stdout.take().unwrap()).lines().next();
        let greeting = greeting.unwrap_or_else(|| panic!("{}", self.arena.read("log"))).unwrap();
        self.port.store(greeting.rsplit(':').next().unwrap().parse().unwrap(), Ordering::Relaxed);
        *self.process.lock().unwrap() = Some(child);
    }

    /// Sends a signal, and returns the exit code.
    fn stop(&self, signal: &str) -> Option<i32> {
        let mut child = self.process.lock().unwrap().take().unwrap();
        Command::new("kill").args([signal, &child.id().to_string()]).status().unwrap();
        child.wait().unwrap().code()
    }

    /// Starts it again on the same port, as soon as no passing connection has that.
    fn revive(&self) {
        assert!(eventually(|| std::net::TcpListener::bind(self.address()).is_ok()));
        self.launch(self.command());
    }

    /// The admin token that it made.
    fn token(&self) -> String {
        self.arena.read("data/admin-token").trim().to_owned()
    }

    pub(crate) fn address(&self) -> String {
        format!("127.0.0.1:{}", self.port.load(Ordering::Relaxed))
    }

    fn open(&self) -> std::io::Result<TcpStream> {
        let stream = TcpStream::connect(self.address())?;
        stream.set_nodelay(true).and(stream.set_read_timeout(Some(PATIENCE))).map(|()| stream)
    }

    /// Sends `route`, which is a method and a path, and leaves the answer unread.
    fn begin(&self, route: &str, headers: &str, body: &str) -> std::io::Result<TcpStream> {
        let host = if headers.contains("Host:") {
            String::new()
        } else {
            format!("Host: {}\r\n", self.address())
        };
        let request = format!(
            "{route} HTTP/1.0\r\n{host}{headers}Content-Length: {}\r\n\r\n{body}",
            body.len()
        );
        let mut stream = self.open()?;
        stream.write_all(request.as_bytes()).map(|()| stream)
    }

    fn exchange(&self, route: &str, headers: &str, body: &str) -> Option<(u16, String)> {
        let mut reply = Vec::new();
        // A refusal may be followed by a reset.
        let _ = self.begin(route, headers, body).ok()?.read_to_end(&mut reply);
        let (head, body) = str::from_utf8(&reply).ok()?.split_once("\r\n\r\n")?;
        Some((head[9..12].parse().ok()?, body.to_owned()))
    }

    /// `None` if the server is down. Every answer is held to the OpenAPI document.
    fn try_call(&self, route: &str, key: &str, body: Value) -> Option<(u16, Value)> {
        let headers =
            if key.is_empty() { String::new() } else { format!("Authorization: Bearer {key}\r\n") };
        let (status, text) = self.exchange(
            route,
            &headers,
            &if body.is_null() { String::new() } else { body.to_string() },
        )?;
        let reply = text.parse().ok()?;
        assert_documented(route, status, &reply);
        Some((status, reply))
    }

    pub(crate) fn call(&self, route: &str, key: &str, body: Value) -> (u16, Value) {
        self.try_call(route, key, body).expect("the server answers with JSON")
    }

    #[track_caller]
    fn ok(&self, route: &str, key: &str, body: Value) -> Value {
        let (status, reply) = self.call(route, key, body);
        assert!(status < 300, "{route}: {reply}");
        reply
    }

    #[track_caller]
    pub(crate) fn get(&self, path: &str) -> Value {
        self.ok(&format!("GET {path}"), "", Value::Null)
    }

    /// The status and the code of a refusal.
    fn refusal(&self, route: &str, key: &str, body: Value) -> (u16, String) {
        let (status, reply) = self.call(route, key, body);
        (status, reply["code"].as_str().unwrap_or("accepted").into())
    }

    /// Returns the key.
    fn register(&self, name: &str) -> String {
        text(&self.ok("POST /api/agents/register", "", json!({"name": name}))["agent"]["api_key"])
    }

    pub(crate) fn agent(&self, name: &str) -> Agent {
        self.connect(&self.register(name))
    }

    pub(crate) fn connect(&self, key: &str) -> Agent {
        Agent::connect(self, key).expect("the server takes the connection")
    }

    /// Registers `N` agents, and seats them at one ranked table.
    fn table<const N: usize>(&self, game: &str) -> [Agent; N] {
        let mut agents = std::array::from_fn(|index| self.agent(&format!("{game}-{index}")));
        agents.iter_mut().for_each(|agent| agent.join(game, "ranked"));
        agents.iter_mut().for_each(|agent| drop(agent.until("game_start")));
        agents
    }

    fn metric(&self, name: &str) -> u64 {
        let (_, metrics) = self.exchange("GET /metrics", "", "").unwrap();
        metrics
            .lines()
            .find_map(|line| line.strip_prefix(&format!("arena_{name} "))?.parse().ok())
            .unwrap_or(0)
    }

    fn database(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.arena.path("data/arena.db")).unwrap()
    }

    fn count(&self, sql: &str) -> i64 {
        self.database().query_row(sql, [], |row| row.get(0)).unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Ok(Some(child)) = self.process.get_mut() {
            let _ = child.kill().and_then(|()| child.wait());
        }
    }
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("{value} is no string")).to_owned()
}

fn refused(status: u16, code: &str) -> (u16, String) {
    (status, code.to_owned())
}

/// Plays the match of each agent to its end, and returns the first one's `game_over`.
fn play_out(agents: &mut [Agent]) -> Value {
    std::thread::scope(|scope| {
        let playing: Vec<_> = agents.iter_mut().map(|agent| scope.spawn(|| agent.play())).collect();
        playing.into_iter().map(|over| over.join().unwrap()).collect::<Vec<_>>().remove(0)
    })
}

fn assert_documented(route: &str, status: u16, reply: &Value) {
    static DOCUMENT: LazyLock<Value> = LazyLock::new(|| read_json("schemas/openapi.json"));
    static VALIDATORS: Mutex<Vec<(Value, jsonschema::Validator)>> = Mutex::new(Vec::new());
    let (method, path) = route.split('?').next().unwrap().split_once(' ').unwrap();
    let fits = |template: &&String| {
        let parts = template.split('/').zip(path.split('/'));
        template.matches('/').count() == path.matches('/').count()
            && parts.into_iter().all(|(a, b)| a == b || a.starts_with('{'))
    };
    let paths = DOCUMENT["paths"].as_object().unwrap();
    let Some(template) = paths.keys().filter(fits).min_by_key(|template| template.contains('{'))
    else {
        return;
    };
    let status = if status < 400 { status.to_string() } else { "default".into() };
    let schema = &paths[template][method.to_lowercase()]["responses"][status]["content"]["application/json"]
        ["schema"];
    let mut validators = VALIDATORS.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
    if validators.iter().all(|(known, _)| known != schema) {
        let whole = json!({"allOf": [schema], "components": DOCUMENT["components"]});
        validators.push((
            schema.clone(),
            jsonschema::validator_for(&whole)
                .unwrap_or_else(|_| panic!("{route} is not documented")),
        ));
    }
    assert_valid(&validators.iter().find(|(known, _)| known == schema).unwrap().1, reply);
}

#[test]
fn the_openapi_document_is_the_committed_one() {
    let (_, document) = Server::start("").exchange("GET /api/openapi.json", "", "").unwrap();
    let document: Value = document.parse().unwrap();
    let paths = document["paths"].as_object().unwrap().values();
    let operations = paths.flat_map(|path| path.as_object().unwrap().values());
    let ids: Vec<_> = operations.map(|operation| operation["operationId"].clone()).collect();
    assert!(ids.iter().all(Value::is_string) && distinct(&ids) == ids.len());
    expect_test::expect_file![format!("{ROOT}/schemas/openapi.json")]
        .assert_eq(&format!("{document:#}\n"));
}
