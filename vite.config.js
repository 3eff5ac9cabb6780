import { defineConfig } from "vite";

// The command and SQLite's thread run from a bundle. Node takes longer to find and link hundreds of
// small modules than to run them, and each thread would do that again.
export default defineConfig({
  logLevel: "warn",
  publicDir: false,
  ssr: { noExternal: ["fastify-type-provider-zod", "kysely", "zod"] },
  build: {
    ssr: true,
    target: "node20",
    outDir: "dist/program",
    license: { fileName: "licenses.md" },
    rolldownOptions: {
      input: { main: "src/cli/main.ts", "sqlite-thread": "src/operations/sqlite-thread.ts" },
      output: { chunkFileNames: "[name].js" },
    },
  },
});
