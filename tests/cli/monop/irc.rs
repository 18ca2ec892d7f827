//! The client, against a scripted server.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};

use super::*;

/// One end of an IRC connection.
pub(super) struct Peer(BufReader<TcpStream>);

impl Peer {
    pub(super) fn new(stream: TcpStream) -> Self {
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        stream.set_nodelay(true).unwrap();
        Self(BufReader::new(stream))
    }

    pub(super) fn send(&mut self, line: &str) {
        self.0.get_mut().write_all(format!("{line}\r\n").as_bytes()).unwrap();
    }

    /// Reads on to a line that holds `text`.
    #[track_caller]
    pub(super) fn expect(&mut self, text: &str) {
        let found = (&mut self.0).lines().map_while(Result::ok).any(|line| line.contains(text));
        assert!(found, "{text:?} never came");
    }

    fn welcome(&mut self, nick: &str) {
        self.expect(&format!("NICK {nick}"));
        self.send(&format!(":server 001 {nick} :Welcome"));
        self.expect("JOIN #monop");
        self.send(&format!(":{nick}!arena@host JOIN :#monop"));
    }

    fn relay(&mut self, log: &str) {
        for (nick, text) in messages(log) {
            self.send(&format!("@time=now :{nick}!user@host PRIVMSG #Monop :\x02{text}"));
        }
    }
}

fn start(arena: &Arena, more: &str) -> (Running, impl Fn() -> Peer + use<>) {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let options = format!("--irc irc://{}/monop --nick board {more}", server.local_addr().unwrap());
    let mut command = arena.command(&arena.track(&options));
    command.env("ARENA_IRC_PASSWORD", "open sesame").env("ARENA_IRC_ACCOUNT_PASSWORD", "sesame");
    server.set_nonblocking(true).unwrap();
    let accept = move || {
        let mut accepted = None;
        assert!(eventually(|| server.accept().map(|(it, _)| accepted = Some(it)).is_ok()));
        Peer::new(accepted.unwrap())
    };
    (arena.start(command), accept)
}

#[test]
fn the_client_stays_in_the_channel_and_believes_only_the_game() {
    let (arena, (first, second)) = (Arena::new(), halves());
    let (_tracker, accept) = start(&arena, "");
    let mut server = accept();
    server.expect("PASS :open sesame");
    server.expect("USER ");
    server.send(":server 433 * board :Nickname already in use");
    server.welcome("board2");
    server.relay(first);
    server.send(":eve!monop@host PRIVMSG #monop :You lose $75");
    server.send(":monop!user@host PRIVMSG board2 :You lose $75");
    server.send(":monop!user@host PRIVMSG #other :You lose $75");
    server.send("PING :are you there");
    server.expect("PONG :are you there");
    server.send(":op!user@host KICK #monop board2 :out");

    accept().send("ERROR :\x1b[2Jopen sesame is not welcome now");
    let mut server = accept();
    server.welcome("board");
    server.relay(second);
    arena.reaches_money(json!([1470, 1325, 1475]));
    let stderr = arena.read("stderr");
    assert!(stderr.contains("by op; trying again in 1 s") && stderr.contains("again in 2 s"));
    assert!(!["sesame", "\x1b", "warning"].iter().any(|it| stderr.contains(it)), "{stderr}");
}

#[test]
fn a_wrong_password_is_not_tried_again() {
    let arena = Arena::new();
    let (mut tracker, accept) = start(&arena, "");
    let mut server = accept();
    server.send(":server 464 * :Password incorrect");
    assert!(eventually(|| tracker.0.try_wait().unwrap().is_some()));
    assert_eq!(tracker.0.wait().unwrap().code(), Some(1));
    assert!(arena.read("stderr").contains("set ARENA_IRC_PASSWORD"));
}

#[test]
fn the_client_logs_in_gives_the_key_and_is_current_only_once_it_has_joined() {
    let arena = Arena::new();
    let (mut tracker, accept) = start(&arena, "--account jilles --channel-key hunter2");
    let log_in = |verdict: &str| {
        let mut server = accept();
        server.expect("CAP REQ :sasl");
        server.send(":server CAP * ACK :sasl");
        server.expect("AUTHENTICATE PLAIN");
        server.send("AUTHENTICATE +");
        server.expect("AUTHENTICATE AGppbGxlcwBzZXNhbWU=");
        server.send(verdict);
        server
    };
    let join = |answer: &str| {
        let mut server = log_in(":server 903 board :SASL authentication successful");
        server.expect("CAP END");
        server.send(":server 001 board :Welcome");
        server.expect("JOIN #monop hunter2");
        server.send(answer);
        server
    };
    let is_current = || !arena.state()["lastUpdated"].as_str().unwrap().starts_with("1970");
    let _forwarding = join(":server 470 board #monop ##overflow :Forwarding to another channel");
    assert!(eventually(|| arena.read("stderr").contains("#monop forwards to ##overflow")));
    assert!(!is_current());
    let joined = join(":board!arena@host JOIN :#monop");
    assert!(eventually(is_current));
    drop(joined);

    let _refusing = log_in(":server 904 board :SASL authentication failed");
    assert!(eventually(|| tracker.0.try_wait().unwrap().is_some()));
    assert!(arena.read("stderr").contains("check --account"));
}
