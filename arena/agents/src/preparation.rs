//! Settling, before any match, what each program of a field is and what it may do.

use std::sync::Arc;

use arena_programs::{Applicant, Refusal, Surroundings};

use crate::{AgentKind, AgentSpec};

/// Gives each `cmd:` agent its confinement and its version. No program starts without this.
pub fn prepare(agents: &mut [AgentSpec], surroundings: &Surroundings) -> Result<(), String> {
    let mut programs = Vec::new();
    for agent in agents {
        if agent.is_program() {
            programs.push(agent);
        } else if !agent.grants.is_default() {
            return Err(format!(
                "{} is no cmd: program, so it takes no grants or limits",
                agent.name()
            ));
        }
    }
    if programs.is_empty() {
        return Ok(());
    }
    let applicants: Vec<_> = programs.iter().filter_map(|agent| applicant(agent)).collect();
    let prepared = arena_programs::prepare(&applicants, surroundings).map_err(|refusal| match refusal {
        Refusal::CannotConfine(index, why) => {
            let name = programs[index].name();
            let quoted = shlex::try_quote(&name).unwrap_or_default();
            format!(
                "{name} cannot be confined on this system: {why}. If you trust it with your files \
                 and keys, run it as yourself with --trusted {quoted}"
            )
        }
        Refusal::BadGrant(index, why) => format!("{}: {why}", programs[index].name()),
        Refusal::NoWorkingFolder(error) => format!("the current folder cannot be found: {error}"),
    })?;
    for (agent, program) in programs.into_iter().zip(prepared) {
        // A tournament may be resumed from another folder.
        for path in agent.grants.readable.iter_mut().chain(&mut agent.grants.writable) {
            *path = std::path::absolute(&path).map_err(|error| error.to_string())?;
        }
        agent.version = Some(program.version().into());
        agent.program = Some(Arc::new(program));
    }
    Ok(())
}

fn applicant(agent: &AgentSpec) -> Option<Applicant<'_>> {
    let AgentKind::Cmd(command) = &agent.kind else { return None };
    Some(Applicant { command, grants: &agent.grants, is_trusted: agent.trusted })
}
