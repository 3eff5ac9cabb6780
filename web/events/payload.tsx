import { useMemo, useState } from "react";
import type { Event } from "../../src/client/index.ts";
import { formatSize, MEGABYTE } from "../../src/model/size.ts";
import { useStaticQuery } from "../app/queries.ts";
import { useSession } from "../app/session.ts";
import { ActionButton } from "../ui/action-button.tsx";
import { download } from "../ui/download.ts";
import { Card } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";
import { excerptOf } from "./excerpt.ts";

export function Payload({ eventId }: { eventId: string }) {
  const { api } = useSession();
  const event = useStaticQuery(["payload's event", eventId], () => api.events.get(eventId));
  const [isRequested, setRequested] = useState(false);

  const save = (
    <ActionButton
      label="Download"
      act={async () => download(eventId, await api.events.payload(eventId))}
    />
  );
  return (
    <Card title="Payload" actions={save}>
      <Loaded query={event}>
        {(data) =>
          data.size <= MEGABYTE || isRequested ? (
            <Bytes event={data} />
          ) : (
            <div className="row">
              <p className="muted">This payload is {formatSize(data.size)}.</p>
              <button type="button" onClick={() => setRequested(true)}>
                Show its start
              </button>
            </div>
          )
        }
      </Loaded>
    </Card>
  );
}

function Bytes({ event }: { event: Event }) {
  const { api } = useSession();
  const payload = useStaticQuery(["payload", event.id], () => api.events.payload(event.id));
  return <Loaded query={payload}>{(bytes) => <Preview event={event} bytes={bytes} />}</Loaded>;
}

function Preview({ event, bytes }: { event: Event; bytes: Uint8Array }) {
  const [isRaw, setRaw] = useState(false);
  const isJson = /^[^;]*[/+]json\s*(;|$)/i.test(event.contentType ?? "");
  const excerpt = useMemo(() => excerptOf(bytes, isJson && !isRaw), [bytes, isJson, isRaw]);

  const notes = [
    event.contentType,
    event.contentEncoding,
    formatSize(bytes.length),
    excerpt.isBinary && "binary, shown as hex",
    excerpt.size < bytes.length && `the first ${formatSize(excerpt.size)} only`,
  ];
  return (
    <>
      <div className="row apart">
        <p className="muted">{notes.filter(Boolean).join(" · ")}</p>
        {isJson && !excerpt.isBinary && (
          <label className="inline">
            <input type="checkbox" checked={isRaw} onChange={() => setRaw(!isRaw)} />
            As sent
          </label>
        )}
      </div>
      {bytes.length > 0 && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: keyboard users must be able to scroll
        <pre className="payload" tabIndex={0}>
          {excerpt.text}
        </pre>
      )}
    </>
  );
}
