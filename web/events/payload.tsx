import { useState } from "react";
import type { Event } from "../../src/client/index.ts";
import { compressionOf } from "../../src/model/content-type.ts";
import { formatSize, MEGABYTE } from "../../src/model/size.ts";
import { useStaticQuery } from "../app/queries.ts";
import { useSession } from "../app/session.ts";
import { ActionButton } from "../ui/action-button.tsx";
import { DialogButton, FormDialog } from "../ui/dialog.tsx";
import { download } from "../ui/download.ts";
import { Card } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";
import { decompressStart } from "./decompress.ts";
import { MAX_CHECKED_BYTES } from "./excerpt.ts";
import { PayloadView } from "./payload-view.tsx";

export function Payload({ eventId }: { eventId: string }) {
  const { api, isAdmin } = useSession();
  const event = useStaticQuery(["payload's event", eventId], () => api.events.get(eventId));
  const [isRequested, setRequested] = useState(false);
  const [erasedId, setErasedId] = useState<string>();

  if (erasedId === eventId || event.data?.payloadErased) {
    return (
      <Card title="Payload">
        <p className="muted">This payload has been erased, so the event cannot be sent again.</p>
      </Card>
    );
  }

  const actions = (
    <>
      <ActionButton
        label="Download"
        act={async () => download(eventId, await api.events.payload(eventId))}
      />
      {isAdmin && (
        <DialogButton label="Erase">
          {(close) => (
            <FormDialog
              title="Erase this payload?"
              verb="Erase"
              isDangerous
              submit={() => api.events.erasePayload(eventId)}
              onDone={() => setErasedId(eventId)}
              onClose={close}
            >
              <p>
                The event's pending deliveries will be cancelled, and it cannot be sent again. Its
                history is kept. This cannot be undone.
              </p>
            </FormDialog>
          )}
        </DialogButton>
      )}
    </>
  );
  return (
    <Card title="Payload" actions={actions}>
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
  const query = useStaticQuery(["payload", event.id], async () => {
    const stored = await api.events.payload(event.id);
    const compression = compressionOf(event.contentEncoding);
    const decompressed =
      compression && (await decompressStart(stored, compression, MAX_CHECKED_BYTES));
    return { stored, decompressed };
  });
  return (
    <Loaded query={query}>{(payload) => <PayloadView event={event} payload={payload} />}</Loaded>
  );
}
