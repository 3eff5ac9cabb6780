import { QueryClientProvider, useQuery } from "@tanstack/react-query";
import { useMemo, useState } from "react";
import { Router } from "wouter";
import { createClient } from "../../src/client/index.ts";
import { Loaded } from "../ui/states.tsx";
import { LeaveDialog } from "./leave-dialog.tsx";
import { hashRouting } from "./location.ts";
import { PortalClosed } from "./portal-closed.tsx";
import { isClientError, newQueryClient } from "./queries.ts";
import { Routes } from "./routes.tsx";
import { GATEWAY_URL, SessionContext, sessionOf } from "./session.ts";
import { Shell } from "./shell.tsx";
import { SignIn } from "./sign-in.tsx";
import { isInPortal, SIGNED_OUT_OF_PORTAL, useToken } from "./token.ts";

export function App() {
  const token = useToken();
  if (token === SIGNED_OUT_OF_PORTAL) return <PortalClosed reason="signed-out" />;

  // The `key` resets all state, so that data read with one token is never shown to the next.
  return token === null ? <SignIn /> : <WithToken key={token} token={token} />;
}

function WithToken({ token }: { token: string }) {
  const [authError, setAuthError] = useState<string>();
  const [queries] = useState(() => newQueryClient(setAuthError));

  if (authError) return <Refused message={authError} />;
  return (
    <QueryClientProvider client={queries}>
      <SignedIn token={token} />
    </QueryClientProvider>
  );
}

function SignedIn({ token }: { token: string }) {
  const api = useMemo(() => connect(token), [token]);
  const session = useQuery({
    queryKey: ["caller"],
    queryFn: async () => api && sessionOf(api, await api.caller()),
    staleTime: "static",
  });

  if (session.data === null) return <Refused message="That is not an API key. Check it." />;
  if (isClientError(session.error)) return <Refused message={session.error?.message} />;
  return (
    <Loaded query={session}>
      {(value) => (
        <SessionContext value={value}>
          <Router {...hashRouting}>
            <Shell>
              <Routes />
            </Shell>
            <LeaveDialog />
          </Router>
        </SessionContext>
      )}
    </Loaded>
  );
}

function Refused({ message }: { message?: string }) {
  return isInPortal() ? <PortalClosed reason="expired" /> : <SignIn authError={message} />;
}

/** Returns null if the token has characters that an HTTP header cannot carry. */
function connect(token: string) {
  try {
    return createClient({ url: GATEWAY_URL, apiKey: token });
  } catch {
    return null;
  }
}
