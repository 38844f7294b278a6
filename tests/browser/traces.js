// Records probes and makes their pages, in a folder that goes when the process ends.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

const BUILD = resolve(process.env.VGT_BUILD ?? new URL("../../build", import.meta.url).pathname);
const FOLDER = mkdtempSync(join(tmpdir(), "vgt-page-"));
process.on("exit", () => rmSync(FOLDER, { recursive: true }));

let files = 0;

export function vgt(...words) {
  const options = { cwd: FOLDER, encoding: "utf8", stdio: "pipe", maxBuffer: Infinity };
  return execFileSync(join(BUILD, "viewer-cli/vgt"), words, options);
}

export function viewJson(view, trace, ...options) {
  return JSON.parse(vgt(view, trace, "--format=json", ...options));
}

/** `command` is a probe's name or a program's full path, and its arguments. */
export function recordProbe(command, { options = [], status = 0 } = {}) {
  const [name, ...words] = command.split(" ");
  const trace = join(FOLDER, `${++files}.vgt`);
  try {
    vgt(
      "record",
      "-q",
      "-o",
      trace,
      ...options,
      "--",
      resolve(BUILD, "tests/probes/bin", name),
      ...words,
    );
  } catch (error) {
    if (error.status !== status && error.signal !== status) throw error;
  }
  return trace;
}

export function makePage(...words) {
  const page = join(FOLDER, `${++files}.html`);
  vgt("html", ...words, "-o", page);
  return page;
}
