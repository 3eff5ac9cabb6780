import { serveOperations } from "../db/sqlite/thread.ts";
import { OPERATIONS } from "./operation-table.ts";

// The entry point of SQLite's threads. `vite.config.js` bundles it as `#program/sqlite-thread`.
serveOperations(OPERATIONS);
