import { execSync } from "node:child_process";

/**
 * Vitest's global set-up: builds before every run, also in watch mode. SQLite's thread and the
 * command always run from `dist`, so without this a test could pass on code that has since changed.
 */
export default function buildBeforeTests(project) {
  // Vitest sets NODE_ENV to "test", which would give the dashboard React's development build.
  const env = { ...process.env, NODE_ENV: "production" };
  const build = () => void execSync("npm run --silent build", { stdio: "inherit", env });
  build();
  project.onTestsRerun(build);
}
