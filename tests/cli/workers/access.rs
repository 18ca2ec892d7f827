//! Brokers that ask who is there.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use nkeys::KeyPair;

use super::*;

/// Checks that a worker is turned away with each of `wrong`, and that `right` plays a tournament.
fn admits_only(cluster: &Cluster, right: &str, wrong: &[String]) {
    let _broker = cluster.broker();
    let arena = &cluster.arena;
    for flags in wrong {
        let run = arena.run(&format!("worker {flags}"));
        assert!(run.code == 1 && run.stderr.contains("cannot be used"), "{}", run.stderr);
        assert!(!run.stderr.contains("sesame"));
    }
    let mut worker = arena.command(&format!("worker {right}"));
    let _worker = Process(worker.stderr(Stdio::null()).spawn().unwrap());
    let line = format!("tournament {POKER} --agent bot:caller --blocks 3 {right}");
    assert_eq!(arena.json(&line)["matches"], 6);
}

#[test]
#[ignore = "needs nats-server and openssl"]
fn a_password_and_certificates_are_needed_and_enough() {
    let cluster = Cluster::new(|arena| {
        let make = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out \
            cert.pem -subj /CN=arena -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
        let mut openssl = Command::new("openssl");
        assert!(
            openssl
                .args(make.split(' '))
                .current_dir(arena.path(""))
                .output()
                .unwrap()
                .status
                .success()
        );
        let [cert, key] = ["cert.pem", "key.pem"].map(|name| arena.quoted(name));
        format!(
            "tls {{ cert_file: {cert}, key_file: {key}, ca_file: {cert}, verify: true }}
             authorization {{ user: ann, password: 'open@sesame' }}"
        )
    });
    let Cluster { arena, address } = &cluster;
    let [cert, key] = ["cert.pem", "key.pem"].map(|name| arena.quoted(name));
    let url = format!("--nats tls://ann:open%40sesame@{address}");
    let identity = format!("--nats-cert {cert} --nats-key {key}");
    let all = format!("{url} --nats-ca {cert} {identity}");
    let wrong = [
        all.replace("open%40", "shut"),
        format!("{url} {identity}"),
        format!("{url} --nats-ca {cert}"),
    ];
    admits_only(&cluster, &all, &wrong);
}

#[test]
#[ignore = "needs nats-server"]
fn a_token_is_needed_and_enough() {
    let cluster = Cluster::new(|_| "authorization { token: sesame }".into());
    let flags = |token| format!("--nats nats://{token}{}", cluster.address);
    admits_only(&cluster, &flags("sesame@"), &[flags(""), flags("sesame2@")]);
}

/// A NATS claim of this `kind`, which limits nothing.
fn claim(issuer: &KeyPair, subject: &KeyPair, kind: &str, storage: i8) -> String {
    let limits = json!({"subs": -1, "data": -1, "payload": -1, "conn": -1, "streams": -1, "consumer": -1, "disk_storage": storage});
    let nats = json!({"type": kind, "version": 2, "limits": limits, "subs": -1, "data": -1, "payload": -1});
    let claims = json!({"iss": issuer.public_key(), "sub": subject.public_key(), "nats": nats});
    let parts = [json!({"typ": "JWT", "alg": "ed25519-nkey"}), claims];
    let signed = parts.map(|part| BASE64.encode(part.to_string())).join(".");
    format!("{signed}.{}", BASE64.encode(issuer.sign(signed.as_bytes()).unwrap()))
}

#[test]
#[ignore = "needs nats-server"]
fn a_credentials_file_is_needed_and_enough() {
    let operator = KeyPair::new_operator();
    let [system, account, unknown] = [(); 3].map(|()| KeyPair::new_account());
    let cluster = Cluster::new(|_| {
        let [ours, own] = [(&account, -1), (&system, 0)].map(|(account, storage)| {
            format!("{}: {}", account.public_key(), claim(&operator, account, "account", storage))
        });
        format!(
            "operator: {}\nsystem_account: {}\nresolver: MEMORY\nresolver_preload {{ {ours}, {own} }}",
            claim(&operator, &operator, "operator", 0),
            system.public_key()
        )
    });
    let url = format!("--nats nats://{}", cluster.address);
    let flags = |account: &KeyPair| {
        let user = KeyPair::new_user();
        let parts = [
            ("NATS USER JWT", claim(account, &user, "user", 0)),
            ("USER NKEY SEED", user.seed().unwrap()),
        ];
        let file = parts.map(|(name, text)| {
            format!("-----BEGIN {name}-----\n{text}\n------END {name}------\n")
        });
        format!("{url} --nats-creds {}", cluster.arena.write(&account.public_key(), file.concat()))
    };
    admits_only(&cluster, &flags(&account), &[url.clone(), flags(&unknown)]);
}

#[test]
#[ignore = "needs nats-server"]
fn the_documented_permissions_are_needed_and_enough() {
    let manual = include_str!("../../../docs/workers.md");
    let documented = manual.lines().find(|line| line.starts_with("permissions:")).unwrap();
    let subjects = ["arena.>", "$JS.API.>", "$JS.ACK.>", "_INBOX.>"];
    let user = |name: &str, permissions: &str| {
        format!("{{ user: {name}, password: sesame, {permissions} }}")
    };
    let lacking =
        |(number, subject)| user(&format!("lacks{number}"), &documented.replace(subject, "other"));
    let users: Vec<_> =
        subjects.into_iter().enumerate().map(lacking).chain([user("full", documented)]).collect();
    let cluster = Cluster::new(|_| format!("authorization {{ users: [{}] }}", users.join(", ")));
    let flags = |name: &str| format!("--nats nats://{name}:sesame@{}", cluster.address);
    admits_only(&cluster, &flags("full"), &[]);

    let _broker = cluster.broker();
    let mut worker = cluster.arena.command(&format!("worker {}", flags("full")));
    let _worker = Process(worker.stderr(Stdio::null()).spawn().unwrap());
    for number in 0..subjects.len() {
        let flags = flags(&format!("lacks{number}"));
        let line = format!("tournament {POKER} --agent bot:caller --blocks 2000 {flags}");
        cluster.arena.refuses(&line, 1, "Permissions Violation");
    }
    cluster.arena.refuses(&format!("worker {}", flags("lacks3")), 1, "subscribe to _INBOX.>");
}
