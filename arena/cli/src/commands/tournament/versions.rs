//! The agents of a resumed tournament: who has moved, who is new, and who is no longer the version that played.

use std::path::Path;

use anyhow::Result;
use arena_agents::AgentSpec;
use arena_tournament::Terms;
use uuid::Uuid;

use crate::commands::grants;
use crate::terminal::note;
use crate::{Context, wrong_usage};

/// The stored entrants, with the agents that were given on resuming.
pub(super) struct Field<'a> {
    context: &'a Context,
    id: Uuid,
    terms: &'a mut Terms,
    /// The entrants that were given a command or an address again, each as it was before.
    moved: Vec<(usize, AgentSpec)>,
    newcomers: Vec<AgentSpec>,
}

impl<'a> Field<'a> {
    pub(super) fn of(
        context: &'a Context,
        id: Uuid,
        terms: &'a mut Terms,
        given: Vec<AgentSpec>,
    ) -> Self {
        let mut field = Self { context, id, terms, moved: Vec::new(), newcomers: Vec::new() };
        for agent in given {
            let Some(index) = field.terms.agents.iter().position(|old| old.name() == agent.name())
            else {
                field.newcomers.push(agent);
                continue;
            };
            let before = field.terms.agents[index].clone();
            match field.terms.agents[index].replace(agent.kind.clone()) {
                Ok(()) => field.moved.push((index, before)),
                Err(_) => field.newcomers.push(agent),
            }
        }
        field
    }

    /// Every agent that a flag may name.
    pub(super) fn agents(&mut self) -> Vec<&mut AgentSpec> {
        self.terms.agents.iter_mut().chain(&mut self.newcomers).collect()
    }

    /// Enters the newcomers. An agent that was given under an entrant's name, but is another version, is one
    /// of them. A program that has played and then changed retires if anyone is new or back, and is otherwise refused.
    pub(super) fn settle(mut self, are_programs_here: bool) -> Result<()> {
        for (index, before) in std::mem::take(&mut self.moved) {
            if are_programs_here && self.as_changed(index)?.is_some() {
                self.newcomers.push(std::mem::replace(&mut self.terms.agents[index], before));
            }
        }
        let newcomers = std::mem::take(&mut self.newcomers);
        let programs = (0..self.terms.agents.len()).filter(|_| are_programs_here);
        let changes = programs.map(|index| self.as_changed(index)).collect::<Result<Vec<_>>>()?;
        let is_back =
            |(index, change): (usize, &Option<_>)| change.is_none() && self.terms.is_retired(index);
        let has_successor = !newcomers.is_empty() || changes.iter().enumerate().any(is_back);
        for (index, change) in changes.into_iter().enumerate() {
            match change {
                Some(_) if self.terms.is_retired(index) => {}
                Some(_) if has_successor => self.terms.retire(index),
                Some(changed) => return Err(refusal(&changed)),
                None => self.terms.withdrawals.retain(|gone| gone.agent != index),
            }
        }
        let newcomers =
            newcomers.into_iter().filter_map(|agent| self.under_free_name(agent).transpose());
        let newcomers = newcomers.collect::<Result<_>>()?;
        let matches = self.context.open_store()?.matches_in(self.id)?;
        self.terms.enter(newcomers, matches, &self.context.registry).map_err(wrong_usage)
    }

    /// The entrant as its files are now, if it has played with others.
    fn as_changed(&self, index: usize) -> Result<Option<AgentSpec>> {
        let entered = &self.terms.agents[index];
        if entered.version.is_none() {
            return Ok(None);
        }
        let mut now = [entered.clone()];
        grants::prepare(self.context, &mut now, &secret_files(self.terms))?;
        let [now] = now;
        let has_changed = now.version != entered.version
            && self.context.open_store()?.has_played(self.id, &now.name())?;
        Ok(has_changed.then_some(now))
    }

    /// Numbers a new version of an entrant. Returns `None` if an earlier command has entered that version.
    fn under_free_name(&self, agent: AgentSpec) -> Result<Option<AgentSpec>> {
        let name = agent.name();
        if self.terms.agents.iter().all(|other| other.name() != name) {
            return Ok(Some(agent));
        }
        let mut prepared = [AgentSpec { version: None, ..agent }];
        grants::prepare(self.context, &mut prepared, &secret_files(self.terms))?;
        let [agent] = prepared;
        let is_entered = |other: &AgentSpec| {
            other.name().starts_with(&format!("{name} v"))
                && other.is_same_as(&agent.kind)
                && other.version == agent.version
        };
        if self.terms.agents.iter().any(is_entered) {
            return Ok(None);
        }
        let free = self.terms.next_version_of(&name);
        note(&format!("That is another version of {name}, so it is entered as {free}."));
        Ok(Some(AgentSpec { given_name: Some(free), ..agent }))
    }
}

fn refusal(changed: &AgentSpec) -> anyhow::Error {
    let name = changed.name();
    wrong_usage(format!(
        "{name} is not the version that has played in this tournament, and two versions are never \
         pooled. From this folder its files are {}. Give --agent '{name}=cmd:…' to say where it is now, \
         or to enter it as a new version",
        changed.file_names()
    ))
}

fn secret_files(terms: &Terms) -> Vec<&Path> {
    terms.secret_files.iter().map(AsRef::as_ref).collect()
}

/// Makes the programs ready to start. They cannot read the tournament's `file`, which may hold its seed.
pub(super) fn prepare(context: &Context, terms: &mut Terms, file: Option<&Path>) -> Result<()> {
    terms.secret_files.extend(file.map(std::path::absolute).transpose()?);
    let mut prepared = terms.agents.clone();
    grants::prepare(context, &mut prepared, &secret_files(terms))?;
    for (index, agent) in prepared.into_iter().enumerate() {
        // A retired program keeps the version that played.
        if !terms.is_retired(index) {
            terms.agents[index] = agent;
        }
    }
    Ok(())
}
