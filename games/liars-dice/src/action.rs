//! What a seat may do.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::config::FACES;

const WILD: u8 = 1;

/// A claim that the table holds at least `quantity` dice that count as `face`.
// The order of the fields is the order of bids: by quantity, then by face.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
pub struct Bid {
    /// How many, of all players' dice together.
    #[schemars(range(min = 1))]
    pub quantity: u8,
    /// The face. Ones count as any face.
    #[schemars(range(min = 1, max = FACES))]
    pub face: u8,
}

impl Bid {
    pub(crate) const LOWEST: Self = Self { quantity: 1, face: 1 };

    /// How many of `dice` count towards this bid.
    pub fn count_in(self, dice: &[u8]) -> u8 {
        dice.iter().filter(|&&die| die == self.face || die == WILD).count() as u8
    }
}

/// A move in Liar's Dice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", content = "data", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Action {
    /// Claim that all players together hold at least `quantity` dice of `face`. To beat the last
    /// bid, name a higher quantity of any face, or the same quantity of a higher face.
    Bid(Bid),
    /// Call the last bid a lie. All dice are shown, and whichever of you was wrong loses one.
    Challenge,
}

/// A legal move in Liar's Dice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", content = "data", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Offer {
    /// Any bid within these bounds. There may be two such offers: one of a higher face, and one of
    /// a higher quantity.
    #[non_exhaustive]
    Bid {
        /// A legal quantity: the lowest.
        quantity: u8,
        /// A legal face: the lowest.
        face: u8,
        /// The lowest quantity.
        min_quantity: u8,
        /// The highest quantity, which is every die in play.
        max_quantity: u8,
        /// The lowest face.
        min_face: u8,
        /// The highest face.
        max_face: u8,
    },
    /// Call the last bid a lie.
    Challenge,
}

impl Offer {
    /// The bids of at least this quantity and at least this face, if there are any.
    pub(crate) fn bids_from(Bid { quantity, face }: Bid, total_dice: u8) -> Option<Self> {
        (quantity <= total_dice && face <= FACES).then_some(Self::Bid {
            quantity,
            face,
            min_quantity: quantity,
            max_quantity: total_dice,
            min_face: face,
            max_face: FACES,
        })
    }
}

impl From<Offer> for Action {
    fn from(offer: Offer) -> Self {
        match offer {
            Offer::Bid { quantity, face, .. } => Self::Bid(Bid { quantity, face }),
            Offer::Challenge => Self::Challenge,
        }
    }
}
