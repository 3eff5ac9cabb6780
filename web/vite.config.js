import { defineConfig } from "vite";

export default defineConfig({
  // Relative, so that the app also works under a proxy's path prefix.
  base: "./",
  logLevel: "warn",
  build: {
    outDir: "../dist/web",
    emptyOutDir: true,
    assetsInlineLimit: 0,
    reportCompressedSize: false,
    // "use client" has no effect without server rendering, so turn off the warning about it.
    rolldownOptions: { checks: { moduleLevelDirective: false } },
    license: { fileName: "licenses.md" },
  },
});
