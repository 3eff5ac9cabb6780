import { useMemo, useState } from "react";
import type { Event } from "../../src/client/index.ts";
import { compressionOf } from "../../src/model/content-type.ts";
import { formatSize } from "../../src/model/size.ts";
import { Verbatim } from "../ui/verbatim.tsx";
import { type Excerpt, excerptOf } from "./excerpt.ts";
import { hexDump, MAX_HEX_BYTES } from "./hex-dump.ts";
import { indentJson } from "./indent-json.ts";
import "./events.css";

export interface LoadedPayload {
  stored: Uint8Array;
  /** The start of a compressed payload's content. Null for any other payload. */
  decompressed: Uint8Array | null;
}

/** A payload as text if it is that, or as the hex of its stored bytes. */
export function PayloadView({ event, payload }: { event: Event; payload: LoadedPayload }) {
  const { contentType, contentEncoding } = event;
  const content = payload.decompressed ?? payload.stored;
  const [isRaw, setRaw] = useState(false);
  const [wantsHex, setWantsHex] = useState(false);
  const excerpt = useMemo(() => excerptOf(content, contentType), [content, contentType]);
  const shown = wantsHex ? null : excerpt;

  const notes = [
    contentType,
    contentEncoding,
    formatSize(event.size),
    compressionOf(contentEncoding) && !payload.decompressed && "could not be decompressed",
    !excerpt && "binary, shown as hex",
    ...(shown ? textNotes(shown, payload) : [partNote(MAX_HEX_BYTES, payload.stored)]),
  ];
  return (
    <>
      <div className="row apart">
        <p className="muted">{notes.filter(Boolean).join(" · ")}</p>
        <div className="row">
          {shown?.isJson && <Toggle label="As sent" isOn={isRaw} onChange={setRaw} />}
          {excerpt && event.size > 0 && (
            <Toggle label="Hex" isOn={wantsHex} onChange={setWantsHex} />
          )}
        </div>
      </div>
      {event.size > 0 && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: keyboard users must be able to scroll
        <pre className={shown ? "payload" : "payload hex"} tabIndex={0}>
          {shown ? (
            <Verbatim text={shown.isJson && !isRaw ? indentJson(shown.text) : shown.text} />
          ) : (
            hexDump(payload.stored)
          )}
        </pre>
      )}
    </>
  );
}

function textNotes({ note, size }: Excerpt, { stored, decompressed }: LoadedPayload) {
  return [decompressed && "shown decompressed", note, partNote(size, decompressed ?? stored)];
}

function partNote(shownBytes: number, bytes: Uint8Array): string | false {
  return shownBytes < bytes.length && `the first ${formatSize(shownBytes)} only`;
}

function Toggle(props: { label: string; isOn: boolean; onChange: (isOn: boolean) => void }) {
  const { label, isOn, onChange } = props;
  return (
    <label className="inline">
      <input type="checkbox" checked={isOn} onChange={() => onChange(!isOn)} />
      {label}
    </label>
  );
}
