//! Holding a resumed tournament to the versions that began it.

use std::path::Path;

use anyhow::Result;
use arena_tournament::Terms;
use uuid::Uuid;

use crate::commands::grants;
use crate::{Context, wrong_usage};

/// Makes the programs ready to start. In a `resumed` tournament, one that has played must not have
/// changed. They cannot read the tournament's `file`, which may hold its seed.
pub(super) fn prepare(
    context: &Context,
    terms: &mut Terms,
    resumed: Option<Uuid>,
    file: Option<&Path>,
) -> Result<()> {
    let entered: Vec<_> = terms.agents.iter().map(|agent| agent.version.clone()).collect();
    terms.secret_files.extend(file.map(std::path::absolute).transpose()?);
    let secret_files: Vec<_> = terms.secret_files.iter().map(AsRef::as_ref).collect();
    grants::prepare(context, &mut terms.agents, &secret_files)?;
    let Some(id) = resumed else { return Ok(()) };
    for (agent, entered) in terms.agents.iter().zip(entered) {
        let name = agent.name();
        if entered.is_some()
            && entered != agent.version
            && context.open_store()?.has_played(id, &name)?
        {
            return Err(wrong_usage(format!(
                "{name} is not the version that has played in this tournament, and two versions are \
                 never pooled. From this folder its files are {}. If it is elsewhere, say where with \
                 --agent {name}=cmd:…; if it has changed, put it back or start a new tournament",
                agent.file_names()
            )));
        }
    }
    Ok(())
}
