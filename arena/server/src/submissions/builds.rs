//! The versions that are built and ready. Only their sources are stored, so after a restart each is built
//! again when it is first wanted.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use arena_programs::JailedProgram;
use arena_store::SharedStore;
use arena_submissions::{BuildError, BuildLimits, Builder};
use parking_lot::Mutex;
use tokio::sync::OnceCell;
use uuid::Uuid;

/// How many of an agent's versions stay built: the ones that were wanted last.
const KEPT_PER_AGENT: usize = 4;

#[derive(Clone)]
pub(crate) struct Build {
    /// The error is what is wrong with the version.
    pub(crate) program: Result<Arc<JailedProgram>, String>,
    /// What a build that succeeded printed.
    pub(super) output: String,
}

type Slot = Arc<OnceCell<Build>>;

pub(crate) struct Builds {
    store: SharedStore,
    builder: Builder,
    limits: BuildLimits,
    by_agent: Mutex<HashMap<Uuid, VecDeque<(u32, Slot)>>>,
}

impl Builds {
    pub(super) fn new(store: SharedStore, builder: Builder, limits: BuildLimits) -> Self {
        Self { store, builder, limits, by_agent: Mutex::default() }
    }

    /// Builds the version on `core` if need be. The error is the machine's, and not the entrant's.
    pub(crate) async fn get(
        &self,
        agent: Uuid,
        version: u32,
        core: usize,
    ) -> Result<Build, String> {
        let build = async || {
            let source = self.store.read(move |store| store.source(agent, version)).await;
            let Some(source) = source.map_err(|error| error.to_string())? else {
                return Ok(Build {
                    program: Err("It has been removed.".into()),
                    output: String::new(),
                });
            };
            match self.builder.build(source, self.limits, Some(core)).await {
                Ok((program, output)) => Ok(Build { program: Ok(program.into()), output }),
                Err(BuildError::Entry(why)) => {
                    Ok(Build { program: Err(why), output: String::new() })
                }
                Err(error @ BuildError::Machine(_)) => Err(error.to_string()),
            }
        };
        self.slot(agent, version).get_or_try_init(build).await.cloned()
    }

    fn slot(&self, agent: Uuid, version: u32) -> Slot {
        let mut by_agent = self.by_agent.lock();
        let slots = by_agent.entry(agent).or_default();
        let known = slots
            .iter()
            .position(|(number, _)| *number == version)
            .and_then(|index| slots.remove(index));
        let slot = known.map(|(_, slot)| slot).unwrap_or_default();
        slots.push_front((version, slot.clone()));
        slots.truncate(KEPT_PER_AGENT);
        slot
    }
}
