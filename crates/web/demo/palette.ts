import type { PartKind } from "backtrack-physics";

export const SKY = "#a9cbe8";

const CARS = ["#ffc233", "#ff5d6c", "#3fa7ff", "#4cd98a", "#c77dff", "#ff8f3f", "#3fe0d8", "#f2f4f8"];

const MATERIALS = new Map(
  Object.entries({
    asphalt: "#565d6b",
    concrete: "#9a9fa8",
    dirt: "#8a6b48",
    mud: "#5c4630",
    sand: "#d2bd86",
    gravel: "#8d887e",
    grass: "#5d9150",
    moss: "#46734a",
    snow: "#e9eff7",
    ice_sheet: "#a8d4ea",
    wood: "#b88d56",
    rubber: "#1c1e22",
    copper: "#c8794a",
    water: "#2f7fd0",
    water_surface: "#2f7fd0",
    oil: "#100d18",
    lava: "#ff5a1c",
    acid: "#9bd62a",
    freezing_fluid: "#a8e6f5",
  }),
);

const PAINTED: (PartKind | undefined)[] = ["body", "roller"];

export const carColour = (slot: number) => CARS[slot] ?? "white";

export const materialColour = (material: string) => MATERIALS.get(material) ?? "#b4bcc9";

export function partColour(slot: number, kind: PartKind | undefined, material: string) {
  if (kind === "chassis") return "#2a2f3a";
  return PAINTED.includes(kind) ? carColour(slot) : materialColour(material);
}
