//! The HTML that starts a page's modules, and the policy that lets nothing else run.

use maud::{DOCTYPE, PreEscaped, html};
use serde_json::{Value, json};
use uuid::Uuid;

const ICON: &str = "data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 8 8'>\
    <circle cx='4' cy='4' r='2.8' fill='none' stroke='%232563c9' stroke-width='2'/></svg>";

pub struct Page {
    pub html: String,
    /// Its Content-Security-Policy, which the HTML has too.
    pub policy: String,
}

pub(crate) struct Shell<'a> {
    pub(crate) title: &'a str,
    pub(crate) style: &'a str,
    /// An import map's entries.
    pub(crate) imports: Value,
    /// The module that runs.
    pub(crate) entry: &'a str,
    /// Text for it, as `document.body.dataset.content`.
    pub(crate) content: Option<&'a str>,
}

impl Shell<'_> {
    pub(crate) fn page(self) -> Page {
        let nonce = Uuid::new_v4().simple().to_string();
        let policy = format!(
            "default-src 'none'; script-src 'nonce-{nonce}'; style-src 'self' 'nonce-{nonce}'; \
             connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'"
        );
        let html = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy" content=(policy);
                    title { (self.title) }
                    link rel="icon" href=(ICON);
                    style nonce=(nonce) { (PreEscaped(self.style)) }
                    script type="importmap" nonce=(nonce) {
                        (PreEscaped(json!({"imports": self.imports}).to_string()))
                    }
                    script type="module" nonce=(nonce) {
                        (PreEscaped(format!("import {:?};", self.entry)))
                    }
                }
                body data-content=[self.content] { noscript { "This page needs JavaScript." } }
            }
        };
        Page { html: html.into_string(), policy }
    }
}
