//! Pages that need no other file.

use arena_core::{GameType, Registry};
use arena_runtime::gzip;
use arena_runtime::play::Sight;
use arena_runtime::record::Record;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use crate::assets::{self, File, KIT, REPLAY, THEATRE};
use crate::shell::{Page, Shell};
use crate::{Premise, Programme, Timeline};

/// A page that runs the module `entry`, which may import `arena/kit.js`, `arena/dom.js` and the
/// game's drawing as `games/GAME/FILE`. `style` is added to the pages' own and the drawing's.
pub fn single_file(title: &str, game: &GameType, entry: &str, style: &str) -> Page {
    bundle(title, Some(game), &[KIT, &[("entry.js", entry)]].concat(), style, None)
}

/// A match with everything face up.
pub fn replay_page(registry: &Registry, record: &Record) -> Page {
    let premise = Premise::of(&record.summary);
    let programme = Programme::new(registry, &premise, Sight::All).ended(&record.summary.result);
    let mut timeline = Timeline::new(registry, &premise, Sight::All);
    let mut steps: Vec<_> = record.log.iter().filter_map(|line| timeline.read(line)).collect();
    steps.extend(timeline.rest());

    let content = json!({"programme": programme, "steps": steps}).to_string();
    let (content, game) =
        (BASE64_STANDARD.encode(gzip::pack(&content)), registry.get(premise.game));
    let files = [KIT, THEATRE, &[("entry.js", REPLAY)]].concat();
    bundle("Arena replay", game.ok(), &files, "", Some(&content))
}

fn bundle(
    title: &str,
    game: Option<&GameType>,
    own: &[(&str, &str)],
    more_style: &str,
    content: Option<&str>,
) -> Page {
    let drawing: &[File] = game.map_or(&[], GameType::drawing);
    let folder = format!("games/{}", game.map_or("", GameType::name));
    let in_drawing = |suffix| drawing.iter().filter(move |(name, _)| name.ends_with(suffix));
    let own = own.iter().map(|&file| module("arena", file));
    let imports = own.chain(in_drawing(".js").map(|&file| module(&folder, file))).collect();
    let mut style = assets::style();
    style.extend(in_drawing(".css").map(|(_, text)| *text).chain([more_style]));
    Shell { title, style: &style, imports, entry: "arena/entry.js", content }.page()
}

/// An entry of the import map. A module in a `data:` URL has no folder, so it must name its siblings
/// in full.
fn module(folder: &str, (name, text): (&str, &str)) -> (String, String) {
    let text = text.replace("from \"./", &format!("from \"{folder}/"));
    let url = format!("data:text/javascript;base64,{}", BASE64_STANDARD.encode(text));
    (format!("{folder}/{name}"), url)
}
