//! The flags that loosen a program's confinement, on every command that starts a program.

use std::path::{Path, PathBuf};

use anyhow::Result;
use arena_agents::AgentSpec;
use arena_programs::{Grants, memory_size, variable_name};
use clap::Args;

use crate::{Context, wrong_usage};

/// The flags that only a command which runs the programs itself can honour.
pub(super) const LOCAL_GRANTS: [&str; 6] =
    ["allow_network", "allow_env", "allow_read", "allow_write", "memory", "processes"];

#[derive(Args)]
#[command(next_help_heading = "Confinement (without NAME=, a flag is for every program)")]
pub(super) struct GrantOptions {
    /// Vouch for this agent: a program runs unconfined, as you, and any agent meets deals again
    #[arg(long, value_name = "NAME")]
    trusted: Vec<String>,

    /// Let this program use the network. It then gets fresh deals
    #[arg(long, value_name = "NAME")]
    allow_network: Vec<String>,

    /// Pass a program this environment variable
    #[arg(long, value_name = "[NAME=]VARIABLE")]
    allow_env: Vec<String>,

    /// Let a program read this file or folder
    #[arg(long, value_name = "[NAME=]PATH")]
    allow_read: Vec<String>,

    /// Let a program write this file or folder. It then gets fresh deals
    #[arg(long, value_name = "[NAME=]PATH")]
    allow_write: Vec<String>,

    /// The memory of a program and its children [default: 2GiB]
    #[arg(long, value_name = "[NAME=]SIZE")]
    memory: Vec<String>,

    /// How many processes a program may have at once [default: 64]
    #[arg(long, value_name = "[NAME=]N")]
    processes: Vec<String>,
}

type Grant = fn(&mut Grants, &str) -> Result<(), String>;

impl GrantOptions {
    /// Gives the agents what the flags say.
    pub(super) fn apply(&self, agents: &mut [&mut AgentSpec]) -> Result<()> {
        for name in &self.trusted {
            named(agents, "--trusted", name)?.into_iter().for_each(|agent| agent.trusted = true);
        }
        for name in &self.allow_network {
            let agents = named(agents, "--allow-network", name)?;
            agents.into_iter().for_each(|agent| agent.grants.network = true);
        }
        let flags: [(&str, &[String], Grant); 5] = [
            ("--allow-env", &self.allow_env, |grants, name| {
                variable_name(name).map(|name| grants.variables.push(name))
            }),
            ("--allow-read", &self.allow_read, |grants, path| {
                path_of(path).map(|path| grants.readable.push(path))
            }),
            ("--allow-write", &self.allow_write, |grants, path| {
                path_of(path).map(|path| grants.writable.push(path))
            }),
            ("--memory", &self.memory, |grants, size| {
                memory_size(size).map(|bytes| grants.memory_bytes = Some(bytes))
            }),
            ("--processes", &self.processes, |grants, count| {
                let count = count.parse().map_err(|_| format!("{count:?} is not a number above 0"));
                count.map(|count| grants.processes = Some(count))
            }),
        ];
        for (flag, values, grant) in flags {
            let mut grants: Vec<_> = values.iter().map(|text| split_name(agents, text)).collect();
            // A limit for one program wins over one for all.
            grants.sort_by_key(|(name, _)| name.is_some());
            for (name, value) in grants {
                let is_meant = |agent: &&mut &mut AgentSpec| {
                    name.map_or(agent.is_program(), |name| agent.is_called(name))
                };
                for agent in agents.iter_mut().filter(is_meant) {
                    grant(&mut agent.grants, value)
                        .map_err(|why| wrong_usage(format!("{flag}: {why}")))?;
                }
            }
        }
        Ok(())
    }

    /// Applies the flags, and makes the programs among `agents` ready to start.
    pub(super) fn prepare(
        &self,
        context: &Context,
        agents: &mut [AgentSpec],
        secret_files: &[&Path],
    ) -> Result<()> {
        self.apply(&mut agents.iter_mut().collect::<Vec<_>>())?;
        prepare(context, agents, secret_files)
    }
}

/// Makes the programs among `agents` ready to start. None of them can read `secret_files`.
pub(super) fn prepare(
    context: &Context,
    agents: &mut [AgentSpec],
    secret_files: &[&Path],
) -> Result<()> {
    arena_agents::prepare(agents, &context.surroundings(secret_files)?).map_err(wrong_usage)
}

/// The agents called `name`, which `flag` gave. There is at least one.
pub(super) fn named<'a>(
    agents: &'a mut [&mut AgentSpec],
    flag: &str,
    name: &str,
) -> Result<Vec<&'a mut AgentSpec>> {
    if !agents.iter().any(|agent| agent.is_called(name)) {
        let advice = match agents.iter().map(|agent| agent.name()).collect::<Vec<_>>() {
            names if names.is_empty() => format!("add it with --agent {name}=…"),
            names => format!("the agents are {}", names.join(", ")),
        };
        return Err(wrong_usage(format!("{flag} {name}: {advice}")));
    }
    Ok(agents.iter_mut().filter(|agent| agent.is_called(name)).map(|agent| &mut **agent).collect())
}

/// A path may hold `=` too, so only an agent's name before one is taken for a name.
fn split_name<'a>(agents: &[&mut AgentSpec], text: &'a str) -> (Option<&'a str>, &'a str) {
    let mut splits = text.match_indices('=').map(|(at, _)| (&text[..at], &text[at + 1..]));
    let split = splits.find(|(name, _)| agents.iter().any(|agent| agent.is_called(name)));
    split.map_or((None, text), |(name, value)| (Some(name), value))
}

/// Most shells leave the `~` in `NAME=~/folder` as it is.
fn path_of(text: &str) -> Result<PathBuf, String> {
    match text.strip_prefix("~/") {
        Some(rest) => {
            dirs::home_dir().map(|home| home.join(rest)).ok_or("there is no home folder".into())
        }
        None => Ok(text.into()),
    }
}
