// The least that a game can ask of boardgame.io: two players take turns, in memory, for MOVES moves.
import { Server } from "boardgame.io/dist/cjs/server.js";

const duel = {
  name: "duel",
  setup: () => ({ moves: 0 }),
  moves: { call: ({ G }) => void (G.moves += 1) },
  turn: { minMoves: 1, maxMoves: 1 },
  endIf: ({ G }) => G.moves === Number(process.env.MOVES),
  disableUndo: true,
};

const { appServer } = await Server({ games: [duel], origins: [] }).run({ port: { host: "127.0.0.1", port: 0 } });
console.log(`http://127.0.0.1:${appServer.address().port}`);
