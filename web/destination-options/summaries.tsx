import type { Destination } from "../../src/client/index.ts";
import { formatHeaders } from "../ui/header-lines.ts";
import { DescriptionList } from "../ui/page.tsx";
import { TextBlock } from "../ui/text-block.tsx";
import { Verbatim } from "../ui/verbatim.tsx";
import { Expiry } from "./certificate-expiry.tsx";
import { CLIENT_AUTHS } from "./oauth2-dialog.tsx";
import { ENCODINGS, escapeContent, HASHES, SCHEMES } from "./signing-draft.ts";

// What is set in each of a destination's options.

interface Props {
  destination: Destination;
}

export function ExpressionsSummary({ destination: { channels, filter, transform } }: Props) {
  return (
    <DescriptionList
      of={{
        Channels: channels.length > 0 && <code>{channels.join(", ")}</code>,
        Filter: filter && <TextBlock text={filter} />,
        Transform: transform && <TextBlock text={transform.body} />,
        "Sent as": transform?.contentType && <code>{transform.contentType}</code>,
      }}
    />
  );
}

export function SigningSummary({ destination: { signing } }: Props) {
  const { preset, secret, headers, content, hash, encoding } = signing ?? {};
  return (
    <DescriptionList
      of={{
        Scheme: SCHEMES[preset ?? "custom"],
        Headers: headers && <TextBlock text={formatHeaders(headers)} />,
        "Signed text": secret && content && <TextBlock text={escapeContent(content)} />,
        Signature: secret && hash && encoding && `HMAC-${HASHES[hash]}, ${ENCODINGS[encoding]}`,
      }}
    />
  );
}

export function OAuth2Summary({ destination: { auth } }: Props) {
  if (!auth) return null;
  return (
    <DescriptionList
      of={{
        "Token URL": <Code text={auth.tokenUrl} />,
        "Client id": <Code text={auth.clientId} />,
        Scope: auth.scope && <Code text={auth.scope} />,
        Audience: auth.audience && <Code text={auth.audience} />,
        Credentials: CLIENT_AUTHS[auth.clientAuth],
      }}
    />
  );
}

export function TlsSummary({ destination: { tls } }: Props) {
  return (
    <DescriptionList
      of={{
        Authority: tls?.caExpiresAt && <Expiry at={tls.caExpiresAt} />,
        "Client certificate": tls?.certExpiresAt && <Expiry at={tls.certExpiresAt} />,
      }}
    />
  );
}

function Code({ text }: { text: string }) {
  return (
    <code>
      <Verbatim text={text} />
    </code>
  );
}
