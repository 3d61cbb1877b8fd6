/** What the demo has on its stage: a race that is played, or a recording. */
export interface Show {
  /** Advances one frame. */
  step(): void;
  /** `share` is how far the clock has got from the last frame to the next. */
  draw(share: number, elapsedS: number): void;
  /** Frees all that it holds. */
  close(): void;
}

export const FRAME_MS = 1000 / 60;
