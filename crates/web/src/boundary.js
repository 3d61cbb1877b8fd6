// For boundary.rs. Getters, iterators and proxies run here, where whatever they throw is caught.

/** Refuses what JSON would drop or change without a word. */
function faithful(key, value) {
  const refusal = (what) =>
    new Error(key ? `its ${Number.isNaN(Number(key)) ? key : `item ${key}`} is ${what}` : `it is ${what}`);
  if (typeof value === "number" && !Number.isFinite(value)) throw refusal(`${value}, which is not finite`);
  if (typeof value === "function" || typeof value === "symbol") throw refusal(`a ${typeof value}`);
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  if (Symbol.iterator in value) return Array.from(value);
  const prototype = Object.getPrototypeOf(value);
  if (prototype && Object.getPrototypeOf(prototype))
    throw refusal(`a ${value.constructor.name}, and not a plain object`);
  return value;
}

export const toJson = (value) => JSON.stringify(value ?? null, faithful);

export const entriesOf = (value) => (value instanceof Map ? [...value] : Object.entries(value));
