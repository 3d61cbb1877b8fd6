import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";
import { openDemo, start } from "./browser.js";
import { circleCsv, emptyFolder, fixture, xtask } from "./support.js";

const MARKUP = "<img src=x onerror=alert(1)>";
const open = await openDemo();

async function drop(page, name, bytes) {
  const dataTransfer = await page.evaluateHandle(
    ([name, base64]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))], name));
      return transfer;
    },
    [name, Buffer.from(bytes).toString("base64")],
  );
  await page.dispatchEvent("#stage", "drop", { dataTransfer });
}

async function withPage(path, options, work) {
  const opened = await open(path, options);
  try {
    await work(opened);
    assert.deepEqual(opened.faults, []);
  } finally {
    await opened.page.close();
  }
}

const reachFrame = (page, frame) =>
  page.waitForFunction((least) => Number(document.querySelector("#peers td")?.textContent) >= least, frame);

test("the keys play the race, and the other peer rolls back to agree", () =>
  withPage("/", {}, async ({ page, shows, figure }) => {
    // Against one rival, in lanes and with no loss, only a key can make the other peer guess wrong.
    await shows("#standings li", "(you)");
    await page.locator("#loss").fill("0");
    await page.locator("#latency").fill("120");
    await page.locator("#lanes").check();
    await page.locator("#cars").fill("2");
    await page.locator("#cars").blur();
    await page.waitForFunction(() => document.querySelectorAll("#standings li").length === 2);
    await reachFrame(page, 90);
    assert.equal(await figure("Rollbacks", 1), 0);

    for (const [count, key] of ["w", "ArrowDown", "Space"].entries()) {
      await page.keyboard.press(key);
      await reachFrame(page, (await figure("Frame")) + 45);
      assert.ok((await figure("Rollbacks", 1)) > count, key);
    }
    await shows("#agreement", /agrees after frame [1-9]\d\d/);

    await page.keyboard.press("p");
    await shows("#pause[aria-pressed=true]");
    const paused = await figure("Frame");
    await page.waitForTimeout(500);
    assert.ok((await figure("Frame")) - paused <= 6);
    await page.keyboard.press("r");
    await page.waitForFunction(
      (most) => Number(document.querySelector("#peers td").textContent) < most,
      paused,
    );
  }));

test("a dropped track is raced with its warnings, a bad file is explained, and text stays text", () =>
  withPage("/", {}, async ({ page, shows, figure }) => {
    await shows("#standings li", "(you)");
    await page.locator("#loading").evaluate((box) => {
      window.progressSeen = [];
      const note = () => box.checkVisibility() && window.progressSeen.push(box.textContent.trim());
      new MutationObserver(note).observe(box, { attributes: true });
    });
    await drop(page, `${MARKUP}.CSV`, circleCsv("x_m,y_m,w_tr_right_m,w_tr_left_m,bankng_rad"));

    await shows("#warnings li", "bankng_rad");
    assert.ok((await page.evaluate(() => window.progressSeen)).includes(`Loading ${MARKUP}.CSV`));
    await drop(page, "level.glb", fixture("tracks/exports/invisible.glb"));
    await page.locator("#loading").waitFor({ state: "hidden" });
    await shows("#warnings li", "hidden-solid");
    assert.ok(await page.locator("#error").isHidden());

    await drop(page, "car.json", String(fixture("cars/light.json")).replace("light", MARKUP));
    await shows("#standings li", `${MARKUP} (you)`);

    const bad = {
      "cut.glb": fixture("tracks/exports/full.glb").subarray(0, 999),
      "empty.csv": "",
      "notes.json": "{",
      [MARKUP]: "?",
    };
    for (const [name, bytes] of Object.entries(bad)) {
      await drop(page, name, bytes);
      await shows("#error", `${name}: `);
    }
    assert.equal(await page.inputValue("#track"), "level.glb");
    await reachFrame(page, (await figure("Frame")) + 30);
    assert.equal(await page.locator("img").count(), 0);
  }));

test("a dropped recording plays and is verified, and one of the last release plays from its poses", () =>
  withPage("/", {}, async ({ page, shows }) => {
    const file = join(emptyFolder(), "short.race");
    const native = xtask(
      "race",
      "loop",
      "--cars",
      "2",
      "--fleet",
      "heavy",
      "--frames",
      "120",
      "--record",
      file,
    );
    await shows("#standings li", "(you)");
    await drop(page, "short.race", readFileSync(file));
    await shows("#verdict", new RegExp(`Verified.*${native.exact_hash.slice(0, 8)}`));
    await shows("#banner", "has ended");
    assert.deepEqual(await page.locator("#standings li").allTextContents(), ["1 heavy", "2 heavy"]);

    await drop(page, "old.race", fixture("formats/recording-v1.race"));
    await shows("#verdict", "not re-verified");
    await shows("#standings li", /1 light · [\d.]+ s/);
    assert.ok(await page.locator("#error").isHidden());
    await page.getByText("Back to the race").click();
    await shows("#standings li", "(you)");
  }));

test("on a phone nothing is wider than the screen, and a tap uses a skill", () =>
  withPage(
    "/",
    { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true },
    async ({ page, figure }) => {
      await reachFrame(page, 30);
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
      await page.getByRole("button", { name: "boost" }).tap();
      await reachFrame(page, (await figure("Frame")) + 30);
      assert.ok((await figure("Rollbacks", 1)) > 0);
    },
  ));

test("a page that reloads in a hosted race rejoins, and ends with the hash of the host and the native player", async () => {
  const host = await start(
    ["run", "--quiet", "--example", "web_host", "--", "5"],
    /\/hosted\.html#\S+(?=\n)/,
  );
  await withPage(host.found, { viewport: { width: 640, height: 360 } }, async ({ page, shows }) => {
    await reachFrame(page, 150);
    await page.keyboard.press("w");
    await page.reload();
    await shows("#events li", /Caught up from the checkpoint of frame [1-9]/);

    await page.keyboard.press("w");
    await shows("#anchor", "Finished");

    const [printed, [, end]] = [await host.ended, (await page.textContent("#anchor")).split("Finished ")];
    assert.match(end, /hash [0-9a-f]{64}$/);
    assert.ok(printed.includes(`The host finished ${end}`), printed);
    assert.ok(printed.includes(`The native player finished ${end}`), printed);
    assert.match(printed.match(/\w+(?= \{ peer: PeerId\(0\))/g).at(-1), /Rejoined/);
  });
});
