//! The files that a server hands out.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use arena_engine::Registry;
use serde_json::json;

use crate::assets::{self, KIT, SITE, THEATRE};
use crate::shell::{Page, Shell};

pub struct Site {
    /// It changes with the files and starts their paths, so that browsers may keep them for good.
    version: String,
    files: BTreeMap<String, String>,
    style: String,
}

impl Site {
    pub fn new(registry: &Registry) -> Self {
        let own = [KIT, THEATRE, SITE].concat().into_iter();
        let mut files: BTreeMap<_, _> =
            own.map(|(name, text)| (format!("arena/{name}"), text.to_owned())).collect();
        for game in registry.iter() {
            let path = |name: &str| format!("games/{}/{name}", game.name());
            files.insert(path("drawing.css"), String::new());
            files.extend(
                game.manifest().drawing.iter().map(|(name, text)| (path(name), text.clone())),
            );
        }
        let version = BuildHasherDefault::<DefaultHasher>::new().hash_one(&files);
        Self { version: format!("{version:x}"), files, style: assets::style() }
    }

    /// The media type and the text of the file at `/assets/{path}`.
    pub fn file(&self, path: &str) -> Option<(&'static str, &str)> {
        let text = self.files.get(path.strip_prefix(&self.version)?.strip_prefix('/')?)?;
        Some((if path.ends_with(".css") { "text/css" } else { "text/javascript" }, text))
    }

    /// Every page is this one, which looks at its address.
    pub fn page(&self) -> Page {
        let folder = |name| format!("/assets/{}/{name}/", self.version);
        let imports = json!({"arena/": folder("arena"), "games/": folder("games")});
        let style = &self.style;
        Shell { title: "Arena", style, imports, entry: "arena/app.js", content: None }.page()
    }
}
