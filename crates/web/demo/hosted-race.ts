// The race that `examples/web_host` hosts. It would tell a player whose race or settings differ.

import { Car, type MatchSettings, Race, Track } from "backtrack-physics";

export const SETTINGS: MatchSettings = { players: 2, minPlayers: 2, patienceMs: 600_000, rollbackWindow: 20 };
export const SEAT = 0;

export const hostedRace = (laps: number) =>
  new Race(Track.fixture("oval", { lanes: 2 }), [Car.light(), Car.light()], { laps });
