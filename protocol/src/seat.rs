//! Places at the table.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::ParseError;

/// A place at the table, counted from zero. On the wire it is a player id: `"p0"`, `"p1"`, …
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Seat(u8);

impl Seat {
    /// The most seats that a game may have.
    pub const LIMIT: usize = 64;

    /// The seat at `index`.
    ///
    /// # Panics
    /// If `index` is not below [`Seat::LIMIT`].
    #[inline]
    pub const fn new(index: usize) -> Self {
        assert!(index < Self::LIMIT, "no such seat");
        Self(index as u8)
    }

    /// The seat's number.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

impl fmt::Display for Seat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "p{}", self.0)
    }
}

impl FromStr for Seat {
    type Err = ParseError;

    fn from_str(id: &str) -> Result<Self, ParseError> {
        match id.strip_prefix('p').and_then(|digits| digits.parse().ok()) {
            Some(index) if index < Self::LIMIT => Ok(Self::new(index)),
            _ => Err(ParseError::new(format!("{id:?} is not a player id such as \"p0\""))),
        }
    }
}

impl Serialize for Seat {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // Views and events are full of seats, and formatting is slow.
        match ["p0", "p1", "p2", "p3", "p4", "p5", "p6", "p7", "p8"].get(self.index()) {
            Some(id) => serializer.serialize_str(id),
            None => serializer.collect_str(self),
        }
    }
}

impl<'de> Deserialize<'de> for Seat {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}

impl JsonSchema for Seat {
    fn schema_name() -> Cow<'static, str> {
        "PlayerId".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "description": "A player id: `p` and the seat number, counted from zero.",
            "type": "string",
            "pattern": "^p[0-9]+$",
        })
    }
}

/// A set of seats. It iterates in seat order.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct SeatSet(u64);

impl SeatSet {
    /// No seats.
    pub const EMPTY: Self = Self(0);

    /// Every seat of a table of `seats`.
    #[inline]
    pub fn all(seats: usize) -> Self {
        Self(u64::MAX.unbounded_shr(Seat::LIMIT.saturating_sub(seats) as u32))
    }

    /// This set with `seat` added.
    #[inline]
    #[must_use]
    pub const fn with(self, seat: Seat) -> Self {
        Self(self.0 | 1 << seat.0)
    }

    /// This set with `seat` removed.
    #[inline]
    #[must_use]
    pub const fn without(self, seat: Seat) -> Self {
        Self(self.0 & !(1 << seat.0))
    }

    /// The seats that are in both sets.
    #[inline]
    #[must_use]
    pub const fn intersection(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    /// Whether `seat` is in the set.
    #[inline]
    pub const fn contains(self, seat: Seat) -> bool {
        self.0 >> seat.0 & 1 == 1
    }

    /// How many seats it holds.
    #[inline]
    pub const fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    /// Whether it holds none.
    #[inline]
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The lowest seat.
    #[inline]
    pub fn first(self) -> Option<Seat> {
        (self.0 != 0).then(|| Seat(self.0.trailing_zeros() as u8))
    }

    /// The next member clockwise from `seat`, which is `seat` itself only if there is no other.
    #[inline]
    pub fn after(self, seat: Seat) -> Option<Seat> {
        Self(self.0 & !1 << seat.0).first().or(self.first())
    }

    /// The members in seat order.
    #[inline]
    pub fn iter(mut self) -> impl Iterator<Item = Seat> + Clone {
        std::iter::from_fn(move || {
            let seat = self.first()?;
            self.0 &= self.0 - 1;
            Some(seat)
        })
    }

    /// The members clockwise from the left of `seat`; `seat` itself, if a member, comes last.
    #[inline]
    pub fn clockwise_from(self, seat: Seat) -> impl Iterator<Item = Seat> + Clone {
        let later = self.0 & !1 << seat.0;
        Self(later).iter().chain(Self(self.0 ^ later).iter())
    }
}

impl Serialize for SeatSet {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

impl<'de> Deserialize<'de> for SeatSet {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Vec::<Seat>::deserialize(deserializer)?.into_iter().collect())
    }
}

impl From<Seat> for SeatSet {
    #[inline]
    fn from(seat: Seat) -> Self {
        Self::EMPTY.with(seat)
    }
}

impl From<Option<Seat>> for SeatSet {
    #[inline]
    fn from(seat: Option<Seat>) -> Self {
        seat.map_or(Self::EMPTY, Self::from)
    }
}

impl FromIterator<Seat> for SeatSet {
    #[inline]
    fn from_iter<I: IntoIterator<Item = Seat>>(seats: I) -> Self {
        seats.into_iter().fold(Self::EMPTY, Self::with)
    }
}

impl fmt::Debug for SeatSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter().map(Seat::index)).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clockwise_order_wraps_and_ends_at_the_start() {
        let seats: SeatSet = [0, 2, 5, 63].map(Seat::new).into_iter().collect();
        let order: Vec<_> = seats.clockwise_from(Seat::new(2)).map(Seat::index).collect();
        assert_eq!(order, [5, 63, 0, 2]);
        assert_eq!(seats.after(Seat::new(63)), Some(Seat::new(0)));
        assert_eq!(seats.after(Seat::new(3)), Some(Seat::new(5)));
        assert_eq!([0, 3, 64].map(|seats| SeatSet::all(seats).len()), [0, 3, 64]);
    }

    #[test]
    fn only_player_ids_parse() {
        assert_eq!("p12".parse(), Ok(Seat::new(12)));
        for id in ["12", "p", "p64", "p-1"] {
            assert!(id.parse::<Seat>().is_err(), "{id}");
        }
    }
}
