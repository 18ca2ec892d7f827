//! Seeds and the named streams drawn from them.
//!
//! Stored matches replay from their seed, so nothing here may ever change its output. That is why
//! ranges and shuffles are ours and not `rand`'s, whose results change between releases.

use std::fmt;
use std::str::FromStr;

use arena_protocol::ParseError;
use rand::rngs::ChaCha8Rng;
use rand::{Rng, SeedableRng};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// The 256 secret bits that all of a match's chance comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Seed(#[serde(with = "hex")] [u8; 32]);

impl Seed {
    /// The seed that a number stands for. It can be guessed, so it is only for repeating a run.
    pub fn from_number(number: u64) -> Self {
        Self([0; 32]).derive("number", number)
    }

    /// A child seed, from which neither this one nor a sibling can be worked out.
    #[must_use]
    pub fn derive(&self, name: &str, index: u64) -> Self {
        let hash = Sha256::new().chain_update(self.0).chain_update(index.to_le_bytes());
        Self(hash.chain_update(name).finalize().into())
    }

    /// A sibling that costs nothing to make, but from which this seed can be worked out.
    #[doc(hidden)]
    #[inline]
    #[must_use]
    pub fn numbered(mut self, number: u64) -> Self {
        self.0.iter_mut().zip(number.to_le_bytes()).for_each(|(byte, change)| *byte ^= change);
        self
    }

    /// Opens a stream. Streams do not disturb one another, so give each seat's dice or each hand's
    /// deck its own `index`: luck then stays with the seat whatever the agents do.
    #[inline]
    pub fn stream(&self, name: &str, index: u32) -> Stream {
        let mut cipher = ChaCha8Rng::from_seed(self.0);
        cipher.set_stream(u64::from(fnv1a(name)) << 32 | u64::from(index));
        Stream(cipher)
    }

    /// The SHA-256 of the seed's bytes in hexadecimal, which is safe to show during a match.
    pub fn hash(&self) -> String {
        hex::encode(Sha256::digest(self.0))
    }
}

impl From<[u8; 32]> for Seed {
    fn from(bytes: [u8; 32]) -> Self {
        Self(bytes)
    }
}

impl fmt::Display for Seed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

/// Reads a number, or the 64 hexadecimal digits that `Display` writes.
impl FromStr for Seed {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let digits = hex::FromHex::from_hex(text).map(Self).ok();
        digits.or_else(|| text.parse().ok().map(Self::from_number)).ok_or_else(|| {
            ParseError::new(
                "a seed is a whole number from 0, or the 64 hexadecimal digits that a run printed",
            )
        })
    }
}

#[inline]
fn fnv1a(name: &str) -> u32 {
    name.bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

/// A sequence of random numbers that is the same on every platform.
#[derive(Debug)]
pub struct Stream(ChaCha8Rng);

impl Clone for Stream {
    fn clone(&self) -> Self {
        Self(ChaCha8Rng::deserialize_state(&self.0.serialize_state()))
    }
}

impl Stream {
    /// A uniform number from 0 to `bound - 1`, by Lemire's method.
    ///
    /// # Panics
    /// If `bound` is zero.
    #[inline]
    pub fn below(&mut self, bound: u32) -> u32 {
        assert!(bound > 0, "nothing to choose from");
        loop {
            let product = u64::from(self.0.next_u32()) * u64::from(bound);
            let fraction = product as u32;
            if fraction >= bound || fraction >= bound.wrapping_neg() % bound {
                return (product >> 32) as u32;
            }
        }
    }

    /// True `percent` times in a hundred.
    #[inline]
    pub fn chance(&mut self, percent: u32) -> bool {
        self.below(100) < percent
    }

    /// One of `items`, uniformly.
    ///
    /// # Panics
    /// If there are none.
    #[inline]
    pub fn choose<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len() as u32) as usize]
    }

    /// Puts `items` in a uniformly random order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        self.deal(items, items.len());
    }

    /// Shuffles only as far as the first `count` items, and returns them. They are the same as
    /// after a whole shuffle.
    #[inline]
    pub fn deal<'a, T>(&mut self, items: &'a mut [T], count: usize) -> &'a [T] {
        for place in 0..count {
            items.swap(place, place + self.below((items.len() - place) as u32) as usize);
        }
        &items[..count]
    }

    /// A new seed, as [`Game::redeal`](crate::Game::redeal) needs for future chance.
    pub fn seed(&mut self) -> Seed {
        let mut bytes = [0; 32];
        self.0.fill_bytes(&mut bytes);
        Seed(bytes)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    /// The expected values come from a separate ChaCha8 and SHA-256 in Python.
    #[test]
    fn outputs_are_pinned() {
        let seed = Seed::from_number(1);
        assert_eq!(
            seed.to_string(),
            "e714de16c91c145a4aa6d84202a66ffc52f2f6e9b517b01de5f593ac1caf0197"
        );
        assert_eq!(seed.hash(), "a786334f71a107b09d99f8c091ec4c652ac04a5002d287e07bd0f00f84b0d997");
        let mut dice = seed.stream("dice", 3);
        assert_eq!([(); 10].map(|()| dice.below(6)), [3, 2, 2, 2, 0, 3, 3, 4, 1, 2]);
        let mut cards = [0, 1, 2, 3, 4, 5, 6, 7];
        seed.stream("deck", 0).shuffle(&mut cards);
        assert_eq!(cards, [0, 5, 4, 7, 2, 1, 3, 6]);
    }

    #[test]
    fn a_clone_carries_on_from_the_same_place() {
        let mut stream = Seed::from_number(2).stream("dice", 0);
        for _ in 0..200 {
            assert_eq!(stream.clone().below(1000), stream.below(1000));
        }
    }

    #[test]
    fn every_order_of_a_shuffle_is_about_as_likely() {
        let mut stream = Seed::from_number(3).stream("deck", 0);
        let mut counts = BTreeMap::new();
        for _ in 0..24_000 {
            let mut items = [0, 1, 2, 3];
            stream.shuffle(&mut items);
            *counts.entry(items).or_insert(0) += 1;
        }
        assert_eq!(counts.len(), 24);
        assert!(counts.values().all(|count| (880..1120).contains(count)), "{counts:?}");
    }

    #[test]
    fn a_printed_seed_reads_back() {
        let seed = Seed::from_number(4);
        assert_eq!(seed.to_string().parse(), Ok(seed));
        assert_eq!("4".parse(), Ok(seed));
        assert!("-4".parse::<Seed>().is_err());
    }
}
