-- The blocks of a hosted tournament that count for nobody, and are never played again.
CREATE TABLE unplayed_blocks (
    tournament_id TEXT NOT NULL REFERENCES tournaments,
    block INTEGER NOT NULL,
    -- JSON: the entrants who were there, and why it failed if it did.
    outcome TEXT NOT NULL,
    PRIMARY KEY (tournament_id, block)
) STRICT, WITHOUT ROWID;

-- What the ledger adds up to for each agent. It stands when old matches are deleted with their transfers.
CREATE TABLE balances (
    agent TEXT NOT NULL,
    currency TEXT NOT NULL,
    amount INTEGER NOT NULL,
    -- When it last got relief.
    relieved_at INTEGER,
    PRIMARY KEY (agent, currency)
) STRICT, WITHOUT ROWID;

INSERT INTO balances
SELECT agent, currency, sum(amount), max(relieved_at) FROM (
    SELECT payee AS agent, currency, amount, iif(reason = 'relief', at, NULL) AS relieved_at FROM ledger
    UNION ALL SELECT payer, currency, -amount, NULL FROM ledger
) WHERE agent NOT IN ('bank', 'pot') GROUP BY agent, currency;

-- A seat is open while its match is live.
ALTER TABLE seats ADD COLUMN is_open INTEGER NOT NULL DEFAULT 0;
UPDATE seats SET is_open = 1 WHERE match_id IN (SELECT id FROM hosted WHERE status = 'live');
CREATE INDEX seats_open ON seats (agent) WHERE is_open;
CREATE INDEX seats_by_match ON seats (match_id);
