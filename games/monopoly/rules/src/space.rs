//! Places on the board, and sets of them.

use std::ops::{BitAnd, BitOr, Sub};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};

pub(crate) const SPACES: usize = 40;

/// A space of the board, from 0 (GO) clockwise to 39.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(try_from = "u8", into = "u8")]
#[schemars(extend("maximum" = SPACES - 1))]
pub struct Space(u8);

impl Space {
    /// Where every token starts.
    pub const GO: Self = Self(0);
    /// Where prisoners and visitors stand.
    pub const JAIL: Self = Self(10);

    pub(crate) const fn at(index: usize) -> Self {
        assert!(index < SPACES);
        Self(index as u8)
    }

    /// The space's number.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    #[inline]
    pub(crate) fn ahead(self, steps: u8) -> Self {
        Self((self.0 + steps) % SPACES as u8)
    }

    pub(crate) fn behind(self, steps: u8) -> Self {
        self.ahead(SPACES as u8 - steps)
    }
}

impl TryFrom<u8> for Space {
    type Error = &'static str;

    fn try_from(index: u8) -> Result<Self, Self::Error> {
        if usize::from(index) < SPACES { Ok(Self(index)) } else { Err("the spaces are 0 to 39") }
    }
}

impl From<Space> for u8 {
    fn from(space: Space) -> Self {
        space.0
    }
}

/// A set of spaces, written as a list of their numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(from = "Vec<Space>")]
#[schemars(with = "Vec<Space>")]
pub struct SpaceSet(u64);

impl SpaceSet {
    /// No spaces.
    pub const EMPTY: Self = Self(0);
    /// The whole board.
    pub const ALL: Self = Self((1 << SPACES) - 1);

    /// This set with `space` added.
    #[inline]
    #[must_use]
    pub const fn with(self, space: Space) -> Self {
        Self(self.0 | 1 << space.0)
    }

    /// Whether `space` is in the set.
    #[inline]
    pub fn contains(self, space: Space) -> bool {
        self.0 >> space.0 & 1 == 1
    }

    /// Whether all of `other` is in the set.
    #[inline]
    pub fn includes(self, other: Self) -> bool {
        (other - self).is_empty()
    }

    /// Whether it holds no space.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// How many spaces it holds.
    #[inline]
    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    /// The spaces in board order.
    #[inline]
    pub fn iter(mut self) -> impl Iterator<Item = Space> + Clone {
        std::iter::from_fn(move || {
            let space = (self.0 != 0).then(|| Space(self.0.trailing_zeros() as u8))?;
            self.0 &= self.0 - 1;
            Some(space)
        })
    }
}

impl BitAnd for SpaceSet {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for SpaceSet {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Sub for SpaceSet {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl From<Space> for SpaceSet {
    #[inline]
    fn from(space: Space) -> Self {
        Self::EMPTY.with(space)
    }
}

impl FromIterator<Space> for SpaceSet {
    #[inline]
    fn from_iter<I: IntoIterator<Item = Space>>(spaces: I) -> Self {
        spaces.into_iter().fold(Self::EMPTY, Self::with)
    }
}

impl From<Vec<Space>> for SpaceSet {
    fn from(spaces: Vec<Space>) -> Self {
        spaces.into_iter().collect()
    }
}

// Going through a `Vec` would allocate for the digest of every trade.
impl Serialize for SpaceSet {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

impl From<SpaceSet> for Vec<Space> {
    fn from(spaces: SpaceSet) -> Self {
        spaces.iter().collect()
    }
}
