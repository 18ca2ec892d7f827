//! A recorded game, replayed through a real IRC server.

use std::collections::HashMap;
use std::net::{TcpListener, TcpStream};

use super::irc::Peer;
use super::*;

struct Ngircd {
    _process: Running,
    port: u16,
    tls_port: u16,
}

impl Ngircd {
    /// Its certificate is in the file `cert.pem`.
    fn start(arena: &Arena) -> Self {
        let request = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem \
            -subj /CN=irc -addext subjectAltName=IP:127.0.0.1 \
            -addext basicConstraints=critical,CA:FALSE";
        let mut openssl = Command::new("openssl");
        openssl.args(request.split(' ')).current_dir(arena.path(""));
        assert_eq!(Run::of(openssl).code, 0);
        // Started by root, it reads its key as nobody.
        let mut chmod = Command::new("chmod");
        chmod.args(["-R", "a+rX"]).arg(arena.path(""));
        assert_eq!(Run::of(chmod).code, 0);

        let free = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let [port, tls_port] = free.map(|listener| listener.local_addr().unwrap().port());
        let [cert, key] =
            ["cert.pem", "key.pem"].map(|name| arena.path(name).display().to_string());
        let config = format!(
            "[Global]\nName = irc.test\nInfo = test\nListen = 127.0.0.1\nPorts = {port}
            Password = sesame\nMotdPhrase = hello
            [Limits]\nMaxConnectionsIP = 0\nMaxPenaltyTime = 0
            [Options]\nDNS = no\nIdent = no\nPAM = no
            [Operator]\nName = op\nPassword = op
            [SSL]\nCertFile = {cert}\nKeyFile = {key}\nPorts = {tls_port}\n"
        );
        arena.write("ngircd.conf", config);
        let mut command = Command::new("/usr/sbin/ngircd");
        command.args(["--nodaemon", "--config"]).arg(arena.path("ngircd.conf"));
        let _process = Running(command.stdout(Stdio::null()).spawn().unwrap());
        assert!(eventually(|| TcpStream::connect(("127.0.0.1", port)).is_ok()));
        Self { _process, port, tls_port }
    }

    fn join(&self, nick: &str) -> Peer {
        let mut peer = Peer::new(TcpStream::connect(("127.0.0.1", self.port)).unwrap());
        peer.send(&format!("PASS sesame\r\nNICK {nick}\r\nUSER user 0 * :name"));
        peer.expect(" 001 ");
        peer.send("JOIN #monop");
        peer.expect(" 366 ");
        peer
    }
}

#[test]
#[ignore = "needs ngircd and openssl, and reads ../shared"]
fn a_recorded_game_is_followed_over_tls_through_a_dropped_connection() {
    let recording = format!("{ROOT}/../shared/compat/monop/four-players");
    let truths = std::fs::read_to_string(format!("{recording}.truth.jsonl")).unwrap();
    let truth: Value = truths.lines().nth(40).unwrap().parse().unwrap();
    let log = std::fs::read_to_string(format!("{recording}.log")).unwrap();
    let lines: Vec<_> = log.lines().take(truth["line"].as_u64().unwrap() as usize).collect();

    let arena = Arena::new();
    let server = Ngircd::start(&arena);
    // It has the nick that the tracker wants, and sees the order in which lines are relayed.
    let mut witness = server.join("monoboard");
    witness.send("OPER op op");
    let track = |password: &str, trusts_it: bool| {
        let url = format!("--irc ircs://127.0.0.1:{}/monop", server.tls_port);
        let mut command = arena.command(&arena.track(&url));
        if trusts_it {
            command.env("SSL_CERT_FILE", arena.path("cert.pem"));
        }
        command.env("ARENA_IRC_PASSWORD", password);
        arena.start(command)
    };
    for (password, trusts_it, problem) in
        [("sesame", false, "certificate"), ("wrong", true, "wants another password")]
    {
        let _refused = track(password, trusts_it);
        assert!(eventually(|| arena.read("stderr").contains(problem)), "{}", arena.read("stderr"));
    }
    let _tracker = track("sesame", true);
    witness.expect(":monoboa2!");

    let mut speakers = HashMap::new();
    let is_midway = |index: &usize| lines[*index - 1].contains("Do you want to buy?");
    let midway = (lines.len() / 2..).find(is_midway).unwrap();
    for (index, line) in lines.iter().enumerate() {
        if index == midway {
            // All that was relayed must have arrived, since the server drops what it has not sent.
            let asked = |entry: &Value| {
                lines[index - 2].trim_end().ends_with(entry["text"].as_str().unwrap())
            };
            assert!(eventually(|| arena.state()["log"]
                .as_array()
                .unwrap()
                .last()
                .is_some_and(asked)));
            witness.send("KILL monoboa2 :dropped");
            witness.expect(" QUIT ");
            witness.expect(":monoboa2!");
        }
        let Some((nick, text)) = messages(line).next() else { continue };
        let speaker = speakers.entry(nick).or_insert_with(|| server.join(nick));
        speaker.send(&format!("PRIVMSG #monop :{text}"));
        witness.expect(" PRIVMSG #monop ");
    }

    arena.reaches_money(column(&truth["players"], "money").into());
    let agrees = |field: &&str| arena.players(field) == json!(column(&truth["players"], field));
    let fields = ["name", "location", "inJail", "goJailFreeCards", "properties"];
    assert!(eventually(|| fields.iter().all(agrees)), "{}", arena.state()["players"]);
    let stderr = arena.read("stderr");
    assert!(stderr.contains("trying again") && !stderr.contains("warning"), "{stderr}");
}
