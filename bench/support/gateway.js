import { clientOf, KEY } from "../../test/support/client.js";
import { launch, readyAt } from "../../test/support/program.js";

/**
 * Starts `reknock serve` as a child process, with default settings except for allowing loopback.
 */
export async function startGateway(scope, database, flags = [], wrapper = [], bin = undefined) {
  const program = launch(["serve", "--port", "0", "--database", database, ...flags], {
    wrapper,
    bin,
    env: { REKNOCK_API_KEY: KEY, REKNOCK_ALLOW_NETWORK: "127.0.0.1/32" },
  });
  scope.defer(() => program.stop());
  return { ...clientOf(await readyAt(program)), program };
}
