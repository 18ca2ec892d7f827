//! The versions that are built and ready. Only their sources are stored, so after a restart each is built
//! again when it is first wanted.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::Instant;

use arena_programs::JailedProgram;
use arena_store::SharedStore;
use arena_submissions::{BuildError, BuildLimits, Builder};
use parking_lot::Mutex;
use tokio::sync::OnceCell;
use uuid::Uuid;

/// How many of an agent's versions stay built: the ones that were wanted last.
const KEPT_PER_AGENT: usize = 4;
/// A build may have failed by chance, so it is tried again, after this many times as long as it took.
const BACK_OFF: u32 = 5;

#[derive(Clone)]
pub(crate) struct Build {
    /// The error is what is wrong with the version.
    pub(crate) program: Result<Arc<JailedProgram>, String>,
    /// What a build that succeeded printed.
    pub(super) output: String,
    /// When a build that failed may be tried again.
    expires: Option<Instant>,
}

impl Build {
    fn failed(why: String, began: Instant) -> Self {
        let expires = Some(Instant::now() + BACK_OFF * began.elapsed());
        Self { program: Err(why), output: String::new(), expires }
    }

    fn has_expired(&self) -> bool {
        self.expires.is_some_and(|expiry| expiry < Instant::now())
    }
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
            let began = Instant::now();
            let source = self.store.read(move |store| store.source(agent, version)).await;
            let Some(source) = source.map_err(|error| error.to_string())? else {
                return Ok(Build::failed("It has been removed.".into(), began));
            };
            match self.builder.build(source, self.limits, Some(core)).await {
                Ok((program, output)) => {
                    Ok(Build { program: Ok(program.into()), output, expires: None })
                }
                Err(BuildError::Entry(why)) => Ok(Build::failed(why, began)),
                Err(error @ BuildError::Machine(_)) => Err(error.to_string()),
            }
        };
        self.slot(agent, version).get_or_try_init(build).await.cloned()
    }

    /// Deletes an agent's builds, as soon as no match has them.
    pub(crate) fn discard(&self, agent: Uuid) {
        self.by_agent.lock().remove(&agent);
    }

    fn slot(&self, agent: Uuid, version: u32) -> Slot {
        let mut by_agent = self.by_agent.lock();
        let slots = by_agent.entry(agent).or_default();
        let known = slots
            .iter()
            .position(|(number, _)| *number == version)
            .and_then(|index| slots.remove(index));
        let is_usable = |slot: &Slot| !slot.get().is_some_and(Build::has_expired);
        let slot = known.map(|(_, slot)| slot).filter(is_usable).unwrap_or_default();
        slots.push_front((version, slot.clone()));
        slots.truncate(KEPT_PER_AGENT);
        slot
    }
}
