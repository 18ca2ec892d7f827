//! Agents as the operator types them: `bot:NAME`, `cmd:COMMAND`, `http://…`, `llm:PROVIDER/MODEL` or
//! `remote:NAME`, each perhaps after `NAME=`.

use std::fmt;
use std::mem::discriminant;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use arena_programs::{Grants, JailedProgram, Program};
use arena_referee::{SeatRecord, TimeBank, TimeControl, Timeout};
use reqwest::Url;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use uuid::Uuid;

use crate::agent::Elsewhere;
use crate::llm::{Model, ModelAgent, Models};
use crate::program::ProgramAgent;
use crate::submitted::SubmittedAgent;
use crate::webhook::Webhook;
use crate::{Agent, SeatedAgent};

const MAX_NAME_CHARS: usize = 64;
pub const PROGRAM_TIMEOUT: Timeout = Timeout(Duration::from_secs(2));
pub const REMOTE_TIMEOUT: Timeout = Timeout(Duration::from_secs(60));
pub const MODEL_TIMEOUT: Timeout = Timeout(Duration::from_secs(120));
const PROGRAM_STARTUP: Timeout = Timeout(Duration::from_secs(5));

/// One agent, with the settings that the operator gave it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AgentSpec {
    /// As given with `NAME=`.
    pub given_name: Option<String>,
    pub kind: AgentKind,
    /// The time for a move, where it is not the default of the kind.
    pub timeout: Option<Timeout>,
    /// Its time for a whole match, if it has a bank.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub clock: Option<TimeBank>,
    /// The time that a program may take to start, where it is not the default.
    pub startup: Option<Timeout>,
    /// Whether a program plays match after match in one process.
    pub persistent: bool,
    /// Whether the operator vouches for it. It then meets deals again, and a program is not confined.
    pub trusted: bool,
    /// What a confined program may do beyond the defaults.
    #[serde(default, skip_serializing_if = "Grants::is_default")]
    pub grants: Grants,
    /// The digest of a program's command and files, once that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    /// The program as [`crate::prepare`] found it on this machine.
    #[serde(skip)]
    pub program: Option<Arc<Program>>,
    /// The id of a registered agent, which stands if it is renamed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent_id: Option<Uuid>,
    /// The number of the hand-in that plays for a registered agent, if one does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub submission: Option<u32>,
    /// That hand-in as it was built on this machine, or why it could not be.
    #[serde(skip)]
    pub built: Option<Result<Arc<JailedProgram>, String>>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_private_thoughts: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AgentKind {
    Bot(String),
    Cmd(String),
    /// Stored without the parts that may hold a secret.
    Webhook(
        #[serde(serialize_with = "serialize_public_part", deserialize_with = "deserialize_url")]
        Url,
    ),
    Llm(Box<Model>),
    /// An agent that is registered with a server.
    Remote(String),
}

fn public_part(url: &Url) -> String {
    url.origin().ascii_serialization() + url.path()
}

/// As it is shown and compared.
fn shown(url: &Url) -> String {
    public_part(url).trim_end_matches('/').to_owned()
}

fn serialize_public_part<S: Serializer>(url: &Url, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&public_part(url))
}

fn deserialize_url<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Url, D::Error> {
    String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
}

impl AgentSpec {
    pub fn bot(name: &str) -> Self {
        Self::of(AgentKind::Bot(name.to_owned()))
    }

    /// The house bot in a spare seat.
    pub fn filler() -> Self {
        Self { given_name: Some("filler".into()), ..Self::bot("house") }
    }

    pub fn of(kind: AgentKind) -> Self {
        Self {
            given_name: None,
            kind,
            timeout: None,
            clock: None,
            startup: None,
            persistent: false,
            trusted: false,
            grants: Grants::default(),
            version: None,
            program: None,
            agent_id: None,
            submission: None,
            built: None,
            has_private_thoughts: false,
        }
    }

    pub fn named(self, name: &str) -> Result<Self, String> {
        let name = name.trim();
        let is_plain = (1..=MAX_NAME_CHARS).contains(&name.chars().count())
            && !name.contains(char::is_control);
        if !is_plain {
            return Err(format!("an agent's name is 1 to {MAX_NAME_CHARS} characters on one line"));
        }
        Ok(Self { given_name: Some(name.to_owned()), ..self })
    }

    /// The given or registered name, or else the agent as it was typed.
    pub fn name(&self) -> String {
        let name = self.given_name.as_deref().or(self.remote_name());
        name.map_or_else(|| self.kind.to_string(), str::to_owned)
    }

    /// Whether `text` is its name or, if it was given none, the agent as it could be typed.
    pub fn is_called(&self, text: &str) -> bool {
        self.name() == text || self.given_name.is_none() && text.parse().as_ref() == Ok(&self.kind)
    }

    /// Gives it another way to the same agent: a command, a URL, or a model's address and prices.
    /// The schedule depends on the kind, so that must stay. A program's version is checked later.
    pub fn replace(&mut self, kind: AgentKind) -> Result<(), String> {
        let is_other_bot = self.bot_name().is_some() && kind != self.kind;
        if is_other_bot || discriminant(&kind) != discriminant(&self.kind) {
            return Err(format!("{} is {}, and cannot become {kind}", self.name(), self.kind));
        }
        if let (AgentKind::Llm(old), AgentKind::Llm(new)) = (&self.kind, &kind)
            && !old.plays_like(new)
        {
            let name = self.name();
            return Err(format!(
                "{name} has another model or settings, and two versions are never pooled"
            ));
        }
        self.kind = kind;
        Ok(())
    }

    /// Whether it is `kind`, but for the secrets of a webhook.
    pub fn is_same_as(&self, kind: &AgentKind) -> bool {
        match (&self.kind, kind) {
            (AgentKind::Webhook(a), AgentKind::Webhook(b)) => shown(a) == shown(b),
            (a, b) => a == b,
        }
    }

    pub fn is_program(&self) -> bool {
        matches!(self.kind, AgentKind::Cmd(_))
    }

    /// The first few of the files that make a prepared program's version, for a message.
    pub fn file_names(&self) -> String {
        let names: Vec<_> = self.program.iter().flat_map(|program| program.files()).collect();
        match names.split_at_checked(5) {
            _ if names.is_empty() => "none that can be found".into(),
            Some((first, rest @ [_, ..])) => {
                format!("{} and {} more", first.join(", "), rest.len())
            }
            _ => names.join(", "),
        }
    }

    pub fn remote_name(&self) -> Option<&str> {
        if let AgentKind::Remote(name) = &self.kind { Some(name) } else { None }
    }

    pub fn bot_name(&self) -> Option<&str> {
        if let AgentKind::Bot(name) = &self.kind { Some(name) } else { None }
    }

    pub fn model(&self) -> Option<&Model> {
        if let AgentKind::Llm(model) = &self.kind { Some(model) } else { None }
    }

    /// How a record knows it.
    pub fn seat_record(&self) -> SeatRecord {
        SeatRecord {
            agent: self.name(),
            version: self.version.clone(),
            agent_id: self.agent_id,
            submission: self.submission,
            has_private_thoughts: self.has_private_thoughts,
            bot: self.bot_name().map(str::to_owned),
            model: self.model().map(|model| Box::new(model.record())),
            ..SeatRecord::default()
        }
    }

    /// Makes it ready to take a seat. No program starts and no model is called until a match begins.
    pub fn seated(&self, models: &Models) -> SeatedAgent {
        let usual = match self.kind {
            AgentKind::Bot(_) | AgentKind::Cmd(_) => PROGRAM_TIMEOUT,
            AgentKind::Remote(_) if self.submission.is_some() => PROGRAM_TIMEOUT,
            AgentKind::Webhook(_) | AgentKind::Remote(_) => REMOTE_TIMEOUT,
            AgentKind::Llm(_) => MODEL_TIMEOUT,
        };
        // A model's time is its provider's, and says nothing of its skill.
        let clock = self.clock.filter(|_| !matches!(self.kind, AgentKind::Llm(_)));
        let is_untimed = self.model().is_some() && models.is_patient;
        let timeout = if is_untimed { Some(Timeout::UNLIMITED) } else { self.timeout };
        let time = TimeControl::new(timeout, clock, usual);
        SeatedAgent { record: self.seat_record(), time, agent: self.connect(models) }
    }

    /// Whether it could carry a deal from one match to the next, and nobody has vouched that it will not.
    pub fn could_remember(&self) -> bool {
        let outlives = match self.kind {
            AgentKind::Bot(_) | AgentKind::Llm(_) => false,
            AgentKind::Cmd(_) => self.persistent || self.grants.outlast_a_match(),
            AgentKind::Webhook(_) => true,
            AgentKind::Remote(_) => self.submission.is_none(),
        };
        outlives && !self.trusted
    }

    /// The transport to this agent. A built-in bot needs none.
    pub fn connect(&self, models: &Models) -> Option<Box<dyn Agent>> {
        let startup = self.startup.unwrap_or(PROGRAM_STARTUP).0;
        Some(match &self.kind {
            AgentKind::Bot(_) => return None,
            AgentKind::Cmd(command) => Box::new(ProgramAgent::new(
                self.given_name.as_deref(),
                command,
                self.program.clone(),
                startup,
                self.persistent,
            )),
            AgentKind::Webhook(url) => Box::new(Webhook::new(url.clone())),
            AgentKind::Remote(_) => match self.built.clone() {
                Some(program) => Box::new(SubmittedAgent::new(program, startup)),
                None => Box::new(Elsewhere),
            },
            AgentKind::Llm(model) => {
                let call_time = self.timeout.unwrap_or(MODEL_TIMEOUT).0;
                Box::new(ModelAgent::new(self.name(), (**model).clone(), models.clone(), call_time))
            }
        })
    }
}

impl FromStr for AgentSpec {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        // A command may hold `=` too, but only after the colon of its kind.
        match text.split_once('=') {
            Some((name, rest)) if !name.contains(':') => Self::of(rest.parse()?).named(name),
            _ => Ok(Self::of(text.parse()?)),
        }
    }
}

impl FromStr for AgentKind {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (kind, rest) = text.split_once(':').unwrap_or_default();
        match (kind.trim().to_ascii_lowercase().as_str(), rest.trim()) {
            ("bot", name) if !name.is_empty() => Ok(Self::Bot(name.to_ascii_lowercase())),
            ("cmd", command) if !command.is_empty() => match shlex::split(command) {
                Some(_) => Ok(Self::Cmd(command.to_owned())),
                None => Err(format!("the command {command:?} has an unclosed quote")),
            },
            ("remote", name) if !name.is_empty() => Ok(Self::Remote(name.to_owned())),
            ("llm", model) => model.parse().map(|model| Self::Llm(Box::new(model))),
            ("http" | "https", _) => {
                let url = Url::parse(text.trim());
                url.map(Self::Webhook)
                    .map_err(|error| format!("the webhook's URL is wrong: {error}"))
            }
            _ => Err(format!(
                "{text:?} is not an agent: write bot:NAME, cmd:COMMAND, http://HOST/PATH or \
                 llm:PROVIDER/MODEL, with NAME= before it if you like. Put quotes around a command \
                 that has spaces"
            )),
        }
    }
}

impl fmt::Display for AgentKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bot(name) => write!(f, "bot:{name}"),
            Self::Cmd(command) => write!(f, "cmd:{command}"),
            Self::Webhook(url) => f.write_str(&shown(url)),
            Self::Llm(model) => write!(f, "llm:{model}"),
            Self::Remote(name) => write!(f, "remote:{name}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_webhook_is_stored_with_its_whole_path_and_no_secret() {
        let spec: AgentSpec = "http://ann:secret@localhost/play/?key=secret".parse().unwrap();
        let stored = serde_json::to_value(&spec).unwrap();
        assert_eq!(stored["kind"]["webhook"], "http://localhost/play/");
    }

    #[test]
    fn an_equals_sign_names_the_agent_only_before_its_kind() {
        let parse = |text: &str| text.parse::<AgentSpec>().map(|spec| (spec.name(), spec.kind));
        let command = AgentKind::Cmd("bot --depth=3".into());
        assert_eq!(parse("cmd:bot --depth=3"), Ok(("cmd:bot --depth=3".into(), command.clone())));
        assert_eq!(parse("deep = CMD: bot --depth=3"), Ok(("deep".into(), command)));
        assert_eq!(parse("Bot:House"), Ok(("bot:house".into(), AgentKind::Bot("house".into()))));
        for bad in ["house", "bot:", "=bot:house", "cmd:bot 'x", "a\nb=bot:house"] {
            assert!(parse(bad).is_err(), "{bad}");
        }
    }
}
