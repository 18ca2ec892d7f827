-- The code that entrants have handed in.
CREATE TABLE versions (
    agent TEXT NOT NULL REFERENCES agents (id),
    -- From 1. Elsewhere, version 0 is the agent as it plays over a connection.
    number INTEGER NOT NULL,
    -- SHA-256 of its commands and files.
    digest TEXT NOT NULL,
    submitted_at INTEGER NOT NULL,
    run TEXT NOT NULL,
    build TEXT,
    -- Whether its author wants it active once it has passed its check.
    activates INTEGER NOT NULL,
    -- JSON: the games in which it passed. Null while it waits for its check.
    games TEXT,
    -- What its build and its check printed.
    report TEXT NOT NULL DEFAULT '',
    -- A gzipped tar.
    archive BLOB NOT NULL,
    PRIMARY KEY (agent, number)
) STRICT;

ALTER TABLE agents ADD COLUMN active_version INTEGER NOT NULL DEFAULT 0;
ALTER TABLE agents ADD COLUMN status TEXT NOT NULL DEFAULT 'playing'
    CHECK (status IN ('playing', 'banned', 'removed'));
-- The agent that the entrant has chosen for tournaments.
ALTER TABLE invitations ADD COLUMN entry TEXT;
ALTER TABLE invitations ADD COLUMN is_withdrawn INTEGER NOT NULL DEFAULT 0;

-- Each version has a rating of its own.
CREATE TABLE ratings_by_version (
    game TEXT NOT NULL,
    agent TEXT NOT NULL REFERENCES agents (id),
    rating REAL NOT NULL,
    deviation REAL NOT NULL,
    matches INTEGER NOT NULL,
    wins INTEGER NOT NULL,
    faults INTEGER NOT NULL,
    score_total REAL NOT NULL,
    score_weight REAL NOT NULL,
    draws INTEGER NOT NULL,
    luck_total REAL NOT NULL,
    version INTEGER NOT NULL,
    -- Whether it is on the leaderboard: the version is active, and its agent is playing.
    is_listed INTEGER NOT NULL,
    PRIMARY KEY (game, agent, version)
) STRICT, WITHOUT ROWID;
INSERT INTO ratings_by_version SELECT *, 0, 1 FROM ratings;
DROP TABLE ratings;
ALTER TABLE ratings_by_version RENAME TO ratings;

ALTER TABLE seats ADD COLUMN version INTEGER NOT NULL DEFAULT 0;
-- These are null unless the match has finished. `team` is null too in a game without teams.
ALTER TABLE seats ADD COLUMN rank INTEGER;
ALTER TABLE seats ADD COLUMN faults INTEGER;
ALTER TABLE seats ADD COLUMN team INTEGER;
UPDATE seats SET (rank, faults, team) = (
    SELECT summary -> '$.result.standings' -> seat.key ->> 'rank', seat.value ->> 'faults',
           summary -> '$.result.teams' ->> seat.key
    FROM matches, json_each(iif(json_valid(summary), summary, '{}'), '$.seats') AS seat
    WHERE matches.id = seats.match_id AND seat.value ->> 'agent_id' = seats.agent
);

-- The tournaments that a server is to start.
CREATE TABLE schedules (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    -- JSON: the tournament as it was asked for.
    spec TEXT NOT NULL,
    -- Null once one that does not repeat has failed to start.
    next_at INTEGER,
    every_ms INTEGER,
    -- Why it last failed to start, if it did.
    problem TEXT
) STRICT;

-- The pages list these by default, and a contest may have a million others.
CREATE INDEX matches_outside_tournaments ON matches (tournament_id, id) WHERE tournament_id IS NULL;
