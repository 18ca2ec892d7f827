//! Pages that need no other file.

use std::io::{self, Write};

use arena_engine::{GameType, Registry};
use arena_referee::{Record, Sight, gzip};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serializer as _;

use crate::assets::{self, KIT, REPLAY, THEATRE};
use crate::shell::{Page, Shell};
use crate::{Programme, Timeline};

/// A page that runs the module `entry`, which may import `arena/kit.js`, `arena/dom.js` and the
/// game's drawing as `games/GAME/FILE`. `style` is added to the pages' own and the drawing's.
pub fn single_file(title: &str, game: &GameType, entry: &str, style: &str) -> Page {
    bundle(title, Some(game), &[KIT, &[("entry.js", entry)]].concat(), style, None)
}

/// A match with everything face up.
pub fn replay_page(registry: &Registry, record: &Record) -> Page {
    let header = &record.summary.header;
    let programme = Programme::new(registry, header, Sight::All).ended(&record.summary.result);
    let mut timeline = Timeline::new(registry, header, Sight::All);
    // Each step is compressed as soon as it is made, since a long match has millions.
    let lines = record.log.lines().map(Some).chain([None]);
    let steps = lines.filter_map(|line| match line {
        Some(line) => timeline.read(&line),
        None => timeline.last_step(),
    });
    let packed = gzip::pack(|out| -> io::Result<()> {
        write!(out, r#"{{"programme":{},"steps":"#, arena_referee::to_json(&programme))?;
        serde_json::Serializer::new(&mut *out).collect_seq(steps)?;
        write!(out, "}}")
    });
    let content = BASE64_STANDARD.encode(packed.expect("memory can be written"));
    let files = [KIT, THEATRE, &[("entry.js", REPLAY)]].concat();
    bundle("Arena replay", registry.get(&header.game).ok(), &files, "", Some(&content))
}

fn bundle(
    title: &str,
    game: Option<&GameType>,
    own: &[(&str, &str)],
    more_style: &str,
    content: Option<&str>,
) -> Page {
    let drawing = game.iter().flat_map(|game| &game.manifest().drawing);
    let drawing = drawing.map(|(name, text)| (name.as_str(), text.as_str()));
    let folder = format!("games/{}", game.map_or("", GameType::name));
    let in_drawing = |suffix| drawing.clone().filter(move |(name, _)| name.ends_with(suffix));
    let own = own.iter().map(|&file| module("arena", file));
    let imports = own.chain(in_drawing(".js").map(|file| module(&folder, file))).collect();
    let mut style = assets::style();
    style.extend(in_drawing(".css").map(|(_, text)| text).chain([more_style]));
    Shell { title, style: &style, imports, entry: "arena/entry.js", content }.page()
}

/// An entry of the import map. A module in a `data:` URL has no folder, so it must name its siblings
/// in full.
fn module(folder: &str, (name, text): (&str, &str)) -> (String, String) {
    let text = text.replace("from \"./", &format!("from \"{folder}/"));
    let url = format!("data:text/javascript;base64,{}", BASE64_STANDARD.encode(text));
    (format!("{folder}/{name}"), url)
}
