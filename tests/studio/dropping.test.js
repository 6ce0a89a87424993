// Files and folders that are dropped on the page, as a file manager drops them.
import assert from "node:assert/strict";
import { mkdirSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { EXAMPLES, launch, makeFolder, openStudio, shows } from "./rig.js";

const song = (name) => `tune 1\nsong ${name}\nrows | pulse1\n4 | A-3\n`;

let browser;
before(async () => (browser = await launch()));
after(() => browser.close());

async function dropPaths(page, ...files) {
    const session = await page.context().newCDPSession(page);
    for (const type of ["dragEnter", "dragOver", "drop"])
        await session.send("Input.dispatchDragEvent", { type, x: 300, y: 30, data: { items: [], files, dragOperationsMask: 1 } });
}

const songsOf = (page) => page.locator(".song > :first-child").allTextContents();

test("a game's folder opens with a file from outside it, and so do its files alone", async (t) => {
    const { page } = await openStudio(t, browser, { "own.tune": song("Own") });
    const [game, module] = [join(EXAMPLES, "nes-game"), join(EXAMPLES, "lantern-run.txt")];
    await dropPaths(page, game);
    await shows(page, "#trouble", /lantern-run.txt: a dropped file can import only those that are dropped with it[^]*stays open/);
    await dropPaths(page, game, module);
    await shows(page, "#title", "Lantern Run");
    assert.deepEqual(await songsOf(page), ["Chase", "Gate Opens"]);

    await page.click("#back");
    await shows(page, "#title", "Own");
    await page.setInputFiles("#files", [module, ...["game.tune", "chase.tune", "effects.txt", "Makefile", "game.c"].map((name) => join(game, name))]);
    await shows(page, "#title", "Lantern Run");
    await shows(page, "#trouble", /Left out.*game.c, Makefile/);
    assert.equal(await page.locator(".pad").count(), 5);
});

test("hidden files and those that are not music do not stop a drop", async (t) => {
    const { page } = await openStudio(t, browser, { "own.tune": song("Own") });
    const folder = makeFolder(t, { ".DS_Store": "x", "._b.tune": "x", "b.tune": song("Loose"), "cover.png": "x" });
    await dropPaths(page, join(folder, ".DS_Store"), join(folder, "b.tune"));
    await shows(page, "#title", "Loose");

    mkdirSync(join(folder, ".git"));
    writeFileSync(join(folder, ".git", "old.tune"), song("Old"));
    mkdirSync(join(folder, "é 2"));
    writeFileSync(join(folder, "é 2", "a.tune"), 'tune 1\nsong Outer "..\\B.tune"\n');
    await dropPaths(page, folder);
    await shows(page, "#title", "Outer");
    assert.deepEqual(await songsOf(page), ["Outer"]);
    await dropPaths(page, makeFolder(t, { "cover.png": "x" }));
    await shows(page, "#trouble", "no music here");
});

test("a large drop shows its progress, and one that is too large says so", async (t) => {
    const { page } = await openStudio(t, browser, { "own.tune": song("Own") });
    const folder = makeFolder(t, { "big.tune": song("Big"), "spare.bin": "" });
    await page.evaluate(() => {
        const text = document.querySelector("#progress-text");
        window.stages = new Set();
        new MutationObserver(() => text.checkVisibility() && window.stages.add(text.textContent.split(" ")[0])).observe(text, { childList: true });
    });
    const paths = ["big.tune", "spare.bin"].map((name) => join(folder, name));
    truncateSync(paths[1], 20 << 20);
    await dropPaths(page, ...paths);
    await shows(page, "#title", "Big");
    await page.locator("#progress").waitFor({ state: "hidden" });
    assert.ok(await page.evaluate(() => window.stages.has("Reading") && window.stages.has("Importing")));
    truncateSync(paths[1], 70 << 20);
    await dropPaths(page, ...paths);
    await shows(page, "#trouble", /64 MB, and this has 2 and 71 MB.*command line/);
});
