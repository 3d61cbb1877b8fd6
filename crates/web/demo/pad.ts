// The player's skills, from the keyboard or from buttons on the screen.

import type { Skill } from "backtrack-physics";
import { element, textNode } from "./page";

/** By the place of each key, whatever the keyboard's layout. The first is the one shown. */
const KEYS: Record<Skill, [shown: string, ...others: string[]]> = {
  boost: ["KeyW", "ArrowUp"],
  brake: ["KeyS", "ArrowDown"],
  swerve_left: ["KeyA", "ArrowLeft"],
  swerve_right: ["KeyD", "ArrowRight"],
  jump: ["KeyE"],
  slam: ["KeyQ"],
  stabilize: ["KeyF"],
  weapon: ["Space"],
};

/** Whether a skill is sent in every frame that its key is down, and not once for each press. */
export const isHeld = (skill: Skill) =>
  ["swerve_left", "swerve_right", "stabilize", "weapon"].includes(skill);

/** Whether a key is the browser's, or that of the control that has the focus. */
export function isTaken({ target, code, ctrlKey, metaKey, altKey }: KeyboardEvent) {
  if (ctrlKey || metaKey || altKey || target instanceof HTMLSelectElement) return true;
  return (
    (target instanceof HTMLInputElement || target instanceof HTMLButtonElement) && !code.startsWith("Key")
  );
}

export class Pad {
  private readonly buttons = new Map<Skill, HTMLButtonElement>();
  private readonly down = new Set<Skill>();
  /** Since the last read, so that a tap between two frames is not lost. */
  private readonly pressed = new Set<Skill>();

  constructor() {
    const skillOf = (code: string) => [...this.buttons.keys()].find((skill) => KEYS[skill].includes(code));
    addEventListener("keydown", (event) => {
      const skill = skillOf(event.code);
      if (!skill || isTaken(event)) return;
      event.preventDefault();
      this.set(skill, true);
    });
    addEventListener("keyup", ({ code }) => this.set(skillOf(code), false));
    addEventListener("blur", () => {
      for (const skill of this.down) this.set(skill, false);
    });
  }

  /** Shows a button for each skill that the car has. */
  offer(skills: Skill[]) {
    for (const set of [this.buttons, this.down, this.pressed]) set.clear();
    for (const skill of skills) {
      const button = textNode("button", ` ${skill.replace("_", " ")}`);
      button.prepend(textNode("kbd", KEYS[skill][0].replace("Key", "")));
      button.tabIndex = -1;
      button.onpointerdown = () => this.set(skill, true);
      button.onpointerup = button.onpointerleave = () => this.set(skill, false);
      button.oncontextmenu = button.onmousedown = (event) => event.preventDefault();
      this.buttons.set(skill, button);
    }
    element("keys", HTMLElement).replaceChildren(...this.buttons.values());
  }

  /** The input for one frame. */
  read(): Skill[] {
    const skills = new Set([...this.pressed, ...[...this.down].filter(isHeld)]);
    this.pressed.clear();
    return [...skills];
  }

  private set(skill: Skill | undefined, isDown: boolean) {
    if (!skill || isDown === this.down.has(skill)) return;
    if (isDown) for (const set of [this.down, this.pressed]) set.add(skill);
    else this.down.delete(skill);
    this.buttons.get(skill)?.setAttribute("aria-pressed", String(isDown));
  }
}
