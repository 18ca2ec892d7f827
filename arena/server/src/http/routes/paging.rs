//! Lists that come a page at a time.

const DEFAULT_PAGE: u32 = 50;
const MAX_PAGE: u32 = 200;

pub(super) fn page_size(limit: Option<u32>) -> u32 {
    limit.unwrap_or(DEFAULT_PAGE).clamp(1, MAX_PAGE)
}

/// One more than a page is read, to learn whether another follows. This says so, and drops it.
pub(super) fn cut_to_page<T>(rows: &mut Vec<T>, size: u32) -> bool {
    let has_more = rows.len() > size as usize;
    rows.truncate(size as usize);
    has_more
}
