import type { Destination } from "../../src/client/index.ts";
import { Badge } from "../ui/page.tsx";
import { ExactTime, Time, useIsPast } from "../ui/time.tsx";

const WARNING_MS = 30 * 86_400_000;

function useExpiry(at: string) {
  const isExpired = useIsPast(Date.parse(at));
  const isNear = useIsPast(Date.parse(at) - WARNING_MS);
  return { isExpired, isNear, tone: isExpired ? "bad" : "warn" } as const;
}

export function Expiry({ at }: { at: string }) {
  const { isExpired, isNear, tone } = useExpiry(at);
  return (
    <>
      Valid until <ExactTime at={at} />{" "}
      {isNear && <Badge tone={tone}>{isExpired ? "Expired" : "Expires soon"}</Badge>}
    </>
  );
}

/** A notice for each certificate that has expired, or soon will. */
export function ExpiryWarnings({ destination: { tls } }: { destination: Destination }) {
  return (
    <>
      {tls?.certExpiresAt && <Warning subject="The client certificate" at={tls.certExpiresAt} />}
      {tls?.caExpiresAt && <Warning subject="The authority's certificate" at={tls.caExpiresAt} />}
    </>
  );
}

function Warning({ subject, at }: { subject: string; at: string }) {
  const { isExpired, isNear, tone } = useExpiry(at);
  if (!isNear) return null;
  return (
    <div className={`notice ${tone}`}>
      <p>
        {subject} {isExpired ? "expired" : "expires"} <Time at={at} />.{" "}
        {isExpired ? "New connections fail until it is" : "Before then, it has to be"} replaced
        under TLS, in Delivery options.
      </p>
    </div>
  );
}
