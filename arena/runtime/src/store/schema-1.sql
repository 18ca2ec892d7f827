CREATE TABLE tournaments (
    id TEXT PRIMARY KEY,
    started_at TEXT NOT NULL,
    -- JSON: the games, agents, blocks and master seed.
    plan TEXT NOT NULL,
    -- JSON; null until every block is played.
    standings TEXT
) STRICT;

CREATE TABLE matches (
    id TEXT PRIMARY KEY,
    game TEXT NOT NULL,
    tournament_id TEXT REFERENCES tournaments,
    -- The block's place in its tournament's schedule, and the match's place in the block.
    block INTEGER,
    leg INTEGER,
    -- JSON: a record without its log and stderr.
    summary TEXT NOT NULL,
    -- The whole record as gzipped JSON; null where the seed recreates it.
    record BLOB,
    UNIQUE (tournament_id, block, leg)
) STRICT;
