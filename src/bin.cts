#!/usr/bin/env node

// Each DNS lookup blocks a thread of this pool, and of the default four only two may look up. The
// size is read on first use, which loading an ES module already is: hence this CommonJS entry.
process.env.UV_THREADPOOL_SIZE ??= "64";

// The bundle of `cli/main.ts`.
const PROGRAM = "#program/main";

void import(PROGRAM);
