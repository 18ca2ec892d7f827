-- The first places that were shared. They are among `wins` too.
ALTER TABLE ratings ADD COLUMN draws INTEGER NOT NULL DEFAULT 0;

UPDATE ratings SET draws = (
    SELECT count(*)
    FROM seats JOIN matches ON matches.id = seats.match_id, json_each(summary, '$.seats') AS seat
    WHERE seats.agent = ratings.agent AND matches.game = ratings.game AND seats.rating IS NOT NULL
      AND seat.value ->> 'agent_id' = ratings.agent
      AND summary -> '$.result.standings' -> seat.key ->> 'rank' = 1
      AND (SELECT count(*) FROM json_each(summary, '$.result.standings') AS standing
           WHERE standing.value ->> 'rank' = 1) > 1
);
