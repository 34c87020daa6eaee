import { Client, edgesOf, GenesIn, Job_State, reasonOf } from "@grnforge/client";
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { expression, gold, grnforge, regulators, serve, write } from "./server.js";

const token = "t".repeat(24);
const tokens = ["--tokens", write("tokens", `me ${token}`)];
let server = await serve(...tokens);
after(() => server.stop());
const client = new Client(server.url, { token });
const list = { file: { content: readFileSync(regulators) } };
const dataset = (await client.upload(new Blob([readFileSync(expression)]), { expectedGenes: list })).name;
const fails = (reason: string, message: RegExp) => (error: Error) => reasonOf(error) === reason && message.test(error.message);

test("a job gives the edges, file and scores of the command line", async () => {
  const { name } = await client.gateway.createJob({ job: { dataset, regulators: list } });
  await client.wait(name);
  const file = grnforge("infer", expression, "--regulators", regulators);
  assert.equal(await (await client.download({ name })).text(), file);
  const rows = file
    .split("\n")
    .slice(1, -1)
    .map((line) => line.split("\t"));
  assert.deepEqual(
    [...edgesOf(await client.fetch({ name }))],
    rows.map(([regulator, target, score, sign]) => ({
      regulator,
      target,
      importance: Math.fround(Number(score)),
      sign: sign ? Number(`${sign}1`) : 0,
    })),
  );
  const { all } = await client.gateway.evaluateJob({ name, gold: { content: readFileSync(gold) } });
  assert.equal(all?.evaluation?.aupr, JSON.parse(grnforge("evaluate", write("network.tsv", file), "--gold", gold, "--json")).aupr);
});

test("a file of several chunks arrives whole, and its genes can be read", async () => {
  const text = "a\tb\n" + Array.from({ length: 200_000 }, (_, i) => `${i}.5\t${-i}\n`).join("");
  const { name, sha256, displayName } = await client.upload(new File([text], "long.tsv"), { genesIn: GenesIn.COLUMNS });
  assert.deepEqual([sha256, displayName], [createHash("sha256").update(text).digest("hex"), "long.tsv"]);
  const { genes, samples } = await client.gateway.readExpression({ name, genes: ["a"], maxSamples: 4 });
  assert.deepEqual([samples, genes[0].values], [200_000, [0.5, 50_000.5, 100_000.5, 150_000.5]]);
  await assert.rejects(client.gateway.readExpression({ name, genes: ["c"] }), fails("NO_GENE_MATCHES", /"c"/));
});

test("errors carry their cause", async () => {
  await assert.rejects(client.upload(new Blob([]), { name: "empty.tsv" }), fails("BAD_FILE", /empty\.tsv/));
  await assert.rejects(new Client(server.url).upload(new Blob(["x"])), fails("UNAUTHENTICATED", /token/));
  await assert.rejects(client.wait("jobs/none"), fails("NOT_FOUND", /jobs\/none/));
});

test("a watch outlives a restart of the server, and ends with the job's error", async () => {
  const { name } = await client.gateway.createJob({ job: { dataset, methods: ["genie3"], options: { genie3: { trees: 100_000 } } } });
  const watch = client.watch(name);
  assert.equal((await watch.next()).value?.state, Job_State.RUNNING);
  await server.stop();
  server = await serve(...tokens, "--listen", server.address, "--data", server.data);
  await client.gateway.cancelJob({ name });
  let state;
  for await ({ state } of watch);
  assert.equal(state, Job_State.CANCELLED);
  await assert.rejects(client.wait(name), fails("CANCELLED", /cancel/));
});
