//! What a bot says and thinks: lines of `lines.txt`, filled with the figures behind its decision.

use arena_core::{Remark, Seat};

use super::{Mind, worth};
use crate::board::Kind;
use crate::decision::Decision;
use crate::trade::Lot;
use crate::{Action, Cash, Space, Terms, words};

const LINES: &str = include_str!("lines.txt");

/// A decision that is worth a word.
struct Occasion {
    name: &'static str,
    /// The labels of the talk and of the thought.
    labels: (&'static str, &'static str),
    /// The bot speaks on one such occasion in this many.
    reticence: usize,
    figures: Vec<(&'static str, String)>,
}

impl Occasion {
    fn new(name: &'static str, labels: (&'static str, &'static str), reticence: usize) -> Self {
        Self { name, labels, reticence, figures: Vec::new() }
    }

    fn with(mut self, name: &'static str, figure: impl ToString) -> Self {
        self.figures.push((name, figure.to_string()));
        self
    }

    fn line(&self, occasion: &str, speaker: &str, luck: usize) -> Option<String> {
        let prefix = format!("{occasion} {speaker}: ");
        let lines: Vec<_> = LINES.lines().filter_map(|line| line.strip_prefix(&prefix)).collect();
        let line = lines[luck.checked_rem(lines.len())?].to_owned();
        let line = self
            .figures
            .iter()
            .fold(line, |line, (name, figure)| line.replace(&format!("{{{name}}}"), figure));
        // A line may start with a figure such as "a jail card".
        Some(line.get(..1)?.to_uppercase() + &line[1..])
    }
}

impl Mind<'_> {
    pub(super) fn remark(&self, action: &Action) -> Remark {
        let Some(occasion) = self.occasion(action) else { return Remark::default() };
        let Occasion { name, labels: (say_kind, thought_kind), reticence, .. } = occasion;
        // Explaining must not use the bot's random stream, so the moment itself picks the lines.
        let figures = occasion.figures.iter().flat_map(|(_, figure)| figure.bytes());
        let moment = figures.fold(self.state.turn.number, |hash, byte| {
            (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
        });
        let luck = |place: u32| (moment.wrapping_mul(0x9e37_79b9) >> (8 * place)) as usize & 0xff;

        let voice = self.style.name;
        let mut remark = Remark::default();
        if let Some(thought) = occasion.line(name, "all", luck(0)) {
            let aside = occasion.line("aside", voice, luck(1)).unwrap_or_default();
            remark = remark.thinking(thought_kind, format!("{thought} {aside}"));
        }
        match occasion.line(name, voice, luck(2)).filter(|_| luck(3) % reticence == 0) {
            Some(talk) => remark.saying(say_kind, talk),
            None => remark,
        }
    }

    fn occasion(&self, action: &Action) -> Option<Occasion> {
        const VALUING: (&str, &str) = ("general", "valuation");
        const ENDANGERED: (&str, &str) = ("reaction", "risk_assessment");
        let state = self.state;
        let cash = self.cash();
        let about = |occasion: Occasion, space: Space| {
            occasion.with("deed", space.name(state.config.edition))
        };
        let valuing = |name, reticence, space: Space| {
            let occasion =
                about(Occasion::new(name, VALUING, reticence), space).with("price", space.price());
            let occasion = occasion
                .with("worth", worth::deed(state, self.me, space))
                .with("left", cash - space.price());
            occasion
                .with("limit", self.price_limit(space).max(0))
                .with("spare", (cash - self.reserve()).max(0))
        };
        let occasion = match (&state.decision, action) {
            (&Decision::Buy(space), Action::BuyProperty) => valuing("buy", 2, space),
            (&Decision::Buy(space), _) => valuing("decline", 1, space),
            (Decision::Auction(auction), Action::Bid { amount }) => {
                valuing("bid", 4, auction.space).with("amount", amount)
            }
            (Decision::Auction(auction), _) => valuing("pass", 3, auction.space),
            (_, Action::ProposeTrade { to_agent_id, terms }) => {
                self.trade("propose", Seat::new(usize::from(*to_agent_id)), terms)
            }
            (Decision::Trade(proposal), Action::CounterTrade { terms }) => {
                let received = |terms: &Terms| terms.request_cash - terms.offer_cash;
                self.trade("counter", proposal.from, terms)
                    .with("more", received(terms) - received(&proposal.terms.reversed()))
            }
            (Decision::Trade(proposal), answer) => {
                let name = if *answer == Action::AcceptTrade { "accept" } else { "reject" };
                self.trade(name, proposal.from, &proposal.terms.reversed())
            }
            (Decision::Debt(debt), Action::DeclareBankruptcy) => {
                Occasion::new("bankrupt", ENDANGERED, 1)
                    .with("amount", debt.amount)
                    .with("worth", state.liquid_value(self.me))
            }
            (Decision::Debt(debt), _) => {
                let occasion =
                    about(Occasion::new("debt", ENDANGERED, 4), action.operation()?.space()?);
                occasion.with("amount", debt.amount).with("short", debt.amount - cash)
            }
            (_, &Action::BuildHouse { space_id, .. }) => {
                let Kind::Street { rents, .. } = space_id.kind() else { return None };
                let occasion = about(Occasion::new("build", ("taunt", "strategy"), 4), space_id);
                let price = space_id.house_cost();
                let next = rents.get(usize::from(state.level(space_id)) + 1)?;
                occasion
                    .with("price", price)
                    .with("left", cash - price)
                    .with("rent", state.rent(space_id, 0))
                    .with("next", next)
            }
            (_, Action::Roll) if state[self.me].jail.is_none() => {
                let ruinous: Vec<Cash> =
                    state.rents_ahead(self.me).filter(|&rent| rent > cash).collect();
                Occasion::new("danger", ENDANGERED, 3)
                    .with("rent", ruinous.iter().max()?)
                    .with("odds", ruinous.len())
            }
            _ => return None,
        };
        Some(occasion.with("cash", cash).with("reserve", self.reserve()))
    }

    /// `terms` are from its own side.
    fn trade(&self, name: &'static str, partner: Seat, terms: &Terms) -> Occasion {
        let (mine, theirs) = self.gains(partner, terms);
        let lot = |lot: Lot| words::assets(&self.state.side(lot));
        let signed = |gain: Cash| format!("{}${}", if gain < 0 { '-' } else { '+' }, gain.abs());
        let occasion = Occasion::new(name, ("negotiation", "trade_evaluation"), 1)
            .with("mine", signed(mine))
            .with("theirs", signed(theirs));
        occasion.with("give", lot(terms.offered())).with("get", lot(terms.requested()))
    }
}
