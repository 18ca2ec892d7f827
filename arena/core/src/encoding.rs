//! A game as numbers, for those who train a policy: observations, action ids and masks.

use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Game, Settings, Viewer};

/// The most numbers in one observation.
const MAX_OBSERVATION: usize = 1 << 16;

/// Turns a seat's view into numbers, and a number into its move. It is given only the view, so it
/// cannot leak what the view does not.
pub trait Encoding<G: Game>: Send + Sync {
    /// A name for each action id, in order.
    fn action_names(&self) -> Vec<String>;

    /// Writes the same sections for every view of a seat, whether or not it must act. No number is
    /// negative, and most are at most 1.
    fn observe(&self, view: &G::View<'_>, observation: &mut Observation<'_>);

    /// Sets the ids that a seat may play, of which there is at least one. `mask` starts all false.
    fn mask(&self, view: &G::View<'_>, offers: &[G::Offer], mask: &mut [bool]);

    /// The move that `id` stands for. The mask allows it.
    fn action(&self, view: &G::View<'_>, id: usize) -> G::Action;
}

/// The numbers of one observation, which are written section by section. The layout that users read
/// is recorded from the same calls, so the two cannot disagree.
pub struct Observation<'a> {
    unwritten: &'a mut [f32],
    recorded: Option<Vec<Section>>,
}

impl<'a> Observation<'a> {
    /// `numbers` must be all zero.
    #[doc(hidden)]
    #[inline]
    pub fn new(numbers: &'a mut [f32]) -> Self {
        Self { unwritten: numbers, recorded: None }
    }

    /// Adds a section of zeros to be filled in. Its last dimension varies fastest.
    ///
    /// # Panics
    /// If the observation grows beyond 65,536 numbers, or beyond its size for another view.
    #[inline(always)]
    pub fn section(&mut self, name: &'static str, shape: &[usize]) -> &'a mut [f32] {
        if let Some(sections) = &mut self.recorded {
            note_section(sections, name, shape);
        }
        self.unwritten.split_off_mut(..shape.iter().product()).expect("the observation is too long")
    }

    /// Adds a section of one number.
    #[inline]
    pub fn number(&mut self, name: &'static str, number: impl Into<f32>) {
        self.section(name, &[1])[0] = number.into();
    }

    /// Adds a section of `length` numbers.
    #[inline]
    pub fn numbers(
        &mut self,
        name: &'static str,
        length: usize,
        numbers: impl IntoIterator<Item = impl Into<f32>>,
    ) {
        for (place, number) in self.section(name, &[length]).iter_mut().zip(numbers) {
            *place = number.into();
        }
    }

    /// Adds a section that is 1 at each of `places`, and 0 elsewhere.
    #[inline]
    pub fn ones(
        &mut self,
        name: &'static str,
        shape: &[usize],
        places: impl IntoIterator<Item = usize>,
    ) {
        let section = self.section(name, shape);
        places.into_iter().for_each(|place| section[place] = 1.0);
    }
}

#[cold]
fn note_section(sections: &mut Vec<Section>, name: &str, shape: &[usize]) {
    sections.push(Section { name: name.into(), shape: shape.into() });
}

/// A named part of an observation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[doc(hidden)]
pub struct Section {
    pub name: String,
    pub shape: Vec<usize>,
}

/// What the numbers of an encoding mean.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[doc(hidden)]
pub struct Layout {
    /// Every option, with the defaults filled in.
    pub options: Settings,
    pub sections: Vec<Section>,
    pub actions: Vec<String>,
}

impl Layout {
    pub fn observation_size(&self) -> usize {
        self.sections.iter().map(|section| section.shape.iter().product::<usize>()).sum()
    }
}

/// The sections that `encoding` writes for `viewer`, and their numbers.
pub(crate) fn record<G: Game>(
    encoding: &dyn Encoding<G>,
    game: &G,
    viewer: Viewer,
) -> (Vec<Section>, Vec<f32>) {
    let mut numbers = vec![0.0; MAX_OBSERVATION];
    let mut observation = Observation { unwritten: &mut numbers, recorded: Some(Vec::new()) };
    encoding.observe(&game.view(viewer), &mut observation);
    let Observation { unwritten, recorded } = observation;
    let length = MAX_OBSERVATION - unwritten.len();
    numbers.truncate(length);
    (recorded.unwrap_or_default(), numbers)
}

type MakeEncoding<G> =
    dyn Fn(&Settings, usize) -> Result<(Settings, Arc<dyn Encoding<G>>), String> + Send + Sync;

/// A game's ability to encode, with the type of its options erased.
#[doc(hidden)]
pub struct Encodings<G> {
    pub version: u32,
    pub default_options: Settings,
    make: Box<MakeEncoding<G>>,
}

fn as_settings(options: &impl Serialize) -> Settings {
    arena_protocol::Json::of(options).parse().unwrap_or_default()
}

impl<G: Game> Encodings<G> {
    pub(crate) fn new<O, E>(version: u32, make: fn(O, usize) -> Result<E, String>) -> Self
    where
        O: Default + Serialize + DeserializeOwned + 'static,
        E: Encoding<G> + 'static,
    {
        let make = move |options: &Settings, seats| {
            let options = O::deserialize(options).map_err(|error| error.to_string())?;
            let filled_in = as_settings(&options);
            Ok((filled_in, Arc::new(make(options, seats)?) as Arc<dyn Encoding<G>>))
        };
        Self { version, default_options: as_settings(&O::default()), make: Box::new(make) }
    }

    /// The encoding with these `options` for matches like `example`, or why there is none.
    pub fn make(
        &self,
        options: &Settings,
        seats: usize,
        example: &G,
    ) -> Result<(Layout, Arc<dyn Encoding<G>>), String> {
        let (options, encoding) = (self.make)(options, seats)?;
        let (sections, _) = record(&*encoding, example, Viewer::Seat(crate::Seat::new(0)));
        Ok((Layout { options, sections, actions: encoding.action_names() }, encoding))
    }
}
