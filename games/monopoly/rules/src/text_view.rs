//! A seat's view in a few lines, for language models.

use serde_json::Value;

use crate::rent::{RAILROAD_RENTS, TOP_UTILITY_FACTOR, UTILITY_FACTOR};

fn word(value: &Value) -> &str {
    value.as_str().unwrap_or("the bank")
}

fn items(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().into_iter().flatten()
}

fn list(items: impl Iterator<Item = String>) -> String {
    Some(items.collect::<Vec<_>>().join("; "))
        .filter(|text| !text.is_empty())
        .unwrap_or("nothing".into())
}

fn group_of(space: &Value) -> &str {
    word(space.get("color_group").unwrap_or(&space["space_type"]))
}

struct Board<'a>(&'a Value);

impl Board<'_> {
    fn space(&self, id: &Value) -> &Value {
        &self.0[id.as_u64().unwrap_or(0) as usize]
    }

    fn name(&self, id: &Value) -> String {
        format!("#{id} {}", word(&self.space(id)["name"]))
    }

    /// A deed with its price, and with its owner and rent if it is sold.
    fn deed(&self, id: &Value) -> String {
        let space = self.space(id);
        let standing = match space["houses"].as_u64() {
            _ if space["owner"].is_null() => String::new(),
            _ if space["mortgaged"] == true => ", mortgaged".into(),
            Some(5) => format!(", hotel, rent ${}", space["rent"]),
            Some(houses @ 1..) => format!(", {houses} houses, rent ${}", space["rent"]),
            _ => format!(", rent ${}", space["rent"]),
        };
        let owner = space["owner"].as_str().unwrap_or("unsold");
        format!("{} (${}, {owner}{standing})", self.name(id), space["price"])
    }

    /// A line for each group of deeds, and one for the other spaces. The deeds of `viewer` have their rents.
    fn lines(&self, viewer: &Value) -> Vec<String> {
        let (deeds, others): (Vec<_>, Vec<_>) =
            items(self.0).partition(|it| it["price"].is_number());
        let mut lines = Vec::new();
        for (index, first) in deeds.iter().enumerate() {
            let is_member = |space: &&&Value| group_of(space) == group_of(first);
            if deeds[..index].iter().any(|space| is_member(&space)) {
                continue;
            }
            let describe = |space: &&Value| match space["owner"] == *viewer {
                true => self.prospect(&space["space_id"]),
                false => self.deed(&space["space_id"]),
            };
            let members: Vec<_> = deeds.iter().filter(is_member).map(describe).collect();
            lines.push(format!(
                "{}, {} deeds: {}",
                group_of(first),
                members.len(),
                members.join("; ")
            ));
        }
        let other = |space: &&Value| {
            let tax = space.get("tax_amount").map(|tax| format!(" (${tax})"));
            self.name(&space["space_id"]) + &tax.unwrap_or_default()
        };
        lines.push(format!("Other spaces: {}", list(others.iter().map(other))));
        lines
    }

    /// A deed with what it can earn.
    fn prospect(&self, id: &Value) -> String {
        let space = self.space(id);
        let earns = match word(&space["space_type"]) {
            "railroad" => format!("${}, doubled by each further railroad", RAILROAD_RENTS[0]),
            "utility" => {
                format!("{UTILITY_FACTOR} times the roll, or {TOP_UTILITY_FACTOR} with both")
            }
            _ => format!("{} with 0-5 houses at ${}", space["rent_schedule"], space["house_cost"]),
        };
        format!("{} earning {earns}", self.deed(id))
    }

    fn lot(&self, terms: &Value, side: &str) -> String {
        let some = |key: &str| terms[format!("{side}_{key}")].as_u64().filter(|&amount| amount > 0);
        let deeds = items(&terms[format!("{side}_space_ids")]).map(|id| self.prospect(id));
        list(
            deeds
                .chain(some("cash").map(|cash| format!("${cash}")))
                .chain(some("jail_cards").map(|cards| format!("{cards} jail cards"))),
        )
    }

    fn question(&self, pending: &Value) -> String {
        let deed = || self.prospect(&pending["space_id"]);
        match word(&pending["type"]) {
            "buy" => format!("Buy or decline {}.", deed()),
            "auction" => {
                format!("Auction of {}; the high bid is ${}.", deed(), pending["high_bid"])
            }
            "debt" => format!(
                "You owe {} ${}, and must raise it.",
                word(&pending["creditor"]),
                pending["amount"]
            ),
            "trade_response" => format!(
                "{} offers you {} for your {}.",
                word(&pending["proposer"]),
                self.lot(pending, "offer"),
                self.lot(pending, "request")
            ),
            "mortgage_transfer" => {
                "Lift the mortgages on your new deeds now, or decline to.".into()
            }
            _ => format!(
                "It is your turn; you may make {} more proposals in it.",
                pending["proposals_left"]
            ),
        }
    }
}

pub(crate) fn text_view(state: &Value) -> Option<String> {
    let board = Board(&state["board"]);
    let you = state.get("you")?;
    let bank = &state["bank"];
    let mut lines = vec![format!(
        "Turn {} of {}. A number after # is a space_id, and players move from #0 to #39 and round again.",
        state["turn_number"], state["max_turns"]
    )];
    lines.extend(board.lines(&you["id"]));
    for player in items(&state["players"]).filter(|player| player["bankrupt"] == false) {
        let note = |applies: bool, text| if applies { text } else { "" };
        lines.push(format!(
            "{}{}: ${} cash, net worth ${}, on {}{}{}.",
            word(&player["id"]),
            note(player["id"] == you["id"], " (you)"),
            player["cash"],
            player["net_worth"],
            board.name(&player["position"]),
            note(player["in_jail"] == true, ", in jail"),
            note(player["jail_cards"] != 0, ", with a jail card"),
        ));
    }
    lines.push(format!(
        "The bank has {} houses and {} hotels.",
        bank["houses_available"], bank["hotels_available"]
    ));
    let risk = &you["rent_exposure"];
    lines.push(format!(
        "Your next roll costs ${} in rent on average, and ${} at worst.",
        risk["next_roll_expected"], risk["next_roll_max"]
    ));
    lines.push(board.question(&state["pending"]));
    Some(lines.join("\n"))
}
