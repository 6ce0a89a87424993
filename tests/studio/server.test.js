// The server's guards and files, without a browser. Every request goes to a studio that the test has started.
import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, lstatSync, readFileSync, readdirSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { CARTUNE, EXAMPLES, built, firstBuild, makeFolder, startStudio, until } from "./rig.js";

const SCORE = "tune 1\nconsole sms\neffect Beep\nrows | tone0\n4 | A-4\n";
const UPGRADE = { Connection: "Upgrade", Upgrade: "websocket", "Sec-WebSocket-Version": 13, "Sec-WebSocket-Key": btoa("sixteen letters.") };

function send(address, path, { method = "GET", headers = {}, body } = {}) {
    return new Promise((resolve, reject) => {
        const sent = request(address, { path, method, headers, agent: false }, async (response) =>
            resolve({ status: response.statusCode, headers: response.headers, body: Buffer.concat(await response.toArray()) }));
        sent.on("upgrade", (response, socket) => {
            socket.destroy();
            resolve({ status: response.statusCode });
        });
        sent.on("error", reject).end(body);
    });
}

async function startBuilt(t, folder, ...inputs) {
    const address = await startStudio(t, folder, ...inputs);
    await firstBuild(address);
    return { address, status: async (path, options) => (await send(address, path, options)).status };
}

test("it listens on loopback alone, for its own page alone", async (t) => {
    const { address, status } = await startBuilt(t, makeFolder(t, { "a.tune": SCORE }), "a.tune");
    const { port, origin } = new URL(address);
    const ending = `:${Number(port).toString(16).toUpperCase().padStart(4, "0")}`;
    const sockets = readFileSync("/proc/net/tcp", "utf8").split("\n").map((line) => line.trim().split(/\s+/));
    assert.deepEqual(sockets.filter(([, local, , state]) => local?.endsWith(ending) && state === "0A").map(([, local]) => local), [`0100007F${ending}`]);

    for (const [path, headers, accepted] of [["/", {}, 200], ["/score?name=a.tune", {}, 200], ["/socket", UPGRADE, 101]]) {
        assert.equal(await status(path, { headers: { ...headers, Origin: origin } }), accepted);
        assert.equal(await status(path, { headers: { ...headers, Host: `localhost:${port}` } }), accepted);
        for (const foreign of [{ Host: `example.test:${port}` }, { Host: "127.0.0.1" }, { Origin: "http://example.test" }, { Origin: "null" }])
            assert.equal(await status(path, { headers: { ...headers, ...foreign } }), 403);
    }
    assert.equal(await status("/score?name=b.tune", { method: "PUT", body: SCORE, headers: { Origin: "http://example.test" } }), 403);
    assert.equal(await status("/score?name=b.tune", { method: "PUT", body: SCORE + " ".repeat(4 << 20) }), 413);
    assert.equal(await status("/score?name=b.tune", { method: "PUT", body: SCORE, headers: { "Transfer-Encoding": "chunked" } }), 411);
    assert.equal(await status("/drop", { method: "POST", body: Buffer.alloc((64 << 20) + 1) }), 413);
    assert.equal(await status("/drop", { method: "POST", body: "no form" }), 400);

    const second = spawnSync(CARTUNE, ["studio", "--no-browser", "--port", port], { encoding: "utf8" });
    assert.equal(second.status, 1);
    assert.match(second.stderr, new RegExp(`port ${port} is in use.*--port`));
});

test("it reads only the project's scores, and writes one only over the version that was read", async (t) => {
    const folder = makeFolder(t, { "real.tune": SCORE, "other.tune": SCORE, "notes.txt": "mine" });
    symlinkSync("real.tune", join(folder, "a.tune"));
    chmodSync(join(folder, "real.tune"), 0o640);
    const { address, status } = await startBuilt(t, folder, "a.tune");
    for (const path of ["/score?name=other.tune", "/score?name=notes.txt", "/notes.txt", "/%2e%2e/notes.txt", `/score?name=${folder}/other.tune`])
        assert.ok([400, 404].includes(await status(path)), path);

    const put = (name, body, version) => status(`/score?name=${name}`, { method: "PUT", body, headers: version ? { "If-Match": version } : {} });
    const read = async () => (await send(address, "/score?name=a.tune")).headers.etag;
    const stale = await read();
    writeFileSync(join(folder, "a.tune"), `${SCORE}# newer\n`);
    assert.deepEqual([await put("a.tune", SCORE, stale), await put("a.tune", SCORE), await put("a.tune", "tune 1\nnonsense\n", await read())], [409, 400, 422]);
    assert.deepEqual([await put("other.tune", SCORE, stale), await put("notes.txt", SCORE), await put("../up.tune", SCORE)], [409, 400, 400]);
    assert.equal(readFileSync(join(folder, "a.tune"), "utf8"), `${SCORE}# newer\n`);

    const before = statSync(join(folder, "real.tune"));
    assert.equal(await put("a.tune", `${SCORE}# saved\n`, await read()), 204);
    const after = statSync(join(folder, "real.tune"));
    assert.equal(readFileSync(join(folder, "real.tune"), "utf8"), `${SCORE}# saved\n`);
    assert.ok(after.ino !== before.ino && after.mode === before.mode && lstatSync(join(folder, "a.tune")).isSymbolicLink());
    assert.deepEqual(readdirSync(folder), ["a.tune", "notes.txt", "other.tune", "real.tune"]);
});

test("a download is what the command line makes with the same options", async (t) => {
    const folder = makeFolder(t, { "a.tune": `${SCORE}song One\nrows | tone1\n4 | C-4\n` });
    const { address } = await startBuilt(t, folder, "a.tune", "--target", "gg", "--port=0");
    const fetchOutput = (ending) => send(address, `/download?ending=${ending}`, { method: "POST" });
    for (const [ending, ...more] of [[".gg"], [".wav"], [".html"], [".vgm", "--track=1"]]) {
        spawnSync(CARTUNE, ["build", "a.tune", "--target", "gg", "-o", `out${ending}`, ...more], { cwd: folder });
        assert.ok((await fetchOutput(ending)).body.equals(readFileSync(join(folder, `out${ending}`))), ending);
    }
    assert.match((await fetchOutput(".tune")).body.toString(), /effect "?Beep/);
    assert.equal((await fetchOutput("/../x")).status, 409);
});

test("a VGM is its song built alone with every option, however the project is put together", async (t) => {
    const module = readFileSync(new URL("../../examples/lantern-run.txt", import.meta.url));
    const folder = makeFolder(t, { "song.txt": module,
        "first.tune": 'tune 1\nauthor "Another"\noption optimize speed\neffect Beep\nrows | noise\n1 | 3\nsong One\nrows | pulse1\n4 | C-4\n',
        "game.tune": 'tune 1\nsong Renamed "song.txt" track=2 engine=dn\n' });
    const options = ["--engine=dn", "--region=pal", "--with=volume"];
    const { address } = await startBuilt(t, folder, "first.tune", "song.txt", "game.tune", "--sfx", "first.tune", ...options);
    for (const [song, ...alone] of [[0, "first.tune", "--track=1"], [2, "song.txt", "--track=2"], [3, "game.tune"]]) {
        const { body } = await send(address, `/download?ending=.vgm&song=${song}`, { method: "POST" });
        assert.ok(body.equals(built(folder, "out.vgm", ...alone, ...options, "--optimize=speed")), `song ${song}: ${body.subarray(0, 200)}`);
    }
    assert.ok(!built(folder, "size.vgm", "song.txt", "--track=2", "--engine=famitracker", "--region=pal").equals(built(folder, "out.vgm", "song.txt", "--track=2", ...options, "--optimize=speed")));
});

test("a download names no folder and no user, and one that is cut short leaves nothing behind", async (t) => {
    const [folder, temporary] = [makeFolder(t, { "a.tune": `${SCORE}effect Mute\nrows | tone0\n1 | ---\n` }), makeFolder(t)];
    // Once this file is there, the assembler never ends.
    const marker = join(folder, "hang");
    writeFileSync(join(folder, "sdasz80"), `#!/bin/sh\n[ -e '${marker}' ] && echo $$ >'${marker}' && exec sleep 60\nPATH='${process.env.PATH}' exec sdasz80 "$@"\n`, { mode: 0o755 });
    const child = spawn(CARTUNE, ["studio", "--no-browser", join(folder, "a.tune")], { env: { ...process.env, TMPDIR: temporary, PATH: `${folder}:${process.env.PATH}` } });
    t.after(() => child.kill());
    const address = /http:\S+/.exec(String(await once(child.stdout, "data")))[0];
    await firstBuild(address);
    const fetchOutput = (ending) => send(address, `/download?ending=${ending}`, { method: "POST" });
    const page = (await fetchOutput(".html")).body.toString();
    assert.ok(page.includes("never sounds") && !page.includes("cartune-test-"));
    writeFileSync(join(folder, "audio.zip"), (await fetchOutput("/")).body);
    const listing = execFileSync("unzip", ["-Z1", "audio.zip"], { cwd: folder, encoding: "utf8" });
    assert.ok(listing.trim().split("\n").every((line) => /^audio\/[\w.]+$/.test(line)), listing);

    writeFileSync(marker, "");
    fetchOutput(".sms").catch(() => {});
    await until("the assembler starts", () => statSync(marker).size);
    child.kill("SIGTERM");
    assert.deepEqual(await once(child, "exit"), [0, null]);
    process.kill(Number(readFileSync(marker, "utf8")));
    assert.deepEqual(readdirSync(temporary), []);
});

test("it closes the connections that its clients have closed", async (t) => {
    const { address, status } = await startBuilt(t, makeFolder(t, { "a.tune": SCORE }), "a.tune");
    for (let client = 0; client < 20; client++) await status(client % 2 ? "/setup" : "/nothing", { headers: { Connection: "keep-alive" } });
    const ending = `:${Number(new URL(address).port).toString(16).toUpperCase().padStart(4, "0")}`;
    const isWaitingToClose = ([, local, , state]) => local?.endsWith(ending) && state === "08";
    await until("none is left open", () => !readFileSync("/proc/net/tcp", "utf8").split("\n").map((line) => line.trim().split(/\s+/)).some(isWaitingToClose));
});

test("imports that are kept give the same build, until their files change", async (t) => {
    const effects = join(EXAMPLES, "nes-game/effects.txt");
    const game = (title) => `tune 1\ntitle "${title}"\nsongs "${join(EXAMPLES, "lantern-run.txt")}"\neffect Wind "${effects}" track=5\neffect Own "own.txt"\n`;
    const folder = makeFolder(t, { "a.tune": game("First"), "own.txt": readFileSync(effects) });
    const address = await startStudio(t, folder, "a.tune");
    const first = await firstBuild(address);
    const report = JSON.parse(execFileSync(CARTUNE, ["build", "a.tune", "-o", "audio/", "--json"], { cwd: folder }));
    assert.deepEqual([first.data_bytes, first.sample_bytes, first.peak_cycles], [report.data_bytes, report.sample_bytes, report.peak_cycles]);
    const rebuilt = (check) => until("it builds again", async () => [await firstBuild(address)].find(check));
    writeFileSync(join(folder, "a.tune"), game("Second"));
    assert.deepEqual(await rebuilt(({ title }) => title === "Second"), { ...first, title: "Second" });
    writeFileSync(join(folder, "own.txt"), readFileSync(join(EXAMPLES, "lantern-run.txt")));
    await rebuilt(({ effects: [, own] }) => own.frames > first.effects[1].frames);
});
