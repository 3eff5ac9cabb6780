/** Trims the `REKNOCK_` variables, and removes those that a tool set by accident. */
export function cleanEnvironment(env: NodeJS.ProcessEnv): void {
  for (const name of Object.keys(env).filter((key) => key.startsWith("REKNOCK_"))) {
    // A file saved on Windows leaves a carriage return, and a template leaves empty values.
    const value = env[name]?.trim();
    if (value) env[name] = value;
    else delete env[name];
  }

  // Kubernetes sets REKNOCK_PORT to a tcp:// URL when there is a Service named "reknock".
  if (env.REKNOCK_PORT?.startsWith("tcp://")) delete env.REKNOCK_PORT;
}
