-- How much of `score_total` was luck. That is zero on average, so earlier matches can go without.
ALTER TABLE ratings ADD COLUMN luck_total REAL NOT NULL DEFAULT 0;
