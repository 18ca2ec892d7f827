//! Starting a tournament on a server, and following it.

use std::time::Duration;

use anyhow::{Context as _, Result};
use arena_runtime::agent::AgentSpec;
use arena_runtime::tournament::{Request, Standings};
use arena_server::routes::Tournament;
use indicatif::ProgressBar;
use reqwest::Url;
use uuid::Uuid;

use super::choices::Choices;
use super::output::Output;
use crate::remote::{Failure, Remote};
use crate::signals::until_interrupted;
use crate::terminal::note;
use crate::{Context, wrong_usage};

const POLLING: Duration = Duration::from_millis(500);

pub(super) fn run(
    context: &Context,
    url: Url,
    show: Option<Uuid>,
    choices: Choices,
    output: &Output,
) -> Result<()> {
    let form = if show.is_none() { Some(form(context, choices)?) } else { None };
    let remote = Remote::new(url)?;
    let token = remote.admin_token(&context.data_folder()?);
    let following = async {
        let mut standings: Standings = match (form, show) {
            (Some(form), _) => {
                parse(remote.start_tournament(&form, token.as_deref()).await.map_err(
                    |failure| match failure {
                        Failure::Refused(why) => wrong_usage(why),
                        other => other.into(),
                    },
                )?)?
            }
            (None, id) => {
                parse(remote.get(&format!("api/tournaments/{}", id.unwrap_or_default())).await?)?
            }
        };
        let path = format!("api/tournaments/{}", standings.tournament_id);
        if show.is_none() {
            note(&format!(
                "It has begun: {}tournaments/{}\nCtrl-C leaves it running.",
                remote.url, standings.tournament_id
            ));
            let bar = ProgressBar::new_spinner();
            while !standings.ending.is_final() {
                bar.set_message(standings.findings.last().cloned().unwrap_or_default());
                tokio::time::sleep(POLLING).await;
                match remote.get(&path).await {
                    // It goes on when the server is back.
                    Err(Failure::Passing(_)) => {}
                    reply => standings = parse(reply?)?,
                }
            }
            bar.finish_and_clear();
        }
        let page = match output.report {
            Some(_) => {
                Some(String::from_utf8(remote.get(&format!("{path}/report?commands=true")).await?)?)
            }
            None => None,
        };
        output.write(&standings, page)
    };
    until_interrupted(following)?
        .context("no longer following it; see it again with --server URL --show ID")?
}

fn parse(reply: Vec<u8>) -> Result<Standings> {
    serde_json::from_slice(&reply).context("the server's standings cannot be read")
}

/// The request is checked here too, where a file's lines are known.
fn form(context: &Context, choices: Choices) -> Result<Tournament> {
    let request = Request { is_hosted: true, ..choices.into_request(context)? };
    let agents: Vec<&AgentSpec> = request.agents.iter().map(|agent| &agent.value).collect();
    let typed = |agent: &&AgentSpec| {
        agent.given_name.iter().map(|name| format!("{name}=")).collect::<String>()
            + &agent.kind.to_string()
    };
    let trusted = agents.iter().filter(|agent| agent.trusted);
    let form = Tournament {
        games: request.games.iter().map(|game| game.value.clone()).collect(),
        agents: agents.iter().map(typed).collect(),
        trusted: trusted.map(|agent| agent.name()).collect(),
        gauntlet: request.gauntlet.as_ref().map(|name| name.value.clone()),
        blocks: request.blocks.as_ref().map(|blocks| blocks.value),
        max_matches: request.max_matches.as_ref().map(|most| most.value),
        until: request.until.as_ref().map(|until| until.value.into()),
        fresh_deals: request.fresh_deals,
        all_in_equity: request.all_in_equity.is_some(),
        timeout: request.timeout.map(Into::into),
        on_fault: request.on_fault,
        wait: request.wait.map(Into::into),
    };
    // Only the server knows who is registered.
    let gauntlet = request.gauntlet.filter(|_| !request.agents.is_empty());
    Request { gauntlet, ..request }.check(&context.registry).map_err(wrong_usage)?;
    Ok(form)
}
