#!/usr/bin/env node
// Checks GLB files with Khronos's validator. Exits with 1 on any error or warning, and with 77 if
// the validator is not installed (run `npm ci`).
'use strict';
const fs = require('fs');

/** @typedef {{code: string, message: string, severity: number, pointer?: string}} Issue */
/** @typedef {{validateBytes(bytes: Uint8Array): Promise<{issues: {messages: Issue[]}}>}} Validator */

const WARNING = 1;

/** @param {string[]} paths @returns {Promise<number>} */
async function main(paths) {
  if (paths.length === 0) {
    console.error('usage: validate-gltf.js FILE.glb...');
    return 2;
  }
  /** @type {Validator} */
  let validator;
  try {
    // @ts-expect-error: the package has no types, so Validator stands for them.
    validator = require('gltf-validator');
  } catch {
    console.error('gltf-validator is not installed: run npm ci');
    return 77;
  }
  let status = 0;
  for (const path of paths) {
    const report = await validator.validateBytes(new Uint8Array(fs.readFileSync(path)));
    for (const issue of report.issues.messages.filter((found) => found.severity <= WARNING)) {
      console.error(`${path}: ${issue.code} at ${issue.pointer ?? 'the file'}: ${issue.message}`);
      status = 1;
    }
  }
  return status;
}

main(process.argv.slice(2)).then(process.exit, (failure) => {
  console.error(String(failure));
  process.exit(1);
});
