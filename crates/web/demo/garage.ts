// The cars that the demo offers.

import { Car } from "backtrack-physics";

const FILES = import.meta.glob<string>(["../../../fixtures/cars/*.json", "!**/mixed.json"], {
  query: "?raw",
  import: "default",
  eager: true,
});

export const FIRST_CHOICE = "archer";
/** Those that cost least to simulate come first, since two peers replay them. */
const RIVALS = ["light", "wedge", "pusher", "sprinter", "heavy", "lodestone", "hammer"];

export function openGarage() {
  const cars = Object.values(FILES).map((json) => Car.fromJson(new TextEncoder().encode(json)));
  return { cars, rivals: RIVALS.flatMap((name) => cars.filter((car) => car.name === name)) };
}
