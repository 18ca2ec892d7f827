//! Reading back what earlier runs of a tournament played.

use std::sync::Arc;

use arena_core::Analysis;
use arena_engine::Setup;
use arena_referee::{Summary, replay};
use arena_store::{SharedStore, StoreError, StoredMatch, UnplayedBlock};
use uuid::Uuid;

use crate::tally::BlockOutcome;
use crate::{Block, Plan};

pub(crate) struct StoredBlocks {
    tournament: Uuid,
    store: SharedStore,
    /// The index of each block of which anything is stored, in order.
    pub(crate) indices: Arc<[u32]>,
}

/// How far earlier runs got with a block. It comes with the block as they seated it.
pub(crate) enum SoFar {
    Over(BlockOutcome),
    /// These legs, perhaps none, are finished.
    Begun(Vec<Summary>),
}

impl StoredBlocks {
    pub(crate) fn open(tournament: Uuid, store: SharedStore) -> Result<Self, StoreError> {
        let indices = store.read_now(|store| store.stored_blocks(tournament))?.into();
        Ok(Self { tournament, store, indices })
    }

    pub(crate) fn read(&self, plan: &Plan, block: Block) -> Result<(Block, SoFar), StoreError> {
        if self.indices.binary_search(&block.index).is_err() {
            return Ok((block, SoFar::Begun(Vec::new())));
        }
        let (mut legs, unplayed) = self.store.read_now(|store| {
            let legs = store.legs(self.tournament, block.index)?;
            Ok((legs, store.unplayed_block(self.tournament, block.index)?))
        })?;
        if let Some(UnplayedBlock { present, failure }) = unplayed {
            let skipped = BlockOutcome::Skipped { legs_played: legs.len() };
            let outcome = failure.map_or(skipped, BlockOutcome::Failed);
            return Ok((block.without(|agent, _| !present.contains(&agent)), SoFar::Over(outcome)));
        }
        let setup = plan.setup(&block);
        for leg in legs.iter_mut().filter(|leg| lacks_analysis(setup, leg)) {
            leg.analysis = self.analyse(setup, leg)?;
        }
        let block = legs.first().map_or(block.clone(), |leg| plan.as_seated(&block, &leg.header));
        Ok(match legs.len() == block.seating.legs() {
            true => (block, SoFar::Over(BlockOutcome::Played(legs))),
            false => (block, SoFar::Begun(legs)),
        })
    }

    /// A match that cannot be played again still counts, as it fell.
    fn analyse(&self, setup: &Setup, leg: &Summary) -> Result<Option<Analysis>, StoreError> {
        let analysed = match self.store.read_now(|store| store.load_match(leg.header.match_id))? {
            Some(StoredMatch::Whole(record)) => replay::analyse(setup, &record),
            _ => replay::analyse_from_seed(setup, leg),
        };
        Ok(analysed.ok().flatten())
    }
}

/// Whether `leg` was stored before its game had today's analysis.
fn lacks_analysis(setup: &Setup, leg: &Summary) -> bool {
    let manifest = setup.game().manifest();
    let counts =
        leg.analysis.as_ref().and_then(|it| it.seats.first()).map(|seat| seat.counts.len());
    manifest.abilities.analysis && counts != Some(manifest.breakdowns.len())
}
