import { useMutation } from "@tanstack/react-query";
import type { Attempt } from "../../src/client/index.ts";
import { MAX_INLINE_BODY_BYTES, toCurl } from "../../src/model/curl.ts";
import { MASK } from "../../src/model/mask.ts";
import { useSession } from "../app/session.ts";
import { Copyable } from "../ui/copyable.tsx";
import { errorText } from "../ui/error-text.ts";
import { ErrorNotice } from "../ui/states.tsx";

interface Props {
  request: NonNullable<Attempt["request"]>;
  eventId: string;
}

/** Copies a request as a command, or shows the command where the page may not use the clipboard. */
export function CopyAsCurl({ request, eventId }: Props) {
  const { api } = useSession();
  const { data, error, mutate } = useMutation({
    async mutationFn() {
      const isShort = Number(request.headers["content-length"]) <= MAX_INLINE_BODY_BYTES;
      const curl = toCurl(request, isShort ? await api.events.payload(eventId) : undefined);
      return { ...curl, isCopied: await tryToCopy(curl.command) };
    },
  });

  const notes = data && [
    data.isCopied ? "Copied." : "Copy the command below.",
    data.hasMasks && `Replace each ${MASK} with the real value.`,
    data.file && `It reads the file ${data.file}, which Download below saves.`,
    "Most receivers refuse a signature that is over five minutes old.",
  ];
  return (
    <>
      <div className="row">
        <button type="button" onClick={() => mutate()}>
          Copy as curl
        </button>
        <p className="muted" role="status">
          {notes?.filter(Boolean).join(" ")}
        </p>
      </div>
      <ErrorNotice message={errorText(error)} />
      {data && !data.isCopied && <Copyable text={data.command} />}
    </>
  );
}

/** Plain HTTP and most frames have no clipboard API. */
async function tryToCopy(text: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    return false;
  }
}
