//! What anyone may know of a match or a tournament: never stderr, prompts, command lines or addresses.

use std::borrow::Cow;
use std::cmp::Reverse;

use arena_core::{Call, Entry};
use itertools::Itertools;
use uuid::Uuid;

use crate::record::{Occupant, Record, Summary};
use crate::store::TournamentRow;
use crate::tournament::Results;

/// An agent that was given no name is called by its command line or its URL, which may hold a secret.
/// Others know it by a digest of that.
pub fn public_name(name: &str) -> Cow<'_, str> {
    let kind = match name.split_once(':') {
        Some(("cmd", _)) => "program",
        Some(("http" | "https", _)) => "webhook",
        _ => return name.into(),
    };
    let digest = Uuid::new_v5(&Uuid::NAMESPACE_OID, name.as_bytes());
    format!("{kind}-{:.8}", digest.to_string()).into()
}

/// The message of a fault, as anyone may read it. That of a program, a webhook or a model may quote its
/// stderr, its address or its provider.
pub fn public_fault<'a>(occupant: &Occupant, message: &'a str) -> &'a str {
    match occupant.is_operators_own() {
        true => "the details are for the operator alone",
        false => message,
    }
}

/// Removes what only the operator may see from an entry of the log of a match among `seats`.
pub fn publish_entry(entry: &mut Entry, seats: &[Occupant]) {
    match entry {
        Entry::Fault { seat, message, .. } => {
            *message = public_fault(&seats[seat.index()], message).to_owned();
        }
        Entry::Call { call, .. } => {
            **call = Call { usage: call.usage.clone(), usd: call.usd, ..Call::default() };
        }
        Entry::Answer { seat, refused, stderr, .. } => {
            stderr.clear();
            if seats[seat.index()].is_operators_own() {
                refused.clear();
            }
        }
        Entry::Action { .. } | Entry::Event { .. } | Entry::Talk { .. } | Entry::Thought { .. } => {
        }
    }
}

impl Occupant {
    /// Whether it is a program, a webhook or a model that the operator set up.
    fn is_operators_own(&self) -> bool {
        self.agent_id.is_none() && self.bot.is_none()
    }

    pub fn public_name(&self) -> Cow<'_, str> {
        if self.is_operators_own() { public_name(&self.agent) } else { (&self.agent).into() }
    }
}

impl Summary {
    pub fn published(mut self) -> Self {
        for seat in &mut self.seats {
            seat.agent = seat.public_name().into_owned();
            if let Some(model) = &mut seat.model {
                model.remove_private_settings();
            }
        }
        self
    }
}

impl Record {
    /// It still replays and verifies.
    pub fn published(mut self) -> Self {
        self.log.iter_mut().for_each(|line| publish_entry(&mut line.entry, &self.summary.seats));
        self.stderr.fill(String::new());
        Self { summary: self.summary.published(), ..self }
    }
}

impl TournamentRow {
    pub fn published(mut self) -> Self {
        if !self.hosted {
            self.agents.iter_mut().chain(&mut self.first).for_each(publish_name);
        }
        self
    }
}

impl Results {
    /// For a local tournament. That can be resumed at any time, so its master seed is left out.
    pub fn published(mut self) -> Self {
        let standings = &mut self.standings;
        standings.seed = None;
        // One name may begin with another, so the longer is replaced first.
        let names = standings.overall.iter().map(|row| &row.agent);
        for name in names.sorted_by_key(|name| Reverse(name.len())) {
            for sentence in standings.findings.iter_mut().chain(&mut standings.failures) {
                *sentence = sentence.replace(name, &public_name(name));
            }
        }
        let rows = standings.overall.iter_mut().chain(standings.games.values_mut().flatten());
        rows.map(|row| &mut row.agent)
            .chain(standings.pairs.iter_mut().flat_map(|pair| [&mut pair.a, &mut pair.b]))
            .chain(self.conduct.iter_mut().map(|conduct| &mut conduct.agent))
            .chain(self.convergence.iter_mut().flat_map(|plot| [&mut plot.a, &mut plot.b]))
            .for_each(publish_name);
        self
    }
}

fn publish_name(name: &mut String) {
    *name = public_name(name).into_owned();
}
