-- "Aren" in ASCII.
PRAGMA application_id = 0x4172656E;

CREATE TABLE tournaments (
    id TEXT PRIMARY KEY,
    started_at TEXT NOT NULL,
    -- JSON: the games, agents, limits and master seed.
    terms TEXT NOT NULL,
    -- JSON: the standings, and what the report adds. Null until it is finished.
    results TEXT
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
CREATE INDEX matches_by_game ON matches (game, id);

-- What models have answered in a tournament that is unfinished, so that resuming it is not paid twice.
CREATE TABLE replies (
    tournament_id TEXT NOT NULL REFERENCES tournaments,
    -- A hash of the deal, the agent and the prompt.
    key TEXT NOT NULL,
    -- JSON, both.
    completion TEXT NOT NULL,
    spend TEXT NOT NULL
) STRICT;
CREATE INDEX replies_by_tournament ON replies (tournament_id);

-- The rest belongs to `arena serve`. Ids are UUIDs, and times are milliseconds since 1970.

CREATE TABLE invitations (
    number INTEGER PRIMARY KEY,
    entrant TEXT NOT NULL UNIQUE COLLATE NOCASE,
    -- SHA-256.
    code_hash BLOB NOT NULL UNIQUE
) STRICT;

CREATE TABLE agents (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    lower_name TEXT NOT NULL UNIQUE,
    description TEXT NOT NULL,
    -- SHA-256; null while the key is revoked.
    key_hash BLOB UNIQUE,
    invitation INTEGER REFERENCES invitations,
    -- JSON: what it stands by for, and how many matches it plays at once.
    policy TEXT NOT NULL,
    registered_at INTEGER NOT NULL
) STRICT;
CREATE INDEX agents_by_invitation ON agents (invitation);

-- Every match that the server has started. A finished one is in `matches` too.
CREATE TABLE hosted (
    id TEXT PRIMARY KEY,
    game TEXT NOT NULL,
    status TEXT NOT NULL CHECK (status IN ('live', 'finished', 'void')),
    -- JSON: the config, seed, seats, stake and gate.
    terms TEXT NOT NULL,
    -- Of a rated match, the ids of its agents, sorted.
    line_up TEXT,
    started_at INTEGER NOT NULL,
    void_reason TEXT
) STRICT;
CREATE INDEX hosted_by_line_up ON hosted (line_up, game, started_at) WHERE line_up IS NOT NULL;
CREATE INDEX hosted_unfinished ON hosted (id) WHERE status != 'finished';

-- The registered agents of hosted matches.
CREATE TABLE seats (
    agent TEXT NOT NULL REFERENCES agents (id),
    match_id TEXT NOT NULL REFERENCES hosted,
    session_id TEXT NOT NULL UNIQUE,
    -- Whether `game_over` has reached the agent.
    told INTEGER NOT NULL DEFAULT 0,
    -- The agent's rating after a rated match.
    rating REAL,
    deviation REAL,
    PRIMARY KEY (agent, match_id)
) STRICT;
CREATE INDEX seats_untold ON seats (agent) WHERE NOT told;

-- The logs of matches that have no record yet. There is no index by match, so a move only appends.
CREATE TABLE journal (
    number INTEGER PRIMARY KEY,
    match_id TEXT NOT NULL,
    -- JSON: an array of a record's log lines.
    lines TEXT NOT NULL
) STRICT;

CREATE TABLE ratings (
    game TEXT NOT NULL,
    agent TEXT NOT NULL REFERENCES agents (id),
    rating REAL NOT NULL,
    deviation REAL NOT NULL,
    matches INTEGER NOT NULL,
    wins INTEGER NOT NULL,
    faults INTEGER NOT NULL,
    -- The game's own measure is the one divided by the other.
    score_total REAL NOT NULL,
    score_weight REAL NOT NULL,
    PRIMARY KEY (game, agent)
) STRICT, WITHOUT ROWID;

CREATE TABLE opponents (
    game TEXT NOT NULL,
    agent TEXT NOT NULL,
    opponent TEXT NOT NULL,
    PRIMARY KEY (game, agent, opponent)
) STRICT, WITHOUT ROWID;

-- Play money. Each row is one transfer, so the accounts of a currency always sum to zero.
CREATE TABLE ledger (
    number INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    currency TEXT NOT NULL,
    -- An agent's id, `bank`, or `pot`: the pot of the match.
    payer TEXT NOT NULL,
    payee TEXT NOT NULL,
    amount INTEGER NOT NULL CHECK (amount >= 0),
    reason TEXT NOT NULL,
    match_id TEXT NOT NULL REFERENCES hosted
) STRICT;
CREATE INDEX ledger_by_payer ON ledger (payer);
CREATE INDEX ledger_by_payee ON ledger (payee);
CREATE INDEX ledger_by_match ON ledger (match_id);
